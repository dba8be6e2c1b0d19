package paint

import (
	"image"
	"math"
)

// Render draws the picture onto an opaque image, on the processor.
func (c *Canvas) Render(onto *image.RGBA) {
	for _, batch := range c.batches {
		var mask *image.Alpha
		if batch.Glyphs {
			mask = c.atlas.Mask
		}
		for i := 0; i < len(batch.Indices); i += 3 {
			at := batch.Indices[i:]
			renderTriangle(onto, mask, batch.Picture, [3]Vertex{batch.Vertices[at[0]], batch.Vertices[at[1]], batch.Vertices[at[2]]})
		}
	}
}

// subpixels is the grid that corners snap to. Whole numbers make two triangles agree exactly on
// the edge between them.
const subpixels = 256

type gridPoint struct{ x, y int64 }

// side is positive if p is inside the edge from a to b.
func side(a, b, p gridPoint) int64 { return (b.x-a.x)*(p.y-a.y) - (b.y-a.y)*(p.x-a.x) }

// covers gives a pixel on an edge to just one of the triangles that share the edge.
func covers(distance int64, a, b gridPoint) bool {
	return distance > 0 || distance == 0 && (a.y > b.y || a.y == b.y && a.x < b.x)
}

func renderTriangle(onto *image.RGBA, mask *image.Alpha, picture *Picture, v [3]Vertex) {
	var p [3]gridPoint
	var bounds image.Rectangle
	for i := range v {
		p[i] = gridPoint{int64(math.Round(float64(v[i].X) * subpixels)), int64(math.Round(float64(v[i].Y) * subpixels))}
		x, y := int(p[i].x/subpixels), int(p[i].y/subpixels)
		bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
	}
	whole := side(p[0], p[1], p[2])
	if whole < 0 {
		p[1], p[2] = p[2], p[1]
		v[1], v[2] = v[2], v[1]
		whole = -whole
	}
	bounds = bounds.Intersect(onto.Rect)
	for y := bounds.Min.Y; y < bounds.Max.Y && whole > 0; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			centre := gridPoint{int64(x)*subpixels + subpixels/2, int64(y)*subpixels + subpixels/2}
			a, b, d := side(p[1], p[2], centre), side(p[2], p[0], centre), side(p[0], p[1], centre)
			if covers(a, p[1], p[2]) && covers(b, p[2], p[0]) && covers(d, p[0], p[1]) {
				colour := sample(mask, picture, &v, float32(b)/float32(whole), float32(d)/float32(whole))
				blend(onto.Pix[onto.PixOffset(x, y):], colour)
			}
		}
	}
}

// sample returns the colour that is s of the way to the second corner and t to the third.
func sample(mask *image.Alpha, picture *Picture, v *[3]Vertex, s, t float32) Colour {
	at := func(a, b, c float32) float32 { return a + (b-a)*s + (c-a)*t }
	colour := Colour{at(v[0].R, v[1].R, v[2].R), at(v[0].G, v[1].G, v[2].G), at(v[0].B, v[1].B, v[2].B), at(v[0].A, v[1].A, v[2].A)}
	if picture != nil {
		return picture.at(float64(at(v[0].U, v[1].U, v[2].U)), float64(at(v[0].V, v[1].V, v[2].V))).Times(colour)
	}
	if mask == nil {
		return colour
	}
	return between(float64(at(v[0].U, v[1].U, v[2].U)), float64(at(v[0].V, v[1].V, v[2].V)), func(x, y int) Colour {
		return colour.Fade(float64(mask.AlphaAt(x, y).A) / 255)
	})
}

func blend(pixel []uint8, c Colour) {
	for i, channel := range [...]float32{c.R, c.G, c.B} {
		pixel[i] = uint8(min(max(channel*255+float32(pixel[i])*(1-c.A)+0.5, 0), 255))
	}
	pixel[3] = 255
}
