//go:build !js

package keystore

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

func (d Dir) tryLock() (locked bool, unlock func() error, err error) {
	lock := flock.New(filepath.Join(string(d), "lock"))
	locked, err = lock.TryLock()
	return locked, lock.Unlock, err
}

// lockRelays waits for any other process that is changing the pins.
func (d Dir) lockRelays() (unlock func() error, err error) {
	const patience, retrySpacing = 10 * time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(filepath.Join(string(d), "relays.lock"))
	if _, err := lock.TryLockContext(ctx, retrySpacing); err != nil {
		return nil, fmt.Errorf("cannot lock %s, which another process may be changing: %w", d.Relays(), err)
	}
	return lock.Unlock, nil
}

// guestDir is empty, since nothing would lead a new process back to it.
func guestDir() Dir { return "" }
