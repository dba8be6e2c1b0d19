package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

// searchEntries is how many of the oldest one search looks at.
const searchEntries = 2048

// Enqueue adds a waiting entry to the service's queue.
func (c *Cluster) Enqueue(entry *matchmaker.Entry, done func(error)) {
	row := store.QueueEntry{ID: entry.ID, Key: entry.Key, Relay: c.Name()}
	row.Data, _ = json.Marshal(entry) // the store's ratings are finite
	c.submit(string(row.Key[:]), func(ctx context.Context, db *store.Store) error { return db.Enqueue(ctx, row) }, done)
}

// Dequeue takes an entry out again. If that fails, whoever is paired with it soon goes back into the queue.
func (c *Cluster) Dequeue(entry *matchmaker.Entry) {
	id := entry.ID
	c.submit(string(entry.Key[:]), func(ctx context.Context, db *store.Store) error { return db.Dequeue(ctx, id) }, nil)
}

// pairUntilStopped searches now and then, and at once when the database says that another relay has found a pair.
func (c *Cluster) pairUntilStopped() {
	wake := make(chan struct{}, 1)
	c.running.Go(func() {
		c.config.Store.Listen(c.ctx, func() {
			select {
			case wake <- struct{}{}:
			default:
			}
		})
	})
	c.every(matchmaker.SearchSpacing, wake, c.search)
}

// search takes a turn at pairing the whole service's queue, and collects what anyone's turn has found
// for our players. A relay with no one waiting leaves the database alone.
func (c *Cluster) search() {
	var relays []string
	waiting := false
	c.config.OnLobby(func() { relays, waiting = c.available(), c.lobby.Waiting() })
	if !waiting || len(relays) == 0 {
		return
	}
	var paired []store.Paired
	searched := map[*matchmaker.Entry]store.QueueEntry{}
	err := c.query(func(ctx context.Context, db *store.Store) error {
		err := db.Pair(ctx, searchEntries, func(rows []store.QueueEntry) []store.Pairing { return pair(rows, relays, searched) })
		if err == nil {
			paired, err = db.TakePaired(ctx, c.Name())
		}
		return err
	})
	c.config.OnLobby(func() {
		if err != nil {
			c.fail(err)
		}
		for entry, row := range searched {
			if row.Relay == c.Name() {
				c.lobby.Notify(row.ID, entry.Notice)
			}
		}
		for _, row := range paired {
			var invitation matchmaker.Invitation
			if json.Unmarshal(row.Data, &invitation) == nil {
				invitation.Seat = rollback.Player(row.Side)
				c.lobby.Paired(row.EntryID, invitation)
			}
		}
	})
}

// pair fills searched with the entries that it could read.
func pair(rows []store.QueueEntry, relays []string, searched map[*matchmaker.Entry]store.QueueEntry) (pairings []store.Pairing) {
	var entries []*matchmaker.Entry
	for _, row := range rows {
		if entry := new(matchmaker.Entry); json.Unmarshal(row.Data, entry) == nil {
			entries = append(entries, entry)
			searched[entry] = row
		}
	}
	for _, found := range matchmaker.Search(time.Now(), entries, relays, len(entries), len(entries)) {
		data, _ := json.Marshal(matchmaker.Invitation{ID: rand.Text(), Relay: found.Relay}) // strings always encode
		pairings = append(pairings, store.Pairing{Entries: [2]store.QueueEntry{searched[found.Entries[0]], searched[found.Entries[1]]}, Data: data})
	}
	return pairings
}
