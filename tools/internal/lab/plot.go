package lab

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/backstep/backstep/rollback"
)

// The plot's geometry, in pixels.
const (
	plotWidth   = 960
	marginLeft  = 56
	marginRight = 24
	marginTop   = 56
	panelHeight = 130
	panelGap    = 56
	innerWidth  = plotWidth - marginLeft - marginRight
	// columns bounds the file's size, however long the run.
	columns = innerWidth / 4
)

func sideColour(side int) string { return [...]string{"#1f6fd0", "#e2651a"}[side] }

// series has a value for each column of time, or NaN where there is none.
type series struct {
	colour string
	values [columns]float64
}

type panel struct {
	title  string
	series []series
	bars   bool // each value stands on the axis, side by side, rather than on a line
}

type plot struct {
	bytes.Buffer
	trial *Trial
	span  time.Duration
}

// Plot draws rollback depth, the gap and stalls over time, as an SVG file.
func (t *Trial) Plot(title string) []byte {
	p := &plot{trial: t, span: time.Second}
	for _, side := range t {
		if len(side.Samples) > 0 {
			p.span = max(p.span, side.Samples[len(side.Samples)-1].At)
		}
	}
	panels := []panel{
		{"Deepest rollback, in frames", p.bySide(p.rollbacks), true},
		{"Gap: frames by which side 1 is ahead", []series{p.gaps()}, false},
		{"Stalled frames", p.bySide(p.stalls), true},
	}
	height := marginTop + len(panels)*(panelHeight+panelGap) + 12
	fmt.Fprintf(p, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#333">`+"\n", plotWidth, height)
	fmt.Fprintf(p, `<rect width="100%%" height="100%%" fill="#fff"/><text x="%d" y="28" font-size="15" font-weight="bold">%s</text>`+"\n", marginLeft, html.EscapeString(title))
	for side := range t {
		fmt.Fprintf(p, `<text x="%d" y="%d" text-anchor="end" fill="%s">■ side %d</text>`+"\n", plotWidth-marginRight-70*(1-side), marginTop+8, sideColour(side), side+1)
	}
	for i, each := range panels {
		p.panel(each, marginTop+16+i*(panelHeight+panelGap))
	}
	p.WriteString("</svg>\n")
	return p.Bytes()
}

func (p *plot) column(at time.Duration) int { return min(int(at*columns/p.span), columns-1) }

func (p *plot) bySide(fill func(*series, Sample)) []series {
	all := make([]series, len(p.trial))
	for side := range all {
		all[side].colour = sideColour(side)
		for _, sample := range p.trial[side].Samples {
			fill(&all[side], sample)
		}
	}
	return all
}

func (p *plot) rollbacks(s *series, sample Sample) {
	value := &s.values[p.column(sample.At)]
	*value = max(*value, float64(sample.Rollback))
}

// stalls puts each stalled frame where it was due, so that an outage shows its length.
func (p *plot) stalls(s *series, sample Sample) {
	for before := range sample.Stalled {
		s.values[p.column(max(sample.At-time.Duration(before+1)*rollback.DefaultPeriod, 0))]++
	}
}

// gaps keeps each column's largest.
func (p *plot) gaps() series {
	s := series{colour: "#333"}
	for i := range s.values {
		s.values[i] = math.NaN()
	}
	for frame := range p.trial.shared() {
		value := &s.values[p.column(p.trial[0].Samples[frame].At)]
		if gap := p.trial.gap(frame); math.IsNaN(*value) || math.Abs(gap) > math.Abs(*value) {
			*value = gap
		}
	}
	return s
}

// tickStep is the least of 1, 2, 5, 10, 20... that divides span into at most that many parts.
func tickStep(span, parts float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if span/step <= parts {
				return step
			}
		}
	}
}

func (each panel) scale() (low, high, step float64) {
	high = 1
	for _, s := range each.series {
		for _, value := range s.values {
			if !math.IsNaN(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	step = tickStep(high-low, 5)
	return math.Floor(low/step) * step, math.Ceil(high/step) * step, step
}

func (p *plot) panel(each panel, top int) {
	low, high, step := each.scale()
	y := func(value float64) float64 { return float64(top) + panelHeight*(high-value)/(high-low) }
	fmt.Fprintf(p, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", marginLeft, top-8, each.title)
	for value := low; value <= high; value += step {
		fmt.Fprintf(p, `<path d="M%d %.1fh%d" stroke="#ddd"/><text x="%d" y="%.1f" text-anchor="end">%g</text>`+"\n",
			marginLeft, y(value), innerWidth, marginLeft-8, y(value)+4, value)
	}
	seconds := p.span.Seconds()
	for at := 0.0; at <= seconds; at += tickStep(seconds, 12) {
		fmt.Fprintf(p, `<text x="%.1f" y="%d" text-anchor="middle">%g s</text>`+"\n", marginLeft+innerWidth*at/seconds, top+panelHeight+16, at)
	}

	for index, s := range each.series {
		var path strings.Builder
		pen := "M"
		for column, value := range s.values {
			x := marginLeft + innerWidth*float64(column)/columns + 1 + 2*float64(index)
			if each.bars && value > 0 {
				fmt.Fprintf(&path, "M%.1f %.1fV%.1f", x, y(0), y(value))
			} else if !each.bars && !math.IsNaN(value) {
				fmt.Fprintf(&path, "%s%.1f %.1f", pen, x, y(value))
				pen = "L"
			}
		}
		fmt.Fprintf(p, `<path d="%s" fill="none" stroke="%s" stroke-width="1.8" stroke-linejoin="round"/>`+"\n", path.String(), s.colour)
	}
}
