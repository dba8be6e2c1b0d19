package scene

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	graphColumns = 100
	pingStep     = 50 * time.Millisecond
	columnTime   = 100 * time.Millisecond
)

// NetSample is a match's link at one moment. Rollbacks and Stalls are totals, and Depth is the last rollback's.
type NetSample struct {
	Ping                     time.Duration
	Depth, Rollbacks, Stalls int
}

// NetGraph is the last ten seconds of a link.
type NetGraph struct {
	// columns has the newest last. In it Rollbacks and Stalls are those of its own time, and Depth the deepest.
	columns [graphColumns]NetSample
	last    NetSample
	filled  int
	age     time.Duration
}

// Add takes in a sample, some time after the last.
func (n *NetGraph) Add(sample NetSample, elapsed time.Duration) {
	for n.age += min(elapsed, graphColumns*columnTime); n.age >= columnTime; n.age -= columnTime {
		copy(n.columns[:], n.columns[1:])
		n.columns[graphColumns-1] = NetSample{Ping: sample.Ping}
		n.filled = min(n.filled+1, graphColumns)
	}
	newest := &n.columns[graphColumns-1]
	if sample.Rollbacks > n.last.Rollbacks {
		newest.Depth = max(newest.Depth, sample.Depth)
	}
	newest.Rollbacks += sample.Rollbacks - n.last.Rollbacks
	newest.Stalls += sample.Stalls - n.last.Stalls
	n.last = sample
}

// worst has the highest ping and depth in view, and the sums of the rest.
func (n *NetGraph) worst() (w NetSample) {
	for _, column := range n.columns {
		w = NetSample{max(w.Ping, column.Ping), max(w.Depth, column.Depth), w.Rollbacks + column.Rollbacks, w.Stalls + column.Stalls}
	}
	return w
}

// Draw draws the graph above the HUD's line about the link, with a title.
func (n *NetGraph) Draw(c *paint.Canvas, title string) {
	const left, wide, floor, tall = 400, 480, 640, 74
	worst := n.worst()
	// The scales move in steps, so that the graph does not rescale on every sample.
	topPing := worst.Ping.Truncate(pingStep) + pingStep
	topDepth := max(worst.Depth, 8)
	c.Fill(c.Theme.Ink.Fade(0.85), paint.Box(left-12, floor-tall-30, wide+24, tall+58)...)
	c.Line(c.Theme.Text.Fade(0.2), 1, paint.V(left, floor-tall), paint.V(left+wide, floor-tall))
	c.Line(c.Theme.Text.Fade(0.4), 1, paint.V(left, floor), paint.V(left+wide, floor))
	line := make([]paint.Vec, 0, graphColumns)
	for i := graphColumns - n.filled; i < graphColumns; i++ {
		const each = float64(wide) / graphColumns
		column := &n.columns[i]
		x := left + each*float64(i)
		if column.Stalls > 0 {
			c.Fill(c.Theme.Accent.Fade(0.7), paint.Box(x, floor-tall, each, tall)...)
		}
		if high := tall * float64(column.Depth) / float64(topDepth); high > 0 {
			c.Fill(c.Theme.Highlight, paint.Box(x+0.6, floor-high, each-1.2, high)...)
		}
		line = append(line, paint.V(x+each/2, floor-tall*column.Ping.Seconds()/topPing.Seconds()))
	}
	if len(line) > 1 {
		c.Line(c.Theme.Second, 2, line...)
	}
	label := func(colour paint.Colour, align, y float64, text string) {
		style := bodyStyle(c, 15, align)
		style.Colour = colour
		c.Text(style, paint.V(left+wide*align, y), text)
	}
	label(c.Theme.Text, paint.Left, floor-tall-9, title)
	label(c.Theme.Text.Fade(0.6), paint.Right, floor-tall-9, "10 s")
	label(c.Theme.Second, paint.Left, floor+20, fmt.Sprintf("ping, 0 to %d ms", topPing.Milliseconds()))
	label(c.Theme.Highlight, paint.Centre, floor+20, fmt.Sprintf("rollbacks: %d, up to %d deep", worst.Rollbacks, worst.Depth))
	label(c.Theme.Accent, paint.Right, floor+20, fmt.Sprintf("%d stalled", worst.Stalls))
}
