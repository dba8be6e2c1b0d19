package scene

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/training"
)

// The frame meter lies between the fight's two super meters.
const (
	meterLeft = 340
	meterTop  = 659
	cellPitch = 7.5
	cellTall  = 15
)

func frameKindColour(kind training.FrameKind) paint.Colour {
	return paint.RGB([...]uint32{
		training.Busy: 0xa99ccc, training.Startup: 0x2fd6a0, training.Active: 0xff4060, training.Recovery: 0x3f9bff, training.Stunned: 0xffd84a,
	}[kind])
}

// DrawFrameMeter draws what both fighters spent their last frames on, and the figures of side 1 or 2,
// whose row is the upper one.
func DrawFrameMeter(c *paint.Canvas, stats *training.Stats, side int) {
	c.FillRect(c.Theme.Ink.Fade(0.9), meterLeft-8, meterTop-22, cellPitch*training.MeterFrames+16, 2*cellTall+27)
	rows := [...]*training.SideStats{&stats.Sides[side-1], &stats.Sides[2-side]}
	for row, sideStats := range rows {
		drawCells(c, sideStats.Cells[:stats.Length], meterTop+float64(row)*(cellTall+2))
	}
	for i := 1.0; i < training.MeterFrames; i++ {
		c.FillRect(c.Theme.Ink.Fade(0.6), meterLeft+i*cellPitch-0.6, meterTop, 1, 2*cellTall+2)
	}
	for row, sideStats := range rows {
		drawCounts(c, sideStats.Cells[:stats.Length], meterTop+float64(row)*(cellTall+2))
	}
	drawStatistics(c, stats, side)
}

// runs calls visit with the bounds of each stretch of cells that same keeps together.
func runs(cells []training.Cell, same func(a, b training.Cell) bool, visit func(from, to int)) {
	from := 0
	for to := range cells {
		if to+1 == len(cells) || !same(cells[to], cells[to+1]) {
			visit(from, to+1)
			from = to + 1
		}
	}
}

func drawCells(c *paint.Canvas, cells []training.Cell, top float64) {
	c.FillRect(deepPanel(c), meterLeft, top, cellPitch*training.MeterFrames, cellTall)
	runs(cells, func(a, b training.Cell) bool { return a == b }, func(from, to int) {
		left := meterLeft + cellPitch*float64(from)
		wide := cellPitch * float64(to-from)
		colour := raisedPanel(c)
		if kind := cells[from].Kind; kind != training.Free {
			colour = frameKindColour(kind)
		}
		c.FillRect(colour, left, top, wide, cellTall)
		if cells[from].Invincible {
			c.FillRect(paint.White(), left, top, wide, cellTall/3)
		}
	})
}

func drawCounts(c *paint.Canvas, cells []training.Cell, top float64) {
	style := headingStyle(c, 13, paint.Right)
	style.Outline = 0.14
	runs(cells, func(a, b training.Cell) bool { return a.Kind == b.Kind }, func(from, to int) {
		// The first stretch of a full meter has lost its beginning, and one cell has no room for a number.
		if whole := from > 0 || len(cells) < training.MeterFrames; whole && to-from > 1 && cells[from].Kind != training.Free {
			c.Text(style, paint.V(meterLeft+cellPitch*float64(to)-1, top+12), strconv.Itoa(to-from))
		}
	})
}

func drawStatistics(c *paint.Canvas, stats *training.Stats, side int) {
	name := bodyStyle(c, 13, paint.Left)
	name.Colour = c.Theme.Text.Mix(raisedPanel(c), 0.35)
	statistic := func(x float64, label, value string, colour paint.Colour) {
		style := headingStyle(c, 16, paint.Left)
		style.Colour = colour
		style.Outline = 0
		c.Text(name, paint.V(meterLeft+x, meterTop-6), label)
		c.Text(style, paint.V(meterLeft+x+c.Width(name, label)+6, meterTop-6), value)
	}
	sideStats := &stats.Sides[side-1]
	advantage := "–"
	colour := c.Theme.Text
	frames := stats.Advantage * int32(3-2*side)
	if stats.HasAdvantage {
		advantage = fmt.Sprintf("%+d", frames)
		if frames > 0 {
			colour = c.Theme.Second
		} else if frames < 0 {
			colour = paint.RGB(0xff7a68)
		}
	}
	statistic(0, "Startup", strconv.Itoa(int(sideStats.Startup)), frameKindColour(training.Startup))
	statistic(90, "Advantage", advantage, colour)
	statistic(216, "Damage", strconv.Itoa(int(sideStats.Damage)), c.Theme.Text)
	statistic(322, "Hits", strconv.Itoa(int(sideStats.Hits)), c.Theme.Text)
	statistic(394, "Combo", strconv.Itoa(int(sideStats.Combo)), c.Theme.Highlight)
	statistic(506, "Best", strconv.Itoa(int(sideStats.Best)), c.Theme.Text)
}

// DrawInputs draws each side's last inputs down its edge of the screen, newest first, as they lie on
// screen and with the frames that each was held.
func (s *Fight) DrawInputs(c *paint.Canvas, stats *training.Stats) {
	c.TextOnTop(func() { s.drawInputs(c, stats) })
}

func (s *Fight) drawInputs(c *paint.Canvas, stats *training.Stats) {
	const top, pitch, wide, shrink, longest = 276, 23, 118, 0.66, 99
	screen := c.Space
	for side := range stats.Sides {
		left := 8 + float64(side)*(width-wide-16)
		for i, run := range stats.Sides[side].History {
			if run.Frames == 0 {
				break
			}
			y := top + pitch*float64(i)
			c.FillRect(c.Theme.Ink.Fade(0.72-0.025*float64(i)), left, y, wide, pitch-2)
			c.Text(bodyStyle(c, 14, paint.Right), paint.V(left+22, y+16), strconv.Itoa(int(min(run.Frames, longest))))
			c.Space = screen.Nest(paint.Scaled(paint.V(left+26, y+pitch/2-1), shrink, shrink))
			pen := notation{Canvas: c, theme: s.theme, system: s.match.System}
			if direction := run.Input.Direction(1); direction != 5 {
				pen.arrow(direction)
			} else {
				c.FillRect(c.Theme.Text.Fade(0.5), 12, -3, 6, 6)
			}
			pen.at.X = 32
			pen.buttons(run.Input.Buttons(), "")
			c.Space = screen
		}
	}
}

// DrawShortcuts names controls along the foot of a fight, between its two meters. They can be pressed.
func DrawShortcuts(c *paint.Canvas, prompts []Prompt) {
	const gap = 13
	control := headingStyle(c, 13, paint.Left)
	does := bodyStyle(c, 13, paint.Left)
	wide := -float64(gap)
	control.Colour = c.Theme.Highlight
	control.Outline = 0
	for _, prompt := range prompts {
		wide += c.Width(control, prompt.Control+" ") + c.Width(does, prompt.Does) + gap
	}
	x := (width - wide) / 2
	c.Fill(c.Theme.Ink.Fade(0.9), slantedBox(c, x-12, 697, wide+24, 20)...)
	for _, prompt := range prompts {
		c.AddTarget(x, 697, c.Width(control, prompt.Control+" ")+c.Width(does, prompt.Does), 23, paint.Target{Name: prompt.Does, Press: prompt.Press})
		c.Text(control, paint.V(x, 712), prompt.Control)
		x += c.Width(control, prompt.Control+" ")
		c.Text(does, paint.V(x, 712), prompt.Does)
		x += c.Width(does, prompt.Does) + gap
	}
}

// DrawMistakes lists what is wrong with edited files, over a fight that goes on.
func DrawMistakes(c *paint.Canvas, heading, mistakes string) {
	const top, wide, leading, maxLines = 150, 980, 23, 8
	style, title := bodyStyle(c, 17, paint.Left), darkStyle(c, 18, paint.Left)
	lines := c.Wrap(style, sanitise(mistakes, 4000, true), wide-32, maxLines)
	c.FillRect(c.Theme.Ink.Fade(0.92), (width-wide)/2, top, wide, 44+leading*float64(len(lines)))
	c.FillRect(paint.RGB(0xff7a68), (width-wide)/2, top, wide, 28)
	c.Text(title, paint.V((width-wide)/2+16, top+21), heading)
	for i, line := range lines {
		c.Text(style, paint.V((width-wide)/2+16, top+52+leading*float64(i)), line)
	}
}

// DrawSideMenu draws a menu beside a fight, which stays in view.
func DrawSideMenu(c *paint.Canvas, title string, list *List) {
	drawSidePanel(c, 600)
	c.Text(titleStyle(c, 50, paint.Left), paint.V(186, 80), strings.ToUpper(title))
	list.draw(c, paint.V(176, ifTouch(c, 104, 112)), ifTouch(c, 446, 456), 42, -12.6, PageRows)
}
