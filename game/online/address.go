package online

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// The ports of a relay and of a direct match's host, where an address gives none.
const (
	DefaultRelayPort = 7777
	DefaultHostPort  = 7000
)

// Place is where an address or an invitation leads.
type Place struct {
	// Relay is an address for Config.Address, and Code a room's as the relay knows it. Either may be empty.
	Relay, Code string
}

// Plain returns an address or a code as if it had been typed in ASCII. It undoes what input methods and
// chat programs do: full-width forms, invisible characters, and quotes or punctuation at the ends.
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		case r == '。': // this and the next two are what a Japanese keyboard gives for the ASCII key
			return '.'
		case r == '・':
			return '/'
		case r == 'ー', unicode.Is(unicode.Dash, r):
			return '-'
		}
		return r
	}, norm.NFKC.String(text))
	wraps := func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Quotation_Mark) || strings.ContainsRune("<>()`", r)
	}
	text = strings.TrimLeftFunc(text, wraps)
	return strings.TrimRightFunc(text, func(r rune) bool { return wraps(r) || strings.ContainsRune(".,;!、", r) })
}

// ParseRelay reads a relay's address as people paste it: a host with or without a port, a URL of the relay
// or of any of its pages, or what [Flow.Invitation] gave. An invitation also gives the room.
func ParseRelay(text string) (Place, error) {
	text = Plain(text)
	if rest, ok := strings.CutPrefix(text, inviteToRoom); ok {
		code, address, _ := strings.Cut(rest, inviteAtRelay)
		text = address + "#room=" + url.QueryEscape(code)
	}
	address, fragment, _ := strings.Cut(text, "#")
	relay, err := parseRelayAddress(address)
	if err != nil {
		return Place{}, err
	}
	place := Place{Relay: relay}
	values, _ := url.ParseQuery(fragment) // it still gives the pairs that it can read
	if code := cmp.Or(values.Get("room"), values.Get("watch")); code != "" {
		place.Code, err = wire.NormalCode(Plain(code))
	}
	return place, err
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
	return withPort(strings.TrimPrefix(Plain(text), inviteToHost), DefaultHostPort)
}

// parseRelayAddress leaves alone what netplay.DialRelay takes, since a relay's key is pinned by its address.
func parseRelayAddress(text string) (string, error) {
	if !strings.Contains(text, "://") {
		host, path, _ := strings.Cut(text, "/")
		if path == "" {
			return withPort(host, DefaultRelayPort)
		}
		text = "http://" + text // a browser's address bar hides the scheme
	}
	link, err := url.Parse(text)
	if err != nil || link.Hostname() == "" {
		return "", badAddress(text, DefaultRelayPort)
	}
	const httpPort = 80
	hostAndPort, err := withPort(link.Host, httpPort)
	switch {
	case err != nil:
		return "", err
	case link.Scheme == "ws", link.Scheme == "wss":
		return text, nil
	case link.Scheme == "https": // the port with TLS is not the one for UDP
		return "wss://" + link.Host, nil
	case link.Scheme == "http":
		return hostAndPort, nil
	}
	return "", fmt.Errorf("%w %q: a relay's URL begins with http://, https://, ws:// or wss://", netplay.ErrAddress, text)
}

// withPort checks an address, and gives it the port if it has none.
func withPort(address string, port int) (string, error) {
	foreign := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`/\@#?`, r) }
	beforeZone, _, _ := strings.Cut(address, "%") // a zone is an interface's name, which may be any text
	if address == "" || strings.ContainsFunc(beforeZone, foreign) {
		return "", badAddress(address, port)
	}
	bare := address
	if strings.HasPrefix(address, "[") && strings.HasSuffix(address, "]") {
		bare = address[1 : len(address)-1]
	}
	if _, err := netip.ParseAddr(bare); err == nil || !strings.Contains(address, ":") {
		address = net.JoinHostPort(bare, strconv.Itoa(port))
	}
	if err := netplay.CheckAddress(address); err != nil {
		return "", err
	}
	return address, nil
}

func badAddress(text string, port int) error {
	return fmt.Errorf("%w %q: give a host's name or number, such as example.org or 192.0.2.1:%d", netplay.ErrAddress, text, port)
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
