package animator

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// smear is the trail of a strike.
type smear struct {
	limb art.Limb
	from art.Pose
	// strength fades the trail, and aura the energy around a special move's limb.
	strength, aura    float64
	charged, twoEnded bool
}

// drawSmear draws the arc that the striking limb swept since the windup.
func (a *Animator) drawSmear(c *paint.Canvas, frame *Frame) {
	trail := &frame.smear
	if trail.strength == 0 || trail.limb == art.Body {
		return
	}
	fromRoot, fromTip := a.tip(&trail.from, trail.limb)
	root, tip := a.tip(&frame.Pose, trail.limb)
	start, end := fromTip.Sub(fromRoot), tip.Sub(root)
	sweep := math.Remainder(end.Angle()-start.Angle(), 360)
	width := 26.0
	if trail.limb == art.PropTip {
		sweep = paint.Clamp(frame.Pose.PropAngle-trail.from.PropAngle, -200, 200)
		width = 40
	}
	colour := paint.White()
	if trail.charged {
		colour = colour.Mix(frame.moment.look.palette["energy"], 0.7)
	}
	// A limb that shoots out from a fold has no arc to speak of.
	if math.Abs(sweep) < 30 || start.Len() < 0.55*end.Len() && trail.limb < art.NearFoot {
		drawStreaks(c, colour.Fade(0.8*trail.strength), tip, end.Unit())
		return
	}
	sweep *= 0.35 + 0.55*trail.strength
	a.drawArc(c, colour.Fade(0.7*trail.strength), root, end, sweep, width)
	if trail.twoEnded {
		a.drawArc(c, colour.Fade(0.7), root, end.Mul(-1), sweep, width)
	}
}

func drawStreaks(c *paint.Canvas, colour paint.Colour, tip, direction paint.Vec) {
	for i, offset := range [...]float64{-14, -9, 10, 15} {
		head := tip.Step(direction.Perp(), offset).Step(direction, -math.Abs(offset)*0.6)
		c.BrushStroke(colour, 2.4, head, head.Step(direction, -38-26*paint.Noise(1, i)))
	}
}

// drawArc draws a crescent that ends at root+end, widest near that end.
func (a *Animator) drawArc(c *paint.Canvas, colour paint.Colour, root, end paint.Vec, sweep, width float64) {
	const steps = 12
	var outer, inner [steps + 1]paint.Vec
	for i := range outer {
		t := float64(i) / steps
		direction := paint.Heading(end.Angle() - sweep*(1-t))
		radius := end.Len() * paint.Mix(0.86, 1.02, t)
		outer[i] = root.Step(direction, radius)
		inner[i] = root.Step(direction, radius-width*t*t)
		inner[i].Y, outer[i].Y = max(inner[i].Y, 1), max(outer[i].Y, 0)
	}
	slices.Reverse(inner[:])
	a.points = append(append(a.points[:0], outer[:]...), inner[:steps]...)
	c.Fill(colour, a.points...)
}

// drawAura wraps a special move's limb in energy that streams back along it.
func (a *Animator) drawAura(c *paint.Canvas, frame *Frame, clock float64) {
	trail := &frame.smear
	if !trail.charged || trail.aura == 0 {
		return
	}
	root, tip := a.tip(&frame.Pose, trail.limb)
	radius := 21.0
	if trail.limb == art.Body {
		tip = onSpine(&frame.Pose, paint.V(16, 34))
		root = tip.Sub(paint.V(1, 0))
		radius = 40
	}
	direction := tip.Sub(root).Unit()
	outside := c.Space
	c.Space = outside.Nest(paint.Along(tip.Step(direction, -8), direction.Mul(radius*trail.aura)))
	drawComet(c, frame.moment.look.palette["energy"], clock, 1)
	c.Space = outside
}
