package relaycmd

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/store"
)

// serviceFolder, in the data folder, has a copy of the service's key, for a start while the database is away.
const serviceFolder = "service"

const (
	databaseRetrySpacing = time.Second
	// databaseComplaintSpacing is how often a relay that waits for its database says so.
	databaseComplaintSpacing = 30 * time.Second
)

// awaitService is openService, tried until the database answers or ctx ends.
func (f *dataFlags) awaitService(ctx context.Context, own netplay.Key, log *slog.Logger) (*relay.Archive, netplay.Key, error) {
	complaints := rate.Sometimes{Interval: databaseComplaintSpacing}
	for {
		archive, key, err := f.openService(ctx, own)
		if !store.IsAway(err) {
			return archive, key, err
		}
		complaints.Do(func() { log.Warn("waiting for the database", "error", err) })
		select {
		case <-ctx.Done():
			return nil, netplay.Key{}, err
		case <-time.After(databaseRetrySpacing):
		}
	}
}

// openService opens the database of --db, and returns the key that its relays share. An empty database is given
// the key that this relay last served with, or else its own.
func (f *dataFlags) openService(ctx context.Context, own netplay.Key) (*relay.Archive, netplay.Key, error) {
	saved := keystore.Dir(filepath.Join(f.Data, serviceFolder))
	savedKey, readErr := saved.ReadKey()
	archive, err := f.createArchive(ctx)
	if store.IsAway(err) && readErr == nil {
		archive, err = relay.OpenAwayArchive(f.DB, savedKey)
		return archive, savedKey, err
	}
	if err != nil {
		return nil, netplay.Key{}, err
	}
	key, err := archive.ShareKey(ctx, cmp.Or(savedKey, own))
	if err == nil && (readErr != nil || key != savedKey) {
		err = saveServiceKey(saved, key)
	}
	if err != nil {
		_ = archive.Close() // the first error is the one that matters
		return nil, netplay.Key{}, err
	}
	return archive, key, nil
}

func saveServiceKey(dir keystore.Dir, key netplay.Key) error {
	err := os.MkdirAll(string(dir), 0o700)
	if err == nil {
		err = dir.WriteKey(key)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of the service's key: %w", err)
	}
	return nil
}
