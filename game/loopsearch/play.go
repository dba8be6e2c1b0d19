package loopsearch

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

const (
	// longestLink is the most frames from one contact to the next.
	longestLink = 5 * fight.FramesPerSecond
	// longestGap is how long the defender may be free before pressure has plainly ended, and longestOpening how long
	// the attacker has to prepare the first attack.
	longestGap, longestOpening = 30, 150
	// lateFrames is how much later than planned an attack may catch a guess.
	lateFrames = 20
)

// outcome is what one step did.
type outcome uint8

const (
	nothing outcome = iota
	attackHit
	attackBlocked
	// attackBeaten is a hit or throw by the defender, or a broken throw.
	attackBeaten
)

// step plays a frame of a round that never ends, and returns the damage to the defender too.
func (s *search) step(state *fight.State, inputs [2]fight.Input) (result outcome, damage int32) {
	const plentyOfTime = 2
	state.Freeze, state.Timer = 0, max(state.Timer, plentyOfTime)
	health := state.Fighters[1].Health
	spared := state.StepWithoutKnockouts(s.match, inputs)
	for _, event := range state.Events() {
		hit := event.Kind == fight.EventHit || event.Kind == fight.EventCounterHit
		switch {
		case event.Kind == fight.EventTech, event.Side == 2 && (hit || event.Kind == fight.EventThrow):
			return attackBeaten, 0
		case event.Side == 1 && (hit || event.Kind == fight.EventSlam):
			result = attackHit
		case event.Side == 1 && event.Kind == fight.EventBlock:
			result = attackBlocked
		}
	}
	return result, health - state.Fighters[1].Health + spared[1]
}

// stepInStance plays a frame in which the defender keeps to a stance. In a combo they also recover as soon as they can.
func (s *search) stepInStance(state *fight.State, attack fight.Input, how stance) (outcome, int32) {
	two := &state.Fighters[1]
	holding := func(stick roster.Direction) [2]fight.Input {
		return [2]fight.Input{attack, fight.NewInput(stick, 0, two.Toward)}
	}
	if s.goal == comboGoal {
		enter(two, s.defender.recoveries...)
	}
	if how != blocking {
		return s.step(state, holding([...]roster.Direction{standing: numpad.Neutral, crouching: numpad.Down}[how]))
	}
	before := *state
	if result, damage := s.step(state, holding(numpad.DownBack)); result != attackHit {
		return result, damage
	}
	*state = before
	return s.step(state, holding(numpad.Back))
}

// play follows a plan to its first contact. It reports false if there is none in time to continue the route.
func (s *search) play(from *position, p plan) (next position, ok bool) {
	next = position{state: from.state, stance: from.stance}
	l := link{previous: from.link, plan: p, hits: from.hits + 1, damage: from.damage, frames: from.frames, corner: from.corner}
	one, two := &next.state.Fighters[0], &next.state.Fighters[1]
	performer, opening, freeFrames := performer{data: s.match.Fighters[0], left: p}, from.hits == 0, 0
	for range longestLink {
		combo := two.Combo
		result, damage := s.stepInStance(&next.state, performer.input(one), from.stance)
		if input := performer.advance(one); input != "" {
			l.inputs = append(l.inputs, input)
		}
		l.damage += damage
		if !opening {
			l.frames++
		}
		if two.Free() {
			freeFrames++
		}
		switch {
		case result == attackBeaten, freeFrames > longestOpening, !opening && freeFrames > longestGap:
			return next, false
		case s.goal == comboGoal && !opening && (two.Combo == 0 || result != nothing && two.Combo <= combo):
			return next, false
		case result == nothing:
			continue
		case s.goal == pressureGoal:
			next.stance = blocking
		default:
			l.hits = two.Combo
		}
		found := l
		next.link = &found
		return next, l.hits > 0
	}
	return next, false
}

// canEscape reports whether any guess of the defender's gets out of the pressure between two positions.
func (s *search) canEscape(from, to *position) bool {
	if s.goal != pressureGoal || from.hits == 0 {
		return false
	}
	for _, g := range s.defender.guesses {
		if s.escapes(from.state, to.plan, g, to.frames-from.frames) {
			return true
		}
	}
	return false
}

// escapes reports whether a guess beats the attacker's plan, or makes it miss. The plan stops on the frame of the contact
// that it was meant to make: whatever the attacker did after that would be a guess of their own.
func (s *search) escapes(state fight.State, p plan, g guess, contactFrame int32) bool {
	one, two := &state.Fighters[0], &state.Fighters[1]
	performer := performer{data: s.match.Fighters[0], left: p}
	for frame := int32(0); frame < contactFrame+lateFrames || two.Action == fight.Held; frame++ {
		if frame == contactFrame {
			performer.left = nil
		}
		result, _ := s.step(&state, [2]fight.Input{performer.input(one), s.defender.input(two, g)})
		if result != nothing {
			return result == attackBeaten
		}
		performer.advance(one)
	}
	return true
}
