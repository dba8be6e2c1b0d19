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

// entry is the screen on which a line is written, by typing or with a pad.
type entry struct {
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

// ask opens an entry. Someone at the keyboard starts on Done, so that Enter means what they expect.
func (g *Game) ask(e *entry) {
	e.under, e.selected, e.row = g.top(), len(e.text) > 0, 1
	if g.latest.Keyboard() {
		e.toDone()
	}
	g.push(e)
}

func (e *entry) name() string { return "writing " + e.title }

func (e *entry) toDone() { e.row, e.column = len(e.keys())-1, scene.KeyColumns-1 }

func (e *entry) keys() (keys [][]scene.Key) {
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
func (e *entry) chosen() (key scene.Key, first int) {
	for _, key = range e.keys()[e.row] {
		if e.column < first+key.Span {
			break
		}
		first += key.Span
	}
	return key, first
}

// command leaves out the keyboard's bindings, since those keys are for typing here.
func (e *entry) command(g *Game) controls.Command {
	command := g.common & controls.Confirm
	for _, d := range g.hub.Devices {
		if !d.Keyboard() {
			command |= d.Command
		}
	}
	for way, arrow := range []controls.Control{"arrowup", "arrowdown", "arrowleft", "arrowright"} {
		if slices.Contains(g.now.Struck, arrow) {
			command |= controls.GoUp << way
		}
	}
	return command
}

func (e *entry) update(g *Game) {
	e.listen(g)
	key, first := e.chosen()
	switch command := e.command(g); {
	case g.common.Has(controls.Back), command.Has(controls.Back) && len(e.text) == 0:
		e.press(g, keyCancel)
	case command.Has(controls.Back):
		e.press(g, keyDelete)
	case command.Has(controls.Confirm):
		e.press(g, key.Label)
	case command.Has(controls.Halt), slices.Contains(g.now.Struck, "numpadenter"):
		e.press(g, keyDone)
	case command.Along() != 0:
		e.row = wrap(e.row+command.Along(), len(e.keys()))
		g.cue(sound.CueMove)
	case command.Across() != 0:
		e.column = wrap(first+max(command.Across()*key.Span, -1), scene.KeyColumns)
		g.cue(sound.CueMove)
	}
}

// listen takes what is typed on a real keyboard.
func (e *entry) listen(g *Game) {
	switch {
	case slices.Contains(g.now.Struck, backspace):
		e.eraseIn = firstErase
		e.erase()
		e.toDone()
	case slices.Contains(g.now.Keys, backspace):
		if e.eraseIn -= min(g.elapsed, nextErase); e.eraseIn <= 0 {
			e.eraseIn = nextErase
			e.erase()
		}
	}
	for _, character := range g.now.Typed {
		e.write(character)
		e.toDone()
		g.latest = g.hub.Devices[1]
	}
}

func (e *entry) write(character rune) {
	if !unicode.IsPrint(character) {
		return
	}
	if e.selected {
		e.text = nil
	}
	if e.selected, e.problem = false, ""; len(e.text) < e.limit {
		e.text = append(e.text, character)
	}
}

func (e *entry) erase() {
	e.text, e.selected, e.problem = e.text[:max(len(e.text)-1, 0)], false, ""
}

func (e *entry) press(g *Game, key string) {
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
			cue, e.problem = sound.CueBack, online.Sentence(err)
			g.push(e)
		}
	default:
		e.write([]rune(key)[0])
	}
	g.cue(cue)
}

func (e *entry) draw(g *Game, c *paint.Canvas) {
	e.under.draw(g, c)
	g.gallery.DrawEntry(c, &scene.Entry{
		Title: e.title, Text: string(e.text), Selected: e.selected, Keys: e.keys(), Row: e.row, Column: e.column, Raised: g.hall != nil,
	})
	prompts := g.prompts("Done", "Cancel")
	if key, _ := e.chosen(); key.Label != keyDone {
		prompts[0].Does = "Press"
	}
	if !g.latest.Keyboard() && len(e.text) > 0 {
		prompts[1].Does = "Delete"
	}
	if g.latest.Standard() {
		prompts = append(prompts, scene.Prompt{Control: labels(g.settings.Bindings.Layout(g.latest)[controls.Pause]), Does: "Done"})
	}
	scene.DrawFooter(c, cmp.Or(e.problem, e.hint), prompts)
}
