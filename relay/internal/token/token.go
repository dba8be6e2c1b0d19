// Package token signs what a relay gives a client to bring back: a match's ticket, a receipt for inputs, a queue's invitation,
// a lounge's ticket, or a group's ticket or checkpoint. Any relay with the same key accepts it, so a relay need not remember what it gave out.
//
// A token is an HMAC-SHA256 and then JSON. Clients keep tokens across a relay's upgrade, so later releases
// must read them. A Signer never changes, and may be used from any goroutine.
package token

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/backstep/backstep/relay/internal/lounge"
	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/referee"
)

const (
	// ticketLife outlasts the longest match.
	ticketLife     = 7 * time.Hour
	invitationLife = 30 * time.Second

	// A token's purpose is signed with it, so that no kind passes for another.
	forTicket     = "match "
	forReceipt    = "receipt "
	forInvitation = "queue "
	forGroup      = "group "
	forCheckpoint = "checkpoint "
	forOwner      = "owner "
)

// Invitation is what a player carries to the relay at which its queued match will be.
type Invitation struct {
	matchmaker.Invitation
	Key []byte `json:"key"`
	// Since is when the player joined the queue.
	Since time.Time `json:"since"`
	Sent  time.Time `json:"sent"`
}

// Signer makes and checks tokens.
type Signer struct{ secret []byte }

// NewSigner returns the signer of a relay's secret key.
func NewSigner(relayKey [32]byte) (*Signer, error) {
	secret, err := hkdf.Key(sha256.New, relayKey[:], nil, "backstep relay tickets", sha256.Size)
	return &Signer{secret}, err
}

// SignTicket returns the ticket of a player who sent that opening.
func (s *Signer) SignTicket(terms referee.Terms, opening []byte) []byte {
	digest := sha256.Sum256(opening)
	terms.Opening = digest[:]
	return sign(s, forTicket, terms)
}

// ReadTicket accepts a ticket that is genuine and not too old, from one of its players and with its opening.
func (s *Signer) ReadTicket(now time.Time, ticket, opening []byte, key [32]byte) (terms referee.Terms, ok bool) {
	terms, ok = read[referee.Terms](s, forTicket, ticket)
	digest := sha256.Sum256(opening)
	return terms, ok && terms.PlayerWith(key) >= 0 && hmac.Equal(digest[:], terms.Opening) && now.Sub(terms.Started()) <= ticketLife
}

// SignReceipt returns a receipt as a token.
func (s *Signer) SignReceipt(receipt referee.Receipt) []byte { return sign(s, forReceipt, receipt) }

// ReadReceipt accepts a receipt that is genuine.
func (s *Signer) ReadReceipt(signed []byte) (receipt referee.Receipt, ok bool) {
	return read[referee.Receipt](s, forReceipt, signed)
}

// SignInvitation returns an invitation as a token.
func (s *Signer) SignInvitation(invitation Invitation) []byte {
	return sign(s, forInvitation, invitation)
}

// ReadInvitation accepts an invitation that is genuine and recent, from the player whom it was given to.
func (s *Signer) ReadInvitation(now time.Time, signed []byte, key [32]byte) (invitation Invitation, ok bool) {
	invitation, ok = read[Invitation](s, forInvitation, signed)
	return invitation, ok && hmac.Equal(invitation.Key, key[:]) && now.Sub(invitation.Sent).Abs() < invitationLife
}

type content interface {
	referee.Terms | referee.Receipt | Invitation | GroupTicket | Checkpoint | lounge.Ticket
}

func (s *Signer) mac(purpose string, text []byte) []byte {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write(append([]byte(purpose), text...))
	return mac.Sum(nil)
}

func sign[T content](s *Signer, purpose string, value T) []byte {
	text, _ := json.Marshal(value) // these types always encode
	return append(s.mac(purpose, text), text...)
}

func read[T content](s *Signer, purpose string, token []byte) (value T, ok bool) {
	if len(token) < sha256.Size || !hmac.Equal(token[:sha256.Size], s.mac(purpose, token[sha256.Size:])) {
		return value, false
	}
	err := json.Unmarshal(token[sha256.Size:], &value)
	return value, err == nil
}
