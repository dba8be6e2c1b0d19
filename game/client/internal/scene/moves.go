package scene

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/movelist"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

const (
	movesTop                  = 108
	entriesLeft, entriesWide  = 30, 540
	versionsLeft, versionWide = 620, 630
)

// MoveList is a side's move list, with one entry shown in full.
type MoveList struct {
	Entries []movelist.Entry
	Guide   controls.Guide
	// First is the first entry in view. Drawing corrects it, and unless Scrolled is set, keeps Cursor in view.
	Cursor, First int
	Scrolled      bool
}

// DrawMoves draws a side's move list.
func (r *Renderer) DrawMoves(c *paint.Canvas, m *roster.Match, side int, list *MoveList) {
	p := r.pair(m)[side]
	drawMenuBackground(c, r.library.Theme, r.seconds)
	drawHeader(c, p.Name()+": moves")
	if len(list.Entries) == 0 {
		return
	}
	pen := notation{Canvas: c, theme: r.library.Theme, system: m.System}
	list.drawEntries(pen)
	if bottom := list.drawVersions(pen); bottom < 340 {
		c.Glow(p.Palette["energy"].Fade(0.45).Light(), paint.V(935, 520), paint.V(240, 180))
		r.drawFighter(c, p, 0, paint.V(935, 650), 1.5, 0, p.Palette["energy"])
	}
}

func (l *MoveList) drawEntries(pen notation) {
	c := pen.Canvas
	pitch := ifTouch(c, FingerSize, 46)
	shown := int(ifTouch(c, 6, 12))
	if !l.Scrolled {
		l.First = firstShown(l.Cursor, len(l.Entries), shown)
	}
	l.First = max(min(l.First, len(l.Entries)-shown), 0)
	c.AddTarget(0, movesTop, width, pitch*float64(shown), paint.Target{Name: "moves", ScrollPitch: pitch, Scroll: func(steps int) { l.First += steps }})
	for index := l.First; index < min(l.First+shown, len(l.Entries)); index++ {
		entry, y := &l.Entries[index], movesTop+pitch*float64(index-l.First)
		point := func() { l.Cursor = index }
		c.AddTarget(entriesLeft, y, entriesWide, pitch, paint.Target{Name: entry.Name, Hover: point, Press: point})
		box := slantedBox(c, entriesLeft, y, entriesWide, pitch-6)
		c.Fill(c.Theme.Ink.Fade(0.85), box...)
		if index == l.Cursor {
			c.Fill(raisedPanel(c), box...)
			c.Loop(c.Theme.Highlight, 3, box...)
		}
		name := headingStyle(c, ifTouch(c, 24, 20), paint.Left)
		if kind := entry.Versions[0].Move.Kind; kind == roster.Super || kind == roster.Special {
			name.Colour = c.Theme.Highlight
		}
		middle := y + pitch/2 - 3
		c.Text(name, paint.V(entriesLeft+20, middle+7), c.Shorten(name, entry.Name, 224))
		summary := entry.Summary()
		pen.fit(paint.V(entriesLeft+250, middle), entriesWide-264, paint.Left, func(n *notation) { n.command(&summary) })
	}
	drawScroll(c, paint.V(entriesLeft+entriesWide+20, movesTop), pitch*float64(shown)-6, l.First, shown, len(l.Entries))
}

// drawVersions draws a card for each version of the entry under the cursor, and returns where the last ends.
func (l *MoveList) drawVersions(pen notation) (bottom float64) {
	const heading, inputPitch, leading, gap, margin = 34, 32, 21, 8, 18
	c := pen.Canvas
	versions := l.Entries[l.Cursor].Versions
	body := bodyStyle(c, 17, paint.Left)
	body.Colour = c.Theme.Second
	notes, talls, total := make([][]string, len(versions)), make([]float64, len(versions)), 0.0
	for i, version := range versions {
		if version.Notes != "" {
			notes[i] = c.Wrap(body, version.Notes, versionWide-2*margin, 6)
		}
		talls[i] = float64(heading + inputPitch*len(version.Commands) + leading*len(notes[i]) + gap)
		total += talls[i] + gap
	}
	scale := min(1, (ifTouch(c, height-FingerSize, footerTop)-movesTop)/total)
	screen := c.Space
	c.Space = screen.Nest(paint.Scaled(paint.V(versionsLeft, movesTop), scale, scale))
	top := 0.0
	for i, version := range versions {
		c.FillRect(c.Theme.Ink.Fade(0.9), 0, top, versionWide, talls[i])
		c.FillRect(c.Theme.Highlight, 0, top, 4, talls[i])
		name := headingStyle(c, 20, paint.Left)
		c.Text(name, paint.V(margin, top+26), c.Shorten(name, version.Name, versionWide-2*margin))
		y := top + heading
		for way, command := range version.Commands {
			pen.fit(paint.V(margin, y+inputPitch/2), 250, paint.Left, func(n *notation) {
				if way > 0 {
					n.word("or")
				}
				n.command(&command)
			})
			pen.fit(paint.V(margin+270, y+inputPitch/2), versionWide-270-2*margin, paint.Left, func(n *notation) { n.keys(l.Guide.Keys(&command, 1)) })
			y += inputPitch
		}
		for n, line := range notes[i] {
			c.Text(body, paint.V(margin, y+17+leading*float64(n)), line)
		}
		top += talls[i] + gap
	}
	c.Space = screen
	return movesTop + scale*total
}
