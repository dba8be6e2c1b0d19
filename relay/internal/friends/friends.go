// Package friends tells players which of their friends are online, and carries their invitations.
//
// Each client brings its own list on each connection, and nothing is kept once it has gone. Two players are
// friends while each lists the other. In a service the relays pass the lists through the database.
// A Table belongs to one goroutine.
package friends

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	invitationLife    = 2 * time.Minute
	invitationSpacing = 5 * time.Second
	// invitationBurst is enough to fill a lounge.
	invitationBurst = wire.MaxLoungeMembers
	// maxChanges keeps one write to the database short. The rest wait for the next.
	maxChanges = 128
)

// Status is what a player is doing.
type Status struct {
	Name string
	// Activity is empty for a player who has fallen silent, and so counts as offline.
	Activity wire.Activity
	// Code is that of their room or lounge, if they may invite others to it.
	Code string
}

type player struct {
	status Status
	// friends has each one's standing invitation, or a zero one.
	friends     map[[32]byte]store.Invitation
	invitations *rate.Limiter
	// told is what the player was last sent.
	told []store.FriendLink
}

// Table has the players of one relay who have sent their lists.
type Table struct {
	players map[[32]byte]*player
	// remote are the links from players at other relays.
	remote []store.FriendLink
	// changed has the players whose rows in the database are out of date. It is nil for a relay on its own.
	changed map[[32]byte]change
}

type change int

const (
	statusChanged change = iota + 1
	friendsChanged
)

// NewTable returns an empty table. A shared one keeps track of what the other relays must be told.
func NewTable(shared bool) *Table {
	t := &Table{players: map[[32]byte]*player{}}
	if shared {
		t.changed = map[[32]byte]change{}
	}
	return t
}

func (t *Table) note(key [32]byte, what change) {
	if t.changed != nil {
		t.changed[key] = max(t.changed[key], what)
	}
}

// Len counts the players.
func (t *Table) Len() int { return len(t.players) }

// SetFriends replaces a player's list.
func (t *Table) SetFriends(key [32]byte, keys [][]byte) {
	p := t.players[key]
	if p == nil {
		p = &player{invitations: rate.NewLimiter(rate.Every(invitationSpacing), invitationBurst)}
		t.players[key] = p
	}
	friends := map[[32]byte]store.Invitation{}
	for _, friend := range keys {
		friends[[32]byte(friend)] = p.friends[[32]byte(friend)]
	}
	delete(friends, key)
	p.friends = friends
	t.note(key, friendsChanged)
}

// Remove forgets a player who has gone.
func (t *Table) Remove(key [32]byte) {
	if t.players[key] != nil {
		delete(t.players, key)
		t.note(key, friendsChanged)
	}
}

// Invite asks a listed player to the room with that code. It reports false if that is beyond the limit.
func (t *Table) Invite(now time.Time, from, to [32]byte, code string) (allowed bool) {
	p := t.players[from]
	if p == nil || code == "" {
		return true
	}
	if _, listed := p.friends[to]; !listed {
		return true
	}
	if !p.invitations.AllowN(now, 1) {
		return false
	}
	p.friends[to] = store.Invitation{Code: code, SentMillis: now.UnixMilli()}
	t.note(from, friendsChanged)
	return true
}

// Update takes each player's status, and withdraws the invitations that are old or to a room that their sender has left.
func (t *Table) Update(now time.Time, statusOf func(key [32]byte) Status) {
	for key, p := range t.players {
		if status := statusOf(key); status != p.status {
			p.status = status
			t.note(key, statusChanged)
		}
		for friend, invitation := range p.friends {
			if invitation.Code != "" && (invitation.Code != p.status.Code || now.Sub(time.UnixMilli(invitation.SentMillis)) > invitationLife) {
				p.friends[friend] = store.Invitation{}
				t.note(key, friendsChanged)
			}
		}
	}
}

// Tell calls send for each player whose friends have changed. If send reports false, it is called again the next time.
func (t *Table) Tell(send func(to [32]byte, friends *wire.Friends) bool) {
	incoming := t.incomingLinks()
	for key, p := range t.players {
		links := p.visible(incoming[key])
		if !slices.Equal(links, p.told) && send(key, describe(links)) {
			p.told = links
		}
	}
}

// incomingLinks returns, for each player here, the online players who list them. One who is at two relays for a
// moment counts once.
func (t *Table) incomingLinks() map[[32]byte]map[[32]byte]store.FriendLink {
	incoming := map[[32]byte]map[[32]byte]store.FriendLink{}
	add := func(link store.FriendLink) {
		if t.players[link.To] == nil || link.Activity == "" {
			return
		}
		if incoming[link.To] == nil {
			incoming[link.To] = map[[32]byte]store.FriendLink{}
		}
		incoming[link.To][link.From] = link
	}
	for _, link := range t.remote {
		if t.players[link.From] == nil {
			add(link)
		}
	}
	for key, p := range t.players {
		for friend, invitation := range p.friends {
			add(store.FriendLink{From: key, To: friend, Name: p.status.Name, Activity: string(p.status.Activity), Invitation: invitation})
		}
	}
	return incoming
}

// visible sorts the links, and leaves only the key in those from players whom this one does not list.
func (p *player) visible(incoming map[[32]byte]store.FriendLink) []store.FriendLink {
	links := slices.SortedFunc(maps.Values(incoming), func(a, b store.FriendLink) int { return bytes.Compare(a.From[:], b.From[:]) })
	for i, link := range links {
		if _, mutual := p.friends[link.From]; !mutual {
			links[i] = store.FriendLink{From: link.From}
		}
	}
	return links
}

func describe(links []store.FriendLink) *wire.Friends {
	friends := &wire.Friends{}
	for _, link := range links {
		if link.Activity != "" {
			friends.Online = append(friends.Online, wire.Friend{
				Key: link.From[:], Name: link.Name, Activity: wire.Activity(link.Activity), Code: link.Code, Invitation: link.SentMillis,
			})
		} else if len(friends.Asking) < wire.MaxFriends {
			friends.Asking = append(friends.Asking, link.From[:])
		}
	}
	return friends
}

// TakeChanges returns some of what a service's database has yet to be told.
func (t *Table) TakeChanges() (changes []store.Presence) {
	for key, what := range t.changed {
		if len(changes) == maxChanges {
			break
		}
		delete(t.changed, key)
		row := store.Presence{Player: key, Gone: true}
		if p := t.players[key]; p != nil {
			row = store.Presence{Player: key, Name: p.status.Name, Activity: string(p.status.Activity)}
			if what == friendsChanged {
				row.Friends = maps.Clone(p.friends)
			}
		}
		changes = append(changes, row)
	}
	return changes
}

// Retry takes back changes that could not be written.
func (t *Table) Retry(changes []store.Presence) {
	for _, row := range changes {
		t.note(row.Player, friendsChanged)
	}
}

// Republish is for when the database may have dropped this relay's rows.
func (t *Table) Republish() {
	for key := range t.players {
		t.note(key, friendsChanged)
	}
}

// SetRemote replaces the links from players at other relays.
func (t *Table) SetRemote(links []store.FriendLink) { t.remote = links }
