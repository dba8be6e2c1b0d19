package rollback_test

import (
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

const (
	changedBytes = 16 << 10
	// sparseSaveEvery is the window, which is how often GekkoNet's limited saving saves.
	sparseSaveEvery = 8
)

type (
	words8MiB  = [1 << 20]uint64
	words64MiB = [8 << 20]uint64
)

// largeWorkload changes 16 KiB on each frame, in runs of one length. They lie anywhere in the state,
// whatever the pages' bounds, and where depends on the inputs.
type largeWorkload struct {
	runBytes int
	sparse   bool
}

func (w largeWorkload) step(words []uint64, tick *rollback.Tick) {
	runWords := w.runBytes / 8
	random := uint64(tick.Frame)<<32 ^ uint64(tick.Inputs[0])<<16 ^ uint64(tick.Inputs[1])
	for range changedBytes / w.runBytes {
		random = (random ^ random>>29 + 1) * 0x9e3779b97f4a7c15
		start := random >> 32 * uint64(len(words)-runWords) >> 32
		run := rollback.MarkSlice(tick, words[start:][:runWords])
		for i := range run {
			run[i] += random | 1
		}
	}
}

func wordsOf[Words any](state *Words) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(state)), unsafe.Sizeof(*state)/8)
}

func newLargePair[Words any](tb testing.TB, workload largeWorkload) *sessionPair {
	tb.Helper()
	d := &sessionPair{start: time.Now()}
	step := func(state *Words, tick *rollback.Tick) { workload.step(wordsOf(state), tick) }
	for side := range 2 {
		state := new(Words)
		for i := range wordsOf(state) {
			wordsOf(state)[i] = uint64(i) // memory that was never written is all one page of zeros, and too quick to read
		}
		hold := rollback.Tracked[Words]
		if workload.sparse {
			hold = rollback.Flat[Words]
		}
		game, err := hold(state, step)
		if err == nil && workload.sparse {
			game, err = rollback.Sparse(game, sparseSaveEvery)
		}
		require.NoError(tb, err)
		d.seat(tb, side, game, nil)
	}
	return d
}

func TestTrackedPlayHoldsUnderThreeStatesAndAllocatesNothing(t *testing.T) {
	empty := liveBytes()
	d := newLargePair[words8MiB](t, largeWorkload{runBytes: 1 << 10})
	d.playAndListen(600)
	assert.Less(t, (liveBytes()-empty)/2, int64(3*unsafe.Sizeof(words8MiB{})), "the state itself included")
	assert.Zero(t, d.allocations(300))
	assert.Greater(t, d.sessions[0].Stats().Rollbacks, 100)
	assert.Zero(t, d.sessions[0].Stats().Desyncs)
}

// BenchmarkLargeState is BenchmarkFrame for 8 MiB of state, of which 16 KiB change in a frame.
func BenchmarkLargeState(b *testing.B) {
	b.Run("tracked", func(b *testing.B) { benchmarkLargeState[words8MiB](b, largeWorkload{runBytes: 1 << 10}) })
	b.Run("sparse", func(b *testing.B) { benchmarkLargeState[words8MiB](b, largeWorkload{runBytes: 1 << 10, sparse: true}) })
}

// BenchmarkTracked is BenchmarkLargeState/tracked with a larger state, and with the changes in shorter runs.
func BenchmarkTracked(b *testing.B) {
	b.Run("64MiB", func(b *testing.B) { benchmarkLargeState[words64MiB](b, largeWorkload{runBytes: 1 << 10}) })
	b.Run("scattered", func(b *testing.B) { benchmarkLargeState[words8MiB](b, largeWorkload{runBytes: 64}) })
}

// benchmarkLargeState takes turns with the floor, and reports the median turn of each. A frame's time includes the step.
func benchmarkLargeState[Words any](b *testing.B, workload largeWorkload) {
	b.Helper()
	const turnFrames, turnFloors = 120, 4 // a turn spans two of a sparse game's checksums
	size := int(unsafe.Sizeof(*new(Words)))
	state, snapshot := slices.Repeat([]byte{1}, size), slices.Repeat([]byte{2}, size)
	empty := liveBytes()
	d := newLargePair[Words](b, workload)
	d.playAndListen(2 * turnFrames)
	var frames, floors []time.Duration
	for b.Loop() {
		start := time.Now()
		for range turnFrames {
			d.play()
		}
		frames = append(frames, time.Since(start)/(2*turnFrames))
		// Each floor is timed alone. Several are longer than the scheduler's time slice, so a busy machine would slow them all.
		for range turnFloors {
			start = time.Now()
			copy(snapshot, state)
			state[0] += byte(rollback.Checksum(snapshot))
			floors = append(floors, time.Since(start))
		}
	}
	held := (liveBytes() - empty) / 2
	runtime.KeepAlive([][]byte{state, snapshot}) // they were counted in empty
	for _, session := range d.sessions {
		require.Zero(b, session.Stats().Desyncs)
		require.InDelta(b, d.frame, int(session.Confirmed()), 10)
	}
	frame, floor := float64(median(frames)), float64(median(floors))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(frame, "ns/frame")
	b.ReportMetric(floor, "ns/floor")
	b.ReportMetric(frame/floor, "floors")
	b.ReportMetric(float64(held)/float64(size), "states")
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
