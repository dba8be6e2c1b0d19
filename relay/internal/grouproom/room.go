// Package grouproom is the room of one group's match: who is in it, their chat, when the match starts, its past
// frames, its referee and its verdict. Package groupclock closes its frames. A room has one match, and stays a
// while after that for those who are fetching its replay.
//
// A Room and its Members belong to the lobby's goroutine. The clock and the referee's simulation each have one of their own.
package grouproom

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
)

const (
	// readyTime is how long a match that has enough players waits for the rest of the room to be ready.
	readyTime = 10 * time.Second
	// A room that is to move waits stopTime for its block to be whole, and then checkpointTime for that to reach its players.
	stopTime       = 2 * time.Second
	checkpointTime = 400 * time.Millisecond
)

// Records keeps what outlasts a match. Its methods do not wait.
type Records interface {
	// GroupRunning takes the row of a live match, at its start and when its players have changed.
	GroupRunning(row store.Group)
	// GroupEnded calls kept on the lobby's goroutine once a crash could not lose the result, if it ever is so.
	GroupEnded(record *Record, kept func())
}

// Config is what all the groups of a relay share.
type Config struct {
	// Relay names this one, if it is part of a service.
	Relay         string
	MaxSpectators int
	Signer        *token.Signer
	// Opener returns nil for a game that is not refereed.
	Opener    func(game string, rules int) referee.Opener
	NewWorker func() *gate.Worker
	Records   Records
	Log       *slog.Logger
}

// Phase is how far a room has got.
//
//	Waiting ── enough players are ready ──> Running ── the verdict ──> Ended
//
// A room that resumes a match starts at Running, unless the match had no whole block yet.
type Phase int

// The phases.
const (
	Waiting Phase = iota
	Running
	Ended
)

// Room is one room.
type Room struct {
	config      *Config
	ticket      token.GroupTicket
	terms       wire.GroupTerms
	termsDigest []byte
	// firstKnown is set once ticket.First is: by the referee, or else by the first member to open its game.
	firstKnown bool

	phase       Phase
	enoughSince time.Time // when enough players were ready to start, or zero
	stoppingAt  time.Time // when Stop was called, or zero
	stoppedAt   time.Time
	resumedAt   time.Time

	clock     *groupclock.Clock
	stopClock func()
	members   []*Member
	roster    roster
	history   history
	judge     judge
}

// New returns a room for a new match of that game.
func New(now time.Time, config *Config, code, game string, terms *wire.GroupTerms, queued bool) *Room {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	r := newRoom(config, terms)
	r.begin(now, token.GroupTicket{ID: hex.EncodeToString(id[:]), Date: now.Unix(), Code: code, Game: game, Queued: queued}, groupclock.Start{})
	return r
}

// Resume returns a room for the match of a genuine ticket, which goes on from the request's checkpoint if that is sound.
func Resume(now time.Time, config *Config, ticket token.GroupTicket, enter *wire.GroupEnter) *Room {
	r := newRoom(config, enter.Terms)
	checkpoint, _ := r.readCheckpoint(&ticket, enter)
	r.resume(now, ticket, checkpoint, enter.Blocks)
	return r
}

func newRoom(config *Config, terms *wire.GroupTerms) *Room {
	return &Room{config: config, terms: *terms, termsDigest: token.TermsDigest(terms), stopClock: func() {}}
}

// TakeLater starts the match anew from a request's checkpoint, if that is beyond all that this relay has closed.
// So of the players who come back to a resumed match, the one who had got furthest decides where it goes on.
func (r *Room) TakeLater(now time.Time, ticket token.GroupTicket, enter *wire.GroupEnter) {
	r.takeProgress()
	checkpoint, sound := r.readCheckpoint(&ticket, enter)
	if !sound || checkpoint.Blocks <= r.history.blocks || r.phase == Ended || r.Stopping() {
		return
	}
	r.resume(now, ticket, checkpoint, enter.Blocks)
	for _, m := range slices.Clone(r.members) {
		m.resumed(now)
	}
}

func (r *Room) resume(now time.Time, ticket token.GroupTicket, checkpoint token.Checkpoint, last *wire.GroupBlocks) {
	start := groupclock.Start{Blocks: checkpoint.Blocks, Bytes: checkpoint.Bytes, Resumed: true}
	for owner := range slices.Chunk(checkpoint.Owners, len(groupclock.Owner{})) {
		start.Owners = append(start.Owners, groupclock.Owner(owner))
	}
	r.firstKnown, r.resumedAt = true, now
	r.begin(now, ticket, start)
	if checkpoint.Blocks > 0 {
		r.phase = Running
		r.resumeHistory(now, checkpoint, last)
	}
	r.config.Log.Info("group taken up", "match", ticket.ID, "game", ticket.Game, "frames", checkpoint.Blocks*wire.BlockFrames)
}

// begin starts an epoch, with a clock and a referee of its own.
func (r *Room) begin(now time.Time, ticket token.GroupTicket, start groupclock.Start) {
	var random [4]byte
	_, _ = rand.Read(random[:]) // never fails
	ticket.Epochs = slices.DeleteFunc(ticket.Epochs, func(epoch wire.Epoch) bool { return epoch.Blocks > start.Blocks })
	ticket.Epochs = append(ticket.Epochs[max(len(ticket.Epochs)+1-wire.MaxEpochs, 0):], wire.Epoch{ID: binary.LittleEndian.Uint32(random[:]), Blocks: start.Blocks})
	ticket.Relay = r.config.Relay
	r.ticket, r.phase, r.history = ticket, Waiting, history{}
	r.stopClock()
	r.clock = groupclock.New(now, r.terms, start)
	r.stopClock = r.clock.Run(r.config.NewWorker())
	r.openReferee(now)
}

// ID is the match's.
func (r *Room) ID() string { return r.ticket.ID }

// Code is the one that the room was made with.
func (r *Room) Code() string { return r.ticket.Code }

// Phase is the room's present one.
func (r *Room) Phase() Phase { return r.phase }

// Queued reports that the queue made the room.
func (r *Room) Queued() bool { return r.ticket.Queued }

// Members returns those who are in the room.
func (r *Room) Members() []*Member { return slices.Clone(r.members) }

// Unused reports that the room can be closed.
func (r *Room) Unused(now time.Time) bool {
	switch r.phase {
	case Waiting:
		return len(r.members) == 0
	case Ended:
		return len(r.members) == 0 && now.Sub(r.judge.endedAt) > wire.RejoinTime
	case Running:
	}
	return false
}

// Close stops the clock, and takes every member out without a word.
func (r *Room) Close() {
	r.stopClock()
	for _, m := range r.Members() {
		m.Leave()
	}
}

// Sweep moves the room on in time. Call it every referee.SweepSpacing.
func (r *Room) Sweep(now time.Time) {
	r.sweepReferee(now)
	r.sendCheckpoint() // a sweep after its block, so that it can have the referee's checksum
	r.takeProgress()
	r.updateRoster(now)
	if r.phase == Waiting {
		r.startIfReady(now)
	}
	if r.phase == Running {
		r.fetchPast(now)
		r.judgeMatch(now)
	}
	if r.Stopping() && r.stoppedAt.IsZero() && (r.history.stopped || now.Sub(r.stoppingAt) > stopTime) {
		r.stoppedAt = now
	}
	r.sendVerdictIfKept(now)
	for _, m := range r.Members() {
		m.update(now)
	}
}

func (r *Room) startIfReady(now time.Time) {
	ready, taken := 0, 0
	for _, seat := range r.roster.seats {
		if seat.Ready && seat.Active {
			ready++
		}
		if seat.Owner != (groupclock.Owner{}) {
			taken++
		}
	}
	if ready < max(r.terms.MinPlayers, 1) || r.clock.Returning() || r.Stopping() {
		r.enoughSince = time.Time{}
		return
	}
	if r.enoughSince.IsZero() {
		r.enoughSince = now
	}
	if ready < taken && now.Sub(r.enoughSince) < readyTime {
		return
	}
	r.phase, r.roster.changed = Running, true
	r.clock.Begin(now)
	r.takeProgress()
	r.config.Log.Info("group began", "match", r.ticket.ID, "game", r.ticket.Game, "players", ready)
	for _, m := range r.Members() {
		m.started(now)
	}
}

// Stop prepares the room to be handed to another relay, which it can be once Stopped.
func (r *Room) Stop(now time.Time) {
	if !r.Stopping() {
		r.stoppingAt = now
		r.clock.StopAfterBlock()
	}
}

// Stopping reports that Stop has been called.
func (r *Room) Stopping() bool { return !r.stoppingAt.IsZero() }

// Stopped reports that the players have all that another relay needs to resume the match.
func (r *Room) Stopped(now time.Time) bool {
	return !r.stoppedAt.IsZero() && now.Sub(r.stoppedAt) >= checkpointTime
}
