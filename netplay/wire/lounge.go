package wire

import (
	"slices"
	"time"
)

// Limits of lounges.
const (
	MaxLoungeMembers = 16
	MaxTitleRunes    = 40
	MaxFirstTo       = 10
	// MaxListedLounges is how many an Overview has.
	MaxListedLounges = 50

	maxLoungeTicketBytes = 16 << 10
)

// CauseLounge refuses an Enter without Lounge, because the room is one. It needs FeatureLounges.
const CauseLounge Cause = "lounge"

// LoungeRules are fixed by whoever makes a lounge.
type LoungeRules struct {
	Title  string `json:"title,omitempty"`
	Public bool   `json:"public,omitempty"`
	// TakeTurns has the player who has been seated longer leave after a set. Otherwise the loser does.
	TakeTurns bool `json:"take_turns,omitempty"`
	FirstTo   int  `json:"first_to"`
	// Blind keeps each Seat's Choice from everyone else. The players learn it from Go.
	Blind bool `json:"blind,omitempty"`
}

// Lounge is what a lounge has besides its Room. It is sent before that, whenever any of it has changed.
type Lounge struct {
	Request int         `json:"request"`
	Rules   LoungeRules `json:"rules"`
	// Members are in the order in which they play.
	Members []LoungeMember `json:"members"`
	// ReadyIn, unless 0, is how much longer the seated players have to get ready.
	ReadyIn time.Duration `json:"ready_in_ns,omitempty"`
	// SetOver is set from a set's last match until the next players are seated.
	SetOver bool `json:"set_over,omitempty"`
	// Ticket lets any relay with the same key make the lounge again.
	Ticket []byte `json:"ticket"`
}

// LoungeMember is one player in a lounge.
type LoungeMember struct {
	Key  []byte `json:"key"`
	Name string `json:"name,omitempty"`
	// Side is 1 or 2 for the players of the present set.
	Side       int  `json:"side,omitempty"`
	Host       bool `json:"host,omitempty"`
	SittingOut bool `json:"sitting_out,omitempty"`
	Away       bool `json:"away,omitempty"`
	// Sets counts those that they have won here.
	Sets int `json:"sets,omitempty"`
}

// LoungeAction is something that a member does. It has one field set.
type LoungeAction struct {
	SitOut *bool `json:"sit_out,omitempty"`
	// Remove and MakeHost are another member's key, and are for the host alone.
	Remove   []byte `json:"remove,omitempty"`
	MakeHost []byte `json:"make_host,omitempty"`
	// Ticket is the latest Lounge's. It is sent on each new connection.
	Ticket []byte `json:"ticket,omitempty"`
}

// Browse asks for an Overview now and after each change, for as long as the sender is in no room.
type Browse struct{}

// Overview describes a relay, or all those of a service, to a player of one game.
type Overview struct {
	Online  int `json:"online"`
	Playing int `json:"playing"`
	Queued  int `json:"queued"`
	// Lounges are the public ones, the fullest first.
	Lounges []ListedLounge `json:"lounges,omitempty"`
}

// ListedLounge is a public lounge.
type ListedLounge struct {
	Code    string      `json:"code"`
	Rules   LoungeRules `json:"rules"`
	Members int         `json:"members"`
}

func (r *LoungeRules) valid() bool { return r.FirstTo >= 1 && r.FirstTo <= MaxFirstTo }

func isKey(key []byte) bool { return len(key) == keyBytes }

func (l *Lounge) withinLimits() bool {
	damaged := func(m LoungeMember) bool { return !isKey(m.Key) || !isSide(m.Side) }
	return l == nil || l.Rules.valid() && len(l.Ticket) <= maxLoungeTicketBytes &&
		len(l.Members) <= MaxLoungeMembers && !slices.ContainsFunc(l.Members, damaged)
}

func (a *LoungeAction) withinLimits() bool {
	return a == nil || (a.Remove == nil || isKey(a.Remove)) && (a.MakeHost == nil || isKey(a.MakeHost)) && len(a.Ticket) <= maxLoungeTicketBytes
}

func (m *Message) loungesWithinLimits() bool {
	return m.Lounge.withinLimits() && m.LoungeAction.withinLimits() &&
		(m.Enter == nil || m.Enter.Lounge == nil || m.Enter.Lounge.valid() && !m.Enter.Watch) &&
		(m.Overview == nil || len(m.Overview.Lounges) <= MaxListedLounges)
}

func (r *LoungeRules) clean() { r.Title = CleanText(r.Title, MaxTitleRunes) }

func (m *Message) cleanLounges() {
	if m.Enter != nil && m.Enter.Lounge != nil {
		m.Enter.Lounge.clean()
	}
	if l := m.Lounge; l != nil {
		l.Rules.clean()
		for i := range l.Members {
			l.Members[i].Name = CleanText(l.Members[i].Name, MaxNameRunes)
		}
	}
	if o := m.Overview; o != nil {
		for i := range o.Lounges {
			o.Lounges[i].Rules.clean()
			o.Lounges[i].Code = CleanText(o.Lounges[i].Code, MaxCodeRunes)
		}
	}
}
