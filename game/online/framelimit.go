package online

import (
	"encoding/json"
	"fmt"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

// seatChoice is what a player shows in a lobby. The players agree on a frame limit only once both have accepted,
// so it is announced here too. A release that does not know the field ignores it.
type seatChoice struct {
	duel.Choice
	Frames rollback.Frame `json:"frames,omitempty"`
}

func (f *Flow) encodeChoice() []byte {
	data, _ := json.Marshal(seatChoice{f.Choice, f.MatchConfig.Frames}) // strings and numbers always encode
	return data
}

// FrameLimit is the frame at which either player has said that the next match will be cut, or 0.
func (f *Flow) FrameLimit() (limit rollback.Frame) {
	for _, seat := range f.Room().Seats {
		var choice seatChoice
		_ = json.Unmarshal(seat.Choice, &choice) // one that cannot be read is refused when the match starts
		if choice.Frames > 0 && (limit == 0 || choice.Frames < limit) {
			limit = choice.Frames
		}
	}
	return limit
}

// DescribeFrames gives a number of frames as minutes and seconds.
func DescribeFrames(frames rollback.Frame) string {
	seconds := frames / fight.FramesPerSecond
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// DescribeCut says that a frame limit ended a match before the fight did. For any other end it is empty.
func DescribeCut(d *duel.Duel, result rollback.Result) string {
	if _, over := d.State.Result(); over || result.Outcome != rollback.OutcomeFinished {
		return ""
	}
	return fmt.Sprintf("The match was cut at %s by a player's limit of %d frames.", DescribeFrames(result.Frames), result.Frames)
}
