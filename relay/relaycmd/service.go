package relaycmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/relay"
)

// serviceFolder, in the data folder, has a copy of the service's key, for a start while the database is away.
const serviceFolder = "service"

// openService opens the database of --db, and returns the key that its relays share. Own is this relay's proposal.
func (f *dataFlags) openService(ctx context.Context, own netplay.Key) (*relay.Archive, netplay.Key, error) {
	saved := keystore.Dir(filepath.Join(f.Data, serviceFolder))
	savedKey, readErr := saved.ReadKey()
	archive, err := f.createArchive(ctx)
	if relay.IsArchiveAway(err) && readErr == nil {
		archive, err = relay.OpenAwayArchive(f.DB, savedKey)
		return archive, savedKey, err
	}
	if err != nil {
		return nil, netplay.Key{}, err
	}
	key, err := archive.ShareKey(ctx, own)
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
