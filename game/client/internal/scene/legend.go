package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Binding names an action and the player's keys or buttons for it.
type Binding struct {
	Action, Controls string
	Colour           paint.Colour
}

const legendHeight = 48

// drawLegend spreads bindings across a strip, and shrinks them if they do not fit.
func drawLegend(c *paint.Canvas, at paint.Vec, wide float64, legend []Binding) {
	const leastGap = 14
	action, keys := headingStyle(c, 14, paint.Centre), bodyStyle(c, 19, paint.Centre)
	action.Outline = 0
	widths := make([]float64, len(legend))
	total := 0.0
	for i, binding := range legend {
		widths[i] = max(c.Width(action, strings.ToUpper(binding.Action)), c.Width(keys, binding.Controls))
		total += widths[i]
	}
	shrink := min(1, (wide-leastGap*float64(len(legend)))/total)
	gap := (wide - shrink*total) / float64(len(legend))
	action.Size *= shrink
	keys.Size *= shrink
	c.FillRect(c.Theme.Ink.Fade(0.92), at.X, at.Y, wide, legendHeight)
	x := at.X
	for i, binding := range legend {
		across := shrink*widths[i] + gap
		action.Colour = binding.Colour
		c.Text(action, paint.V(x+across/2, at.Y+18), strings.ToUpper(binding.Action))
		c.Text(keys, paint.V(x+across/2, at.Y+40), binding.Controls)
		x += across
	}
}

// DrawLegend draws the player's controls along the foot of a fight.
func DrawLegend(c *paint.Canvas, legend []Binding) {
	const scale, wide = 1.25, 760
	screen := c.Space
	c.Space = screen.Nest(paint.Scaled(paint.V(width/2, 590), scale, scale))
	drawLegend(c, paint.V(-wide/2, 0), wide, legend)
	c.Space = screen
}
