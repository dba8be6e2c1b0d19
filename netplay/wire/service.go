package wire

import "time"

// Limits of a service.
const (
	MaxRelays       = 32
	MaxAddressRunes = 260
)

// Service lists the relays that work as one, by host and port. It comes before the Welcome, and
// whenever the list changes.
type Service struct {
	Self   string   `json:"self"`
	Others []string `json:"others,omitempty"`
}

// RTTs are a client's round trips to the relays of a service, by address.
type RTTs map[string]time.Duration

// Move ends a connection, and sends the client to another relay of the service. There it makes its
// last request again, or a Return if it is in a match.
type Move struct {
	Address string `json:"address"`
	// Side and Invitation, if set, go into that request.
	Side       int    `json:"side,omitempty"`
	Invitation []byte `json:"invitation,omitempty"`
}
