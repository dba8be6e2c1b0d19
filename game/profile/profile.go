// Package profile is a player's folder: their key, their replays and their desync reports.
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

	"github.com/backstep/backstep/netplay"
)

// ErrInUse is Open's error for a profile that another process has open.
var ErrInUse = errors.New("profile is in use")

// Dir is a profile's folder, which need not exist yet.
type Dir string

// Locate returns dir, or the default in the user's config folder if dir is empty.
func Locate(dir string) (Dir, error) {
	if dir != "" {
		return Dir(dir), nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no config folder for a profile: %w", err)
	}
	return Dir(filepath.Join(config, "backstep")), nil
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

// Desyncs is the folder of desync reports.
func (d Dir) Desyncs() string { return filepath.Join(string(d), "desyncs") }

// Profile is a folder that this process has to itself.
type Profile struct {
	Key netplay.Key
	// Journal is the file for the matches that are played with Key.
	Journal string
	// Guest is set if Key is not the player's own: see OpenToPlay.
	Guest  bool
	unlock func() error
}

// Open locks the profile, and makes it if it is new. The system frees the lock if the process dies.
func (d Dir) Open() (*Profile, error) {
	if err := os.MkdirAll(d.Replays(), 0o700); err != nil {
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

// Close unlocks the profile.
func (p *Profile) Close() error { return p.unlock() }

// writeAtomically leaves the whole file or none, whenever the machine stops.
func writeAtomically(path string, data []byte) error {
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
