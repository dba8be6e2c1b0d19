package relay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
)

// FuzzControl has three clients send whatever they like, a line each: the client's digit, then a
// message. The relay must stay up, and be empty once they have gone.
func FuzzControl(f *testing.F) {
	f.Add([]byte(`0{"enter":{"request":1,"code":"a"}}
1{"enter":{"request":1,"code":"a"}}
2{"enter":{"request":1,"code":"a","watch":true}}
0{"pick":{"ready":true}}
1{"pick":{"choice":"AQ==","ready":true}}
0{"begin":{"match":1,"opening":""}}
1{"begin":{"match":1,"opening":""}}
0{"inputs":{"first":0,"runs":[[70,1],[3,2]]}}
1{"inputs":{"first":0,"runs":[[61,4]]}}
1{"sum":{"frames":60,"checksum":"5"}}
0{"appeal":{"ruling":1,"seal":{"frames":60}}}
2{"return":{"request":2,"ticket":"AQ=="}}
2{"chat":{"text":"hi"}}
0{"end":{"outcome":1,"winner":2,"frames":61,"checksum":"7"}}
1{"leave":{"match":0}}`))
	f.Add([]byte(`0{"queue":{"request":1,"has":[{"name":"a","hash":"AQ=="}],"blocked":["AQ=="]}}
1{"queue":{"request":1,"needs":[{"name":"a","hash":"AQ=="}],"max_ping_ns":5}}
2{"queue":{"request":1}}
0{"bye":{}}`))
	f.Fuzz(func(t *testing.T, script []byte) {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			var clients [3]*rawClient
			for i := range clients {
				clients[i] = w.rawClient(wire.Hello{Game: "test"})
			}
			for line := range bytes.Lines(script[:min(len(script), 4096)]) {
				client := clients[int(line[0])%len(clients)]
				require.NoError(t, client.stream.Send(line[1:]))
				client.say()
			}
			time.Sleep(wire.RejoinTime + 2*second)
			stats := w.server.Stats()
			require.Zero(t, stats.Clients+stats.Rooms+stats.Queued)
		})
	})
}
