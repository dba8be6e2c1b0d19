package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	maxEntryBytes = 64 << 10
	noticeChannel = "backstep_notices"
	// listenCheck is how long a listener stays silent before it checks its connection.
	listenCheck = 15 * time.Second
	listenRetry = 500 * time.Millisecond
)

// QueueEntry is a player's place in the service's queue. The released schema calls its table tickets, and that
// of Paired notices.
type QueueEntry struct {
	ID    string
	Key   [32]byte
	Relay string
	// Data is the relays' own, up to 64 KiB.
	Data []byte
}

// Pairing is two entries that are to meet.
type Pairing struct {
	Entries [2]QueueEntry
	// Data goes to both relays.
	Data []byte
}

// Paired tells a relay that one of its entries was paired.
type Paired struct {
	EntryID string
	// Side is the entry's index in the pairing, 0 or 1.
	Side int
	Data []byte
}

// Enqueue adds an entry at the back, in place of any other of that key. An entry that is there
// already, by its ID, keeps its place.
func (s *Store) Enqueue(ctx context.Context, entry QueueEntry) error {
	if len(entry.Data) > maxEntryBytes {
		return fmt.Errorf("a queue entry of %d bytes %w: the limit is %d", len(entry.Data), ErrInvalid, maxEntryBytes)
	}
	return s.writer(ctx).exec(`INSERT INTO tickets (player, id, relay, data, created, place)
		VALUES ($1, $2, $3, $4, {now}, (SELECT coalesce(max(place), 0) + 1 FROM tickets))
		ON CONFLICT (player) DO UPDATE SET id = excluded.id, relay = excluded.relay, data = excluded.data, created = excluded.created,
		place = CASE WHEN tickets.id = excluded.id THEN tickets.place ELSE excluded.place END`,
		entry.Key[:], entry.ID, entry.Relay, entry.Data)
}

// Dequeue removes an entry. If it was paired first, TakePaired still returns it.
func (s *Store) Dequeue(ctx context.Context, entryID string) error {
	return s.writer(ctx).exec(`DELETE FROM tickets WHERE id = $1`, entryID)
}

// Pair offers choose the oldest entries of live relays that no other relay is looking at, if there
// are two or more, and keeps those that it pairs for TakePaired. Choose must not use the store.
func (s *Store) Pair(ctx context.Context, limit int, choose func([]QueueEntry) []Pairing) error {
	return s.transact(ctx, func(tx querier) error {
		entries, err := list(tx, func(row scanner) (t QueueEntry, err error) {
			err = row.Scan(&t.ID, (*keyColumn)(&t.Key), &t.Relay, &t.Data)
			return t, err
		}, `SELECT id, player, relay, data FROM tickets WHERE relay IN `+leased+` ORDER BY place LIMIT $1 {lock or skip}`, limit)
		if len(entries) < 2 {
			return err
		}
		offered := map[string]string{}
		for _, entry := range entries {
			offered[entry.ID] = entry.Relay
		}
		pairings := choose(entries)
		for _, pairing := range pairings {
			if err := tx.pair(pairing, offered); err != nil {
				return err
			}
		}
		if len(pairings) == 0 || !s.Shared() {
			return nil
		}
		return tx.exec(`NOTIFY ` + noticeChannel)
	})
}

// pair takes the two out of offered, which maps entries to their relays.
func (s querier) pair(pairing Pairing, offered map[string]string) error {
	var relays [2]string
	for side, entry := range pairing.Entries {
		var ok bool
		if relays[side], ok = offered[entry.ID]; !ok {
			return fmt.Errorf("a pairing %w: entry %q was not offered, or is used twice", ErrInvalid, entry.ID)
		}
		delete(offered, entry.ID)
	}
	one, two := pairing.Entries[0].ID, pairing.Entries[1].ID
	if err := s.exec(`DELETE FROM tickets WHERE id IN ($1, $2)`, one, two); err != nil {
		return err
	}
	return s.exec(`INSERT INTO notices (ticket, relay, side, created, data) VALUES ($1, $2, 0, {now}, $5), ($3, $4, 1, {now}, $5)`,
		one, relays[0], two, relays[1], pairing.Data)
}

// TakePaired returns those of a relay's entries that have been paired, and deletes them.
func (s *Store) TakePaired(ctx context.Context, relay string) ([]Paired, error) {
	return list(s.writer(ctx), func(row scanner) (n Paired, err error) {
		err = row.Scan(&n.EntryID, &n.Side, &n.Data)
		return n, err
	}, `DELETE FROM notices WHERE relay = $1 RETURNING ticket, side, data`, relay)
}

// Listen calls wake whenever some relay may have paired entries, and returns when ctx ends. It reconnects
// by itself, and wakes then too, for what it may have missed. On SQLite it never wakes.
func (s *Store) Listen(ctx context.Context, wake func()) {
	for s.Shared() && ctx.Err() == nil {
		_ = s.listen(ctx, wake) // an outage is reported by every other call
		select {
		case <-ctx.Done():
		case <-time.After(listenRetry):
		}
	}
	<-ctx.Done()
}

func (s *Store) listen(ctx context.Context, wake func()) error {
	conn, err := pgx.ConnectConfig(ctx, s.postgres)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // it has failed, or is no longer wanted
	for {
		// Saying it again after a silence finds a connection that died without a word.
		checking, cancel := context.WithTimeout(ctx, listenCheck)
		_, err := conn.Exec(checking, `LISTEN `+noticeChannel)
		for err == nil {
			wake()
			_, err = conn.WaitForNotification(checking)
		}
		cancel()
		if ctx.Err() != nil || conn.IsClosed() || !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}
