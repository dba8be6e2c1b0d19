package menu

import (
	"cmp"
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
)

// mashFrames is about how long it takes to notice that a fight has stopped.
const mashFrames = 24

// item is a row of a list. It has choose, adjust or both. With only adjust, confirming steps its value.
type item struct {
	label, value, hint string
	choose             func()
	adjust             func(step int)
}

// list is a screen of rows. They are made anew for each use, so they cannot go stale.
type list struct {
	title string
	items func(g *Game) []item
	paint func(g *Game, c *paint.Canvas, rows *scene.List)
	// leave are the commands that go to the screen below, or if it is set, call back.
	leave     controls.Command
	back      func()
	backLabel string
	// chooseLabel, if set, names a button for choosing, where a tap on a row would only adjust it. The first row is such a row.
	chooseLabel string
	// ignoreFrames is how much longer buttons are ignored, since a player may still be mashing for the fight
	// that just stopped.
	ignoreFrames float64
	// steady keeps the cursor on the same row, not the same place, while other players change the rows.
	steady bool
	// shownLabels are those of a steady list's rows as they last were.
	shownLabels []string
	cursor      int
	highlight   float64
	// first is the first row in view. It follows the cursor unless a pointer was last used.
	first int
}

func wrap(index, count int) int { return (index%count + count) % count }

func (l *list) name() string { return l.title }

// rows keeps the cursor on one of them, since their number may change.
func (l *list) rows(g *Game) []item {
	items := l.items(g)
	if l.steady {
		l.followRow(items)
	}
	l.cursor = min(l.cursor, len(items)-1)
	return items
}

func (l *list) followRow(items []item) {
	var labels []string
	for _, it := range items {
		labels = append(labels, it.label)
	}
	if l.cursor < len(l.shownLabels) && !slices.Equal(labels, l.shownLabels) {
		if at := slices.Index(labels, l.shownLabels[l.cursor]); at >= 0 {
			l.cursor = at
		}
	}
	l.shownLabels = labels
}

func (l *list) goBack(g *Game) {
	if l.back != nil {
		l.back()
	} else {
		g.pop()
	}
}

func (l *list) update(g *Game) {
	items := l.rows(g)
	l.highlight = paint.Mix(float64(l.cursor), l.highlight, math.Pow(0.5, g.frames()))
	l.ignoreFrames -= g.frames()
	if l.ignoreFrames > 0 && g.input.Command() == 0 && !g.command.Has(controls.PauseMatch) {
		return
	}
	l.ignoreFrames = 0
	switch chosen := items[l.cursor]; {
	case g.command.Has(l.leave) && !g.command.Has(controls.Confirm):
		g.cue(sound.CueBack)
		l.goBack(g)
	case g.command.Has(controls.Confirm) && chosen.choose != nil:
		g.cue(sound.CueConfirm)
		l.highlight = float64(l.cursor)
		chosen.choose()
	case g.command.Has(controls.Confirm):
		chosen.adjust(1)
		g.cue(sound.CueMove)
	case g.command.Vertical() != 0:
		l.cursor = wrap(l.cursor+g.command.Vertical(), len(items))
		g.cue(sound.CueMove)
		g.config.Log("row: " + items[l.cursor].label)
	case g.command.Horizontal() != 0 && chosen.adjust != nil:
		chosen.adjust(g.command.Horizontal())
		g.cue(sound.CueMove)
	}
}

func (l *list) draw(g *Game, c *paint.Canvas) {
	items := l.rows(g)
	rows := scene.List{Cursor: l.cursor, Highlight: l.highlight, First: l.first, Scrolled: g.pointer.style != byButtons, Pointer: l.pointer(g)}
	for _, it := range items {
		rows.Rows = append(rows.Rows, scene.Row{Label: it.label, Value: it.value, Adjustable: it.adjust != nil && it.value != ""})
	}
	if l.paint != nil {
		l.paint(g, c, &rows)
	} else {
		g.renderer.DrawPage(c, l.title, &rows)
	}
	l.first = rows.First
	scene.DrawFooter(c, items[l.cursor].hint, l.prompts(g, items[l.cursor]))
}

func (l *list) prompts(g *Game, current item) []scene.Prompt {
	choose, back := l.chooseLabel, ""
	opensPage := choose != "" && current.adjust == nil
	if choose == "" && !g.touching() || opensPage && g.pointer.style == byButtons {
		choose = "Choose"
	}
	if l.leave != 0 {
		back = cmp.Or(l.backLabel, "Back")
	}
	prompts := g.prompts(choose, back)
	if opensPage && choose == l.chooseLabel {
		// A pointer leaves the cursor on the last row that it crossed or pressed.
		prompts[0].Press = func() { l.pointer(g).Press(0, 0) }
	}
	return prompts
}

func (l *list) pointer(g *Game) scene.ListPointer {
	return scene.ListPointer{
		Hover: func(row int) { l.cursor = row },
		Press: func(row, step int) {
			l.cursor = row
			g.asks([...]controls.Command{controls.GoLeft, controls.Confirm, controls.GoRight}[step+1])()
		},
		Scroll: func(first, last int) {
			l.first = first
			l.cursor = min(max(l.cursor, first), last)
		},
	}
}

// question puts a choice over the top screen. Going back gives no answer.
func (g *Game) question(name, message string, answers ...item) {
	under := g.top()
	g.push(&list{title: name, leave: controls.Back, items: func(*Game) []item { return answers },
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			under.draw(g, c)
			scene.DrawQuestion(c, message, rows)
		},
	})
}
