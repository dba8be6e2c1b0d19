//go:build !js

package profile

import (
	"path/filepath"

	"github.com/gofrs/flock"
)

func (d Dir) tryLock() (locked bool, unlock func() error, err error) {
	lock := flock.New(filepath.Join(string(d), "lock"))
	locked, err = lock.TryLock()
	return locked, lock.Unlock, err
}

// guestDir is empty, since nothing would lead a new process back to it.
func guestDir() Dir { return "" }
