// Package modsync keeps a running relay in step with moderation's tables: it reads the moderators' orders, writes who
// is connected, and stores reports. Commands and admin pages use only those tables, so they reach every relay of a
// service in the same way.
//
// It has two goroutines of its own. No method waits for the database but Start and Close.
package modsync

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	syncSpacing = 2 * time.Second
	// queryTime bounds a query, with its wait in line. closingTime bounds the last, which a stopping relay waits for.
	queryTime         = 5 * time.Second
	closingTime       = time.Second
	maxWaitingReports = 64

	unavailableText = "the relay cannot store a report just now; try again in a minute"
)

// Config sets up a Sync.
type Config struct {
	Store *store.Store
	// Relay is this relay's name.
	Relay string
	Log   *slog.Logger
	// OnLobby runs a function on the lobby's goroutine, and waits for it.
	OnLobby func(func())
}

// Sync is one relay's. A nil one, for a relay without a database, has no orders and refuses every report.
type Sync struct {
	config  Config
	spool   *spool.Spool
	orders  atomic.Pointer[Orders]
	reports chan waitingReport
	stop    context.CancelFunc
	workers sync.WaitGroup

	// These belong to the goroutine that syncs. Written is nil unless the database is known to have just those.
	written     map[[32]byte]store.Connection
	refreshedAt time.Time
}

type waitingReport struct {
	report   store.Report
	deadline time.Time
	done     func(refusal string)
}

// New returns a Sync that has yet to start.
func New(config Config) *Sync {
	return &Sync{config: config, reports: make(chan waitingReport, maxWaitingReports)}
}

// Start reads the orders before it returns, so that a restart unmutes no one. Connections is called on the lobby's
// goroutine. The spool may be nil.
func (s *Sync) Start(results *spool.Spool, connections func() []store.Connection) {
	if s == nil {
		return
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.spool = results
	s.readOrders(ctx)
	s.workers.Go(func() { s.storeReports(ctx) })
	s.workers.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(syncSpacing):
			}
			s.readOrders(ctx)
			var present []store.Connection
			s.config.OnLobby(func() { present = connections() })
			s.writeConnections(ctx, present)
		}
	})
}

// Close notes that nobody is connected any more.
func (s *Sync) Close() {
	if s == nil {
		return
	}
	s.stop()
	s.workers.Wait()
	if len(s.written) > 0 { // otherwise the database is away, and the rows will go stale
		ctx, cancel := context.WithTimeout(context.Background(), closingTime)
		defer cancel()
		s.writeConnections(ctx, nil)
	}
}

// Orders returns the latest that were read.
func (s *Sync) Orders() *Orders {
	if s == nil {
		return nil
	}
	return s.orders.Load()
}

// readOrders keeps the last ones while the database is away, which package dbwriter reports.
func (s *Sync) readOrders(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, syncSpacing)
	defer cancel()
	list, err := s.config.Store.Orders(ctx)
	if err != nil {
		return
	}
	orders := newOrders(list)
	before := s.orders.Swap(orders)
	if s.spool == nil || !orders.forgetsMoreThan(before) {
		return
	}
	err = s.spool.DeleteDamaged(func(key [32]byte) bool {
		_, forgotten := orders.Find(store.KeyDigest(key), store.Erasure)
		return forgotten
	})
	if err != nil {
		s.config.Log.Warn("cannot take a forgotten player out of the spool", "error", err)
	}
}

func (s *Sync) writeConnections(ctx context.Context, present []store.Connection) {
	changes := store.ConnectionChanges{Relay: s.config.Relay, Whole: s.written == nil}
	changes.Refresh = len(present) > 0 && time.Since(s.refreshedAt) >= store.ConnectionRefresh
	next := make(map[[32]byte]store.Connection, len(present))
	for _, connection := range present {
		next[connection.Player] = connection
		if s.written[connection.Player] != connection {
			changes.Changed = append(changes.Changed, connection)
		}
	}
	for player := range s.written {
		if _, stays := next[player]; !stays {
			changes.Left = append(changes.Left, player)
		}
	}
	if !changes.Whole && !changes.Refresh && len(changes.Changed)+len(changes.Left) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	s.written = nil
	if s.config.Store.PutConnections(ctx, changes) != nil {
		return
	}
	s.written = next
	if changes.Whole || changes.Refresh {
		s.refreshedAt = time.Now()
	}
}

// Report stores a report, and calls done on the lobby's goroutine, which must be the caller's. The refusal is empty
// if the report was stored.
func (s *Sync) Report(report store.Report, done func(refusal string)) {
	if s == nil {
		done("this relay keeps no records, so it takes no reports")
		return
	}
	select {
	case s.reports <- waitingReport{report, time.Now().Add(queryTime), done}:
	default:
		done(unavailableText)
	}
}

func (s *Sync) storeReports(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-s.reports:
			refusal := s.storeReport(ctx, next)
			s.config.OnLobby(func() { next.done(refusal) })
		}
	}
}

func (s *Sync) storeReport(ctx context.Context, waiting waitingReport) (refusal string) {
	ctx, cancel := context.WithDeadline(ctx, waiting.deadline)
	defer cancel()
	err := s.config.Store.PutReport(ctx, waiting.report)
	if refused, ok := errors.AsType[store.ReportRefusalError](err); ok {
		return string(refused)
	}
	if err != nil { // its text may have the database's address
		s.config.Log.Warn("cannot store a report", "error", err)
		return unavailableText
	}
	s.config.Log.Info("a player has sent a report", "match", waiting.report.MatchID)
	return ""
}
