package lobby

import (
	"cmp"
	"fmt"

	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/store"
)

// Connections describes the clients for moderators.
func (l *Lobby) Connections() []store.Connection {
	all := make([]store.Connection, 0, len(l.clients))
	for _, c := range l.clients {
		s := c.session
		connection := store.Connection{
			Player: s.Key, Name: s.Hello.Name, Game: s.Hello.Game, Platform: s.Hello.Platform,
			Address: gate.SourceOf(s.Address()).String(), Started: s.OpenedAt(),
		}
		connection.Activity, connection.Room, connection.MatchID = c.whereabouts()
		all = append(all, connection)
	}
	return all
}

func (c *client) whereabouts() (activity store.Activity, room, matchID string) {
	if r := c.group.Room(); r != nil {
		if r.Phase() == grouproom.Running {
			matchID = r.ID()
		}
		return activityIn(c.group.Seated(), matchID), "group " + r.Code(), matchID
	}
	if r := c.member.Room(); r != nil {
		if match := r.Match(); match != nil {
			matchID = match.Terms.ID
		}
		// The queue's rooms have no code. One that was resumed from a ticket has no invitation either.
		room = cmp.Or(r.Code, fmt.Sprintf("queue %.6s", cmp.Or(r.Invitation, matchID)))
		return activityIn(c.member.Seated(), matchID), room, matchID
	}
	if c.entry != nil {
		return store.Queued, "", ""
	}
	return store.Idle, "", ""
}

func activityIn(seated bool, matchID string) store.Activity {
	switch {
	case !seated:
		return store.Watching
	case matchID == "":
		return store.Seated
	}
	return store.Playing
}
