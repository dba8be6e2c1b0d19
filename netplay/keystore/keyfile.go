package keystore

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/textfile"
)

const (
	keyFile    = "key.toml"
	keyVersion = 1
)

// ErrDamaged marks a key's file that cannot be understood.
var ErrDamaged = errors.New("damaged")

// ReadKey returns the key of a folder that another process may have open. It never makes one.
func (d Dir) ReadKey() (netplay.Key, error) {
	if _, err := os.Stat(filepath.Join(string(d), keyFile)); err != nil {
		return netplay.Key{}, err
	}
	return d.loadKey()
}

// loadKey never replaces a file that it cannot read, since that may be the only copy of an identity.
func (d Dir) loadKey() (netplay.Key, error) {
	path := filepath.Join(string(d), keyFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key := netplay.NewKey()
		return key, d.WriteKey(key)
	}
	if err != nil {
		return netplay.Key{}, err
	}
	var file struct {
		Version int    `toml:"version"`
		Secret  string `toml:"secret"`
	}
	parseErr := toml.Unmarshal([]byte(textfile.Decode(data)), &file)
	if file.Version > keyVersion {
		return netplay.Key{}, fmt.Errorf("%s has version %d, from a newer release; update this program", path, file.Version)
	}
	secret, err := hex.DecodeString(file.Secret)
	if parseErr != nil || err != nil || file.Version < 1 || len(secret) != len(netplay.Key{}) {
		return netplay.Key{}, fmt.Errorf("%s is %w; restore it from a backup, or delete it to become a new player", path, ErrDamaged)
	}
	return netplay.Key(secret), nil
}

// WriteKey puts a key in a new folder, such as a backup's.
func (d Dir) WriteKey(key netplay.Key) error {
	text := fmt.Sprintf("# This secret is your identity online. Keep it private.\nversion = %d\nsecret = \"%x\"\n", keyVersion, key)
	return WriteAtomically(filepath.Join(string(d), keyFile), []byte(text))
}
