package menu

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

// inputStyle is what the player last used, which decides how screens are laid out.
type inputStyle uint8

const (
	byButtons inputStyle = iota
	byMouse
	byTouch
)

// dragDistance is how far a pointer moves, in the scene's units, before a press becomes a scroll.
const dragDistance = 24

// pointer passes the mouse and fingers to the targets that were last drawn.
//
// A screen gets targets by drawing a list, prompts or buttons, or by calling AddTarget on the canvas. They are
// called before the screen's update, so most of them only ask for a command: see Game.asks.
type pointer struct {
	style inputStyle
	// targets, space and padShown are from the last picture.
	targets  []paint.Target
	space    paint.Space
	padShown bool

	pad controls.TouchPad
	// drag is nil unless the mouse button or a finger is down on a target.
	drag *drag
	// notches is the part of a step that the wheel has turned.
	notches float64
}

type drag struct {
	finger int
	// pressed is cleared once the drag scrolls.
	pressed, scrolled paint.Target
	// fromY is where the pointer was at the last step of scrolling.
	fromY float64
}

// forget drops the targets of a screen that has gone, so that a press on it cannot land on the next.
func (p *pointer) forget() {
	p.targets = nil
	p.drag = nil
}

// find returns the foremost target at a pixel that passes a test, or one with no functions.
func (p *pointer) find(at paint.Vec, wanted func(*paint.Target) bool) paint.Target {
	for _, target := range slices.Backward(p.targets) {
		if target.Contains(at) && wanted(&target) {
			return target
		}
	}
	return paint.Target{}
}

func pressable(t *paint.Target) bool  { return t.Press != nil || t.Slide != nil }
func scrollable(t *paint.Target) bool { return t.Scroll != nil }

func (p *pointer) update(events []controls.PointerEvent) {
	var forPad []controls.PointerEvent
	for _, event := range events {
		switch {
		case event.Action == controls.Release || event.Action == controls.Cancel:
		case event.Touch:
			p.style = byTouch
		default:
			p.style = byMouse
		}
		p.dispatch(event)
		onTarget := event.Action == controls.Press && p.drag != nil && p.drag.finger == event.Finger
		if event.Touch && !onTarget && (p.padShown || event.Action != controls.Press) {
			event.At = event.At.Sub(p.space.Origin).Mul(1 / p.space.Scale())
			forPad = append(forPad, event)
		}
	}
	p.pad.Update(forPad)
}

func (p *pointer) dispatch(event controls.PointerEvent) {
	dragging := p.drag != nil && p.drag.finger == event.Finger
	switch {
	case event.Action == controls.Wheel:
		p.turnWheel(event)
	case event.Action == controls.Press:
		p.startDrag(event)
	case event.Action == controls.Move && dragging:
		p.moveDrag(event.At)
	case event.Action == controls.Move && !event.Touch:
		p.hover(event.At)
	case dragging:
		pressed := p.drag.pressed
		p.drag = nil
		if event.Action == controls.Release && pressed.Press != nil && pressed.Contains(event.At) {
			p.forget() // what the press changes has not been drawn yet
			pressed.Press()
		}
	}
}

func (p *pointer) hover(at paint.Vec) {
	if target := p.find(at, pressable); target.Hover != nil {
		target.Hover()
	}
}

func (p *pointer) turnWheel(event controls.PointerEvent) {
	steps, rest := math.Modf(p.notches + event.Notches)
	p.notches = rest
	if target := p.find(event.At, scrollable); target.Scroll != nil && steps != 0 {
		target.Scroll(int(steps))
	}
}

func (p *pointer) startDrag(event controls.PointerEvent) {
	d := &drag{finger: event.Finger, pressed: p.find(event.At, pressable), scrolled: p.find(event.At, scrollable), fromY: event.At.Y}
	if pressable(&d.pressed) || scrollable(&d.scrolled) {
		p.drag = d
		p.hover(event.At)
		p.moveDrag(event.At)
	}
}

func (p *pointer) moveDrag(at paint.Vec) {
	d := p.drag
	switch {
	case d == nil:
	case d.pressed.Slide != nil:
		d.pressed.Slide(paint.Ramp(at.X, d.pressed.Min.X, d.pressed.Max.X))
	case d.scrolled.Scroll != nil:
		if math.Abs(at.Y-d.fromY) > dragDistance*p.space.Scale() {
			d.pressed = paint.Target{}
		}
		steps := math.Round((d.fromY - at.Y) / d.scrolled.ScrollPitch)
		if steps != 0 {
			d.pressed = paint.Target{}
			d.fromY -= steps * d.scrolled.ScrollPitch
			d.scrolled.Scroll(int(steps))
		}
	}
}

// asks returns a target's function that gives a command, which the screen then takes like Enter or Escape.
func (g *Game) asks(command controls.Command) func() {
	return func() {
		g.globalCommand |= command
		g.command |= command
	}
}

func (g *Game) touching() bool { return g.pointer.style == byTouch }

// withTouchPad adds the on-screen stick and buttons to a player's devices.
func (g *Game) withTouchPad(devices []*controls.Device) []*controls.Device {
	return append(slices.Clip(devices), &g.pointer.pad.Device)
}

// drawMenuButton gives a pointer the way into a fight's menu. A player with keys or a pad does not see it.
func (g *Game) drawMenuButton(c *paint.Canvas) {
	if g.pointer.style != byButtons {
		scene.DrawMenuButton(c, g.asks(controls.PauseMatch))
	}
}

// drawFightControls draws the menu button and, on a touch screen, the stick and the attack buttons.
func (g *Game) drawFightControls(c *paint.Canvas) {
	g.drawMenuButton(c)
	g.pointer.padShown = true // even if not yet drawn, so that the first touch counts
	if !g.touching() {
		return
	}
	pad := &g.pointer.pad
	scene.DrawTouchStick(c, controls.StickCentre(), pad.Knob(), controls.StickRadius)
	for _, button := range pad.Buttons() {
		scene.DrawTouchButton(c, button.At, controls.ButtonRadius, g.attackLook(button.Attack), pad.Holds(button.Action))
	}
}
