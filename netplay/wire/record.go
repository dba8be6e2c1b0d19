package wire

import (
	"encoding/binary"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// MaxInputsFrames is the most frames in one Inputs, which keeps it under the size of a message.
const MaxInputsFrames = 2000

// Begin says what a player is about to play. The match begins once both have said the same, however
// each encoded its Opening. To a spectator it says what has begun.
type Begin struct {
	// Match is the Offer's number, and State its checksum of the first state.
	Match int    `json:"match,omitempty"`
	State uint64 `json:"state,string,omitempty"`
	// Opening is the match's replay before its first frame, with neither an id nor a date.
	Opening []byte `json:"opening"`
	Frames  int32  `json:"frames,omitempty"`
	// Limited says that the sender asked for a limit itself.
	Limited bool `json:"limited,omitempty"`
	// A spectator gets the id and the date, and how many frames have been played already.
	ID   string `json:"id,omitempty"`
	Date int64  `json:"date,omitempty"`
	Past int32  `json:"past,omitempty"`
	// Snapshot is for a spectator with FeatureSnapshots.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Rules is as in an Offer. Only a relay is told it.
	Rules *int `json:"rules,omitempty"`
}

// Inputs continues one side's inputs; any that the receiver has already stand. A relay takes them from
// that side alone, and fills in Side when it passes them on.
type Inputs struct {
	Side  int
	First int32
	// Runs are pairs: a number of frames, and the input held for them.
	Runs [][2]uint64
}

// Add appends frames of one input.
func (in *Inputs) Add(frames int, input rollback.Input) {
	if last := len(in.Runs) - 1; last >= 0 && in.Runs[last][1] == uint64(input) {
		in.Runs[last][0] += uint64(frames)
		return
	}
	in.Runs = append(in.Runs, [2]uint64{uint64(frames), uint64(input)})
}

// End is the frame after the last.
func (in *Inputs) End() int32 {
	end := in.First
	for _, run := range in.Runs {
		end += int32(run[0])
	}
	return end
}

// NewInputs returns the inputs from a frame on, as many as fit in a message.
func NewInputs(inputs []rollback.Input, first int) *Inputs {
	in := &Inputs{First: int32(first)}
	for _, input := range inputs[first:min(len(inputs), first+MaxInputsFrames)] {
		in.Add(1, input)
	}
	return in
}

// Extend appends the frames that a list from frame 0 lacks. It adds none if they would leave a gap.
func (in *Inputs) Extend(inputs []rollback.Input) []rollback.Input {
	end := int(in.First)
	if end > len(inputs) {
		return inputs
	}
	for _, run := range in.Runs {
		for end += int(run[0]); len(inputs) < end; {
			inputs = append(inputs, rollback.Input(run[1]))
		}
	}
	return inputs
}

// LiveFrames is how many of a side's newest inputs a KindLive packet repeats. Nothing acknowledges
// them; the stream makes up for a longer loss.
const LiveFrames = 30

// liveTagBytes of a match's id tell its packets from the last one's.
const liveTagBytes = 4

// AppendLive encodes the inputs as the payload of KindLive: the first 4 characters of the match's id,
// then as uvarints First, and each run's length and input.
func (in *Inputs) AppendLive(out []byte, matchID string) []byte {
	return in.appendRuns(append(out, matchID[:liveTagBytes]...))
}

// ParseLive decodes such a payload.
func ParseLive(payload []byte, matchID string) (*Inputs, error) {
	if len(payload) < liveTagBytes || string(payload[:liveTagBytes]) != matchID[:liveTagBytes] {
		return nil, ErrForeign
	}
	return parseRuns(0, payload[liveTagBytes:])
}

func (in *Inputs) appendRuns(out []byte) []byte {
	out = binary.AppendUvarint(out, uint64(in.First))
	for _, run := range in.Runs {
		out = binary.AppendUvarint(binary.AppendUvarint(out, run[0]), run[1])
	}
	return out
}

func parseRuns(side int, data []byte) (*Inputs, error) {
	first, size := binary.Uvarint(data)
	if size <= 0 || first > replay.MaxFrames {
		return nil, ErrDamaged
	}
	in, room := &Inputs{Side: side, First: int32(first)}, uint64(MaxInputsFrames)
	for data = data[size:]; len(data) > 0; {
		var run [2]uint64
		for i := range run {
			run[i], size = binary.Uvarint(data)
			if size <= 0 {
				return nil, ErrDamaged
			}
			data = data[size:]
		}
		if run[0] == 0 || run[0] > room {
			return nil, ErrDamaged
		}
		in.Runs, room = append(in.Runs, run), room-run[0]
	}
	return in, nil
}

// SumFrames is the spacing of Sums, and that of the checksums in a replay.
const SumFrames = 60

// Sum is a player's checksum after a multiple of SumFrames frames, after the last, or before the
// repair of a desync.
type Sum struct {
	Frames   int32  `json:"frames"`
	Checksum uint64 `json:"checksum,string"`
	// Seen is the first SeenBytes of the digest of the opponent's inputs that led to it.
	Seen []byte `json:"seen,omitempty"`
	// Ruling is the last that the player had adopted.
	Ruling int `json:"ruling,omitempty"`
	// Repaired marks a state that the player has since rebuilt from the one after Since frames.
	Repaired bool  `json:"repaired,omitempty"`
	Since    int32 `json:"since,omitempty"`
}

// SeenBytes is enough, since a player could lie about Seen anyway.
const SeenBytes = 9

// End is how a match ended, in a player's view or, passed on to a spectator, the relay's.
type End struct {
	// Outcome is 1 for finished, 2 for disconnected and 3 for desync. Winner is a side, or 0.
	Outcome  rollback.Outcome `json:"outcome"`
	Winner   int              `json:"winner"`
	Frames   int32            `json:"frames"`
	Checksum uint64           `json:"checksum,string"`
}

// NewEnd converts a result.
func NewEnd(result rollback.Result) *End {
	return &End{result.Outcome, int(result.Winner) + 1, int32(result.Frames), result.Checksum}
}

// Result converts back.
func (e End) Result() rollback.Result {
	return rollback.Result{Outcome: e.Outcome, Winner: rollback.Player(e.Winner - 1), Frames: rollback.Frame(e.Frames), Checksum: e.Checksum}
}

func (e End) valid() bool {
	return e.Outcome >= rollback.OutcomeFinished && e.Outcome <= rollback.OutcomeDesync && isSide(e.Winner) && e.Frames >= 0
}

// isSide allows 0, for none.
func isSide(side int) bool { return side >= 0 && side <= 2 }
