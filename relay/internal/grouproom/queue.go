package grouproom

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/groupclock"
)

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
	m.Leave()
	moved, _ := other.Enter(now, m.Session, &wire.GroupEnter{Request: m.request, Names: m.names}) // such a room denies nothing
	return moved
}
