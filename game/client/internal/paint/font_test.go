package paint

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gomono"
)

func TestAThemesFontIsUsedUntilTheThemeChanges(t *testing.T) {
	mono, err := ParseFont(gomono.TTF)
	require.NoError(t, err)
	atlas, err := NewAtlas()
	require.NoError(t, err)
	c, style := NewCanvas(atlas), &Style{Size: 20, Colour: White()}
	draw := func(theme *Theme) []byte {
		picture := image.NewRGBA(image.Rect(0, 0, 80, 30))
		c.Clear()
		c.SetTheme(theme)
		c.Text(style, V(2, 22), "iWé")
		c.Render(picture)
		return picture.Pix
	}
	builtIn := draw(new(Theme))
	assert.NotEqual(t, builtIn, draw(&Theme{Fonts: [2]*Font{Body: mono}}))
	assert.InDelta(t, c.Width(style, "WWW"), c.Width(style, "iii"), 0)
	assert.Equal(t, builtIn, draw(new(Theme)))
}
