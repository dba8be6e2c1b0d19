package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay/internal/store"
)

// Archive is a relay's database: its matches, ratings and bans. It is safe for concurrent use, and
// other processes may have it open at the same time.
type Archive struct{ store *store.Store }

// OpenArchive opens a SQLite file, which it makes if the folder has none, or PostgreSQL, by a postgres:// URL
// or by keywords such as "host=db dbname=relay". It brings the tables up to date, and refuses untouched a database from a newer release. Its errors
// never hold a password.
func OpenArchive(ctx context.Context, source string) (*Archive, error) {
	return asArchive(store.Open(ctx, source))
}

// OpenExistingArchive is like OpenArchive, but refuses a database that no relay has used.
func OpenExistingArchive(ctx context.Context, source string) (*Archive, error) {
	return asArchive(store.OpenExisting(ctx, source))
}

// OpenAwayArchive is for a relay with a Config.Spool that must start although OpenArchive has found
// PostgreSQL out of reach. It does not connect. The archive works once its database answers, if
// that holds the key, which is the one that ShareKey gave before. It is exported only for relaycmd, and may change.
func OpenAwayArchive(source string, key netplay.Key) (*Archive, error) {
	return asArchive(store.OpenDeferred(source, key))
}

func asArchive(db *store.Store, err error) (*Archive, error) {
	if err != nil {
		return nil, err
	}
	return &Archive{db}, nil
}

// Close closes the database. Stop the relay that uses it first.
func (a *Archive) Close() error { return a.store.Close() }

// Key returns the secret that the relays on this database share, if they have stored one.
func (a *Archive) Key(ctx context.Context) (key netplay.Key, stored bool, err error) {
	key, err = a.store.StoredKey(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return netplay.Key{}, false, nil
	}
	return key, err == nil, err
}

// Copied counts what Archive.CopyTo copied.
type Copied struct {
	// Matches counts those of groups too.
	Matches, Standings, Bans int
	// Rows is of all tables.
	Rows int
}

// CopyTo copies one moment of the archive into an empty one of either kind, while relays may be
// serving from the first. It checks the number of rows in each table, and copies all or nothing.
// PostgreSQL is given the relay's key too. Progress counts rows.
func (a *Archive) CopyTo(ctx context.Context, target *Archive, key netplay.Key, progress func(done, total int)) (Copied, error) {
	counts, err := a.store.CopyTo(ctx, target.store, key, progress)
	if err != nil {
		return Copied{}, err
	}
	copied := Copied{Matches: counts["matches"] + counts["group_matches"], Standings: counts["standings"], Bans: counts["bans"]}
	for _, count := range counts {
		copied.Rows += count
	}
	return copied, nil
}

// BanSubject is a player's key, or a range of addresses.
type BanSubject struct{ subject store.Subject }

// UnmarshalText reads a key in hex, a prefix or an address. An IPv6 address stands for its /64.
func (s *BanSubject) UnmarshalText(text []byte) (err error) {
	s.subject, err = store.ParseSubject(string(text))
	return err
}

func (s BanSubject) String() string { return s.subject.String() }

// Ban keeps a player or some addresses out.
type Ban struct {
	Subject BanSubject
	// Reason is shown to whoever is refused.
	Reason string
	// Expires is zero for a ban without end.
	Expires time.Time
}

// Ban adds a ban, or replaces the one of the same subject. Running relays see it within seconds.
func (a *Archive) Ban(ctx context.Context, ban Ban) error {
	return a.store.Ban(ctx, store.Ban{Subject: ban.Subject.subject, Reason: ban.Reason, Expires: ban.Expires})
}

// Unban lifts the ban of exactly that subject, and fails if there is none.
func (a *Archive) Unban(ctx context.Context, subject BanSubject) error {
	err := a.store.Unban(ctx, subject.subject)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("no ban is of exactly %v; see the list of bans", subject)
	}
	return err
}

// Bans returns those in force, oldest first.
func (a *Archive) Bans(ctx context.Context) ([]Ban, error) {
	stored, err := a.store.Bans(ctx)
	bans := make([]Ban, len(stored))
	for i, ban := range stored {
		bans[i] = Ban{BanSubject{ban.Subject}, ban.Reason, ban.Expires}
	}
	return bans, err
}
