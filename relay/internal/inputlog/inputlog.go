// Package inputlog is a relay's copy of one match's inputs: each player's, as that player uploaded or signed them.
//
// A Log may be used from any goroutine, because inputs come both from the lobby and straight from the
// socket's readers. Its lock is held only to append one message, or to take a Snapshot. A Snapshot never
// changes, and is read without a lock.
package inputlog

import (
	"errors"
	"sort"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// A player may have uploaded as many frames as maxFrameRate allows since the start, and
	// spareFrames more. So a log cannot grow faster than real time passes.
	maxFrameRate = 250
	spareFrames  = 600
)

// Errors of Append.
var (
	ErrOrder   = errors.New("inputs do not follow on from the last")
	ErrTooMany = errors.New("more inputs than the match has had time for")
)

// Log collects the inputs of one match.
type Log struct {
	startedAt time.Time

	mu     sync.Mutex
	inputs Snapshot
	closed [2]bool
}

// Snapshot is what a Log held at one moment, by player.
type Snapshot [2]Inputs

// Inputs are one player's, from frame 0.
type Inputs struct {
	// runs is only ever appended to, so that snapshots can share it.
	runs   []run
	frames int32
}

// run is an input that is held from a frame until the next run.
type run struct {
	first int32
	input rollback.Input
}

// New returns the empty log of a match that started then.
func New(startedAt time.Time) *Log { return &Log{startedAt: startedAt} }

// Snapshot returns the inputs so far.
func (l *Log) Snapshot() Snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inputs
}

// Close makes Append ignore a player from now on.
func (l *Log) Close(player rollback.Player) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed[player] = true
}

// Append adds a player's next inputs. Those that the log has already are not changed, and those past
// replay.MaxFrames are ignored.
func (l *Log) Append(now time.Time, player rollback.Player, uploaded *wire.Inputs) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed[player] {
		return nil
	}
	return l.append(now, player, uploaded)
}

// AppendSigned is Append for inputs that the player has signed, which count after Close too.
func (l *Log) AppendSigned(now time.Time, player rollback.Player, signed *wire.Inputs) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.append(now, player, signed)
}

// Pad gives each player at least that many inputs. No button is held in those that it adds.
func (l *Log) Pad(frames int32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for player := range l.inputs {
		l.inputs[player].hold(0, frames)
	}
}

func (l *Log) append(now time.Time, player rollback.Player, uploaded *wire.Inputs) error {
	allowed := int64(max(now.Sub(l.startedAt), 0).Seconds()*maxFrameRate) + spareFrames
	in, end := &l.inputs[player], uploaded.First
	if end > in.frames {
		return ErrOrder
	}
	for _, next := range uploaded.Runs {
		end = min(end+int32(next[0]), replay.MaxFrames)
		if end > in.frames && int64(end) > allowed {
			return ErrTooMany
		}
		in.hold(rollback.Input(next[1]), end)
	}
	return nil
}

// hold adds an input for each frame that is missing before the end.
func (in *Inputs) hold(input rollback.Input, end int32) {
	if end <= in.frames {
		return
	}
	if len(in.runs) == 0 || in.runs[len(in.runs)-1].input != input {
		in.runs = append(in.runs, run{in.frames, input})
	}
	in.frames = end
}

// Complete is the number of frames that have every player's input.
func (s Snapshot) Complete() int32 { return min(s[0].frames, s[1].frames) }

// Frames is how many inputs there are.
func (in Inputs) Frames() int32 { return in.frames }

// eachRun calls visit for the runs of the frames from one up to another, cut to fit.
func (in Inputs) eachRun(from, to int32, visit func(frames int, input rollback.Input)) {
	next := sort.Search(len(in.runs), func(i int) bool { return in.runs[i].first > from })
	for ; from < to; next++ {
		end := to
		if next < len(in.runs) {
			end = min(in.runs[next].first, to)
		}
		visit(int(end-from), in.runs[next-1].input)
		from = end
	}
}

// Message returns the inputs from a frame towards another, as many as fit in a message, and the frame
// that it got to. The caller fills in the message's Side.
func (in Inputs) Message(from, to int32) (message *wire.Inputs, reached int32) {
	message, to = &wire.Inputs{First: from}, min(to, in.frames, from+wire.MaxInputsFrames)
	in.eachRun(from, to, message.Add)
	return message, max(from, to)
}

// Expand appends the input of each frame from one up to another, which must not be past Frames.
func (in Inputs) Expand(out []rollback.Input, from, to int32) []rollback.Input {
	in.eachRun(from, to, func(frames int, input rollback.Input) {
		for range frames {
			out = append(out, input)
		}
	})
	return out
}
