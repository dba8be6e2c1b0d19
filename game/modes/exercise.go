// Package modes has the data and the rules of the offline modes: lessons, trials, arcade, and the options of a
// match between two players at one machine. It draws nothing, and none of its files is in a gameplay hash.
// docs/modes.md describes the files.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package modes

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

const (
	// maxSteps lets a set of steps be the bits of a number.
	maxSteps = 64
	// heldFrames is for how long a demonstration holds a button before the step says to hold it.
	heldFrames = 10
)

// Exercise is a lesson or a trial: steps that side 1 carries out against a dummy.
type Exercise struct {
	// Name is what a profile's progress calls it.
	Name        string
	Title, Text string
	Match       *roster.Match
	Steps       []Step
	// Combo is set if the steps must make one combo. Otherwise a step stays done, whatever follows.
	Combo bool
	// Demonstration has an input for each frame, which passes the exercise.
	Demonstration []fight.Input

	start       fight.State
	escapes     []*roster.Command
	dummyBlocks bool
	// nameMove is nil until NameMoves is called.
	nameMove func(name string) string
}

// NameMoves has the steps and the messages call the player's moves what name does, such as by the names in their art.
func (e *Exercise) NameMoves(name func(move string) string) {
	e.nameMove = name
	for i := range e.Steps {
		if step := &e.Steps[i]; step.Goal == MakeMove {
			step.Label = e.moveName(step.moves[0])
		}
	}
}

func (e *Exercise) moveName(id roster.MoveID) string {
	if e.nameMove == nil {
		return words(e.move(id).Name)
	}
	return e.nameMove(e.move(id).Name)
}

// Goal is what a step asks for.
type Goal uint8

// The goals.
const (
	MakeMove Goal = iota
	WalkForward
	WalkBack
	Jump
	Crouch
	Block
)

// Step is one line of an exercise.
type Step struct {
	Goal  Goal
	Label string
	// Command is what to enter. For any goal but MakeMove it is one direction.
	Command roster.Command
	// Hold is set if its direction or button must be held for a while.
	Hold bool

	// moves are those that carry out MakeMove, or the one that the dummy makes for Block.
	moves []roster.MoveID
	// mustLand is set if starting the move is not enough. In a combo, the hit comes from the move landsAs, which may be
	// one that the first leads to.
	mustLand bool
	landsAs  roster.MoveID
}

// words turns a name from the data into words for a player.
func words(name string) string {
	text := strings.NewReplacer("_", " ", "-", " ").Replace(name)
	first := []rune(text + " ")[0]
	return strings.Replace(text, string(first), strings.ToUpper(string(first)), 1)
}

// Trials returns a fighter's trials in order. One that does not play as written is left out, and is among the problems.
func Trials(fsys fs.FS, content *roster.Roster, fighter string) (trials []*Exercise, problems []roster.Problem) {
	combos, problems := combo.CheckFighter(fsys, content, fighter)
	slices.SortStableFunc(combos, func(a, b combo.Combo) int { return cmp.Compare(a.Trial.Number, b.Trial.Number) })
	for i := range combos {
		if c := &combos[i]; c.Trial.Number > 0 {
			trial := fromCombo(c)
			trial.Title = cmp.Or(c.Trial.Title, words(c.Name))
			trial.Text = c.Trial.Text
			trials = append(trials, trial)
		}
	}
	return trials, problems
}

// fromCombo finds the steps by watching the combo, so that a move which a pad file's line starts is a step too.
func fromCombo(c *combo.Combo) *Exercise {
	e := &Exercise{Name: c.Name, Match: c.Match, Combo: true, Demonstration: c.Inputs, start: c.Start, escapes: c.Escapes}
	data := c.Match.Fighters[0]
	written := c.Commands
	run := NewRun(e)
	for frame, in := range c.Inputs {
		before := run.State
		run.simulate(in)
		for _, id := range enteredMoves(data, &before, &run.State) {
			if len(e.Steps) == maxSteps {
				break
			}
			step := Step{Label: words(data.Moves[id].Name), moves: []roster.MoveID{id}, Hold: holds(c.Inputs[frame:])}
			step.Command, written = commandFor(data, id, written)
			e.Steps = append(e.Steps, step)
		}
		for _, id := range landedMoves(&run.State) {
			e.creditHit(id)
		}
	}
	return e
}

func holds(inputs []fight.Input) bool {
	return len(inputs) > heldFrames && !slices.ContainsFunc(inputs[:heldFrames], func(in fight.Input) bool { return in.Buttons() == 0 })
}

// commandFor returns the way to enter a move: the first of written if that is one, and otherwise the fighter's own.
func commandFor(data *roster.Fighter, id roster.MoveID, written []roster.Command) (c roster.Command, rest []roster.Command) {
	if len(written) > 0 && slices.Contains(movesOf(data, &written[0]), id) {
		return written[0], written[1:]
	}
	return data.Commands[slices.IndexFunc(data.Commands, func(own roster.Command) bool { return own.Move == id })], written
}

// movesOf returns the moves that a written command, such as 236L or 236L/M/H, can mean.
func movesOf(data *roster.Fighter, meant *roster.Command) (moves []roster.MoveID) {
	for i := range data.Commands {
		own := &data.Commands[i]
		sameMotion := slices.Equal(own.Motion, meant.Motion) || len(own.Motion) == 0 && len(meant.Motion) == 1 ||
			len(meant.Motion) == 0 && slices.Equal(own.Motion, []roster.Direction{numpad.Neutral})
		sameButtons := own.Buttons == meant.Buttons || !own.Chord && own.Buttons&meant.Buttons != 0
		if sameMotion && sameButtons && own.Air == meant.Air && own.Chord == meant.Chord {
			moves = append(moves, own.Move)
		}
	}
	return moves
}

// creditHit notes which step a hit of the demonstration belongs to. A hit by a move that no input started, such as a
// trap going off, belongs to the latest attack that has not landed.
func (e *Exercise) creditHit(id roster.MoveID) {
	credit := func(owns func(*Step) bool) bool {
		for i := range slices.Backward(e.Steps) {
			if step := &e.Steps[i]; owns(step) {
				if !step.mustLand {
					step.mustLand, step.landsAs = true, id
				}
				return true
			}
		}
		return false
	}
	if !credit(func(s *Step) bool { return s.moves[0] == id || s.mustLand && s.landsAs == id }) {
		credit(func(s *Step) bool { return !s.mustLand && e.move(s.moves[0]).Kind != roster.Movement })
	}
}

func (e *Exercise) move(id roster.MoveID) *roster.Move { return &e.Match.Fighters[0].Moves[id] }

// enteredMoves returns the moves with an input that side 1, or one of their entities, began between two frames.
func enteredMoves(data *roster.Fighter, before, now *fight.State) (begun []roster.MoveID) {
	// A move that hits on its first frame is still on that frame in the hitstop, and a throw counts from 1 again as it catches.
	f, old := &now.Fighters[0], &before.Fighters[0]
	if f.Frame <= 1 && (f.Move != old.Move || old.Frame > 1 && f.Action == fight.Perform) {
		begun = append(begun, f.Move)
	}
	for slot := range now.Entities[0] {
		if e, old := &now.Entities[0][slot], &before.Entities[0][slot]; e.Kind != 0 && e.Frame <= 1 && (e.Move != old.Move || old.Frame > 1) {
			begun = append(begun, e.Move)
		}
	}
	return slices.DeleteFunc(begun, func(id roster.MoveID) bool {
		return !slices.ContainsFunc(data.Commands, func(c roster.Command) bool { return c.Move == id })
	})
}

// landedMoves returns the moves with which side 1 hit or threw in the last frame.
func landedMoves(s *fight.State) (landed []roster.MoveID) {
	for _, event := range s.Events() {
		if event.Side == 1 && lands(event) {
			landed = append(landed, roster.MoveID(event.Move))
		}
	}
	return landed
}

func lands(event fight.Event) bool {
	return event.Kind == fight.EventHit || event.Kind == fight.EventCounterHit || event.Kind == fight.EventThrow
}
