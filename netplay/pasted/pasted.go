// Package pasted reads addresses as people type and paste them. Its Go names are not promised to later
// releases: a game uses netplay/profile.
package pasted

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// DefaultRelayPort is a relay's port, where an address gives none.
const DefaultRelayPort = 7777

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
	return strings.TrimRightFunc(text, func(r rune) bool { return wraps(r) || strings.ContainsRune(".,;!?、", r) })
}

// Place is where an address or a link leads.
type Place struct {
	// Relay is an address for netplay.DialRelay, and Code a room's as the relay knows it.
	Relay, Code string
	// Watch is set by a spectator's link: #watch=CODE, or one with a MatchID.
	Watch bool
	// MatchID comes from #match=ID, or from the address of the match's page.
	MatchID string
}

var (
	// linkInText ends at a space, unless that is in the brackets of an IPv6 address.
	linkInText = regexp.MustCompile(`(?i)(https?|wss?)://(\[[^\]]*\])?\S*`)
	matchPage  = regexp.MustCompile(`(?i)/matches/([0-9a-f]{32})\b`)
)

// Relay reads a host with or without a port, or a URL of a relay or of any of its pages, which may be within a message.
func Relay(text string) (place Place, err error) {
	text = Plain(text)
	text = Plain(cmp.Or(linkInText.FindString(text), text))
	address, fragment, _ := strings.Cut(text, "#")
	if place.Relay, err = parseRelayAddress(address); err != nil {
		return Place{}, err
	}
	room, watched, match := Linked(fragment, "room"), Linked(fragment, "watch"), Linked(fragment, "match")
	if page := matchPage.FindStringSubmatch(address); page != nil {
		match = cmp.Or(match, page[1])
	}
	switch {
	case room != "" || watched != "":
		place.Watch = room == ""
		place.Code, err = wire.NormalCode(cmp.Or(room, watched))
	case match != "":
		place.Watch, place.MatchID = true, strings.ToLower(match)
		err = CheckMatchID(match)
	}
	return place, err
}

// Linked returns the value of a key, in any letter case, from the part of a link that follows its #.
func Linked(fragment, key string) string {
	for pair := range strings.SplitSeq(fragment, "&") {
		name, escaped, _ := strings.Cut(pair, "=")
		if value, err := url.QueryUnescape(escaped); err == nil && strings.EqualFold(name, key) {
			return Plain(value)
		}
	}
	return ""
}

// CheckMatchID checks the id in a link.
func CheckMatchID(id string) error {
	if !wire.IsMatchID(id) {
		return fmt.Errorf("the link is cut short or mistyped: a match's id is 32 hex digits, not %.40q", id)
	}
	return nil
}

// parseRelayAddress leaves alone what netplay.DialRelay takes, since a relay's key is pinned by its address.
func parseRelayAddress(text string) (string, error) {
	if !strings.Contains(text, "://") {
		host, path, _ := strings.Cut(text, "/")
		if path == "" {
			return WithPort(host, DefaultRelayPort)
		}
		text = "http://" + text // a browser's address bar hides the scheme
	}
	link, err := url.Parse(text)
	if err != nil || link.Hostname() == "" {
		return "", badAddress(text, DefaultRelayPort)
	}
	const httpPort = 80
	hostAndPort, err := WithPort(link.Host, httpPort)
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

// WithPort checks an address, and gives it the port if it has none.
func WithPort(address string, port int) (string, error) {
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
