// Package keystore is the files of a player's profile or a relay's data folder: the secret key, the pinned keys of
// relays, and the locks. Its Go names are not promised to later releases: a game uses netplay/profile.
//
// Concurrency: one process at a time has a folder open, and with it the journal. Any process may read the key,
// and read or change the pins.
package keystore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/backstep/backstep/netplay"
)

// ErrInUse is Open's error for a folder that another process has open.
var ErrInUse = errors.New("profile is in use")

// Dir is a folder, which need not exist yet.
type Dir string

// InConfigFolder returns the folder of that name in the user's config folder.
func InConfigFolder(name string) (Dir, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no config folder for a profile: %w", err)
	}
	return Dir(filepath.Join(config, name)), nil
}

// Journal is the file that a running match's inputs are kept in, for rejoining.
func (d Dir) Journal() string { return filepath.Join(string(d), "journal") }

// Profile is a folder that this process has to itself.
type Profile struct {
	Key netplay.Key
	// Journal is the file for the matches that are played with Key.
	Journal string
	// Guest is set if Key is not the player's own: see OpenToPlay.
	Guest  bool
	unlock func() error
}

// Open locks the folder, and makes it and its key if they are new. The system frees the lock if the process dies.
func (d Dir) Open() (*Profile, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the profile: %w", err)
	}
	locked, unlock, err := d.tryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the profile: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w: another process has %s open", ErrInUse, d)
	}
	key, err := d.loadKey()
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return &Profile{Key: key, Journal: d.Journal(), unlock: unlock}, nil
}

// Close unlocks the folder.
func (p *Profile) Close() error { return p.unlock() }

// WriteAtomically leaves the whole file or none, whenever the machine stops.
func WriteAtomically(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
