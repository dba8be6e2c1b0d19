package window

import (
	"fmt"
	"image"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// flatShader reads no texture, which makes it much cheaper than the built-in one on a software driver.
const flatShader = `//kage:unit pixels
package main

func Fragment(_ vec4, _ vec2, colour vec4) vec4 { return colour }
`

// gpu holds what lives on the graphics card.
type gpu struct {
	flat     *ebiten.Shader
	glyphs   *ebiten.Image
	vertices []ebiten.Vertex
	textures map[*image.RGBA]*texture
	draws    int
}

// texture is a fighter's sprites, and the draw that last used them.
type texture struct {
	*ebiten.Image
	used int
}

func newGPU() (*gpu, error) {
	flat, err := ebiten.NewShader([]byte(flatShader))
	if err != nil {
		return nil, fmt.Errorf("compiling the shader: %w", err)
	}
	return &gpu{flat: flat, glyphs: ebiten.NewImage(paint.AtlasSize, paint.AtlasSize), textures: map[*image.RGBA]*texture{}}, nil
}

func (c *gpu) upload(atlas *paint.Atlas) {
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

func (c *gpu) draw(onto *ebiten.Image, batches []paint.Batch) {
	for _, batch := range batches {
		c.vertices = slices.Grow(c.vertices[:0], len(batch.Vertices))[:len(batch.Vertices)]
		for i := range c.vertices {
			to := &c.vertices[i]
			v := &batch.Vertices[i]
			to.DstX, to.DstY, to.SrcX, to.SrcY, to.ColorR, to.ColorG, to.ColorB, to.ColorA = v.X, v.Y, v.U, v.V, v.R, v.G, v.B, v.A
		}
		options := ebiten.DrawTrianglesOptions{ColorScaleMode: ebiten.ColorScaleModePremultipliedAlpha, Filter: ebiten.FilterLinear, DisableMipmaps: true}
		switch {
		case batch.Picture != nil:
			if !batch.Picture.Smooth {
				options.Filter = ebiten.FilterNearest
			}
			onto.DrawTriangles32(c.vertices, batch.Indices, c.textureOf(batch.Picture.RGBA), &options)
		case batch.Glyphs:
			onto.DrawTriangles32(c.vertices, batch.Indices, c.glyphs, &options)
		default:
			onto.DrawTrianglesShader32(c.vertices, batch.Indices, c.flat, nil)
		}
	}
	c.freeUnused()
}

func (c *gpu) textureOf(pixels *image.RGBA) *ebiten.Image {
	s := c.textures[pixels]
	if s == nil {
		s = &texture{Image: ebiten.NewImageFromImage(pixels)}
		c.textures[pixels] = s
	}
	s.used = c.draws
	return s.Image
}

// freeUnused frees the textures of fighters who have left the screen, or whose art has been reloaded.
func (c *gpu) freeUnused() {
	const keptDraws = 600
	c.draws++
	for pixels, s := range c.textures {
		if c.draws-s.used > keptDraws {
			s.Deallocate()
			delete(c.textures, pixels)
		}
	}
}
