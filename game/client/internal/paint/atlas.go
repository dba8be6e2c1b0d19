package paint

import (
	"fmt"
	"image"
	"math"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// AtlasSize is the atlas's width and height in pixels.
const AtlasSize = 2048

const (
	// Larger text is magnified, so that a screenful always fits the atlas.
	maxGlyphPixels = 400
	// Glyphs are drawn at this many offsets within a pixel, which keeps small text evenly spaced.
	phases = 3
	// Outlines are loaded at this size, and scaled from there.
	outlinePixels = 1024
	// maxFrameWait is enough to shape a word in a font that has been read, so that typing does not flicker.
	maxFrameWait = 2 * time.Millisecond
)

// Face is a typeface.
type Face uint8

// The faces.
const (
	Body Face = iota
	Display
)

// Atlas holds the glyphs in use, each drawn at the size in pixels that it is shown at. What the built-in
// typefaces lack comes from the system's fonts, a word at a time.
type Atlas struct {
	// Mask is the glyphs' coverage.
	Mask *image.Alpha

	fonts [2]*sfnt.Font
	// own are the theme's fonts, which come before the built-in ones.
	own      [2]*Font
	buffer   sfnt.Buffer
	raster   vector.Rasterizer
	glyphs   map[glyphKey]glyph
	advances map[glyphKey]float64

	system    systemFonts
	words     map[wordKey]glyph
	lines     map[lineKey]*line
	plainLine line
	// waited is how long this frame has waited for the system's fonts.
	waited    time.Duration
	limitWait bool

	// pen is where the next glyph goes, on a shelf that ends at the height of shelf.
	pen     image.Point
	shelf   int
	full    bool
	changed image.Rectangle
}

type glyphKey struct {
	char                 rune
	face                 Face
	pixels, phase, swell int16 // swell is in quarters of a pixel
}

type wordKey struct {
	word          word
	pixels, swell int16
}

// glyph is a place in the atlas, or in picture if it has colours of its own, and the offset of its corner from the pen.
type glyph struct {
	image.Rectangle
	offset  Vec
	picture *Picture
}

// NewAtlas returns an empty atlas.
func NewAtlas() (*Atlas, error) {
	a := &Atlas{
		Mask:   image.NewAlpha(image.Rect(0, 0, AtlasSize, AtlasSize)),
		glyphs: map[glyphKey]glyph{}, advances: map[glyphKey]float64{},
		words: map[wordKey]glyph{}, lines: map[lineKey]*line{},
	}
	for face, data := range [...][]byte{Body: gomedium.TTF, Display: gobolditalic.TTF} {
		var err error
		if a.fonts[face], err = sfnt.Parse(data); err != nil {
			return nil, fmt.Errorf("reading the built-in typeface: %w", err)
		}
	}
	return a, nil
}

// LimitWait keeps the system's fonts from holding up a frame: a word is left out of the pictures until its font
// has been found and read. Recycle marks the start of each frame.
func (a *Atlas) LimitWait() { a.limitWait = true }

// Recycle empties the atlas if it has run out of room. Call it between pictures.
func (a *Atlas) Recycle() {
	a.waited = 0
	if a.full || len(a.words) > maxCached {
		clear(a.words)
		clear(a.Mask.Pix)
		clear(a.glyphs)
		clear(a.advances)
		a.pen = image.Point{}
		a.shelf = 0
		a.full = false
		a.changed = a.Mask.Rect
	}
}

// TakeChanged returns the part of Mask that has changed since the last call.
func (a *Atlas) TakeChanged() image.Rectangle {
	changed := a.changed
	a.changed = image.Rectangle{}
	return changed
}

// index gives the font's placeholder for a character that it lacks.
func (a *Atlas) index(face Face, char rune) sfnt.GlyphIndex {
	index, _ := a.fonts[face].GlyphIndex(&a.buffer, char)
	return index
}

// advance returns a character's width at size 1.
func (a *Atlas) advance(face Face, char rune) float64 {
	if own := a.own[face].character(char); own != nil {
		return own.advance
	}
	key := glyphKey{char: char, face: face}
	width, known := a.advances[key]
	if !known {
		units, _ := a.fonts[face].GlyphAdvance(&a.buffer, a.index(face, char), fixed.I(outlinePixels), font.HintingNone)
		width = float64(units) / 64 / outlinePixels
		a.advances[key] = width
	}
	return width
}

func (a *Atlas) glyph(key glyphKey) glyph {
	g, known := a.glyphs[key]
	if !known {
		g = a.add(a.contours(key), float64(key.swell)/4)
		a.glyphs[key] = g
	}
	return g
}

func (a *Atlas) wordGlyph(key wordKey, shaped *shapedWord) glyph {
	g, known := a.words[key]
	if !known {
		g = a.drawWord(key, shaped)
		a.words[key] = g
	}
	return g
}

func (a *Atlas) segments(face Face, char rune) sfnt.Segments {
	if own := a.own[face].character(char); own != nil {
		return own.segments
	}
	segments, _ := a.fonts[face].LoadGlyph(&a.buffer, a.index(face, char), fixed.I(outlinePixels), nil)
	return segments
}

// has reports whether the theme's font or the built-in one has a character.
func (a *Atlas) has(face Face, char rune) bool {
	return a.own[face].character(char) != nil || a.index(face, char) != 0
}

func (a *Atlas) contours(key glyphKey) (contours [][]Vec) {
	space := Along(Vec{X: float64(key.phase) / phases}, Vec{X: float64(key.pixels) / 64 / outlinePixels})
	at := func(p fixed.Point26_6) Vec { return space.Place(Vec{float64(p.X), float64(p.Y)}) }
	for _, segment := range a.segments(key.face, key.char) {
		if segment.Op == sfnt.SegmentOpMoveTo || len(contours) == 0 {
			contours = append(contours, nil)
		}
		points := &contours[len(contours)-1]
		to := at(segment.Args[0])
		switch last := len(*points) - 1; {
		case last < 0:
		case segment.Op == sfnt.SegmentOpQuadTo:
			control := to
			to = at(segment.Args[1])
			*points = appendCurve(*points, (*points)[last], control, to, 4)
		case segment.Op == sfnt.SegmentOpCubeTo: // two quadratic curves are near enough
			from, first, second := (*points)[last], to, at(segment.Args[1])
			to = at(segment.Args[2])
			first, second = from.Mix(first, 0.75), to.Mix(second, 0.75)
			middle := first.Mix(second, 0.5)
			*points = appendCurve(append(appendCurve(*points, from, first, middle, 4), middle), middle, second, to, 4)
		}
		*points = append(*points, to)
	}
	return contours
}

// enclose returns the pixels that contours touch, and a margin around them.
func enclose(contours [][]Vec, margin int) (bounds image.Rectangle) {
	for _, contour := range contours {
		for _, p := range contour {
			x, y := int(math.Floor(p.X)), int(math.Floor(p.Y))
			bounds = bounds.Union(image.Rect(x-margin, y-margin, x+margin+1, y+margin+1))
		}
	}
	return bounds
}

// add draws contours, grown by swell pixels on every side, in a free part of the atlas.
func (a *Atlas) add(contours [][]Vec, swell float64) glyph {
	bounds := enclose(contours, int(swell)+3)
	g := glyph{Rectangle: a.reserve(bounds.Size()), offset: Vec{float64(bounds.Min.X), float64(bounds.Min.Y)}}
	if g.Empty() {
		return glyph{}
	}
	a.raster.Reset(g.Dx(), g.Dy())
	for _, contour := range contours {
		trace(&a.raster, g.offset, contour...)
	}
	a.raster.Draw(a.Mask, g.Rectangle, image.Opaque, image.Point{})
	if swell > 0 {
		a.raster.Reset(g.Dx(), g.Dy())
		for _, contour := range contours {
			a.traceEdge(g.offset, contour, swell)
		}
		a.raster.Draw(a.Mask, g.Rectangle, image.Opaque, image.Point{})
	}
	a.changed = a.changed.Union(g.Rectangle)
	return g
}

// traceEdge lays a capsule along each edge. All wind the same way, so that overlaps do not cancel.
func (a *Atlas) traceEdge(origin Vec, contour []Vec, radius float64) {
	const half = 5
	for i := 1; i < len(contour); i++ {
		var capsule [2 * half]Vec
		side := Along(Vec{}, contour[i].Sub(contour[i-1]).Unit().Mul(radius))
		for k := range half {
			d := side.Turn(Heading(180*float64(k)/(half-1) - 90))
			capsule[k] = contour[i].Add(d)
			capsule[half+k] = contour[i-1].Sub(d)
		}
		trace(&a.raster, origin, capsule[:]...)
	}
}

func trace(raster *vector.Rasterizer, origin Vec, points ...Vec) {
	raster.MoveTo(float32(points[0].X-origin.X), float32(points[0].Y-origin.Y))
	for _, p := range points[1:] {
		raster.LineTo(float32(p.X-origin.X), float32(p.Y-origin.Y))
	}
	raster.ClosePath()
}

func (a *Atlas) reserve(size image.Point) image.Rectangle {
	if size.X > AtlasSize || size.Y > AtlasSize { // emptying the atlas would not help
		return image.Rectangle{}
	}
	if a.pen.X+size.X > AtlasSize {
		a.pen = image.Pt(0, a.shelf)
	}
	place := image.Rectangle{a.pen, a.pen.Add(size)}
	if !place.In(a.Mask.Rect) {
		a.full = true
		return image.Rectangle{}
	}
	a.pen.X = place.Max.X
	a.shelf = max(a.shelf, place.Max.Y)
	return place
}
