package referee

import (
	"bytes"
	"encoding/binary"

	"github.com/backstep/backstep/netplay/wire"
)

// maxStrikes is the contradiction that loses the match, and the most repairs that a session makes.
const maxStrikes = 3

// dispute is where one side's account stands against the referee's.
type dispute struct {
	sums    []wire.Sum // those that the simulation has yet to reach
	strikes int
	// repairs counts the states that it has disowned by itself, the last after repairedTo frames.
	repairs    int
	repairedTo int32

	agreed    int32
	base      int32
	baseState []byte

	rulings  int
	owed     bool // a ruling
	ruled    bool // by this relay, so that its inputs are ours
	final    bool // the last ruling was on the last frame
	answered bool
	proof    *wire.Seal // the other side's, found to be genuine
}

// examine holds a side's checksums against the simulation's.
func (c *Case) examine(side int) {
	s, b := &c.sides[side], c.bench
	for ; len(s.sums) > 0 && s.sums[0].Frames <= b.frames; s.sums = s.sums[1:] {
		sum := s.sums[0]
		checksum, known := b.checksum(sum.Frames)
		switch {
		case !known, sum.Repaired && s.repairs == maxStrikes, !sum.Repaired && (s.owed || sum.Ruling != s.rulings):
		case sum.Checksum == checksum:
			if !sum.Repaired && sum.Frames%wire.AgreedFrames == 0 && sum.Frames > s.agreed {
				s.agreed, s.base, s.baseState = sum.Frames, sum.Frames, b.stateAfter(sum.Frames)
				s.tell(wire.Message{Agreed: &wire.Agreed{Frames: sum.Frames}})
			}
		case sum.Repaired:
			c.examineRepair(side, sum)
		case !s.ruled && !c.sawOurInputs(side, sum):
			c.takeOver()
			s.owed = true
		default:
			c.takeOver()
			s.strikes, s.owed = s.strikes+1, true
		}
	}
}

// examineRepair takes a wrong state that the side has rebuilt. If it was wrong just there before,
// rebuilding does not help: that is the same contradiction, and takes the referee's state to end.
func (c *Case) examineRepair(side int, sum wire.Sum) {
	s := &c.sides[side]
	again := sum.Since < s.repairedTo
	if s.repairs, s.repairedTo = s.repairs+1, sum.Frames; again || !c.sawOurInputs(side, sum) {
		c.takeOver()
	} else {
		s.strikes++
	}
}

func (c *Case) digest(side int, frames int32) []byte {
	return new(wire.Digester).Digest(c.Tape.Expand(nil, side, 0, frames))
}

func (c *Case) sawOurInputs(side int, sum wire.Sum) bool {
	return bytes.Equal(sum.Seen, c.digest(1-side, sum.Frames)[:wire.SeenBytes])
}

// takeOver has both sides take inputs from the relay alone, so that they cannot differ again.
func (c *Case) takeOver() {
	for side := range c.sides {
		s := &c.sides[side]
		s.owed = s.owed || s.rulings == 0
	}
}

func (c *Case) appeal(side int, appeal *wire.Appeal) {
	s := &c.sides[side]
	if appeal.Ruling == 0 {
		c.takeOver()
	}
	if appeal.Ruling == 0 || appeal.Ruling != s.rulings || s.answered {
		return
	}
	s.answered = true
	if seal := appeal.Seal; seal != nil && seal.Frames > 0 && seal.Verify(c.Terms.Parties[1-side].SigningKey, c.Terms.ID, 2-side) {
		s.proof = seal
	}
}

// proves reports whether a side has shown the other to have signed inputs that it did not upload.
func (c *Case) proves(side int) bool {
	seal := c.sides[side].proof
	if seal == nil || seal.Frames > c.Tape.Frames(1-side) {
		return false
	}
	c.sides[side].proof = nil
	return !bytes.Equal(seal.Digest, c.digest(1-side, seal.Frames))
}

// rule sends a side the referee's state, if it is owed that. A relay that has taken the match up
// first catches up with what the side has recorded.
func (c *Case) rule(side int) {
	s, b := &c.sides[side], c.bench
	if !s.owed || b.frames < s.agreed && !b.ended || s.rulings == wire.MaxRulings {
		return
	}
	if s.baseState == nil {
		s.base, s.baseState = 0, b.first
	}
	s.rulings++
	s.owed, s.ruled, s.supplied, s.final, s.answered, s.claim = false, true, true, b.ended, false, nil
	ruling := &wire.Ruling{
		Number: s.rulings, Frames: b.frames, Final: b.ended, Base: s.base, Delta: wire.Delta(s.baseState, b.state),
		Checksum: b.recent[b.frames%recentFrames],
	}
	if b.ended {
		ruling.Winner = int(b.winner) + 1
	}
	for _, sum := range b.sums[s.base/wire.SumFrames:] {
		ruling.Sums = binary.LittleEndian.AppendUint64(ruling.Sums, sum)
	}
	s.tell(wire.Message{Ruling: ruling})
}
