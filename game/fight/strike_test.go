package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback/fixed"
)

func TestStartupCountsTheFirstActiveFrame(t *testing.T) {
	r := newFixture(t, touching)
	assert.Zero(t, r.play("5L 5*2", "").Hits())
	assert.Equal(t, 1, r.play("5", "").Hits())
	assert.Equal(t, []fight.Event{{X: 50, Y: 115, Kind: fight.EventHit, Side: 1, Facing: 1, Move: uint8(r.one.Move)}}, r.Events())
}

func TestAnAttackReachesAsFarAsItsBox(t *testing.T) {
	assert.Equal(t, 1, newFixture(t, 119).play("5L", "").settle().Hits())
	r := newFixture(t, 120).play("5L", "").settle()
	assert.Zero(t, r.Hits())
	assert.Equal(t, 1, r.count(fight.EventWhiff))
}

func TestAnOutstretchedLimbCanBeHit(t *testing.T) {
	assert.Equal(t, [2]int32{30, 0}, newFixture(t, 200).play("5M", "5*6 5L").settle().lost())
	assert.Equal(t, [2]int32{0, 0}, newFixture(t, 200).play("5M", "5*12 5L").settle().lost())
}

func TestSimultaneousJabsTrade(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*3", "5L")
	assert.Equal(t, [2]int32{36, 36}, r.lost())
	assert.Equal(t, [2]fight.Action{fight.Hitstun, fight.Hitstun}, [2]fight.Action{r.one.Action, r.two.Action})
}

func TestAnAttackHitsOnceOverItsActiveFrames(t *testing.T) {
	assert.Equal(t, [2]int32{0, 30}, newFixture(t, touching).play("5L", "").settle().lost())
}

func TestEachHitOfAMultiHitMoveConnectsOnce(t *testing.T) {
	assert.Equal(t, 3, newFixture(t, touching).play("5H", "").settle().Hits())
}

func TestHitstopFreezesBothAndStunDoesNotRunDuringIt(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*3", "")
	r.play("5*9", "")
	assert.Equal(t, int32(4), r.one.Frame)
	assert.Equal(t, touching, r.gap())
	assert.Equal(t, 14+1, r.untilTwoIs(fight.Stand, ""))
}

func TestBlockstunIsShorterThanHitstun(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*3", "6*4")
	assert.Equal(t, fight.Blockstun, r.two.Action)
	assert.Equal(t, 9+10+1, r.untilTwoIs(fight.Stand, ""))
}

func TestHighsLowsAndOverheadsNeedTheRightGuard(t *testing.T) {
	for _, c := range []struct {
		attack, guard string
		blocked       bool
	}{
		{"5L", "6", true}, {"5L", "3", true}, {"5L", "5", false}, {"5L", "2", false},
		{"2L", "3", true}, {"2L", "6", false},
		{"6M", "6", true}, {"6M", "3", false},
		{"8*5 5*25 5M", "3", false},
	} {
		r := newFixture(t, touching).play(c.attack, c.guard+"*60")
		assert.Equal(t, c.blocked, r.count(fight.EventBlock) == 1, c)
		assert.Equal(t, !c.blocked, r.Hits() == 1, c)
	}
}

func TestThereIsNoBlockingInTheAir(t *testing.T) {
	r := newFixture(t, touching).play("5*3 5L 5*3", "8*5 6*2")
	assert.Equal(t, fight.Flipping, r.two.Action)
	assert.Zero(t, r.settle().count(fight.EventKnockdown))
}

func TestACrossUpIsBlockedTheOtherWay(t *testing.T) {
	crossUp := func(guard string) *fixture {
		r := newFixture(t, 130).play("9*5 5*28 5M 5*2", "")
		require.Zero(t, r.Hits())
		require.Negative(t, r.gap())
		return r.play("", guard+"*4")
	}
	assert.Equal(t, 1, crossUp("6").Hits())
	assert.Equal(t, 1, crossUp("4").count(fight.EventBlock))
}

func TestBlockingDoesNotFollowAStaleFacing(t *testing.T) {
	switched := func(guard string) *fixture {
		r := newFixture(t, 60).play("8*5 5*28 5M 5*2", "")
		r.one.Position.X = r.two.Position.X + 60*fixed.One
		// The hit lands on the frame of the switch, before the defender can turn.
		return r.play("", guard)
	}
	assert.Equal(t, 1, switched("4").count(fight.EventBlock))
	assert.Equal(t, 1, switched("6").Hits())
}

func TestAHighAndALowOnOneFrameCanBeBlocked(t *testing.T) {
	for _, guard := range []string{"6", "3"} {
		r := newFixture(t, 400).play("2 3 6M 5*30", "")
		r.place(wall-60, wall)
		r.one.Projectiles[0].Position.X = (wall - 200) * fixed.One
		r.play("6M 5*8", "")
		r.one.Projectiles[0].Position.X = wall * fixed.One
		r.play("", guard)
		assert.Equal(t, 2, r.count(fight.EventBlock), guard)
		assert.Zero(t, r.Hits(), guard)
	}
}

func TestPushbackMovesTheVictim(t *testing.T) {
	r := newFixture(t, touching).play("5L", "").settle()
	assert.Zero(t, r.one.Position.X)
	assert.Equal(t, fixed.FromInt(touching+26), r.two.Position.X)
}

func TestPushbackMovesTheAttackerInTheCorner(t *testing.T) {
	r := newFixture(t, 0)
	r.place(wall-touching, wall)
	r.play("5L", "").settle()
	assert.Equal(t, fixed.FromInt(wall), r.two.Position.X)
	assert.Equal(t, touching+26, r.gap())
}

func TestNormalsChainOnContactButNotOnAWhiff(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*4 5M 5*14", "")
	assert.Equal(t, int32(2), r.two.Combo)
	assert.Equal(t, []string{"jab"}, newFixture(t, 300).play("5L 5*4 5M", "").settle().moves[0])
	assert.Equal(t, []string{"strong"}, newFixture(t, touching).play("5M 5*6 5L", "").settle().moves[0])
}

func TestANormalCancelsIntoASpecialAndThatIntoASuper(t *testing.T) {
	r := newFixture(t, touching)
	r.one.Meter = 1000
	r.play("5M 5*6 2 3 6L 5*16 2 3 6 2 3 6L", "")
	r.until(func() bool { return r.Hits() == 5 }, "")
	assert.Equal(t, []string{"strong", "fireball", "beam"}, r.moves[0])
	assert.Equal(t, int32(5), r.two.Combo)
}

func TestAFollowUpComesOnlyFromItsMove(t *testing.T) {
	r := newFixture(t, touching).play("2 1 4L 5*10 5L", "").settle()
	assert.Equal(t, []string{"rekka", "rekka_two", "ender"}, r.moves[0])

	blocked := newFixture(t, touching).play("2 1 4L 5*10 5L", "3*80").settle()
	assert.Equal(t, []string{"rekka", "rekka_two"}, blocked.moves[0])
}

func TestACounterHitDoesMoreDamageAndStun(t *testing.T) {
	r := newFixture(t, touching).play("5L 5*3", "5H")
	assert.Equal(t, [2]int32{0, 36}, r.lost())
	assert.Equal(t, int32(14+3), r.two.Duration)
	assert.Equal(t, 1, r.count(fight.EventCounterHit))
}

func TestDamageScalesThroughACombo(t *testing.T) {
	assert.Equal(t, [2]int32{0, 100 + 100 + 80}, newFixture(t, touching).play("5H", "").settle().lost())
}

func TestScalingEndsWithADroppedCombo(t *testing.T) {
	r := newFixture(t, touching).play("5H", "")
	r.until(func() bool { return r.Hits() == 3 && r.two.Hitstop == 0 && r.two.Frame == r.two.Duration-5 }, "")
	// This lands on the first frame on which the opponent could have blocked.
	r.play("5M 5*5", "")
	assert.Equal(t, int32(1), r.two.Combo)
	assert.Equal(t, [2]int32{0, 280 + 100}, r.lost())
}

func TestOnlySpecialsChip(t *testing.T) {
	assert.Equal(t, [2]int32{0, 0}, newFixture(t, touching).play("5M", "3*30").lost())
	assert.Equal(t, [2]int32{0, 20}, newFixture(t, 100).play("2 3 6L", "3*30").lost())
}

func TestALaunchedFighterIsOnlyHitByJugglingMoves(t *testing.T) {
	launched := func() *fixture {
		r := newFixture(t, touching).play("2H", "")
		r.untilTwoIs(fight.Launched, "")
		r.one.Action, r.one.Hitstop, r.one.Duration = fight.Stand, 0, 0
		return r
	}
	assert.Equal(t, 1, launched().play("5L 5*8", "").Hits())
	assert.Equal(t, 2, launched().play("6 2 3L 5*8", "").Hits())
}

func TestJugglesAreNotEndless(t *testing.T) {
	r := newFixture(t, 0)
	r.place(wall-touching, wall)
	r.play("", "8*10")
	r.untilTwoIs(fight.KnockedDown, "2M 2")
	assert.Equal(t, int32(1+8), r.two.Combo)
}

func TestGroundCombosAreNotEndless(t *testing.T) {
	r := newFixture(t, touching)
	r.untilTwoIs(fight.KnockedDown, "2M 2")
	assert.Equal(t, int32(24), r.two.Combo)
}

func TestAKnockedDownFighterCannotBeHit(t *testing.T) {
	r := newFixture(t, touching).play("2H", "")
	r.untilTwoIs(fight.KnockedDown, "")
	r.until(func() bool { return r.two.Action == fight.Rise && r.two.Frame >= r.two.Duration-1 }, "2M 2")
	assert.Contains(t, r.moves[0], "loop")
	assert.Equal(t, 1, r.Hits())
}

func TestAWakeUpReversalBeatsAMeatyAttack(t *testing.T) {
	wakeUp := func(defence string) *fixture {
		r := newFixture(t, touching).play("2H", "")
		r.until(func() bool { return r.two.Action == fight.Rise && r.two.Duration-r.two.Frame == 5 }, "")
		return r.play("5M 5*12", defence)
	}
	assert.Equal(t, [2]int32{0, 90 + 120}, wakeUp("5*3 5L").lost())
	assert.Equal(t, [2]int32{120, 90}, wakeUp("4 2 1L").lost())
}

func TestInvincibilityEnds(t *testing.T) {
	for frame, hit := range map[int32]bool{8: false, 9: true} {
		r := newFixture(t, 500).play("5*10 6 2 3L", "5S")
		r.until(func() bool { return r.one.Frame == frame-1 }, "")
		r.two.Projectiles[0].Position.X = r.one.Position.X
		r.play("5", "")
		assert.Equal(t, hit, r.Hits() == 1, frame)
	}
}

func TestArmourAbsorbsOneHitButNotItsDamage(t *testing.T) {
	r := newFixture(t, touching).play("1*42 6H 5*40", "5*43 5L")
	assert.Equal(t, [2]int32{30, 80}, r.lost())
	assert.Equal(t, 1, r.count(fight.EventAbsorb))

	r = newFixture(t, touching).play("1*42 6H", "5*43 5H").settle()
	assert.Equal(t, int32(0), r.lost()[1], "the second hit breaks through")
}

func TestACounterAnswersAStrike(t *testing.T) {
	r := newFixture(t, 100).play("2 1 4M", "5*3 5M").settle()
	assert.Equal(t, []string{"parry", "ender"}, r.moves[0])
	assert.Zero(t, r.lost()[0])
	assert.Equal(t, int32(1), r.one.HitsLanded)
}

func TestMeterComesFromHitsBlocksAndSpecials(t *testing.T) {
	meters := func(r *fixture) [2]int32 { return [2]int32{r.one.Meter, r.two.Meter} }
	assert.Equal(t, [2]int32{32, 16}, meters(newFixture(t, touching).play("5M", "").settle()))
	assert.Equal(t, [2]int32{16, 8}, meters(newFixture(t, touching).play("5M", "3*10")))
	assert.Equal(t, [2]int32{20, 0}, meters(newFixture(t, 500).play("5S", "")))
}

func TestASuperNeedsItsMeter(t *testing.T) {
	r := newFixture(t, 500)
	r.one.Meter = 999
	assert.Equal(t, []string{"fireball"}, r.play("5HS", "").moves[0])
}

func TestASuperFreezesEverythingButInput(t *testing.T) {
	r := newFixture(t, 500)
	r.one.Meter = 1000
	r.play("5HS", "")
	assert.Zero(t, r.one.Meter)
	assert.True(t, r.one.Flashing)
	timer, place := r.Timer, r.two.Position
	r.play("", "4*5 2 1L 4*23")
	assert.Equal(t, timer, r.Timer)
	assert.Equal(t, place, r.two.Position)
	assert.Empty(t, r.moves[1])
	assert.Equal(t, []string{"uppercut"}, r.play("5", "").moves[1])
}
