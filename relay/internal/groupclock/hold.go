package groupclock

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// leadTime lies between the end of a hold and the next deadline, so that every client hears of it in time to send its input.
	leadTime = 500 * time.Millisecond
	// ReturnTime is how long a resumed match waits for all its players.
	ReturnTime = 2500 * time.Millisecond
	// pauseSpacing is how long a machine must wait to pause again, unless it is alone. So no player can keep the others from playing.
	pauseSpacing = 30 * time.Second
)

// holds are the reasons for which the clock may stand still.
type holds struct {
	present wire.Hold
	started bool
	// returnUntil is 0 unless the match is waiting for its players to come back.
	returnUntil time.Duration

	pausedBy   *machine
	pauseUntil time.Duration
	// groupMayPauseAt keeps a player from getting round pauseSpacing by joining anew.
	groupMayPauseAt time.Duration

	// load is the latest that the clock has been held for, as in machine.loadBegun.
	load      int32
	loadUntil time.Duration
}

func (c *Clock) updateHold(at time.Duration) {
	h := &c.holds
	if h.pausedBy != nil && at >= h.pauseUntil {
		c.endPause(at)
	}
	if at >= h.returnUntil || h.started && !c.anySeated(func(m *machine) bool { return !m.active(at) }) {
		h.returnUntil = 0
	}
	c.startLoad(at)
	next := c.reasonToHold(at)
	if next == wire.HoldNone && h.present != wire.HoldNone {
		c.origin += at + leadTime - c.deadline()
	}
	h.present = next
}

func (c *Clock) anySeated(is func(*machine) bool) bool {
	return slices.ContainsFunc(c.machines, func(m *machine) bool { return m.seated && is(m) })
}

func (c *Clock) reasonToHold(at time.Duration) wire.Hold {
	switch h := &c.holds; {
	case c.closed >= c.limit:
		return wire.HoldStopped
	case h.returnUntil > 0:
		return wire.HoldReturn
	case !h.started:
		return wire.HoldWaiting
	case h.pausedBy != nil:
		return wire.HoldPause
	case at < h.loadUntil && c.anySeated(func(m *machine) bool { return m.loadDone < h.load }):
		return wire.HoldLoad
	case !slices.ContainsFunc(c.machines, func(m *machine) bool { return m.active(at) && (m.seated || m.wantsToJoin()) }):
		return wire.HoldIdle
	}
	c.holds.loadUntil = 0 // a player who joins later has nothing to finish
	return wire.HoldNone
}

// Returning reports that a resumed match is waiting for its players to come back.
func (c *Clock) Returning() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holds.returnUntil > 0
}

// Pause holds the clock for the terms' MaxPause at most, and reports false if the owner may not pause at present.
func (c *Clock) Pause(now time.Time, owner Owner) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	m, at, h := c.machineOf(owner), c.time(now), &c.holds
	switch {
	case h.pausedBy != nil:
	case m == nil || !m.seated || c.terms.MaxPause == 0:
		return false
	case len(c.machines) > 1 && at < max(m.mayPauseAt, h.groupMayPauseAt):
		return false
	default:
		h.pausedBy, h.pauseUntil = m, at+c.terms.MaxPause
		h.groupMayPauseAt = at + pauseSpacing/3
	}
	return true
}

// Unpause ends a pause, whoever began it.
func (c *Clock) Unpause(now time.Time, owner Owner) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.machineOf(owner); m != nil && m.seated && c.holds.pausedBy != nil {
		c.endPause(c.time(now))
	}
}

func (c *Clock) endPause(at time.Duration) {
	c.holds.pausedBy.mayPauseAt, c.holds.pausedBy = at+pauseSpacing, nil
}

// Load notes that the owner has begun or finished a load.
func (c *Clock) Load(owner Owner, load wire.GroupLoad) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.machineOf(owner)
	if m == nil || load.Frame < 0 || load.Frame > int32(c.closed)+wire.RepairFrames {
		return
	}
	m.loadBegun = max(m.loadBegun, load.Frame+1)
	if load.Done {
		m.loadDone = max(m.loadDone, load.Frame+1)
	}
}

// startLoad holds the clock for a load that most of the machines have begun, so that one alone cannot. Those
// that are away have no say, unless it is the load that keeps them away.
func (c *Clock) startLoad(at time.Duration) {
	h := &c.holds
	for _, first := range c.machines {
		if first.loadBegun <= h.load {
			continue
		}
		lead := 0
		for _, m := range c.machines {
			if m.seated && m.loadBegun >= first.loadBegun {
				lead++
			} else if m.seated && m.active(at) {
				lead--
			}
		}
		if lead > 0 {
			h.load, h.loadUntil = first.loadBegun, at+c.terms.MaxLoad
		}
	}
}
