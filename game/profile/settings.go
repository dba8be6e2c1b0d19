package profile

import (
	"os"
	"path/filepath"

	"github.com/backstep/backstep/netplay/keystore"
)

// Settings is the file of the player's settings, which package client reads.
func (d Dir) Settings() string { return filepath.Join(string(d), "settings.toml") }

// WriteSettings replaces that file, whole or not at all. If it is a link, the link stays.
func (d Dir) WriteSettings(data []byte) error { return d.replace(d.Settings(), data) }

// Progress is the file of the lessons, trials and arcade scores of a profile's player.
func Progress(d Dir) string { return filepath.Join(string(d), "progress.toml") }

// WriteProgress replaces that file as WriteSettings does.
func WriteProgress(d Dir, data []byte) error { return d.replace(Progress(d), data) }

func (d Dir) replace(path string, data []byte) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return keystore.WriteAtomically(path, data)
}
