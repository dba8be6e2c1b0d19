package profile

import (
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
)

// ReadKey returns the key of a folder that another process may have open. It never makes one.
func (d Dir) ReadKey() (netplay.Key, error) { return keystore.Dir(d).ReadKey() }

// WriteKey puts a key in a new folder, such as a backup's.
func (d Dir) WriteKey(key netplay.Key) error { return keystore.Dir(d).WriteKey(key) }

// Journal is the file that a running match's inputs are kept in, for rejoining.
func (d Dir) Journal() string { return keystore.Dir(d).Journal() }

// MayRejoin reports whether the player was in a match so recently that the relay may still hold it.
func MayRejoin(dir Dir) bool { return keystore.MayRejoin(keystore.Dir(dir)) }

// Relays is the file of the keys that relays had when they were first used.
func (d Dir) Relays() string { return keystore.Dir(d).Relays() }

// RelayKey returns the key pinned for an address, or zero if there is none.
func (d Dir) RelayKey(address string) (key [32]byte, err error) {
	return keystore.Dir(d).RelayKey(address)
}

// OtherRelays returns the other addresses that a relay's service was last known to have.
func (d Dir) OtherRelays(address string) ([]string, error) {
	return keystore.Dir(d).OtherRelays(address)
}

// KnownRelays returns the addresses that have a pinned key, in order.
func (d Dir) KnownRelays() ([]string, error) { return keystore.Dir(d).KnownRelays() }

// PinRelay remembers a relay's key, and the other addresses of its service.
func (d Dir) PinRelay(address string, key [32]byte, others ...string) error {
	return keystore.Dir(d).PinRelay(address, key, others...)
}

// ForgetRelay undoes PinRelay, so that any key is accepted at that address.
func (d Dir) ForgetRelay(address string) error { return keystore.Dir(d).ForgetRelay(address) }
