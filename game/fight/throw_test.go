package fight_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback/fixed"
)

func TestAThrowBeatsBlocking(t *testing.T) {
	r := newFixture(t, touching).play("5LM 5*4", "3*5")
	assert.Equal(t, fight.Held, r.two.Action)
	assert.Equal(t, [2]int32{0, 120}, r.settle().lost())
	assert.Equal(t, 1, r.count(fight.EventKnockdown))
}

func TestAThrowReachesOnlyThePushBox(t *testing.T) {
	assert.Equal(t, 1, newFixture(t, 84).play("5LM", "").settle().Hits())
	assert.Zero(t, newFixture(t, 85).play("5LM", "").settle().Hits())
}

func TestABackThrowChangesSides(t *testing.T) {
	assert.Negative(t, newFixture(t, touching).play("4LM", "").settle().gap())
}

func TestAForwardThrowKeepsTheVictimInTheCorner(t *testing.T) {
	r := newFixture(t, 0)
	r.place(wall-touching, wall)
	r.play("5LM", "").settle()
	assert.Equal(t, fixed.FromInt(wall), r.two.Position.X)
	assert.GreaterOrEqual(t, r.gap(), touching)
}

func TestAThrowCanBeTechedForNineFrames(t *testing.T) {
	for late, teched := range map[int]bool{-2: true, 0: true, 9: true, 10: false} {
		r := newFixture(t, touching).play("5LM", fmt.Sprintf("5*%d 5LM", 4+late)).settle()
		assert.Equal(t, teched, r.count(fight.EventTech) == 2, late)
		assert.Equal(t, teched, r.Hits() == 0, late)
	}
}

func TestATechMayBeSplitAcrossTheCatch(t *testing.T) {
	assert.Equal(t, 2, newFixture(t, touching).play("5LM", "5*4 5L 5LM").settle().count(fight.EventTech))
}

func TestAThrowThatPunishesCannotBeTeched(t *testing.T) {
	r := newFixture(t, touching).play("5*10 5LM", "2 3 6M 5*14 5LM").settle()
	assert.Equal(t, [2]int32{0, 120}, r.lost())
}

func TestThrowAgainstThrowIsATech(t *testing.T) {
	for _, inputs := range [][2]string{{"5LM", "5LM"}, {"6 2 4H", "4 2 6H"}} {
		r := newFixture(t, touching).play(inputs[0], inputs[1]).settle()
		assert.Equal(t, 2, r.count(fight.EventTech), inputs)
		assert.Equal(t, [2]int32{0, 0}, r.lost(), inputs)
		assert.Greater(t, r.gap(), 150, inputs)
	}
}

func TestAStrikeBeatsAThrowOnTheSameFrame(t *testing.T) {
	assert.Equal(t, [2]int32{36, 0}, newFixture(t, touching).play("5LM", "5 5L").settle().lost())
	assert.Equal(t, [2]int32{0, 36}, newFixture(t, touching).play("5 5L", "5LM").settle().lost())
	assert.Equal(t, [2]int32{0, 120}, newFixture(t, touching).play("5LM", "5*2 5L").settle().lost())
}

func TestACommandThrowCannotBeTeched(t *testing.T) {
	assert.Equal(t, [2]int32{0, 200}, newFixture(t, touching).play("6 2 4H", "5*8 5LM").settle().lost())
}

func TestAThrowBeatsArmourAndCounters(t *testing.T) {
	assert.Equal(t, [2]int32{120, 0}, newFixture(t, touching).play("1*42 6H", "5*43 5LM").settle().lost())
	assert.Equal(t, [2]int32{120, 0}, newFixture(t, touching).play("2 1 4M", "5*3 5LM").settle().lost())
}

func TestPrejumpCannotBeThrown(t *testing.T) {
	assert.Zero(t, newFixture(t, touching).play("5LM", "5*4 8").settle().Hits())
}

func TestAnAirThrowCatchesOnlyJumps(t *testing.T) {
	assert.Equal(t, [2]int32{0, 150}, newFixture(t, 80).play("5*8 6 2 3H", "8").settle().lost())
	assert.Zero(t, newFixture(t, touching).play("6 2 3H", "").settle().Hits())
}

func TestThrowsDoNotLandDuringStunNorJustAfter(t *testing.T) {
	for name, c := range map[string]struct {
		attack, guard string
		stun          fight.Action
	}{
		"hitstun":   {"2M 2*2", "", fight.Hitstun},
		"blockstun": {"2M 2*2", "3*3", fight.Blockstun},
		"wake-up":   {"2H", "", fight.Rise},
	} {
		// The throw's last active frame comes this long after the opponent's last frame of stun.
		for after, thrown := range map[int32]bool{0: false, 4: false, 5: true} {
			r := newFixture(t, touching).play(c.attack, c.guard)
			r.until(func() bool { return r.two.Action == c.stun && r.two.Duration-r.two.Frame == 7-after }, "")
			r.play("5LM 5*6", "")
			require.Contains(t, r.moves[0], "throw")
			assert.Equal(t, thrown, r.two.Action == fight.Held, "%s, %d after", name, after)
		}
	}
}

func TestTheVictimIsFreedWhenTheThrowerIsHit(t *testing.T) {
	r := newFixture(t, 400).play("", "5S 5*50")
	r.place(0, touching)
	r.play("5LM", "")
	r.until(func() bool { return r.one.Action == fight.Hitstun }, "")
	require.Equal(t, 1, r.count(fight.EventThrow))
	assert.Equal(t, fight.Flipping, r.two.Action)
	assert.Equal(t, [2]int32{80, 0}, r.settle().lost())
}
