package token

import (
	"time"

	"github.com/backstep/backstep/relay/internal/lounge"
)

const forLounge = "lounge "

// SignLounge returns a lounge's ticket as a token.
func (s *Signer) SignLounge(ticket lounge.Ticket) []byte { return sign(s, forLounge, ticket) }

// ReadLounge accepts a ticket that is genuine and not too old, for the lounge with that code.
func (s *Signer) ReadLounge(now time.Time, signed []byte, code string) (ticket lounge.Ticket, ok bool) {
	ticket, ok = read[lounge.Ticket](s, forLounge, signed)
	return ticket, ok && ticket.Code == code && now.Sub(ticket.Issued) <= ticketLife
}
