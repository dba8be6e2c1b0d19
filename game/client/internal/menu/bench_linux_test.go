//go:build system

package menu

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/window"
)

// timed is a window's content that notes its thread's CPU time once a frame.
type timed struct {
	*busiestScreen
	b     *testing.B
	last  time.Duration
	spent []time.Duration
}

func (w *timed) Update(time.Duration) bool {
	if w.frames == 0 {
		runtime.LockOSThread()
	}
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // this clock always exists
	w.spent, w.last = append(w.spent, time.Duration(now.Nano())-w.last), time.Duration(now.Nano())
	controls.Poll()
	w.step()
	return w.b.Loop()
}

func (w *timed) Draw(_ int, c *paint.Canvas) { w.Game.Draw(c) }

// BenchmarkWindowFrame is BenchmarkTrainingFrame in a real window. It reports the CPU time of the thread
// that updates and draws, Ebitengine's calls included. The driver runs on others, and is only in ns/op.
// A process can open one window, so run it with no -count, and under xvfb-run if there is no display.
func BenchmarkWindowFrame(b *testing.B) {
	w := &timed{busiestScreen: newBusiest(b, 0), b: b}
	require.NoError(b, window.Run("Benchmark", 1, w))
	spent, sum := slices.Sorted(slices.Values(w.spent[1:])), time.Duration(0)
	for _, frame := range spent {
		sum += frame
	}
	b.ReportMetric(1000*sum.Seconds()/float64(len(spent)), "cpu-ms/frame")
	b.ReportMetric(1000*spent[len(spent)*99/100].Seconds(), "p99-cpu-ms")
}
