package room_test

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

// client is a member, and the room.Conn to it.
type client struct {
	*room.Member
	received              []wire.Message
	congested             bool
	silence               time.Duration
	address               netip.Addr
	asked, unacknowledged int
}

func (c *client) Address() netip.Addr { return c.address }
func (c *client) Chunks() (int, int)  { return c.asked, c.unacknowledged }

func (c *client) Send(message wire.Message)       { c.received = append(c.received, message) }
func (c *client) SendPieces([]byte)               {}
func (c *client) SendingPieces() bool             { return false }
func (c *client) Congested() bool                 { return c.congested }
func (*client) Closing() bool                     { return false }
func (c *client) Silence(time.Time) time.Duration { return c.silence }
func (c *client) last() wire.Message              { return c.received[len(c.received)-1] }

func newClient(key byte) *client {
	c := &client{}
	c.Member = room.NewMember([32]byte{key}, &wire.Hello{Game: "tug"}, c)
	return c
}

type fixture struct {
	*room.Room
	t       *testing.T
	ann, bo *client
}

// withPair has a room of an unrefereed game, in which two players have been paired.
func withPair(t *testing.T, code string, test func(*testing.T, fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		signer, err := token.NewSigner([32]byte{})
		require.NoError(t, err)
		f := fixture{t: t, ann: newClient(1), bo: newClient(2)}
		f.Room = room.New(time.Now(), &room.Config{Signer: signer, Opener: func(string, int) referee.Opener { return nil }}, code, f.ann.Hello)
		require.Equal(t, room.Open, f.Phase())
		f.Sit(f.ann.Member, f.FreeSeat(rollback.NoPlayer))
		f.Sit(f.bo.Member, f.FreeSeat(0))
		f.Pair(time.Now())
		test(t, f)
	})
}

func (f fixture) bothSay(message wire.Message) {
	require.NoError(f.t, f.ann.Message(time.Now(), message))
	require.NoError(f.t, f.bo.Message(time.Now(), message))
}

func (f fixture) pass(span time.Duration) {
	for range span / referee.SweepSpacing {
		time.Sleep(referee.SweepSpacing)
		f.Sweep(time.Now())
	}
}

var (
	ready = wire.Message{Pick: &wire.Pick{Ready: true}}
	begin = wire.Message{Begin: &wire.Begin{Match: 1}}
)

func TestARoomGoesThroughItsPhasesAndKeepsTheScore(t *testing.T) {
	withPair(t, "A", func(t *testing.T, f fixture) {
		assert.Equal(t, room.Paired, f.Phase())
		f.bothSay(ready)
		assert.Equal(t, room.Starting, f.Phase())
		assert.NotNil(t, f.bo.last().Go)
		f.bothSay(begin)
		require.Equal(t, room.Playing, f.Phase())
		match := f.Match()
		assert.Equal(t, match.Terms.ID, f.ann.last().Began.ID)

		f.bothSay(wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 2}})
		f.pass(time.Second)
		assert.Equal(t, room.Paired, f.Phase())
		assert.Equal(t, 1, f.ann.last().Room.Seats[1].Wins)
		events := f.TakeEvents()
		assert.Equal(t, room.MatchBegan{Match: match}, events[0])
		assert.Equal(t, room.MatchEnded{Match: match, Players: []*room.Member{f.ann.Member, f.bo.Member}}, events[len(events)-1])

		f.bo.Leave()
		assert.Equal(t, room.Open, f.Phase())
		assert.Equal(t, "Your opponent left.", f.ann.last().Room.Notice)
	})
}

func TestAMatchHoldsTheSeatOfAPlayerWhoIsAwayUntilTheyResign(t *testing.T) {
	withPair(t, "A", func(t *testing.T, f fixture) {
		f.bothSay(begin)
		f.bo.Leave()
		assert.Equal(t, f.bo.Key[:], f.ann.last().Room.Seats[1].Key)
		back := newClient(2)
		require.True(t, f.Rejoin(back.Member, wire.Return{}))
		assert.Equal(t, f.Match().Terms.ID, back.received[0].Began.ID)

		f.Resign(back.Member)
		back.Leave()
		assert.Empty(t, f.ann.last().Room.Seats[1].Key)
		assert.False(t, f.Rejoin(newClient(2).Member, wire.Return{}))
	})
}

func TestAPlayerFromTheQueueWhoFallsSilentIsExpelledAndTheOtherWaitsAgain(t *testing.T) {
	withPair(t, "", func(t *testing.T, f fixture) {
		f.ann.silence = 6 * time.Second
		f.pass(time.Second)
		assert.Equal(t, []room.Event{room.Expelled{Member: f.ann.Member}, room.Unpaired{Member: f.bo.Member}}, f.TakeEvents())
		assert.Equal(t, wire.CauseLimit, f.ann.last().Denied.Cause)
		assert.True(t, f.Unused())
	})
}

func TestAPairFromTheQueueThatIsReadyButNeverBeginsIsKeptApart(t *testing.T) {
	withPair(t, "", func(t *testing.T, f fixture) {
		f.bothSay(ready)
		f.pass(31 * time.Second)
		assert.Equal(t, []room.Event{room.Unpaired{Member: f.ann.Member, Avoid: f.bo.Member}, room.Unpaired{Member: f.bo.Member, Avoid: f.ann.Member}}, f.TakeEvents())
	})
}

func TestASpectatorGetsOnlyFramesWithBothInputsAndNothingQueuesForASlowOne(t *testing.T) {
	withPair(t, "A", func(t *testing.T, f fixture) {
		f.bothSay(begin)
		spectator := newClient(3)
		spectator.congested = true
		f.AddSpectator(spectator.Member)
		f.bothSay(wire.Message{Inputs: wire.NewInputs(make([]rollback.Input, 10), 0)})
		require.NoError(t, f.ann.Message(time.Now(), wire.Message{Inputs: wire.NewInputs(make([]rollback.Input, 50), 10)}))
		spectator.Update()
		assert.Empty(t, spectator.received)

		spectator.congested = false
		spectator.Update()
		inputs := slices.DeleteFunc(spectator.received, func(message wire.Message) bool { return message.Inputs == nil })
		require.Len(t, inputs, 2)
		assert.Equal(t, &wire.Inputs{Side: 1, Runs: [][2]uint64{{10, 0}}}, inputs[0].Inputs)
	})
}
