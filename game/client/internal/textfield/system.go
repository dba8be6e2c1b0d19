package textfield

import "github.com/backstep/backstep/game/client/internal/paint"

// System is the text input and the clipboard of a desktop or a browser.
type System interface {
	// Edit puts what has been typed into the line. Call it in each of the window's updates until Stop. typed is
	// the window's own record of characters, for when the input method gave none.
	Edit(line *Line, place Place, typed []rune) Edited
	// Stop ends the editing, and puts away a phone's keyboard.
	Stop()
	// Copy and Paste may block, so call them on a goroutine of their own.
	Copy(text string) error
	Paste() (string, error)
}

// Place is where the field was last drawn, in the window's pixels.
type Place struct {
	Min, Max paint.Vec
	CursorX  float64
	// Label names the field for a screen reader.
	Label string
	// Touch leaves it to the player whether the field has the focus, since that brings up a phone's keyboard.
	Touch bool
}

// Edited is the outcome of one call to Edit.
type Edited struct {
	// TookKeys is set if this update's keys were for the input method, as Enter is when it ends a composition.
	TookKeys bool
	Request  Request
}
