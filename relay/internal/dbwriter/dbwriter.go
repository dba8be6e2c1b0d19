// Package dbwriter does a relay's work with the database on goroutines of its own: it writes matches and
// results in order, with retries, reads standings and bans, and deletes old matches.
//
// Only Finish and PutGroup wait for the disk, and only New and Close for the database. No method calls back on the
// caller's goroutine.
package dbwriter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	lookupWorkers = 2
	maxLookups    = 4096
	// readTime bounds a read, with its wait in line.
	readTime = 3 * time.Second
)

var (
	errClosed = errors.New("the relay is stopping")
	errBusy   = errors.New("too many reads wait for the database")
)

// Config sets up a dbwriter. Every field may be zero.
type Config struct {
	// Relay is this relay's name, for matches that give none.
	Relay string
	// Retention is how long matches are kept; 0 keeps all.
	Retention time.Duration
	Log       *slog.Logger
	// Spool keeps results until the database has them. Without one they wait in memory.
	Spool *spool.Spool
	// Serving returns the ids of the matches that run here, 1v1 or of groups. It may block briefly.
	Serving func() []string
}

// Health is how the database is doing.
type Health struct {
	// Err is set while the database is failing or slow.
	Err error
	// Waiting counts the writes that are not yet durable.
	Waiting int
	// Written counts beginnings and results, and Failures the tries that failed. Lost counts those
	// that were given up, or kept without their replay.
	Written, Failures, Lost int64
	// ResultsLost counts the results that are in neither the database nor the spool, and never will be.
	ResultsLost int64
}

// Writer does a relay's reads and writes.
type Writer struct {
	store  *store.Store
	config Config

	// ctx ends all work. Upkeep and reads end sooner, with open, so that writes can be flushed.
	ctx, open     context.Context
	abort, finish context.CancelFunc
	workers       sync.WaitGroup
	// added has a token when the writer may have something new to do.
	added   chan struct{}
	lookups chan lookup
	bans    atomic.Pointer[banList]

	mu          sync.Mutex
	closed      bool
	queue       []write // the first is being written
	queuedBytes int
	// trying is when the try under way began, or zero.
	trying                  time.Time
	writeErr, readErr       error
	written, failures, lost int64
	resultsLost             int64
	// overflowed counts the losses to a full queue that are yet to be logged.
	overflowed int
}

// New starts a dbwriter. It reads the bans before it returns, so that a restart lets no one in.
func New(db *store.Store, config Config) *Writer {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	c := &Writer{store: db, config: config, added: make(chan struct{}, 1), lookups: make(chan lookup, maxLookups)}
	c.ctx, c.abort = context.WithCancel(context.Background())
	c.open, c.finish = context.WithCancel(c.ctx)
	c.bans.Store(newBanList(nil))
	c.readBans()
	if config.Spool != nil {
		for _, match := range config.Spool.Waiting() {
			c.add(write{match: match, kind: spooledResult})
		}
		for _, group := range config.Spool.WaitingGroups() {
			c.add(write{group: &group, kind: spooledResult})
		}
	}
	c.workers.Go(c.writeAll)
	c.workers.Go(func() { c.every(banInterval, c.readBans) })
	c.workers.Go(c.keepUp)
	for range lookupWorkers {
		c.workers.Go(c.lookUp)
	}
	return c
}

// Close writes what waits, until ctx ends, and fails if that loses a result. It waits for callbacks,
// so the caller must hold no lock that they take. It does not close the store.
func (c *Writer) Close(ctx context.Context) error {
	c.mu.Lock()
	if !c.closed {
		c.closed = true
		close(c.lookups)
	}
	c.mu.Unlock()
	c.finish()
	defer c.abort()
	defer context.AfterFunc(ctx, c.abort)()
	c.workers.Wait()
	c.logOverflow()

	c.mu.Lock()
	left, cause := c.queue, cmp.Or(c.writeErr, ctx.Err())
	c.queue, c.queuedBytes = nil, 0
	count := map[writeKind]int64{}
	for _, w := range left {
		count[w.kind]++
	}
	c.lost, c.resultsLost = c.lost+count[result]+count[suspension], c.resultsLost+count[result]
	c.mu.Unlock()
	for _, w := range left {
		if w.kind == result || w.kind == suspension {
			c.logLoss(&w, cause)
		}
	}
	if count[spooledResult] > 0 {
		c.config.Log.Warn("results wait in the spool for the next start", "results", count[spooledResult])
	}
	if count[result] == 0 {
		return nil
	}
	// The cause is not wrapped, since a caller would take ctx's error for that of its own deadline.
	return fmt.Errorf("%d results never reached the database: %s", count[result], cause.Error())
}

// Health returns how things stand now.
func (c *Writer) Health() Health {
	c.mu.Lock()
	defer c.mu.Unlock()
	health := Health{cmp.Or(c.writeErr, c.readErr), len(c.queue), c.written, c.failures, c.lost, c.resultsLost}
	if health.Err != nil || len(c.queue) == 0 {
		return health
	}
	if !c.trying.IsZero() && time.Since(c.trying) > slowWrite || time.Since(c.queue[0].queued) > slowQueue {
		health.Err = fmt.Errorf("the database is slow: a write has waited for %v", time.Since(c.queue[0].queued).Round(time.Second))
	}
	return health
}

type lookup struct {
	game     string
	key      [32]byte
	deadline time.Time
	done     func(store.Standing, error)
}

// Standing reads a player's standing. Done is called exactly once, within a few seconds.
func (c *Writer) Standing(game string, key [32]byte, done func(store.Standing, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		go done(store.Standing{}, errClosed)
		return
	}
	select {
	case c.lookups <- lookup{game, key, time.Now().Add(readTime), done}:
	default:
		c.workers.Go(func() { done(store.Standing{}, errBusy) })
	}
}

func (c *Writer) lookUp() {
	for l := range c.lookups {
		ctx, cancel := context.WithDeadline(c.open, l.deadline)
		standing, err := c.store.Standing(ctx, l.game, l.key)
		cancel()
		l.done(standing, err)
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

func (c *Writer) every(interval time.Duration, job func()) {
	for pause(c.open, interval) {
		job()
	}
}
