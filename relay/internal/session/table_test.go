package session_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/gate/gatetest"
	"github.com/backstep/backstep/relay/internal/session"
)

// fixture is a table with one client, and the table's handler.
type fixture struct {
	*session.Table
	gate   *gate.Gate
	client *gatetest.Client

	session  *session.Session
	messages []wire.Message
	gone     int
}

func (f *fixture) Message(_ time.Time, from *session.Session, message wire.Message) {
	f.session, f.messages = from, append(f.messages, message)
}

func (f *fixture) Gone(time.Time, *session.Session) { f.gone++ }

func withClient(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{gate: gatetest.NewGate(t, 1000)}
		f.Table = session.NewTable(f.gate, new(carrier.Outbox), session.Limits{Clients: 1, ClientsPerAddress: 1, Messages: 1}, f)
		f.client = gatetest.Connect(t, f.gate, 1)
		test(t, f)
	})
}

// pass returns what the client is sent meanwhile.
func (f *fixture) pass(span time.Duration) (received []wire.Message) {
	for range span / wire.StreamTick {
		time.Sleep(wire.StreamTick)
		received = append(received, f.client.Messages()...)
		for len(f.gate.Packets()) > 0 {
			f.Receive(time.Now(), <-f.gate.Packets())
		}
		f.Sweep(time.Now())
		f.Tick(time.Now())
		f.Flush()
	}
	return received
}

var hello, chat = wire.Message{Hello: &wire.Hello{Game: "tug"}}, wire.Message{Chat: &wire.Chat{Text: "hi"}}

func TestTheHandlerGetsOneHelloThenTheMessagesThenGone(t *testing.T) {
	withClient(t, func(t *testing.T, f *fixture) {
		for _, message := range []wire.Message{hello, hello, chat, {Bye: &wire.Bye{}}, chat} {
			f.client.Say(message)
		}
		f.pass(time.Second)
		assert.Equal(t, []wire.Message{hello, chat}, f.messages)
		assert.True(t, f.session.SaidBye())
		assert.Equal(t, [2]int{1, 0}, [2]int{f.gone, f.Len()})
	})
}

func TestAClientThatSkipsItsHelloIsToldSoAndNeverReachesTheHandler(t *testing.T) {
	withClient(t, func(t *testing.T, f *fixture) {
		f.client.Say(chat)
		received := f.pass(time.Second)
		require.Len(t, received, 1)
		assert.Equal(t, wire.CauseProtocol, received[0].Denied.Cause)
		assert.Zero(t, len(f.messages)+f.gone+f.Len())
	})
}

func TestAClientThatSaysNothingIsRemovedAfterTenSeconds(t *testing.T) {
	withClient(t, func(t *testing.T, f *fixture) {
		f.pass(9 * time.Second)
		assert.Equal(t, 1, f.Len())
		f.pass(2 * time.Second)
		assert.Zero(t, f.Len())
	})
}

func TestAClientThatTakesNothingIsCongestedAndThenClosed(t *testing.T) {
	withClient(t, func(t *testing.T, f *fixture) {
		f.client.Say(hello)
		f.pass(time.Second)
		sent := 0
		for ; !f.session.Congested(); sent++ {
			f.session.Send(chat)
		}
		assert.Equal(t, 32, sent)
		for ; !f.session.Closing(); sent++ {
			f.session.Send(chat)
		}
		assert.InDelta(t, 1024, sent, 2)
	})
}
