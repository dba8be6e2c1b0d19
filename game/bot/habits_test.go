package bot_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/game/spar"
	"github.com/backstep/backstep/rollback/fixed"
)

var backAndSpecial = pad.Script{{Frames: 2, Input: fight.Left | fight.Special}, {Frames: 4, Input: fight.Left}}

// A person's taps are uneven, so a bot must learn the habit and not the period.
func TestHardAnswersBackAndSpecialInAnyRhythm(t *testing.T) {
	random, uneven := fixed.NewRand(1), pad.Script{}
	for range 500 {
		uneven = append(uneven, backAndSpecial[0], pad.Run{Frames: 3 + random.IntN(12), Input: fight.Left})
	}
	content, won, played := builtin(t), 0, 0
	for i, pair := range pairs(content) {
		loop := [...]pad.Script{backAndSpecial, uneven}[i%2]
		won += challenge(t, content, pair, spar.Loop(loop), bot.Hard, 1, uint64(i)).Wins[0]
		played++
	}
	assert.LessOrEqual(t, won, played/10)
}

func TestHardAnswersALoopThatGivesManyDifferentMoves(t *testing.T) {
	content := builtin(t)
	loop, err := pad.Parse("loop", []byte("14 8L\n2 5M\n1 6S\n5 8H"), content.System())
	require.NoError(t, err)
	assert.LessOrEqual(t, challenge(t, content, [2]string{"zinc", "yarrow"}, spar.Loop(loop), bot.Hard, 15, 1).Wins[0], 3)
}

func TestHardDoesNotBlockProjectilesUntilItLoses(t *testing.T) {
	content := builtin(t)
	loop, err := pad.Parse("loop", []byte("2 5S\n6 3"), content.System())
	require.NoError(t, err)
	assert.LessOrEqual(t, challenge(t, content, [2]string{"wren", "wren"}, spar.Loop(loop), bot.Hard, 15, 1).Wins[0], 3)
}

func TestHardSoonNoticesASlowLoopByItsRhythm(t *testing.T) {
	content := builtin(t)
	loop, err := pad.Parse("loop", []byte("55 1\n2 7MH\n7 5L"), content.System())
	require.NoError(t, err)
	assert.LessOrEqual(t, challenge(t, content, [2]string{"wren", "zinc"}, spar.Loop(loop), bot.Hard, 60, 5).Wins[0], 3)
}

// habitualFight returns the states that a Hard bot on side 2 was shown by a loop, and its inputs.
func habitualFight(tb testing.TB) (m *roster.Match, states []fight.State, inputs []fight.Input) {
	tb.Helper()
	m, err := builtin(tb).Match("ash", "ash", "harbour")
	require.NoError(tb, err)
	loop, player := spar.Loop(backAndSpecial)(m, 1, 0), bot.New(m, 2, bot.Hard, 1)
	for s := fight.New(m); s.Phase <= fight.Fighting; {
		states, inputs = append(states, s), append(inputs, player.Input(&s))
		s.Step(m, [2]fight.Input{loop(&s), inputs[len(inputs)-1]})
	}
	return m, states, inputs
}

// firstDifference shows the states to a new bot, and returns the first frame on which it has another input.
func firstDifference(m *roster.Match, states []fight.State, inputs []fight.Input) int {
	player := bot.New(m, 2, bot.Hard, 1)
	for frame := range states {
		if player.Input(&states[frame]) != inputs[frame] {
			return frame
		}
	}
	return len(states)
}

func TestABotThatHasLearntAHabitReactsNoFaster(t *testing.T) {
	m, states, inputs := habitualFight(t)
	fastest := len(states)
	for change := len(states) / 2; change < len(states)-60; change += 23 {
		altered := slices.Clone(states)
		for frame := change; frame < len(altered); frame++ {
			them := &altered[frame].Fighters[0]
			them.Action, them.Move, them.Position.Y, them.Velocity.Y = fight.Jump, roster.NoMove, 170*fixed.One, 12*fixed.One
		}
		fastest = min(fastest, firstDifference(m, altered, inputs)-change)
	}
	assert.GreaterOrEqual(t, fastest, 15)
	assert.Less(t, fastest, 30, "it does notice")
}

func TestABotNeverReadsTheOpponentsInputs(t *testing.T) {
	m, states, inputs := habitualFight(t)
	for i := range states {
		states[i].Fighters[0].Pad, states[i].Fighters[0].Buffer = fight.Pad{}, roster.Set{}
	}
	assert.Equal(t, len(states), firstDifference(m, states, inputs))
}

// BenchmarkAnsweringAHabit is the mean time for one input in a round against a loop.
func BenchmarkAnsweringAHabit(b *testing.B) {
	m, states, inputs := habitualFight(b)
	for b.Loop() {
		firstDifference(m, states, inputs)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(states)), "ns/frame")
}
