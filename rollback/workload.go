package rollback

import (
	"math"
	"time"
)

const (
	// An Update may spend the longer of these on steps, or twice what the rest of the game's loop takes.
	budgetFrames = 1.5
	budgetTime   = 25 * time.Millisecond
	// minSpeed is the share of the frame rate that outranks the budget. A referee counts a player as
	// missing below a quarter.
	minSpeed = 0.27
	// probeUpdates is how long an estimate may bound the work untested. Then one Update runs a frame more, since only
	// a change in the number of steps can show that the estimate is wrong.
	probeUpdates = 200
	// negligibleCost is an estimate, in frames, that is not worth keeping.
	negligibleCost = 1.0 / 64
	unlimited      = math.MaxInt32
)

// workload bounds the new frames in one Update. Otherwise a costly step feeds on itself: a late Update runs
// more frames, which makes the next one later still.
//
// A session has no clock with which to time a step, so it estimates the cost from the times that it is given. If an
// Update ran one more step than the one before, and the next Update then came 14 ms later than before, a step
// takes 14 ms. A slow display makes every Update late alike, and so has no effect.
type workload struct {
	budget time.Duration
	steps  uint64 // the timeline's count, as the present Update began

	lastSpan  time.Duration
	lastSteps uint64
	untested  int // Updates that were bounded since the last sample

	// These are in frames of time.
	samples            [3]float64 // of the cost of a step, oldest first
	cost               float64    // their median, since any one may have met an unrelated pause
	overhead, lastRest float64    // what the loop takes besides steps: the lesser of the last two, and the last
}

func newWorkload(period time.Duration) workload {
	return workload{budget: max(budgetTime, time.Duration(budgetFrames*float64(period)))}
}

// matters reports whether steps may be costly, given the time since the last Update began.
func (w *workload) matters(span time.Duration) bool {
	return w.cost > 0 || span > w.budget || w.lastSpan > w.budget
}

// begin starts an Update. It takes the time since the last one began, and the timeline's count of steps.
func (w *workload) begin(span time.Duration, steps uint64) {
	w.steps, w.lastSpan, w.lastSteps = steps, span, steps-w.steps
}

// estimate takes the same, just before begin.
func (w *workload) estimate(span time.Duration, steps uint64, pace *pacer) {
	ran := steps - w.steps
	if ran == 0 {
		return
	}
	if ran != w.lastSteps && w.lastSteps > 0 {
		slope := pace.frames(span-w.lastSpan) / (float64(ran) - float64(w.lastSteps))
		w.samples = [3]float64{w.samples[1], w.samples[2], max(slope, 0)}
		w.untested = 0
	}
	most := pace.frames(span) / float64(ran)
	for i, sample := range w.samples {
		w.samples[i] = min(sample, most)
	}
	a, b, c := w.samples[0], w.samples[1], w.samples[2]
	w.cost = max(min(a, b), min(max(a, b), c))
	if w.cost < negligibleCost {
		w.cost = 0
	}
	rest := pace.frames(span) - w.cost*float64(ran)
	w.overhead, w.lastRest = min(rest, w.lastRest), rest
}

// affordable returns how many new frames an Update may run after that many steps of rollback. It is at least 1.
func (w *workload) affordable(spent uint64, pace *pacer) int {
	if w.cost == 0 {
		return unlimited
	}
	frames := math.Floor(max(pace.frames(w.budget), 2*w.overhead)/w.cost) - float64(spent)
	if spare := 1 - minSpeed*w.cost; spare > 0 {
		needed := math.Ceil(minSpeed * (w.overhead + w.cost*float64(spent)) / spare)
		frames = max(frames, min(needed, pace.catchUp))
	}
	return int(clamp(frames, 1, unlimited))
}

// boundWork returns how many of the frames that are due this Update runs. The next gets as many of the
// rest as it can afford, and the others are lost unless a peer has run them.
func (s *Session) boundWork(due int) int {
	runs := s.workload.affordable(s.timeline.steps-s.workload.steps, &s.pacer)
	if due <= runs {
		return due
	}
	s.workload.untested++
	if s.workload.untested%probeUpdates == 0 {
		runs++
	}
	deferred := min(due-runs, s.workload.affordable(0, &s.pacer))
	lost := float64(due - runs - deferred)
	s.pacer.skip(due - runs)
	s.pacer.deferred = float64(deferred)
	s.pacer.lost += lost
	if lost > 0 && !s.speed.slow.on {
		s.fallBehind(lost)
	}
	return runs
}
