package scene

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// KeyColumns is the width of the on-screen keyboard, in narrow keys.
const KeyColumns = 12

// Key is one of the on-screen keyboard's, Span columns wide.
type Key struct {
	Label string
	Span  int
}

// Entry is a line of text that is being written, and the keyboard that a pad writes it with.
type Entry struct {
	Title, Text string
	// Selected shows that typing would replace the text.
	Selected bool
	Keys     [][]Key
	// Row and Column are the cursor's place.
	Row, Column int
	// Raised keeps the lower part of the screen in view.
	Raised bool
}

// DrawEntry draws an entry over a screen.
func (r *Renderer) DrawEntry(c *paint.Canvas, e *Entry) {
	const left, wide, top, pitch = 250, 780, 164, 48
	screen := c.Space
	if !e.Raised {
		cover(c, paint.RGB(0x2a1240).Fade(0.9))
		c.Space = screen.Nest(paint.Scaled(paint.V(0, 120), 1, 1))
		defer func() { c.Space = screen }()
	}
	c.Fill(ink(), paint.Box(left-30, 16, wide+60, 398)...)
	c.Fill(ember(), paint.Box(left-30, 410, wide+60, 4)...)
	c.Text(titleStyle(38, paint.Left), paint.V(left, 68), strings.ToUpper(e.Title))

	style := bodyStyle(28, paint.Left)
	text := e.Text
	for c.Width(style, text) > wide-44 {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	end := left + 16 + c.Width(style, text)
	c.Fill(paint.RGB(0x2a1d48), paint.Box(left, 88, wide-6, 56)...)
	c.Loop(cream().Fade(0.8), 2, paint.Box(left, 88, wide-6, 56)...)
	if e.Selected {
		c.Fill(ice().Fade(0.35), paint.Box(left+12, 97, end-left-9, 38)...)
	}
	c.Text(style, paint.V(left+16, 126), text)
	c.Fill(gold().Fade(0.65+0.35*math.Cos(6*r.seconds)), paint.Box(end+3, 99, 3, 34)...)

	for row, keys := range e.Keys {
		column := 0
		for _, key := range keys {
			x := left + float64(column*wide/KeyColumns)
			y := top + pitch*float64(row)
			across := float64(key.Span*wide/KeyColumns - 6)
			face := paint.Box(x, y, across, pitch-6)
			label := bodyStyle(24, paint.Centre)
			if key.Span > 1 {
				label = headingStyle(20, paint.Centre)
				label.Outline = 0
			}
			if row == e.Row && column <= e.Column && e.Column < column+key.Span {
				label.Colour = ink()
				c.Gradient(paint.RGB(0xffee70), paint.RGB(0xffa21f), face...)
			} else {
				c.Fill(paint.RGB(0x2a1d48), face...)
			}
			c.Text(label, paint.V(x+across/2, y+29), key.Label)
			column += key.Span
		}
	}
}
