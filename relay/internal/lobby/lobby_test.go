package lobby_test

import (
	"log/slog"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/gate/gatetest"
	"github.com/backstep/backstep/relay/internal/lobby"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/session"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

// fixture is the lobby of a relay on its own, and its lobby.Records, which answer only when the test says so.
type fixture struct {
	*lobby.Lobby
	t        *testing.T
	gate     *gate.Gate
	sessions *session.Table
	clients  []*client

	standings []func(store.Standing, error)
	results   []func(store.Outcome)
}

func (*fixture) Began(*referee.Match)                       {}
func (*fixture) Banned([32]byte, netip.Addr) (string, bool) { return "", false }

func (f *fixture) Ended(_ *referee.Match, done func(store.Outcome)) {
	f.results = append(f.results, done)
}

func (f *fixture) Standing(_ string, _ [32]byte, done func(store.Standing, error)) {
	f.standings = append(f.standings, done)
}

type client struct {
	*gatetest.Client
	received []wire.Message
}

func (c *client) last() wire.Message { return c.received[len(c.received)-1] }

func withLobby(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		signer, err := token.NewSigner([32]byte{})
		require.NoError(t, err)
		f := &fixture{t: t, gate: gatetest.NewGate(t, 1000)}
		f.Lobby = lobby.New(lobby.Config{
			MaxRooms: 1, Signer: signer, Opener: func(string, int) referee.Opener { return nil },
			Records: f, Cluster: cluster.New(cluster.Config{}), Log: slog.New(slog.DiscardHandler),
		})
		f.sessions = session.NewTable(f.gate, new(carrier.Outbox), session.Limits{Clients: 9, ClientsPerAddress: 9, Messages: 9}, f.Lobby)
		test(t, f)
	})
}

// settle lets half a second pass.
func (f *fixture) settle() {
	for tick := range 50 {
		time.Sleep(wire.StreamTick)
		for _, c := range f.clients {
			c.received = append(c.received, c.Messages()...)
		}
		for len(f.gate.Packets()) > 0 {
			f.sessions.Receive(time.Now(), <-f.gate.Packets())
		}
		if tick%10 == 0 {
			f.sessions.Sweep(time.Now())
			f.Sweep(time.Now())
		}
		f.sessions.Tick()
		f.sessions.Flush()
	}
}

func (f *fixture) say(message wire.Message, clients ...*client) {
	for _, c := range clients {
		c.Say(message)
		f.settle()
	}
}

func (f *fixture) connect(player byte) *client {
	c := &client{Client: gatetest.Connect(f.t, f.gate, player)}
	f.clients = append(f.clients, c)
	f.say(wire.Message{Hello: &wire.Hello{Game: "tug"}}, c)
	return c
}

func reaches(from, to *client) bool {
	from.Write(from.Channel.Encrypt(nil, wire.KindForward, []byte("jab")))
	return len(to.Read(wire.KindForward)) > 0
}

var enter = wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}}

func TestRoutesFollowTheSeatsAndAnEmptyRoomIsRemoved(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo, cy := f.connect(1), f.connect(2), f.connect(3)
		f.say(enter, ann, bo, cy)
		assert.Equal(t, wire.CauseRoomFull, cy.last().Denied.Cause)
		assert.Equal(t, []bool{true, true, false}, []bool{reaches(ann, bo), reaches(bo, ann), reaches(cy, ann)})

		f.say(wire.Message{Leave: &wire.Leave{}}, bo)
		f.say(enter, cy)
		assert.Equal(t, []bool{true, false, false}, []bool{reaches(ann, cy), reaches(ann, bo), reaches(bo, ann)})
		f.say(wire.Message{Bye: &wire.Bye{}}, ann, cy)
		assert.Zero(t, f.Counts())
	})
}

func TestALateAnswerToARequestThatWasGivenUpIsIgnored(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann := f.connect(1)
		f.say(wire.Message{Queue: &wire.Queue{Request: 1}}, ann)
		f.say(wire.Message{Queue: &wire.Queue{Request: 2}}, ann)
		f.standings[0](store.Standing{}, nil)
		assert.Zero(t, f.Counts().Queued)
		f.standings[1](store.Standing{}, nil)
		f.settle()
		assert.Equal(t, &wire.Room{Request: 2, Queued: true}, ann.last().Room)
	})
}

func TestAVerdictWaitsToBeStoredAndIsKeptForAPlayerWhoReturnsLate(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo := f.connect(1), f.connect(2)
		f.say(enter, ann, bo)
		f.say(wire.Message{Begin: &wire.Begin{Match: 1}}, ann, bo)
		ticket := bo.last().Began.Ticket
		f.say(wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1}}, ann, bo)
		require.False(t, slices.ContainsFunc(ann.received, func(message wire.Message) bool { return message.Verdict != nil }))
		f.results[0](store.Outcome{Rated: true, Rating: [2]float64{1510, 1490}})
		f.settle()
		assert.InDelta(t, 1510, ann.last().Verdict.Rating, 0)

		again := f.connect(2)
		assert.Equal(t, wire.CauseReplaced, bo.last().Denied.Cause)
		f.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: ticket}}, again)
		assert.InDelta(t, 1490, again.received[1].Verdict.Rating, 0)
		assert.Equal(t, "the match is over", again.last().Denied.Text)
	})
}

func TestADrainingLobbyKeepsOnlyThoseWhoArePlaying(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo := f.connect(1), f.connect(2)
		f.say(enter, ann, bo)
		f.say(wire.Message{Begin: &wire.Begin{Match: 1}}, ann, bo)
		f.Drain(time.Now())
		assert.Equal(t, wire.CauseDraining, f.connect(3).last().Denied.Cause)
		assert.NotNil(t, f.connect(2).last().Welcome, "a player of the running match")
		assert.Equal(t, 1, f.Counts().Matches)
	})
}
