// Package tape is a relay's copy of one match's inputs: each side's, as that side uploaded them.
package tape

import (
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
	Since time.Time
	sides [2][]run
}

type run struct {
	end   int32 // frames, up to and including this run
	input rollback.Input
}

// Frames is how many inputs a side has uploaded.
func (t *Tape) Frames(side int) int32 {
	if runs := t.sides[side]; len(runs) > 0 {
		return runs[len(runs)-1].end
	}
	return 0
}

// Complete is the number of frames that have both inputs.
func (t *Tape) Complete() int32 { return min(t.Frames(0), t.Frames(1)) }

// Append adds a side's next inputs. Those that it has already stand.
func (t *Tape) Append(now time.Time, side int, inputs *wire.Inputs) error {
	runs, had, frames := &t.sides[side], t.Frames(side), inputs.First
	if frames > had {
		return ErrOrder
	}
	allowed := min(int64(max(now.Sub(t.Since), 0).Seconds()*maxFrameRate)+spareFrames, replay.MaxFrames)
	for _, next := range inputs.Runs {
		frames += int32(next[0])
		switch last := len(*runs) - 1; {
		case frames <= had:
		case int64(frames) > allowed || len(*runs) == maxRuns:
			return ErrTooMany
		case last >= 0 && (*runs)[last].input == rollback.Input(next[1]):
			(*runs)[last].end = frames
		default:
			*runs = append(*runs, run{frames, rollback.Input(next[1])})
		}
	}
	return nil
}

func (t *Tape) runAt(side int, frame int32) int {
	return sort.Search(len(t.sides[side]), func(i int) bool { return t.sides[side][i].end > frame })
}

// Slice returns a side's inputs from a frame towards another, as many as fit in a message, and the
// frame that it got to.
func (t *Tape) Slice(side int, from, to int32) (inputs *wire.Inputs, reached int32) {
	inputs, to = &wire.Inputs{Side: side + 1, First: from}, min(to, t.Frames(side), from+wire.MaxInputsFrames)
	for i := t.runAt(side, from); from < to; i++ {
		end := min(t.sides[side][i].end, to)
		inputs.Add(int(end-from), t.sides[side][i].input)
		from = end
	}
	return inputs, from
}

// Expand appends a side's input for each frame from one up to another, which it must have.
func (t *Tape) Expand(out []rollback.Input, side int, from, to int32) []rollback.Input {
	for i := t.runAt(side, from); from < to; from++ {
		if t.sides[side][i].end == from {
			i++
		}
		out = append(out, t.sides[side][i].input)
	}
	return out
}
