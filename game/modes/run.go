package modes

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// Status is how a Run stands.
type Status uint8

// The statuses. Only a combo can be Failed: in any other exercise a mistake costs nothing.
const (
	Running Status = iota
	Passed
	Failed
)

// Run is one attempt at an exercise. It is a plain value, so a copy can try something out.
type Run struct {
	*Exercise
	State  fight.State
	Status Status
	// Mistake says what last went wrong, and Mistakes counts the times.
	Mistake  string
	Mistakes int

	// next is the first step that has not begun, and done has a bit for each that is complete.
	next int
	done uint64
	// stray is the latest move that was entered in place of the next step's, or NoMove.
	stray roster.MoveID
	// pressed is set if a button of the next step was pressed since the last one began.
	pressed bool
	// comboBegun is set from a combo's first hit.
	comboBegun bool
	// heldFor counts the frames spent on a step that must be held, and dummyRest those since the dummy's last attack.
	heldFor, dummyRest int
}

// NewRun returns an attempt at its first frame.
func NewRun(e *Exercise) Run { return Run{Exercise: e, State: e.start, stray: roster.NoMove} }

// Done reports whether a step is complete.
func (r *Run) Done(step int) bool { return r.done&(1<<step) != 0 }

// Current is the first step that is not complete, or the number of steps.
func (r *Run) Current() int { return bits.TrailingZeros64(^r.done) }

// Advance plays one frame with the player's input. The fight goes on once the attempt has passed or failed.
func (r *Run) Advance(in fight.Input) {
	before := r.State
	r.simulate(in)
	if r.Status != Running {
		return
	}
	switch {
	case len(r.Steps) == 0: // a combo that an entity makes unasked
	case r.Combo:
		r.judgeCombo(&before, in)
	default:
		r.judgeStep(&before)
	}
	if r.Status == Running && r.Current() == len(r.Steps) {
		r.Status = Passed
		r.Mistake = ""
	}
}

// simulate steps the fight with no clock and no knockouts.
func (r *Run) simulate(in fight.Input) {
	s := &r.State
	combo.Escape(s, r.Match, r.escapes)
	dummy := r.dummyInput(in)
	s.StepWithoutKnockouts(r.Match, [2]fight.Input{in, dummy})
	s.Timer = r.start.Timer
	if !r.Combo && s.Fighters[0].Free() && s.Fighters[1].Free() {
		s.Fighters[0].Meter = max(s.Fighters[0].Meter, r.start.Fighters[0].Meter)
	}
}

func (r *Run) mistake(format string, args ...any) {
	r.Mistake = fmt.Sprintf(format, args...)
	r.Mistakes++
}

func (r *Run) judgeCombo(before *fight.State, in fight.Input) {
	pressed := in.Buttons() &^ before.Fighters[0].Pad.Runs[0].Buttons
	r.pressed = r.pressed || r.next < len(r.Steps) && pressed&r.Steps[r.next].Command.Buttons != 0
	for _, id := range enteredMoves(r.Match.Fighters[0], before, &r.State) {
		r.beginMove(id)
	}
	victim, landed := &r.State.Fighters[1], landedMoves(&r.State)
	// A hit on the very frame that the dummy is free starts the count again.
	fresh := r.State.Fighters[0].HitsLanded - before.Fighters[0].HitsLanded
	if r.comboBegun && (victim.Combo == 0 || fresh > 0 && victim.Combo <= before.Fighters[1].Combo) {
		r.explainDrop()
		r.Status = Failed
		return
	}
	for _, id := range landed {
		r.landMove(id)
	}
	r.comboBegun = r.comboBegun || victim.Combo > 0
	if !r.comboBegun && r.openerMissed(before) {
		r.mistake("%s missed. Try it from another distance.", r.Steps[r.Current()].Label)
		r.Status = Failed
	}
}

func (r *Run) beginMove(id roster.MoveID) {
	switch {
	case r.next < len(r.Steps) && r.Steps[r.next].moves[0] == id:
	case !r.comboBegun && r.Steps[0].moves[0] == id:
		r.next, r.done = 0, 0
	default:
		if r.move(id).Kind != roster.Movement {
			r.stray = id
		}
		return
	}
	if !r.Steps[r.next].mustLand {
		r.done |= 1 << r.next
	}
	r.next++
	r.stray, r.pressed = roster.NoMove, false
}

func (r *Run) landMove(id roster.MoveID) {
	for i := range r.next {
		if !r.Done(i) && r.Steps[i].landsAs == id {
			r.done |= 1 << i
			return
		}
	}
	// Further hits of a step that is done, and of what it leads to, belong to the combo.
	if id == r.stray && r.Current() < len(r.Steps) {
		r.mistake("That was %s. The next step is %s.", r.moveName(id), r.Steps[r.Current()].Label)
		r.Status = Failed
	}
}

// openerMissed reports that the combo's first attack has ended with nothing left that could still hit.
func (r *Run) openerMissed(before *fight.State) bool {
	f := &r.State.Fighters[0]
	if r.Current() >= r.next || !f.Free() || before.Fighters[0].Free() {
		return false
	}
	step := &r.Steps[r.Current()]
	move := r.move(step.landsAs)
	return move.Entity == 0 && len(move.Projectiles) == 0
}

// explainDrop says why the dummy was free before the last step.
func (r *Run) explainDrop() {
	step, f := &r.Steps[r.Current()], &r.State.Fighters[0]
	move := r.move(step.moves[0])
	begun := r.Current() < r.next
	switch {
	case begun && f.Move == step.moves[0] && f.Frame <= move.Active.First:
		r.mistake("%s was too late, and the dummy recovered. Press it sooner.", step.Label)
	case begun:
		r.mistake("%s missed. Try another timing or distance.", step.Label)
	case !f.Affords(move):
		r.mistake("You lacked the meter or stock for %s.", step.Label)
	case r.stray != roster.NoMove:
		r.mistake("That was %s. The next step is %s.", r.moveName(r.stray), step.Label)
	case r.pressed && len(step.Command.Motion) > 1:
		r.mistake("%s did not come out. Finish the motion, and press as the last move hits.", step.Label)
	case r.pressed:
		r.mistake("%s did not come out: you pressed while the last move could not be cancelled.", step.Label)
	default:
		r.mistake("The dummy recovered before %s. Press it sooner.", step.Label)
	}
}

// judgeStep follows an exercise whose steps stand alone.
func (r *Run) judgeStep(before *fight.State) {
	step := &r.Steps[r.next]
	var complete bool
	switch step.Goal {
	case MakeMove:
		complete = r.madeMove(step, before)
	case Block:
		complete = r.blocked(step)
	default:
		complete = r.moved(step)
	}
	if complete {
		r.done |= 1 << r.next
		r.next++
		r.heldFor, r.stray, r.Mistake = 0, roster.NoMove, ""
		r.pressed = false // or the move's next hit would complete the next step
	}
}

// movingFrames is for how long a walk or a crouch must be held.
const movingFrames = 20

func (r *Run) moved(step *Step) bool {
	action := r.State.Fighters[0].Action
	if step.Goal == Jump {
		return action == fight.Jump
	}
	if action == [...]fight.Action{WalkForward: fight.WalkForward, WalkBack: fight.WalkBack, Crouch: fight.Crouch}[step.Goal] {
		r.heldFor++
	}
	return r.heldFor >= movingFrames
}

func (r *Run) blocked(step *Step) bool {
	for _, event := range r.State.Events() {
		switch {
		case event.Side != 2:
		case event.Kind == fight.EventBlock:
			return true
		case lands(event) && step.Command.Motion[0] == numpad.DownBack:
			r.mistake("That hit low. Hold down and away from the dummy together.")
		case lands(event):
			r.mistake("You were hit. Stand, hold away from the dummy, and press no button.")
		}
	}
	return false
}

func (r *Run) madeMove(step *Step, before *fight.State) bool {
	f := &r.State.Fighters[0]
	for _, id := range enteredMoves(r.Match.Fighters[0], before, &r.State) {
		r.stray, r.pressed = id, false
		switch {
		case !slices.Contains(step.moves, id):
		case f.Shortcut && !step.Command.Shortcut():
			r.stray = roster.NoMove
			r.mistake("That was the shortcut. Now enter the motion, which does more damage.")
		case !step.mustLand:
			return true
		default:
			r.stray, r.pressed = roster.NoMove, true
		}
	}
	for _, event := range r.State.Events() {
		id := roster.MoveID(event.Move)
		own := r.pressed && event.Side == 1
		switch {
		case own && lands(event):
			return true
		case own && event.Kind == fight.EventWhiff:
			r.mistake("%s missed. Walk closer first.", step.Label)
		case event.Side == 1 && event.Kind == fight.EventBlock:
			r.mistake("The dummy blocked that. The step is %s.", step.Label)
		case event.Side == 1 && id == r.stray && (lands(event) || event.Kind == fight.EventWhiff):
			r.mistake("That was %s. The step is %s.", r.moveName(id), step.Label)
		}
	}
	return false
}
