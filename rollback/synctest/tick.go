package synctest

import (
	"fmt"

	"github.com/backstep/backstep/rollback"
)

// rebuild repeats a frame as a repair or a rejoin would, to show a state that depends on Tick.Pass.
func (t *Test) rebuild(frame rollback.Frame) *Error {
	failure := t.game.load(frame-1, t.at(frame-1).snapshot)
	if failure == nil {
		want := t.at(frame)
		failure = t.game.compare(StepDiffers, frame, want, t.game.step(frame, want.inputs, rollback.PassRebuilt))
	}
	if failure != nil {
		failure.Depth = 1
	}
	return failure
}

func (t *Test) checkWinner(frame rollback.Frame) *Error {
	given := t.at(frame).ending
	if t.recordableWinner(given) == given.winner {
		return nil
	}
	allowed := fmt.Sprintf("NoPlayer or 0 to %d", t.players-1)
	return &Error{Kind: NoSuchWinner, Frame: frame, Differences: []rollback.Difference{{Path: "Tick.End", A: allowed, B: given.String()}}}
}

// recordableWinner is NoPlayer for a winner who does not exist, whom a replay would refuse.
func (t *Test) recordableWinner(given ending) rollback.Player {
	if given.winner < 0 || int(given.winner) >= t.players {
		return rollback.NoPlayer
	}
	return given.winner
}
