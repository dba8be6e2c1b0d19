package keystore

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/netplay/textfile"
)

const relaysVersion = 1

// Relays is the file of the keys that relays had when they were first used.
func (d Dir) Relays() string { return filepath.Join(string(d), "relays.toml") }

type relaysFile struct {
	Version int                 `toml:"version"`
	Keys    map[string]string   `toml:"keys"`
	Others  map[string][]string `toml:"others,omitempty"`
	// Passwords are those of private relays, under the same spelling as their keys.
	Passwords map[string]string `toml:"passwords,omitempty"`
	path      string
}

func normaliseAddress(address string) string { return strings.ToLower(strings.TrimSpace(address)) }

// byNormalAddress lets a file that was typed write its addresses in any case.
func byNormalAddress[V string | []string](table map[string]V) map[string]V {
	normalised := map[string]V{}
	for address, value := range table {
		normalised[normaliseAddress(address)] = value
	}
	return normalised
}

func (d Dir) readRelays() (relaysFile, error) {
	file := relaysFile{path: d.Relays(), Version: relaysVersion, Keys: map[string]string{}, Others: map[string][]string{}, Passwords: map[string]string{}}
	data, err := os.ReadFile(d.Relays())
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err != nil {
		return file, err
	}
	err = toml.Unmarshal([]byte(textfile.Decode(data)), &file)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return file, fmt.Errorf("%s:%d: %w", d.Relays(), line, err)
	}
	if err == nil && file.Version > relaysVersion {
		err = fmt.Errorf("it has version %d, from a newer release; update this program", file.Version)
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", d.Relays(), err)
	}
	file.Keys = byNormalAddress(file.Keys)
	file.Others = byNormalAddress(file.Others)
	file.Passwords = byNormalAddress(file.Passwords)
	return file, nil
}

func sameRelay(a, b string) bool { return endpoint(a) == endpoint(b) }

// endpoint is the same for every way to write one relay's address. It keeps an unusual path, since a proxy
// may have a relay at each.
func endpoint(address string) string {
	address = normaliseAddress(address)
	link, err := url.Parse(address)
	if err != nil || link.Host == "" {
		return address
	}
	usualPort := "80"
	if link.Scheme == "wss" {
		usualPort = "443"
	}
	path := strings.TrimSuffix(strings.TrimSuffix(link.Path, "/"), "/socket")
	return net.JoinHostPort(link.Hostname(), cmp.Or(link.Port(), usualPort)) + path
}

// pinnedAs returns the spelling under which a relay is pinned, so that writing its address another way
// does not accept another key.
func (f *relaysFile) pinnedAs(address string) string {
	address = normaliseAddress(address)
	if _, pinned := f.Keys[address]; pinned {
		return address
	}
	for _, known := range slices.Sorted(maps.Keys(f.Keys)) {
		if sameRelay(known, address) {
			return known
		}
	}
	return address
}

// key returns the key pinned for an address, or zero if there is none.
func (f *relaysFile) key(address string) (key [32]byte, err error) {
	address = f.pinnedAs(address)
	text, pinned := f.Keys[address]
	if !pinned {
		return key, nil
	}
	decoded, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(decoded) != len(key) {
		return key, fmt.Errorf("%s: the key of %s is not 64 hex digits; correct it, or delete its line", f.path, address)
	}
	return [32]byte(decoded), nil
}

func (f *relaysFile) forget(address string) {
	delete(f.Others, normaliseAddress(address))
	delete(f.Passwords, normaliseAddress(address))
	for known := range f.Keys {
		if sameRelay(known, address) {
			delete(f.Keys, known)
			delete(f.Others, known)
			delete(f.Passwords, known)
		}
	}
}

func (f *relaysFile) pin(address string, key [32]byte, others []string) {
	f.forget(address)
	f.Keys[normaliseAddress(address)] = hex.EncodeToString(key[:])
	if len(others) > 0 {
		f.Others[normaliseAddress(address)] = others
	}
}

// RelayKey returns the key pinned for an address, or zero if there is none.
func (d Dir) RelayKey(address string) (key [32]byte, err error) {
	file, err := d.readRelays()
	if err != nil {
		return key, err
	}
	return file.key(address)
}

// password is empty unless the relay's key is pinned, so that no other key is sent a proof of it.
func (f *relaysFile) password(address string) string {
	address = f.pinnedAs(address)
	if _, pinned := f.Keys[address]; !pinned {
		return ""
	}
	return f.Passwords[address]
}

// RelayPassword returns the password with which a relay last let us in, if any.
func (d Dir) RelayPassword(address string) (string, error) {
	file, err := d.readRelays()
	return file.password(address), err
}

// OtherRelays returns the other addresses that a relay's service was last known to have.
func (d Dir) OtherRelays(address string) ([]string, error) {
	file, err := d.readRelays()
	return file.Others[file.pinnedAs(address)], err
}

// KnownRelays returns the addresses that have a pinned key, in order.
func (d Dir) KnownRelays() ([]string, error) {
	file, err := d.readRelays()
	return slices.Sorted(maps.Keys(file.Keys)), err
}

// PinRelay remembers a relay's key, and the other addresses of its service.
func (d Dir) PinRelay(address string, key [32]byte, others ...string) error {
	return d.editRelays(func(file *relaysFile) error {
		file.pin(address, key, others)
		return nil
	})
}

// ForgetRelay undoes PinRelay, so that any key is accepted at that address.
func (d Dir) ForgetRelay(address string) error {
	return d.editRelays(func(file *relaysFile) error {
		file.forget(address)
		return nil
	})
}

// editRelays holds a lock from reading the file to writing it, so that two processes lose none of each other's pins.
func (d Dir) editRelays(edit func(*relaysFile) error) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	unlock, err := d.lockRelays()
	if err != nil {
		return err
	}
	defer unlock() //nolint:errcheck // at worst the lock goes with the process
	file, err := d.readRelays()
	if err != nil {
		return err
	}
	if err := edit(&file); err != nil {
		return err
	}
	data, err := toml.Marshal(file)
	if err != nil {
		return err
	}
	const comment = "# The key that each relay had when you first used it. Delete a line to accept a new one.\n"
	return WriteAtomically(d.Relays(), append([]byte(comment), data...))
}
