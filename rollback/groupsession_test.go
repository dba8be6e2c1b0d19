package rollback_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// groupFixture is a session of two seats, with a record of its steps.
type groupFixture struct {
	*rollback.GroupSession
	world   world
	ticks   []rollback.Tick
	effects rollback.Effects[rollback.Frame]
}

func newGroupFixture(t *testing.T, hold way, config rollback.GroupConfig) *groupFixture {
	t.Helper()
	f := &groupFixture{}
	game, err := hold(&f.world, func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		f.effects.Emit(tick, tick.Frame)
		tick.SetStanding(0, rollback.Standing{Score: int64(tick.Frame)})
		f.ticks = append(f.ticks, rollback.Tick{Frame: tick.Frame, Inputs: slices.Clone(tick.Inputs), Pass: tick.Pass, Confirmed: tick.Confirmed})
	})
	require.NoError(t, err)
	config.Seats = 2
	f.GroupSession, err = rollback.NewGroupSession(game, config)
	require.NoError(t, err)
	return f
}

// play closes that many frames in which the first seat holds an input, and advances as far as it can.
func (f *groupFixture) play(frames int, input rollback.Input) {
	for range frames {
		f.Add(rollback.GroupFrame{Inputs: []rollback.Input{input, rollback.Absent}})
	}
	for f.Advance() {
	}
}

func TestGroupPredictsSeatedPlayersForAWindowAndRollsBackOnlyWhenWrong(t *testing.T) {
	f := newGroupFixture(t, rollback.Flat[world], rollback.GroupConfig{
		Window: 2,
		Predict: func(_ rollback.Frame, _ rollback.Player, last rollback.Input, age int) rollback.Input {
			return last + rollback.Input(age)
		},
	})
	require.False(t, f.Advance(), "there is nothing to predict from")
	f.play(1, 10)
	f.play(1, 11)
	f.play(1, 20)
	tick := func(frame rollback.Frame, input rollback.Input, pass rollback.Pass, confirmed bool) rollback.Tick {
		return rollback.Tick{Frame: frame, Inputs: []rollback.Input{input, rollback.Absent}, Pass: pass, Confirmed: confirmed}
	}
	assert.Equal(t, []rollback.Tick{
		tick(0, 10, rollback.PassNew, true), tick(1, 11, rollback.PassNew, false), tick(2, 12, rollback.PassNew, false),
		tick(3, 13, rollback.PassNew, false),
		tick(2, 20, rollback.PassResimulated, true), tick(3, 21, rollback.PassResimulated, false), tick(4, 22, rollback.PassNew, false),
	}, f.ticks)
	assert.Equal(t, rollback.Stats{Rollbacks: 1, LastRollback: 2, MaxRollback: 2, RollbackFrames: 2, Predicted: 2}, f.Stats())
}

func TestGroupLimitCanMoveUntilItIsConfirmed(t *testing.T) {
	f := newGroupFixture(t, rollback.Flat[world], rollback.GroupConfig{Window: 10})
	f.play(5, 1)
	for _, frames := range []rollback.Frame{-1, 0, 5} {
		assert.False(t, f.Limit(frames))
	}
	require.True(t, f.Limit(7))
	f.Correct()
	require.True(t, f.Limit(9))
	f.play(10, 1)
	result, standings := f.Result()
	assert.Equal(t, []any{rollback.OutcomeFinished, rollback.Frame(9), int64(8)}, []any{result.Outcome, result.Frames, standings[0].Score})
	assert.False(t, f.Limit(20))
}

func TestGroupRewindsOnlyToTheLastThreeChecksAndRepairsTheState(t *testing.T) {
	eachGroupWay(t, func(t *testing.T, hold way) {
		f := newGroupFixture(t, hold, rollback.GroupConfig{})
		f.play(120, 1)
		want := f.world
		f.play(179, 1)
		for _, frames := range []rollback.Frame{-60, 60, 121, 300} {
			assert.False(t, f.Rewind(frames), frames)
		}
		f.world.Health[1] = 99
		require.True(t, f.Rewind(120))
		assert.Equal(t, want, f.world)
		assert.Equal(t, []rollback.Frame{120, 120, 120}, []rollback.Frame{f.Frame(), f.Confirmed(), f.Closed()})
	})
}

func TestGroupPlaysNoEffectLongPastOrAgainAfterARewind(t *testing.T) {
	f := newGroupFixture(t, rollback.Flat[world], rollback.GroupConfig{})
	flush := func() (played []rollback.Frame) {
		f.effects.Flush(func(frame, _ rollback.Frame) { played = append(played, frame) }, nil)
		return played
	}
	f.play(100, 1)
	assert.Len(t, flush(), 15)
	require.True(t, f.Rewind(60))
	flush()
	f.play(42, 1)
	assert.Equal(t, []rollback.Frame{100, 101}, flush())
}

func TestGroupStaysOverWhenRewoundToItsEnd(t *testing.T) {
	f := newGroupFixture(t, rollback.Flat[world], rollback.GroupConfig{Window: 5})
	f.Limit(60)
	f.play(60, 1)
	want, _ := f.Result()
	require.True(t, f.Rewind(60))
	f.play(5, 1)
	got, _ := f.Result()
	assert.Equal(t, want, got)
	assert.Len(t, f.ticks, 60)
}

func TestGroupRefusesASnapshotThatItCannotUse(t *testing.T) {
	eachGroupWay(t, func(t *testing.T, hold way) {
		f, snapshot := newGroupFixture(t, hold, rollback.GroupConfig{}), offlineGame(t, hold).Save(nil)
		f.Limit(120)
		f.play(5, 1)
		want := f.world
		require.ErrorContains(t, f.Adopt(61, snapshot), "multiple of 60")
		require.ErrorContains(t, f.Adopt(-60, snapshot), "multiple of 60")
		require.ErrorContains(t, f.Adopt(120, snapshot), "ends after 120")
		require.Error(t, f.Adopt(60, snapshot[:1]))
		assert.Equal(t, want, f.world)
	})
}

func TestGroupConfigIsChecked(t *testing.T) {
	for complaint, config := range map[string]rollback.GroupConfig{"0 seats": {}, "17 seats": {Seats: 17}, "window 61": {Seats: 1, Window: 61}, "window -1": {Seats: 1, Window: -1}} {
		_, err := rollback.NewGroupSession(offlineGame(t, rollback.Flat[world]), config)
		require.ErrorContains(t, err, complaint)
	}
	_, err := rollback.NewGroupSession(nil, rollback.GroupConfig{Seats: 1})
	require.ErrorContains(t, err, "needs a game")
}

func TestOutsideAGroupAllJoinOnFrameZero(t *testing.T) {
	tick := rollback.Tick{Inputs: make([]rollback.Input, 2)}
	assert.Equal(t, []rollback.Join{{Player: 0}, {Player: 1}}, tick.Joins())
	tick.Frame = 1
	tick.SetStanding(0, rollback.Standing{Place: 1})
	assert.Empty(t, tick.Joins())
	assert.Empty(t, tick.Commands())
	assert.Equal(t, make([]rollback.Standing, 2), tick.Standings())
}

func TestStandingsFollowTheWinnerUnlessTheStepSetsThem(t *testing.T) {
	var tick rollback.Tick
	closed := rollback.GroupFrame{Inputs: []rollback.Input{1, rollback.Absent, 2}}
	tick.SetGroupFrame(0, closed, rollback.PassNew)
	tick.End(2)
	tick.SetStanding(3, rollback.Standing{Place: 1})
	tick.SetStanding(rollback.NoPlayer, rollback.Standing{Place: 1})
	assert.Equal(t, []rollback.Standing{{Place: 2}, {}, {Place: 1}}, tick.Standings())
	tick.SetStanding(0, rollback.Standing{Place: 99, Score: 5})
	tick.SetStanding(1, rollback.Standing{Place: -1})
	assert.Equal(t, []rollback.Standing{{Place: 16, Score: 5}, {}, {}}, tick.Standings())

	tick.Inputs[0] = 7
	assert.EqualValues(t, 1, closed.Inputs[0], "the step has a copy")
	assert.Zero(t, testing.AllocsPerRun(10, func() { tick.SetGroupFrame(1, closed, rollback.PassNew) }))
	assert.Equal(t, make([]rollback.Standing, 3), tick.Standings(), "nothing is left of the frame before")
}
