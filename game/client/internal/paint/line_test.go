//go:build !js

package paint

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The tests in this file hold whichever fonts are installed.

func TestWordsAreOrderedAsTheirReadersExpect(t *testing.T) {
	atlas := testCanvas(t).atlas
	for text, want := range map[string]string{
		"محمد wins":           "[محمد] wins",
		"beat محمد علي today": "beat [علي] [محمد] today",
		"محمد 12 wins":        "12 [محمد] wins",
		"محمد عبد الله won":   "[الله] [عبد] [محمد] won",
		"against محمد علي":    "against [علي] [محمد]",
		"مرحبا كيف!":          "[كيف!] [مرحبا]",
		"Việt wins":           "(Việt) wins",
		"chơi hay lắm":        "(chơi) (hay) (lắm)",
		"Việt やす":             "(Việt) (や)(す)",
		"gg👍🏽👨‍👩‍👧":           "gg(👍🏽)(👨‍👩‍👧)",
	} {
		assert.Equal(t, want, describeOrder(atlas.line(&Style{Face: Body}, text)))
	}
}

func TestAPlayersLineRunsInTheDirectionOfItsFirstLetter(t *testing.T) {
	atlas := testCanvas(t).atlas
	for text, want := range map[string]string{
		"مرحبا Ash كيف!":    "[كيف!] Ash [مرحبا]",
		"1 مرحبا good game": "good game [مرحبا] 1",
		"hi مرحبا كيف":      "hi [كيف] [مرحبا]",
	} {
		assert.Equal(t, want, describeOrder(atlas.line(&Style{Face: Body, RightToLeft: StartsRightToLeft(text)}, text)))
	}
}

// describeOrder spells a line from left to right, with the system's words in brackets: square ones if they run from the right.
func describeOrder(l *line) string {
	var got strings.Builder
	for _, s := range l.visual {
		switch {
		case s.word.rightToLeft:
			got.WriteString("[" + s.word.text + "]")
		case s.word.text != "":
			got.WriteString("(" + s.word.text + ")")
		default:
			got.WriteRune(s.char)
		}
	}
	return got.String()
}

func TestTheCursorMovesInTheDirectionOfTheText(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 20}
	for text, direction := range map[string]float64{"Ash wins": 1, "aやすいb": 1, "محمد علي": -1} {
		assert.InDelta(t, direction*c.Width(style, text), c.CursorX(style, text, len(text))-c.CursorX(style, text, 0), 1e-9, text)
		for offset, char := range text {
			x := c.CursorX(style, text, offset)
			assert.Positive(t, direction*(c.CursorX(style, text, offset+utf8.RuneLen(char))-x), "%s at %d", text, offset)
			assert.Equal(t, offset, c.OffsetAt(style, text, x+0.5))
		}
	}
}

func TestTextIsNeverCutWithinWhatAReaderTakesForOneCharacter(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 20}
	for _, character := range []string{"👍🏽", "e\u0323\u0302", "🇯🇵"} {
		for _, line := range c.Wrap(style, strings.Repeat(character, 20), 70, 30) {
			assert.Empty(t, strings.ReplaceAll(line, character, ""))
		}
	}
}

func TestAFrameDoesNotWaitForTheSystemsFonts(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 40, Colour: White()}
	c.atlas.LimitWait()
	c.Text(style, V(10, 100), "A")
	latinOnly := inked(c)

	c.atlas.system.mu.Lock() // as while the fonts are being found
	c.Clear()
	c.Text(style, V(10, 100), "A や")
	assert.InDelta(t, latinOnly, inked(c), 0.001)
	c.atlas.system.mu.Unlock()

	<-c.atlas.system.start(word{text: "や"}).done
	c.Clear()
	c.Text(style, V(10, 100), "A や")
	assert.Greater(t, inked(c), latinOnly)
}

func TestAnyBytesCanBeMeasuredAndDrawn(t *testing.T) {
	c, style := testCanvas(t), &Style{Face: Display, Size: 12, Outline: 0.1}
	parts := []string{"a", " ", "1", "(", "م", "ש", "\u0301", "\u200d", "\u202e", "\u2067", "\u2029", "\n", "\xff", "\x00", "क्", "👍", "\ufe0f", "\U0010ffff"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")
		style.RightToLeft = rapid.Bool().Draw(t, "right to left")
		c.atlas.Recycle()
		c.Clear()
		c.Text(style, Vec{}, text)
		c.Wrap(style, text, 30, 4)
		x := c.CursorX(style, text, rapid.IntRange(-1, len(text)+1).Draw(t, "offset"))
		require.True(t, x > -0.001 && x < c.Width(style, text)+0.001, x)
	})
}
