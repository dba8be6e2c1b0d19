package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
)

func mechanic(t *testing.T, text string) *fixture {
	t.Helper()
	return fixtureOf(t, classicWith(t, "# mechanics/m.toml\nformat = 2\nvariable.a = { min = -1000, max = 1000 }\n"+text), 200)
}

func TestNamesReadTheFightAlikeFromBothSides(t *testing.T) {
	for text, want := range map[string][2]int32{
		"opponent.x - x":                    {200, 200},
		"x":                                 {0, -200},
		"distance + opponent.distance":      {400, 400},
		"wall_ahead - opponent.wall_behind": {200, 200},
		"held(K)":                           {5, 0},
		"opponent.held(K)":                  {0, 5},
		"released(D)":                       {0, 4},
		"since(D)":                          {255, 4},
		"holding(2) * 10 + stick_y":         {49, 0},
		"since(2)":                          {4, 255},
		"is(crouch) + 2 * crouching":        {3, 0},
		"round * 100 + time_left":           {199, 199},
		"max_health / 2 + wins":             {500, 500},
	} {
		r := fixtureOf(t, classicWith(t, "# system.toml\nbuttons = [{name='L'},{name='M'},{name='H'},{name='S'},{name='K'},{name='D'}]\n",
			"# mechanics/m.toml\nformat = 2\nvariable.a = { min = -1000, max = 1000 }\nrule = { do = 'a = "+text+"' }"), 200)
		r.play("2K*5", "5D*4 5")
		assert.Equal(t, want, [2]int32{*r.variable(1, "a"), *r.variable(2, "a")}, text)
	}
}

func TestBothSidesReadEachOtherFromBeforeTheStage(t *testing.T) {
	r := mechanic(t, `rule = { if = "pressed(L)", do = "a = opponent.a" }`)
	*r.variable(1, "a"), *r.variable(2, "a") = 1, 2
	r.play("5L", "5L")
	assert.Equal(t, [2]int32{2, 1}, [2]int32{*r.variable(1, "a"), *r.variable(2, "a")})
}

func TestChangesToTheOpponentComeAfterTheirOwn(t *testing.T) {
	r := mechanic(t, `rule = { if = "pressed(L)", do = "opponent.a += 1; opponent.a += 2; a = 10" }`).play("5L", "5L")
	assert.Equal(t, [2]int32{13, 13}, [2]int32{*r.variable(1, "a"), *r.variable(2, "a")})
}

func TestAScriptCanKnockOutAndCanSave(t *testing.T) {
	r := mechanic(t, `rule = { if = "pressed(L)", do = "opponent.health = 0" }`).play("5L", "")
	assert.Equal(t, fight.KO, r.Ending)
	assert.Equal(t, fight.Launched, r.two.Action)

	r = mechanic(t, `rule = { if = "health == 0 and a == 0", do = "a = 1; health = 500" }`).at(60)
	r.two.Health = 1
	assert.EqualValues(t, 500, r.play("5L", "").settle().two.Health)
	assert.Equal(t, fight.Fighting, r.Phase)
}

func TestOnlyKeptVariablesOutlastARound(t *testing.T) {
	r := mechanic(t, "variable.kept = { max = 9, keep = true }\nrule = { when = 'round_starts', do = 'a += 1; kept += 1' }")
	r.Timer, r.two.Health = 1, 1
	r.until(func() bool { return r.Round == 2 }, "")
	assert.Equal(t, [2]int32{1, 2}, [2]int32{*r.variable(1, "a"), *r.variable(1, "kept")})
}

func TestEndlessFreezesDoNotStopTheClock(t *testing.T) {
	r := mechanic(t, "rule = { start = 'pose' }\nmove.pose = { frames = 1, freeze = 120 }")
	for r.Phase == fight.Fighting && r.PhaseFrame < 3*99*fight.FramesPerSecond+120 {
		r.Step(r.match, [2]fight.Input{})
	}
	assert.Equal(t, fight.TimeOut, r.Ending)
}

func TestRandomIsEvenAndDiffersFromCallToCall(t *testing.T) {
	r := mechanic(t, "variable.same = { max = 1000 }\nrule = { do = 'a += random(4) == 0; same += random(4) == random(4)' }").play("5*1000", "")
	assert.InDelta(t, 250, *r.variable(1, "a"), 50)
	assert.InDelta(t, 250, *r.variable(1, "same"), 50)
}
