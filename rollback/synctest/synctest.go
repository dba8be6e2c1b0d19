// Package synctest finds, on one machine, the bugs that make a game desync online.
//
// After each frame it rolls the game back by one frame, then two, and so on up to a distance. Each
// time it first simulates wrong predictions, then rolls back again, simulates the real inputs, and
// demands the very states that it saw the first time. Whatever a step reads from outside the
// snapshot shows as an [Error] that names the frame and the fields.
//
// [Run] is the whole test in one call. A [Test] does the same a frame at a time, in a game's loop.
//
// The first simulation of a frame is rollback.PassNew and Confirmed. One is
// rollback.PassRebuilt and all others are rollback.PassResimulated, so rollback.Effects plays each effect once.
package synctest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const defaultDistance = 8

// Config sets up a sync test. The zero value suits a game of two players.
type Config struct {
	// Distance is the deepest rollback, from 1 to rollback.MaxWindow; 0 stands for 8. A frame costs
	// Distance × (Distance + 1) + 1 further steps.
	Distance int
	// Twin, if set, is a second copy of the game in the same first state. It is never rolled back,
	// and must agree on every frame. Only a twin shows a first state that varies, or a leak whose
	// effect comes later than Distance frames after its cause.
	Twin rollback.Game
	// ReplayFile, if set, is where a failure's replay is written. If the game panics, it is written before the panic goes on.
	ReplayFile string
	// Header describes the game in that replay. Its Players give the number of players, two if there
	// are none, and its Layout is filled in.
	Header replay.Header
	// Group, if set, makes the match a group's, and gives its empty seats, joins and commands: see [RandomGroup].
	// If Header has no Players, it is first asked for frame 0 to count the seats.
	Group GroupFrames
}

func (c *Config) header() (replay.Header, error) {
	header := c.Header
	header.Group = c.Group != nil
	switch {
	case c.Header.Group && !header.Group:
		return header, errors.New("synctest: the header is a group's, so set Config.Group too, as to its replay's GroupFrame")
	case len(header.Players) > 0:
	case header.Group:
		header.Players = make([]string, len(c.Group(0).Inputs))
	default:
		header.Players = make([]string, rollback.MinPlayers)
	}
	return header, nil
}

// Report is what a sync test has covered.
type Report struct {
	// Frames counts the frames that passed.
	Frames rollback.Frame
	// Rollbacks counts the wrong predictions that were undone and checked.
	Rollbacks int
	// Checksum is of the state after Frames frames.
	Checksum uint64
	// Ended reports that the game ended the match, which ends the test.
	Ended bool
}

// Run tests a game, from its first state, for that many frames or until it ends the match. It asks
// for each input once, in order, while the game is in the state that the frame starts from. A game
// that fails gives an [*Error].
//
// The wrong predictions depend on nothing but the inputs so far. So to reproduce a failure, run its
// replay r at the same distance: Run(game, r.Result.Frames, r.Input, Config{Header: r.Header}).
// For a group's, add Group: r.GroupFrame.
func Run(game rollback.Game, frames rollback.Frame, input Inputs, config Config) (Report, error) {
	if frames < 1 || frames > replay.MaxFrames {
		return Report{}, fmt.Errorf("synctest: %d frames is outside 1 to %d", frames, replay.MaxFrames)
	}
	if input == nil {
		return Report{}, errors.New("synctest: Run needs inputs, such as those of Random")
	}
	t, err := New(game, config)
	if err != nil {
		return Report{}, err
	}
	inputs := make([]rollback.Input, t.players)
	for err == nil && t.report.Frames < frames && !t.report.Ended {
		for player := range inputs {
			inputs[player] = input(t.report.Frames, rollback.Player(player))
		}
		err = t.Step(inputs...)
	}
	return t.report, err
}

// Test is a sync test that is fed a frame at a time. It is not safe for concurrent use.
type Test struct {
	game, twin *subject
	players    int
	group      GroupFrames
	distance   int
	history    []record // the last distance+1 frames
	predictor  predictor
	report     Report
	err        error

	replayFile string
	recording  bytes.Buffer
	recorder   *replay.Writer
}

// record is a frame as it was first simulated.
type record struct {
	given
	snapshot []byte // the state after it
	ending   ending
}

// New starts a test of a game in its first state.
func New(game rollback.Game, config Config) (*Test, error) {
	header, err := config.header()
	if err != nil {
		return nil, err
	}
	t := &Test{players: len(header.Players), group: config.Group, distance: cmp.Or(config.Distance, defaultDistance), replayFile: config.ReplayFile}
	switch {
	case game == nil:
		return nil, errors.New("synctest: there is no game to test")
	case isOneGame(game, config.Twin):
		return nil, errors.New("synctest: the twin is the game itself; make a second one, with a state of its own")
	case t.distance < 1 || t.distance > rollback.MaxWindow:
		return nil, fmt.Errorf("synctest: distance %d is outside 1 to %d", t.distance, rollback.MaxWindow)
	}
	header.Layout = rollback.Fingerprint(game)
	if t.recorder, err = replay.NewWriter(&t.recording, header); err != nil {
		return nil, fmt.Errorf("synctest: %w", err)
	}
	t.game = &subject{game: game, players: t.players, isGroup: header.Group}
	if config.Twin != nil {
		t.twin = &subject{game: config.Twin, players: t.players, isGroup: header.Group}
	}
	t.history = make([]record, t.distance+1)
	t.at(-1).snapshot = bytes.Clone(t.game.save())
	t.report.Checksum = rollback.SnapshotChecksum(game, t.at(-1).snapshot)
	return t, nil
}

// Report tells what has been covered so far.
func (t *Test) Report() Report { return t.report }

// Step simulates the next frame, with one input for each player or seat, and forces the rollbacks. If they
// pass, the game is left in the state after that frame. Once the test has failed, Step does nothing
// and returns the same [*Error]; once the match has ended, it does nothing and returns nil.
func (t *Test) Step(inputs ...rollback.Input) error {
	frame := t.report.Frames
	switch {
	case t.err != nil || t.report.Ended:
		return t.err
	case len(inputs) != t.players:
		return fmt.Errorf("synctest: %d inputs for %d players", len(inputs), t.players)
	case frame == replay.MaxFrames:
		return fmt.Errorf("synctest: a test lasts at most %d frames", replay.MaxFrames)
	}
	now := t.at(frame)
	if err := t.fill(&now.given, frame, inputs); err != nil {
		return err
	}
	t.predictor.learn(now.inputs[:t.players])
	checksum, failure := t.runFrame(frame)
	if failure != nil {
		t.err = t.writeReplay(failure, rollback.Result{
			Outcome: rollback.OutcomeDesync, Winner: t.recordableWinner(now.ending), Frames: frame + 1, Checksum: checksum,
		})
		return t.err
	}
	t.report.Frames = frame + 1
	t.report.Checksum = checksum
	t.report.Ended = now.ending.ended
	return nil
}

// at takes frame -1 too, whose snapshot is the first state.
func (t *Test) at(frame rollback.Frame) *record { return &t.history[int(frame+1)%len(t.history)] }

// check goes from the most specific evidence to the least: a broken Save or Load would also fail
// every rollback, and a failed rollback would also part the game from its twin.
func (t *Test) check(frame rollback.Frame) *Error {
	now := t.at(frame)
	if failure := t.checkWinner(frame); failure != nil {
		return failure
	}
	if failure := t.game.checkSave(frame, now.snapshot); failure != nil {
		return failure
	}
	for depth := 1; depth <= min(t.distance, int(frame)+1); depth++ {
		if failure := t.rollBack(frame+1-rollback.Frame(depth), frame); failure != nil {
			failure.Depth = depth
			return failure
		}
		t.report.Rollbacks++
	}
	if failure := t.rebuild(frame); failure != nil {
		return failure
	}
	if failure := t.game.checkLent(frame, now.snapshot); failure != nil || t.twin == nil {
		return failure
	}
	return t.twin.compare(TwinDiffers, frame, now, t.twin.step(frame, &now.given, rollback.PassNew))
}

// rollBack simulates the frames from first to last wrongly, and then rightly.
func (t *Test) rollBack(first, last rollback.Frame) *Error {
	before := t.at(first - 1)
	if failure := t.game.load(first-1, before.snapshot); failure != nil {
		return failure
	}
	if first == last { // each snapshot comes here once
		if failure := t.game.checkNotKept(first-1, before.snapshot); failure != nil {
			return failure
		}
	}
	t.simulateWrongly(first, last)

	if failure := t.game.load(first-1, before.snapshot); failure != nil {
		return failure
	}
	for frame := first; frame <= last; frame++ {
		want := t.at(frame)
		if failure := t.game.compare(StepDiffers, frame, want, t.game.step(frame, &want.given, rollback.PassResimulated)); failure != nil {
			return failure
		}
	}
	return nil
}

func (t *Test) simulateWrongly(first, last rollback.Frame) {
	if t.group != nil && first == 0 { // a group's first frame is never predicted
		if t.game.step(0, &t.at(0).given, rollback.PassResimulated).ended || last == 0 {
			return
		}
		first = 1
	}
	previous := t.at(first - 1).inputs[:t.players]
	wrong := given{inputs: t.predictor.mispredict(first, last, previous, t.at(first).inputs)}
	if t.group != nil { // nor are joins, leaves and commands
		keepSeats(wrong.inputs[:t.players], previous)
	}
	for frame := first; frame <= last; frame++ {
		if t.game.step(frame, &wrong, rollback.PassResimulated).ended {
			break // a session never steps past an ending either
		}
	}
}

func (t *Test) writeReplay(failure *Error, result rollback.Result) error {
	if t.replayFile == "" {
		return failure
	}
	err := t.recorder.Finish(result)
	if err == nil {
		err = os.WriteFile(t.replayFile, t.recording.Bytes(), 0o644)
	}
	if err != nil {
		return errors.Join(failure, fmt.Errorf("cannot write the replay: %w", err))
	}
	failure.ReplayFile = t.replayFile
	return failure
}
