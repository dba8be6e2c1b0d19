package referee

import "time"

const (
	// forfeitSeconds is each player's allowance of missing input, for the whole match.
	forfeitSeconds = 30
	// slowest is the share of the frame rate below which a player who could go on counts as missing.
	// It leaves most of each second for the relay's copy to get there and the answer to come back.
	slowest = 4
	// If neither player is heard for blackoutSweeps it is likely the relay that is cut off, and one who
	// is not heard later than strandedSweeps after that has given up on it.
	blackoutSweeps = 20 * secondSweeps
	strandedSweeps = 3 * secondSweeps
)

// clock is one side's forfeit clock. It runs only for input that the side could have made from what
// the relay holds, so nothing that the other does to it can make it run.
type clock struct {
	wanted  int32 // inputs by the end of this second
	short   bool  // in the last
	seconds int
}

func (c *Case) runClocks() {
	if !c.sides[0].arrived || !c.sides[1].arrived || c.endedAt > 0 {
		return
	}
	if a, b := &c.sides[0], &c.sides[1]; !a.resigned && !b.resigned && c.sweeps-max(a.heardAt, b.heardAt) > blackoutSweeps {
		c.blackoutAt = c.sweeps
	}
	for side := range c.sides {
		s, other, frames := &c.sides[side], &c.sides[1-side], c.Tape.Frames(side)
		s.short = frames < s.wanted && !s.resigned
		// If the other is not heard either, it may be the relay that is cut off.
		if s.short && s.supplied && (other.resigned || c.sweeps-other.heardAt < secondSweeps) {
			s.seconds++
		}
		s.supplied = s.supplied || s.short
		s.wanted = min(c.Tape.Frames(1-side)+1, frames+max(int32(time.Second/c.Facts.Period)/slowest, 1))
		if c.Terms.Frames > 0 {
			s.wanted = min(s.wanted, c.Terms.Frames)
		}
	}
}

func (c *clock) expired() bool { return c.seconds > forfeitSeconds }

func (c *Case) stranded(s *side) bool {
	return c.blackoutAt > 0 && s.heardAt <= c.blackoutAt+strandedSweeps
}
