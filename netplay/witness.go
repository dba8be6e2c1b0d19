package netplay

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// keptStates covers maxRefereeLag, and what is played before the appeal is answered.
const keptStates = 32

// witness stands between a session and its game in a match through a relay. It keeps what a dispute
// needs, and holds the replay back until the referee has agreed to it: a file cannot be unwritten.
type witness struct {
	rollback.Game
	them rollback.Player
	// seen has the opponent's input on each frame as last simulated, so it is real up to the confirmed one.
	seen   []rollback.Input
	digest wire.Digester
	first  []byte
	states map[rollback.Frame][]byte // after multiples of wire.AgreedFrames
	sums   []uint64                  // after each multiple of wire.SumFrames that is settled

	recording *replay.Writer
	written   rollback.Frame
}

func newWitness(game rollback.Game, them rollback.Player) *witness {
	return &witness{Game: game, them: them, first: game.Save(nil), states: map[rollback.Frame][]byte{}}
}

func (w *witness) Step(tick *rollback.Tick) {
	w.seen = append(w.seen[:tick.Frame], tick.Inputs[w.them])
	w.Game.Step(tick)
	if frames := tick.Frame + 1; frames%wire.AgreedFrames == 0 {
		w.states[frames] = w.Save(w.states[frames][:0])
		if stale := frames - keptStates*wire.AgreedFrames; stale != w.written {
			delete(w.states, stale)
		}
	}
}

// sum describes our state after that many frames, all confirmed.
func (w *witness) sum(frames rollback.Frame, checksum uint64) wire.Sum {
	return wire.Sum{Frames: int32(frames), Checksum: checksum, Seen: w.digest.Digest(w.seen[:frames])[:wire.SeenBytes]}
}

func (w *witness) settled() rollback.Frame { return rollback.Frame(len(w.sums) * wire.SumFrames) }

// write extends the replay to that many frames. Last is the checksum after them, unless they are a
// multiple of wire.SumFrames.
func (w *witness) write(frames rollback.Frame, ours []rollback.Input, last uint64) {
	if frames <= w.written {
		return
	}
	for ; w.written < frames; w.written++ {
		var inputs [2]rollback.Input
		inputs[w.them], inputs[1-w.them] = w.seen[w.written], ours[w.written]
		checksum := last
		if (w.written+1)%wire.SumFrames == 0 {
			checksum = w.sums[w.written/wire.SumFrames]
		}
		if w.recording != nil {
			w.recording.Record(w.written, inputs[:], checksum)
		}
	}
	maps.DeleteFunc(w.states, func(at rollback.Frame, _ []byte) bool { return at < frames })
}

// ruledState checks a ruling, and returns the state in it.
func (w *witness) ruledState(ruling *wire.Ruling) ([]byte, error) {
	base, known := w.states[rollback.Frame(ruling.Base)]
	if ruling.Base == 0 {
		base, known = w.first, true
	}
	state, err := wire.ApplyDelta(base, ruling.Delta)
	if err != nil || !known || rollback.Checksum(state) != ruling.Checksum || rollback.Frame(ruling.Base) > w.settled() ||
		len(ruling.Sums) != 8*int((ruling.Frames-ruling.Base)/wire.SumFrames) || rollback.Fingerprint(w.Game) != 0 && len(state) != len(w.first) {
		return nil, errors.New("the referee's state is unusable")
	}
	return state, nil
}

// adopt makes the past what the referee says that it was.
func (w *witness) adopt(ruling *wire.Ruling, theirs []rollback.Input) {
	w.seen, w.digest = slices.Clone(theirs[:ruling.Frames]), wire.Digester{}
	w.sums = w.sums[:ruling.Base/wire.SumFrames]
	for sum := range slices.Chunk(ruling.Sums, 8) {
		w.sums = append(w.sums, binary.LittleEndian.Uint64(sum))
	}
}
