package room

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A player from the queue who is this long silent loses its seat.
	pairedSilence = 5 * time.Second
	// ArrivalTime is how long a player from the queue has to come from another relay.
	ArrivalTime = 10 * time.Second
	readyTime   = 30 * time.Second
)

// fromQueueAndUnplayed reports that the players would go back into the queue if the room came to nothing.
func (r *Room) fromQueueAndUnplayed() bool { return r.Code == "" && r.matches == 0 }

func (r *Room) awaitsQueuedOpponent() bool { return r.fromQueueAndUnplayed() && r.phase == Open }

// HasPlayed reports whether the present players have begun a match.
func (r *Room) HasPlayed() bool { return r.matches > 0 }

// sweepQueuedPair removes whoever holds up the first match of a pair from the queue.
func (r *Room) sweepQueuedPair(now time.Time) {
	if !r.fromQueueAndUnplayed() {
		return
	}
	waited := now.Sub(r.since)
	for _, m := range r.Players() {
		switch {
		case m.room != r: // its opponent has just been expelled
		case m.conn.Silence(now) > pairedSilence || waited > readyTime && r.phase != Starting && !m.pick.Ready:
			r.expel(m, wire.CauseLimit, "you did not start the match in time, and have left the queue")
		case r.phase == Open && waited > ArrivalTime:
			r.unpair(m, nil, "Your opponent did not arrive")
		}
	}
	// Once both have been ready there is no telling whose fault it is. They are not paired again.
	if waited > readyTime && r.phase == Starting {
		players := r.Players()
		for i, m := range players {
			r.unpair(m, players[1-i], "The match did not start")
		}
	}
}

func (r *Room) unpair(m, avoid *Member, why string) {
	r.detach(m)
	r.phase = Open
	m.notice = why + ", so you are back in the queue."
	r.events = append(r.events, Unpaired{m, avoid})
}
