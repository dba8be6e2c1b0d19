package editor

import (
	"errors"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// dialog asks a question. Enter gives the choice that is lit, which never loses work, and Escape none.
type dialog struct {
	title, text string
	choices     []button
}

func (e *Editor) ask(title, text string, choices ...button) {
	e.cancelDrag()
	choices = append(choices, button{label: "Keep editing", press: func() {}})
	for i, choice := range choices {
		choices[i].press = func() {
			e.dialog = nil
			choice.press()
		}
	}
	e.dialog = &dialog{title, text, choices}
	e.pointer.areas = nil // a click in this very frame must not reach what the dialog covers
	e.Log("asking: " + title)
}

func (d *dialog) press(e *Editor, keys []controls.Control) {
	lit := slices.IndexFunc(d.choices, func(b button) bool { return b.lit })
	if slices.Contains(keys, controls.Escape) {
		e.dialog = nil
	} else if slices.Contains(keys, controls.Enter) && lit >= 0 {
		d.choices[lit].press()
	}
}

func (d *dialog) draw(s surface) {
	r := rect{290, 230, 700, 230}
	s.panel(paint.RGB(0).Fade(0.6), rect{0, 0, screenWidth, screenHeight})
	s.fill(paint.RGB(panelColour), r)
	s.outline(paint.RGB(dimColour), 1, r)
	s.c.Text(&paint.Style{Size: 20, Colour: paint.RGB(chosenColour)}, paint.V(r.x+24, r.y+40), d.title)
	s.paragraph(textColour, rect{r.x + 24, r.y + 58, r.width - 48, 0}, d.text, 5)
	s.buttons(rect{r.x + r.width - 20 - 164*float64(len(d.choices)), r.y + r.height - 56, 160, 34}, d.choices...)
}

// save calls then once everything is written, which may take a question first.
func (e *Editor) save(despiteProblems bool, then func()) {
	switch err := e.Document.Save(despiteProblems); {
	case errors.Is(err, document.ErrConflict):
		resolve := func(keepOurs bool) func() {
			return func() {
				if copies, err := e.Document.Resolve(keepOurs); !e.warn(err) {
					e.save(despiteProblems, then)
					e.tell("The other version is in %s", strings.Join(copies, " and "))
				}
			}
		}
		e.ask("Another program has changed the same values",
			"Choose the version of "+strings.Join(e.Document.Conflicts(), " and ")+" to go on with. The other is kept beside it as a copy.",
			button{label: "Use mine", press: resolve(true)}, button{label: "Use theirs", press: resolve(false)})
	case errors.Is(err, document.ErrProblems):
		e.ask("backstep check would refuse this", e.Document.Problems()[0], button{label: "Save anyway", press: func() { e.save(true, then) }})
	case e.warn(err):
		e.ask("Not saved", err.Error()+". Your changes are still here.",
			button{label: "Try again", lit: true, press: func() { e.save(despiteProblems, then) }},
			button{label: "Keep a copy", press: func() { e.keepCopies(then) }})
	default:
		e.tell("Saved")
		then()
	}
}

func (e *Editor) keepCopies(then func()) {
	if copies, err := e.Document.KeepCopies(); !e.warn(err) {
		e.tell("Your changes are in %s", strings.Join(copies, " and "))
		then()
	}
}

// Close ends the editor, after asking what to do with unsaved changes.
func (e *Editor) Close() {
	finish := func() { e.finished = true }
	e.cancelDrag()
	if unsaved := e.Document.Unsaved(); len(unsaved) > 0 {
		e.ask("Save before closing?", "There are unsaved changes to "+strings.Join(unsaved, " and ")+".",
			button{label: "Save", lit: true, press: func() { e.save(false, finish) }},
			button{label: "Keep a copy", press: func() { e.keepCopies(finish) }},
			button{label: "Discard", press: finish})
	} else {
		finish()
	}
}

// Finish is called once the window has gone. If that was not by Close, it keeps unsaved changes as copies.
func (e *Editor) Finish() error {
	if e.finished {
		return nil
	}
	copies, err := e.Document.KeepCopies()
	if len(copies) > 0 {
		e.Log("Your unsaved changes are in " + strings.Join(copies, " and "))
	}
	return err
}
