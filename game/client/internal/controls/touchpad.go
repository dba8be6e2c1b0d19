package controls

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// The on-screen stick and buttons, in the scene's space of 1280 by 720.
const (
	StickRadius  = 112
	ButtonRadius = 52
	// stickTravel is how far from the middle a finger tilts the stick fully.
	stickTravel = 64
	// buttonReach is wider than a button is drawn, since the player looks at the fight and not at their thumb.
	buttonReach = 96
	// stickZone is the X left of which any touch takes the stick.
	stickZone = 520
)

// StickCentre is where the on-screen stick rests. It does not follow the finger, so that two taps make a dash.
func StickCentre() paint.Vec { return paint.V(160, 520) }

// TouchButton is one of the on-screen buttons.
type TouchButton struct {
	Attack
	At paint.Vec
}

// Buttons returns the on-screen buttons, in arcs of three under the right thumb.
func (p *TouchPad) Buttons() (buttons []TouchButton) {
	places := []paint.Vec{{X: 966, Y: 588}, {X: 1084, Y: 558}, {X: 1206, Y: 548}, {X: 950, Y: 468}, {X: 1070, Y: 436}, {X: 1194, Y: 426}, {X: 1056, Y: 314}, {X: 1182, Y: 304}}
	if slices.Equal(p.Scheme, DefaultScheme()) { // Throw lies above the buttons that it presses
		places[3], places[4] = places[4], places[3]
	}
	for i, attack := range p.Scheme {
		buttons = append(buttons, TouchButton{attack, places[i]})
	}
	return buttons
}

// TouchPad is the on-screen stick and buttons. Each finger works on its own.
type TouchPad struct {
	// Device is for a Player to sample. It asks nothing of menus.
	Device  Device
	Scheme  Scheme
	fingers map[int]finger
}

type finger struct {
	at      paint.Vec
	onStick bool
}

func (f finger) tilt() paint.Vec { return f.at.Sub(StickCentre()).Mul(1.0 / stickTravel) }

// button returns the nearest one in reach.
func (p *TouchPad) button(f finger) (action Action, found bool) {
	nearest := float64(buttonReach)
	for _, button := range p.Buttons() {
		if distance := f.at.Sub(button.At).Len(); distance < nearest && !f.onStick {
			nearest = distance
			action = button.Action
			found = true
		}
	}
	return action, found
}

func (p *TouchPad) input(f finger) fight.Input {
	if f.onStick {
		return stickInput(f.tilt().X, f.tilt().Y)
	}
	if action, found := p.button(f); found {
		return p.Scheme.input(action)
	}
	return 0
}

// Update takes in the touches since the last call, with their places in the scene's space.
func (p *TouchPad) Update(events []PointerEvent) {
	if p.fingers == nil {
		p.fingers = map[int]finger{}
	}
	p.Device.pressed = 0
	for _, event := range events {
		f, down := p.fingers[event.Finger]
		switch {
		case event.Action == Press:
			f = finger{at: event.At, onStick: event.At.X < stickZone}
			p.fingers[event.Finger] = f
			p.Device.pressed |= p.input(f)
		case event.Action == Move && down:
			f.at = event.At
			p.fingers[event.Finger] = f
		default:
			delete(p.fingers, event.Finger)
		}
	}
	p.Device.held = 0
	for _, f := range p.fingers {
		p.Device.held |= p.input(f)
	}
}

// Knob returns where the stick's knob is.
func (p *TouchPad) Knob() paint.Vec {
	for _, f := range p.fingers {
		if f.onStick {
			return StickCentre().Step(f.tilt().Unit(), stickTravel*min(f.tilt().Len(), 1))
		}
	}
	return StickCentre()
}

// Holds reports whether a finger is on an action's button.
func (p *TouchPad) Holds(action Action) bool {
	for _, f := range p.fingers {
		if held, found := p.button(f); found && held == action {
			return true
		}
	}
	return false
}
