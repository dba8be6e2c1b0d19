package lobby

import (
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/grouproom"
)

// A queue is the waiting rooms for one game and set of terms, oldest first. It has more than one while a full room is
// about to start, or a machine has more players than there are seats left. The first has the queue's name, and
// passes that on, so in a service they are all at one relay.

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

// firstWithSeats returns nil if none of a queue's rooms has that many free.
func firstWithSeats(now time.Time, rooms []*grouproom.Room, seats int) *grouproom.Room {
	for _, r := range rooms {
		if !r.Stopping() && r.FreeSeats(now) >= seats {
			return r
		}
	}
	return nil
}

// mergeQueues moves players forward into seats that have become free, since they might otherwise wait in separate rooms for ever.
func (l *Lobby) mergeQueues(now time.Time) {
	for _, rooms := range l.groups.queues {
		for index := 1; index < len(rooms); index++ {
			for _, m := range rooms[index].Stranded(now) {
				c, earlier := l.clientOf(m.Session), firstWithSeats(now, rooms[:index], m.Players())
				if c != nil && earlier != nil {
					c.group, l.groups.bySeat[c.session.Key] = m.MoveTo(now, earlier), earlier
				}
			}
		}
	}
}
