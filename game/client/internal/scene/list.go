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
	// First is the first row in view. Drawing corrects it, and unless Scrolled is set, centres the view on Cursor.
	First    int
	Scrolled bool
	// Pointer is told what a mouse or a finger does to the rows.
	Pointer ListPointer
}

// ListPointer takes a pointer's actions on a list.
type ListPointer struct {
	Hover func(row int)
	// Press has a step of -1 or 1 for an arrow, and 0 for the rest of the row.
	Press func(row, step int)
	// Scroll is given the first and last rows that are to be in view.
	Scroll func(first, last int)
}

// listLayout is where a list's rows go.
type listLayout struct {
	at          paint.Vec
	wide, pitch float64
	// lean is how much further right each line starts than the one above.
	lean           float64
	lines, columns int
}

const columnGap = 24

func (y *listLayout) place(row int) paint.Vec {
	return y.at.Step(paint.V(y.lean, y.pitch), float64(row/y.columns)).Add(paint.V(float64(row%y.columns)*(y.wide+columnGap), 0))
}

// firstShown scrolls a row of count things so that the cursor is among those that are shown.
func firstShown(cursor, count, shown int) int { return max(min(cursor-shown/2, count-shown), 0) }

// draw draws up to shown rows in one column. On a touch screen they are a finger high, and as many as fit.
func (l *List) draw(c *paint.Canvas, at paint.Vec, wide, pitch, lean float64, shown int) {
	lean *= c.Theme.Lean
	if c.Touch {
		lean *= FingerSize / pitch
		pitch = FingerSize
		shown = int((footerTop + 4 - at.Y) / pitch)
	}
	l.drawIn(c, &listLayout{at: at, wide: wide, pitch: pitch, lean: lean, lines: shown, columns: 1})
}

func (l *List) drawIn(c *paint.Canvas, y *listLayout) {
	lines := (len(l.Rows) + y.columns - 1) / y.columns
	clamp := func(line int) int { return max(min(line, lines-y.lines), 0) }
	top := clamp(l.First / y.columns)
	if !l.Scrolled {
		top = firstShown(l.Cursor/y.columns, lines, y.lines)
	}
	l.First = top * y.columns
	rows := l.Rows[l.First:min(l.First+y.lines*y.columns, len(l.Rows))]
	tall := y.pitch - min(0.16*y.pitch, 10)
	right := y.at.X + float64(y.columns)*(y.wide+columnGap) + 10
	if lines > y.lines {
		drift := y.lean * float64(y.lines)
		scroll := l.Pointer.Scroll
		c.AddTarget(y.at.X+drift, y.at.Y, right+20-y.at.X-drift, y.pitch*float64(y.lines), paint.Target{Name: "rows", ScrollPitch: y.pitch, Scroll: func(steps int) {
			top = clamp(top + steps)
			scroll(top*y.columns, (top+y.lines)*y.columns-1)
		}})
	}
	for i := range rows {
		p := y.place(i)
		c.Fill(c.Theme.Panel.Fade(0.85), slantedBox(c, p.X, p.Y, y.wide, tall)...)
		l.addTargets(c, l.First+i, p.Add(paint.V(0, (tall-y.pitch)/2)), y)
	}
	highlight := paint.Clamp(l.Highlight-float64(l.First), 0, float64(len(rows)-1))
	p := y.place(int(highlight)).Mix(y.place(int(highlight)+1), highlight-float64(int(highlight)))
	c.Fill(c.Theme.Accent, slantedBox(c, p.X-2, p.Y+min(5, 0.1*y.pitch), y.wide+18, tall)...)
	c.Gradient(c.Theme.Cursor[0], c.Theme.Cursor[1], slantedBox(c, p.X-8, p.Y, y.wide+18, tall)...)
	for i, row := range rows {
		row.draw(c, y.place(i).Add(paint.V(0, tall/2)), y.wide, paint.Clamp(0.56*tall, 18, 30), l.First+i == l.Cursor)
	}
	upright := c.Space
	c.Space = upright.Nest(paint.Space{Origin: paint.V(right, y.at.Y), X: paint.V(1, 0), Y: paint.V(y.lean/y.pitch, 1)})
	drawScroll(c, paint.Vec{}, y.pitch*float64(y.lines-1)+tall, top, y.lines, lines)
	c.Space = upright
}

func (l *List) addTargets(c *paint.Canvas, index int, at paint.Vec, y *listLayout) {
	row := l.Rows[index]
	pointer := l.Pointer
	add := func(left, wide float64, name string, step int) {
		c.AddTarget(at.X+left, at.Y, wide, y.pitch, paint.Target{
			Name: name, Hover: func() { pointer.Hover(index) }, Press: func() { pointer.Press(index, step) },
		})
	}
	add(0, y.wide, row.Label, 0)
	if row.Adjustable {
		middle, reach := row.valuePlace(c, y.wide)
		add(middle-reach-24, reach+24, row.Label+" left", -1)
		add(middle, y.wide-middle, row.Label+" right", 1)
	}
}

// stacked reports whether the label goes above the value, as it does where a finger's row is too narrow for both.
func (r Row) stacked(c *paint.Canvas, wide float64) bool {
	return c.Touch && r.Value != "" && wide < 600
}

// valuePlace returns the middle of the value, and how far from it the arrows are.
func (r Row) valuePlace(c *paint.Canvas, wide float64) (middle, reach float64) {
	if r.stacked(c, wide) {
		return wide / 2, wide/2 - 34
	}
	return 0.74 * wide, 0.22 * wide
}

func (r Row) draw(c *paint.Canvas, left paint.Vec, wide, size float64, chosen bool) {
	style := headingStyle(c, size, paint.Left)
	style.Outline = 0
	if chosen {
		style = darkStyle(c, size, paint.Left)
	}
	baseline := left.Y + 0.36*size
	middle, reach := r.valuePlace(c, wide)
	middle += left.X
	label := strings.ToUpper(sanitise(r.Label, 200, false))
	switch {
	case r.stacked(c, wide):
		style.Align = paint.Centre
		style.Size = 21
		c.Text(style, paint.V(middle, left.Y-10), c.Shorten(style, label, 2*reach-24))
		baseline += 13
	case r.Value != "":
		c.Text(style, paint.V(left.X+24, baseline), c.Shorten(style, label, 0.5*wide-30))
	default:
		style.Size *= paint.Clamp((wide-50)/c.Width(style, label), 0.8, 1)
		c.Text(style, paint.V(left.X+24, baseline), c.Shorten(style, label, wide-48))
	}
	style.Align = paint.Centre
	style.Size = 0.88 * size
	if !chosen {
		style.Colour = c.Theme.Second
	}
	c.Text(style, paint.V(middle, baseline-1), c.Shorten(style, strings.ToUpper(sanitise(r.Value, 200, false)), 2*reach-24))
	if r.Adjustable {
		arrow := ifTouch(c, 14, 0.3*size)
		drawPointer(c, style.Colour, paint.V(middle-reach, left.Y), -arrow)
		drawPointer(c, style.Colour, paint.V(middle+reach, left.Y), arrow)
	}
}

func drawScroll(c *paint.Canvas, top paint.Vec, tall float64, first, shown, count int) {
	if count > shown {
		each := tall / float64(count)
		thick := ifTouch(c, 10, 5)
		c.Fill(c.Theme.Text.Fade(0.15), paint.Box(top.X, top.Y, thick, tall)...)
		c.Fill(c.Theme.Highlight, paint.Box(top.X, top.Y+each*float64(first), thick, max(each*float64(shown), 4))...)
	}
}
