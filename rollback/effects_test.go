package rollback_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/rollback"
)

// listen plays 200 frames and returns what the first machine heard. The second player holds input
// 1 on frames 50 to 59, which the first machine learns some frames late.
func listen(t *testing.T, step func(*world, *rollback.Tick), sound func(*rollback.Tick) string) []string {
	t.Helper()
	tb := newTestMatch(t, "rtt=200ms", 1, 200)
	a, b := tb.pair()
	b.pad = func(read int) rollback.Input { return map[bool]rollback.Input{true: 1}[read >= 48 && read < 58] }

	effects := rollback.Effects[string]{Same: strings.EqualFold}
	var heard []string
	note := func(verb string) func(rollback.Frame, string) {
		return func(frame rollback.Frame, name string) {
			heard = append(heard, fmt.Sprint(verb, " ", name, " ", frame))
		}
	}
	a.step = func(w *world, tick *rollback.Tick) {
		step(w, tick)
		if name := sound(tick); name != "" {
			effects.Emit(tick, name)
		}
	}
	a.after = func(time.Duration) { effects.Flush(note("play"), note("stop")) }
	tb.finish()
	return heard
}

func TestHitFoundByRollbackSoundsOnceAndUndoneHitStops(t *testing.T) {
	heard := listen(t, stepWorld, func(tick *rollback.Tick) string {
		switch held := tick.Inputs[1] == 1; {
		case tick.Frame == 50 && held:
			return "counter"
		case tick.Frame == 51:
			return "whiff"
		case tick.Frame == 52 && !held:
			return "jab"
		}
		return ""
	})
	assert.Equal(t, []string{"play whiff 51", "play jab 52", "stop jab 52", "play counter 50"}, heard)
}

func TestHitMovedSlightlyByRollbackIsNotHeardTwice(t *testing.T) {
	for shift := rollback.Frame(-1); shift <= 3; shift++ {
		heard := listen(t, stepWorld, func(tick *rollback.Tick) string {
			if tick.Frame != 53+shift*rollback.Frame(tick.Inputs[1]) {
				return ""
			}
			return []string{"jab", "JAB"}[tick.Inputs[1]]
		})
		assert.Equal(t, []string{"play jab 53"}, heard, "moved by %d", shift)
	}
}

func TestEffectsServeOneMatchAfterAnother(t *testing.T) {
	var effects rollback.Effects[int]
	heard := 0
	for range 2 {
		tb := newTestMatch(t, "", 1, 30, 0, 0)
		tb.machines[0].step = func(w *world, tick *rollback.Tick) { stepWorld(w, tick); effects.Emit(tick, 1) }
		tb.machines[0].after = func(time.Duration) { effects.Flush(func(rollback.Frame, int) { heard++ }, nil) }
		tb.finish()
	}
	assert.Equal(t, 60, heard)
}

func TestEqualEffectsOnEveryFrameEachPlayOnceThroughARepair(t *testing.T) {
	heard := listen(t, corruptAt(100), func(*rollback.Tick) string { return "tick" })
	var want []string
	for frame := range 200 {
		want = append(want, fmt.Sprint("play tick ", frame))
	}
	assert.Equal(t, want, heard)
}

func TestEffectsOutsideASessionPlayOnNewFramesOnly(t *testing.T) {
	var effects rollback.Effects[int]
	effects.Emit(&rollback.Tick{Frame: 3}, 1)
	effects.Emit(&rollback.Tick{Frame: 3, Pass: rollback.PassResimulated}, 2)
	var heard []int
	for range 2 {
		effects.Flush(func(_ rollback.Frame, effect int) { heard = append(heard, effect) }, nil)
	}
	assert.Equal(t, []int{1}, heard)
}
