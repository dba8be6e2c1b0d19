package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// ButtonCheck is one side's half of the button check.
type ButtonCheck struct {
	Player, Device string
	Rows           []CheckedButton
	Cursor         int
}

// CheckedButton is a row of it. One that is not an attack has no Controls.
type CheckedButton struct {
	Binding
	Lit bool
}

// DrawButtonCheck draws both sides' buttons, with those that are held lit.
func (r *Renderer) DrawButtonCheck(c *paint.Canvas, sides *[2]ButtonCheck) {
	const wide, top = 520, 110
	drawMenuBackground(c, r.library.Theme, r.seconds)
	drawHeader(c, "Button check")
	for side, check := range sides {
		x := 80 + 600*float64(side)
		c.Fill(sideColour(c, side), slantedBox(c, x, top, wide, 44)...)
		name, device := darkStyle(c, 28, paint.Left), darkStyle(c, 16, paint.Right)
		c.Text(name, paint.V(x+22, top+32), c.Shorten(name, strings.ToUpper(sanitise(check.Player, 64, false)), 250))
		c.Text(device, paint.V(x+wide-22, top+28), c.Shorten(device, strings.ToUpper(sanitise(check.Device, 100, false)), 210))
		pitch := min(58, 470/float64(len(check.Rows)))
		for i, row := range check.Rows {
			y := top + 56 + pitch*float64(i)
			box := slantedBox(c, x, y, wide, pitch-7)
			action, keys := headingStyle(c, 22, paint.Left), bodyStyle(c, 20, paint.Right)
			action.Colour = row.Colour
			c.Fill(c.Theme.Ink.Fade(0.88), box...)
			if row.Lit {
				c.Fill(row.Colour, box...)
				action, keys.Colour = darkStyle(c, 22, paint.Left), c.Theme.Ink
			}
			if i == check.Cursor {
				c.Loop(c.Theme.Highlight, 3, box...)
				drawPointer(c, c.Theme.Highlight, paint.V(x-24, y+pitch/2-3), 11)
			}
			c.Text(action, paint.V(x+22, y+pitch/2+4), strings.ToUpper(row.Action))
			c.Text(keys, paint.V(x+wide-22, y+pitch/2+4), c.Shorten(keys, row.Controls, 300))
		}
	}
}
