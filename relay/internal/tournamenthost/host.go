// Package tournamenthost runs tournaments at one relay. It keeps a copy of the current ones, sends each follower the
// changes, says who may sit in a set's room, and times no-shows.
//
// The database has the only true state, and the store counts each verdict there. So a host has nothing to lose in a
// crash, and the hosts of a service need not know of each other.
//
// A Host belongs to the lobby's goroutine, and never waits. One goroutine of its own makes its queries, in order, and
// has the lobby's goroutine call back with each answer.
package tournamenthost

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// The database is read every pollSpacing while a tournament runs or anyone follows one, and otherwise every idleSpacing.
	pollSpacing = 250 * time.Millisecond
	idleSpacing = 10 * time.Second
	queryTime   = 3 * time.Second
	maxQueries  = 1024
)

var errBusy = errors.New("too much work is waiting for the database")

// Config sets up a host.
type Config struct {
	// Store is nil for a relay that keeps nothing, and so has no tournaments.
	Store *store.Store
	// OnLobby runs a function on the lobby's goroutine, and waits for it.
	OnLobby func(func())
	Log     *slog.Logger
}

// Lobby is what a host needs of the lobby.
type Lobby interface {
	// CanSeat reports that a player who came now could play, and have the result stored.
	CanSeat() bool
	// Presence describes the room with that code at this relay.
	Presence(now time.Time, code string) Presence
	// ClaimRoom makes a code this relay's unless another has it, and ReleaseRoom frees it unless it is in use.
	ClaimRoom(code string, done func(ours bool))
	ReleaseRoom(code string)
	// Referees, unlike the rest, is called on the host's goroutine.
	Referees(game string, rules int) bool
	KeyBanned(key [32]byte) bool
}

// Host runs from Start until Stop.
type Host struct {
	config  Config
	lobby   Lobby
	stop    context.CancelFunc
	running sync.WaitGroup
	queries chan func(context.Context)

	current map[string]*snapshot
	listed  []store.ListedTournament
	// polledAt is when the last poll of a Sweep began, and readAt when the last began that has succeeded.
	polledAt, readAt time.Time
	polling          bool

	followers map[Client]*follower
	clocks    map[wire.SetRoom]*clock
	sweptAt   time.Time
}

// snapshot is one revision of a tournament, and never changes.
type snapshot struct {
	store.Tournament
	view tournament.View
	// numbers and calls are by entrant's key.
	numbers map[bracket.Key]int
	calls   map[bracket.Key]wire.SetRoom
}

func newSnapshot(t store.Tournament) *snapshot {
	s := &snapshot{Tournament: t, view: t.View(), numbers: map[bracket.Key]int{}, calls: map[bracket.Key]wire.SetRoom{}}
	for i, entrant := range t.Entrants {
		s.numbers[entrant.Key] = i + 1
	}
	for _, room := range t.Calls() {
		for _, key := range t.Keys(t.Set(room.Set)) {
			s.calls[key] = room
		}
	}
	return s
}

// New returns a host that does nothing until Start.
func New(config Config, lobby Lobby) *Host {
	return &Host{
		config: config, lobby: lobby, queries: make(chan func(context.Context), maxQueries),
		current: map[string]*snapshot{}, followers: map[Client]*follower{}, clocks: map[wire.SetRoom]*clock{},
	}
}

// Start starts the host's goroutine.
func (h *Host) Start() {
	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	h.running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case query := <-h.queries:
				limited, cancel := context.WithTimeout(ctx, queryTime)
				query(limited)
				cancel()
			}
		}
	})
}

// Stop ends it. Do not call it on the lobby's goroutine.
func (h *Host) Stop() {
	h.stop()
	h.running.Wait()
}

// submit runs work on the host's goroutine, and then done on the lobby's.
func (h *Host) submit(work func(context.Context) error, done func(error)) {
	select {
	case h.queries <- func(ctx context.Context) {
		err := work(ctx)
		h.config.OnLobby(func() { done(err) })
	}:
	default:
		done(errBusy)
	}
}

// load runs a query that gives a tournament, and makes that the current copy.
func (h *Host) load(query func(context.Context) (store.Tournament, error), done func(error)) {
	var loaded *snapshot
	h.submit(func(ctx context.Context) error {
		t, err := query(ctx)
		if err == nil {
			loaded = newSnapshot(t)
		}
		return err
	}, func(err error) {
		if err == nil {
			h.adopt(loaded)
		}
		done(err)
	})
}

func (h *Host) change(id string, change func(*bracket.Tournament) error, done func(error)) {
	h.load(func(ctx context.Context) (store.Tournament, error) {
		return h.config.Store.ChangeTournament(ctx, id, change)
	}, done)
}

func (h *Host) adopt(next *snapshot) {
	last := h.current[next.ID]
	if last != nil && last.Revision == next.Revision {
		return
	}
	h.current[next.ID] = next
	if last != nil && last.State != next.State {
		h.config.Log.Info("tournament "+string(next.State), "tournament", next.ID, "entrants", len(next.Entrants))
	}
}

// poll reads the list of current tournaments, and those of them that have changed.
func (h *Host) poll(done func(error)) {
	revisions := map[string]int64{}
	for _, f := range h.followers {
		revisions[f.id] = -1 // none is that old
	}
	for id, known := range h.current {
		revisions[id] = known.Revision
	}
	began := time.Now()
	var listed []store.ListedTournament
	var changed []*snapshot
	h.submit(func(ctx context.Context) (err error) {
		listed, changed, err = h.readChanges(ctx, revisions)
		return err
	}, func(err error) {
		if err == nil {
			h.readAt = began
			h.takeChanges(listed, changed)
		}
		done(err)
	})
}

func (h *Host) readChanges(ctx context.Context, revisions map[string]int64) (listed []store.ListedTournament, changed []*snapshot, err error) {
	listed, err = h.config.Store.CurrentTournaments(ctx)
	for _, line := range listed {
		// One that is over is read only if it is in memory, or someone follows it.
		if known := revisions[line.ID]; known == line.Revision || known == 0 && line.State.Over() {
			continue
		}
		t, err := h.config.Store.Tournament(ctx, line.ID)
		if errors.Is(err, store.ErrUnreadable) || errors.Is(err, store.ErrNotFound) {
			continue // it must not stop the others, and whoever asks for it is told
		}
		if err != nil {
			return nil, nil, err
		}
		changed = append(changed, newSnapshot(t))
	}
	return listed, changed, err
}

func (h *Host) takeChanges(listed []store.ListedTournament, changed []*snapshot) {
	h.listed = listed
	for _, next := range changed {
		h.adopt(next)
	}
	h.updateFollowers(time.Now()) // before an old tournament is dropped, for which one may be waiting
	kept := make(map[string]*snapshot, len(h.current))
	for _, line := range listed {
		if known := h.current[line.ID]; known != nil {
			kept[line.ID] = known
		}
	}
	h.current = kept
}

// Refresh has the next Sweep read the database.
func (h *Host) Refresh() { h.polledAt = time.Time{} }

// Sweep moves everything on in time. Call it about ten times a second. With slow, it also looks for banned entrants.
func (h *Host) Sweep(now time.Time, slow bool) {
	if h.config.Store == nil {
		return
	}
	spacing := idleSpacing
	if len(h.clocks) > 0 || len(h.followers) > 0 {
		spacing = pollSpacing
	}
	if !h.polling && now.Sub(h.polledAt) >= spacing {
		h.polling, h.polledAt = true, now
		h.poll(func(error) { h.polling = false }) // a failure holds the clocks, and the dbwriter logs it
	}
	h.sweepClocks(now)
	h.updateFollowers(now)
	if slow {
		h.disqualifyBanned()
	}
}

func (h *Host) disqualifyBanned() {
	for id, s := range h.current {
		for _, entrant := range s.Entrants {
			if !s.State.Over() && !entrant.Status.Left() && h.lobby.KeyBanned(entrant.Key) {
				h.change(id, func(t *bracket.Tournament) error { return t.Disqualify(entrant.Key) }, func(error) {}) // or else the next sweep does
			}
		}
	}
}

// Seat returns the side that a player has in a room, or 0 unless the player is called to it.
func (h *Host) Seat(room wire.SetRoom, key bracket.Key, hello *wire.Hello) (side int) {
	s := h.current[room.Tournament]
	if c := h.clocks[room]; s == nil || s.calls[key] != room || c != nil && c.played || checkGame(s.Settings, hello) != nil {
		return 0
	}
	if s.Keys(s.Set(room.Set))[0] == key {
		return 1
	}
	return 2
}

// CalledOff reports that a match in the room would no longer count.
func (h *Host) CalledOff(room wire.SetRoom) bool {
	s := h.current[room.Tournament]
	if s == nil {
		return false
	}
	set := s.Set(room.Set)
	return s.State == tournament.Cancelled || set != nil && (room.Call < set.FirstCall || set.Decided() && room.Call <= set.Call)
}

func checkGame(s bracket.Settings, hello *wire.Hello) error {
	wanted := &wire.Hello{Game: s.Game, Rules: s.Rules, Features: wire.KnownFeatures()}
	if difference := hello.Difference(wanted, "the tournament's"); difference != "" {
		return bracket.Refuse("you cannot play in this tournament: %s", difference)
	}
	return nil
}
