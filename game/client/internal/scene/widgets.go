package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Row is one line of a menu.
type Row struct {
	Label, Value string
	// Adjustable shows that left and right change the value.
	Adjustable bool
}

// List is a menu's rows, and the one that is chosen.
type List struct {
	Rows   []Row
	Cursor int
	// Highlight is the place of the highlight, which trails Cursor.
	Highlight float64
}

// Prompt says what a key or button does.
type Prompt struct {
	Control, Does string
	// Place, if set, shows one of a pad's four face buttons, whose letters differ between makes.
	Place paint.Vec
}

// drawControl draws leftward from right, and returns how wide that was.
func (p *Prompt) drawControl(c *paint.Canvas, right paint.Vec) (wide float64) {
	if p.Place == (paint.Vec{}) {
		style := darkStyle(15, paint.Centre)
		wide = c.Width(style, p.Control) + 20
		c.Fill(cream(), slantedBox(right.X-wide, right.Y-11, wide, 22)...)
		c.Text(style, right.Add(paint.V(-wide/2, 5)), p.Control)
		return wide
	}
	middle := right.Add(paint.V(-15, 0))
	for quarter := range 4 {
		c.Oval(cream().Fade(0.3), middle.Step(paint.Heading(90*float64(quarter)), 9), paint.V(5, 5))
	}
	c.Oval(gold(), middle.Step(p.Place, 9), paint.V(6, 6))
	return 30
}

// Display returns a name from the data files as it is shown.
func Display(name string) string {
	return strings.ToUpper(strings.NewReplacer("_", " ", "-", " ").Replace(name))
}

// firstShown scrolls a row of count things so that the cursor is among those that are shown.
func firstShown(cursor, count, shown int) int { return max(min(cursor-shown/2, count-shown), 0) }

func sideColour(side int) paint.Colour { return [...]paint.Colour{ember(), ice()}[side] }

// darkStyle is for text on a bright background.
func darkStyle(size, align float64) *paint.Style {
	return &paint.Style{Face: paint.Display, Size: size, Align: align, Colour: ink(), Weight: 0.014}
}

// draw draws up to shown rows, pitch apart. Each row starts further right than the one above, by lean.
func (l *List) draw(c *paint.Canvas, at paint.Vec, wide, pitch, lean float64, shown int) {
	first := firstShown(l.Cursor, len(l.Rows), shown)
	tall := 0.84 * pitch
	rows := l.Rows[first:min(first+shown, len(l.Rows))]
	place := func(row float64) paint.Vec { return at.Step(paint.V(lean, pitch), row) }
	for i := range rows {
		p := place(float64(i))
		c.Fill(paint.RGB(0x2a1d48).Fade(0.85), slantedBox(p.X, p.Y, wide, tall)...)
	}
	p := place(paint.Clamp(l.Highlight-float64(first), 0, float64(len(rows)-1)))
	c.Fill(ember(), slantedBox(p.X-2, p.Y+5, wide+18, tall)...)
	c.Gradient(paint.RGB(0xffee70), paint.RGB(0xffa21f), slantedBox(p.X-8, p.Y, wide+18, tall)...)
	for i, row := range rows {
		row.draw(c, place(float64(i)).Add(paint.V(0, tall/2)), wide, 0.56*tall, first+i == l.Cursor)
	}
	drawScroll(c, paint.V(at.X+wide+34, at.Y), pitch*float64(shown)-(pitch-tall), first, shown, len(l.Rows))
}

func (r Row) draw(c *paint.Canvas, left paint.Vec, wide, size float64, chosen bool) {
	style := headingStyle(size, paint.Left)
	style.Outline = 0
	if chosen {
		style = darkStyle(size, paint.Left)
	}
	baseline := left.Y + 0.36*size
	room := wide - 48
	if r.Value != "" {
		room = 0.5*wide - 30
	}
	c.Text(style, paint.V(left.X+24, baseline), c.Shorten(style, strings.ToUpper(sanitise(r.Label, 200, false)), room))
	middle := left.X + 0.74*wide
	reach := 0.22 * wide
	style.Align = paint.Centre
	style.Size = 0.88 * size
	if !chosen {
		style.Colour = ice()
	}
	c.Text(style, paint.V(middle, baseline-1), c.Shorten(style, strings.ToUpper(sanitise(r.Value, 200, false)), 2*reach-24))
	if r.Adjustable {
		drawPointer(c, style.Colour, paint.V(middle-reach, left.Y), -0.3*size)
		drawPointer(c, style.Colour, paint.V(middle+reach, left.Y), 0.3*size)
	}
}

func drawScroll(c *paint.Canvas, top paint.Vec, tall float64, first, shown, count int) {
	if count > shown {
		each := tall / float64(count)
		c.Fill(cream().Fade(0.15), paint.Box(top.X, top.Y, 5, tall)...)
		c.Fill(gold(), paint.Box(top.X, top.Y+each*float64(first), 5, max(each*float64(shown), 4))...)
	}
}

// drawPointer draws a triangle that points right, or left if size is negative.
func drawPointer(c *paint.Canvas, colour paint.Colour, at paint.Vec, size float64) {
	c.Fill(colour, at.Add(paint.V(size, 0)), at.Add(paint.V(-size/2, size)), at.Add(paint.V(-size/2, -size)))
}

func drawHeader(c *paint.Canvas, title string) {
	style := titleStyle(46, paint.Centre)
	title = c.Shorten(style, strings.ToUpper(title), 900)
	wide := c.Width(style, title) + 110
	c.Fill(ink().Fade(0.92), slantedBox((width-wide)/2, 24, wide, 62)...)
	c.Fill(ember(), slantedBox((width-wide)/2-30, 86, wide, 5)...)
	c.Text(style, paint.V(width/2, 72), title)
}

// drawSidePanel darkens the left of the screen, up to edge at its middle, for a menu to stand on.
func drawSidePanel(c *paint.Canvas, edge float64) {
	c.Gradient(ink().Fade(0.94), paint.RGB(0x2a1240).Fade(0.94), slantedBox(-200, -2, edge+200, height+4)...)
	c.Fill(ember(), slantedBox(edge, -2, 9, height+4)...)
	c.Fill(cream().Fade(0.8), slantedBox(edge+17, -2, 3, height+4)...)
}

// DrawFooter draws the strip along the bottom, with a hint and what the buttons do.
func DrawFooter(c *paint.Canvas, hint string, prompts []Prompt) {
	const top, baseline = 676, 704
	c.Fill(ink(), paint.Box(-2, top, width+4, height-top+2)...)
	x := width - 30.0
	style := bodyStyle(18, paint.Right)
	for i := range prompts {
		prompt := &prompts[len(prompts)-1-i]
		c.Text(style, paint.V(x, baseline), prompt.Does)
		x -= c.Width(style, prompt.Does) + 10
		x -= prompt.drawControl(c, paint.V(x, top+22)) + 26
	}
	style = bodyStyle(18, paint.Left)
	style.Colour = gold()
	c.Text(style, paint.V(30, baseline), c.Shorten(style, sanitise(hint, 300, false), x-40))
}

// DrawAlert draws a message over a dimmed screen.
func DrawAlert(c *paint.Canvas, message string) {
	cover(c, ink().Fade(0.7))
	drawNotice(c, sanitise(message, 2000, true), 250)
}

// DrawPause draws the pause menu over a fight.
func DrawPause(c *paint.Canvas, list *List) {
	cover(c, ink().Fade(0.45))
	c.Fill(ink().Fade(0.92), slantedBox(410, -2, 460, height+4)...)
	c.Fill(ember(), slantedBox(870, -2, 9, height+4)...)
	c.Fill(ember(), slantedBox(401, -2, 9, height+4)...)
	c.Text(titleStyle(84, paint.Centre), paint.V(700, 170), "PAUSED")
	list.draw(c, paint.V(484, 220), 380, 58, -17.4, 7)
}

// DrawSeekBar draws how far a replay has played, between the fight's two meters, under a hint if
// there is one.
func DrawSeekBar(c *paint.Canvas, share float64, time, pace, hint string) {
	const left, wide, y = 452, 388, 707
	c.Fill(ink().Fade(0.9), slantedBox(330, 696, 620, 22)...)
	c.Fill(cream().Fade(0.2), slantedBox(left, y-3, wide, 6)...)
	c.Fill(gold(), slantedBox(left, y-3, wide*share, 6)...)
	c.Oval(cream(), paint.V(left+wide*share, y), paint.V(7, 7))
	c.Text(bodyStyle(15, paint.Right), paint.V(left-16, y+5), time)
	c.Text(bodyStyle(15, paint.Left), paint.V(left+wide+16, y+5), pace)
	style := bodyStyle(15, paint.Centre)
	if hint != "" {
		style.Colour = gold()
		c.Fill(ink().Fade(0.75), slantedBox(337, 672, 620, 22)...)
		c.Text(style, paint.V(width/2+6, 688), c.Shorten(style, hint, 600))
	}
}
