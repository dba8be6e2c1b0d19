package wire

import "github.com/backstep/backstep/rollback"

// MaxInputsFrames is the most frames in one Inputs, which keeps it under the size of a message.
const MaxInputsFrames = 2000

// Begin tells a relay that a match starts, and tells a spectator what it is.
type Begin struct {
	// ID is 32 hex digits.
	ID string `json:"id"`
	// Opening is the match's replay before its first frame: the header and the gameplay data.
	Opening []byte `json:"opening"`
	Frames  int32  `json:"frames,omitempty"`
	// Past tells a spectator how many frames have been played already.
	Past int32 `json:"past,omitempty"`
}

// Inputs continues one side's inputs. A relay takes them from that side alone, and fills in Side
// when it passes them on.
type Inputs struct {
	Side  int   `json:"side,omitempty"`
	First int32 `json:"first"`
	// Runs are pairs: a number of frames, and the input held for them.
	Runs [][2]uint64 `json:"runs"`
}

// Add appends frames of one input.
func (in *Inputs) Add(frames int, input rollback.Input) {
	if last := len(in.Runs) - 1; last >= 0 && in.Runs[last][1] == uint64(input) {
		in.Runs[last][0] += uint64(frames)
		return
	}
	in.Runs = append(in.Runs, [2]uint64{uint64(frames), uint64(input)})
}

// AppendTo appends an input for each frame.
func (in *Inputs) AppendTo(inputs []rollback.Input) []rollback.Input {
	for _, run := range in.Runs {
		for range run[0] {
			inputs = append(inputs, rollback.Input(run[1]))
		}
	}
	return inputs
}

func (in *Inputs) valid() bool {
	total := uint64(0)
	for _, run := range in.Runs {
		if total += run[0]; run[0] == 0 || run[0] > MaxInputsFrames || total > MaxInputsFrames {
			return false
		}
	}
	return in.Side >= 0 && in.Side <= 2
}

// SumFrames is the spacing of Sums, and that of the checksums in a replay.
const SumFrames = 60

// Sum is a player's checksum after a multiple of SumFrames frames.
type Sum struct {
	Frames   int32  `json:"frames"`
	Checksum uint64 `json:"checksum,string"`
}

// Fetch asks a relay for the opponent's inputs, up to that many, in order to rejoin. Like
// Enter, it is answered with a Room.
type Fetch struct {
	Request int   `json:"request"`
	Inputs  int32 `json:"inputs"`
}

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
	return e.Outcome >= rollback.OutcomeFinished && e.Outcome <= rollback.OutcomeDesync && e.Winner >= 0 && e.Winner <= 2 && e.Frames >= 0
}
