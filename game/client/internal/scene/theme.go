package scene

import (
	"strings"
	"unicode"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// raisedPanel is a lighter tone of the theme's panel, and deepPanel a darker one.
func raisedPanel(c *paint.Canvas) paint.Colour {
	return c.Theme.Panel.Times(paint.Colour{R: 1.45, G: 1.45, B: 1.3, A: 1})
}
func deepPanel(c *paint.Canvas) paint.Colour { return c.Theme.Panel.Mix(c.Theme.Ink, 0.15) }

// headingStyle is the style of anything that must be read at a glance over the stage.
func headingStyle(c *paint.Canvas, size, align float64) *paint.Style {
	return &paint.Style{Face: paint.Display, Size: size, Align: align, Colour: c.Theme.Text, Weight: 0.014, Outline: 0.07, Ink: c.Theme.Ink}
}

// titleStyle is a heading in the theme's two colours.
func titleStyle(c *paint.Canvas, size, align float64) *paint.Style {
	style := headingStyle(c, size, align)
	style.Colour = c.Theme.Heading[0]
	style.Foot = c.Theme.Heading[1]
	if c.Theme.Fonts[paint.Display] == nil { // the built-in typeface is too light and loose for large text
		style.Weight = 0.026
		style.Spacing = -0.03
	}
	return style
}

func bodyStyle(c *paint.Canvas, size, align float64) *paint.Style {
	return &paint.Style{Size: size, Align: align, Colour: c.Theme.Text}
}

// leaning is the outline of a box that leans by the theme's share of the italic type's slant, times way.
func leaning(c *paint.Canvas, x, y, width, height, way float64) []paint.Vec {
	lean := height * 0.15 * c.Theme.Lean * way
	return []paint.Vec{{X: x + lean, Y: y}, {X: x + width + lean, Y: y}, {X: x + width - lean, Y: y + height}, {X: x - lean, Y: y + height}}
}

// slantedBox is the outline of a panel, with the theme's lean and bevel.
func slantedBox(c *paint.Canvas, x, y, width, height float64) []paint.Vec {
	p := leaning(c, x, y, width, height, 1)
	bevel := min(c.Theme.Bevel, width/3, height/3)
	if bevel < 2 {
		return p
	}
	across, down := paint.V(bevel, 0), p[3].Sub(p[0]).Mul(bevel/height)
	return []paint.Vec{p[0].Add(down), p[0].Add(across), p[1], p[2].Sub(down), p[2].Sub(across), p[3]}
}

// cover tints the whole picture. What was drawn before can no longer be pressed.
func cover(c *paint.Canvas, colour paint.Colour) {
	c.ClearTargets()
	c.Fill(colour, paint.Box(-2, -2, width+4, height+4)...)
}

// sanitise keeps the first limit characters of someone else's text, without those that are invisible or
// steer the layout. Joiners stay, since emoji and Persian need them. Line breaks stay only if lines is set.
func sanitise(text string, limit int, lines bool) string {
	var kept strings.Builder
	for _, char := range text {
		limit--
		if limit < 0 {
			break
		}
		switch {
		case unicode.IsPrint(char), unicode.Is(unicode.Join_Control, char), char == '\n' && lines:
			kept.WriteRune(char)
		case unicode.IsSpace(char):
			kept.WriteByte(' ')
		}
	}
	return strings.TrimSpace(kept.String())
}
