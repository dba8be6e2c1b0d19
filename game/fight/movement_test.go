package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback/fixed"
)

func TestWalkingBackIsSlowerThanWalkingForward(t *testing.T) {
	r := newFixture(t, 300).play("6*10", "6*10")
	assert.InDelta(t, 41, r.one.Position.X.Float(), 0.01)
	assert.InDelta(t, 333, r.two.Position.X.Float(), 0.01)
	assert.Equal(t, fight.WalkBack, r.two.Action)
}

func TestTwoQuickTapsDash(t *testing.T) {
	r := newFixture(t, 300).play("6*3 5*3 6", "").settle()
	assert.Equal(t, []string{"dash"}, r.moves[0])
	assert.Equal(t, 112, r.one.Position.X.Int())
	assert.Equal(t, 1, r.count(fight.EventSound))
}

func TestWalkingInStepsDoesNotDash(t *testing.T) {
	assert.Empty(t, newFixture(t, 400).play("6*20 5*3 6*3 5*20 6 3 6", "").moves[0])
}

func TestJumpLeavesTheGroundAfterPrejumpAndKeepsItsArc(t *testing.T) {
	r := newFixture(t, 400).play("9*4", "")
	assert.False(t, r.one.Airborne())
	r.play("4", "")
	assert.True(t, r.one.Airborne())
	frames := r.until(func() bool { return r.one.Action == fight.Land }, "4")
	assert.Equal(t, 40, frames)
	assert.Equal(t, 192, r.one.Position.X.Int())
}

func TestCrouchingDucksAHighAttack(t *testing.T) {
	assert.Zero(t, newFixture(t, touching).play("4M 5*10", "2*11").Hits())
	assert.Equal(t, 1, newFixture(t, touching).play("4M 5*10", "").Hits())
}

func TestOppositeDirectionsGiveNeutral(t *testing.T) {
	r := newFixture(t, 300)
	r.step([2]fight.Input{fight.Left | fight.Right, fight.Up | fight.Down})
	assert.Equal(t, fight.Stand, r.one.Action)
	assert.Equal(t, fight.Stand, r.two.Action)
}

func TestPushBoxesKeepFightersApart(t *testing.T) {
	r := newFixture(t, touching).play("6*40", "")
	assert.Equal(t, touching, r.gap())
	assert.InDelta(t, 82, r.one.Position.X.Float(), 0.01, "pushing halves the walk")
}

func TestFightersTurnToFaceEachOther(t *testing.T) {
	r := newFixture(t, touching).play("9*5", "").settle()
	assert.Negative(t, r.gap())
	assert.Equal(t, [2]int8{-1, 1}, [2]int8{r.one.Facing, r.two.Facing})
}

func TestEqualPositionsKeepTheOldOrder(t *testing.T) {
	r := newFixture(t, 0).play("5", "")
	assert.Equal(t, fixed.FromInt(-25), r.one.Position.X)
	assert.Equal(t, fixed.FromInt(25), r.two.Position.X)

	r = newFixture(t, -100).play("5", "")
	r.place(0, 0)
	assert.Equal(t, -touching, r.play("5", "").gap())
}

func TestAJumpCannotStealTheCorner(t *testing.T) {
	r := newFixture(t, 0)
	r.place(wall-touching, wall)
	r.play("9*5", "").settle()
	assert.Equal(t, fixed.FromInt(wall), r.two.Position.X)
	assert.Equal(t, touching, r.gap())
}

func TestTheCameraIsAWall(t *testing.T) {
	r := newFixture(t, 300).play("4*200", "6*200")
	assert.InDelta(t, 590, r.gap(), 1)
}

func TestTheStageIsAWall(t *testing.T) {
	r := newFixture(t, 100).play("6*400", "6*400")
	assert.Equal(t, fixed.FromInt(wall), r.two.Position.X)
	assert.Equal(t, fixed.FromInt(360), r.Camera)
}

func TestADoubleJumpWorksOncePerJump(t *testing.T) {
	r := newFixture(t, 300).play("8*5 5*10 8 5*10 8 5", "").settle()
	assert.Equal(t, []string{"double_jump"}, r.moves[0])
	assert.Len(t, r.play("8*5 5*10 8", "").moves[0], 2)
}

func TestAWarpLandsBehindTheOpponentFacingThem(t *testing.T) {
	r := newFixture(t, 300).play("4S 5*9", "")
	assert.Equal(t, -80, r.gap())
	assert.Equal(t, int8(-1), r.one.Facing)
}

func TestAGhostBodyPassesThrough(t *testing.T) {
	r := newFixture(t, touching).play("3S", "").settle()
	assert.Equal(t, touching-24*8, r.gap())
}

func TestAStanceChangesWhatAButtonDoes(t *testing.T) {
	r := newFixture(t, 300).play("1S 5*10 5L 5*30 5L", "")
	assert.Equal(t, []string{"crane", "crane_kick", "jab"}, r.moves[0])
}

func TestMovesLeadIntoOthersAtTheirEndAndOnLanding(t *testing.T) {
	r := newFixture(t, 400).play("2*45 8H", "").settle()
	assert.Equal(t, []string{"flash", "stomp", "ender"}, r.moves[0])
}
