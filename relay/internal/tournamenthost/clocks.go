package tournamenthost

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/bracket"
)

const (
	// stallTime without a sweep, or without an answer from the database, counts as an outage.
	stallTime = 2 * time.Second
	// graceTime follows a call's deadline. It outlasts a lease, so a relay that died before the deadline is noticed.
	graceTime = 4 * time.Second
	// startTime is how long two who are ready may take to begin, before their set is marked as stalled.
	startTime = 10 * time.Second
)

// Presence is who is in a set's room.
type Presence struct {
	Playing bool
	// Ready is by side.
	Ready [2]bool
}

// clockPhase goes from counting through each of the others in turn. An outage or a match takes it back to counting.
type clockPhase int

const (
	counting clockPhase = iota
	// claiming asks the database for the room. Every relay counts, but only the room's own can see who has come.
	claiming
	inGrace
	deciding
)

// clock times one call. It is only in memory, so it starts again when a relay does.
type clock struct {
	phase clockPhase
	// deadline ends the phase of counting, or that of grace.
	deadline time.Time
	// ready has the sides that were ready at some moment of the grace.
	ready [2]bool
	// played is set once the room's match has a verdict here, which the database has yet to show.
	played  bool
	claimed bool
	// bothReadyAt is zero unless both are ready and no match runs.
	bothReadyAt time.Time
}

func (c *clock) restart(now time.Time, s *snapshot) {
	c.phase, c.deadline, c.ready = counting, now.Add(s.NoShow), [2]bool{}
}

// RestartClocks gives every call its whole time again, since some players may have to find another relay.
func (h *Host) RestartClocks() { h.sweptAt = time.Time{} }

// Played notes that a room's match has its verdict.
func (h *Host) Played(room wire.SetRoom) {
	if c := h.clocks[room]; c != nil {
		c.played = true
	}
}

func (h *Host) sweepClocks(now time.Time) {
	outage := now.Sub(h.sweptAt) > stallTime || now.Sub(h.readAt) > stallTime
	h.sweptAt = now
	clocks := map[wire.SetRoom]*clock{}
	for _, s := range h.current {
		for _, room := range s.calls {
			if clocks[room] != nil {
				continue
			}
			c := h.clocks[room]
			outage = outage || !h.lobby.CanSeat()
			if c == nil {
				c = &clock{}
				c.restart(now, s)
			} else if outage {
				c.restart(now, s)
			}
			clocks[room] = c
			h.advance(now, s, room, c)
		}
	}
	for room, c := range h.clocks {
		if clocks[room] == nil && c.claimed {
			h.lobby.ReleaseRoom(room.Code())
		}
	}
	h.clocks = clocks
}

func (h *Host) advance(now time.Time, s *snapshot, room wire.SetRoom, c *clock) {
	presence := h.lobby.Presence(now, room.Code())
	h.watchStart(now, s, room, c, presence)
	if c.phase == inGrace {
		c.ready = [2]bool{c.ready[0] || presence.Ready[0], c.ready[1] || presence.Ready[1]}
	}
	switch both := [2]bool{true, true}; {
	case presence.Playing, presence.Ready == both, c.ready == both:
		c.restart(now, s)
	case now.Before(c.deadline):
	case c.played: // the result has been lost, so the match is played again
		c.played = false
		c.restart(now, s)
	case c.phase == counting:
		h.claim(s, room, c)
	case c.phase == inGrace:
		h.decide(s, room, c)
	}
}

// watchStart marks a set whose entrants are ready and cannot start, as when their content differs.
func (h *Host) watchStart(now time.Time, s *snapshot, room wire.SetRoom, c *clock, presence Presence) {
	switch {
	case presence.Playing || c.played || presence.Ready != [2]bool{true, true} || s.view.Set(room.Set).Stalled:
		c.bothReadyAt = time.Time{}
	case c.bothReadyAt.IsZero():
		c.bothReadyAt = now
	case now.Sub(c.bothReadyAt) >= startTime:
		c.bothReadyAt = now // a change that fails is made again
		h.config.Log.Warn("a tournament's set cannot start, and waits for the organiser", "tournament", room.Tournament, "set", room.Set)
		h.change(room.Tournament, func(t *bracket.Tournament) error {
			t.Stall(room)
			return nil
		}, func(error) {})
	}
}

func (h *Host) claim(s *snapshot, room wire.SetRoom, c *clock) {
	c.phase, c.claimed = claiming, true
	h.lobby.ClaimRoom(room.Code(), func(ours bool) {
		switch now := time.Now(); {
		case c.phase != claiming:
		case ours:
			c.phase, c.deadline = inGrace, now.Add(graceTime)
		default:
			c.restart(now, s)
		}
	})
}

func (h *Host) decide(s *snapshot, room wire.SetRoom, c *clock) {
	c.phase = deciding
	absent := [2]bool{!c.ready[0], !c.ready[1]}
	h.change(room.Tournament, func(t *bracket.Tournament) error {
		t.TimeOut(room, absent)
		return nil
	}, func(err error) {
		c.restart(time.Now(), s)
		if err == nil {
			h.config.Log.Info("a tournament's call timed out", "tournament", room.Tournament, "set", room.Set, "absent", absent)
		}
	})
}

// deadline is when a player who is called to the room must be ready.
func (h *Host) deadline(now time.Time, s *snapshot, room wire.SetRoom) time.Time {
	switch c := h.clocks[room]; {
	case c == nil:
		return now.Add(s.NoShow)
	case c.phase == counting:
		return c.deadline
	}
	return now
}
