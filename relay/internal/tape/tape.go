// Package tape is a relay's copy of one match: each side's inputs, as that side uploaded them.
package tape

import (
	"bytes"
	"errors"
	"sort"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// A side may have uploaded as many frames as maxFrameRate allows since the start, and
	// spareFrames more. So a tape's memory is bought with real time.
	maxFrameRate = 250
	spareFrames  = 600
	// maxRuns is 8 MiB a side: every frame of a match of over two hours may have another input.
	maxRuns = 1 << 19
)

// Errors of Append.
var (
	ErrOrder   = errors.New("inputs do not follow on from the last")
	ErrTooMany = errors.New("more inputs than the match has had time for, or than a relay keeps")
)

// Tape is one match. Sides are 0 and 1 here, and 1 and 2 on the wire.
type Tape struct {
	Begin wire.Begin
	Since time.Time
	// End is set by Close.
	End *wire.End

	sides [2]side
}

type side struct {
	runs []run
	sums map[int32]uint64 // by frames
	end  *wire.End
}

type run struct {
	end   int32 // frames, up to and including this run
	input rollback.Input
}

// Frames is how many inputs a side has uploaded.
func (t *Tape) Frames(side int) int32 {
	if runs := t.sides[side].runs; len(runs) > 0 {
		return runs[len(runs)-1].end
	}
	return 0
}

// Complete is the number of frames that have both inputs, up to the end.
func (t *Tape) Complete() int32 {
	if t.End != nil {
		return t.End.Frames
	}
	return min(t.Frames(0), t.Frames(1))
}

// Append adds a side's next inputs.
func (t *Tape) Append(now time.Time, side int, inputs *wire.Inputs) error {
	s, frames := &t.sides[side], t.Frames(side)
	if inputs.First != frames {
		return ErrOrder
	}
	allowed := min(int64(now.Sub(t.Since).Seconds()*maxFrameRate)+spareFrames, replay.MaxFrames)
	for _, next := range inputs.Runs {
		if frames += int32(next[0]); int64(frames) > allowed || len(s.runs) == maxRuns {
			return ErrTooMany
		}
		if last := len(s.runs) - 1; last >= 0 && s.runs[last].input == rollback.Input(next[1]) {
			s.runs[last].end = frames
		} else {
			s.runs = append(s.runs, run{frames, rollback.Input(next[1])})
		}
	}
	return nil
}

func (s *side) runAt(frame int32) int {
	return sort.Search(len(s.runs), func(i int) bool { return s.runs[i].end > frame })
}

// Slice returns a side's inputs from a frame towards another, as many as fit in a message, and the
// frame that it got to.
func (t *Tape) Slice(side int, from, to int32) (inputs *wire.Inputs, reached int32) {
	s := &t.sides[side]
	inputs, to = &wire.Inputs{Side: side + 1, First: from}, min(to, t.Frames(side), from+wire.MaxInputsFrames)
	for i := s.runAt(from); from < to; i++ {
		end := min(s.runs[i].end, to)
		inputs.Add(int(end-from), s.runs[i].input)
		from = end
	}
	return inputs, from
}

// Sum notes a side's checksum.
func (t *Tape) Sum(side int, sum *wire.Sum) {
	s := &t.sides[side]
	if s.sums == nil {
		s.sums = map[int32]uint64{}
	}
	if sum.Frames > 0 && sum.Frames <= t.Frames(side) && sum.Frames%wire.SumFrames == 0 {
		s.sums[sum.Frames] = sum.Checksum
	}
}

// Claim notes how a side says that the match ended.
func (t *Tape) Claim(side int, end *wire.End) { t.sides[side].end = end }

// Claimed reports whether a side has done so.
func (t *Tape) Claimed(side int) bool { return t.sides[side].end != nil }

// Close settles the end from the players' word; the tape simulates nothing. A match counts as
// finished if one says so and the other does not say otherwise.
func (t *Tape) Close() {
	a, b := t.sides[0].end, t.sides[1].end
	if a == nil {
		a = b
	} else if b == nil {
		b = a
	}
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Frames: t.Complete()}
	switch {
	case a == nil:
	case *a == *b && a.Outcome == rollback.OutcomeFinished && a.Frames <= end.Frames:
		end = *a
	case a.Outcome != rollback.OutcomeDisconnected && b.Outcome != rollback.OutcomeDisconnected && (*a != *b || a.Outcome == rollback.OutcomeDesync):
		end.Outcome = rollback.OutcomeDesync
	}
	t.End = &end
}

// checksum is the one that the sides give, if either does and they do not differ.
func (t *Tape) checksum(frames int32) (uint64, bool) {
	if t.End.Outcome == rollback.OutcomeFinished && frames == t.End.Frames {
		return t.End.Checksum, true
	}
	a, hasA := t.sides[0].sums[frames]
	b, hasB := t.sides[1].sums[frames]
	if !hasA {
		return b, hasB
	}
	return a, !hasB || a == b
}

// Replay returns a closed tape as a replay file. It stops at the last second whose checksum is not
// in dispute. A closed tape is never changed, so this may run on any goroutine.
func (t *Tape) Replay() ([]byte, error) {
	opening, err := replay.Read(bytes.NewReader(t.Begin.Opening))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, opening.Header)
	if err != nil {
		return nil, err
	}
	result := rollback.Result{Outcome: t.End.Outcome, Winner: rollback.NoPlayer}
	for done := int32(0); done < t.End.Frames; {
		next := min(done+wire.SumFrames, t.End.Frames)
		checksum, ok := t.checksum(next)
		if !ok {
			break
		}
		for ; done < next; done++ {
			a, b := &t.sides[0], &t.sides[1]
			writer.Record(rollback.Frame(done), []rollback.Input{a.runs[a.runAt(done)].input, b.runs[b.runAt(done)].input}, checksum)
		}
		result.Frames, result.Checksum = rollback.Frame(done), checksum
	}
	if t.End.Outcome == rollback.OutcomeFinished {
		if result.Outcome = rollback.OutcomeNone; int32(result.Frames) == t.End.Frames {
			result = t.End.Result()
		}
	}
	err = writer.Finish(result)
	return file.Bytes(), err
}
