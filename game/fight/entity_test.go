package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
)

// orbs gives both fighters an entity with the given keys, which Special and back sends forward.
func orbs(t *testing.T, keys string) *fixture {
	t.Helper()
	return mechanic(t, `
entity.orb = { start = "fly", `+keys+` }
move.send = { input = "4S", frames = 2, spawn = { on = 1, entity = "orb", at = [40, 105] } }
move.fly = { entity = "orb", frames = 200, motion = { x = 2 }, hit = { on = "1-200", box = [-9, -9, 18, 18], damage = 10 } }`).at(400)
}

func TestAnEntityClashesAsAProjectileButNotAsAStrike(t *testing.T) {
	r := orbs(t, "hits = 1").play("4S 5*200", "5S")
	assert.Equal(t, 2, r.count(fight.EventClash))
	assert.Equal(t, [2]int32{}, r.lost())

	r = orbs(t, "attack = 'strike'").play("4S 5*200", "5S")
	assert.Zero(t, r.count(fight.EventClash))
	assert.Equal(t, 2, r.Hits())
}

func TestAnEntityBeyondTheLimitIsNotMadeOrReplacesTheOldest(t *testing.T) {
	ages := func(r *fixture) [3]int32 {
		r.play("4S 5*9 4S 5*9 4S 5*9", "")
		return [3]int32{r.Entities[0][0].Age, r.Entities[0][1].Age, r.Entities[0][2].Age}
	}
	assert.Equal(t, [3]int32{29, 19, 0}, ages(orbs(t, "limit = 2")))
	assert.Equal(t, [3]int32{9, 19, 0}, ages(orbs(t, "limit = 2, replace = true")))
}

func TestAnEntityThatSpawnsItsOwnReplacementStaysInBounds(t *testing.T) {
	r := mechanic(t, `
entity.seed = { start = "grow", replace = true }
move.grow = { entity = "seed", frames = 1, spawn = { on = 1, entity = "seed", at = [2000, 2000] } }
rule = [{ when = "round_starts", spawn = { entity = "seed" } }, { entity = "seed", spawn = { entity = "seed", at = [2000, 0] } }]`).play("5*100", "")
	assert.NotZero(t, r.entity().Kind)
	assert.Empty(t, outOfRange(&r.State, r.match))
}

func TestAReactionBeyondItsUsesInAComboIsAPlainFall(t *testing.T) {
	r := mechanic(t, `
reaction.bouncing = { launch = [0, 10], on_floor = "bouncing", per_combo = 3 }
rule = { if = "pressed(S)", reaction = "bouncing" }`)
	assert.Equal(t, 2, r.play("5S", "").settle().count(fight.EventFloorBounce))
	assert.Equal(t, 1, r.count(fight.EventKnockdown))
	assert.Equal(t, 4, r.play("5S", "").settle().count(fight.EventFloorBounce), "the next combo has them again")
}
