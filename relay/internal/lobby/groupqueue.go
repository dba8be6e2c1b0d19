package lobby

import (
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/grouproom"
)

// A queue is the waiting rooms for one game and set of terms, oldest first. It has more than one while a full room is
// about to start, a machine has more players than there are seats left, or games differ. The first has the queue's
// name, and passes that on, so in a service they are all at one relay.

// leaveQueue takes a room out of any queue, and gives that queue's name to the room that is first then.
func (g *groups) leaveQueue(r *grouproom.Room) {
	name, queued := g.queueOf[r]
	if !queued {
		return
	}
	delete(g.queueOf, r)
	rooms := slices.DeleteFunc(slices.Clone(g.queues[name]), func(other *grouproom.Room) bool { return other == r })
	if len(rooms) == 0 {
		delete(g.queues, name)
		return
	}
	g.queues[name] = rooms
	if heir := rooms[0]; g.byName[name] == r {
		g.names[r] = slices.DeleteFunc(slices.Clone(g.names[r]), func(other string) bool { return other == name })
		g.byName[name], g.names[heir] = heir, append(g.names[heir], name)
	}
}

func (g *groups) addToQueue(name string, r *grouproom.Room) {
	g.queues[name], g.queueOf[r] = append(g.queues[name], r), name
}

// firstWithSeats returns nil if none of the rooms has that many free.
func firstWithSeats(now time.Time, rooms []*grouproom.Room, seats int) *grouproom.Room {
	for _, r := range rooms {
		if !r.Stopping() && r.FreeSeats(now) >= seats {
			return r
		}
	}
	return nil
}

// sortQueue finds another room for each player whose game differs from its room's. It also moves players forward
// into seats that have become free, since they might otherwise wait in separate rooms for ever.
func (l *Lobby) sortQueue(now time.Time, name string) {
	for index, r := range l.groups.queues[name] {
		for _, m := range r.Differing() {
			other := firstWithSeats(now, m.Untried(l.groups.queues[name]), m.Players())
			if other == nil && l.freeRooms() > 0 {
				other = r.Another(now, l.newGroupCode())
				l.addGroup(other)
				l.groups.addToQueue(name, other)
			}
			l.moveInQueue(now, m, other)
		}
		if index == 0 {
			continue
		}
		for _, m := range r.Stranded(now) {
			l.moveInQueue(now, m, firstWithSeats(now, m.Untried(l.groups.queues[name][:index]), m.Players()))
		}
	}
}

// moveInQueue does nothing for a nil room.
func (l *Lobby) moveInQueue(now time.Time, m *grouproom.Member, to *grouproom.Room) {
	if c := l.clientOf(m.Session); c != nil && to != nil {
		c.group, l.groups.bySeat[c.session.Key] = m.MoveTo(now, to), to
	}
}
