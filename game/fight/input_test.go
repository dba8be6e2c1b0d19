package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
)

// expectMoves checks what side 1 does for each script, with the opponent out of reach.
func expectMoves(t *testing.T, cases map[string][]string) {
	t.Helper()
	for inputs, want := range cases {
		assert.Equal(t, want, newFixture(t, 500).play(inputs, "").settle().moves[0], inputs)
	}
}

func TestEachStepOfAMotionHasElevenFrames(t *testing.T) {
	expectMoves(t, map[string][]string{
		"2*60 3*11 6*10 6L": {"fireball"},
		"2 3*12 6L":         {"jab"},
		"2 3 6*11 6L":       {"jab"},
		"2 3 6 5*3 5L":      {"fireball"},
		"2 6L":              {"jab"},
	})
}

func TestAHalfCircleMayMissItsDiagonals(t *testing.T) {
	expectMoves(t, map[string][]string{"6 3 2 1 4H": {"grab"}, "6 2 4H": {"grab"}, "6 5 4H": {"flurry"}})
}

func TestAChargeTakesFortyTwoFrames(t *testing.T) {
	expectMoves(t, map[string][]string{
		"1*42 6H":          {"boom"},
		"1*20 4*22 5*3 6H": {"boom"},
		"1*41 6H":          {"flurry"},
		"1*30 5 1*30 6H":   {"flurry"},
		"1*42 5*12 6H":     {"flurry"},
	})
}

func TestASpecialCancelsPrejump(t *testing.T) {
	r := newFixture(t, 500).play("2*42 8*2 8H", "")
	assert.Equal(t, []string{"flash"}, r.moves[0])
	assert.False(t, r.one.Airborne())
}

func TestTheUppercutWinsOverTheProjectile(t *testing.T) {
	expectMoves(t, map[string][]string{"6 2 3L": {"uppercut"}, "6 2 3 6L": {"uppercut"}, "6*30 5*12 2 3 6L": {"fireball"}})
}

func TestAMotionWinsOverASloppyThrow(t *testing.T) {
	expectMoves(t, map[string][]string{"6 2 3LM": {"uppercut"}, "6 2 3L 3LM": {"uppercut"}})
}

func TestThePressIsBufferedForFourFrames(t *testing.T) {
	expectMoves(t, map[string][]string{"5L 5*8 5M": {"jab", "strong"}, "5L 5*7 5M": {"jab"}})
}

func TestOnePressFiresOnce(t *testing.T) {
	expectMoves(t, map[string][]string{"5L*60": {"jab"}})
	// This move ends, and could start again, while its own press would still be buffered.
	assert.Equal(t, []string{"loop"}, newFixture(t, touching).play("2M*60", "").moves[0])
	assert.Equal(t, []string{"rekka"}, newFixture(t, touching).play("2 1 4L*60", "").moves[0])
}

func TestHitstopDoesNotEatABufferedPress(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*3 5M", "").settle()
	assert.Equal(t, []string{"jab", "strong"}, r.moves[0])
}

func TestAMotionDoesNotGoStaleInHitstop(t *testing.T) {
	r := newFixture(t, touching).play("5M 5*2 2 3 6 6L", "").settle()
	assert.Equal(t, []string{"strong", "fireball"}, r.moves[0])
}

func TestATwoButtonThrowNeedNotBeOnTheSameFrame(t *testing.T) {
	expectMoves(t, map[string][]string{
		"5LM":      {"throw"},
		"5L*2 5LM": {"jab", "throw"},
		"5M 5L":    {"strong", "throw"},
		"5L*3 5LM": {"jab"},
	})
}

func TestASideSwitchDoesNotBreakAMotion(t *testing.T) {
	for name, halves := range map[string][2]string{
		"finished for the old side": {"2 3", "6L"},
		"begun for the new side":    {"2 1", "4L"},
		"turned with the fighter":   {"2 3", "2 4L"},
	} {
		r := newFixture(t, 300).play(halves[0], "")
		r.place(0, -300)
		r.play("2*2 "+halves[1], "")
		assert.Equal(t, int8(-1), r.one.Facing, name)
		assert.Equal(t, []string{"fireball"}, r.moves[0], name)
	}
}

func TestAShortcutCostsDamage(t *testing.T) {
	assert.Equal(t, [2]int32{0, 100}, newFixture(t, 100).play("2 3 6L", "").settle().lost())
	assert.Equal(t, [2]int32{0, 80}, newFixture(t, 100).play("5S", "").settle().lost())
}

func TestInputHistoryAndCameraAreInTheState(t *testing.T) {
	played := newFixture(t, 300).play("6*100 5*20 2 3", "6*100")
	restored := newFixture(t, 100)
	restored.State = played.State

	played.play("6L 4*300", "6*300")
	restored.play("6L 4*300", "6*300")
	assert.Equal(t, []string{"fireball"}, restored.moves[0])
	assert.Equal(t, played.State, restored.State)
}

func TestNothingMovesBeforeTheRoundBegins(t *testing.T) {
	r := newFixture(t, 0)
	r.State = fight.New(r.match)
	start := r.one.Position
	r.play("6*40 6L 9*40", "")
	assert.Equal(t, start, r.one.Position)
	assert.Empty(t, r.moves[0])
}
