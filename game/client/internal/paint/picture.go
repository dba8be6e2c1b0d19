package paint

import (
	"image"
	"math"
)

// Picture is an image that parts are drawn from. It does not change once it has been drawn.
type Picture struct {
	*image.RGBA
	// Smooth blends between its pixels. Pixel art keeps their edges instead.
	Smooth bool
}

// Sprite draws a part of a picture, a unit to the pixel and with its top left corner at the origin.
// The picture's colours are multiplied by tint.
func (c *Canvas) Sprite(picture *Picture, part image.Rectangle, tint Colour) {
	base := c.beginWith(false, picture)
	for _, y := range [...]int{0, part.Dy()} {
		for _, x := range [...]int{0, part.Dx()} {
			p := c.Space.Place(Vec{float64(x), float64(y)})
			c.batch.Vertices = append(c.batch.Vertices, Vertex{float32(p.X), float32(p.Y), float32(part.Min.X + x), float32(part.Min.Y + y), tint})
		}
	}
	c.triangleStrip(base, base+2, 2)
}

func (p *Picture) pixel(x, y int) Colour {
	c := p.RGBAAt(x, y)
	return Colour{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255, float32(c.A) / 255}
}

func (p *Picture) at(x, y float64) Colour {
	if p.Smooth {
		return between(x, y, p.pixel)
	}
	return p.pixel(int(x), int(y))
}

// between blends the four pixels around a place, as a graphics card does.
func between(x, y float64, pixel func(x, y int) Colour) Colour {
	left, top := math.Floor(x-0.5), math.Floor(y-0.5)
	row := func(y int) Colour { return pixel(int(left), y).Mix(pixel(int(left)+1, y), x-0.5-left) }
	return row(int(top)).Mix(row(int(top)+1), y-0.5-top)
}
