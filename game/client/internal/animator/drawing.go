package animator

import (
	"image"
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// Painter draws marks in a fighter's colours. Its zero value draws those that name no colour.
type Painter struct {
	Palette art.Palette
	points  []paint.Vec
}

// Loop draws the moment of a drawing that repeats, some frames after it began.
func (p *Painter) Loop(c *paint.Canvas, d *art.Drawing, age float64) {
	laps := age / max(d.Frames, 1)
	p.Draw(c, d, laps-math.Floor(laps), 0)
}

// Draw draws a drawing once a share of its time has passed. The seed chooses how its copies vary.
func (p *Painter) Draw(c *paint.Canvas, d *art.Drawing, share float64, seed int) {
	outside := c.Space
	for i := range d.Parts {
		part := &d.Parts[i]
		if share < part.On[0] || share >= part.On[1] {
			continue
		}
		for copyIndex := range part.Around {
			for n := range part.Offsets {
				if paint.Noise(i, n) < part.Chance {
					p.drawCopy(c, outside, part, partCopy{seed + i<<8, copyIndex, n}, paint.Ramp(share, part.On[0], part.On[1]))
				}
			}
		}
	}
	c.Space = outside
}

// partCopy is one of a part's copies: its place in the circle, and among the offsets.
type partCopy struct{ seed, around, offset int }

func (p *Painter) drawCopy(c *paint.Canvas, outside paint.Space, part *art.Part, which partCopy, t float64) {
	if part.Stagger {
		_, t = math.Modf(t + paint.Noise(which.seed+2+which.offset<<12, which.around))
	}
	eased := t
	if part.Ease {
		eased = paint.EaseOut(t)
	}
	size := paint.Mix(part.Grow[0], part.Grow[1], eased)
	if size <= 0 {
		return
	}
	vary := func(what int) float64 { return part.Vary * (paint.Noise(which.seed+what, which.around) - 0.5) }
	angle := part.Angle + 360*(float64(which.around)+vary(0))/float64(part.Around) + part.Turn*eased
	turned := outside.Nest(paint.Along(part.Centre, paint.Heading(angle).Mul(1+vary(1))))
	c.Space = turned.Nest(paint.Scaled(part.Offsets[which.offset].Step(part.Fly, eased), size, size))
	p.drawPart(c, part, t, paint.Mix(part.Fade[0], part.Fade[1], t))
}

func (p *Painter) drawPart(c *paint.Canvas, part *art.Part, t, opacity float64) {
	p.points = part.Path.Flatten(p.points[:0], part.Kind == art.Filled, c.Space.Scale())
	if part.Taper && part.Kind == art.Line {
		c.BrushStroke(part.Colour.In(p.Palette).Fade(opacity), part.Width, p.points...)
		return
	}
	if part.Outline > 0 && part.Kind == art.Filled {
		c.Loop(p.Palette["ink"].Fade(opacity), 2*part.Outline, p.points...)
	}
	p.Mark(c, &part.Mark, p.points, t, opacity)
}

// Mark draws a mark whose path has been flattened to points. A picture shows the cell that is t of the way along.
func (p *Painter) Mark(c *paint.Canvas, mark *art.Mark, points []paint.Vec, t, opacity float64) {
	colour := mark.Colour.In(p.Palette).Fade(opacity)
	switch mark.Kind {
	case art.Filled:
		c.Gradient(colour, mark.Top.In(p.Palette).Fade(opacity), points...)
	case art.Line:
		c.Line(colour, mark.Width, points...)
	case art.Glow:
		c.Glow(colour, points[0], points[1])
	case art.Ring:
		c.Ring(colour, mark.Width, points[0], points[1])
	case art.Pictured:
		wide, tall := mark.Picture.Rect.Dx()/mark.Cells, mark.Picture.Rect.Dy()
		cell := min(int(t*float64(mark.Cells)), mark.Cells-1)
		outside, size := c.Space, points[1].Sub(points[0])
		c.Space = outside.Nest(paint.Scaled(paint.V(points[0].X, points[1].Y), size.X/float64(wide), -size.Y/float64(tall)))
		c.Sprite(mark.Picture, image.Rect(cell*wide, 0, (cell+1)*wide, tall), colour)
		c.Space = outside
	}
}
