// Package profile keeps, in a folder, what a player of any game needs from one run to the next: their secret key,
// the key that each relay had when they first used it, and the journal from which they rejoin a match after a crash.
// [Profile.Dial] connects to a relay with all three.
//
// The folder's files are key.toml, relays.toml, lock, relays.lock, and those whose names begin with "journal". A
// game may keep files of its own beside them.
//
// In a browser, the page must give Go a file system, as tools/backstep-web/page/storage.js does. With tabs.js from
// the same folder, one tab at a time has the profile.
package profile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/pasted"
)

// Profile is an open profile. Its methods may be called from any goroutine.
type Profile struct {
	dir keystore.Dir
	key netplay.Key
	// locked is nil for a guest who has no folder, and so no journal.
	locked *keystore.Profile
}

// Open opens the profile in dir, and makes it if it is new. An empty dir stands for the folder named game in the
// user's config folder. A key that cannot be read is an error, and is never replaced.
//
// If another process has the profile open, this one becomes a [Profile.Guest].
func Open(game, dir string) (*Profile, error) {
	folder, err := locate(game, dir)
	if err != nil {
		return nil, err
	}
	locked, err := keystore.OpenToPlay(folder)
	if errors.Is(err, keystore.ErrInUse) {
		return &Profile{dir: folder, key: netplay.NewKey()}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Profile{dir: folder, key: locked.Key, locked: locked}, nil
}

func locate(game, dir string) (keystore.Dir, error) {
	switch {
	case dir != "":
		return keystore.Dir(dir), nil
	case game == "." || !filepath.IsLocal(game) || filepath.Base(game) != game:
		return "", fmt.Errorf("profile: %q cannot be a folder's name; give another, or a folder", game)
	case runtime.GOOS == "js":
		return keystore.Dir("/profile/" + game), nil
	}
	return keystore.InConfigFolder(game)
}

// Dir is the profile's folder.
func (p *Profile) Dir() string { return string(p.dir) }

// Key is the player's secret, for netplay.Options.Key in a direct match.
func (p *Profile) Key() netplay.Key { return p.key }

// Guest reports that another process had the profile open. Two players with one key would push each other off a
// relay, so a guest has a new key, and cannot rejoin after a crash. A guest in a browser keeps its key and a journal
// for as long as its tab. Guests share the profile's pins.
func (p *Profile) Guest() bool { return p.locked == nil || p.locked.Guest }

// Dial is netplay.DialRelay with the profile's key in options, and its journal in config. The address may be
// anything that [ParseAddress] takes.
//
// The first connection to an address pins the relay's key, and later ones demand it: another key gives
// netplay.ErrKeyChanged, with advice for the player. The addresses of the other relays of a service are remembered too.
// So is a config.Password that lets us in, and later calls need not give it.
// If config.Key is set, as for a relay whose key comes with the game, Dial demands that one, and leaves the pins alone.
//
// A profile has one journal, so keep one connection at a time.
func (p *Profile) Dial(ctx context.Context, address string, options netplay.Options, config netplay.RelayConfig) (*netplay.Relay, error) {
	address, _, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	options.Key, config.Journal = p.key, ""
	if p.locked != nil {
		config.Journal = p.locked.Journal
	}
	if config.Key != [32]byte{} {
		return netplay.DialRelay(ctx, address, options, config)
	}
	relay, err := p.dir.DialPinned(ctx, address, options, config)
	return relay, p.dir.AdviseOnKeyChange(err)
}

// Relays returns the addresses that have a pinned key, in order.
func (p *Profile) Relays() ([]string, error) { return p.dir.KnownRelays() }

// Forget drops the key that is pinned for an address, so that the next Dial accepts any. Ask the player first.
func (p *Profile) Forget(address string) error {
	address, _, err := ParseAddress(address)
	if err != nil {
		return err
	}
	return p.dir.ForgetRelay(address)
}

// Close lets another process open the profile. Close any relay that was dialled first.
func (p *Profile) Close() error {
	if p.locked == nil {
		return nil
	}
	return p.locked.Close()
}

// ParseAddress reads a relay's address as people type and paste it: a host with or without a port, which is then 7777,
// or a URL of the relay or of any of its pages. Quotes, invisible characters and full-width forms do no harm. It
// returns an address for netplay.DialRelay and, if the text ends in #room=CODE or #watch=CODE, that room's code.
func ParseAddress(text string) (address, room string, err error) {
	place, err := pasted.Relay(text)
	return place.Relay, place.Code, err
}
