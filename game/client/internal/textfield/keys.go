package textfield

import (
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
)

const (
	firstRepeat = 400 * time.Millisecond
	nextRepeat  = 40 * time.Millisecond
)

// Request is a set of things that the player asks for beyond an edit. One slow frame can hold several.
type Request uint8

// The requests.
const (
	Done Request = 1 << iota
	Cancel
	Copy
	Cut
	Paste
)

// Has reports whether any of other is asked for.
func (r Request) Has(other Request) bool { return r&other != 0 }

// Keys applies a keyboard's editing keys to a line.
type Keys struct {
	// held is the last key that went down, which repeats.
	held     controls.Control
	repeatIn time.Duration
}

// Update takes in the keyboard, some time after the last call.
func (k *Keys) Update(l *Line, now *controls.Snapshot, elapsed time.Duration) (request Request) {
	holds := func(keys ...controls.Control) bool {
		return slices.ContainsFunc(slices.Concat(now.Keys, now.JustPressed), func(key controls.Control) bool { return slices.Contains(keys, key) })
	}
	shift := holds("shiftleft", "shiftright")
	// Windows reports AltGr, which types characters, as Ctrl and Alt.
	shortcut := holds("controlleft", "controlright", "metaleft", "metaright") && !holds("altright")
	k.repeatIn -= min(elapsed, nextRepeat) // one slow frame must not make a tap into two
	if len(now.JustPressed) == 0 && k.repeatIn <= 0 && holds(k.held) {
		k.repeatIn = nextRepeat
		edit(l, k.held, shift)
	}
	for _, key := range now.JustPressed {
		k.held = key
		k.repeatIn = firstRepeat
		edit(l, key, shift)
		switch letter := now.Letter(key); {
		case key == controls.Enter, key == "numpadenter":
			request |= Done
		case key == controls.Escape:
			request |= Cancel
		case shortcut && letter == "v", shift && key == "insert":
			request |= Paste
		case shortcut && letter == "c":
			request |= Copy
		case shortcut && letter == "x":
			request |= Cut
		case shortcut && letter == "a":
			l.SelectAll()
		}
	}
	return request
}

func edit(l *Line, key controls.Control, shift bool) {
	switch key {
	case "backspace":
		l.Erase(-1)
	case "delete":
		l.Erase(1)
	case "arrowleft":
		l.Move(-1, shift)
	case "arrowright":
		l.Move(1, shift)
	case "home":
		l.MoveTo(0, shift)
	case "end":
		l.MoveTo(len(l.Text), shift)
	}
}
