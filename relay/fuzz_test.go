package relay_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// After the client's digit: the tag of inputs, no side, the first frame, and runs.
const (
	firstInputs = "0\x01\x00\x00" + "\x46\x01\x03\x02\n" + "1\x01\x00\x00" + "\x3d\x04"
	laterInputs = "0\x01\x00\x3c" + "\x3c\x01\n" + "1\x01\x00\x3d" + "\x28\x00"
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
` + firstInputs + `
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
	f.Add(refereedScript(f))
	f.Fuzz(func(t *testing.T, script []byte) { runScript(t, script) })
}

// refereedScript has a match that the referee can simulate, with a dispute in it.
func refereedScript(tb testing.TB) []byte {
	tb.Helper()
	game, opening := newGame(nil, 99), bytes.Buffer{}
	_, err := replay.NewWriter(&opening, replay.Header{Game: "test", Rules: 1, Players: []string{"a", "b"}, Layout: rollback.Fingerprint(game), Setup: []byte("99")})
	require.NoError(tb, err)
	begin, err := wire.Message{Begin: &wire.Begin{Match: 1, State: rollback.Checksum(game.Save(nil)), Opening: opening.Bytes()}}.Encode()
	require.NoError(tb, err)
	return fmt.Appendf(nil, `0{"enter":{"request":1,"code":"a"}}
1{"enter":{"request":1,"code":"a"}}
2{"enter":{"request":1,"code":"a","watch":true}}
0%s
1%[1]s
`+firstInputs+`
1{"sum":{"frames":60,"checksum":"5","seen":"AQ=="}}
0{"sum":{"frames":50,"checksum":"5","repaired":true,"since":10}}
0{"appeal":{}}
0{"appeal":{"ruling":1,"seal":{"frames":60,"digest":"AQ==","signature":"AQ=="}}}
1{"sum":{"frames":60,"checksum":"5","ruling":1}}
`+laterInputs+`
0{"end":{"outcome":1,"winner":1,"frames":100,"checksum":"7"}}
1{"reset":{"pairing":1}}`, begin)
}

func TestTheFuzzersSeedReachesTheReferee(t *testing.T) {
	require.EqualValues(t, 1, runScript(t, refereedScript(t)).Verdicts["valid"])
}

func runScript(t *testing.T, script []byte) (stats relay.Stats) {
	t.Helper()
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		var clients [3]*rawClient
		for i := range clients {
			clients[i] = w.rawClient(wire.Hello{Game: "test", Rules: 1})
		}
		for line := range bytes.Lines(script[:min(len(script), 4096)]) {
			client := clients[int(line[0])%len(clients)]
			require.NoError(t, client.stream.Send(bytes.TrimSuffix(line[1:], []byte("\n"))))
			client.say()
		}
		time.Sleep(wire.RejoinTime + 2*second)
		stats = w.server.Stats()
		require.Zero(t, stats.Clients+stats.Rooms+stats.Queued)
	})
	return stats
}
