package fight_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

var randomGames = flag.Uint64("games", 24, "how many seeds of random format 2 data to play")

func TestRandomDataFavoursNoSideStaysInRangeAndEnds(t *testing.T) {
	var frames, hits int
	for seed := range *randomGames {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := randomMatch(t, seed)
			end := playMirrored(t, m, seed)
			frames, hits = frames+int(end.Frame), hits+end.Hits()
			playFlipped(t, m, seed)
			playLevel(t, &roster.Match{System: m.System, Stage: m.Stage, Fighters: [2]*roster.Fighter{m.Fighters[0], m.Fighters[0]}}, seed)
		})
	}
	t.Logf("%d frames, %d hits", frames, hits)
	assert.Greater(t, hits, frames/200, "too little happens for this test to mean much")
}

func TestRandomDataPlaysTheSameFromAReplaysCopyAndAllocatesNothing(t *testing.T) {
	for seed := range *randomGames / 8 {
		m := randomMatch(t, seed)
		decoded, err := roster.DecodeMatch(m.Encode())
		require.NoError(t, err)
		assert.Equal(t, m.Parts(), decoded.Parts())
		s, players := fight.New(m), newMashers(m, seed)
		inputs := make([][2]fight.Input, 1000)
		for frame := range inputs {
			inputs[frame] = mash(&players, &s)
			s.Step(m, inputs[frame])
		}
		var again fight.State
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			again = fight.New(decoded)
			for _, in := range inputs {
				again.Step(decoded, in)
			}
		}))
		assert.Equal(t, s, again)
	}
}

func TestRandomDataCrashesNoBotAndNoMeasurement(t *testing.T) {
	for seed := range *randomGames / 8 {
		exercise(t, randomMatch(t, seed), 2*seed)
	}
}
