// Package referee judges a match from the inputs that each player uploads, by simulating it. Sides are
// 0 and 1 here. A Case has no lock of its own.
package referee

import (
	"errors"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/tape"
	"github.com/backstep/backstep/rollback"
)

// SweepSpacing is how often a Case wants Sweep. Its clocks count sweeps, so that they stand still
// whenever the relay does.
const SweepSpacing = 100 * time.Millisecond

const (
	secondSweeps = int(time.Second / SweepSpacing)
	// stepSweeps is the deadline for one step of a game, or for making one.
	stepSweeps = 5 * secondSweeps
	// batchSweeps spares the relay a goroutine for each upload.
	batchSweeps    = 5
	maxBatchFrames = 4096
	// maxWaitingSums covers an opponent who uploads nothing until their forfeit.
	maxWaitingSums = 256
)

// Terms are what is fixed when a match begins. Players hold them in a ticket, from which any relay with
// the same key can take the match up, so later releases must read them.
type Terms struct {
	ID   string `json:"id"`
	Date int64  `json:"date"`
	// Number is the players' own for the match, and Pairing that of their connection.
	Number  int `json:"number"`
	Pairing int `json:"pairing"`
	// Relay names the one of a service at which it began.
	Relay string `json:"relay,omitempty"`
	// Code is empty for a match that the queue made.
	Code   string `json:"code,omitempty"`
	Ranked bool   `json:"ranked,omitempty"`
	Game   string `json:"game"`
	Rules  int    `json:"rules"`
	// Opening is set in a ticket: the SHA-256 of the opening as its holder encoded it.
	Opening []byte   `json:"opening"`
	State   uint64   `json:"state,string"`
	Frames  int32    `json:"frames,omitempty"`
	Parties [2]Party `json:"parties"`
}

// Party is one of the players.
type Party struct {
	Key        []byte `json:"key"`
	SigningKey []byte `json:"signing_key"`
	Name       string `json:"name"`
	// Wins is their score in the room beforehand.
	Wins int `json:"wins,omitempty"`
}

// Case is one match.
type Case struct {
	Terms   Terms
	Opening []byte
	Tape    tape.Tape
	// Facts are known once the opening has been read, a sweep or two after the start.
	Facts *Facts
	// Failure is why the referee was dismissed, if it was.
	Failure error
	// Verdict is set when the match is over, and nothing changes after it.
	Verdict *wire.Verdict
	// Disowned marks a match that was taken up from a ticket, and whose other player never came. It may
	// have ended elsewhere, so its verdict is not to be stored.
	Disowned bool

	bench   *bench // nil unless it is refereed
	opening *bench
	sides   [2]side

	sweeps          int
	launchedAt      int
	steps           int64
	endedAt, leftAt int
	blackoutAt      int
}

// Facts are what a match's opening says.
type Facts struct {
	Period     time.Duration
	Modded     bool
	Characters [2]string
}

type side struct {
	outbox   []wire.Message
	supplied bool
	arrived  bool // it has had its seat at this relay
	heardAt  int
	words    []uint64 // its checksum after each multiple of wire.SumFrames, or 0
	claim    *wire.End
	resigned bool
	// excused is set if it resigned while the other was behind with its inputs.
	excused bool

	dispute
	clock
}

// New starts a case. With no opener it is recorded but not refereed.
func New(terms Terms, opening []byte, open Opener) *Case {
	c := &Case{Terms: terms, Opening: opening, Tape: tape.Tape{Since: time.Unix(terms.Date, 0)}, opening: &bench{}}
	b := c.opening
	if open != nil {
		c.bench = b
	}
	b.start(func() error { return b.open(opening, terms, open) })
	return c
}

// Refereed reports whether the verdict will be the referee's own.
func (c *Case) Refereed() bool { return c.bench != nil }

// Supplied reports whether a side is to be sent the other's inputs.
func (c *Case) Supplied(side int) bool { return c.sides[side].supplied }

// Arrived reports whether a side has had its seat at this relay.
func (c *Case) Arrived(side int) bool { return c.sides[side].arrived }

// Resigned reports whether a side has given the match up.
func (c *Case) Resigned(side int) bool { return c.sides[side].resigned }

// Closing reports that a player has given up or claimed the end, so that a verdict is near.
func (c *Case) Closing() bool { return c.leftAt > 0 || c.endedAt > 0 }

// Take returns the messages for a side, and forgets them.
func (c *Case) Take(side int) (messages []wire.Message) {
	messages, c.sides[side].outbox = c.sides[side].outbox, nil
	return messages
}

func (s *side) tell(message wire.Message) { s.outbox = append(s.outbox, message) }

// Seat notes that a player has its seat, at the start or on a Return.
func (c *Case) Seat(side int, back wire.Return) {
	s := &c.sides[side]
	s.arrived, s.heardAt, s.outbox, s.sums, s.claim = true, c.sweeps, nil, nil, nil
	s.base, s.baseState, s.agreed = 0, nil, back.Agreed
	s.owed = s.owed || back.Ruling < s.rulings
	s.rulings = max(s.rulings, back.Ruling)
	s.supplied = s.supplied || back.Fresh || s.rulings > 0
}

// Resign notes that a player will upload no more.
func (c *Case) Resign(side int) {
	if s, other := &c.sides[side], &c.sides[1-side]; !s.resigned && c.Verdict == nil {
		s.resigned, s.excused, other.supplied = true, other.short || other.resigned && !other.excused, other.supplied || c.Refereed()
		c.noteLeaving()
	}
}

func (c *Case) noteLeaving() {
	if c.leftAt == 0 {
		c.leftAt = c.sweeps + 1
	}
}

// Message takes a player's word about its own side. An error is a breach of the protocol.
func (c *Case) Message(now time.Time, side int, message wire.Message) error {
	switch s := &c.sides[side]; {
	case c.Verdict != nil || s.resigned:
	case message.Inputs != nil:
		return c.Tape.Append(now, side, message.Inputs)
	case message.Sum != nil && message.Sum.Frames > 0 && message.Sum.Frames <= c.Tape.Frames(side):
		s.noteWord(message.Sum)
		if c.Refereed() && len(s.sums) < maxWaitingSums {
			s.sums = append(s.sums, *message.Sum)
		}
	case message.Appeal != nil && c.Refereed():
		c.appeal(side, message.Appeal)
	case message.End != nil:
		if s.claim = message.End; !c.Refereed() {
			c.noteLeaving()
		}
		if message.End.Outcome != rollback.OutcomeFinished {
			c.Resign(side)
		}
	}
	return nil
}

// Sweep moves the case on. Heard says which players have been heard from since the last.
func (c *Case) Sweep(heard [2]bool) {
	c.sweeps++
	for side := range c.sides {
		if heard[side] {
			c.sides[side].heardAt = c.sweeps
		}
	}
	if c.Verdict != nil || c.opening != nil && !c.idle(c.opening) {
		return
	}
	if b := c.opening; b != nil {
		c.opening, c.Facts = nil, &Facts{Period: b.period, Modded: b.simulation.Modded, Characters: b.simulation.Characters}
	}
	if c.Refereed() && c.idle(c.bench) {
		c.preside()
	} else if !c.Refereed() {
		c.takeTheirWord()
	}
	if c.Verdict == nil && c.Refereed() && c.sweeps%secondSweeps == 0 {
		c.runClocks()
	}
}

// idle reports whether a bench has results to look at. It dismisses one that has failed.
func (c *Case) idle(b *bench) bool {
	if !b.busy.Load() {
		if b.err != nil {
			c.dismiss(b.err)
		}
		return b.err == nil
	}
	if steps := b.steps.Load(); steps != c.steps {
		c.steps, c.launchedAt = steps, c.sweeps
	} else if c.sweeps-c.launchedAt > stepSweeps {
		c.dismiss(errors.New("a step of the game is past its deadline"))
	}
	return false
}

func (c *Case) dismiss(cause error) {
	if c.Facts == nil {
		c.Facts = &Facts{}
	}
	for side := range c.sides {
		if s := &c.sides[side]; c.Refereed() {
			s.tell(wire.Message{Dismissed: &wire.Dismissed{}})
		}
	}
	c.Failure, c.bench, c.opening = cause, nil, nil
}

func (c *Case) preside() {
	for side := range c.sides {
		c.examine(side)
	}
	if c.decide(); c.Verdict != nil || !c.Refereed() {
		return
	}
	urgent := c.leftAt > 0
	for side := range c.sides {
		c.rule(side)
		urgent = urgent || c.sides[side].claim != nil
	}
	b, limit := c.bench, c.Terms.Frames
	if to := min(c.Tape.Complete(), b.frames+maxBatchFrames); to > b.frames && !b.ended && (urgent || c.sweeps-c.launchedAt >= batchSweeps) {
		for side := range b.batch {
			b.batch[side] = c.Tape.Expand(b.batch[side][:0], side, b.frames, to)
		}
		c.launchedAt = c.sweeps
		b.start(func() error { return b.run(limit) })
	}
}
