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

// Place is where an address or an invitation leads.
type Place struct {
	// Relay is an address for Config.Address, and Code a room's as the relay knows it. Either may be empty.
	Relay, Code string
}

// Plain returns an address or a code as if it had been typed in ASCII.
func Plain(text string) string { return pasted.Plain(text) }

// ParseRelay reads a relay's address as people paste it: a host with or without a port, a URL of the relay
// or of any of its pages, or what [Flow.Invitation] gave. An invitation also gives the room.
func ParseRelay(text string) (Place, error) {
	text = Plain(text)
	if rest, ok := strings.CutPrefix(text, inviteToRoom); ok {
		code, address, _ := strings.Cut(rest, inviteAtRelay)
		text = address + "#room=" + url.QueryEscape(code)
	}
	relay, code, err := pasted.Relay(text)
	return Place{relay, code}, err
}

// ParseRoom reads a room's code. It also takes an invitation, and only then is the Relay set.
func ParseRoom(text string) (Place, error) {
	text = Plain(text)
	if !strings.HasPrefix(text, inviteToRoom) && !strings.Contains(text, "/") {
		code, err := wire.NormalCode(strings.TrimPrefix(strings.TrimPrefix(text, "#"), "room="))
		return Place{Code: code}, err
	}
	place, err := ParseRelay(text)
	if err == nil && place.Code == "" {
		err = fmt.Errorf("%q names no room: give a room's code, or a link that ends in #room=CODE", text)
	}
	return place, err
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
