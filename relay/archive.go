package relay

import (
	"context"

	"github.com/backstep/backstep/relay/internal/store"
)

// Archive is a relay's database: its matches, ratings and bans. It is safe for concurrent use, and
// other processes may have it open at the same time.
type Archive struct{ store *store.Store }

// OpenArchive opens a SQLite file, which it makes if the folder has none, or a postgres:// URL. It
// brings the tables up to date, and refuses untouched a database from a newer release. Its errors
// never hold a password.
func OpenArchive(ctx context.Context, source string) (*Archive, error) {
	return asArchive(store.Open(ctx, source))
}

// OpenExistingArchive is like OpenArchive, but refuses a database that no relay has used.
func OpenExistingArchive(ctx context.Context, source string) (*Archive, error) {
	return asArchive(store.OpenExisting(ctx, source))
}

func asArchive(db *store.Store, err error) (*Archive, error) {
	if err != nil {
		return nil, err
	}
	return &Archive{db}, nil
}

// Close closes the database. Stop the relay that uses it first.
func (a *Archive) Close() error { return a.store.Close() }
