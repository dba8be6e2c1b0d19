//go:build !js

package textfield

import (
	"errors"
	"image"

	"github.com/atotto/clipboard"
	"github.com/hajimehoshi/ebiten/v2/exp/textinput"
)

var errNoClipboard = errors.New("the clipboard needs xclip, xsel or wl-clipboard; install one of them")

// desktop takes text from the system's input method.
type desktop struct {
	composer textinput.Composer
	// started is set from the first Edit until Stop, and failed once the input method has given an error.
	started, failed bool

	// line and place are those of the present call to Edit.
	line  *Line
	place Place
	// told is the line as the input method's session knows it.
	told Line
}

// NewSystem returns the desktop's text input and clipboard.
func NewSystem() System {
	d := new(desktop)
	d.composer = textinput.Composer{
		OnNewSession:  d.newSession,
		OnComposition: func(c *textinput.Composition) { d.line.Composing = c.Text() },
		OnCommit:      d.commit,
	}
	return d
}

func (d *desktop) newSession() *textinput.SessionOptions {
	d.told = *d.line
	before, _, after := d.line.Split()
	x := int(d.place.CursorX)
	return &textinput.SessionOptions{
		CaretBounds: image.Rect(x, int(d.place.Min.Y), x+1, int(d.place.Max.Y)), TextBeforeCaret: before, TextAfterCaret: after,
	}
}

// commit may replace text beside the cursor, as when a held key's accent is picked on macOS.
func (d *desktop) commit(c *textinput.Commit) {
	if replacesBefore, replacesAfter := c.IsSurroundingTextReplaced(); replacesBefore || replacesAfter {
		before, after := c.SurroundingText()
		d.line.Text = before + after
		d.line.MoveTo(len(before), false)
	}
	d.line.Composing = ""
	d.line.insertTyped(c.Text())
}

// insertTyped keeps the selection if there is nothing to put in its place, as for a shortcut's control character.
func (l *Line) insertTyped(text string) {
	if oneLine(text) != "" {
		l.Insert(text)
	}
}

func (d *desktop) Edit(line *Line, place Place, typed []rune) Edited {
	d.place = place
	if !d.started {
		// Whether a new session reports what was typed before it varies, so that is taken from the window instead.
		d.started = true
		d.line = new(Line)
		d.updateComposer()
		line.insertTyped(string(typed))
		typed = nil
	}
	d.line = line
	wasComposing := line.Composing != ""
	d.updateComposer()
	if line.Composing == "" && *line != d.told { // edited by keys or a pointer
		d.composer.Cancel()
		d.updateComposer()
	}
	if d.failed {
		line.insertTyped(string(typed))
	}
	return Edited{TookKeys: wasComposing || line.Composing != ""}
}

func (d *desktop) updateComposer() {
	if !d.failed {
		_, err := d.composer.Update()
		d.failed = err != nil
	}
}

func (d *desktop) Stop() {
	d.composer.Cancel()
	d.started, d.failed = false, false
}

func (*desktop) Copy(text string) error {
	if clipboard.Unsupported {
		return errNoClipboard
	}
	return clipboard.WriteAll(text)
}

func (*desktop) Paste() (string, error) {
	if clipboard.Unsupported {
		return "", errNoClipboard
	}
	text, err := clipboard.ReadAll()
	if err != nil { // the tools give only an exit status
		return "", errors.New("the clipboard has no text")
	}
	return text, nil
}
