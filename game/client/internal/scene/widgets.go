package scene

import (
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

const footerTop = 676

// Prompt says what a key or button does.
type Prompt struct {
	Control, Does string
	// Place, if set, shows one of a pad's four face buttons, whose letters differ between makes.
	Place paint.Vec
	// Press does the same for a click or a tap.
	Press func()
}

func (p *Prompt) controlWidth(c *paint.Canvas) float64 {
	if p.Place != (paint.Vec{}) {
		return 30
	}
	return c.Width(darkStyle(c, 15, paint.Centre), p.Control) + 20
}

// drawControl draws leftward from right, and returns how wide that was.
func (p *Prompt) drawControl(c *paint.Canvas, right paint.Vec) (wide float64) {
	wide = p.controlWidth(c)
	if p.Place == (paint.Vec{}) {
		style := darkStyle(c, 15, paint.Centre)
		c.Fill(c.Theme.Text, slantedBox(c, right.X-wide, right.Y-11, wide, 22)...)
		c.Text(style, right.Add(paint.V(-wide/2, 5)), p.Control)
		return wide
	}
	middle := right.Add(paint.V(-15, 0))
	for quarter := range 4 {
		c.Oval(c.Theme.Text.Fade(0.3), middle.Step(paint.Heading(90*float64(quarter)), 9), paint.V(5, 5))
	}
	c.Oval(c.Theme.Highlight, middle.Step(p.Place, 9), paint.V(6, 6))
	return wide
}

func sideColour(c *paint.Canvas, side int) paint.Colour {
	return [...]paint.Colour{c.Theme.Accent, c.Theme.Second}[side]
}

// darkStyle is for text on a bright background.
func darkStyle(c *paint.Canvas, size, align float64) *paint.Style {
	return &paint.Style{Face: paint.Display, Size: size, Align: align, Colour: c.Theme.Ink, Weight: 0.014}
}

// drawPointer draws a triangle that points right, or left if size is negative.
func drawPointer(c *paint.Canvas, colour paint.Colour, at paint.Vec, size float64) {
	c.Fill(colour, at.Add(paint.V(size, 0)), at.Add(paint.V(-size/2, size)), at.Add(paint.V(-size/2, -size)))
}

func drawHeader(c *paint.Canvas, title string) {
	style := titleStyle(c, 46, paint.Centre)
	title = c.Shorten(style, strings.ToUpper(title), 900)
	wide := c.Width(style, title) + 110
	c.Fill(c.Theme.Ink.Fade(0.92), slantedBox(c, (width-wide)/2, 24, wide, 62)...)
	c.Fill(c.Theme.Accent, slantedBox(c, (width-wide)/2-30, 86, wide, 5)...)
	c.Text(style, paint.V(width/2, 72), title)
}

// drawSidePanel darkens the left of the screen, up to edge at its middle, for a menu to stand on.
func drawSidePanel(c *paint.Canvas, edge float64) {
	edge += 0.15 * height * (1 - c.Theme.Lean) // so that it is as wide at the top however it leans
	c.Gradient(c.Theme.Ink.Fade(0.94), deepPanel(c).Fade(0.94), slantedBox(c, -200, -2, edge+200, height+4)...)
	c.Fill(c.Theme.Accent, slantedBox(c, edge, -2, 9, height+4)...)
	c.Fill(c.Theme.Text.Fade(0.8), slantedBox(c, edge+17, -2, 3, height+4)...)
}

// DrawFooter draws the strip along the bottom, with a hint and what the buttons do. The prompts can be pressed.
func DrawFooter(c *paint.Canvas, hint string, prompts []Prompt) {
	c.Fill(c.Theme.Ink, paint.Box(-2, footerTop, width+4, height-footerTop+2)...)
	x := width - ifTouch(c, 4, 17)
	for _, prompt := range slices.Backward(prompts) {
		x -= prompt.drawInFooter(c, x)
	}
	style := bodyStyle(c, ifTouch(c, 24, 18), paint.Left)
	style.Colour = c.Theme.Highlight
	hint = sanitise(hint, 300, false)
	style.Size *= paint.Clamp((x-54)/c.Width(style, hint), 0.8, 1)
	c.Text(style, paint.V(30, footerTop+22+style.Size/3), c.Shorten(style, hint, x-50))
}

// drawInFooter draws leftward from right, and returns how wide that was.
func (p *Prompt) drawInFooter(c *paint.Canvas, right float64) (wide float64) {
	const margin = 13
	if c.Touch {
		wide = max(c.Width(headingStyle(c, 26, paint.Left), strings.ToUpper(p.Does))+52, 150)
		DrawButton(c, right-wide, height-FingerSize, wide, FingerSize, p.Does, p.Press)
		return wide
	}
	style := bodyStyle(c, 18, paint.Right)
	c.Text(style, paint.V(right-margin, footerTop+28), p.Does)
	wide = margin + c.Width(style, p.Does) + 10
	wide += p.drawControl(c, paint.V(right-wide, footerTop+22)) + margin
	c.AddTarget(right-wide, footerTop, wide, height-footerTop, paint.Target{Name: p.Does, Press: p.Press})
	return wide
}

// DrawAlert draws a message over a dimmed screen.
func DrawAlert(c *paint.Canvas, message string) {
	cover(c, c.Theme.Ink.Fade(0.7))
	drawNotice(c, sanitise(message, 2000, true), 250)
}

// DrawPause draws the pause menu over a fight.
func DrawPause(c *paint.Canvas, list *List) {
	cover(c, c.Theme.Ink.Fade(0.45))
	c.Fill(c.Theme.Ink.Fade(0.92), slantedBox(c, 410, -2, 460, height+4)...)
	c.Fill(c.Theme.Accent, slantedBox(c, 870, -2, 9, height+4)...)
	c.Fill(c.Theme.Accent, slantedBox(c, 401, -2, 9, height+4)...)
	c.Text(titleStyle(c, 84, paint.Centre), paint.V(640+60*c.Theme.Lean, ifTouch(c, 140, 170)), "PAUSED")
	list.draw(c, paint.V(450+c.Theme.Lean*ifTouch(c, 44, 34), ifTouch(c, 180, 220)), 380, 58, -17.4, 7)
}

const seekLeft, seekWidth = 452, 388

// AddSeekTarget lets a pointer drag the seek bar.
func AddSeekTarget(c *paint.Canvas, slide func(share float64)) {
	tall := ifTouch(c, FingerSize, 36)
	c.AddTarget(seekLeft, height-tall, seekWidth, tall, paint.Target{Name: "Seek", Slide: slide})
}

// DrawSeekBar draws how far a replay has played, between the fight's two meters, under a hint if
// there is one.
func DrawSeekBar(c *paint.Canvas, share float64, time, pace, hint string) {
	const left, wide, y = seekLeft, seekWidth, 707
	c.Fill(c.Theme.Ink.Fade(0.9), slantedBox(c, 330, 696, 620, 22)...)
	c.Fill(c.Theme.Text.Fade(0.2), slantedBox(c, left, y-3, wide, 6)...)
	c.Fill(c.Theme.Highlight, slantedBox(c, left, y-3, wide*share, 6)...)
	c.Oval(c.Theme.Text, paint.V(left+wide*share, y), paint.V(7, 7))
	c.Text(bodyStyle(c, 15, paint.Right), paint.V(left-16, y+5), time)
	c.Text(bodyStyle(c, 15, paint.Left), paint.V(left+wide+16, y+5), pace)
	style := bodyStyle(c, 15, paint.Centre)
	if hint != "" {
		style.Colour = c.Theme.Highlight
		c.Fill(c.Theme.Ink.Fade(0.75), slantedBox(c, 337, 672, 620, 22)...)
		c.Text(style, paint.V(width/2+6, 688), c.Shorten(style, hint, 600))
	}
}
