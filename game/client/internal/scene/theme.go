package scene

import (
	"strings"
	"unicode"

	"github.com/backstep/backstep/game/client/internal/paint"
)

func ink() paint.Colour   { return paint.RGB(0x150d22) }
func cream() paint.Colour { return paint.RGB(0xfff6e4) }
func gold() paint.Colour  { return paint.RGB(0xffc93c) }
func ember() paint.Colour { return paint.RGB(0xff4b36) }
func ice() paint.Colour   { return paint.RGB(0x5fdcff) }

// headingStyle is the style of anything that must be read at a glance over the stage.
func headingStyle(size, align float64) *paint.Style {
	return &paint.Style{Face: paint.Display, Size: size, Align: align, Colour: cream(), Weight: 0.014, Outline: 0.07, Ink: ink()}
}

// titleStyle is a heading in the colours of fire.
func titleStyle(size, align float64) *paint.Style {
	style := headingStyle(size, align)
	style.Colour = paint.RGB(0xfff3b0)
	style.Foot = paint.RGB(0xff8a24)
	style.Weight = 0.026
	style.Spacing = -0.03
	return style
}

func bodyStyle(size, align float64) *paint.Style {
	return &paint.Style{Size: size, Align: align, Colour: cream()}
}

// slantedBox is the outline of a panel that leans like the italic type.
func slantedBox(x, y, width, height float64) []paint.Vec {
	lean := height * 0.15
	return []paint.Vec{{X: x + lean, Y: y}, {X: x + width + lean, Y: y}, {X: x + width - lean, Y: y + height}, {X: x - lean, Y: y + height}}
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
