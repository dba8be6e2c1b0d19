package editor

import (
	"math"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// area is a part of the screen that answers the mouse. The code that draws a thing adds its area. Any of the
// functions may be nil.
type area struct {
	rect
	// name is what a drag changes, and hint is shown while the mouse is over the area.
	name, hint string
	press      func()
	// drag is given how far the mouse is from where it was pressed, and where it is.
	drag  func(by, at paint.Vec)
	wheel func(notches float64)
}

// pointer is the mouse, or one finger.
type pointer struct {
	// screen maps to the window's pixels, and areas are those of the last picture, back to front.
	screen paint.Space
	areas  []area
	// held is the area that is being dragged.
	held     *area
	at, from paint.Vec
	// moved is set once the mouse has gone further than it does in a click.
	moved bool
}

func (p *pointer) top(wanted func(*area) bool) *area {
	for _, a := range slices.Backward(p.areas) {
		if a.contains(p.at) && wanted(&a) {
			return &a
		}
	}
	return nil
}

// active returns the area that is held, or else the one that a press would reach.
func (p *pointer) active() *area {
	if p.held != nil {
		return p.held
	}
	return p.top(func(a *area) bool { return a.press != nil || a.drag != nil })
}

func (e *Editor) point(event controls.PointerEvent) {
	const clickSlop = 3
	p := &e.pointer
	if p.screen.Scale() == 0 { // nothing has been drawn yet
		return
	}
	p.at = event.At.Sub(p.screen.Origin).Mul(1 / p.screen.Scale())
	if p.held != nil && (p.moved || p.at.Sub(p.from).Len() >= clickSlop) {
		p.moved = true
		p.held.drag(p.at.Sub(p.from), p.at)
	}
	switch {
	case event.Action == controls.Press && p.held == nil:
		e.grab(p.active())
	case event.Action == controls.Release && p.held != nil:
		e.commit(e.moveName + ": " + p.held.name)
		p.held = nil
	case event.Action == controls.Cancel:
		e.cancelDrag()
	case event.Action == controls.Wheel && p.held == nil:
		if a := p.top(func(a *area) bool { return a.wheel != nil }); a != nil {
			a.wheel(event.Notches)
		}
	}
}

func (e *Editor) grab(a *area) {
	if a == nil {
		return
	}
	if e.statusIsBad {
		e.status, e.statusIsBad = "", false
	}
	if a.press != nil {
		a.press()
	}
	if a.drag != nil {
		e.playing = false
		e.pointer.held, e.pointer.from, e.pointer.moved = a, e.pointer.at, false
		e.Log("holding: " + a.name)
	}
}

func (e *Editor) cancelDrag() {
	e.pointer.held = nil
	e.Document.Cancel()
}

// keyRepeat presses a held key again and again, as a text editor does.
type keyRepeat struct {
	key  controls.Control
	wait time.Duration
}

func (k *keyRepeat) update(now *controls.Snapshot, elapsed time.Duration) []controls.Control {
	const delay, interval = 400 * time.Millisecond, 50 * time.Millisecond
	if len(now.JustPressed) > 0 {
		k.key, k.wait = now.JustPressed[len(now.JustPressed)-1], delay
		return now.JustPressed
	}
	if _, isArrow := arrow(k.key); !isArrow || !slices.Contains(now.Keys, k.key) {
		return nil
	}
	if k.wait -= min(elapsed, interval); k.wait > 0 { // one slow frame is not a long press
		return nil
	}
	k.wait = interval
	return []controls.Control{k.key}
}

func arrow(key controls.Control) (direction paint.Vec, found bool) {
	direction, found = map[controls.Control]paint.Vec{"arrowleft": {X: -1}, "arrowright": {X: 1}, "arrowup": {Y: 1}, "arrowdown": {Y: -1}}[key]
	return direction, found
}

func holds(now *controls.Snapshot, modifier controls.Control) bool {
	return slices.ContainsFunc(slices.Concat(now.Keys, now.JustPressed), func(key controls.Control) bool {
		return key == modifier+"left" || key == modifier+"right"
	})
}

func (e *Editor) press(now *controls.Snapshot, key controls.Control) {
	shift, command := holds(now, "shift"), holds(now, "control") || holds(now, "meta")
	direction, isArrow := arrow(key)
	switch letter := now.Letter(key); {
	case isArrow && shift:
		e.nudge(direction)
	case isArrow && direction.X != 0:
		e.seek(e.frame + int32(direction.X))
	case isArrow:
		at := slices.Index(e.list.order, e.Move) - int(direction.Y)
		e.chooseMove(e.list.order[min(max(at, 0), len(e.list.order)-1)])
	case command && letter == "s":
		e.save(false, func() {})
	case command && (letter == "y" || letter == "z" && shift):
		e.redo()
	case command && letter == "z":
		e.undo()
	case command && letter == "q":
		e.Close()
	case key == "space":
		e.playing = !e.playing
	case key == "tab":
		e.chooseMode((e.mode + 1) % mode(len(modeNames())))
	case key == "home":
		e.fitView()
	case key == controls.Enter:
		e.startTrial()
	}
}

// nudge moves the chosen box or joint by a centimetre.
func (e *Editor) nudge(by paint.Vec) {
	move := e.Document.Move(e.Move)
	for _, box := range e.boxes(&move) {
		if box.Name == e.handle {
			e.preview(box.Drag(document.Whole, by))
		}
	}
	if pose, _, found := e.pose(); found && e.mode == poseMode {
		for _, joint := range pose.Joints {
			if joint.Name == e.handle {
				e.preview(joint.Drag(by))
			}
		}
	}
	e.commit(e.moveName + ": " + e.handle)
}

// steps turns a turn of the wheel into whole rows, of which even a slight turn is one.
func steps(notches float64) int { return int(math.Copysign(math.Ceil(math.Abs(notches)), notches)) }
