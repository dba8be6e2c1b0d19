package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/modes"
)

// The steps stand between the gauges and combo counters at either side.
const stepsTop, stepTall, stepsWide = 114, 92, 770

func passedColour() paint.Colour  { return paint.RGB(0x62e68c) }
func mistakeColour() paint.Colour { return paint.RGB(0xff7a68) }

// Exercise is what is shown over the fight of a lesson or a trial.
type Exercise struct {
	Run   *modes.Run
	Guide controls.Guide
	// Heading goes before the title, as in "Lesson 2 of 7".
	Heading string
	// Mistake may be that of an earlier attempt.
	Mistake string
	// Demonstrating is set while the game plays, and PassedFrames counts from the player's success.
	Demonstrating bool
	PassedFrames  float64
}

// DrawExercise draws the steps above the fighters, and the advice below them.
func (s *Fight) DrawExercise(c *paint.Canvas, e *Exercise) {
	pen := notation{Canvas: c, theme: s.theme, system: s.match.System, facesLeft: e.Run.State.Fighters[0].Toward < 0}
	cards := e.drawSteps(pen)
	textTop := e.drawText(c)
	if cards < len(e.Run.Steps) {
		e.drawSequence(pen, textTop)
	}
	switch {
	case e.Demonstrating:
		drawRemark(c, "Demonstration. Press any attack to take over.", c.Theme.Second)
	case e.Run.Status == modes.Passed:
		style := titleStyle(c, 110, paint.Centre)
		style.Swell = 0.5 * (1 - paint.EaseOut(paint.Ramp(e.PassedFrames, 0, 12)))
		c.Text(style, paint.V(width/2, 350), "WELL DONE")
	case e.Mistake != "":
		drawRemark(c, e.Mistake, mistakeColour())
	}
}

func drawRemark(c *paint.Canvas, text string, edge paint.Colour) {
	style := bodyStyle(c, 21, paint.Centre)
	text = c.Shorten(style, text, 940)
	wide := c.Width(style, text) + 44
	box := slantedBox(c, (width-wide)/2, stepsTop+stepTall+10, wide, 36)
	c.Fill(c.Theme.Ink.Fade(0.92), box...)
	c.Loop(edge, 2.5, box...)
	c.Text(style, paint.V(width/2, stepsTop+stepTall+35), text)
}

func (e *Exercise) drawText(c *paint.Canvas) (top float64) {
	const wide, leading, bottom = 620, 22, 692
	body := bodyStyle(c, 18, paint.Centre)
	var lines []string
	if e.Run.Text != "" {
		lines = c.Wrap(body, sanitise(e.Run.Text, 200, false), wide-30, 3)
	}
	top = bottom - 38 - leading*float64(len(lines))
	c.FillRect(c.Theme.Ink.Fade(0.88), (width-wide)/2, top, wide, bottom-top)
	c.FillRect(c.Theme.Highlight, (width-wide)/2, top, wide, 2)
	title := headingStyle(c, 20, paint.Centre)
	title.Colour = c.Theme.Highlight
	c.Text(title, paint.V(width/2, top+26), c.Shorten(title, strings.ToUpper(e.Heading+": "+sanitise(e.Run.Title, 64, false)), wide-30))
	for i, line := range lines {
		c.Text(body, paint.V(width/2, top+49+leading*float64(i)), line)
	}
	return top
}

// drawSequence writes every step's input on one line, so that a long combo can be read before it is begun.
func (e *Exercise) drawSequence(pen notation, bottom float64) {
	const tall, margin, widest = 40, 16, 1100
	write := func(n *notation) {
		for i := range e.Run.Steps {
			if i > 0 {
				n.word("  >  ")
			}
			left := n.at.X
			input, _ := e.stepWriters(&e.Run.Steps[i])
			input(n)
			if i == e.Run.Current() {
				n.FillRect(n.Theme.Highlight, left, n.at.Y+16, n.at.X-left, 3)
			}
		}
	}
	wide := min(pen.measure(write), widest)
	pen.FillRect(pen.Theme.Ink.Fade(0.88), (width-wide)/2-margin, bottom-tall, wide+2*margin, tall)
	pen.fit(paint.V(width/2, bottom-tall/2-1), wide, paint.Centre, write)
}

// stepWriters return what writes a step's input, and what writes the player's keys for it.
func (e *Exercise) stepWriters(step *modes.Step) (input, keys func(*notation)) {
	input = func(n *notation) {
		if step.Hold && !step.Command.Charge {
			n.word("hold")
		}
		n.command(&step.Command)
	}
	return input, func(n *notation) { n.keys(e.Guide.Keys(&step.Command, e.Run.State.Fighters[0].Toward)) }
}

// drawSteps draws a card for each step. If they do not all fit, those before the current one make way.
// It returns how many it drew.
func (e *Exercise) drawSteps(pen notation) int {
	const gap, margin, narrowest, widest = 8, 14, 96, 300
	c, steps := pen.Canvas, e.Run.Steps
	label := headingStyle(c, 16, paint.Centre)
	lefts := make([]float64, len(steps)+1)
	for i := range steps {
		input, keys := e.stepWriters(&steps[i])
		content := max(pen.measure(input), pen.measure(keys), c.Width(label, strings.ToUpper(steps[i].Label)))
		lefts[i+1] = lefts[i] + paint.Clamp(content, narrowest, widest) + 2*margin + gap
	}
	first, end := 0, len(steps)
	const leastScale = 0.75
	for lefts[end]-lefts[first] > stepsWide/leastScale {
		if first < e.Run.Current()-1 {
			first++
		} else {
			end--
		}
	}
	total := lefts[end] - lefts[first] - gap
	scale := min(1, stepsWide/total)
	screen := c.Space
	for i := first; i < end; i++ {
		c.Space = screen.Nest(paint.Scaled(paint.V(width/2+scale*(lefts[i]-lefts[first]-total/2), stepsTop), scale, scale))
		e.drawStep(pen, i, lefts[i+1]-lefts[i]-gap)
	}
	c.Space = screen
	return end - first
}

func (e *Exercise) drawStep(pen notation, index int, wide float64) {
	c, step := pen.Canvas, &e.Run.Steps[index]
	fill, edge := c.Theme.Ink, c.Theme.Text.Fade(0.3)
	switch current := index == e.Run.Current(); {
	case e.Run.Done(index):
		fill, edge = c.Theme.Ink.Mix(passedColour(), 0.25), passedColour()
	case current && e.Run.Status == modes.Failed:
		edge = mistakeColour()
	case current:
		fill, edge = raisedPanel(c), c.Theme.Highlight
	}
	c.FillRect(fill.Fade(0.92), 0, 0, wide, stepTall)
	c.Loop(edge, 3, paint.Box(0, 0, wide, stepTall)...)
	label := headingStyle(c, 16, paint.Centre)
	c.Text(label, paint.V(wide/2, 22), c.Shorten(label, strings.ToUpper(step.Label), wide-20))
	input, keys := e.stepWriters(step)
	pen.fit(paint.V(wide/2, 45), wide-20, paint.Centre, input)
	pen.fit(paint.V(wide/2, 76), wide-20, paint.Centre, keys)
	if e.Run.Done(index) {
		drawTick(c, paint.V(wide-6, 2))
	}
}

func drawTick(c *paint.Canvas, at paint.Vec) {
	c.Oval(passedColour(), at, paint.V(13, 13))
	c.Line(c.Theme.Ink, 4, at.Add(paint.V(-7, 0)), at.Add(paint.V(-2, 6)), at.Add(paint.V(7, -6)))
}

// DrawInterruption dims a fight under a headline, and a line that says what comes next.
func DrawInterruption(c *paint.Canvas, headline, next string) {
	cover(c, c.Theme.Ink.Fade(0.6))
	c.Fill(c.Theme.Accent, paint.Box(-2, 246, width+4, 198)...)
	c.Fill(c.Theme.Ink, paint.Box(-2, 250, width+4, 190)...)
	c.Text(titleStyle(c, 90, paint.Centre), paint.V(width/2, 356), strings.ToUpper(headline))
	c.Text(bodyStyle(c, 26, paint.Centre), paint.V(width/2, 408), next)
}
