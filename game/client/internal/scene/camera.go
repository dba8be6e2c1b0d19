package scene

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

const (
	// widestView is the width in centimetres that stage art is drawn for.
	widestView = 680
	// floorLine is the screen's Y of the fighters' feet.
	floorLine = 632
	// The view closes in on fighters who are near each other, to this share of its width.
	closest = 0.84
)

// camera frames the fight. The simulation's own camera only sets the walls.
type camera struct {
	// at is the middle of the view and how far it has risen. view is its width, at most widest.
	at           paint.Vec
	view, widest float64
	// shake is in screen units.
	shake paint.Vec
	// zoom enlarges the picture by this share, about the screen's point focus.
	zoom  float64
	focus paint.Vec
}

// follow moves part of the way to the framing that suits two places.
func (c *camera) follow(m *roster.Match, one, two paint.Vec, part float64) {
	c.widest = m.System.Arena.View.Float()
	const room, headroom, beyondWall, belowFeet = 300, 70, 30, 34
	needed := math.Abs(one.X-two.X) + room
	c.view = paint.Mix(c.view, paint.Clamp(needed+3*max(one.Y, two.Y), closest*c.widest, c.widest), part)
	// However fast they part, nobody leaves the picture.
	c.view = paint.Clamp(c.view, min(needed-room/2, c.widest), c.widest)
	travel := max(m.Stage.Width.Float()-c.view, 0)/2 + beyondWall
	c.at.X = paint.Clamp((one.X+two.X)/2, -travel, travel)
	rise := paint.Clamp(0.5*(max(one.Y, two.Y)-headroom), 0, min(one.Y, two.Y)+belowFeet)
	// A fighter who flies very high is kept in view, at the cost of the other's legs.
	const highest, hidden = 190, 110
	rise = max(rise, min(max(one.Y, two.Y)-highest, min(one.Y, two.Y)+hidden))
	c.at.Y = paint.Mix(c.at.Y, rise, min(2.5*part, 1))
}

// lens maps places measured from the camera, in units of the given size, to the screen.
func (c *camera) lens(centimetres float64) paint.Space {
	scale := centimetres * width / c.view
	zoomed := paint.Scaled(c.focus.Mul(-c.zoom), 1+c.zoom, 1+c.zoom)
	return zoomed.Nest(paint.Scaled(paint.V(width/2, floorLine).Add(c.shake), scale, -scale))
}

// world maps the stage's centimetres to the screen.
func (c *camera) world() paint.Space { return c.lens(1).Nest(paint.Scaled(c.at.Mul(-1), 1, 1)) }
