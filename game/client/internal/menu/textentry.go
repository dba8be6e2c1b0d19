package menu

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/online"
)

// The keys that do not stand for a character.
const (
	keyShift  = "SHIFT"
	keySpace  = "SPACE"
	keyDelete = "DELETE"
	keyCancel = "CANCEL"
	keyDone   = "DONE"
)

const (
	backspace controls.Control = "backspace"

	firstErase = 400 * time.Millisecond
	nextErase  = 40 * time.Millisecond
)

// textEntry is the screen on which a line is written, by typing or with a pad.
type textEntry struct {
	title, hint string
	text        []rune
	limit       int
	// done is given the line once the screen has gone. An error brings it back.
	done func(text string) error

	under       screen
	selected    bool
	shifted     bool
	row, column int
	problem     string
	eraseIn     time.Duration
}

// openTextEntry opens an entry. Someone at the keyboard starts on Done, so that Enter means what they expect.
func (g *Game) openTextEntry(e *textEntry) {
	e.under = g.top()
	e.selected = len(e.text) > 0
	e.row = 1
	if g.lastDevice.Keyboard() {
		e.toDone()
	}
	g.push(e)
}

func (e *textEntry) name() string { return "writing " + e.title }

func (e *textEntry) toDone() {
	e.row = len(e.keys()) - 1
	e.column = scene.KeyColumns - 1
}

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
		{Label: keyShift, Span: 2}, {Label: keySpace, Span: 4}, {Label: keyDelete, Span: 2}, {Label: keyCancel, Span: 2}, {Label: keyDone, Span: 2},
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

// command leaves out the keyboard's bindings, since those keys are for typing here.
func (e *textEntry) command(g *Game) controls.Command {
	command := g.globalCommand & controls.Confirm
	for _, d := range g.hub.Devices {
		if !d.Keyboard() {
			command |= d.Command
		}
	}
	for way, arrow := range []controls.Control{"arrowup", "arrowdown", "arrowleft", "arrowright"} {
		if slices.Contains(g.input.JustPressed, arrow) {
			command |= controls.GoUp << way
		}
	}
	return command
}

func (e *textEntry) update(g *Game) {
	e.readTyping(g)
	key, first := e.chosen()
	switch command := e.command(g); {
	case g.globalCommand.Has(controls.Back), command.Has(controls.Back) && len(e.text) == 0:
		e.press(g, keyCancel)
	case command.Has(controls.Back):
		e.press(g, keyDelete)
	case command.Has(controls.Confirm):
		e.press(g, key.Label)
	case command.Has(controls.PauseMatch), slices.Contains(g.input.JustPressed, "numpadenter"):
		e.press(g, keyDone)
	case command.Vertical() != 0:
		e.row = wrap(e.row+command.Vertical(), len(e.keys()))
		g.cue(sound.CueMove)
	case command.Horizontal() != 0:
		e.column = wrap(first+max(command.Horizontal()*key.Span, -1), scene.KeyColumns)
		g.cue(sound.CueMove)
	}
}

// readTyping takes what is typed on a real keyboard.
func (e *textEntry) readTyping(g *Game) {
	switch {
	case slices.Contains(g.input.JustPressed, backspace):
		e.eraseIn = firstErase
		e.erase()
		e.toDone()
	case slices.Contains(g.input.Keys, backspace):
		e.eraseIn -= min(g.elapsed, nextErase)
		if e.eraseIn <= 0 {
			e.eraseIn = nextErase
			e.erase()
		}
	}
	for _, character := range g.input.Typed {
		e.write(character)
		e.toDone()
		g.lastDevice = g.hub.Devices[1]
	}
}

func (e *textEntry) write(character rune) {
	if !unicode.IsPrint(character) {
		return
	}
	if e.selected {
		e.text = nil
	}
	e.selected, e.problem = false, ""
	if len(e.text) < e.limit {
		e.text = append(e.text, character)
	}
}

func (e *textEntry) erase() {
	e.text = e.text[:max(len(e.text)-1, 0)]
	e.selected = false
	e.problem = ""
}

func (e *textEntry) press(g *Game, key string) {
	cue := sound.CueMove
	switch key {
	case keyShift:
		e.shifted = !e.shifted
	case keySpace:
		e.write(' ')
	case keyDelete:
		e.erase()
	case keyCancel:
		cue = sound.CueBack
		g.pop()
	case keyDone:
		cue = sound.CueConfirm
		g.pop()
		if err := e.done(strings.TrimSpace(string(e.text))); err != nil {
			cue = sound.CueBack
			e.problem = online.Sentence(err)
			g.push(e)
		}
	default:
		e.write([]rune(key)[0])
	}
	g.cue(cue)
}

func (e *textEntry) draw(g *Game, c *paint.Canvas) {
	e.under.draw(g, c)
	g.renderer.DrawEntry(c, &scene.Entry{
		Title: e.title, Text: string(e.text), Selected: e.selected, Keys: e.keys(), Row: e.row, Column: e.column, Raised: g.lobby != nil,
	})
	prompts := g.prompts("Done", "Cancel")
	if key, _ := e.chosen(); key.Label != keyDone {
		prompts[0].Does = "Press"
	}
	if !g.lastDevice.Keyboard() && len(e.text) > 0 {
		prompts[1].Does = "Delete"
	}
	if g.lastDevice.Standard() {
		prompts = append(prompts, scene.Prompt{Control: labels(g.settings.Bindings.Layout(g.lastDevice)[controls.Pause]), Does: "Done"})
	}
	scene.DrawFooter(c, cmp.Or(e.problem, e.hint), prompts)
}
