//go:build !js

package paint

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/draw"
	"golang.org/x/image/vector"
)

// colourGlyph is a bitmap between two corners, or else contours that are filled with one colour. It is at size 1.
type colourGlyph struct {
	bitmap   image.Image
	contours [][]Vec
	fill     color.NRGBA
}

// colourGlyphs returns a glyph's layers, back to front, if it is a bitmap or in version 0 of the COLR table.
func colourGlyphs(face *font.Face, g shaping.Glyph, pen Space) (layers []colourGlyph) {
	switch data := face.GlyphData(g.GlyphID).(type) {
	case font.GlyphBitmap:
		bitmap, err := png.Decode(bytes.NewReader(data.Data))
		if err != nil {
			return nil
		}
		corner := Vec{ems(g.XBearing), ems(g.YBearing)}
		corners := []Vec{pen.Place(corner), pen.Place(corner.Add(Vec{ems(g.Width), ems(g.Height)}))}
		return []colourGlyph{{bitmap: bitmap, contours: [][]Vec{corners}}}
	case font.GlyphColor:
		list, _ := data.Paint.(tables.PaintColrLayersResolved)
		for _, layer := range list {
			fill := color.NRGBA{255, 255, 255, 255}
			if len(face.CPAL) > 0 && int(layer.PaletteIndex) < len(face.CPAL[0]) {
				entry := face.CPAL[0][layer.PaletteIndex]
				fill = color.NRGBA{entry.Red, entry.Green, entry.Blue, entry.Alpha}
			}
			layers = append(layers, colourGlyph{contours: outline(face, font.GID(layer.GlyphID), pen), fill: fill})
		}
	}
	return layers
}

func drawColour(layers []colourGlyph, pixels float64) glyph {
	var bounds image.Rectangle
	for _, layer := range layers {
		bounds = bounds.Union(enclose(magnified(layer.contours, pixels), 1))
	}
	if bounds.Empty() {
		return glyph{}
	}
	origin := Vec{float64(bounds.Min.X), float64(bounds.Min.Y)}
	picture := image.NewRGBA(image.Rectangle{Max: bounds.Size()})
	for _, layer := range layers {
		contours := magnified(layer.contours, pixels)
		if layer.bitmap != nil {
			corner := func(p Vec) image.Point { return image.Pt(int(math.Round(p.X)), int(math.Round(p.Y))).Sub(bounds.Min) }
			place := image.Rectangle{corner(contours[0][0]), corner(contours[0][1])}.Canon()
			draw.BiLinear.Scale(picture, place, layer.bitmap, layer.bitmap.Bounds(), draw.Over, nil)
			continue
		}
		raster := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
		for _, contour := range contours {
			trace(raster, origin, contour...)
		}
		raster.Draw(picture, picture.Rect, image.NewUniform(layer.fill), image.Point{})
	}
	return glyph{picture.Rect, origin, &Picture{RGBA: picture, Smooth: true}}
}
