package grouproom

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/groupclock"
)

// maxDifferingRooms is how many of the queue's rooms a player's game may differ from, before the player is turned away.
const maxDifferingRooms = 8

// Another returns a new room of the same queue.
func (r *Room) Another(now time.Time, code string) *Room {
	return New(now, r.config, code, r.ticket.Game, &r.terms, true)
}

// mayTryAnotherRoom is for a member whose game differs from the room's. Without a referee the room's is only its
// first member's word, which must not close the queue to everyone else.
func (m *Member) mayTryAnotherRoom() bool {
	r := m.room
	return r.ticket.Queued && r.phase == Waiting && r.judge.simulation == nil && len(m.seats) > 0 && len(m.differsFrom) < maxDifferingRooms
}

func (m *Member) differs() bool {
	return m.opened != nil && m.room.firstKnown && *m.opened != m.room.ticket.First
}

// Differing returns the players who wait to be moved, because their game is not the room's.
func (r *Room) Differing() []*Member {
	return slices.DeleteFunc(r.Members(), func(m *Member) bool { return r.Stopping() || !m.differs() || !m.mayTryAnotherRoom() })
}

// Untried leaves out the member's own room, and those from which its game has differed.
func (m *Member) Untried(rooms []*Room) []*Room {
	return slices.DeleteFunc(slices.Clone(rooms), func(r *Room) bool { return r == m.room || slices.Contains(m.differsFrom, r.ID()) })
}

// FreeSeats counts those that nobody has.
func (r *Room) FreeSeats(now time.Time) int {
	return len(slices.DeleteFunc(r.clock.Seats(now), func(seat groupclock.Seat) bool { return seat.Owner != groupclock.Owner{} }))
}

// Stranded returns the players of a waiting room that has too few to start. It leaves out any whose description of
// this room's game is still on its way, since another room would take that for its own.
func (r *Room) Stranded(now time.Time) []*Member {
	if r.Stopping() || r.terms.Seats-r.FreeSeats(now) >= r.terms.MinPlayers {
		return nil
	}
	return slices.DeleteFunc(r.Members(), func(m *Member) bool { return len(m.seats) == 0 || m.opened == nil })
}

// Players counts the member's.
func (m *Member) Players() int { return len(m.names) }

// MoveTo gives up the member's seats for some in another waiting room, which has the same terms and enough free.
func (m *Member) MoveTo(now time.Time, other *Room) *Member {
	if m.differs() {
		m.differsFrom = append(m.differsFrom, m.room.ID())
	}
	m.Leave()
	moved, denial := other.Enter(now, m.Session, &wire.GroupEnter{Request: m.request, Names: m.names})
	if denial != nil {
		m.expel(denial.Cause, denial.Text)
		return nil
	}
	moved.differsFrom = m.differsFrom
	return moved
}
