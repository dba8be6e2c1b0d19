// Package lounge decides who plays next in a room for many: the waiting order, the sets, the host, and who has
// been removed. It knows players only by key. Package room moves them into and out of the seats.
//
// A Lounge is a state machine, and belongs to one goroutine. It is not kept in the database. Each member holds
// a signed [Ticket], from which any relay can make it again.
package lounge

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// maxRemoved is how many removed players are kept out. The earliest is forgotten first.
const maxRemoved = 64

// Lounge is one lounge.
type Lounge struct {
	state Ticket
	// version rises with each change that the members are to be told of.
	version int
	// restoredAt is zero unless the lounge came from a ticket, which was issued at restoredFrom.
	restoredAt, restoredFrom time.Time
	// deadline, unless zero, is when the set's players must be ready.
	deadline time.Time
	// matchEndedAt is when the last match did.
	matchEndedAt time.Time
}

// New returns an empty lounge. The first to enter is its host.
func New(code string, rules wire.LoungeRules) *Lounge {
	return &Lounge{state: Ticket{Version: ticketVersion, ID: rand.Text(), Code: code, Rules: rules}, version: 1}
}

// Rules are those that it was made with.
func (l *Lounge) Rules() wire.LoungeRules { return l.state.Rules }

// Version is above 0, and differs whenever Describe would.
func (l *Lounge) Version() int { return l.version }

// Len counts the members, those who are away included.
func (l *Lounge) Len() int { return len(l.state.Order) }

// Has reports whether the player is a member.
func (l *Lounge) Has(key Key) bool { return l.member(key) != nil }

// Removed reports whether a host has removed the player.
func (l *Lounge) Removed(key Key) bool { return slices.Contains(l.state.Removed, key) }

// Host is the member who may remove others.
func (l *Lounge) Host() Key { return l.state.Host }

func (l *Lounge) member(key Key) *Member {
	if at := l.index(key); at >= 0 {
		return &l.state.Order[at]
	}
	return nil
}

func (l *Lounge) index(key Key) int {
	return slices.IndexFunc(l.state.Order, func(m Member) bool { return m.Key == key })
}

// Enter puts a newcomer at the back of the order. A member who was away has their place again.
func (l *Lounge) Enter(key Key, name string) {
	l.version++
	if m := l.member(key); m != nil {
		m.Name, m.awaySince = name, time.Time{}
		return
	}
	if l.Len() == 0 {
		l.state.Host = key
	}
	l.state.Arrivals++
	l.state.Order = append(l.state.Order, Member{Key: key, Name: name, Arrival: l.state.Arrivals})
}

// SetName follows a member's name, which a moderator may change.
func (l *Lounge) SetName(key Key, name string) {
	if m := l.member(key); m != nil && m.Name != name {
		m.Name = name
		l.version++
	}
}

// Leave gives up a member's place. A host's role passes to whoever came first of those who are not away.
func (l *Lounge) Leave(key Key) {
	at := l.index(key)
	if at < 0 {
		return
	}
	l.version++
	l.state.Order = slices.Delete(l.state.Order, at, at+1)
	if l.state.Host != key || l.Len() == 0 {
		return
	}
	candidates := slices.DeleteFunc(slices.Clone(l.state.Order), Member.away)
	if len(candidates) == 0 {
		candidates = l.state.Order
	}
	l.state.Host = slices.MinFunc(candidates, func(a, b Member) int { return cmp.Compare(a.Arrival, b.Arrival) }).Key
}

// SitOut says whether a member is passed over. They keep their place in the order meanwhile.
func (l *Lounge) SitOut(key Key, out bool) {
	if m := l.member(key); m != nil && m.SittingOut != out {
		m.SittingOut = out
		l.version++
	}
}

// Remove takes a member out for good, if the host asks. A match that they are playing is finished first.
func (l *Lounge) Remove(by, key Key) {
	if by != l.state.Host || key == by || !l.Has(key) {
		return
	}
	l.Leave(key)
	l.state.Removed = append(l.state.Removed[max(len(l.state.Removed)-maxRemoved+1, 0):], key)
}

// MakeHost passes the role on, if the host asks.
func (l *Lounge) MakeHost(by, key Key) {
	if by == l.state.Host && l.Has(key) {
		l.state.Host = key
		l.version++
	}
}

// Describe returns what the members are told, but for the request's number and the ticket.
func (l *Lounge) Describe(now time.Time) wire.Lounge {
	described := wire.Lounge{Rules: l.state.Rules, SetOver: l.SetOver()}
	if !l.deadline.IsZero() {
		described.ReadyIn = max(l.deadline.Sub(now), time.Nanosecond)
	}
	for _, m := range l.state.Order {
		described.Members = append(described.Members, wire.LoungeMember{
			Key: m.Key[:], Name: m.Name, Side: wire.SideOf(l.SeatOf(m.Key)), Host: m.Key == l.state.Host,
			SittingOut: m.SittingOut, Away: m.away(), Sets: m.Sets,
		})
	}
	return described
}

// SeatOf is rollback.NoPlayer for anyone but the players of the present set.
func (l *Lounge) SeatOf(key Key) rollback.Player {
	if l.state.Set == nil {
		return rollback.NoPlayer
	}
	return rollback.Player(slices.Index(l.state.Set.Players[:], key))
}

// Score is the present set's, by seat.
func (l *Lounge) Score() (wins [2]int) {
	if l.state.Set != nil {
		wins = l.state.Set.Wins
	}
	return wins
}
