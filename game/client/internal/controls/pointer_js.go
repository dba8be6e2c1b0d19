package controls

import (
	"syscall/js"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	// maxPendingEvents bounds what collects while nothing polls. The oldest are dropped.
	maxPendingEvents = 256
	pixelsPerNotch   = 100
	linesPerNotch    = 3
)

// Pointers reads the mouse and the touch screen. It listens to the page itself, since Ebitengine misses a tap
// that is shorter than a frame, and keeps a cancelled touch held.
type Pointers struct {
	pending []PointerEvent
	// coarse and upright are media queries, which the browser keeps up to date.
	coarse, upright js.Value
}

// NewPointers returns a reader for the page's pointers. It listens for as long as the page lives.
func NewPointers() *Pointers {
	page := js.Global()
	p := &Pointers{coarse: page.Call("matchMedia", "(pointer: coarse)"), upright: page.Call("matchMedia", "(orientation: portrait)")}
	listen := func(name string, action PointerAction, handle func(js.Value, PointerAction)) {
		page.Call("addEventListener", name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			if action == Release || args[0].Get("target").Get("tagName").String() == "CANVAS" {
				handle(args[0], action)
			}
			return nil
		}), true)
	}
	for name, action := range map[string]PointerAction{"mousemove": Move, "mousedown": Press, "mouseup": Release, "wheel": Wheel} {
		listen(name, action, p.addMouse)
	}
	for name, action := range map[string]PointerAction{"touchmove": Move, "touchstart": Press, "touchend": Release, "touchcancel": Cancel} {
		listen(name, action, p.addTouches)
	}
	return p
}

func clientPlace(of js.Value) paint.Vec {
	return paint.V(of.Get("clientX").Float(), of.Get("clientY").Float())
}

func (p *Pointers) addMouse(from js.Value, action PointerAction) {
	event := PointerEvent{Action: action, At: clientPlace(from)}
	switch {
	case action == Wheel && from.Get("deltaMode").Int() == 0:
		event.Notches = from.Get("deltaY").Float() / pixelsPerNotch
	case action == Wheel:
		event.Notches = from.Get("deltaY").Float() / linesPerNotch
	case from.Get("button").Int() != 0:
		return
	}
	p.add(event)
}

func (p *Pointers) addTouches(from js.Value, action PointerAction) {
	touches := from.Get("changedTouches")
	for i := range touches.Length() {
		touch := touches.Index(i)
		p.add(PointerEvent{Action: action, Touch: true, Finger: touch.Get("identifier").Int(), At: clientPlace(touch)})
	}
}

func (p *Pointers) add(event PointerEvent) {
	p.pending = append(p.pending[max(len(p.pending)+1-maxPendingEvents, 0):], event)
}

// Poll adds what has happened since the last call to a snapshot. Call it once in each of the window's updates.
func (p *Pointers) Poll(s *Snapshot) {
	s.Pointers = p.pending
	p.pending = nil
	for i := range s.Pointers {
		s.Pointers[i].At = s.Pointers[i].At.Mul(ebiten.Monitor().DeviceScaleFactor())
	}
	s.TouchScreen = p.coarse.Get("matches").Bool()
	s.Upright = p.upright.Get("matches").Bool()
}
