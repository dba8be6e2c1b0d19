package synctest

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

// GroupFrames gives a frame's joins and commands, and an input for each seat, of which only rollback.Absent counts:
// it marks the seat as empty. The GroupFrame method of a replay.Replay is one.
type GroupFrames func(frame rollback.Frame) rollback.GroupFrame

// With returns a copy of a frame in which the seated players hold those inputs, as a sync test steps it. It fails
// for a frame that no group could have.
func (g GroupFrames) With(frame rollback.Frame, held []rollback.Input) (rollback.GroupFrame, error) {
	closed, err := framecodec.Copy(g(frame))
	if err == nil && len(closed.Inputs) != len(held) {
		err = fmt.Errorf("it has %d seats, not %d", len(closed.Inputs), len(held))
	}
	if err != nil {
		return rollback.GroupFrame{}, fmt.Errorf("synctest: frame %d of the group: %w", frame, err)
	}
	inputs := slices.Clone(held)
	keepSeats(inputs, closed.Inputs)
	closed.Inputs = inputs
	return closed, nil
}

// keepSeats makes the inputs Absent just where the seats are.
func keepSeats(inputs, seats []rollback.Input) {
	for seat := range inputs {
		if seats[seat] == rollback.Absent {
			inputs[seat] = rollback.Absent
		} else if inputs[seat] == rollback.Absent {
			inputs[seat] = 0
		}
	}
}

// fill sets what the step is given for a new frame.
func (t *Test) fill(what *given, frame rollback.Frame, held []rollback.Input) (err error) {
	closed := rollback.GroupFrame{Inputs: held}
	if t.group != nil {
		closed, err = t.group.With(frame, held)
	}
	copy(what.inputs[:], closed.Inputs)
	what.joins, what.commands = closed.Joins, closed.Commands
	return err
}

func (g *given) clone() given {
	copied := given{g.inputs, slices.Clone(g.joins), slices.Clone(g.commands)}
	for i, join := range g.joins {
		copied.joins[i].Choice = bytes.Clone(join.Choice)
	}
	for i, command := range g.commands {
		copied.commands[i].Data = bytes.Clone(command.Data)
	}
	return copied
}

// checkJoinsAndCommands follows a frame's first step and save. A session gives the step the same slices on each pass.
func (s *subject) checkJoinsAndCommands(frame rollback.Frame, now *record) *Error {
	if len(now.joins)+len(now.commands) == 0 {
		return nil
	}
	if !reflect.DeepEqual(s.given.joins, now.joins) || !reflect.DeepEqual(s.given.commands, now.commands) {
		return &Error{Kind: StepShares, Frame: frame}
	}
	s.given.invertBytes()
	defer s.given.invertBytes() // a game that is still drawn must not be left with garbage
	return s.mismatch(StepShares, frame, now.snapshot, s.save())
}

func (g *given) invertBytes() {
	for _, join := range g.joins {
		invert(join.Choice)
	}
	for _, command := range g.commands {
		invert(command.Data)
	}
}

func invert(data []byte) {
	for i := range data {
		data[i] ^= 0xff
	}
}
