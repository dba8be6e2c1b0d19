package token

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// GroupTicket is what a relay needs, besides the terms and a Checkpoint, to resume a group's match.
type GroupTicket struct {
	ID   string `json:"id"`
	Date int64  `json:"date"`
	Code string `json:"code"`
	Game string `json:"game"`
	// Queued is set if the queue made the room.
	Queued bool `json:"queued,omitempty"`
	// Relay names the one of a service that gave the ticket.
	Relay string           `json:"relay,omitempty"`
	First wire.GroupOpened `json:"first"`
	// Epochs end with that of the relay that gave the ticket.
	Epochs []wire.Epoch `json:"epochs"`

	// SignGroupTicket sets these. Terms is a SHA-256.
	Terms  []byte `json:"terms"`
	Issued int64  `json:"issued"`
}

// Checkpoint is a group's match after some blocks.
type Checkpoint struct {
	ID     string `json:"id"`
	Epoch  uint32 `json:"epoch"`
	Blocks int    `json:"blocks"`
	Bytes  int    `json:"bytes"`
	Digest []byte `json:"digest"`
	// Owners has 8 bytes for each seat.
	Owners []byte `json:"owners"`
}

// TermsDigest is the same for equal terms, however a client encoded them.
func TermsDigest(terms *wire.GroupTerms) []byte {
	text, _ := json.Marshal(terms) // this type always encodes
	digest := sha256.Sum256(text)
	return digest[:]
}

// SignGroupTicket returns a ticket as a token.
func (s *Signer) SignGroupTicket(now time.Time, ticket GroupTicket, termsDigest []byte) []byte {
	ticket.Terms, ticket.Issued = termsDigest, now.Unix()
	return sign(s, forGroup, ticket)
}

// ReadGroupTicket accepts a ticket that is genuine and not too old, with its terms.
func (s *Signer) ReadGroupTicket(now time.Time, signed []byte, terms *wire.GroupTerms) (ticket GroupTicket, ok bool) {
	ticket, ok = read[GroupTicket](s, forGroup, signed)
	return ticket, ok && terms != nil && hmac.Equal(ticket.Terms, TermsDigest(terms)) && now.Sub(time.Unix(ticket.Issued, 0)) <= ticketLife
}

// SignCheckpoint returns a checkpoint as a token.
func (s *Signer) SignCheckpoint(checkpoint Checkpoint) []byte {
	return sign(s, forCheckpoint, checkpoint)
}

// ReadCheckpoint accepts a checkpoint that is genuine, from the relay that gave that ticket.
func (s *Signer) ReadCheckpoint(signed []byte, ticket *GroupTicket) (checkpoint Checkpoint, ok bool) {
	checkpoint, ok = read[Checkpoint](s, forCheckpoint, signed)
	return checkpoint, ok && checkpoint.ID == ticket.ID && checkpoint.Epoch == ticket.Epochs[len(ticket.Epochs)-1].ID
}

// Owner is a short name for a player's key in one match. Without the relay's secret, nobody can make a key
// that has another's.
func (s *Signer) Owner(matchID string, key [32]byte) [8]byte {
	return [8]byte(s.mac(forOwner+matchID, key[:]))
}
