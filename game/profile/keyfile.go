package profile

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/backstep/backstep/netplay"
)

// ReadKey returns the key of a folder that another process may have open. It never makes one.
func (d Dir) ReadKey() (netplay.Key, error) {
	path := filepath.Join(string(d), keyFile)
	if _, err := os.Stat(path); err != nil {
		return netplay.Key{}, err
	}
	return loadKey(path)
}

// WriteKey puts a key in a new folder, such as a backup's.
func (d Dir) WriteKey(key netplay.Key) error {
	text := fmt.Sprintf("# This secret is an identity online. Keep it private.\nversion = %d\nsecret = \"%x\"\n", keyVersion, key)
	return writeAtomically(filepath.Join(string(d), keyFile), []byte(text))
}
