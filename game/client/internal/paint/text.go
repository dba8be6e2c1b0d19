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
	// All three are shares of Size. Only Outline applies to the system's fonts.
	Weight, Spacing, Outline float64
	Ink                      Colour
	// Swell magnifies by 1+Swell without drawing new glyphs, for text that is animated.
	Swell float64
	// RightToLeft orders a line from the right, whatever letters it has. See [StartsRightToLeft].
	RightToLeft bool
}

// Width returns how wide a line of text is.
func (c *Canvas) Width(style *Style, text string) float64 {
	return c.lineWidth(style, c.atlas.line(style, text))
}

func (c *Canvas) lineWidth(style *Style, l *line) (width float64) {
	for i := range l.logical {
		width += c.spanWidth(style, &l.logical[i])
	}
	return width
}

func (c *Canvas) spanWidth(style *Style, s *span) float64 { return c.widthBefore(style, s, s.end) }

// widthBefore returns the width of the part of a span that comes before a byte offset in its line.
func (c *Canvas) widthBefore(style *Style, s *span, offset int) float64 {
	switch {
	case offset <= s.start:
		return 0
	case s.word.text == "":
		return c.pitch(style, s.char)
	}
	chars := utf8.RuneCountInString(s.word.text[:offset-s.start])
	if shaped := c.atlas.shaped(s.word); shaped != nil {
		return shaped.advances[min(chars, len(shaped.advances)-1)] * style.Size
	}
	const guessedAdvance = 0.7
	return guessedAdvance * float64(chars) * style.Size
}

func (c *Canvas) pitch(style *Style, char rune) float64 {
	return (c.atlas.advance(style.Face, char) + style.Spacing + 2*style.Weight) * style.Size
}

// CursorX returns how far from a line's left end the cursor is, when offset bytes come before it.
func (c *Canvas) CursorX(style *Style, text string, offset int) float64 {
	l := c.atlas.line(style, text)
	return c.cursorX(style, l, min(max(offset, 0), len(text)))
}

// cursorX puts the cursor beside the character before it, which matters where the direction changes.
func (c *Canvas) cursorX(style *Style, l *line, offset int) (x float64) {
	for i := range l.visual {
		s := &l.visual[i]
		switch holds := offset > s.start && offset <= s.end || offset == 0 && s.start == 0; {
		case holds && s.rightToLeft():
			return x + c.spanWidth(style, s) - c.widthBefore(style, s, offset)
		case holds:
			return x + c.widthBefore(style, s, offset)
		}
		x += c.spanWidth(style, s)
	}
	return x
}

// OffsetAt is the reverse of CursorX: it returns the place between two characters that is nearest to x.
func (c *Canvas) OffsetAt(style *Style, text string, x float64) (offset int) {
	l := c.atlas.line(style, text)
	nearest := math.Inf(1)
	for _, stop := range l.stops {
		if distance := math.Abs(c.cursorX(style, l, stop) - x); distance < nearest {
			nearest, offset = distance, stop
		}
	}
	return offset
}

// Text draws one line with its baseline through at.
func (c *Canvas) Text(style *Style, at Vec, text string) {
	l := c.atlas.line(style, text)
	if style.Outline > 0 {
		c.letters(style, at, l, style.Outline, style.Ink, style.Ink)
	}
	foot := style.Foot
	if foot == (Colour{}) {
		foot = style.Colour
	}
	c.letters(style, at, l, 0, style.Colour, foot)
}

func (c *Canvas) letters(style *Style, at Vec, l *line, outline float64, top, foot Colour) {
	scale := c.Space.Scale() * (1 + style.Swell)
	wanted := max(math.Round(style.Size*c.Space.Scale()), 1)
	pen := c.Space.Place(at)
	pen.X -= c.lineWidth(style, l) * scale * style.Align
	for i := range l.visual {
		s := &l.visual[i]
		g, pixels := c.spanGlyph(style, s, wanted, outline, pen.X-math.Floor(pen.X))
		zoom := style.Size * scale / pixels
		if style.Swell == 0 && pixels == wanted {
			zoom = 1
		}
		place := Scaled(Vec{math.Floor(pen.X), math.Round(pen.Y)}, zoom, zoom)
		switch {
		case g.Empty():
		case g.picture == nil:
			c.glyph(g, place, func(y float64) Colour { return foot.Mix(top, Ramp(-y, 0, 0.7*pixels)) })
		case outline == 0:
			c.glyph(g, place, func(float64) Colour { return White().Fade(float64(top.A)) })
		}
		pen.X += c.spanWidth(style, s) * scale
	}
}

// spanGlyph returns a span's picture, and the size that it has been drawn at, which is no more than wanted.
func (c *Canvas) spanGlyph(style *Style, s *span, wanted, outline, withinPixel float64) (g glyph, pixels float64) {
	pixels = min(wanted, maxGlyphPixels)
	if s.word.text == "" {
		key := glyphKey{char: s.char, face: style.Face, pixels: int16(pixels), swell: int16(4 * (style.Weight + outline) * pixels)}
		if pixels < 32 {
			key.phase = int16(withinPixel * phases)
		}
		return c.atlas.glyph(key), pixels
	}
	shaped := c.atlas.shaped(s.word)
	if shaped == nil {
		return glyph{}, pixels
	}
	const maxWordPixels = AtlasSize / 3
	pixels = max(min(pixels, math.Floor(maxWordPixels/shaped.advances[len(shaped.advances)-1])), 1)
	// Weight is left out, since it would fill in the strokes of a Chinese character.
	return c.atlas.wordGlyph(wordKey{s.word, int16(pixels), int16(4 * outline * pixels)}, shaped), pixels
}

func (c *Canvas) glyph(g glyph, pen Space, colourAt func(y float64) Colour) {
	base := c.beginWith(g.picture == nil, g.picture)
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
	l := c.atlas.line(style, text)
	spans := l.logical
	for i, stop := range l.stops[1:] {
		for spans[0].end < stop {
			width -= c.spanWidth(style, &spans[0])
			spans = spans[1:]
		}
		if c.widthBefore(style, &spans[0], stop) > width {
			return l.stops[i]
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
			first := c.atlas.line(style, line).stops[1]
			line = line[:max(end, first)]
		}
		lines = append(lines, line)
		text = text[len(line):]
	}
	return lines
}
