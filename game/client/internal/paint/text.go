package paint

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Alignments: the share of a text's width that lies left of its place.
const (
	Left   = 0.0
	Centre = 0.5
	Right  = 1.0
)

// Style is how text looks. Lengths are in the canvas's Space, but text is always upright.
type Style struct {
	Face        Face
	Size, Align float64
	// Colour fades into Foot toward the baseline, if Foot is set.
	Colour, Foot Colour
	// Weight thickens the letters and Spacing parts them. Outline is the width of an edge of Ink.
	// All three are shares of Size.
	Weight, Spacing, Outline float64
	Ink                      Colour
	// Swell magnifies by 1+Swell without drawing new glyphs, for text that is animated.
	Swell float64
}

// Width returns how wide a line of text is.
func (c *Canvas) Width(style *Style, text string) (width float64) {
	for _, char := range text {
		width += c.pitch(style, char)
	}
	return width
}

func (c *Canvas) pitch(style *Style, char rune) float64 {
	return (c.atlas.advance(style.Face, char) + style.Spacing + 2*style.Weight) * style.Size
}

// Text draws one line with its baseline through at.
func (c *Canvas) Text(style *Style, at Vec, text string) {
	if style.Outline > 0 {
		c.letters(style, at, text, style.Weight+style.Outline, style.Ink, style.Ink)
	}
	foot := style.Foot
	if foot == (Colour{}) {
		foot = style.Colour
	}
	c.letters(style, at, text, style.Weight, style.Colour, foot)
}

func (c *Canvas) letters(style *Style, at Vec, text string, swell float64, top, foot Colour) {
	scale := c.Space.Scale() * (1 + style.Swell)
	pixels := Clamp(math.Round(style.Size*c.Space.Scale()), 1, maxGlyphPixels)
	zoom := style.Size * scale / pixels
	if style.Swell == 0 && pixels < maxGlyphPixels {
		zoom = 1
	}
	pen := c.Space.Place(at)
	pen.X -= c.Width(style, text) * scale * style.Align
	for _, char := range text {
		key := glyphKey{char: char, face: style.Face, pixels: int16(pixels), swell: int16(4 * swell * pixels)}
		whole := math.Floor(pen.X)
		part := pen.X - math.Floor(pen.X)
		if pixels < 32 {
			key.phase = int16(part * phases)
		}
		if g := c.atlas.glyph(key); !g.Empty() {
			shade := func(y float64) Colour { return foot.Mix(top, Ramp(-y, 0, 0.7*pixels)) }
			c.glyph(g, Scaled(Vec{whole, math.Round(pen.Y)}, zoom, zoom), shade)
		}
		pen.X += c.pitch(style, char) * scale
	}
}

func (c *Canvas) glyph(g glyph, pen Space, colourAt func(y float64) Colour) {
	base := c.begin(true)
	for _, y := range [...]int{0, g.Dy()} {
		for _, x := range [...]int{0, g.Dx()} {
			local := g.offset.Add(Vec{float64(x), float64(y)})
			p := pen.Place(local)
			c.batch.Vertices = append(c.batch.Vertices,
				Vertex{float32(p.X), float32(p.Y), float32(g.Min.X + x), float32(g.Min.Y + y), colourAt(local.Y)})
		}
	}
	c.triangleStrip(base, base+2, 2)
}

// fitting returns the length in bytes of as much of text as fits in width.
func (c *Canvas) fitting(style *Style, text string, width float64) int {
	for i, char := range text {
		width -= c.pitch(style, char)
		if width < 0 {
			return i
		}
	}
	return len(text)
}

// Shorten returns text, cut off with an ellipsis if it is wider than width.
func (c *Canvas) Shorten(style *Style, text string, width float64) string {
	if c.fitting(style, text, width) == len(text) {
		return text
	}
	return text[:c.fitting(style, text, width-c.pitch(style, '…'))] + "…"
}

// Wrap breaks text into no more than limit lines that fit in width, between words where it can.
func (c *Canvas) Wrap(style *Style, text string, width float64, limit int) (lines []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if len(lines) == limit-1 {
			return append(lines, c.Shorten(style, strings.ReplaceAll(text, "\n", " "), width))
		}
		line, _, _ := strings.Cut(text, "\n")
		if end := c.fitting(style, line, width); end < len(line) {
			if space := strings.LastIndexByte(line[:end+1], ' '); space > 0 {
				end = space
			}
			_, first := utf8.DecodeRuneInString(line)
			line = line[:max(end, first)]
		}
		lines = append(lines, line)
		text = text[len(line):]
	}
	return lines
}
