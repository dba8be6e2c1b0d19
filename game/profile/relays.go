package profile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const relaysVersion = 1

// Journal is the file that a running match's inputs are kept in, for rejoining.
func (d Dir) Journal() string { return filepath.Join(string(d), "journal") }

// Relays is the file of the keys that relays had when they were first used.
func (d Dir) Relays() string { return filepath.Join(string(d), "relays.toml") }

type relaysFile struct {
	Version int               `toml:"version"`
	Keys    map[string]string `toml:"keys"`
}

func (d Dir) readRelays() (relaysFile, error) {
	file := relaysFile{Version: relaysVersion, Keys: map[string]string{}}
	data, err := os.ReadFile(d.Relays())
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err != nil {
		return file, err
	}
	err = toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file)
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
	return file, nil
}

// RelayKey returns the key pinned for an address, or zero if there is none.
func (d Dir) RelayKey(address string) (key [32]byte, err error) {
	file, err := d.readRelays()
	for pinned, text := range file.Keys {
		if err != nil || !strings.EqualFold(pinned, strings.TrimSpace(address)) {
			continue
		}
		decoded, err := hex.DecodeString(strings.TrimSpace(text))
		if err != nil || len(decoded) != len(key) {
			return key, fmt.Errorf("%s: the key of %s is not 64 hex digits; correct it, or delete its line", d.Relays(), pinned)
		}
		return [32]byte(decoded), nil
	}
	return key, err
}

// PinRelay remembers a relay's key.
func (d Dir) PinRelay(address string, key [32]byte) error {
	file, err := d.readRelays()
	if err != nil {
		return err
	}
	file.Keys[strings.ToLower(strings.TrimSpace(address))] = hex.EncodeToString(key[:])
	data, err := toml.Marshal(file)
	if err == nil {
		err = os.MkdirAll(string(d), 0o700)
	}
	if err != nil {
		return err
	}
	const comment = "# The key that each relay had when you first used it. Delete a line to accept a new one.\n"
	return writeAtomically(d.Relays(), append([]byte(comment), data...))
}
