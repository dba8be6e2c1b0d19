package scene

import (
	"cmp"
	"math"
	"sort"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// KeyColumns is the width of the on-screen keyboard, in narrow keys.
const KeyColumns = 12

// Key is one of the on-screen keyboard's, Span columns wide.
type Key struct {
	Label string
	Span  int
}

// Entry is a line of text that is being written, and the keyboard that a pad or a pointer writes it with.
type Entry struct {
	Title string
	// The line is in three parts. Marked is selected, or if Composing is set, not yet committed by the input method.
	Before, Marked, After string
	Composing             bool
	// Cursor is a byte offset in the whole line.
	Cursor int
	Keys   [][]Key
	// Row and Column are the place of a pad's cursor. A negative Row hides it.
	Row, Column int
	// Raised keeps the lower part of the screen in view.
	Raised bool
	// Hint and Buttons are drawn only on a touch screen, near the top, where a phone's keyboard leaves them in view.
	Hint    string
	Buttons []Prompt
	// Problem is what is wrong with the line. On a touch screen it takes the Hint's place.
	Problem string

	PressKey   func(label string)
	MoveCursor func(offset int)
}

// FieldPlace is where a text field and its cursor were drawn, in pixels.
type FieldPlace struct {
	Min, Max paint.Vec
	CursorX  float64
}

// DrawEntry draws an entry over a screen.
func (r *Renderer) DrawEntry(c *paint.Canvas, e *Entry) FieldPlace {
	const left, wide = 250, 780
	if c.Touch {
		return r.drawTouchEntry(c, e)
	}
	screen := c.Space
	c.ClearTargets()
	if !e.Raised {
		cover(c, deepPanel(c).Fade(0.9))
		c.Space = screen.Nest(paint.Scaled(paint.V(0, 120), 1, 1))
		defer func() { c.Space = screen }()
	}
	c.Fill(c.Theme.Ink, paint.Box(left-30, 16, wide+60, 398)...)
	c.Fill(c.Theme.Accent, paint.Box(left-30, 410, wide+60, 4)...)
	c.Text(titleStyle(c, 38, paint.Left), paint.V(left, 68), strings.ToUpper(e.Title))
	e.drawKeys(c, paint.V(left, 164), wide, 48)
	e.drawProblem(c, paint.V(left, 414), wide)
	return r.drawField(c, e, paint.V(left, 88), paint.V(wide-6, 56))
}

func (e *Entry) drawProblem(c *paint.Canvas, at paint.Vec, wide float64) {
	const leading = 28
	style := bodyStyle(c, 21, paint.Left)
	style.Colour = c.Theme.Highlight
	lines := c.Wrap(style, sanitise(e.Problem, 800, false), wide, 4)
	if len(lines) > 0 {
		c.Fill(c.Theme.Ink, paint.Box(at.X-30, at.Y, wide+60, leading*float64(len(lines))+18)...)
	}
	for i, line := range lines {
		c.Text(style, paint.V(at.X, at.Y+leading*float64(i+1)), line)
	}
}

func (r *Renderer) drawTouchEntry(c *paint.Canvas, e *Entry) FieldPlace {
	const left, top, button = 28, 56, 180
	cover(c, c.Theme.Ink)
	c.Text(titleStyle(c, 36, paint.Left), paint.V(left, 42), strings.ToUpper(e.Title))
	right := width - left - button*float64(len(e.Buttons))
	for i, prompt := range e.Buttons {
		DrawButton(c, right+button*float64(i), top, button, FingerSize, prompt.Does, prompt.Press)
	}
	style := bodyStyle(c, 24, paint.Left)
	style.Colour = c.Theme.Highlight
	for i, line := range c.Wrap(style, sanitise(cmp.Or(e.Problem, e.Hint), 400, false), width-2*left, 2) {
		c.Text(style, paint.V(left, 172+30*float64(i)), line)
	}
	e.drawKeys(c, paint.V(left, 226), width-2*left+6, 96)
	return r.drawField(c, e, paint.V(left, top), paint.V(right-left-12, FingerSize))
}

func (r *Renderer) drawField(c *paint.Canvas, e *Entry, at, size paint.Vec) FieldPlace {
	const padding = 16
	style := bodyStyle(c, size.Y/2, paint.Left)
	whole := e.Before + e.Marked + e.After
	style.RightToLeft = paint.StartsRightToLeft(whole)
	first, last := shownPart(c, style, whole, e.Cursor, size.X-2*padding)
	text := whole[first:last]
	x := func(offset int) float64 { return at.X + padding + c.CursorX(style, text, offset-first) }
	top, tall := at.Y+0.18*size.Y, 0.64*size.Y
	c.Fill(c.Theme.Panel, paint.Box(at.X, at.Y, size.X, size.Y)...)
	c.Loop(c.Theme.Text.Fade(0.8), 2, paint.Box(at.X, at.Y, size.X, size.Y)...)
	from, to := x(len(e.Before)), x(len(e.Before)+len(e.Marked))
	if e.Composing {
		c.FillRect(c.Theme.Highlight, min(from, to), top+tall, math.Abs(to-from), 2)
	} else if e.Marked != "" {
		c.FillRect(c.Theme.Second.Fade(0.35), min(from, to), top, math.Abs(to-from), tall)
	}
	c.Text(style, paint.V(at.X+padding, at.Y+0.68*size.Y), text)
	c.Fill(c.Theme.Highlight.Fade(0.65+0.35*math.Cos(6*r.seconds)), paint.Box(x(e.Cursor)-1, top, 3, tall)...)
	c.AddTarget(at.X, at.Y, size.X, size.Y, paint.Target{Name: "field", Slide: func(share float64) {
		e.MoveCursor(first + c.OffsetAt(style, text, share*size.X-padding))
	}})
	return FieldPlace{c.Space.Place(at), c.Space.Place(at.Add(size)), c.Space.Place(paint.V(x(e.Cursor), 0)).X}
}

// shownPart returns the bounds of as much of a line as fits, with the cursor in it.
func shownPart(c *paint.Canvas, style *paint.Style, text string, cursor int, wide float64) (first, last int) {
	if c.Width(style, text) <= wide {
		return 0, len(text)
	}
	var starts []int
	for offset := range text {
		starts = append(starts, offset)
	}
	starts = append(starts, len(text))
	first = starts[sort.Search(len(starts)-1, func(i int) bool { return starts[i] >= cursor || c.Width(style, text[starts[i]:cursor]) <= wide })]
	tooFar := sort.Search(len(starts), func(i int) bool { return starts[i] > cursor && c.Width(style, text[first:starts[i]]) > wide })
	return first, starts[tooFar-1]
}

func (e *Entry) drawKeys(c *paint.Canvas, at paint.Vec, wide, pitch float64) {
	const gap = 6
	for row, keys := range e.Keys {
		column := 0
		for _, key := range keys {
			x := at.X + float64(column)*wide/KeyColumns
			y := at.Y + pitch*float64(row)
			across := float64(key.Span)*wide/KeyColumns - gap
			face := paint.Box(x, y, across, pitch-gap)
			label := bodyStyle(c, ifTouch(c, 38, 24), paint.Centre)
			if key.Span > 1 {
				label = headingStyle(c, ifTouch(c, 28, 20), paint.Centre)
				label.Outline = 0
			}
			if row == e.Row && column <= e.Column && e.Column < column+key.Span {
				label.Colour = c.Theme.Ink
				c.Gradient(c.Theme.Cursor[0], c.Theme.Cursor[1], face...)
			} else {
				c.Fill(c.Theme.Panel, face...)
			}
			c.Text(label, paint.V(x+across/2, y+(pitch-gap)/2+label.Size/3), key.Label)
			c.AddTarget(x-gap/2, y-gap/2, across+gap, pitch, paint.Target{Name: key.Label, Press: func() { e.PressKey(key.Label) }})
			column += key.Span
		}
	}
}
