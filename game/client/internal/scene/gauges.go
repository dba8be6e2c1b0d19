package scene

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/dojo"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// The frame meter lies between the fight's two super meters.
const (
	meterLeft = 340
	meterTop  = 659
	cellPitch = 7.5
	cellTall  = 15
)

func stageColour(stage dojo.Stage) paint.Colour {
	return paint.RGB([...]uint32{
		dojo.Free: 0x3a3058, dojo.Busy: 0xa99ccc, dojo.Startup: 0x2fd6a0, dojo.Active: 0xff4060, dojo.Recovery: 0x3f9bff, dojo.Stunned: 0xffd84a,
	}[stage])
}

// DrawFrameMeter draws what both fighters spent their last frames on, and the figures of side 1 or 2,
// whose row is the upper one.
func DrawFrameMeter(c *paint.Canvas, gauges *dojo.Gauges, side int) {
	c.Block(ink().Fade(0.9), meterLeft-8, meterTop-22, cellPitch*dojo.MeterFrames+16, 2*cellTall+27)
	rows := [...]*dojo.Gauge{&gauges.Sides[side-1], &gauges.Sides[2-side]}
	for row, gauge := range rows {
		drawCells(c, gauge.Cells[:gauges.Length], meterTop+float64(row)*(cellTall+2))
	}
	for i := 1.0; i < dojo.MeterFrames; i++ {
		c.Block(ink().Fade(0.6), meterLeft+i*cellPitch-0.6, meterTop, 1, 2*cellTall+2)
	}
	for row, gauge := range rows {
		drawCounts(c, gauge.Cells[:gauges.Length], meterTop+float64(row)*(cellTall+2))
	}
	drawFigures(c, gauges, side)
}

// runs calls visit with the bounds of each stretch of cells that same keeps together.
func runs(cells []dojo.Cell, same func(a, b dojo.Cell) bool, visit func(from, to int)) {
	from := 0
	for to := range cells {
		if to+1 == len(cells) || !same(cells[to], cells[to+1]) {
			visit(from, to+1)
			from = to + 1
		}
	}
}

func drawCells(c *paint.Canvas, cells []dojo.Cell, top float64) {
	c.Block(paint.RGB(0x261c40), meterLeft, top, cellPitch*dojo.MeterFrames, cellTall)
	runs(cells, func(a, b dojo.Cell) bool { return a == b }, func(from, to int) {
		left, wide := meterLeft+cellPitch*float64(from), cellPitch*float64(to-from)
		c.Block(stageColour(cells[from].Stage), left, top, wide, cellTall)
		if cells[from].Invincible {
			c.Block(paint.White(), left, top, wide, cellTall/3)
		}
	})
}

func drawCounts(c *paint.Canvas, cells []dojo.Cell, top float64) {
	style := heading(13, paint.Right)
	style.Outline = 0.14
	runs(cells, func(a, b dojo.Cell) bool { return a.Stage == b.Stage }, func(from, to int) {
		// The first stretch of a full meter has lost its beginning, and one cell has no room for a number.
		if whole := from > 0 || len(cells) < dojo.MeterFrames; whole && to-from > 1 && cells[from].Stage != dojo.Free {
			c.Text(style, paint.V(meterLeft+cellPitch*float64(to)-1, top+12), strconv.Itoa(to-from))
		}
	})
}

func drawFigures(c *paint.Canvas, gauges *dojo.Gauges, side int) {
	name := plain(13, paint.Left)
	name.Colour = paint.RGB(0xb9aed6)
	figure := func(x float64, label, value string, colour paint.Colour) {
		style := heading(16, paint.Left)
		style.Colour, style.Outline = colour, 0
		c.Text(name, paint.V(meterLeft+x, meterTop-6), label)
		c.Text(style, paint.V(meterLeft+x+c.Width(name, label)+6, meterTop-6), value)
	}
	gauge, advantage, colour := &gauges.Sides[side-1], "–", cream()
	if frames := gauges.Advantage * int32(3-2*side); gauges.Touched {
		if advantage = fmt.Sprintf("%+d", frames); frames > 0 {
			colour = ice()
		} else if frames < 0 {
			colour = paint.RGB(0xff7a68)
		}
	}
	figure(0, "Startup", strconv.Itoa(int(gauge.Startup)), stageColour(dojo.Startup))
	figure(90, "Advantage", advantage, colour)
	figure(216, "Damage", strconv.Itoa(int(gauge.Damage)), cream())
	figure(322, "Hits", strconv.Itoa(int(gauge.Hits)), cream())
	figure(394, "Combo", strconv.Itoa(int(gauge.Combo)), gold())
	figure(506, "Best", strconv.Itoa(int(gauge.Best)), cream())
}

// DrawInputs draws each side's last inputs down its edge of the screen, newest first, as they lie on
// screen and with the frames that each was held.
func DrawInputs(c *paint.Canvas, gauges *dojo.Gauges) { c.TextOnTop(func() { drawInputs(c, gauges) }) }

func drawInputs(c *paint.Canvas, gauges *dojo.Gauges) {
	const top, pitch, wide, shrink, longest = 276, 23, 118, 0.66, 99
	screen := c.Space
	for side := range gauges.Sides {
		left := 8 + float64(side)*(width-wide-16)
		for i, run := range gauges.Sides[side].History {
			if run.Frames == 0 {
				break
			}
			y := top + pitch*float64(i)
			c.Block(ink().Fade(0.72-0.025*float64(i)), left, y, wide, pitch-2)
			c.Text(plain(14, paint.Right), paint.V(left+22, y+16), strconv.Itoa(int(min(run.Frames, longest))))
			c.Space = screen.Nest(paint.Scaled(paint.V(left+26, y+pitch/2-1), shrink, shrink))
			pen := notation{Canvas: c}
			if direction := run.Input.Direction(1); direction != 5 {
				pen.arrow(direction)
			} else {
				c.Block(cream().Fade(0.5), 12, -3, 6, 6)
			}
			pen.at.X = 32
			pen.buttons(run.Input.Buttons(), "")
			c.Space = screen
		}
	}
}

// DrawShortcuts names controls along the foot of a fight, between its two meters.
func DrawShortcuts(c *paint.Canvas, prompts []Prompt) {
	const gap = 13
	control, does, wide := heading(13, paint.Left), plain(13, paint.Left), -float64(gap)
	control.Colour, control.Outline = gold(), 0
	for _, prompt := range prompts {
		wide += c.Width(control, prompt.Control+" ") + c.Width(does, prompt.Does) + gap
	}
	x := (width - wide) / 2
	c.Fill(ink().Fade(0.9), slab(x-12, 697, wide+24, 20)...)
	for _, prompt := range prompts {
		c.Text(control, paint.V(x, 712), prompt.Control)
		x += c.Width(control, prompt.Control+" ")
		c.Text(does, paint.V(x, 712), prompt.Does)
		x += c.Width(does, prompt.Does) + gap
	}
}

// DrawMistakes lists what is wrong with edited files, over a fight that goes on.
func DrawMistakes(c *paint.Canvas, heading, mistakes string) {
	const top, wide, leading, maxLines = 150, 980, 23, 8
	style, title := plain(17, paint.Left), inked(18, paint.Left)
	lines := c.Wrap(style, tame(mistakes, 4000, true), wide-32, maxLines)
	c.Block(ink().Fade(0.92), (width-wide)/2, top, wide, 44+leading*float64(len(lines)))
	c.Block(paint.RGB(0xff7a68), (width-wide)/2, top, wide, 28)
	c.Text(title, paint.V((width-wide)/2+16, top+21), heading)
	for i, line := range lines {
		c.Text(style, paint.V((width-wide)/2+16, top+52+leading*float64(i)), line)
	}
}

// DrawSideMenu draws a menu beside a fight, which stays in view.
func DrawSideMenu(c *paint.Canvas, title string, list *List) {
	drawWing(c, 600)
	c.Text(blazing(50, paint.Left), paint.V(186, 80), strings.ToUpper(title))
	list.draw(c, paint.V(176, 112), 456, 42, -12.6, PageRows)
}
