// Package service is a relay's part in several that share a database: its lease, its view of the
// others, and the questions that its lobby asks of the database without waiting for the answers.
//
// The relay's lock guards a Service. Its methods are called, and call back, with that held.
package service

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	beatSpacing = 500 * time.Millisecond
	// lease is how long a dead relay's matches wait for another.
	lease = 2500 * time.Millisecond
	// A relay that has not been seen to beat for freshTime is sent no one.
	freshTime = 1200 * time.Millisecond
	// settleBeats lets every relay renew its lease after the database was away, before any takes what
	// seems to have no owner.
	settleBeats = 4

	queryTime = 2 * time.Second
	// Work for one room or player is done in order, in one of these lanes.
	lanes       = 4
	maxLaneWork = 2048
)

var errBusy = errors.New("too much work is waiting for the database")

// Config sets up a service.
type Config struct {
	Store *store.Store
	Lock  sync.Locker
	Log   *slog.Logger
	// Self has no Address for a relay on its own, which then takes no lease.
	Self store.Relay
}

// Lobby is what a service serves.
type Lobby interface {
	// Status gives how many more rooms it can hold.
	Status() (free int, draining bool)
	// Changed follows a change in the list of relays, and Recovered a time in which the database may
	// have forgotten this one.
	Changed()
	Recovered()
	// Waiting reports whether any of its players is in the queue.
	Waiting() bool
	Paired(ticketID string, invitation Invitation)
	Noted(ticketID, notice string)
}

// Service is running until Stop.
type Service struct {
	config  Config
	lobby   Lobby
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	lanes   [lanes]chan func()

	relays    []peer
	listed    []string
	unsettled int // beats that must succeed before the database is trusted again
	beatAt    time.Time
	err       error
}

type peer struct {
	store.Relay
	beatAt time.Time // when we first saw its latest beat
}

// New returns a service that does nothing until Start.
func New(config Config) *Service {
	s := &Service{config: config}
	s.ctx, s.stop = context.WithCancel(context.Background())
	for i := range s.lanes {
		s.lanes[i] = make(chan func(), maxLaneWork)
	}
	return s
}

// Start takes the lease. The lock is not held.
func (s *Service) Start(lobby Lobby) error {
	s.lobby = lobby
	if s.Shared() {
		if err := s.query(func(ctx context.Context, db *store.Store) error { return db.Retire(ctx, s.Name()) }); err != nil {
			return err
		}
		if err := s.beat(); err != nil {
			return err
		}
		wake := make(chan struct{}, 1)
		s.workers.Go(func() { s.every(beatSpacing, nil, func() { _ = s.beat() }) }) // beat notes its own failure
		s.workers.Go(func() { s.every(SearchSpacing, wake, s.search) })
		s.workers.Go(func() {
			s.config.Store.Listen(s.ctx, func() {
				select {
				case wake <- struct{}{}:
				default:
				}
			})
		})
	}
	for _, lane := range s.lanes {
		s.workers.Go(func() {
			for {
				select {
				case <-s.ctx.Done():
					return
				case work := <-lane:
					work()
				}
			}
		})
	}
	return nil
}

// Stop gives the lease up. The lock is not held.
func (s *Service) Stop() {
	s.stop()
	s.workers.Wait()
	if s.Shared() {
		ctx, cancel := context.WithTimeout(context.Background(), queryTime)
		defer cancel()
		_ = s.config.Store.Retire(ctx, s.Name()) // or else the lease runs out
	}
}

func (s *Service) every(spacing time.Duration, wake <-chan struct{}, do func()) {
	ticker := time.NewTicker(spacing)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		case <-wake:
		}
		do()
	}
}

func (s *Service) locked(do func()) {
	s.config.Lock.Lock()
	defer s.config.Lock.Unlock()
	do()
}

func (s *Service) query(work func(context.Context, *store.Store) error) error {
	ctx, cancel := context.WithTimeout(s.ctx, queryTime)
	defer cancel()
	return work(ctx, s.config.Store)
}

// Do runs work without the lock, after any earlier work on that subject, and then done with it.
func (s *Service) Do(subject string, work func(context.Context, *store.Store) error, done func(error)) {
	select {
	case s.lanes[xxhash.Sum64String(subject)%lanes] <- func() {
		err := s.query(work)
		s.locked(func() { done(err) })
	}:
	default:
		done(errBusy)
	}
}

// Unless is for the start of a Do's work: it looks at the lobby, after all earlier work is done.
func (s *Service) Unless(skip func() bool) (run bool) {
	s.locked(func() { run = !skip() })
	return run
}

func (s *Service) beat() error {
	self := s.config.Self
	s.locked(func() { self.Free, self.Draining = s.lobby.Status() })
	var relays []store.Relay
	err := s.query(func(ctx context.Context, db *store.Store) (err error) {
		relays, err = db.Heartbeat(ctx, self, lease)
		return err
	})
	s.locked(func() {
		now := time.Now()
		if err == nil && !s.beatAt.IsZero() && now.Sub(s.beatAt) > lease {
			s.fail(errors.New("the lease ran out"))
		}
		if err != nil {
			s.fail(err)
			return
		}
		s.beatAt = now
		s.see(now, relays)
	})
	return err
}

func (s *Service) fail(err error) {
	if s.err == nil && s.ctx.Err() == nil {
		s.config.Log.Error("the service's database is away; running matches go on", "error", err)
	}
	s.err, s.unsettled = err, settleBeats
}

func (s *Service) see(now time.Time, relays []store.Relay) {
	if s.unsettled = max(s.unsettled-1, 0); s.unsettled > 0 {
		return
	}
	var peers []peer
	var listed []string
	for _, relay := range relays[:min(len(relays), wire.MaxRelays)] {
		seen := peer{relay, now}
		if known := s.peer(relay.Name); known != nil && known.Beat == relay.Beat {
			seen.beatAt = known.beatAt
		}
		if peers = append(peers, seen); relay.Name != s.Name() && len(listed) < wire.MaxRelays-1 {
			listed = append(listed, relay.Address)
		}
	}
	if s.relays = peers; !slices.Equal(listed, s.listed) {
		s.listed = listed
		s.lobby.Changed()
	}
	if s.err != nil {
		s.err = nil
		s.config.Log.Info("the service's database is back")
		s.lobby.Recovered()
	}
}

func (s *Service) peer(name string) *peer {
	if at := slices.IndexFunc(s.relays, func(p peer) bool { return p.Name == name }); at >= 0 {
		return &s.relays[at]
	}
	return nil
}

// Shared reports whether there may be other relays. A nil service has none.
func (s *Service) Shared() bool { return s != nil && s.config.Self.Address != "" }

// Name is this relay's in the database.
func (s *Service) Name() string { return s.config.Self.Name }

// Address is this relay's, or empty if it is on its own.
func (s *Service) Address() string {
	if s == nil {
		return ""
	}
	return s.config.Self.Address
}

// Err is set while the database is away.
func (s *Service) Err() error { return s.err }

// List is what clients are told.
func (s *Service) List() *wire.Service { return &wire.Service{Self: s.Address(), Others: s.listed} }

// Announced reports that the others can see that this relay is draining.
func (s *Service) Announced() bool { self := s.peer(s.Name()); return self != nil && self.Draining }

// Find returns the address of a relay that shows signs of life.
func (s *Service) Find(name string) (address string, alive bool) {
	if p := s.peer(name); p != nil {
		return p.Address, time.Since(p.beatAt) < freshTime
	}
	return "", false
}

// NameOf is the inverse of Find.
func (s *Service) NameOf(address string) string {
	for _, p := range s.relays {
		if p.Address == address {
			return p.Name
		}
	}
	return ""
}

// Places returns the addresses of the relays that can take a match.
func (s *Service) Places() (addresses []string) {
	for _, p := range s.relays {
		if s.err == nil && p.Free > 0 && !p.Draining && time.Since(p.beatAt) < freshTime {
			addresses = append(addresses, p.Address)
		}
	}
	return addresses
}
