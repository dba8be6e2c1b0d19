package scene

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// backdrop is a stage's art, cut into triangles once for the window's size.
type backdrop struct {
	art *art.Stage
	// pixels is the scale that the cutouts' edges were smoothed for, in pixels to the centimetre.
	pixels float64
	layers [][]cutout
}

// cutout is a part of a layer, in pixels, that can be skipped when it is out of view.
type cutout struct {
	shapes      paint.Batch
	left, right float64
}

func (b *backdrop) prepare(pixels float64) {
	if pixels == b.pixels {
		return
	}
	b.pixels, b.layers = pixels, make([][]cutout, len(b.art.Layers))
	for i := range b.art.Layers {
		layer := &b.art.Layers[i]
		for copyIndex, place := range layer.Copies {
			for markIndex := range layer.Marks {
				mark := &layer.Marks[markIndex]
				for n, offset := range mark.Offsets {
					if paint.Noise(i<<20+copyIndex<<10+markIndex, n) < mark.Chance {
						b.layers[i] = append(b.layers[i], b.cut(layer, mark, place.Nest(paint.Scaled(offset, 1, 1))))
					}
				}
			}
		}
	}
}

// nearness is the depth of the floor at a height on the screen.
func (b *backdrop) nearness(y float64) float64 { return 1 - y/b.art.Horizon }

func (b *backdrop) cut(layer *art.Layer, mark *art.Mark, place paint.Space) cutout {
	c := paint.NewCanvas(nil)
	c.Space = paint.Scaled(paint.Vec{}, b.pixels, b.pixels)
	points := mark.Path.Flatten(nil, mark.Form == art.Filled, b.pixels*place.Scale())
	for i, p := range points {
		if points[i] = place.Place(p); layer.Floor {
			points[i].X *= b.nearness(points[i].Y)
		}
	}
	switch mark.Form {
	case art.Filled:
		c.Gradient(mark.Colour, mark.Top, points...)
	case art.Line:
		c.Line(mark.Colour, mark.Width*place.Scale(), points...)
	case art.Glow:
		c.Glow(mark.Colour, points[0], mark.Path[1].Mul(place.Scale()))
	}
	part := cutout{left: math.Inf(1), right: math.Inf(-1)}
	for _, part.shapes = range c.Batches() {
		for _, v := range part.shapes.Vertices {
			part.left, part.right = min(part.left, float64(v.X)), max(part.right, float64(v.X))
		}
	}
	return part
}

// draw draws the layers behind the fighters, or those in front, on a canvas in screen units.
func (b *backdrop) draw(c *paint.Canvas, cam *camera, clock float64, front bool) {
	screen := c.Space
	b.prepare(screen.Scale() * width / widestView)
	for i := range b.art.Layers {
		layer := &b.art.Layers[i]
		if front != (layer.Depth > 1) {
			continue
		}
		slide := paint.Scaled(layer.Sway.Mul(math.Sin(2*math.Pi*clock/60/layer.Period)).Step(cam.at, -layer.Depth), 1, 1)
		if layer.Floor { // each row of the floor slides by its own depth, which is a shear
			slide.Origin, slide.Y = cam.at.Mul(-1), paint.V(0, 1).Step(cam.at, 1/b.art.Horizon)
		}
		c.Space = screen.Nest(cam.lens(cam.widest / widestView)).Nest(slide).Nest(paint.Scaled(paint.Vec{}, 1/b.pixels, 1/b.pixels))
		const halfView = widestView/2 + 20
		left, right := (-slide.Origin.X-halfView)*b.pixels, (-slide.Origin.X+halfView)*b.pixels
		for j := range b.layers[i] {
			if part := &b.layers[i][j]; layer.Floor || part.right > left && part.left < right {
				c.Stamp(&part.shapes)
			}
		}
	}
	c.Space = screen
}
