package rollback_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

func eachGroupWay(t *testing.T, test func(*testing.T, way)) {
	t.Helper()
	t.Run("flat", func(t *testing.T) { test(t, rollback.Flat[world]) })
	eachWay(t, test)
}

// groupEffect is different on each frame and in each state.
type groupEffect struct {
	frame rollback.Frame
	mix   uint64
}

// stepGroupWorld ends by chance, so that predictions end where the match does not.
func stepGroupWorld(w *world, tick *rollback.Tick) {
	stepWorld(w, tick)
	for _, join := range tick.Joins() {
		*rollback.Mark(tick, &w.Mix) += 1 + rollback.Checksum(join.Choice)
	}
	for _, command := range tick.Commands() {
		*rollback.Mark(tick, &w.Mix) += 1 + rollback.Checksum(command.Data)
	}
	tick.SetStanding(0, rollback.Standing{Place: 1, Score: int64(w.Mix)})
	if w.Mix>>32%700 == 0 {
		tick.End(0)
	}
}

// plainGroup is a match stepped without a session.
type plainGroup struct {
	frames    []rollback.GroupFrame // a window's worth more than the match has
	worlds    []world               // these three are by the number of frames before them
	snapshots [][]byte
	checksums []uint64
	result    rollback.Result
	standings []rollback.Standing
}

func playPlainGroup(t *testing.T, hold way, seed uint64, seats int, limit rollback.Frame) (p plainGroup) {
	t.Helper()
	var w world
	var tick rollback.Tick
	game, err := hold(&w, stepGroupWorld)
	require.NoError(t, err)
	group, input := synctest.RandomGroup(synctest.GroupOptions{Seed: seed, Seats: seats}), synctest.Random(seed, 0xff)
	for frame := rollback.Frame(0); p.result.Frames == 0 || frame < p.result.Frames+rollback.MaxGroupWindow; frame++ {
		held := make([]rollback.Input, seats)
		held[0], held[seats-1] = input(frame, 0), input(frame, 1)
		closed, err := group.With(frame, held)
		require.NoError(t, err)
		p.frames = append(p.frames, closed)
		p.worlds, p.snapshots, p.checksums = append(p.worlds, w), append(p.snapshots, game.Save(nil)), append(p.checksums, rollback.StateChecksum(game))
		if p.result.Frames > 0 {
			continue
		}
		tick.SetGroupFrame(frame, closed, rollback.PassNew)
		game.Step(&tick)
		if winner, ended := tick.Ended(); ended || frame+1 == limit {
			p.result = rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: frame + 1, Checksum: rollback.StateChecksum(game)}
			p.standings = tick.Standings()
		}
	}
	return p
}

// groupRun drives a session through the frames of a plainGroup in a random order of calls.
type groupRun struct {
	*rollback.GroupSession
	t       *testing.T
	plain   plainGroup
	random  *rand.Rand
	limit   rollback.Frame
	world   world
	effects rollback.Effects[groupEffect]
	playing map[groupEffect]int
	checked map[rollback.Frame]bool
	// jumps lets the run rewind, adopt snapshots and fall far behind, all of which may silence effects.
	jumps bool
}

func newGroupRun(t *testing.T, hold way, seed uint64) *groupRun {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	r := &groupRun{t: t, random: random, limit: 1 + rollback.Frame(random.IntN(700)), jumps: seed%2 == 1, playing: map[groupEffect]int{}, checked: map[rollback.Frame]bool{}}
	if seed%5 == 0 {
		r.limit += rollback.GroupCheckFrames - r.limit%rollback.GroupCheckFrames
	}
	config := rollback.GroupConfig{Seats: 1 + random.IntN(rollback.MaxGroupSeats), Window: []int{0, 1, 8, rollback.MaxGroupWindow}[random.IntN(4)]}
	r.plain = playPlainGroup(t, hold, seed, config.Seats, r.limit)
	config.Check = func(frames rollback.Frame, checksum uint64) {
		require.Equal(t, r.plain.checksums[frames], checksum, "seed %d, after %d frames", seed, frames)
		r.checked[frames] = true
	}
	if seed%3 == 0 { // a prediction that is usually right, as that of a local player is
		config.Predict = func(frame rollback.Frame, player rollback.Player, last rollback.Input, _ int) rollback.Input {
			if int(frame) < len(r.plain.frames) && random.IntN(50) > 0 {
				return r.plain.frames[frame].Inputs[player]
			}
			return last
		}
	}
	game, err := hold(&r.world, func(w *world, tick *rollback.Tick) {
		stepGroupWorld(w, tick)
		r.effects.Emit(tick, groupEffect{tick.Frame, w.Mix})
	})
	require.NoError(t, err)
	r.GroupSession, err = rollback.NewGroupSession(game, config)
	require.NoError(t, err)
	return r
}

func (r *groupRun) flush() {
	r.Correct()
	r.effects.Flush(func(_ rollback.Frame, e groupEffect) { r.playing[e]++ }, func(_ rollback.Frame, e groupEffect) { r.playing[e]-- })
}

func (r *groupRun) close(count int) {
	for ; count > 0 && int(r.Closed()) < len(r.plain.frames) && (r.jumps || r.Closed() < r.Frame()+15); count-- {
		if r.Closed() == r.limit-1 {
			r.Limit(r.limit)
		}
		r.Add(r.plain.frames[r.Closed()])
	}
}

func (r *groupRun) act() {
	count := 1 + r.random.IntN(1<<r.random.IntN(7))
	check := rollback.Frame(r.random.IntN(int(r.plain.result.Frames))) / rollback.GroupCheckFrames * rollback.GroupCheckFrames
	switch action := r.random.IntN(100); {
	case action < 35:
		r.close(count)
	case action < 70:
		for count > 0 && r.Advance() {
			count--
		}
	case action < 80:
		r.Correct()
	case action >= 96 && r.jumps && r.Rewind(check):
		require.Equal(r.t, r.plain.worlds[check], r.world)
	case action == 95 && r.jumps:
		require.NoError(r.t, r.Adopt(check, r.plain.snapshots[check]))
	default:
		r.flush()
	}
	if r.Frame() > r.Confirmed()+rollback.MaxGroupWindow {
		require.FailNow(r.t, "it predicts beyond its window")
	}
}

func TestAnyOrderOfClosingAndPredictingEndsAsPlainSteppingDoes(t *testing.T) {
	eachGroupWay(t, func(t *testing.T, hold way) {
		rollbacks := 0
		for seed := range uint64(30) {
			r := newGroupRun(t, hold, seed)
			for actions := 0; ; actions++ {
				require.Less(t, actions, 100_000, "seed %d never ends", seed)
				if result, _ := r.Result(); result.Outcome != rollback.OutcomeNone {
					break
				}
				r.act()
				if !r.jumps && r.random.IntN(2) == 0 {
					r.flush()
				}
			}
			r.flush()
			result, standings := r.Result()
			require.Equal(t, []any{r.plain.result, r.plain.standings, r.plain.worlds[result.Frames]}, []any{result, standings, r.world}, "seed %d", seed)
			if !r.jumps {
				r.requireEffectsOnce(seed)
			}
			rollbacks += r.Stats().Rollbacks
		}
		require.Greater(t, rollbacks, 100)
	})
}

func (r *groupRun) requireEffectsOnce(seed uint64) {
	frames := r.plain.result.Frames
	require.Len(r.t, r.checked, int(frames/rollback.GroupCheckFrames), "seed %d", seed)
	for frame := range frames {
		r.playing[groupEffect{frame, r.plain.worlds[frame+1].Mix}]--
	}
	for effect, surplus := range r.playing {
		require.Zero(r.t, surplus, "seed %d, frame %d", seed, effect.frame)
	}
}
