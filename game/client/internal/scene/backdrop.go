package scene

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// backdrop is a stage's art, cut into triangles once for the window's size.
type backdrop struct {
	art *art.Stage
	// pixels is the scale that the parts' edges were smoothed for, in pixels to the centimetre.
	pixels  float64
	layers  [][]stagePart
	points  []paint.Vec
	painter animator.Painter
}

// stagePart is a part of a layer that can be skipped when it is out of view.
type stagePart struct {
	shapes      paint.Batch
	left, right float64
	// The floor keeps its outlines instead, since its shear would smear smoothed edges.
	mark   art.Mark
	points []paint.Vec
}

func (b *backdrop) prepare(pixels float64) {
	if pixels == b.pixels {
		return
	}
	b.pixels = pixels
	b.layers = make([][]stagePart, len(b.art.Layers))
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

func (b *backdrop) cut(layer *art.Layer, mark *art.Mark, place paint.Space) stagePart {
	part := stagePart{left: math.Inf(1), right: math.Inf(-1), mark: *mark}
	part.points = mark.Path.Flatten(nil, mark.Kind == art.Filled, b.pixels*place.Scale())
	part.mark.Width *= place.Scale()
	margin, placed := part.mark.Width, part.points
	if mark.Kind == art.Glow || mark.Kind == art.Ring { // whose second point is their radii
		part.points[1] = part.points[1].Mul(place.Scale())
		margin, placed = margin+math.Abs(part.points[1].X), placed[:1]
	}
	for i, p := range placed {
		p = place.Place(p)
		placed[i] = p
		part.left = min(part.left, p.X-margin)
		part.right = max(part.right, p.X+margin)
	}
	if !layer.Floor {
		c := paint.NewCanvas(nil)
		c.Space = paint.Scaled(paint.Vec{}, b.pixels, b.pixels)
		b.painter.Mark(c, &part.mark, part.points, 0, 1)
		if batches := c.Batches(); len(batches) > 0 {
			part.shapes = batches[0]
		}
	}
	return part
}

// draw draws the layers behind the fighters, or those in front, on a canvas in screen units.
func (b *backdrop) draw(c *paint.Canvas, cam *camera, clock float64, front bool) {
	screen := c.Space
	unit := cam.widest / widestView
	b.prepare(screen.Scale() * width / widestView)
	const shaken = 8
	eye := cam.at.Mul(1 / unit)
	halfView := cam.view/unit/2 + shaken
	for i := range b.art.Layers {
		layer := &b.art.Layers[i]
		if front != (layer.Depth > 1) {
			continue
		}
		c.Space = screen.Nest(cam.lens(unit))
		if layer.Floor {
			b.drawFloor(c, b.layers[i], eye, halfView)
			continue
		}
		slide := layer.Sway.Mul(math.Sin(2*math.Pi*clock/60/layer.Period)).Step(eye, -layer.Depth)
		c.Space = c.Space.Nest(paint.Scaled(slide, 1/b.pixels, 1/b.pixels))
		for j := range b.layers[i] {
			if part := &b.layers[i][j]; part.right+slide.X > -halfView && part.left+slide.X < halfView {
				c.DrawBatch(&part.shapes)
			}
		}
	}
	c.Space = screen
}

// drawFloor gives each row of the floor its own depth, from 1 under the fighters to 0 at the horizon.
func (b *backdrop) drawFloor(c *paint.Canvas, parts []stagePart, eye paint.Vec, halfView float64) {
	for i := range parts {
		left, right := math.Inf(1), math.Inf(-1)
		b.points = b.points[:0]
		for _, p := range parts[i].points {
			depth := 1 - p.Y/b.art.Horizon
			p = paint.V((p.X-eye.X)*depth, p.Y-eye.Y*depth)
			b.points = append(b.points, p)
			left = min(left, p.X)
			right = max(right, p.X)
		}
		isGlow := parts[i].mark.Kind == art.Glow
		if isGlow {
			b.points[1] = parts[i].points[1]
		}
		if right > -halfView && left < halfView || isGlow {
			b.painter.Mark(c, &parts[i].mark, b.points, 0, 1)
		}
	}
}
