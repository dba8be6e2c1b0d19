//go:build system && !js

package paint

import (
	"image"
	"os"
	"testing"

	"github.com/go-text/typesetting/fontscan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesInEveryScriptHaveNoMissingGlyph(t *testing.T) {
	c := testCanvas(t)
	missing := func(face Face, name string) (count int) {
		for _, s := range c.atlas.line(&Style{Face: face}, name).logical {
			shaped := c.atlas.shaped(s.word)
			require.NotZero(t, len(shaped.contours)+len(shaped.colour), name)
			count += shaped.missing
		}
		return count
	}
	for _, face := range []Face{Body, Display} {
		for _, name := range []string{"やすい", "김철수", "张伟", "محمد", "שלום", "Việt", "VIỆT", "🥊🔥", "❤️"} {
			assert.Zero(t, missing(face, name), "%s; make test-system installs the fonts", name)
		}
	}
	assert.Equal(t, 1, missing(Body, "\U0010fffd"), "no font has this")
}

func TestLettersAreShapedByTheirNeighbours(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 20}
	assert.Less(t, c.Width(style, "ببب"), 0.8*3*c.Width(style, "ب"), "Arabic letters join")
	assert.InDelta(t, c.Width(style, "👩"), c.Width(style, "👨‍👩‍👧"), 0.01, "a family is one emoji")
	assert.InDelta(t, c.Width(style, "Việt"), c.Width(style, "Vie\u0323\u0302t"), 0.01, "marks take no room")
}

// redPixels counts those of a heart that is drawn in white text.
func redPixels(c *Canvas) (count int) {
	c.Text(&Style{Size: 100, Colour: White()}, V(20, 140), "❤️")
	picture := image.NewRGBA(image.Rect(0, 0, 200, 200))
	c.Render(picture)
	for i := 0; i < len(picture.Pix); i += 4 {
		if picture.Pix[i] > 180 && picture.Pix[i+1] < 100 {
			count++
		}
	}
	return count
}

func TestEmojiKeepTheirColours(t *testing.T) {
	assert.Greater(t, redPixels(testCanvas(t)), 3000, "from bitmaps")

	// Firefox brings a font of coloured outlines, the kind that Windows has.
	file, err := os.Open("/usr/lib/firefox-esr/fonts/TwemojiMozilla.ttf")
	require.NoError(t, err, "make test-system installs Firefox")
	t.Cleanup(func() { _ = file.Close() })
	c := testCanvas(t)
	c.atlas.system.fonts = fontscan.NewFontMap(nil)
	require.NoError(t, c.atlas.system.fonts.AddFont(file, "outlines", "Segoe UI Emoji"))
	assert.Greater(t, redPixels(c), 3000, "from outlines")
}
