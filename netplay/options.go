package netplay

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"runtime"
	"time"

	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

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

// complete fills in the defaults, and checks the rest.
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

// endpoint is our end of every connection that is made with one set of Options.
type endpoint struct {
	options   Options // with the defaults filled in
	transport transport.Config
}

func newEndpoint(options Options) (endpoint, error) {
	options, err := options.complete()
	if err != nil {
		return endpoint{}, err
	}
	identity, err := wire.NewIdentity(options.Key)
	return endpoint{options, transport.Config{Identity: identity, Hello: options.hello(), Timeout: options.Timeout}}, err
}

// Opponent is who is at the other end. Its text is safe to print.
type Opponent struct {
	// PublicKey stands for the opponent's Key. The handshake proves it; the rest is their own word.
	PublicKey [32]byte
	Name      string
	Version   string
	Platform  string
}
