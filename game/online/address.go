package online

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/backstep/backstep/netplay/pasted"
	"github.com/backstep/backstep/netplay/wire"
)

// The ports of a relay and of a direct match's host, where an address gives none.
const (
	DefaultRelayPort = pasted.DefaultRelayPort
	DefaultHostPort  = 7000
)

// Place is where an address or an invitation leads. Any of its fields may be empty.
type Place = pasted.Place

// Plain returns an address or a code as if it had been typed in ASCII.
func Plain(text string) string { return pasted.Plain(text) }

// ParseRelay reads a relay's address as people paste it: a host with or without a port, a URL of the relay
// or of any of its pages, or what [Flow.Invitation] gave. A link also gives its room or match.
func ParseRelay(text string) (Place, error) {
	text = Plain(text)
	if _, rest, ok := strings.Cut(text, inviteToRoom); ok {
		code, address, _ := strings.Cut(rest, inviteAtRelay)
		text = address + "#room=" + url.QueryEscape(code)
	}
	return pasted.Relay(text)
}

// ParseLink is ParseRelay for a text that must name a room or a match.
func ParseLink(text string) (Place, error) {
	place, err := ParseRelay(text)
	if err == nil && place.Code == "" && place.MatchID == "" {
		err = fmt.Errorf("%q names no room or match: a link to one ends in #room=CODE, #watch=CODE or #match=ID", Plain(text))
	}
	return place, err
}

// IsLink tells what is meant as a link or an invitation from a bare word, such as a room's code.
func IsLink(text string) bool {
	text = Plain(text)
	return strings.Contains(text, inviteToRoom) || strings.Contains(text, "/")
}

// ParseRoom reads a room's code. It also takes what ParseLink does, and only then is the Relay set.
func ParseRoom(text string) (Place, error) {
	if IsLink(text) {
		return ParseLink(text)
	}
	code, err := wire.NormalCode(strings.TrimPrefix(strings.TrimPrefix(Plain(text), "#"), "room="))
	return Place{Code: code}, err
}

// ParseHost reads the address of a direct match's host, with or without a port, or the host's invitation.
func ParseHost(text string) (address string, err error) {
	return pasted.WithPort(strings.TrimPrefix(Plain(text), inviteToHost), DefaultHostPort)
}

// parsePlace rewrites the Address and the Code in the form that netplay takes.
func (c *Config) parsePlace() error {
	switch {
	case c.Entered != nil:
		return nil
	case c.Mode == Host:
		c.Address = Plain(c.Address)
		return nil
	case c.Mode == Join:
		address, err := ParseHost(c.Address)
		c.Address = cmp.Or(address, c.Address)
		return err
	}
	place, err := ParseRelay(c.Address)
	c.Address = cmp.Or(place.Relay, c.Address)
	c.Code = cmp.Or(Plain(c.Code), place.Code)
	return err
}
