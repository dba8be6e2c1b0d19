// Package cluster is one relay's part in a service of several that share a database. It renews this relay's
// lease, keeps a list of the other relays, records which relay has each room and match, and takes turns at
// pairing the shared queue. For a relay on its own, it only asks the database whether a match has ended.
//
// A Cluster belongs to the lobby's goroutine, and none of its methods waits for the database. Each query runs
// on one of the cluster's own goroutines, which then has the lobby's goroutine call back with the answer.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	queryTime = 2 * time.Second
	// Queries about one room, match or player are made in order, by the same one of these goroutines.
	queryWorkers      = 4
	maxWaitingQueries = 2048
)

var errBusy = errors.New("too much work is waiting for the database")

// Config sets up a cluster.
type Config struct {
	// Store is nil for a relay that keeps nothing.
	Store *store.Store
	// Self has no Address for a relay on its own, which then takes no lease.
	Self store.Relay
	// JoinLater lets the relay start while the database is away.
	JoinLater bool
	// OnLobby runs a function on the lobby's goroutine, and waits for it.
	OnLobby func(func())
	Log     *slog.Logger
}

// Lobby is what a cluster needs of the lobby. Its methods are called on the lobby's goroutine.
type Lobby interface {
	// Status is what the other relays are told: how many more rooms this one can hold, and whether it is stopping.
	Status() (free int, draining bool)
	RelaysChanged()
	// Recovered follows a time in which the database may have forgotten this relay's rooms and queue entries.
	Recovered()
	// Waiting reports whether any of this relay's players is in the queue.
	Waiting() bool
	Paired(entryID string, invitation matchmaker.Invitation)
	// Notify tells a waiting player why another would not do.
	Notify(entryID, notice string)
}

// Cluster runs from Start until Stop.
type Cluster struct {
	config  Config
	lobby   Lobby
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	queries [queryWorkers]chan func()
	// joined is set once the rows of this relay's last process are gone. It belongs to whoever renews the lease.
	joined bool

	membership
}

// New returns a cluster that does nothing until Join and Start.
func New(config Config) *Cluster {
	c := &Cluster{config: config}
	c.ctx, c.stop = context.WithCancel(context.Background())
	for i := range c.queries {
		c.queries[i] = make(chan func(), maxWaitingQueries)
	}
	return c
}

// Join takes the lease, and waits for the database. Call it before the lobby's goroutine starts.
func (c *Cluster) Join(lobby Lobby) error {
	c.lobby = lobby
	if !c.Shared() {
		return nil
	}
	if err := c.renewLease(func(call func()) { call() }); !c.config.JoinLater {
		return err
	}
	return nil
}

// Start starts the cluster's goroutines.
func (c *Cluster) Start() {
	if c.Shared() {
		c.running.Go(func() { c.every(renewalSpacing, nil, func() { _ = c.renewLease(c.config.OnLobby) }) }) // it notes its own failure
		c.running.Go(c.pairUntilStopped)
	}
	for _, queries := range c.queries {
		c.running.Go(func() {
			for {
				select {
				case <-c.ctx.Done():
					return
				case query := <-queries:
					query()
				}
			}
		})
	}
}

// Stop gives the lease up. Do not call it on the lobby's goroutine.
func (c *Cluster) Stop() {
	c.stop()
	c.running.Wait()
	if c.Shared() {
		ctx, cancel := context.WithTimeout(context.Background(), queryTime)
		defer cancel()
		_ = c.config.Store.Retire(ctx, c.Name()) // or else the lease runs out
	}
}

// Shared reports whether this relay is part of a service.
func (c *Cluster) Shared() bool { return c.config.Self.Address != "" }

// Name is this relay's in the database.
func (c *Cluster) Name() string { return c.config.Self.Name }

// Address is this relay's, or empty if it is on its own.
func (c *Cluster) Address() string { return c.config.Self.Address }

func (c *Cluster) every(spacing time.Duration, wake <-chan struct{}, do func()) {
	ticker := time.NewTicker(spacing)
	defer ticker.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
		case <-wake:
		}
		do()
	}
}

type queryFunc func(context.Context, *store.Store) error

func (c *Cluster) query(work queryFunc) error {
	ctx, cancel := context.WithTimeout(c.ctx, queryTime)
	defer cancel()
	return work(ctx, c.config.Store)
}

// submit runs a query after any earlier one on that subject, and then calls done, if that is not nil.
func (c *Cluster) submit(subject string, work queryFunc, done func(error)) {
	run := func() {
		if err := c.query(work); done != nil {
			c.config.OnLobby(func() { done(err) })
		}
	}
	select {
	case c.queries[xxhash.Sum64String(subject)%queryWorkers] <- run:
	default:
		if done != nil {
			done(errBusy)
		}
	}
}
