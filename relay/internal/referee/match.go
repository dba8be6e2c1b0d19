// Package referee judges a match from the inputs that each player uploads, by simulating it.
// docs/referee.md has the rules. Match.decide, in verdict.go, applies those that end a match.
//
// A Match is a state machine: it takes the players' messages and a Sweep ten times a second, and gives
// messages and in the end a Verdict. It belongs to one goroutine. Only the game's own code runs elsewhere,
// on a goroutine for each batch of frames, so that a game that panics or hangs harms no other match.
package referee

import (
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
)

// SweepSpacing is how often a Match wants Sweep. Its clocks count sweeps, so that they stand still
// whenever the relay does.
const SweepSpacing = 100 * time.Millisecond

const (
	secondSweeps = int(time.Second / SweepSpacing)
	// stepSweeps is the deadline for one step of a game, or for making the game.
	stepSweeps = 5 * secondSweeps
	// batchSweeps is how long inputs gather before they are simulated, to spare a goroutine for each upload.
	batchSweeps    = 5
	maxBatchFrames = 4096
	// maxWaitingSums covers an opponent who uploads nothing until their forfeit.
	maxWaitingSums = 256
)

// bothPlayers is for ranging over.
var bothPlayers = [2]rollback.Player{0, 1}

func opponentOf(player rollback.Player) rollback.Player { return 1 - player }

// Match is one match, as its referee sees it.
type Match struct {
	Terms Terms
	// Opening is the match's replay before its first frame.
	Opening []byte
	Log     *inputlog.Log
	// Facts is nil until the opening has been read, a sweep or two after the start.
	Facts *Facts
	// Failure is why the referee was dismissed, if it was.
	Failure error
	// Verdict is set when the match is over, and nothing changes after it.
	Verdict *wire.Verdict
	// Tentative marks the verdict of a match that was resumed from a ticket, and whose other player never
	// came. The match may have ended elsewhere, so the verdict is not to be stored.
	Tentative bool
	// TimedOut marks a forfeit by the clock, which a stronger verdict from another relay replaces.
	TimedOut bool

	// refereed is false if the relay lacks the game, or the game has failed. The result is then the players' word.
	refereed bool
	sim      *simRunner
	// finishing is set while the simulation runs to the end of a decided match without the players.
	finishing bool
	// inputs is Log as of the present sweep.
	inputs     inputlog.Snapshot
	players    [2]playerState
	spectators spectatorSnapshot

	// sweeps is the present time. Each field below that ends in At is a value of it, or 0 for never.
	sweeps       int
	steps        int64 // the simulation's count at progressAt
	progressAt   int
	certainAt    int // the simulation's result became certain
	confirmingAt int // the simulation reached the end, or the players stopped short of it
	leftAt       int // the first player left, or with no referee gave a result
	outageAt     int // the last time that neither player had been heard for outageSweeps
}

// Facts are what a match's opening says.
type Facts struct {
	Period     time.Duration
	Modded     bool
	Characters [2]string
}

type playerState struct {
	outbox []wire.Message
	// supplied is set once the player is to get the opponent's inputs from the relay too.
	supplied bool
	arrived  bool // it has had its seat at this relay
	// takesPieces is set if it has wire.FeatureSnapshots.
	takesPieces bool
	heardAt     int
	// seatedSweeps counts those in which it was heard since it last took its seat, and askedSweeps those since
	// confirmingAt.
	seatedSweeps, askedSweeps int
	// uploaded counts the inputs that have come from the player itself.
	uploaded int32
	// checksums has its own after each multiple of wire.SumFrames, or 0.
	checksums  []uint64
	claim      *wire.End
	claimedAt  int
	resigned   bool
	resignedAt int
	// leftWaiting is set if it resigned while the opponent's forfeit clock was running.
	leftWaiting bool
	// leftAlone is set if it resigned a resumed match after waiting in vain for the opponent, whose clock does not run then.
	leftAlone bool

	dispute
	forfeitClock
	commitments
	requests
}

// New starts a match. With no opener it is recorded but not refereed.
func New(terms Terms, opening []byte, open Opener) *Match {
	sim := &simRunner{}
	sim.Start(func() error { return sim.open(opening, terms, open) })
	return &Match{Terms: terms, Opening: opening, Log: inputlog.New(terms.Started()), refereed: open != nil, sim: sim}
}

// Refereed reports whether the verdict will be the referee's own.
func (m *Match) Refereed() bool { return m.refereed }

// Supplied reports whether a player is to be sent the opponent's inputs.
func (m *Match) Supplied(player rollback.Player) bool { return m.players[player].supplied }

// Arrived reports whether a player has had its seat at this relay.
func (m *Match) Arrived(player rollback.Player) bool { return m.players[player].arrived }

// Resigned reports whether a player has given the match up.
func (m *Match) Resigned(player rollback.Player) bool { return m.players[player].resigned }

// Closing reports that a player has given up or the result is certain, so that a verdict is near.
func (m *Match) Closing() bool { return m.leftAt > 0 || m.certainAt > 0 }

// TakeMessages returns the messages for a player, and forgets them.
func (m *Match) TakeMessages(player rollback.Player) []wire.Message {
	messages := m.players[player].outbox
	m.players[player].outbox = nil
	return messages
}

func (p *playerState) send(message wire.Message) { p.outbox = append(p.outbox, message) }

// pair returns a player's state and the opponent's.
func (m *Match) pair(player rollback.Player) (own, opponent *playerState) {
	return &m.players[player], &m.players[opponentOf(player)]
}

func (m *Match) bothArrived() bool { return m.players[0].arrived && m.players[1].arrived }

// Seat notes that a player has its seat, at the start or on a Return.
func (m *Match) Seat(player rollback.Player, back wire.Return, features wire.Features) {
	p := &m.players[player]
	p.arrived, p.heardAt, p.seatedSweeps = true, m.sweeps, 0
	p.delivers, p.pending = features.Has(wire.FeatureEvidence), false
	p.takesPieces = features.Has(wire.FeatureSnapshots)
	p.outbox, p.sums, p.claim = nil, nil, nil
	p.base, p.baseState, p.agreed = 0, nil, back.Agreed
	p.needsRuling = p.needsRuling || back.Ruling < p.rulings
	p.rulings = max(p.rulings, back.Ruling)
	p.supplied = p.supplied || back.Fresh || p.rulings > 0
}

// Resign notes that a player will upload no more.
func (m *Match) Resign(player rollback.Player) {
	p, opponent := m.pair(player)
	if p.resigned || m.Verdict != nil {
		return
	}
	p.resigned, p.resignedAt = true, m.sweeps+1
	p.leftWaiting = opponent.running || opponent.resigned && !opponent.leftWaiting
	p.leftAlone = !opponent.arrived && m.sweeps > recoverySweeps
	opponent.supplied = opponent.supplied || m.refereed
	m.Log.Close(player)
	m.noteLeaving()
}

func (m *Match) noteLeaving() {
	if m.leftAt == 0 {
		m.leftAt = m.sweeps + 1
	}
}

// Message takes what a player says about its own side. An error is a breach of the protocol.
func (m *Match) Message(now time.Time, player rollback.Player, message wire.Message) error {
	switch p := &m.players[player]; {
	case m.Verdict != nil || m.finishing && m.refereed || p.resigned:
	case message.Evidence != nil && m.refereed:
		m.takeEvidence(now, player, message.Evidence)
	case message.Inputs != nil:
		p.uploaded = max(p.uploaded, message.Inputs.End())
		return m.Log.Append(now, player, message.Inputs)
	case message.Sum != nil:
		m.takeSum(player, message.Sum)
	case message.Appeal != nil && m.refereed:
		m.takeAppeal(player, message.Appeal)
	case message.End != nil:
		p.claim, p.claimedAt = message.End, m.sweeps
		if !m.refereed {
			m.noteLeaving()
		}
		if message.End.Outcome != rollback.OutcomeFinished {
			m.Resign(player)
		}
	}
	return nil
}

func (m *Match) takeSum(player rollback.Player, sum *wire.Sum) {
	if sum.Frames <= 0 || sum.Frames > m.Log.Snapshot()[player].Frames() {
		return
	}
	p := &m.players[player]
	p.recordChecksum(sum)
	if m.refereed && len(p.sums) < maxWaitingSums {
		p.sums = append(p.sums, *sum)
	}
}

// Sweep moves the match on. Heard says which players have been heard from since the last.
func (m *Match) Sweep(heard [2]bool) {
	m.sweeps++
	for player := range m.players {
		if heard[player] {
			m.players[player].heardAt = m.sweeps
		}
		if m.heard(&m.players[player]) {
			m.players[player].seatedSweeps++
		}
	}
	if m.Verdict != nil {
		return
	}
	m.inputs = m.Log.Snapshot()
	m.expireSnapshot()
	if m.Facts == nil {
		if !m.simIdle() {
			return
		}
		m.Facts = &Facts{Period: m.sim.period, Modded: m.sim.simulation.Modded, Characters: m.sim.simulation.Characters}
		if m.sim.large && slices.ContainsFunc(m.players[:], func(p playerState) bool { return p.arrived && !p.takesPieces }) {
			m.dismiss(errTooLargeForPlayer)
		}
	}
	if m.refereed && m.simIdle() {
		m.judge()
	} else if !m.refereed {
		m.decideUnrefereed()
	}
	if m.Verdict == nil && m.refereed && m.sweeps%secondSweeps == 0 {
		m.runClocks()
	}
}

// simIdle reports whether the simulation has results to look at. It dismisses one that has failed.
func (m *Match) simIdle() bool {
	if !m.sim.Busy() {
		if m.sim.Err() != nil {
			m.dismiss(m.sim.Err())
			return false
		}
		return true
	}
	if steps := m.sim.steps.Load(); steps != m.steps || m.sim.compressing.Load() {
		m.steps, m.progressAt = steps, m.sweeps
	} else if m.sweeps-m.progressAt > stepSweeps {
		m.dismiss(errors.New("a step of the game is past its deadline"))
	}
	return false
}

// dismiss lets the match go on without a referee.
func (m *Match) dismiss(cause error) {
	if m.Facts == nil {
		m.Facts = &Facts{}
	}
	if m.refereed {
		reason := unfitError("the relay's copy of the game has failed")
		errors.As(cause, &reason)
		for player := range m.players {
			p, dismissed := &m.players[player], &wire.Dismissed{}
			if p.takesPieces {
				dismissed.Reason = reason.Error()
			}
			p.send(wire.Message{Dismissed: dismissed})
		}
	}
	m.Failure, m.refereed, m.sim = cause, false, nil
}

// judge is one sweep's work while the simulation is idle.
func (m *Match) judge() {
	if m.finishing {
		m.closeAfterOutro()
		return
	}
	for _, player := range bothPlayers {
		m.checkCommitments(player)
		m.checkSums(player)
	}
	m.decide()
	if m.Verdict != nil || !m.refereed || m.finishing {
		return
	}
	for _, player := range bothPlayers {
		m.requestEvidence(player)
		if idle := m.sendRuling(player); !idle {
			return
		}
	}
	if idle := m.serveSpectators(); idle {
		m.simulateMore()
	}
}

func (m *Match) simulateMore() {
	sim := m.sim
	to := min(m.inputs.Complete(), sim.frames+maxBatchFrames)
	urgent := m.leftAt > 0 || m.players[0].claim != nil || m.players[1].claim != nil
	if to <= sim.frames || sim.ended || !urgent && m.sweeps-m.progressAt < batchSweeps {
		return
	}
	for player, inputs := range m.inputs {
		sim.batch[player] = inputs.Expand(sim.batch[player][:0], sim.frames, to)
	}
	m.runBatch()
}

func (m *Match) runBatch() {
	sim, limit := m.sim, m.Terms.Frames
	m.progressAt = m.sweeps
	sim.Start(func() error { return sim.run(limit) })
}
