package controls

import "github.com/backstep/backstep/game/client/internal/paint"

// PointerAction is what a mouse or a finger did.
type PointerAction uint8

// The actions. A mouse also moves while its button is up.
const (
	Move PointerAction = iota
	Press
	Release
	// Cancel ends a touch that the system took over.
	Cancel
	Wheel
)

// PointerEvent is one action of the mouse or of a finger.
type PointerEvent struct {
	Action PointerAction
	// Touch is set for a finger, and Finger then tells it from the others that are down.
	Touch  bool
	Finger int
	// At is in the window's pixels.
	At paint.Vec
	// Notches is how far the wheel turned, toward what is below.
	Notches float64
}
