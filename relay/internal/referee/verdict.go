package referee

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// A side that has not claimed the referee's ending after claimSweeps is sent it. Its answer, which
	// may hold proof against the other, is waited for until answerSweeps.
	claimSweeps  = 15 * secondSweeps / 10
	answerSweeps = 6 * secondSweeps
	// withdrawSweeps is how soon a player who has made no input may leave without blame.
	withdrawSweeps = 5 * secondSweeps
	absenceSweeps  = int(wire.RejoinTime / SweepSpacing)

	notBackText = "the relay was lost, and the opponent did not come back"
)

func (c *Case) decide() {
	b := c.bench
	for side := range c.sides {
		switch s := &c.sides[side]; {
		case c.proves(1 - side):
			c.blame(side, wire.VerdictForfeit, "gave the relay other inputs than it signed")
		case s.strikes < maxStrikes:
			continue
		case c.sides[1-side].strikes >= maxStrikes-1:
			c.dismiss(errors.New("both players contradict the referee, so the game may not be deterministic"))
		default:
			c.blame(side, wire.VerdictDesync, "contradicted the referee three times on the same inputs")
		}
		return
	}
	if b.ended {
		c.confirmEnding()
	} else if b.frames == c.Tape.Complete() {
		c.decideForfeit()
	}
}

func (c *Case) confirmEnding() {
	if c.endedAt == 0 {
		c.endedAt = c.sweeps
	}
	end, waited, settled := c.bench.end(rollback.OutcomeFinished, c.bench.winner), c.sweeps-c.endedAt, true
	for side := range c.sides {
		s := &c.sides[side]
		if s.resigned || s.claim != nil && *s.claim == end || s.final && s.answered && !s.owed {
			continue
		}
		settled, s.owed = false, s.owed || !s.final && (waited >= claimSweeps || s.claim != nil)
	}
	if settled || waited >= answerSweeps {
		c.close(wire.VerdictValid, end, 0, "")
	}
}

// decideForfeit is for a simulation that has gone as far as the inputs do.
func (c *Case) decideForfeit() {
	for side := range c.sides {
		s, other := &c.sides[side], &c.sides[1-side]
		switch {
		case !other.arrived:
		// Anyone can bring an old ticket, and wait for its other player to ask for a new match.
		case s.resigned && !s.arrived, s.expired() && c.stranded(s):
			c.abandon(notBackText)
		case s.resigned && c.Tape.Frames(side) == 0 && c.leftAt <= withdrawSweeps, (s.resigned || s.expired()) && c.unplayed(side):
			c.abandon("the match was called off at its start")
		// One who leaves with more inputs made may have tired of waiting, so the other must catch up.
		case s.resigned && other.resigned && !s.excused, s.resigned && !other.resigned && c.Tape.Frames(side) <= c.Tape.Frames(1-side):
			c.blame(side, wire.VerdictForfeit, "left the match")
		case s.expired() && other.expired():
			c.abandon("both players stopped playing")
		case s.expired():
			c.blame(side, wire.VerdictForfeit, fmt.Sprintf("withheld its inputs for %d seconds", forfeitSeconds))
		}
		if c.Verdict != nil {
			return
		}
	}
	if !c.giveUpOnAbsent() && c.sides[0].resigned && c.sides[1].resigned {
		c.abandon("both players stopped playing")
	}
}

// unplayed reports that neither the relay nor the opponent has had an input from a side, which may never
// have learnt that the match began. Nobody was losing such a match.
func (c *Case) unplayed(side int) bool {
	return c.Tape.Frames(side) == 0 && c.Tape.Frames(1-side) <= rollback.MaxWindow+rollback.MaxDelay+1
}

func (c *Case) giveUpOnAbsent() bool {
	a, b := &c.sides[0], &c.sides[1]
	switch {
	case (!a.arrived || !b.arrived) && c.sweeps > absenceSweeps:
		c.Disowned = true
		c.abandon(notBackText)
	case c.sweeps-max(a.heardAt, b.heardAt) > absenceSweeps && (!c.Refereed() || !a.resigned && !b.resigned):
		c.abandon("both players were lost")
	}
	return c.Verdict != nil
}

func (c *Case) blame(side int, kind, reason string) {
	outcome := rollback.OutcomeDisconnected
	if kind == wire.VerdictDesync {
		outcome = rollback.OutcomeDesync
	}
	c.close(kind, c.bench.end(outcome, rollback.Player(1-side)), side+1, fmt.Sprintf("side %d %s", side+1, reason))
}

func (c *Case) abandon(reason string) {
	if c.Refereed() {
		c.close(wire.VerdictUnverified, c.bench.end(rollback.OutcomeDisconnected, rollback.NoPlayer), 0, reason)
	} else {
		c.close(wire.VerdictUnverified, c.claimedEnd(), 0, reason)
	}
}

func (c *Case) close(kind string, end wire.End, blame int, reason string) {
	c.Verdict = &wire.Verdict{ID: c.Terms.ID, Kind: kind, End: end, Blame: blame, Reason: reason}
	c.Disowned = c.Disowned || kind == wire.VerdictUnverified && (!c.sides[0].arrived || !c.sides[1].arrived)
}

// Cut ends the match where it stands, because the relay is stopping.
func (c *Case) Cut() {
	if c.Verdict != nil {
		return
	}
	if c.Facts == nil || c.Refereed() && (c.bench.busy.Load() || c.bench.err != nil) {
		c.dismiss(nil)
	}
	a, b := &c.sides[0], &c.sides[1]
	switch mayBlame := c.Refereed() && a.arrived && b.arrived && !c.unplayed(0) && !c.unplayed(1); {
	case c.Refereed() && c.bench.ended:
		c.close(wire.VerdictValid, c.bench.end(rollback.OutcomeFinished, c.bench.winner), 0, "")
	case mayBlame && a.resigned && !a.excused:
		c.blame(0, wire.VerdictForfeit, "left the match")
	case mayBlame && b.resigned && !b.excused:
		c.blame(1, wire.VerdictForfeit, "left the match")
	default:
		c.abandon("the relay stopped before the match did")
	}
}

// takeTheirWord ends a match that has no referee, once both have spoken or one has waited long enough.
func (c *Case) takeTheirWord() {
	done := func(s *side) bool { return s.claim != nil || s.resigned }
	if done(&c.sides[0]) || done(&c.sides[1]) {
		c.noteLeaving()
	}
	// One that is rejoining would wait for an opponent who has left.
	gone := func(s *side) bool {
		return done(s) || c.sweeps-s.heardAt >= absenceSweeps-secondSweeps || s.supplied && (c.sides[0].resigned || c.sides[1].resigned)
	}
	if c.giveUpOnAbsent() || c.leftAt == 0 || (!gone(&c.sides[0]) || !gone(&c.sides[1])) && c.sweeps-c.leftAt < absenceSweeps {
		return
	}
	if c.Failure != nil {
		c.abandon("the referee could not simulate the match, so the result is the players' word")
	} else {
		c.abandon("the relay does not referee this game, so the result is the players' word")
	}
}

// claimedEnd counts a match as finished if one player says so and the other does not say otherwise.
func (c *Case) claimedEnd() wire.End {
	a, b := c.sides[0].claim, c.sides[1].claim
	if a == nil {
		a = b
	} else if b == nil {
		b = a
	}
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Frames: c.Tape.Complete()}
	switch {
	case a == nil:
	case *a == *b && a.Outcome == rollback.OutcomeFinished && a.Frames <= end.Frames:
		end = *a
	case a.Outcome != rollback.OutcomeDisconnected && b.Outcome != rollback.OutcomeDisconnected && (*a != *b || a.Outcome == rollback.OutcomeDesync):
		end.Outcome = rollback.OutcomeDesync
	}
	return end
}
