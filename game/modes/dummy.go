package modes

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

const (
	// restFrames is how long the dummy waits before each attack, so that a beginner can read the step.
	restFrames = 75
	// reachFrames is how long a move has to connect.
	reachFrames = 60
	// patienceFrames is how long a demonstration may take over one step.
	patienceFrames = 10 * fight.FramesPerSecond
	// pauseFrames part the steps of a demonstration, and tapFrames is how long it holds each part of an input.
	pauseFrames = 30
	tapFrames   = 3
)

// dummyInput returns what the dummy holds on this frame. For a step that asks for a block, it walks up and starts its attack.
func (r *Run) dummyInput(player fight.Input) fight.Input {
	dummy := &r.State.Fighters[1]
	if r.Combo || r.next == len(r.Steps) || r.Steps[r.next].Goal != Block {
		if r.dummyBlocks {
			return fight.NewInput(numpad.DownBack, 0, dummy.Toward)
		}
		return 0
	}
	if !dummy.Free() {
		return 0
	}
	r.dummyRest++
	if r.dummyRest < restFrames {
		return 0
	}
	attack := r.Steps[r.next].moves[0]
	if !r.wouldReach(attack, player) {
		return fight.NewInput(numpad.Forward, 0, dummy.Toward)
	}
	r.State.Start(r.Match, 2, attack)
	r.dummyRest = 0
	return 0
}

// wouldReach reports whether the dummy's attack would touch a player who goes on holding the same input.
func (r *Run) wouldReach(attack roster.MoveID, player fight.Input) bool {
	s := r.State
	s.Start(r.Match, 2, attack)
	for range reachFrames {
		s.StepWithoutKnockouts(r.Match, [2]fight.Input{player})
		if slices.ContainsFunc(s.Events(), func(e fight.Event) bool { return e.Side == 2 && (lands(e) || e.Kind == fight.EventBlock) }) {
			return true
		}
	}
	return false
}

// demonstrator finds the inputs that pass an exercise whose steps stand alone.
type demonstrator struct {
	Run
	// inputs share their array with copies, which is safe while only the newest goes on.
	inputs []fight.Input
}

// demonstrate sets the exercise's Demonstration. It returns how many of the steps it could carry out.
func (e *Exercise) demonstrate() (steps int) {
	d := demonstrator{Run: NewRun(e)}
	for d.Status == Running {
		d.hold(numpad.Neutral, 0, pauseFrames)
		// The last step may complete during the pause, as a jump does that is still in the air.
		if d.Status == Running && !d.carryOut(d.next) {
			break
		}
	}
	e.Demonstration = d.inputs
	return d.next
}

func (d *demonstrator) hold(direction roster.Direction, buttons roster.Buttons, frames int) {
	for range frames {
		in := fight.NewInput(direction, buttons, d.State.Fighters[0].Toward)
		d.inputs = append(d.inputs, in)
		d.Advance(in)
	}
}

func (d *demonstrator) carryOut(index int) bool {
	step := &d.Steps[index]
	for waited := 0; waited < patienceFrames && !d.Done(index); waited += tapFrames {
		if step.Goal != MakeMove {
			d.hold(step.Command.Motion[0], 0, tapFrames)
			continue
		}
		if trial := *d; trial.enter(index) {
			*d = trial
		} else if step.Command.Air {
			d.hold(numpad.UpForward, 0, tapFrames)
		} else {
			d.hold(numpad.Forward, 0, tapFrames)
		}
	}
	return d.Done(index)
}

// enter reports whether entering a step's command from here completes it with no mistake.
func (d *demonstrator) enter(index int) bool {
	c, rules, mistakes := &d.Steps[index].Command, &d.Match.System.Input, d.Mistakes
	switch {
	case c.Charge:
		d.hold(c.Motion[0], 0, int(rules.Charge))
	case c.Air:
		d.hold(numpad.Neutral, 0, tapFrames)
	default:
		d.hold(numpad.Neutral, 0, int(rules.MotionStep)+1) // so that the walk is not read as part of a motion
	}
	last, buttons := numpad.Neutral, c.Buttons
	for i, direction := range c.Motion {
		last = direction
		if i < len(c.Motion)-1 {
			d.hold(direction, 0, min(tapFrames, int(rules.MotionStep)))
		}
	}
	if !c.Chord {
		buttons &= -buttons
	}
	d.hold(last, buttons, tapFrames)
	for frame := 0; frame < 2*reachFrames && !d.Done(index) && d.Mistakes == mistakes; frame++ {
		d.hold(numpad.Neutral, 0, 1)
	}
	return d.Done(index) && d.Mistakes == mistakes
}
