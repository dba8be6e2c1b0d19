package synctest

import (
	"fmt"
	"reflect"

	"github.com/backstep/backstep/rollback"
)

// runFrame simulates a new frame, checks it and records it. A panic of the game's passes through, with its stack.
func (t *Test) runFrame(frame rollback.Frame) (checksum uint64, failure *Error) {
	now, panicked := t.at(frame), true
	defer func() {
		t.recorder.RecordGroup(frame, now.frame(t.players), checksum)
		if panicked {
			t.err = fmt.Errorf("synctest: the game panicked in the test of frame %d", frame)
			// An error in writing cannot be returned, and must not replace the panic.
			_ = t.writeReplay(&Error{}, rollback.Result{
				Outcome: rollback.OutcomeDesync, Winner: rollback.NoPlayer, Frames: frame + 1, Checksum: checksum,
			})
		}
	}()
	failure = t.game.stepNew(frame, t.at(frame-1), now)
	checksum = rollback.SnapshotChecksum(t.game.game, now.snapshot)
	if failure == nil {
		failure = t.check(frame)
	}
	panicked = false
	return checksum, failure
}

// isOneGame does not use == alone, which panics for some types.
func isOneGame(game, twin rollback.Game) bool {
	return reflect.TypeOf(game).Kind() == reflect.Pointer && reflect.TypeOf(game).Elem().Size() > 0 && game == twin
}

// rebuild repeats a frame as a repair or a rejoin would, to show a state that depends on Tick.Pass.
func (t *Test) rebuild(frame rollback.Frame) *Error {
	failure := t.game.load(frame-1, t.at(frame-1).snapshot)
	if failure == nil {
		want := t.at(frame)
		failure = t.game.compare(StepDiffers, frame, want, t.game.step(frame, &want.given, rollback.PassRebuilt))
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
