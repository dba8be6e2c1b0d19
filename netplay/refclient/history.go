package refclient

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// keptStates covers maxRefereeLag, and what is played before the appeal is answered.
	keptStates    = 32
	checksumBytes = 8
)

var errUnusable = errors.New("the referee's state is unusable")

// history stands between a session and its game. It keeps what a dispute needs, and holds the replay
// back until the referee has agreed to it, since a file cannot be unwritten.
type history struct {
	rollback.Game
	opponent rollback.Player
	// seen has the opponent's input on each frame as last simulated, so it is real up to the confirmed one.
	seen       []rollback.Input
	seenDigest wire.Digester
	firstState []byte
	// states are those after multiples of wire.AgreedFrames. A game whose first state is large has none, since
	// saving them would cost a hitch, and its rulings start from the first state.
	states map[rollback.Frame][]byte
	sums   []uint64 // after each multiple of wire.SumFrames that is settled

	// unpacker is at work on the ruling unpacking.
	unpacker  *wire.Unpacker
	unpacking *wire.Ruling

	recording *replay.Writer
	recorded  rollback.Frame
	replayErr error
}

func newHistory(game rollback.Game, opponent rollback.Player) *history {
	return &history{Game: game, opponent: opponent, firstState: game.Save(nil), states: map[rollback.Frame][]byte{}}
}

// Step implements rollback.Game.
func (h *history) Step(tick *rollback.Tick) {
	h.seen = append(h.seen[:tick.Frame], tick.Inputs[h.opponent])
	h.Game.Step(tick)
	if frames := tick.Frame + 1; frames%wire.AgreedFrames == 0 && len(h.firstState) <= wire.MaxStateBytes {
		h.states[frames] = h.Save(h.states[frames][:0])
		if stale := frames - keptStates*wire.AgreedFrames; stale != h.recorded {
			delete(h.states, stale)
		}
	}
}

// sum describes our state after that many frames, all confirmed.
func (h *history) sum(frames rollback.Frame, checksum uint64) wire.Sum {
	return wire.Sum{Frames: int32(frames), Checksum: checksum, Seen: h.seenDigest.Digest(h.seen[:frames])[:wire.SeenBytes]}
}

func (h *history) settled() rollback.Frame { return rollback.Frame(len(h.sums) * wire.SumFrames) }

// record extends the replay to that many frames. Last is the checksum after them, unless they are a
// multiple of wire.SumFrames.
func (h *history) record(frames rollback.Frame, ours []rollback.Input, last uint64) {
	if frames <= h.recorded {
		return
	}
	for ; h.recorded < frames; h.recorded++ {
		var inputs [2]rollback.Input
		inputs[h.opponent], inputs[1-h.opponent] = h.seen[h.recorded], ours[h.recorded]
		checksum := last
		if (h.recorded+1)%wire.SumFrames == 0 {
			checksum = h.sums[h.recorded/wire.SumFrames]
		}
		if h.recording != nil {
			h.recording.Record(h.recorded, inputs[:], checksum)
		}
	}
	maps.DeleteFunc(h.states, func(at rollback.Frame, _ []byte) bool { return at < frames })
}

// ruledState checks a ruling, and returns the state in it. A large one takes several calls.
func (h *history) ruledState(ruling *wire.Ruling) (state []byte, done bool, err error) {
	if h.unpacking != ruling {
		base, hasBase := h.states[rollback.Frame(ruling.Base)]
		if ruling.Base == 0 {
			base, hasBase = h.firstState, true
		}
		if !hasBase || rollback.Frame(ruling.Base) > h.settled() || len(ruling.Sums) != checksumBytes*int((ruling.Frames-ruling.Base)/wire.SumFrames) {
			return nil, false, errUnusable
		}
		h.unpacker, h.unpacking = wire.NewUnpacker(base, ruling.Delta), ruling
	}
	state, done, err = h.unpacker.Continue()
	if !done && err == nil {
		return nil, false, nil
	}
	h.unpacker, h.unpacking = nil, nil
	if err != nil || !CanLoad(h.Game, state, ruling.Checksum, len(h.firstState)) {
		return nil, false, errUnusable
	}
	return state, true, nil
}

// CanLoad checks a snapshot that has come from a relay. A game that cannot judge one itself, but has a
// layout, is taken to have snapshots of the same size as its first.
func CanLoad(game rollback.Game, snapshot []byte, checksum uint64, firstBytes int) bool {
	if rollback.SnapshotChecksum(game, snapshot) != checksum {
		return false
	}
	if checker, ok := game.(interface{ CheckSnapshot([]byte) error }); ok {
		return checker.CheckSnapshot(snapshot) == nil
	}
	return rollback.Fingerprint(game) == 0 || len(snapshot) == firstBytes
}

// contradicts reports whether a ruling has other inputs than those that we have confirmed, or other checksums.
func (h *history) contradicts(ruling *wire.Ruling, theirs []rollback.Input, confirmed rollback.Frame) bool {
	frames := min(int(confirmed), int(ruling.Frames), len(h.seen))
	if !slices.Equal(h.seen[:frames], theirs[:frames]) {
		return true
	}
	ours := h.sums[ruling.Base/wire.SumFrames:]
	for i := range min(len(ours), len(ruling.Sums)/checksumBytes) {
		if ours[i] != binary.LittleEndian.Uint64(ruling.Sums[i*checksumBytes:]) {
			return true
		}
	}
	return false
}

// rewrite makes the past what the referee says that it was.
func (h *history) rewrite(ruling *wire.Ruling, theirs []rollback.Input) {
	h.seen, h.seenDigest = slices.Clone(theirs[:ruling.Frames]), wire.Digester{}
	h.sums = h.sums[:ruling.Base/wire.SumFrames]
	for sum := range slices.Chunk(ruling.Sums, checksumBytes) {
		h.sums = append(h.sums, binary.LittleEndian.Uint64(sum))
	}
	if rollback.Frame(ruling.Frames) < h.recorded {
		h.recording, h.recorded = nil, 0
		h.replayErr = errors.New("the referee overturned frames that were recorded already")
	}
}
