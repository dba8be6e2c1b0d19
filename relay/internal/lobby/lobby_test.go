package lobby_test

import (
	"log/slog"
	"net/netip"
	"path/filepath"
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
	"github.com/backstep/backstep/relay/internal/grouproom"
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
	// answers has what the cluster wants run on the lobby's goroutine.
	answers chan func()
	db      *store.Store
	ended   []store.Match

	standings []func(store.Standing, error)
	kept      []func()
	results   []func(store.Outcome)
}

func (*fixture) Began(*referee.Match)                          {}
func (*fixture) Suspended(*referee.Match)                      {}
func (*fixture) Spooled(string) (store.Match, bool)            { return store.Match{}, false }
func (*fixture) Banned([32]byte, netip.Addr) (store.Ban, bool) { return store.Ban{}, false }

func (*fixture) GroupRunning(store.Group)                {}
func (*fixture) GroupEnded(*grouproom.Record, func())    {}
func (*fixture) SpooledGroup(string) (store.Group, bool) { return store.Group{}, false }

func (f *fixture) Ended(match *referee.Match, kept func(), stored func(store.Outcome)) {
	f.ended = append(f.ended, match.Row(time.Now()))
	f.kept, f.results = append(f.kept, kept), append(f.results, stored)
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
		f := &fixture{t: t, gate: gatetest.NewGate(t, 1000), answers: make(chan func(), 9)}
		f.db, err = store.Open(t.Context(), filepath.Join(t.TempDir(), "relay.db"))
		require.NoError(t, err)
		alone := cluster.New(cluster.Config{Store: f.db, OnLobby: func(call func()) { f.answers <- call }})
		alone.Start()
		defer func() {
			alone.Stop()
			assert.NoError(t, f.db.Close())
		}()
		f.Lobby = lobby.New(lobby.Config{
			MaxRooms: 1, Signer: signer, Opener: func(string, int) referee.Opener { return nil },
			Records: f, Cluster: alone, Log: slog.New(slog.DiscardHandler),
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
		for len(f.answers) > 0 {
			(<-f.answers)()
		}
		if tick%10 == 0 {
			f.sessions.Sweep(time.Now())
			f.Sweep(time.Now())
		}
		f.sessions.Tick(time.Now())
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
		ann, bo, ticket := f.begin()
		f.say(finished, ann, bo)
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

func (c *client) verdict() *wire.Verdict {
	for _, message := range c.received {
		if message.Verdict != nil {
			return message.Verdict
		}
	}
	return nil
}

// begin starts a match, and returns the second player's ticket.
func (f *fixture) begin() (ann, bo *client, ticket []byte) {
	ann, bo = f.connect(1), f.connect(2)
	f.say(enter, ann, bo)
	f.say(wire.Message{Begin: &wire.Begin{Match: 1}}, ann, bo)
	return ann, bo, bo.last().Began.Ticket
}

var finished = wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1}}

func TestNobodyHearsAVerdictBeforeItIsKept(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo, ticket := f.begin()
		f.say(finished, ann, bo)
		again := f.connect(2)
		f.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: ticket}}, again)
		for range 10 {
			f.settle()
		}
		assert.Nil(t, ann.verdict())
		assert.NotNil(t, again.last().Welcome, "its return is not answered yet")

		f.kept[0]()
		f.settle()
		assert.NotNil(t, ann.verdict())
		assert.NotNil(t, again.verdict())
	})
}

func TestPlayersHearTheOtherRelaysVerdictIfThatOneStands(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo, _ := f.begin()
		f.say(finished, ann, bo)
		f.results[0](store.Outcome{Prevailing: &store.Match{Verdict: store.Valid, Winner: 2}})
		f.settle()
		assert.Equal(t, wire.VerdictValid, ann.verdict().Kind)
		assert.Equal(t, 2, ann.verdict().End.Winner)
	})
}

func TestAPlayerWhoReturnsTooLateToPlayGetsTheVerdictBeforeTheDenial(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, _, ticket := f.begin()
		f.say(finished, ann)
		again := f.connect(2)
		f.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: ticket}}, again)
		require.Len(t, f.results, 1, "the verdict does not wait for one who cannot play")
		f.results[0](store.Outcome{})
		f.settle()
		assert.Equal(t, 1, again.verdict().End.Winner)
		assert.Equal(t, "the match is over", again.last().Denied.Text)
	})
}

func TestAReturnGetsTheVerdictThatIsStoredNow(t *testing.T) {
	withLobby(t, func(t *testing.T, f *fixture) {
		ann, bo, ticket := f.begin()
		f.say(finished, ann, bo)
		f.results[0](store.Outcome{})
		requireTold := func(row store.Match) {
			_, err := f.db.Finish(t.Context(), row)
			require.NoError(t, err)
			again := f.connect(2)
			f.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: ticket}}, again)
			require.Equal(t, string(row.Verdict), again.verdict().Kind)
			require.Equal(t, row.Blame, again.verdict().Blame)
			require.Equal(t, "the match is over", again.last().Denied.Text)
		}
		row := f.ended[0]
		row.Verdict, row.TimedOut, row.Blame = store.Forfeit, true, 2
		requireTold(row) // while the lobby remembers its own, weaker verdict

		time.Sleep(time.Hour)
		for range 7 {
			f.settle()
		}
		row.Verdict, row.TimedOut, row.Blame = store.Valid, false, 0
		requireTold(row)
	})
}
