package lobby

import (
	"bytes"
	"reflect"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/directory"
	"github.com/backstep/backstep/relay/internal/friends"
)

// This file tells clients who else is here: their friends, the numbers of players, and the public lounges.

const (
	// presenceSweeps spaces out the updates to one a second.
	presenceSweeps = 10
	// offlineSilence is how long a client may be silent and still count as online.
	offlineSilence = 5 * time.Second

	invitingTooFast = "You are inviting too fast; an invitation was left out."
)

// presence is what the lobby knows of who is online.
type presence struct {
	friends *friends.Table
	// remote is the sum of the other relays' overviews, and published what they were last told of this one's.
	remote    directory.Overviews
	published []byte
	// sharing is set while the database is being asked.
	sharing bool
}

// takePresenceMessage reports whether the message was one of this file's.
func (l *Lobby) takePresenceMessage(now time.Time, c *client, message wire.Message) bool {
	switch {
	case message.Browse != nil:
		c.browsing = true
	case message.Contacts != nil:
		c.member.SetBlocked(message.Contacts.Blocked)
		l.presence.friends.SetFriends(c.session.Key, message.Contacts.Friends)
	case message.Invite != nil:
		if !l.presence.friends.Invite(now, c.session.Key, [32]byte(message.Invite.Key), c.member.RoomCode()) {
			c.member.Notify(invitingTooFast)
		}
	default:
		return false
	}
	return true
}

// activity is empty for a client that is silent or leaving.
func (c *client) activity(now time.Time) wire.Activity {
	switch r := c.member.Room(); {
	case c.session.Closing() || c.session.Silence(now) > offlineSilence:
		return ""
	case c.member.Seated() && r.Match() != nil || inGroupMatch(c):
		return wire.ActivityPlaying
	case c.member.InLounge():
		return wire.ActivityLounge
	case r != nil || c.group.Room() != nil:
		return wire.ActivityRoom
	case c.entry != nil:
		return wire.ActivityQueue
	}
	return wire.ActivityIdle
}

func (l *Lobby) sweepPresence(now time.Time) {
	if l.sweeps%presenceSweeps != 0 {
		return
	}
	l.updateFriends(now)
	overviews := l.directory.Overviews()
	var browsers []*client
	for _, c := range l.clients {
		activity := c.activity(now)
		if activity != "" {
			overviews.Count(c.session.Hello.Game, activity)
		}
		if c.browsing && activity == wire.ActivityIdle {
			browsers = append(browsers, c)
		}
	}
	l.sharePresence(overviews, len(browsers) > 0)
	overviews.Add(l.presence.remote)
	for _, c := range browsers {
		if overview := overviews[c.session.Hello.Game]; !reflect.DeepEqual(overview, c.overview) && !c.session.Congested() {
			c.overview = overview
			c.session.Send(wire.Message{Overview: &overview})
		}
	}
}

func (l *Lobby) updateFriends(now time.Time) {
	l.presence.friends.Update(now, func(key [32]byte) friends.Status {
		c := l.clients[key]
		return friends.Status{Name: c.session.Hello.Name, Activity: c.activity(now), Code: c.member.RoomCode()}
	})
	l.presence.friends.Tell(func(to [32]byte, online *wire.Friends) bool {
		s := l.clients[to].session
		if s.Congested() {
			return false
		}
		s.Send(wire.Message{Friends: online})
		return true
	})
}

// sharePresence exchanges all this with the other relays of a service. While the database is away, each knows only its own.
func (l *Lobby) sharePresence(overviews directory.Overviews, wantOverviews bool) {
	p := &l.presence
	if !l.cluster.Shared() || p.sharing {
		return
	}
	out := cluster.Outgoing{Players: p.friends.TakeChanges(), WantLinks: p.friends.Len() > 0, WantOverviews: wantOverviews}
	if encoded := overviews.Encode(); !bytes.Equal(encoded, p.published) {
		out.Overview, p.published = encoded, encoded
	}
	p.sharing = true
	l.cluster.SharePresence(out, func(in cluster.Incoming, err error) {
		p.sharing = false
		if err != nil {
			p.friends.Retry(out.Players)
			p.published = nil
		}
		p.friends.SetRemote(in.Links)
		p.remote = directory.DecodeOverviews(in.Overviews)
	})
}

// republish is for when the database may have dropped this relay's rows.
func (p *presence) republish() {
	p.friends.Republish()
	p.published = nil
}
