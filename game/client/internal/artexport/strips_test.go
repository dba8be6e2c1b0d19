package artexport

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/roster"
)

func TestAStripShowsEveryPhaseOfItsMove(t *testing.T) {
	for want, move := range map[[stripCells]int32]roster.Move{
		{2, 4, 7, 9, 10, 13, 17, 21, 24, 28}: {Frames: 32, Active: roster.Span{First: 10, Last: 13}},
		{1}:                                  {Frames: 1, Active: roster.Span{First: 1, Last: 1}},
		{1, 2, 3}:                            {Frames: 3},
	} {
		var got [stripCells]int32
		copy(got[:], stripFrames(&move))
		assert.Equal(t, want, got)
	}
}

func TestASheetHasOneStripForEachMatchOfItsPatterns(t *testing.T) {
	content, err := roster.Load(assets.Classic())
	require.NoError(t, err)
	match, err := content.Match("ash", "ash", "harbour")
	require.NoError(t, err)
	library, err := art.Load(assets.Classic())
	require.NoError(t, err)
	// A throw has a second strip for when it catches, and a super one for its freeze.
	sheet, err := DrawStrips(library.Fighter("ash"), match.Fighters[0], []string{" THROW", "in*", "intro"})
	require.NoError(t, err)
	assert.Equal(t, 5*cellHeight, sheet.Rect.Dy())
	_, err = DrawStrips(library.Fighter("ash"), match.Fighters[0], []string{"trhow"})
	assert.ErrorContains(t, err, `did you mean "throw"?`)
}
