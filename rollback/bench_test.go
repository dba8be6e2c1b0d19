package rollback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

type kibibyte struct{ Cells [256]uint32 }

func stepKibibyte(state *kibibyte, tick *rollback.Tick) {
	state.Cells[tick.Frame&255] += uint32(tick.Inputs[0] ^ tick.Inputs[1]<<1)
}

// duo is two sessions 100 ms apart, on a link that itself allocates nothing.
type duo struct {
	sessions [2]*rollback.Session
	reads    [2]func(rollback.Player) rollback.Input
	effects  [2]rollback.Effects[rollback.Input]
	flying   [2][4][]byte // by sender, and by frame modulo 4
	frame    int
	heard    int
}

func newDuo(tb testing.TB, withEffects bool) *duo {
	tb.Helper()
	d := &duo{}
	for side := range 2 {
		step := stepKibibyte
		if withEffects {
			step = func(state *kibibyte, tick *rollback.Tick) {
				stepKibibyte(state, tick)
				d.effects[side].Emit(tick, tick.Inputs[1-side])
			}
		}
		for slot := range d.flying[side] {
			d.flying[side][slot] = make([]byte, 0, rollback.MaxPacketBytes)
		}
		game, err := rollback.Flat(&kibibyte{}, step)
		require.NoError(tb, err)
		seats := []rollback.Peer{1, 1}
		seats[side] = rollback.Local
		d.sessions[side], err = rollback.NewSession(game, rollback.Config{
			Seats: seats, Delay: 2, Window: 8,
			Send: func(_ rollback.Peer, packet []byte) {
				d.flying[side][d.frame&3] = append(d.flying[side][d.frame&3][:0], packet...)
			},
		})
		require.NoError(tb, err)
		pad := masher(uint64(side))
		d.reads[side] = func(rollback.Player) rollback.Input { return pad(0) }
	}
	return d
}

func (d *duo) play() {
	now := time.Unix(0, int64(d.frame)*int64(period))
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

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	d := newDuo(t, true)
	hear := func(rollback.Frame, rollback.Input) { d.heard++ }
	// One run of many frames, because AllocsPerRun rounds its average down.
	allocations := testing.AllocsPerRun(1, func() {
		for range 3000 {
			d.play()
			d.effects[0].Flush(hear, hear)
			d.effects[1].Flush(hear, hear)
		}
	})
	assert.Zero(t, allocations)
	assert.Greater(t, d.sessions[0].Stats().Rollbacks, 500)
	assert.Greater(t, d.heard, 12000)
}

// BenchmarkFrame is the library's cost for one side: a 1 KiB state, 100 ms round trip, delay 2,
// window 8, and inputs that change every 4 to 12 frames.
func BenchmarkFrame(b *testing.B) {
	d := newDuo(b, false)
	b.ReportAllocs()
	for b.Loop() {
		d.play()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(d.sessions[0].Frame()+d.sessions[1].Frame()), "ns/frame")
}

// BenchmarkFloor is the least that any library does for a frame: one copy and one checksum.
func BenchmarkFloor(b *testing.B) {
	state, snapshot := make([]byte, 1024), make([]byte, 1024)
	for b.Loop() {
		copy(snapshot, state)
		state[0] += byte(rollback.Checksum(snapshot))
	}
}
