package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// FingerSize is the least width and height of a target on a touch screen. On a phone that is 390 points
// high it makes 44 points.
const FingerSize = 82

// ifTouch picks a length by whether the picture is for a touch screen.
func ifTouch(c *paint.Canvas, touch, otherwise float64) float64 {
	if c.Touch {
		return touch
	}
	return otherwise
}

// DrawButton draws a button that fills a box, and makes the box a target.
func DrawButton(c *paint.Canvas, x, y, wide, tall float64, label string, press func()) {
	const margin = 6
	face := slantedBox(c, x+margin+4, y+margin, wide-2*margin-8, tall-2*margin)
	c.Fill(c.Theme.Ink, face...)
	c.Loop(c.Theme.Highlight, 2.5, face...)
	style := headingStyle(c, min(26, 0.42*tall), paint.Centre)
	style.Outline = 0
	text := strings.ToUpper(label)
	style.Size *= min(1, (wide-40)/c.Width(style, text))
	c.Text(style, paint.V(x+wide/2, y+tall/2+0.36*style.Size), text)
	c.AddTarget(x, y, wide, tall, paint.Target{Name: label, Press: press})
}

// DrawButtonRow draws prompts as a row of buttons, in the middle of the screen from top down.
func DrawButtonRow(c *paint.Canvas, top float64, prompts []Prompt) {
	wide, tall := ifTouch(c, 136, 116), ifTouch(c, FingerSize, 50)
	left := (width - wide*float64(len(prompts))) / 2
	for i, prompt := range prompts {
		DrawButton(c, left+wide*float64(i), top, wide, tall, prompt.Does, prompt.Press)
	}
}

// DrawMenuButton draws the button that opens a fight's menu, below the first portrait.
func DrawMenuButton(c *paint.Canvas, press func()) {
	const left, top, side = 22, 106, 92
	middle := paint.V(left+side/2, top+side/2)
	c.Oval(c.Theme.Text.Fade(0.7), middle, paint.V(36, 36))
	c.Oval(c.Theme.Ink.Fade(0.95), middle, paint.V(33, 33))
	c.Fill(c.Theme.Text, paint.Box(middle.X-13, middle.Y-15, 9, 30)...)
	c.Fill(c.Theme.Text, paint.Box(middle.X+4, middle.Y-15, 9, 30)...)
	c.AddTarget(left, top, side, side, paint.Target{Name: "Menu", Press: press})
}

// ring draws a translucent disc with an edge.
func ring(c *paint.Canvas, fill, edge paint.Colour, at paint.Vec, radius float64) {
	var rim [40]paint.Vec
	for i := range rim {
		rim[i] = at.Step(paint.Heading(360*float64(i)/float64(len(rim))), radius)
	}
	c.Oval(fill, at, paint.V(radius, radius))
	c.Loop(edge, 3.5, rim[:]...)
}

// DrawTouchStick draws the on-screen stick.
func DrawTouchStick(c *paint.Canvas, centre, knob paint.Vec, radius float64) {
	ring(c, c.Theme.Ink.Fade(0.35), c.Theme.Text.Fade(0.6), centre, radius)
	screen := c.Space
	for quarter := range 4 {
		c.Space = screen.Nest(paint.Along(centre, paint.Heading(90*float64(quarter))))
		drawPointer(c, c.Theme.Text.Fade(0.7), paint.V(0.78*radius, 0), 12)
	}
	c.Space = screen
	ring(c, c.Theme.Text.Fade(0.45), c.Theme.Text.Fade(0.9), knob, 0.42*radius)
}

// DrawTouchButton draws one of the on-screen attack buttons.
func DrawTouchButton(c *paint.Canvas, at paint.Vec, radius float64, look art.Button, held bool) {
	colour := look.Colour
	fill := c.Theme.Ink.Mix(colour, 0.25).Fade(0.5)
	if held {
		fill = colour.Fade(0.85)
	}
	ring(c, fill, colour.Fade(0.9), at, radius)
	style, name := headingStyle(c, 20, paint.Centre), strings.ToUpper(look.Name)
	style.Size *= paint.Clamp(1.8*radius/c.Width(style, name), 0.6, 1)
	c.Text(style, at.Add(paint.V(0, 7)), c.Shorten(style, name, 1.9*radius))
}

// DrawTurnSideways asks for the phone to be turned, in type that can be read while the picture is small.
func DrawTurnSideways(c *paint.Canvas) {
	c.Fill(c.Theme.Ink.Fade(0.92), paint.Box(-2, -2, width+4, 92)...)
	c.Text(titleStyle(c, 60, paint.Centre), paint.V(width/2, 66), "TURN YOUR PHONE SIDEWAYS")
}
