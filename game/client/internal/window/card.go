package window

import (
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// flatShader reads no texture, which makes it much cheaper than the built-in one on a software driver.
const flatShader = `//kage:unit pixels
package main

func Fragment(_ vec4, _ vec2, colour vec4) vec4 { return colour }
`

// card holds what lives on the graphics card.
type card struct {
	flat     *ebiten.Shader
	glyphs   *ebiten.Image
	vertices []ebiten.Vertex
}

func newCard() (*card, error) {
	flat, err := ebiten.NewShader([]byte(flatShader))
	if err != nil {
		return nil, fmt.Errorf("compiling the shader: %w", err)
	}
	return &card{flat: flat, glyphs: ebiten.NewImage(paint.AtlasSize, paint.AtlasSize)}, nil
}

func (c *card) upload(atlas *paint.Atlas) {
	changed := atlas.TakeChanged()
	if changed.Empty() {
		return
	}
	pixels := make([]byte, 0, 4*changed.Dx()*changed.Dy())
	for y := changed.Min.Y; y < changed.Max.Y; y++ {
		for _, a := range atlas.Mask.Pix[atlas.Mask.PixOffset(changed.Min.X, y):][:changed.Dx()] {
			pixels = append(pixels, a, a, a, a)
		}
	}
	c.glyphs.SubImage(changed).(*ebiten.Image).WritePixels(pixels)
}

func (c *card) draw(onto *ebiten.Image, batches []paint.Batch) {
	for _, batch := range batches {
		c.vertices = c.vertices[:0]
		for _, v := range batch.Vertices {
			c.vertices = append(c.vertices, ebiten.Vertex{
				DstX: v.X, DstY: v.Y, SrcX: v.U, SrcY: v.V, ColorR: v.R, ColorG: v.G, ColorB: v.B, ColorA: v.A,
			})
		}
		if !batch.Glyphs {
			onto.DrawTrianglesShader32(c.vertices, batch.Indices, c.flat, nil)
			continue
		}
		onto.DrawTriangles32(c.vertices, batch.Indices, c.glyphs, &ebiten.DrawTrianglesOptions{
			ColorScaleMode: ebiten.ColorScaleModePremultipliedAlpha, Filter: ebiten.FilterLinear, DisableMipmaps: true,
		})
	}
}
