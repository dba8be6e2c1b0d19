// Package profile is a player's folder: their key, their replays and their desync reports. It adds the
// fighter's files to those that package netplay/profile keeps for any game.
//
// Only Dir and Locate are promised to later releases; the rest is exported for the commands' sake.
package profile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/backstep/backstep/netplay/keystore"
)

// ErrInUse is Open's error for a profile that another process has open.
var ErrInUse = keystore.ErrInUse

// Dir is a profile's folder, which need not exist yet.
type Dir string

// Locate returns dir, or the default in the user's config folder if dir is empty.
func Locate(dir string) (Dir, error) {
	if dir != "" {
		return Dir(dir), nil
	}
	located, err := keystore.InConfigFolder("backstep")
	return Dir(located), err
}

// Replays is the folder of recorded matches.
func (d Dir) Replays() string { return filepath.Join(string(d), "replays") }

// CreateReplay makes an empty file for a replay, named after the time and never over another.
func (d Dir) CreateReplay(at time.Time) (*os.File, error) {
	if err := os.MkdirAll(d.Replays(), 0o700); err != nil {
		return nil, err
	}
	for ; ; at = at.Add(time.Second) {
		file, err := os.OpenFile(filepath.Join(d.Replays(), at.Format("2006-01-02-150405")+ReplayExtension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// Packs is the folder of installed packs.
func (d Dir) Packs() string { return filepath.Join(string(d), "packs") }

// Desyncs is the folder of desync reports.
func (d Dir) Desyncs() string { return filepath.Join(string(d), "desyncs") }

// Profile is a folder that this process has to itself.
type Profile keystore.Profile

// Close unlocks the profile.
func (p *Profile) Close() error { return (*keystore.Profile)(p).Close() }

// Open locks the profile, and makes it if it is new. The system frees the lock if the process dies.
func (d Dir) Open() (*Profile, error) {
	if err := d.makeFolders(); err != nil {
		return nil, err
	}
	opened, err := keystore.Dir(d).Open()
	return (*Profile)(opened), err
}

// OpenToPlay is Open for a player. In a browser, a tab that finds the profile in use becomes a Guest.
func OpenToPlay(dir Dir) (*Profile, error) {
	if err := dir.makeFolders(); err != nil {
		return nil, err
	}
	opened, err := keystore.OpenToPlay(keystore.Dir(dir))
	return (*Profile)(opened), err
}

func (d Dir) makeFolders() error {
	if err := os.MkdirAll(d.Replays(), 0o700); err != nil {
		return fmt.Errorf("cannot make the profile: %w", err)
	}
	return nil
}
