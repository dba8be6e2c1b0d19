package groupplay

import (
	"time"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// To change its lead, the game runs faster or slower by these shares.
	speedUp  = 0.10
	slowDown = 0.03
	// A loop that is more than punctualTime off on over unpunctualShare of its frames follows a display, not Next.
	punctualTime    = 2 * time.Millisecond
	unpunctualShare = 0.05
	// maxWaitFrames allows for a display of 10 Hz.
	maxWaitFrames = 6
)

// pacer counts the frames that are due by the relay's clock.
type pacer struct {
	period time.Duration
	// due is how many have been due so far.
	due rollback.Frame

	running      bool
	origin, lead time.Duration
	// wait is the part of lead that allows for a frame's waiting for the next update.
	wait time.Duration

	updatedAt time.Duration
	// interval is the mean time between updates, and unpunctual the share of them that were off.
	interval   time.Duration
	unpunctual float64
}

// update moves due on. Unless smooth is set, it takes a new lead at once.
func (p *pacer) update(now time.Duration, timing *groupclient.Timing, smooth bool) {
	const intervalMemory, punctualMemory = 16, 64 // updates
	elapsed := now - p.updatedAt
	p.updatedAt, p.interval = now, p.interval+(min(elapsed, maxWaitFrames*p.period)-p.interval)/intervalMemory
	p.follow(timing, elapsed, smooth)
	if !p.running {
		return
	}
	due := rollback.Frame(min(max((now+p.lead-p.origin+p.period)/p.period, 0), replay.MaxFrames))
	if due == p.due && elapsed > p.period*3/4 && p.dueAt()-now < p.period/3 {
		due++ // otherwise a display whose refresh falls about when frames are due would get none on one, and two on the next
	}
	if due <= p.due {
		return
	}
	p.unpunctual -= p.unpunctual / punctualMemory
	if (now - p.dueAt()).Abs() > punctualTime {
		p.unpunctual += 1.0 / punctualMemory
	}
	p.due = due
}

func (p *pacer) follow(timing *groupclient.Timing, elapsed time.Duration, smooth bool) {
	p.wait = 0
	if p.unpunctual > unpunctualShare {
		p.wait = p.interval
	}
	change := timing.Lead + p.wait - p.lead
	if smooth && p.running {
		change = min(max(change, -time.Duration(slowDown*float64(elapsed))), time.Duration(speedUp*float64(elapsed)))
	}
	p.running, p.origin, p.lead = timing.Measured && timing.Hold == wire.HoldNone, timing.Origin, p.lead+change
}

// dueAt is when the next frame is.
func (p *pacer) dueAt() time.Duration { return p.origin + time.Duration(p.due)*p.period - p.lead }

// next is when to update again.
func (p *pacer) next() time.Duration {
	if p.running && p.due < replay.MaxFrames {
		return min(p.dueAt(), p.updatedAt+p.period*3/2)
	}
	return p.updatedAt + p.period
}
