package crosstest

import (
	"fmt"
	"iter"
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// trace is a run on one platform, for another to repeat.
type trace struct {
	// Inputs has every player's input for each frame.
	Inputs [][]rollback.Input
	// States has the first state, and then the one after each frame.
	States []summary
}

// state is a game after a frame.
type state struct {
	Frame    rollback.Frame
	Snapshot []byte
	Ending   string
}

type summary struct {
	Checksum uint64
	Ending   string
}

func (s state) summary() summary { return summary{rollback.Checksum(s.Snapshot), s.Ending} }

// simulate yields the first state and the one after each frame. A snapshot is valid until the next.
func simulate(game rollback.Game, inputs [][]rollback.Input) iter.Seq[state] {
	return func(yield func(state) bool) {
		now := state{Frame: -1, Snapshot: game.Save(nil), Ending: "not called"}
		for yield(now) && int(now.Frame)+1 < len(inputs) {
			now.Frame++
			tick := rollback.Tick{Frame: now.Frame, Inputs: slices.Clone(inputs[now.Frame]), Confirmed: true}
			game.Step(&tick)
			now.Snapshot = game.Save(now.Snapshot[:0])
			if winner, ended := tick.Ended(); ended {
				now.Ending = fmt.Sprintf("End(%d)", winner)
			}
		}
	}
}

// repeat returns the first state that differs from the trace's. If none does, it runs the sync test.
func (t trace) repeat(game rollback.Game, config synctest.Config) (*state, error) {
	first := game.Save(nil)
	for now := range simulate(game, t.Inputs) {
		if now.summary() != t.States[now.Frame+1] {
			return &now, nil
		}
	}
	game.Load(first)
	input := func(frame rollback.Frame, player rollback.Player) rollback.Input { return t.Inputs[frame][player] }
	_, err := synctest.Run(game, rollback.Frame(len(t.Inputs)), input, config)
	return nil, err
}
