// Package desync finds out where two players' states parted, for a developer's report. The session
// has repaired the desync already, and play goes on meanwhile.
//
// Each side sends its checksums. Both then find the same first frame that differs, send the checksums of the
// blocks of their state after it, answer with the blocks that differ, and compare the two states field by field.
// To an opponent of the first release the state goes whole. The opponent's state is never loaded.
//
// Concurrency: a [Tracker] belongs to the game's goroutine. It has no goroutine, lock, socket or clock.
package desync

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// evidenceTime is how long the opponent's checksums and state are waited for.
const evidenceTime = 15 * time.Second

// Finding is what was found of one desync. netplay.DesyncReport describes the fields.
type Finding struct {
	Number      int
	Frame       rollback.Frame
	Differences []rollback.Difference
}

// phase is what an investigation waits for:
//
//	awaitingSession --our session reports it--> awaitingSums --theirs--> awaitingState --theirs--> complete
//
// Sums with no differing frame lead straight to complete. The opponent's evidence may come early, and is kept.
type phase int

const (
	awaitingSession phase = iota
	awaitingSums
	awaitingState
	complete
)

type investigation struct {
	phase       phase
	finding     Finding
	deadline    time.Duration
	ours        *rollback.Desync
	ourState    []byte // after the first frame that differs
	theirSums   *wire.Sums
	theirBlocks *wire.Blocks
	answered    bool // we have sent our State
	theirState  *wire.State
}

// Tracker investigates the desyncs of one match.
type Tracker struct {
	game        rollback.Game
	match       int
	post        func(wire.Message)
	takesBlocks func() bool
	reported    int // how many desyncs the session has had
	open        []*investigation
}

// NewTracker returns a tracker for the match with that number, which has had some desyncs already if
// we are rejoining it. It calls post with each message for the opponent, and takesBlocks to learn whether
// that has wire.FeatureSnapshots.
func NewTracker(game rollback.Game, match, desyncs int, post func(wire.Message), takesBlocks func() bool) *Tracker {
	return &Tracker{game: game, match: match, reported: desyncs, post: post, takesBlocks: takesBlocks}
}

// Update takes the session's events, and the opponent's Sums, Blocks and State messages.
func (t *Tracker) Update(now time.Duration, events []rollback.Event, evidence []wire.Message) {
	for _, event := range events {
		if event.Kind == rollback.Desynced {
			t.begin(now, event.Desync)
		}
	}
	for _, message := range evidence {
		switch {
		case message.Sums != nil:
			t.find(message.Sums.Desync).theirSums = message.Sums
		case message.Blocks != nil:
			t.find(message.Blocks.Desync).theirBlocks = message.Blocks
		default:
			t.find(message.State.Desync).theirState = message.State
		}
	}
	for _, inv := range t.open {
		t.advance(inv)
	}
}

// find returns the investigation with that number. A new one is kept only for the desync that the
// session will report next, which bounds what an opponent can make us hold.
func (t *Tracker) find(number int) *investigation {
	if at := slices.IndexFunc(t.open, func(inv *investigation) bool { return inv.finding.Number == number }); at >= 0 {
		return t.open[at]
	}
	inv := &investigation{finding: Finding{Number: number, Frame: -1}}
	if number == t.reported+1 {
		t.open = append(t.open, inv)
	}
	return inv
}

func (t *Tracker) begin(now time.Duration, ours *rollback.Desync) {
	inv := t.find(ours.Number)
	inv.phase, inv.ours, inv.deadline = awaitingSums, ours, now+evidenceTime
	t.reported = ours.Number
	t.post(wire.Message{Sums: &wire.Sums{Match: t.match, Desync: ours.Number, First: int32(ours.First), Checksums: ours.Checksums}})
}

// advance takes an investigation as far as the evidence allows.
func (t *Tracker) advance(inv *investigation) {
	if inv.phase == awaitingSums && inv.theirSums != nil {
		inv.finding.Frame = firstDifference(inv.ours, inv.theirSums)
		if inv.finding.Frame < 0 {
			inv.phase = complete
			return
		}
		inv.ourState = inv.ours.State(inv.finding.Frame)
		t.postState(inv)
		inv.phase = awaitingState
	}
	if inv.phase == awaitingState && inv.theirBlocks != nil && !inv.answered {
		t.post(wire.Message{State: &wire.State{Match: t.match, Desync: inv.finding.Number, Changes: changesFrom(inv.theirBlocks, inv.ourState)}})
		inv.answered = true
	}
	if inv.phase == awaitingState && inv.theirState != nil {
		theirs := inv.theirState.Snapshot
		if changes := inv.theirState.Changes; changes != nil {
			theirs = apply(changes, inv.ourState)
		}
		if len(theirs) > 0 {
			inv.finding.Differences = rollback.Diff(t.game, inv.ourState, theirs)
		}
		inv.phase = complete
	}
}

// postState sends an empty State if ours is too large for the opponent.
func (t *Tracker) postState(inv *investigation) {
	if t.takesBlocks() && len(inv.ourState) <= wire.MaxSnapshotBytes {
		blocks := describe(inv.ourState)
		blocks.Match, blocks.Desync = t.match, inv.finding.Number
		t.post(wire.Message{Blocks: blocks})
		return
	}
	state := &wire.State{Match: t.match, Desync: inv.finding.Number}
	if len(inv.ourState) <= wire.MaxStateBytes {
		state.Snapshot = inv.ourState
	}
	t.post(wire.Message{State: state})
	inv.answered = true
}

// firstDifference passes over a checksum of 0, which a sparse game has for most frames.
func firstDifference(ours *rollback.Desync, theirs *wire.Sums) rollback.Frame {
	for i, checksum := range ours.Checksums {
		frame := ours.First + rollback.Frame(i)
		at := int64(frame) - int64(theirs.First)
		if checksum == 0 || at < 0 || at >= int64(len(theirs.Checksums)) {
			continue
		}
		if other := theirs.Checksums[at]; other != 0 && other != checksum {
			return frame
		}
	}
	return -1
}

// Take removes and returns a finding that is complete, or as complete as it will get because time is
// up or the opponent is gone.
func (t *Tracker) Take(now time.Duration, opponentGone bool) (Finding, bool) {
	for i, inv := range t.open {
		if inv.phase == complete || inv.phase != awaitingSession && (opponentGone || now >= inv.deadline) {
			t.open = slices.Delete(t.open, i, i+1)
			return inv.finding, true
		}
	}
	return Finding{}, false
}

// Pending reports whether a desync of our session's has yet to be taken.
func (t *Tracker) Pending() bool {
	return slices.ContainsFunc(t.open, func(inv *investigation) bool { return inv.phase != awaitingSession })
}
