package rollback

import (
	"math"
	"time"
)

const (
	// maxPaceChange is the most that time sync speeds up or slows down the game.
	maxPaceChange = 0.02
	// paceGain is the change of pace for each frame of gap. More would overshoot on a slow link,
	// where news of the gap is half a second old.
	paceGain = 0.02
	// Lost time is always made up to the longer of these. Peers play through a hitch this short.
	catchUpFrames = 6
	catchUpTime   = 100 * time.Millisecond
	// displaySlack is how early or late, in frames, a frame may run so that a display near the
	// game's rate gets exactly one frame a refresh, whatever the timer's noise.
	displaySlack = 0.3
	// displayTolerance is how near that rate must be.
	displayTolerance = 0.2
)

// pacer turns time into frames. Its clock reads in frames, with a fraction: frame n is due when
// it reaches n.
type pacer struct {
	period   float64 // nanoseconds
	rate     float64 // frames a nanosecond, since multiplying is quicker than dividing
	catchUp  float64 // frames
	clock    float64
	readAt   time.Duration // when the clock had that reading
	pace     float64
	callSpan float64 // the smoothed time between calls of advance, in frames
	deferred float64 // frames taken off the clock until the next advance
	lost     float64 // frames that this machine was too slow for, since the last review
}

func newPacer(period time.Duration) pacer {
	return pacer{period: float64(period), rate: 1 / float64(period), catchUp: max(catchUpFrames, float64(catchUpTime)/float64(period)), pace: 1, callSpan: 1}
}

func (p *pacer) frames(span time.Duration) float64 { return float64(span) * p.rate }

// clockAt reads the clock at a moment near the last advance.
func (p *pacer) clockAt(at time.Duration) float64 {
	return p.clock + lesser(p.frames(at-p.readAt)*p.pace, p.catchUp)
}

// advance moves the clock to now and returns how many frames are due, if next is the first. After a freeze it
// catches up no further than catchUpLimit, the clock reading at which the peers are waiting.
func (p *pacer) advance(now time.Duration, next Frame, catchUpLimit func() float64) int {
	elapsed := p.frames(max(now-p.readAt, 0))
	p.readAt = now
	clock := p.clock + elapsed*p.pace
	if always := p.clock + p.catchUp; clock > always {
		reached := min(clock, max(always, catchUpLimit()))
		p.lost += clock - reached
		clock = reached
	}
	if p.deferred > 0 {
		clock += p.deferred
		p.deferred = 0
	}
	p.clock = clock
	if elapsed > 0 {
		p.callSpan += (lesser(elapsed, 2) - p.callSpan) / 16
	}

	late := p.clock - float64(next)
	if math.Abs(p.callSpan-1) < displayTolerance && late >= -displaySlack && late < 1+displaySlack {
		return 1
	}
	return int(max(math.Floor(late)+1, 0))
}

// skip gives up frames that were due but could not run.
func (p *pacer) skip(frames int) { p.clock -= float64(frames) }

// levellingPace is the pace for a lead over the peers. They change theirs the opposite way by as much.
func levellingPace(gapFrames float64) float64 {
	return 1 - clamp(gapFrames*paceGain, -maxPaceChange, maxPaceChange)
}

// dueAt is when a frame will be due.
func (p *pacer) dueAt(frame Frame) time.Duration {
	// The extra nanosecond outweighs rounding, so that the frame is never a hair short of due.
	return p.readAt + time.Duration(math.Ceil((float64(frame)-p.clock-p.deferred)/p.pace*p.period)) + 1
}

// lesser is min for numbers that are never NaN. The built-in's care for those takes several times as long.
func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

// greater is max in the same way.
func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

func clamp(value, low, high float64) float64 { return lesser(greater(value, low), high) }
