package lounge

import (
	"encoding/base64"
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const ticketVersion = 1

// Key is a player's public key.
type Key [32]byte

// MarshalText keeps a ticket short: JSON would write the array as 32 numbers.
func (k Key) MarshalText() ([]byte, error) { return base64.StdEncoding.AppendEncode(nil, k[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (k *Key) UnmarshalText(text []byte) error {
	decoded, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(decoded) != len(k) {
		return errors.New("a key is 32 bytes in base64")
	}
	*k = Key(decoded)
	return nil
}

// Ticket is all of a lounge that outlasts its relay. Members keep it across a relay's upgrade, so later releases must read it.
type Ticket struct {
	Version int              `json:"version"`
	ID      string           `json:"id"`
	Code    string           `json:"code"`
	Issued  time.Time        `json:"issued"`
	Rules   wire.LoungeRules `json:"rules"`
	Host    Key              `json:"host"`
	// Order starts with the players of the Set, of whom the first has been seated longer.
	Order []Member `json:"order"`
	// Set is nil while there are no two members who can play each other.
	Set      *Set  `json:"set,omitempty"`
	Removed  []Key `json:"removed,omitempty"`
	Arrivals int   `json:"arrivals"`
}

// Member is one player's place in a lounge.
type Member struct {
	Key  Key    `json:"key"`
	Name string `json:"name"`
	// Arrival numbers the members in the order in which they came.
	Arrival    int  `json:"arrival"`
	SittingOut bool `json:"sitting_out,omitempty"`
	Sets       int  `json:"sets,omitempty"`

	awaySince time.Time
}

func (m Member) away() bool { return !m.awaySince.IsZero() }

// Set is a run of matches between two members. Players and Wins are by seat.
type Set struct {
	Players [2]Key `json:"players"`
	Wins    [2]int `json:"wins"`
	Matches int    `json:"matches"`
}

// Ticket returns the lounge's state, to be signed at once: it shares memory with the lounge.
func (l *Lounge) Ticket(now time.Time) Ticket {
	ticket := l.state
	ticket.Issued = now
	return ticket
}

// Restore makes a lounge again, and takes the ticket over. All its members are away until they Enter.
func Restore(now time.Time, ticket Ticket) *Lounge {
	for i := range ticket.Order {
		ticket.Order[i].awaySince = now
	}
	return &Lounge{state: ticket, version: 1, restoredAt: now, restoredFrom: ticket.Issued}
}

// Correct takes the host and the removals from a later ticket of the last relay's than the lounge was restored from.
// So a player who comes first with an old one gains nothing by it.
func (l *Lounge) Correct(ticket Ticket) {
	if ticket.ID != l.state.ID || !ticket.Issued.After(l.restoredFrom) || !ticket.Issued.Before(l.restoredAt) {
		return
	}
	l.restoredFrom = ticket.Issued
	l.version++
	if l.Has(ticket.Host) {
		l.state.Host = ticket.Host
	}
	l.state.Removed = slices.Clone(ticket.Removed)
	for _, key := range ticket.Removed {
		l.Leave(key)
	}
}
