package room

import "github.com/backstep/backstep/relay/internal/referee"

// Event is something that a room has done, and that the rest of the relay must act on.
type Event interface{ isEvent() }

// The events.
type (
	// MatchBegan is a match that has begun here, or with Resumed one that has come from a ticket.
	MatchBegan struct {
		Match   *referee.Match
		Resumed bool
	}
	// MatchOpened follows once the match's Facts are known.
	MatchOpened struct{ Match *referee.Match }
	// MatchEnded has the members who were in their seats for the verdict, or nil for those who were not.
	MatchEnded struct {
		Match   *referee.Match
		Players []*Member
	}
	// Unpaired is a player from the queue who has lost its seat through no fault of its own, and is to wait
	// again. Avoid, unless nil, is an opponent that it is not to meet again.
	Unpaired struct{ Member, Avoid *Member }
	// Expelled is a member who has been taken out of the room, and told why.
	Expelled struct{ Member *Member }
	// Reseated is a member of a lounge who has been given a seat, or has lost one.
	Reseated struct{ Member *Member }
)

func (MatchBegan) isEvent()  {}
func (MatchOpened) isEvent() {}
func (MatchEnded) isEvent()  {}
func (Unpaired) isEvent()    {}
func (Expelled) isEvent()    {}
func (Reseated) isEvent()    {}

// TakeEvents returns what has happened since the last call.
func (r *Room) TakeEvents() []Event {
	events := r.events
	r.events = nil
	return events
}
