package lab

import (
	"math"
	"time"

	"github.com/backstep/backstep/rollback"
)

// shared is the number of frames that both sides ran.
func (t *Trial) shared() int { return min(len(t[0].Samples), len(t[1].Samples)) }

// gap is by how many frames side 1 ran a frame before side 2 did. It is measured from outside, by
// the true clock, and owes nothing to the sessions' own estimates.
func (t *Trial) gap(frame int) float64 {
	return float64(t[1].Samples[frame].At-t[0].Samples[frame].At) / float64(rollback.DefaultPeriod)
}

// Settled is the time from the earlier start until the sides stay within one frame of each other.
func (t *Trial) Settled() time.Duration {
	for frame := t.shared() - 1; frame >= 0; frame-- {
		if math.Abs(t.gap(frame)) > 1 {
			return max(t[0].Samples[frame].At, t[1].Samples[frame].At)
		}
	}
	return 0
}

// MeanGap is the mean distance between the sides over the second half, in frames.
func (t *Trial) MeanGap() float64 {
	from, to := t.shared()/2, t.shared()
	sum := 0.0
	for frame := from; frame < to; frame++ {
		sum += math.Abs(t.gap(frame))
	}
	return sum / float64(max(to-from, 1))
}
