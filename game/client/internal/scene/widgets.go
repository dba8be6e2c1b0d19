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

func sideColour(side int) paint.Colour { return [...]paint.Colour{ember(), ice()}[side] }

// darkStyle is for text on a bright background.
func darkStyle(size, align float64) *paint.Style {
	return &paint.Style{Face: paint.Display, Size: size, Align: align, Colour: ink(), Weight: 0.014}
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

// DrawFooter draws the strip along the bottom, with a hint and what the buttons do. The prompts can be pressed.
func DrawFooter(c *paint.Canvas, hint string, prompts []Prompt) {
	c.Fill(ink(), paint.Box(-2, footerTop, width+4, height-footerTop+2)...)
	x := width - ifTouch(c, 4, 17)
	for _, prompt := range slices.Backward(prompts) {
		x -= prompt.drawInFooter(c, x)
	}
	style := bodyStyle(ifTouch(c, 24, 18), paint.Left)
	style.Colour = gold()
	hint = sanitise(hint, 300, false)
	style.Size *= paint.Clamp((x-54)/c.Width(style, hint), 0.8, 1)
	c.Text(style, paint.V(30, footerTop+22+style.Size/3), c.Shorten(style, hint, x-50))
}

// drawInFooter draws leftward from right, and returns how wide that was.
func (p *Prompt) drawInFooter(c *paint.Canvas, right float64) (wide float64) {
	const margin = 13
	if c.Touch {
		wide = max(c.Width(headingStyle(26, paint.Left), strings.ToUpper(p.Does))+52, 150)
		DrawButton(c, right-wide, height-FingerSize, wide, FingerSize, p.Does, p.Press)
		return wide
	}
	style := bodyStyle(18, paint.Right)
	c.Text(style, paint.V(right-margin, footerTop+28), p.Does)
	wide = margin + c.Width(style, p.Does) + 10
	wide += p.drawControl(c, paint.V(right-wide, footerTop+22)) + margin
	c.AddTarget(right-wide, footerTop, wide, height-footerTop, paint.Target{Name: p.Does, Press: p.Press})
	return wide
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
	c.Text(titleStyle(84, paint.Centre), paint.V(700, ifTouch(c, 140, 170)), "PAUSED")
	list.draw(c, paint.V(ifTouch(c, 494, 484), ifTouch(c, 180, 220)), 380, 58, -17.4, 7)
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
