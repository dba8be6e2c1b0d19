package rollback_test

import (
	"io"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// cells is a state of 1 KiB and then some.
type cells[Rest any] struct {
	Rest  Rest
	Cells [256]uint32
}

type kibibyteOnly = struct{}

func (state *cells[Rest]) step(tick *rollback.Tick) {
	state.Cells[tick.Frame&255] += uint32(tick.Inputs[0] ^ tick.Inputs[1]<<1)
}

// sessionPair is two sessions 100 ms apart, on a link that itself allocates nothing.
type sessionPair struct {
	sessions [2]*rollback.Session
	reads    [2]func(rollback.Player) rollback.Input
	effects  [2]rollback.Effects[rollback.Input]
	flying   [2][4][]byte // by sender, and by frame modulo 4
	start    time.Time    // with a monotonic reading, as a game's times have
	frame    int
	heard    int
}

// newSessionPair's sides, if whole, also emit effects and record replays.
func newSessionPair[Rest any](tb testing.TB, whole bool) *sessionPair {
	tb.Helper()
	d := &sessionPair{start: time.Now()}
	for side := range 2 {
		step := (*cells[Rest]).step
		var record func(rollback.Frame, []rollback.Input, uint64)
		if whole {
			step = func(state *cells[Rest], tick *rollback.Tick) {
				state.step(tick)
				d.effects[side].Emit(tick, tick.Inputs[1-side])
			}
			writer, err := replay.NewWriter(io.Discard, replay.Header{Players: make([]string, 2)})
			require.NoError(tb, err)
			record = writer.Record
		}
		game, err := rollback.Flat(&cells[Rest]{}, step)
		require.NoError(tb, err)
		d.seat(tb, side, game, record)
	}
	return d
}

func (d *sessionPair) seat(tb testing.TB, side int, game rollback.Game, record func(rollback.Frame, []rollback.Input, uint64)) {
	tb.Helper()
	for slot := range d.flying[side] {
		d.flying[side][slot] = make([]byte, 0, rollback.MaxPacketBytes)
	}
	seats := []rollback.Peer{1, 1}
	seats[side] = rollback.Local
	var err error
	d.sessions[side], err = rollback.NewSession(game, rollback.Config{
		Seats: seats, Delay: 2, Window: 8, Record: record,
		Send: func(_ rollback.Peer, packet []byte) {
			d.flying[side][d.frame&3] = append(d.flying[side][d.frame&3][:0], packet...)
		},
	})
	require.NoError(tb, err)
	pad := masher(uint64(side))
	d.reads[side] = func(rollback.Player) rollback.Input { return pad(0) }
}

func (d *sessionPair) play() {
	now := d.start.Add(time.Duration(d.frame) * period)
	for side, session := range d.sessions {
		if packet := d.flying[1-side][(d.frame+1)&3]; len(packet) > 0 {
			if err := session.Receive(now, 1, packet); err != nil {
				panic(err)
			}
		}
		session.Update(now, d.reads[side])
	}
	d.frame++
}

func (d *sessionPair) playAndListen(frames int) {
	hear := func(rollback.Frame, rollback.Input) { d.heard++ }
	for range frames {
		d.play()
		d.effects[0].Flush(hear, hear)
		d.effects[1].Flush(hear, hear)
	}
}

// allocations counts those of one run of many frames, because AllocsPerRun rounds its average down. It
// takes the least of three tries, because the count includes what the runtime does in the background.
func (d *sessionPair) allocations(frames int) float64 {
	count := func() float64 { return testing.AllocsPerRun(1, func() { d.playAndListen(frames) }) }
	return min(count(), count(), count())
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	d := newSessionPair[kibibyteOnly](t, true)
	assert.Zero(t, d.allocations(3000))
	assert.Greater(t, d.sessions[0].Stats().Rollbacks, 500)
	assert.Greater(t, d.heard, 12000)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools outlive the first
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsFlatOverAnHour(t *testing.T) {
	const minute = 60 * 60
	empty := liveBytes()
	d := newSessionPair[kibibyteOnly](t, true)
	d.playAndListen(minute)
	early := liveBytes()
	d.playAndListen(59 * minute)
	late := liveBytes()
	t.Logf("a session holds %d bytes after a minute, and %d after an hour", (early-empty)/2, (late-empty)/2)
	assert.Less(t, late-early, int64(32<<10), "a byte kept on each frame would make 400 KiB")
	assert.InDelta(t, 60*minute, int(d.sessions[0].Confirmed()), 10)
}

// BenchmarkFrame is the library's cost for one side: 100 ms round trip, delay 2, window 8, and
// inputs that change every 4 to 12 frames.
func BenchmarkFrame(b *testing.B) {
	b.Run("1KiB", benchmarkFrame[kibibyteOnly])
	b.Run("4KiB", benchmarkFrame[[3 << 10]byte])
	b.Run("16KiB", benchmarkFrame[[15 << 10]byte])
	b.Run("64KiB", benchmarkFrame[[63 << 10]byte])
	b.Run("256KiB", benchmarkFrame[[255 << 10]byte])
	b.Run("1MiB", benchmarkFrame[[1023 << 10]byte])
}

// benchmarkFrame takes turns with the floor, the least that any library does for a frame: one copy
// and one checksum. It reports the median turn, which the machine's other work hardly touches.
func benchmarkFrame[Rest any](b *testing.B) {
	b.Helper()
	const turnFrames, keptTurns = 24, 1 << 14 // a turn spans three rollbacks and three checks
	d := newSessionPair[Rest](b, false)
	size := int(unsafe.Sizeof(cells[Rest]{}))
	state, snapshot := make([]byte, size), make([]byte, size)
	frames, floors := make([]time.Duration, keptTurns), make([]time.Duration, keptTurns)
	d.playAndListen(10 * turnFrames) // large snapshots are allocated when first needed
	b.ReportAllocs()
	for turn := 0; b.Loop(); turn++ {
		start := time.Now()
		for range turnFrames {
			d.play()
		}
		frames[turn%keptTurns] = time.Since(start)
		for range 2 * turnFrames {
			copy(snapshot, state)
			state[0] += byte(rollback.Checksum(snapshot))
		}
		floors[turn%keptTurns] = time.Since(start) - frames[turn%keptTurns]
	}
	kept := min(b.N, keptTurns)
	frame, floor := float64(median(frames[:kept]))/(2*turnFrames), float64(median(floors[:kept]))/(2*turnFrames)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(frame, "ns/frame")
	b.ReportMetric(floor, "ns/floor")
	b.ReportMetric(frame/floor, "floors")
	b.ReportMetric(frame/float64(size>>10), "ns/KiB")
}
