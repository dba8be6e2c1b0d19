package keystore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay"
)

// DialPinned demands the key that the relay had when the folder first used it. It also remembers the other
// relays of the same service, to be tried when this one does not answer. It sets config's Key and Others.
// It remembers config's Password, and uses the one that it remembers if that is empty.
func (d Dir) DialPinned(ctx context.Context, address string, options netplay.Options, config netplay.RelayConfig) (*netplay.Relay, error) {
	file, err := d.readRelays()
	if err != nil {
		return nil, err
	}
	if config.Key, err = file.key(address); err != nil {
		return nil, err
	}
	config.Others = file.Others[file.pinnedAs(address)]
	config.Password = cmp.Or(config.Password, file.password(address))
	relay, err := netplay.DialRelay(ctx, address, options, config)
	if err != nil {
		return nil, err
	}
	if others := relay.Others(); config.Key != relay.Key() || !slices.Equal(config.Others, others) || config.Password != file.password(address) {
		if err := d.pinUnlessChanged(address, relay.Key(), others, config.Password); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot remember the relay's key: %w", err), relay.Close())
		}
	}
	return relay, nil
}

// pinUnlessChanged does not replace a key that another process has pinned while we were dialling.
func (d Dir) pinUnlessChanged(address string, key [32]byte, others []string, password string) error {
	return d.editRelays(func(file *relaysFile) error {
		pinned, err := file.key(address)
		if err != nil {
			return err
		}
		if pinned != [32]byte{} && pinned != key {
			return fmt.Errorf("%w: the relay has the key %x, but %x has just been pinned for it", netplay.ErrKeyChanged, key[:8], pinned[:8])
		}
		file.pin(address, key, others)
		if password != "" {
			file.Passwords[normaliseAddress(address)] = password
		}
		return nil
	})
}

// AdviseOnKeyChange adds to an ErrKeyChanged what the player can do about it. Any other error stays as it is.
func (d Dir) AdviseOnKeyChange(err error) error {
	if !errors.Is(err, netplay.ErrKeyChanged) {
		return err
	}
	return fmt.Errorf("%w. Someone may be posing as it; if its operator did change the key, delete its line in %s", err, d.Relays())
}
