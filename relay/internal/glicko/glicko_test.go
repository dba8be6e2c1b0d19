package glicko

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The paper rounds at each step, so its last digit is off by up to one.
func TestGlickmansWorkedExample(t *testing.T) {
	after := Rating{1500, 200, 0.06}.Update(
		Game{Rating{Value: 1400, Deviation: 30}, 1, 1},
		Game{Rating{Value: 1550, Deviation: 100}, 0, 1},
		Game{Rating{Value: 1700, Deviation: 300}, 0, 1})
	assert.InDelta(t, 1464.06, after.Value, 0.01)
	assert.InDelta(t, 151.52, after.Deviation, 0.01)
	assert.InDelta(t, 0.05999, after.Volatility, 0.00001)
}

func TestDeviationGrowsWhileIdleUpToANewPlayers(t *testing.T) {
	settled := Rating{1800, 60, 0.06}
	assert.InDelta(t, 60.9, settled.Update().Deviation, 0.01)
	assert.InDelta(t, 110, settled.Idle(settled.PeriodsUntil(110)).Deviation, 1e-9)
	assert.Equal(t, Rating{1800, 350, 0.06}, settled.Idle(1e6))
	assert.Equal(t, settled, settled.Idle(-1))
}

func TestTwoHalfGamesCountAsOne(t *testing.T) {
	half := Game{Unrated(), 1, 0.5}
	assert.InDelta(t, Unrated().Update(Game{Unrated(), 1, 1}).Value, Unrated().Update(half, half).Value, 1e-9)
}

func TestAWinNeverLowersARatingAndALossNeverRaisesIt(t *testing.T) {
	rating := rapid.Custom(func(t *rapid.T) Rating {
		return Rating{rapid.Float64Range(-2000, 6000).Draw(t, "value"), rapid.Float64Range(20, 350).Draw(t, "deviation"), rapid.Float64Range(0.01, 0.1).Draw(t, "volatility")}
	})
	rapid.Check(t, func(t *rapid.T) {
		player, opponent, weight := rating.Draw(t, "player"), rating.Draw(t, "opponent"), rapid.Float64Range(0.05, 1).Draw(t, "weight")
		won, lost := player.Update(Game{opponent, 1, weight}), player.Update(Game{opponent, 0, weight})
		require.GreaterOrEqual(t, won.Value, player.Value)
		require.LessOrEqual(t, lost.Value, player.Value)
		require.False(t, math.IsNaN(won.Deviation+lost.Deviation+won.Volatility+lost.Volatility))
	})
}
