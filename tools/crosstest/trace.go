package crosstest

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// trace is a run on one platform, for another to repeat.
type trace struct {
	// Frames have only inputs, unless Group is set.
	Frames []rollback.GroupFrame
	Group  bool
	// States has the first state, and then the one after each frame.
	States []summary
}

// state is a game after a frame.
type state struct {
	Frame             rollback.Frame
	Snapshot          []byte
	Ending, Standings string
}

type summary struct {
	Checksum          uint64
	Ending, Standings string
}

func (s state) summary() summary {
	return summary{rollback.Checksum(s.Snapshot), s.Ending, s.Standings}
}

// record runs the sync test, and returns a trace with the frames that it made and no states yet.
func record(game rollback.Game, frames rollback.Frame, input synctest.Inputs, config synctest.Config) (trace, error) {
	t := trace{Group: config.Group != nil}
	var unfit error
	if group := config.Group; t.Group {
		config.Group = func(frame rollback.Frame) rollback.GroupFrame {
			if int(frame) == len(t.Frames) { // the test is only counting the seats
				return group(frame)
			}
			closed, err := group.With(frame, t.Frames[frame].Inputs)
			t.Frames[frame], unfit = closed, err
			return closed
		}
	}
	_, err := synctest.Run(game, frames, func(frame rollback.Frame, player rollback.Player) rollback.Input {
		if player == 0 {
			t.Frames = append(t.Frames, rollback.GroupFrame{})
		}
		held := input(frame, player)
		t.Frames[frame].Inputs = append(t.Frames[frame].Inputs, held)
		return held
	}, config)
	return t, cmp.Or(unfit, err)
}

// simulate yields the first state and the one after each frame. A snapshot is valid until the next.
func (t trace) simulate(game rollback.Game) iter.Seq[state] {
	return func(yield func(state) bool) {
		now := state{Frame: -1, Snapshot: game.Save(nil), Ending: "not called"}
		for yield(now) && int(now.Frame)+1 < len(t.Frames) {
			now.Frame++
			tick := rollback.Tick{Frame: now.Frame, Inputs: slices.Clone(t.Frames[now.Frame].Inputs), Confirmed: true}
			if t.Group {
				tick.SetGroupFrame(now.Frame, t.Frames[now.Frame], rollback.PassNew)
			}
			game.Step(&tick)
			now.Snapshot = game.Save(now.Snapshot[:0])
			if winner, ended := tick.Ended(); ended {
				now.Ending = fmt.Sprintf("End(%d)", winner)
			}
			if t.Group {
				now.Standings = fmt.Sprintf("%+v", tick.Standings())
			}
		}
	}
}

// repeat returns the first state that differs from the trace's. If none does, it runs the sync test.
func (t trace) repeat(game rollback.Game, config synctest.Config) (*state, error) {
	first := game.Save(nil)
	for now := range t.simulate(game) {
		if now.summary() != t.States[now.Frame+1] {
			return &now, nil
		}
	}
	game.Load(first)
	input := func(frame rollback.Frame, player rollback.Player) rollback.Input {
		return t.Frames[frame].Inputs[player]
	}
	if t.Group {
		config.Group = func(frame rollback.Frame) rollback.GroupFrame { return t.Frames[frame] }
	}
	_, err := synctest.Run(game, rollback.Frame(len(t.Frames)), input, config)
	return nil, err
}
