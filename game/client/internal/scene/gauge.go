package scene

import (
	"cmp"
	"math"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Gauges that the theme does not place stand in a grid below the fighter's name.
const (
	gaugeColumns, gaugeRows = 3, 3
	gaugeLeft, gaugeTop     = 140, 122
	gaugeWide, gaugeTall    = 124, 9
	gaugeGap, gaugePitch    = 16, 30
	// maxPips is the most that are drawn one by one. A larger number is drawn as a bar.
	maxPips = 16
)

// gauge is a bar that is being drawn.
type gauge struct {
	art.Gauge
	*hudSide
}

// part is the outline between two shares of the gauge, grown by a margin.
func (g *gauge) part(from, to, margin float64) []paint.Vec {
	if g.FromMiddle {
		from, to = 1-to, 1-from
	}
	left, wide := g.At.X+from*g.Size.X-margin, (to-from)*g.Size.X+2*margin
	top, tall := g.At.Y-margin, g.Size.Y+2*margin
	if g.FromMiddle {
		return leaning(g.Canvas, left, top, wide, tall, -1)
	}
	return leaning(g.Canvas, left, top, wide, tall, 1)
}

// drawBar fills a share of the gauge. The part from there to trail has just been lost.
func (g *gauge) drawBar(share, trail float64) {
	theme, edge := g.Theme, min(1.5+g.Size.Y/8, 5)
	colours := g.Colours
	pulse := 0.5 + 0.5*math.Sin(g.clock/5)
	switch none := ([2]paint.Colour{}); {
	case share == 1 && g.Full != none:
		colours = [...]paint.Colour{g.Full[0], g.Full[1].Mix(theme.Text, 0.4*pulse)}
		g.Glow(colours[1].Fade(0.55).Light(), g.At.Step(g.Size, 0.5), paint.V(0.75*g.Size.X, 2.6*g.Size.Y))
	case share < 0.25 && g.Low != none:
		colours = [...]paint.Colour{g.Low[0].Mix(theme.Text, pulse), g.Low[1]}
	}
	g.Fill(theme.Ink, g.part(0, 1, edge)...)
	g.Gradient(theme.Panel.Mix(theme.Ink, 0.3), raisedPanel(g.Canvas), g.part(0, 1, 0)...)
	if trail > share {
		g.Fill(theme.Accent, g.part(0, trail, 0)...)
	}
	if share > 0 {
		g.Gradient(colours[0], colours[1], g.part(0, max(share, 3/g.Size.X), 0)...)
	}
	if share > 0 && g.Size.Y > 20 { // a thick bar has a sheen
		sheen := *g
		sheen.At, sheen.Size.Y = g.At.Add(paint.V(0, 3)), 4
		g.Fill(paint.White().Fade(0.45), sheen.part(min(4/g.Size.X, share), max(share-4/g.Size.X, 0), 0)...)
	}
	for i := 1; i < g.Segments; i++ {
		at := float64(i) / float64(g.Segments)
		g.Fill(theme.Ink.Fade(0.8), g.part(at-1/g.Size.X, at+1/g.Size.X, 0)...)
	}
	g.Loop(theme.Text.Fade(0.85), edge/3, g.part(0, 1, 1)...)
}

func (g *gauge) drawLabel(text string, full bool) {
	style := headingStyle(g.Canvas, paint.Clamp(g.Size.Y+4, 14, 18), g.outward)
	if full && g.Full != ([2]paint.Colour{}) {
		style = titleStyle(g.Canvas, 1.3*style.Size, g.outward)
	}
	g.Text(style, paint.V(g.At.X+2, g.At.Y-min(2+g.Size.Y/3, 8)), g.Shorten(style, text, max(g.Size.X, gaugeWide)))
}

func (h *hudSide) health() {
	g := gauge{h.theme.Gauges[art.HealthGauge], h}
	share := func(health float64) float64 { return paint.Ramp(health, 0, float64(h.Data.Health)) }
	g.drawBar(share(float64(h.fighter.Health)), share(h.trail))
	g.drawLabel(g.Label, false)
}

// meter is left out in a game that has none.
func (h *hudSide) meter(most int32) {
	if most == 0 {
		return
	}
	g := gauge{h.theme.Gauges[art.MeterGauge], h}
	g.Full = cmp.Or(g.Full, [...]paint.Colour{h.Theme.Text, h.Palette["energy"]})
	g.drawBar(paint.Ramp(float64(h.fighter.Meter), 0, float64(most)), 0)
	g.drawLabel(g.Label, h.fighter.Meter >= most)
}

// variables draws the gauges that the fighter's data asks for.
func (h *hudSide) variables() {
	unplaced := 0
	for i := range h.Data.Variables {
		variable := &h.Data.Variables[i]
		if variable.Gauge == roster.NoGauge {
			continue
		}
		g := gauge{h.theme.Gauges[variable.Name], h}
		if g.Size.X == 0 {
			if unplaced == gaugeColumns*gaugeRows {
				continue
			}
			g.At = paint.V(float64(gaugeLeft+unplaced%gaugeColumns*(gaugeWide+gaugeGap)), float64(gaugeTop+unplaced/gaugeColumns*gaugePitch))
			g.Size = paint.V(gaugeWide, gaugeTall)
			unplaced++
		}
		g.Colours = cmp.Or(g.Colours, [...]paint.Colour{h.Palette["energy"].Mix(h.Theme.Text, 0.6), h.Palette["energy"]})
		g.drawVariable(variable, h.fighter.Variables[i])
	}
}

func (g *gauge) drawVariable(variable *roster.Variable, value int32) {
	label := cmp.Or(g.Label, art.Display(variable.Name))
	switch {
	case variable.Gauge == roster.GaugeTimer && value == variable.Min:
		return
	case variable.Gauge == roster.GaugeNumber:
		style := headingStyle(g.Canvas, g.Size.Y+9, g.outward)
		style.Colour, style.Foot = g.Colours[0], g.Colours[1]
		g.Text(style, g.At.Add(paint.V(2, g.Size.Y+4)), strconv.Itoa(int(value)))
		g.drawLabel(label, false)
		return
	case variable.Gauge == roster.GaugePips && int64(variable.Max)-int64(variable.Min) <= maxPips:
		g.drawPips(int(value-variable.Min), int(variable.Max-variable.Min))
	default:
		g.drawBar(paint.Ramp(float64(value), float64(variable.Min), float64(variable.Max)), 0)
	}
	g.drawLabel(label, value == variable.Max)
}

func (g *gauge) drawPips(lit, count int) {
	pip := *g
	pitch := min(g.Size.X/float64(count), 3*g.Size.Y)
	pip.Size.X, pip.Segments, pip.Full = max(pitch-6, 3), 0, [2]paint.Colour{}
	for i := range count {
		pip.drawBar(paint.Clamp(float64(lit-i), 0, 1), 0)
		pip.At.X += pitch
	}
}
