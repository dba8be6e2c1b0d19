package paint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const (
	maxGlyphSegments = 1024
	// maxGlyphBytes is how much of its file one character may read. Characters can be made of each other, so a
	// small file could otherwise unfold into a huge outline.
	maxGlyphBytes = 16 << 10
	// maxGlyphReach is how far a character may extend from the pen: three times the font's size.
	maxGlyphReach = 3 * 64 * outlinePixels
)

// Font is a game's own typeface. All of it is read and checked at once, so drawing never touches the file.
type Font struct{ characters map[rune]*character }

// character is an outline at outlinePixels, and its width at size 1.
type character struct {
	segments sfnt.Segments
	advance  float64
}

// meteredReader fails once it has given out a number of bytes.
type meteredReader struct {
	file *bytes.Reader
	left int
}

func (r *meteredReader) ReadAt(into []byte, offset int64) (int, error) {
	r.left -= len(into) + 1
	if r.left < 0 {
		return 0, errors.New("it is too complex")
	}
	return r.file.ReadAt(into, offset)
}

// ParseFont reads a TrueType or OpenType file. It takes the Latin, Greek and Cyrillic letters and punctuation,
// which need no shaping.
func ParseFont(data []byte) (parsed *Font, err error) {
	defer func() {
		if recover() != nil { // sfnt trusts some of a file's offsets
			parsed, err = nil, errors.New("it is damaged")
		}
	}()
	reader := &meteredReader{bytes.NewReader(data), 4 * len(data)}
	file, err := sfnt.ParseReaderAt(reader)
	if err != nil {
		return nil, err
	}
	parsed = &Font{map[rune]*character{}}
	var buffer sfnt.Buffer
	for _, block := range [...][2]rune{{0x20, 0x24f}, {0x370, 0x52f}, {0x1e00, 0x1eff}, {0x2010, 0x2027}} {
		for char := block[0]; char <= block[1]; char++ {
			reader.left = maxGlyphBytes
			if parsed.characters[char], err = readCharacter(file, &buffer, char); err != nil {
				return nil, fmt.Errorf("character %U: %w", char, err)
			}
		}
	}
	return parsed, nil
}

// readCharacter returns nil for one that the font lacks.
func readCharacter(file *sfnt.Font, buffer *sfnt.Buffer, char rune) (*character, error) {
	index, err := file.GlyphIndex(buffer, char)
	if err != nil || index == 0 {
		return nil, err
	}
	advance, err := file.GlyphAdvance(buffer, index, fixed.I(outlinePixels), font.HintingNone)
	if err != nil {
		return nil, err
	}
	segments, err := file.LoadGlyph(buffer, index, fixed.I(outlinePixels), nil)
	if err != nil {
		return nil, err
	}
	if len(segments) > maxGlyphSegments {
		return nil, fmt.Errorf("it has more than %d lines and curves", maxGlyphSegments)
	}
	bounds := segments.Bounds()
	if advance < 0 || max(advance, bounds.Max.X, bounds.Max.Y) > maxGlyphReach || min(bounds.Min.X, bounds.Min.Y) < -maxGlyphReach {
		return nil, errors.New("it is more than three times the font's size")
	}
	return &character{slices.Clone(segments), float64(advance) / 64 / outlinePixels}, nil
}

// character returns nil if there is no font, or it lacks char.
func (f *Font) character(char rune) *character {
	if f == nil {
		return nil
	}
	return f.characters[char]
}
