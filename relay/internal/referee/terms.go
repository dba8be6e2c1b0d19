package referee

import (
	"bytes"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
)

// Terms are what is fixed when a match begins. Players hold them in a ticket, from which any relay with
// the same key can resume the match, so later releases must read them.
type Terms struct {
	ID   string `json:"id"`
	Date int64  `json:"date"`
	// Number is the players' own for the match, and Pairing that of their connection.
	Number  int `json:"number"`
	Pairing int `json:"pairing"`
	// Relay names the one of a service at which it began.
	Relay string `json:"relay,omitempty"`
	// Code is empty for a match that the queue made.
	Code   string `json:"code,omitempty"`
	Ranked bool   `json:"ranked,omitempty"`
	Game   string `json:"game"`
	Rules  int    `json:"rules"`
	// Opening is set in a ticket: the SHA-256 of the opening as its holder encoded it.
	Opening []byte `json:"opening"`
	// State is the checksum of the first state, and Frames the match's limit, or 0.
	State   uint64      `json:"state,string"`
	Frames  int32       `json:"frames,omitempty"`
	Players [2]Identity `json:"parties"`
	// SignSeen is wire.Began's.
	SignSeen bool `json:"sign_seen,omitempty"`
}

// Identity is who one of the players is.
type Identity struct {
	Key        []byte `json:"key"`
	SigningKey []byte `json:"signing_key"`
	Name       string `json:"name"`
	// Wins is their score in the room beforehand.
	Wins int `json:"wins,omitempty"`
}

// PlayerWith returns the player who has that key, or rollback.NoPlayer.
func (t *Terms) PlayerWith(key [32]byte) rollback.Player {
	return rollback.Player(slices.IndexFunc(t.Players[:], func(player Identity) bool { return bytes.Equal(player.Key, key[:]) }))
}

// Started is when the match began, to the second.
func (t *Terms) Started() time.Time { return time.Unix(t.Date, 0) }
