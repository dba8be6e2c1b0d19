package paint

import (
	"image"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testCanvas(t *testing.T) *Canvas {
	t.Helper()
	atlas, err := NewAtlas()
	require.NoError(t, err)
	return NewCanvas(atlas)
}

// inked renders onto black and returns how many pixels' worth of white there is.
func inked(c *Canvas) (pixels float64) {
	picture := image.NewRGBA(image.Rect(0, 0, 200, 200))
	c.Render(picture)
	for i := 0; i < len(picture.Pix); i += 4 {
		pixels += float64(picture.Pix[i]) / 255
	}
	return pixels
}

func TestAShapeIsCoveredExactlyOnceEitherWayRound(t *testing.T) {
	comb := []Vec{{10, 10}, {110, 10}, {110, 90}, {90, 90}, {90, 30}, {70, 30}, {70, 90}, {50, 90}, {50, 30}, {30, 30}, {30, 90}, {10, 90}}
	for _, space := range []Space{Scaled(V(0.3, 0.7), 1, 1), Scaled(V(150, 0), -1, 1), Along(V(60, 0), Heading(30))} {
		c := testCanvas(t)
		c.Space = space
		c.Fill(White().Fade(0.4), comb...) // translucent, so that an overlap would count twice
		assert.InEpsilon(t, 0.4*5600, inked(c), 0.005)
	}
}

func TestALineHasTheWeightOfItsWidth(t *testing.T) {
	for _, width := range []float64{0.3, 1, 1.5, 2, 7} {
		c := testCanvas(t)
		c.Line(White(), width, V(20, 20), V(140, 180))
		assert.InEpsilon(t, 200*width, inked(c), 0.03, width)
	}
}

func TestCurvesAreRound(t *testing.T) {
	c := testCanvas(t)
	c.Oval(White(), V(100, 100), V(80, 50))
	assert.InEpsilon(t, math.Pi*80*50, inked(c), 0.01)
	c.Clear()
	c.Fill(White(), Path{{Vec: V(0, 0)}, {V(60, 180), true}, {Vec: V(120, 0)}}.Flatten(nil, true, 1)...)
	assert.InEpsilon(t, 2.0/3*120*90, inked(c), 0.01, "the area under a parabola")
}

func TestShapesWithNoAreaDrawNothing(t *testing.T) {
	c := testCanvas(t)
	c.Fill(White())
	c.Fill(White(), V(5, 5), V(5, 5), V(5, 5))
	c.Line(White(), 3, V(5, 5), V(5, 5))
	c.Cel(&Cel{Lit: White()}, []Vec{{1, 1}, {9, 9}})
	assert.Empty(t, c.Batches())
}

func TestWrappedTextFitsAndLosesNothing(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 20}
	text := "cannot reach the relay\nat " + strings.Repeat("é", 60) + " today"
	lines := c.Wrap(style, text, 200, 20)
	for _, line := range lines {
		assert.LessOrEqual(t, c.Width(style, line), 200.0, line)
	}
	assert.Equal(t, strings.Join(strings.Fields(text), ""), strings.ReplaceAll(strings.Join(lines, ""), " ", ""))
	short := c.Wrap(style, text, 200, 2)
	require.Len(t, short, 2)
	assert.True(t, strings.HasSuffix(short[1], "…"))
}

func TestTextComesBackAfterTheAtlasFills(t *testing.T) {
	c, style := testCanvas(t), &Style{Size: 150, Colour: White()}
	c.Text(style, V(10, 170), "K")
	want := inked(c)
	require.Positive(t, want)
	for size := 300.0; !c.atlas.full; size++ {
		c.Text(&Style{Size: size}, Vec{}, "MW")
	}
	c.atlas.Recycle()
	c.Clear()
	c.Text(style, V(10, 170), "K")
	assert.InDelta(t, want, inked(c), 0.001)
}
