package scene

import "github.com/backstep/backstep/game/client/internal/paint"

// DrawRelayAnnouncement draws the operator's word across the top of any screen.
func DrawRelayAnnouncement(c *paint.Canvas, text string) {
	const leading, margin, maxLines = 28, 40, 4
	style := bodyStyle(c, 22, paint.Centre)
	style.Colour = c.Theme.Ink
	lines := c.Wrap(style, sanitise(text, 2000, false), width-2*margin, maxLines)
	tall := float64(leading*len(lines) + 14)
	c.Fill(c.Theme.Highlight, paint.Box(0, 0, width, tall)...)
	c.Fill(c.Theme.Ink, paint.Box(0, tall, width, 3)...)
	for i, line := range lines {
		c.Text(style, paint.V(width/2, 29+float64(leading*i)), line)
	}
}
