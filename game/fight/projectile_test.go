package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback/fixed"
)

func TestProjectilesCancelEachOther(t *testing.T) {
	r := newFixture(t, 400).play("5S 5*120", "5S")
	assert.Zero(t, r.Hits())
	assert.Equal(t, 2, r.count(fight.EventClash))
}

func TestAStrongerProjectileLosesOneHitInAClash(t *testing.T) {
	r := newFixture(t, 400)
	r.one.Meter = 1000
	r.play("5HS 5*150", "5S")
	assert.Equal(t, [2]int32{2, 0}, [2]int32{r.one.HitsLanded, r.two.HitsLanded})
}

func TestAFighterHasOneProjectileAtATime(t *testing.T) {
	r := newFixture(t, 580).play("2 3 6L 5*35 2 3 6L", "")
	assert.Equal(t, []string{"fireball", "jab"}, r.moves[0])
}

func TestAProjectileEndsOutOfView(t *testing.T) {
	r := newFixture(t, 300).play("5S 5*70", "5*35 8")
	assert.Equal(t, 1, inFlight(r.one))
	assert.Zero(t, inFlight(r.play("5*40", "").one))
	assert.Zero(t, r.Hits())
}

func TestAProjectileNeitherPushesNorFreezesItsOwner(t *testing.T) {
	r := newFixture(t, 0)
	r.place(wall-300, wall)
	r.play("5S", "")
	r.untilTwoIs(fight.Hitstun, "")
	assert.Zero(t, r.one.Hitstop)
	assert.Equal(t, fixed.FromInt(wall-300), r.settle().one.Position.X)
}
