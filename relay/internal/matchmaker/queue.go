// Package matchmaker decides who plays whom, and at which relay.
//
// Search is a pure function of the waiting players and the time. A relay on its own runs it over its Queue.
// The relays of a service keep their entries in the database too, and take turns to run it over all of them.
// A Queue belongs to one goroutine.
package matchmaker

import (
	"cmp"
	"crypto/rand"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
)

const (
	// SearchSpacing is how often the queue is searched for pairs.
	SearchSpacing = 250 * time.Millisecond
	// maxFailures is how many players one search of a Queue tries in vain. The lobby waits while it runs,
	// so a crowd that cannot be paired must not make it long.
	maxFailures = 32
)

// Invitation brings two players who have been paired to the same room. The relays of a service pass it
// through their database, so later releases must read it.
type Invitation struct {
	ID string `json:"id"`
	// Relay is the address of the one at which they meet.
	Relay string          `json:"place"`
	Seat  rollback.Player `json:"side"`
}

// Queue holds the entries of one relay's waiting players. The zero value is empty.
type Queue struct {
	waiting map[string]*Entry
}

// Add puts an entry in the queue under a new ID, so that any earlier pairing of it is void.
func (q *Queue) Add(entry *Entry) {
	q.Remove(entry)
	if q.waiting == nil {
		q.waiting = map[string]*Entry{}
	}
	entry.ID = rand.Text()
	q.waiting[entry.ID] = entry
}

// Remove takes an entry out, if it is waiting.
func (q *Queue) Remove(entry *Entry) {
	delete(q.waiting, entry.ID)
	entry.ID = ""
}

// Find returns the waiting entry with that ID, or nil.
func (q *Queue) Find(id string) *Entry { return q.waiting[id] }

// Len counts the waiting entries.
func (q *Queue) Len() int { return len(q.waiting) }

// All returns the waiting entries in no order.
func (q *Queue) All() iter.Seq[*Entry] { return maps.Values(q.waiting) }

// Search finds up to maxPairs pairs, for a relay on its own, and leaves them in the queue. The function
// rtt gives a player's present round trip to the relay, or 0 for one who cannot be paired now.
func (q *Queue) Search(now time.Time, maxPairs int, rtt func(*Entry) time.Duration) []Pair {
	var entries []*Entry
	for entry := range q.All() {
		entry.Notice = ""
		if measured := rtt(entry); measured > 0 {
			entry.Latency = Latency{RTT: measured}
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Player, b.Player)) })
	return Search(now, entries, []string{""}, maxPairs, maxFailures)
}
