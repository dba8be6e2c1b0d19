// Package netplay carries a 1v1 rollback match over the internet, directly or through a relay.
//
// Either way both players get a [Conn]: a connection that is encrypted from end to end and kept
// alive by goroutines of its own. On it they [Conn.Play] one [Match] after another.
//
// For a direct match one side calls [Host] and the other [Dial]. Otherwise both call [DialRelay],
// meet in a room or the queue, and need no open port: play starts through the relay and goes direct
// if it can.
package netplay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"runtime"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Errors, for errors.Is. The errors returned wrap them with the particulars.
var (
	// ErrAddress is an address that cannot be understood or resolved.
	ErrAddress = errors.New("bad address")
	// ErrNoAnswer is an address at which nothing answers.
	ErrNoAnswer = errors.New("no answer")
	// ErrRefused is an opponent with another game, version or content, or anyone else's refusal.
	ErrRefused = errors.New("match refused")
	// ErrKeyChanged is a relay whose key is not the one expected.
	ErrKeyChanged = errors.New("key changed")
	// ErrFull is a relay or a room with no space.
	ErrFull = errors.New("full")
	// ErrUnavailable is a relay that cannot seat anyone for now, since its database is away.
	ErrUnavailable = fmt.Errorf("%w for now", ErrRefused)
	// ErrNoRoom is a room to watch that does not exist.
	ErrNoRoom = errors.New("no such room")
	// ErrDisconnected is an opponent that left or fell silent.
	ErrDisconnected = errors.New("disconnected")
)

// ContentError is the ErrRefused of two players whose MatchConfig.Contents differ.
type ContentError struct {
	// Differing names the parts that one side lacks, or has with another hash.
	Differing []string
	// Opponent is all that the opponent's match would use, from which a game may tell what they have.
	Opponent []Content
}

func (e *ContentError) Error() string {
	return fmt.Sprintf("%v: you and the opponent have different data for %s; use the same files", ErrRefused, strings.Join(e.Differing, ", "))
}

// Unwrap returns ErrRefused.
func (e *ContentError) Unwrap() error { return ErrRefused }

// Key is a player's secret. It proves to an opponent that they are playing the same player as
// before; keep it private.
type Key [32]byte

// NewKey returns a random key.
func NewKey() (key Key) {
	_, _ = rand.Read(key[:]) // never fails
	return key
}

// Options set up a connection. Only Game is required.
type Options struct {
	// Game and Rules name the game and the version of its logic. Two players meet only if they have
	// the same game, and a version that both play.
	Game  string
	Rules int
	// NewestRules, unless 0, says that the program plays every version from Rules up to this one. See
	// [Conn.Rules]. An opponent or relay built on a release without this field sees only Rules.
	NewestRules int
	// Version is the program's release, for desync reports.
	Version string
	// Name is shown to the opponent: at most 32 characters.
	Name string
	// Key is the player's identity. The zero value stands for a throwaway one.
	Key Key
	// Timeout is how long a silent opponent is waited for, by default 15 s, or through a relay 33 s,
	// so that they can rejoin. One that still answers but does not play, as when its window is
	// hidden, gets four times as long.
	Timeout time.Duration
	// ListenPacket, if set, opens the socket instead of the system: see netsim.
	ListenPacket func(address string) (net.PacketConn, error)
}

func (o Options) complete() (Options, error) {
	o.Timeout = cmp.Or(o.Timeout, rollback.DefaultTimeout)
	if o.Key == (Key{}) {
		o.Key = NewKey()
	}
	if o.ListenPacket == nil {
		o.ListenPacket = func(address string) (net.PacketConn, error) { return net.ListenPacket("udp", address) }
	}
	switch {
	case o.Game == "" || o.Game != wire.CleanText(o.Game, wire.MaxLabelRunes):
		return o, fmt.Errorf("netplay: Options.Game must be 1 to %d printable characters", wire.MaxLabelRunes)
	case o.NewestRules != 0 && o.NewestRules < o.Rules:
		return o, fmt.Errorf("netplay: Options.NewestRules is %d, which is below Options.Rules, %d", o.NewestRules, o.Rules)
	case o.Timeout < 0:
		return o, fmt.Errorf("netplay: timeout %v is negative", o.Timeout)
	}
	return o, CheckName(o.Name)
}

// CheckName reports why a name would not do for Options.Name.
func CheckName(name string) error {
	if name != wire.CleanText(name, wire.MaxNameRunes) {
		return fmt.Errorf("a name is at most %d characters, and none of them a control character", wire.MaxNameRunes)
	}
	return nil
}

func (o Options) hello() *wire.Hello {
	return &wire.Hello{
		Game: o.Game, Rules: o.Rules, NewestRules: o.NewestRules, Features: wire.KnownFeatures(),
		Name: o.Name, Version: o.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
}

// Opponent is who is at the other end. Its text is safe to print.
type Opponent struct {
	// PublicKey stands for the opponent's Key. The handshake proves it; the rest is their own word.
	PublicKey [32]byte
	Name      string
	Version   string
	Platform  string
}
