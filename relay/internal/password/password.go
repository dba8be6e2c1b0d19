// Package password checks a private relay's password, for games and for the web site alike, and limits guesses
// at it. A Checker may be used from any goroutine.
package password

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
)

const (
	// An address may give guessBurst wrong passwords, and then one each guessSpacing.
	guessBurst   = 10
	guessSpacing = 6 * time.Second
	// maxRemembered bounds both the addresses that have guessed and the players who have been let in.
	maxRemembered = 1 << 16
)

// Why someone is not let in. The texts are for them to read.
var (
	ErrMissing = errors.New("this relay is private, and needs a password")
	ErrWrong   = errors.New("that is not this relay's password")
	ErrTooMany = errors.New("too many wrong passwords have come from your address; try again in a minute")
)

// Checker has one password.
type Checker struct {
	key        wire.PasswordKey
	digest     [sha256.Size]byte
	bearer     string
	cookie, id string

	mu sync.Mutex
	// guesses has the addresses that have been wrong of late. Those for which there is no room share the zero prefix.
	guesses  map[netip.Prefix]*rate.Limiter
	tidiedAt time.Time
	// admitted players know the password, so they are not kept out by the guesses of others at their address.
	admitted map[[32]byte]struct{}
	wrong    int64
}

// New returns nil for an empty password. Relays with the same secret and password accept each other's cookies.
func New(password string, relaySecret [32]byte) (*Checker, error) {
	key, err := wire.NewPasswordKey(password)
	if key == nil {
		return nil, err
	}
	return &Checker{
		key: key, digest: sha256.Sum256([]byte(wire.CleanPassword(password))), bearer: key.Bearer(),
		cookie:  hex.EncodeToString(key.Sign("cookie", relaySecret[:])),
		id:      hex.EncodeToString(key.Sign("id", relaySecret[:])[:8]),
		guesses: map[netip.Prefix]*rate.Limiter{}, admitted: map[[32]byte]struct{}{},
	}, nil
}

// ID is the same for relays with the same secret and password, and empty for a nil Checker.
func (c *Checker) ID() string {
	if c == nil {
		return ""
	}
	return c.id
}

// Wrong counts the wrong passwords. It is 0 for a nil Checker.
func (c *Checker) Wrong() int64 {
	if c == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wrong
}

// Cookie is what a browser is given for the password. It depends on the relay's secret, so it cannot be guessed.
func (c *Checker) Cookie() string { return c.cookie }

// IsCookie reports whether a value is Cookie's.
func (c *Checker) IsCookie(value string) bool { return hmac.Equal([]byte(value), []byte(c.cookie)) }

// CheckText takes a password as it was typed.
func (c *Checker) CheckText(now time.Time, from netip.Addr, text string) error {
	if text == "" {
		return ErrMissing
	}
	digest := sha256.Sum256([]byte(wire.CleanPassword(text)))
	return c.judge(now, from, hmac.Equal(digest[:], c.digest[:]))
}

// CheckBearer takes the token of wire.PasswordKey.Bearer.
func (c *Checker) CheckBearer(now time.Time, from netip.Addr, token string) error {
	return c.judge(now, from, hmac.Equal([]byte(token), []byte(c.bearer)))
}

// CheckHello takes the proof in a client's hello.
func (c *Checker) CheckHello(now time.Time, client *gate.Client, proof []byte) error {
	if len(proof) == 0 {
		return ErrMissing
	}
	right := hmac.Equal(proof, c.key.Proof(client.Binding()))
	if right && c.wasAdmitted(client.Key) {
		return nil
	}
	err := c.judge(now, client.Address(), right)
	if err == nil {
		c.admit(client.Key)
	}
	return err
}

func (c *Checker) wasAdmitted(player [32]byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, admitted := c.admitted[player]
	return admitted
}

func (c *Checker) admit(player [32]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.admitted) == maxRemembered {
		clear(c.admitted)
	}
	c.admitted[player] = struct{}{}
}

// judge refuses even the right password from an address with no guesses left, or the limit would limit nothing.
func (c *Checker) judge(now time.Time, from netip.Addr, right bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tidy(now)
	source := gate.SourceOf(from)
	if c.guesses[source] == nil && len(c.guesses) >= maxRemembered {
		source = netip.Prefix{}
	}
	left := c.guesses[source]
	switch {
	case left != nil && left.TokensAt(now) < 1:
		return ErrTooMany
	case right:
		return nil
	case left == nil:
		left = rate.NewLimiter(rate.Every(guessSpacing), guessBurst)
		c.guesses[source] = left
	}
	left.AllowN(now, 1)
	c.wrong++
	return ErrWrong
}

// tidy forgets the addresses that have all their guesses again.
func (c *Checker) tidy(now time.Time) {
	if now.Sub(c.tidiedAt) < guessBurst*guessSpacing {
		return
	}
	c.tidiedAt = now
	maps.DeleteFunc(c.guesses, func(_ netip.Prefix, left *rate.Limiter) bool { return left.TokensAt(now) >= guessBurst })
}
