//go:build !js

package controls

import (
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Pointers reads the mouse and the touch screen.
type Pointers struct {
	mouse paint.Vec
	held  bool
	// polled is set after the first poll, in which the mouse has a place but has not moved.
	polled bool
}

// NewPointers returns a reader for the window's pointers.
func NewPointers() *Pointers { return new(Pointers) }

func pixel(x, y int) paint.Vec { return paint.V(float64(x), float64(y)) }

// Poll adds what has happened since the last call to a snapshot. Call it once in each of the window's updates.
func (p *Pointers) Poll(s *Snapshot) {
	at := pixel(ebiten.CursorPosition())
	_, wheel := ebiten.Wheel()
	mouse := func(happened bool, action PointerAction) {
		if happened {
			s.Pointers = append(s.Pointers, PointerEvent{Action: action, At: at, Notches: -wheel})
		}
	}
	mouse(p.polled && at != p.mouse, Move)
	// One slow frame can hold both ends of a click, or the end of one and the start of the next.
	pressed := inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft)
	released := inpututil.IsMouseButtonJustReleased(ebiten.MouseButtonLeft)
	wholeClick := pressed && released && !p.held
	mouse(p.held && (released || !ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft)), Release)
	mouse(pressed, Press)
	mouse(wholeClick, Release)
	p.held = ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) && !wholeClick
	mouse(wheel != 0, Wheel)
	p.mouse = at
	p.polled = true

	for _, id := range inpututil.AppendJustReleasedTouchIDs(nil) {
		s.Pointers = append(s.Pointers, PointerEvent{Action: Release, Touch: true, Finger: int(id), At: pixel(inpututil.TouchPositionInPreviousTick(id))})
	}
	for _, id := range ebiten.AppendTouchIDs(nil) {
		event := PointerEvent{Action: Move, Touch: true, Finger: int(id), At: pixel(ebiten.TouchPosition(id))}
		if inpututil.TouchPressDuration(id) == 1 {
			event.Action = Press
		}
		s.Pointers = append(s.Pointers, event)
	}
}
