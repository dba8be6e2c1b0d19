package menu

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/online"
)

// The keys that do not stand for a character.
const (
	keyShift  = "SHIFT"
	keySpace  = "SPACE"
	keyPaste  = "PASTE"
	keyDelete = "DELETE"
	keyCancel = "CANCEL"
	keyDone   = "DONE"
)

// textEntry is the screen on which a line is written: by typing, or on its own keyboard with a pad or a pointer.
type textEntry struct {
	title, hint string
	line        textfield.Line
	// secret shows stars in place of the line.
	secret bool
	// done is given the line once the screen has gone. An error brings it back.
	done func(text string) error

	under       screen
	place       scene.FieldPlace
	editKeys    textfield.Keys
	shifted     bool
	row, column int
	problem     string
	// clicked is a key that a pointer has pressed. It waits for what was typed in the same frame.
	clicked string
	// pasting is set until the clipboard answers, and doneAfterPaste if the line was finished meanwhile.
	pasting, doneAfterPaste bool
}

func (g *Game) openTextEntry(e *textEntry) {
	e.under = g.top()
	e.row = 1
	g.push(e)
}

// followTextEntry ends the system's text input once its entry is no longer in use.
func (g *Game) followTextEntry() {
	if g.editing != nil && (len(g.screens) == 0 || g.top() != screen(g.editing) || len(g.alerts) > 0) {
		g.config.Text.Stop()
		g.editing = nil
	}
}

func (e *textEntry) name() string { return "writing " + e.title }

func (e *textEntry) keys() (keys [][]scene.Key) {
	rows := []string{"1234567890-_", "qwertyuiop[]", "asdfghjkl:/'", "zxcvbnm,.!?@"}
	if e.shifted {
		rows = []string{"#$%^&*()+=~|", "QWERTYUIOP<>", `ASDFGHJKL;\"`, "ZXCVBNM,.!?@"}
	}
	for _, characters := range rows {
		var row []scene.Key
		for _, character := range characters {
			row = append(row, scene.Key{Label: string(character), Span: 1})
		}
		keys = append(keys, row)
	}
	return append(keys, []scene.Key{
		{Label: keyShift, Span: 2}, {Label: keySpace, Span: 2}, {Label: keyPaste, Span: 2},
		{Label: keyDelete, Span: 2}, {Label: keyCancel, Span: 2}, {Label: keyDone, Span: 2},
	})
}

// chosen returns the key under the cursor, and its first column.
func (e *textEntry) chosen() (key scene.Key, first int) {
	for _, key = range e.keys()[e.row] {
		if e.column < first+key.Span {
			break
		}
		first += key.Span
	}
	return key, first
}

func (e *textEntry) update(g *Game) {
	before := e.line.Text
	request := e.readKeyboard(g)
	if e.line.Text != before {
		e.problem = ""
	}
	if request.Has(textfield.Copy | textfield.Cut) {
		e.copySelection(g, request.Has(textfield.Cut))
	}
	if request.Has(textfield.Paste) {
		e.press(g, keyPaste)
	}
	clicked := e.clicked
	e.clicked = ""
	switch {
	case clicked != "":
		e.press(g, clicked)
	case request.Has(textfield.Cancel):
		e.press(g, keyCancel)
	case request.Has(textfield.Done), e.doneAfterPaste && !e.pasting:
		e.press(g, keyDone)
	default:
		e.readPads(g)
	}
}

// readKeyboard ignores the keyboard's bindings, since those keys are for typing here.
func (e *textEntry) readKeyboard(g *Game) textfield.Request {
	g.editing = e
	place := textfield.Place{Min: e.place.Min, Max: e.place.Max, CursorX: e.place.CursorX, Label: e.title, Touch: g.touching()}
	edited := g.config.Text.Edit(&e.line, place, g.input.Typed)
	if len(g.input.JustPressed) > 0 {
		g.lastDevice = g.hub.Devices[1]
	}
	if edited.TookKeys {
		return edited.Request
	}
	return edited.Request | e.editKeys.Update(&e.line, &g.input, g.elapsed)
}

func (e *textEntry) readPads(g *Game) {
	var command controls.Command
	for _, d := range g.hub.Devices[2:] {
		command |= d.Command
		if slices.Contains(d.JustPressed, "left bumper") {
			e.line.Move(-1, false)
		}
		if slices.Contains(d.JustPressed, "right bumper") {
			e.line.Move(1, false)
		}
	}
	switch key, first := e.chosen(); {
	case command.Has(controls.Back) && e.line.Text == "":
		e.press(g, keyCancel)
	case command.Has(controls.Back):
		e.press(g, keyDelete)
	case command.Has(controls.Confirm):
		e.press(g, key.Label)
	case command.Has(controls.PauseMatch):
		e.press(g, keyDone)
	case command.Vertical() != 0:
		e.row = wrap(e.row+command.Vertical(), len(e.keys()))
		g.cue(sound.CueMove)
	case command.Horizontal() != 0:
		e.column = wrap(first+max(command.Horizontal()*key.Span, -1), scene.KeyColumns)
		g.cue(sound.CueMove)
	}
}

func (e *textEntry) press(g *Game, key string) {
	cue := sound.CueMove
	e.problem = ""
	switch key {
	case keyShift:
		e.shifted = !e.shifted
	case keySpace:
		e.line.Insert(" ")
	case keyPaste:
		e.paste(g)
	case keyDelete:
		e.line.Erase(-1)
	case keyCancel:
		cue = sound.CueBack
		g.pop()
	case keyDone:
		cue = e.finish(g)
	default:
		e.line.Insert(key)
	}
	g.cue(cue)
}

func (e *textEntry) finish(g *Game) (cue string) {
	e.doneAfterPaste = e.pasting
	if e.pasting {
		return sound.CueMove
	}
	if e.line.Composing != "" {
		e.line.Insert(e.line.Composing)
		e.line.Composing = ""
	}
	g.pop()
	if err := e.done(strings.TrimSpace(e.line.Text)); err != nil {
		e.problem = online.Sentence(err)
		g.push(e)
		return sound.CueBack
	}
	return sound.CueConfirm
}

func (e *textEntry) paste(g *Game) {
	system := g.config.Text
	e.pasting = e.pasting || g.background.start(func() func() {
		text, err := system.Paste()
		return func() {
			e.pasting = false
			if err != nil {
				e.problem = online.Sentence(err)
				e.doneAfterPaste = false
				return
			}
			e.line.Insert(strings.TrimSpace(text))
		}
	})
}

// copySelection cuts at once, since the line may have changed by the time the clipboard answers.
func (e *textEntry) copySelection(g *Game, cut bool) {
	_, selected, _ := e.line.Split()
	if selected == "" {
		return
	}
	if cut {
		e.line.Insert("")
	}
	g.copyText(selected, func(err error) {
		if err != nil {
			e.problem = online.Sentence(err)
		}
	})
}

func (e *textEntry) shownProblem() string {
	if e.problem == "" && e.line.Overflowed {
		return fmt.Sprintf("Only %d characters fit, so the rest is left out.", e.line.MaxRunes)
	}
	return e.problem
}

func (e *textEntry) draw(g *Game, c *paint.Canvas) {
	e.under.draw(g, c)
	view := scene.Entry{
		Title: e.title, Cursor: e.line.Cursor, Keys: e.keys(), Row: -1, Column: e.column, Raised: g.lobby != nil,
		Hint: e.hint, Problem: e.shownProblem(), Buttons: e.prompts(g),
		PressKey:   func(key string) { e.clicked = key },
		MoveCursor: func(offset int) { e.line.MoveTo(offset, false) },
	}
	view.Before, view.Marked, view.After = e.line.Split()
	if e.line.Composing != "" {
		view.Marked = e.line.Composing
		view.Composing = true
		view.Cursor = len(view.Before) + len(view.Marked)
	}
	if e.secret {
		stars := func(text string) string { return strings.Repeat("*", utf8.RuneCountInString(text)) }
		cursor := len(stars((view.Before + view.Marked + view.After)[:view.Cursor]))
		view.Before, view.Marked, view.After, view.Cursor = stars(view.Before), stars(view.Marked), stars(view.After), cursor
		view.MoveCursor = func(int) {}
	}
	if g.usingPad() {
		view.Row = e.row
	}
	e.place = g.renderer.DrawEntry(c, &view)
	if !g.touching() {
		scene.DrawFooter(c, view.Hint, view.Buttons)
	}
}

func (g *Game) usingPad() bool { return g.pointer.style == byButtons && !g.lastDevice.Keyboard() }

func (e *textEntry) prompts(g *Game) []scene.Prompt {
	done := scene.Prompt{Control: "ENTER", Does: "Done", Press: func() { e.clicked = keyDone }}
	if !g.usingPad() {
		return []scene.Prompt{done, {Control: "ESC", Does: "Cancel", Press: func() { e.clicked = keyCancel }}}
	}
	prompts := g.prompts("Press", "Cancel")
	if e.line.Text != "" {
		prompts[1].Does = "Delete"
	}
	done.Control = labels(g.settings.Bindings.Layout(g.lastDevice)[controls.Pause])
	return append(prompts, done)
}
