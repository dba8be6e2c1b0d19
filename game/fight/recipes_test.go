package fight_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// classicWith returns Ash against Ash in format 2, with blocks added as the recipes' page says.
func classicWith(t *testing.T, blocks ...string) *roster.Match {
	t.Helper()
	texts := map[string]string{}
	for _, name := range []string{"system.toml", "stages/harbour/stage.toml", "fighters/ash/fighter.toml", "fighters/ash/moves.toml"} {
		data, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		texts[name] = strings.Replace(string(data), "format = 1\n", "format = 2\nTOP\n", 1)
	}
	var top string
	var mechanics []string
	for _, block := range blocks {
		name, _, _ := strings.Cut(strings.TrimPrefix(block, "# "), "\n")
		if name == "system.toml" {
			top += block
			continue
		}
		texts[name] += "\n" + block
		if path.Dir(name) == "mechanics" {
			mechanics = append(mechanics, fmt.Sprintf("%q", strings.TrimSuffix(path.Base(name), ".toml")))
		}
	}
	texts["system.toml"] = strings.Replace(texts["system.toml"], "TOP", top+"mechanics = ["+strings.Join(mechanics, ",")+"]", 1)
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(strings.Replace(text, "TOP\n", "", 1))}
	}
	content, err := roster.Load(files)
	require.NoError(t, err)
	require.Empty(t, content.Warnings())
	m, err := content.Match("ash", "ash", "harbour")
	require.NoError(t, err)
	return m
}

// variable returns where side 1 or 2 keeps one.
func (r *fixture) variable(side int, name string) *int32 {
	r.t.Helper()
	index := slices.IndexFunc(r.match.Fighters[side-1].Variables, func(v roster.Variable) bool { return v.Name == name })
	require.GreaterOrEqual(r.t, index, 0)
	return &r.Fighters[side-1].Variables[index]
}

// entity returns side 1's first.
func (r *fixture) entity() *fight.Entity { return &r.Entities[0][0] }

// fork returns a copy, to try something else from the same frame.
func (r *fixture) fork() *fixture {
	other := *r
	other.one, other.two = &other.Fighters[0], &other.Fighters[1]
	other.events, other.moves = nil, [2][]string{}
	return &other
}

func (r *fixture) at(gap int) *fixture {
	r.place(0, gap)
	return r
}

func TestEveryRecipeDoesWhatItSays(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	require.NoError(t, err)
	checks := map[string]func(*testing.T, *fixture){}
	for _, group := range []map[string]func(*testing.T, *fixture){attackRecipes(), defenceRecipes(), resourceRecipes(), entityRecipes()} {
		maps.Copy(checks, group)
	}
	sections := strings.Split(strings.ReplaceAll(string(page), "\r", ""), "\n### ")[1:]
	assert.Len(t, sections, len(checks))
	for _, section := range sections {
		name, _, _ := strings.Cut(section, "\n")
		t.Run(name, func(t *testing.T) {
			var blocks []string
			for _, found := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(section, -1) {
				blocks = append(blocks, found[1])
			}
			require.Contains(t, checks, name)
			checks[name](t, fixtureOf(t, classicWith(t, blocks...), touching+10))
		})
	}
}

func attackRecipes() map[string]func(*testing.T, *fixture) {
	return map[string]func(*testing.T, *fixture){
		"Six buttons": func(t *testing.T, r *fixture) {
			r.play("5D", "").settle()
			assert.Equal(t, []string{"knee"}, r.moves[0])
			assert.EqualValues(t, 45, r.lost()[1])
		},
		"Charging a move": func(t *testing.T, r *fixture) {
			assert.EqualValues(t, 80, r.fork().play("6H", "").settle().lost()[1])
			assert.EqualValues(t, 110, r.fork().play("6H 5H*24", "").settle().lost()[1])
			assert.EqualValues(t, 140, r.play("6H 5H*80", "").settle().lost()[1])
		},
		"Negative edge": func(t *testing.T, r *fixture) {
			assert.Equal(t, []string{"slow_shot"}, r.fork().play("2 5 2L", "").moves[0])
			assert.Equal(t, []string{"stand_light", "slow_shot"}, r.at(300).play("5L*30 2L 5L 2L 2", "").moves[0])
		},
		"Wall bounce": func(t *testing.T, r *fixture) {
			r.place(400, 460)
			r.play("4H", "").until(func() bool { return r.count(fight.EventWallBounce) > 0 }, "")
			assert.Negative(t, r.two.Velocity.X)
			r.settle()
			assert.Less(t, r.two.Position.X.Int(), wall-150)
		},
		"Ground bounce": func(t *testing.T, r *fixture) {
			r.play("4H", "").until(func() bool { return r.count(fight.EventFloorBounce) > 0 }, "")
			r.play("5*12", "")
			assert.Greater(t, r.two.Position.Y.Int(), 100)
			r.play("5*2 6 2 3L 5*8", "")
			assert.EqualValues(t, 2, r.two.Combo)
		},
		"Hits off the ground": func(t *testing.T, r *fixture) {
			r.play("2H", "").until(r.one.Free, "")
			require.Equal(t, fight.KnockedDown, r.two.Action)
			assert.EqualValues(t, 90, r.fork().play("2L 5*10", "").lost()[1], "other attacks miss")
			assert.EqualValues(t, 130, r.play("3M 5*28 3M", "").settle().lost()[1])
		},
		"Crumple": func(t *testing.T, r *fixture) {
			assert.True(t, r.fork().play("4M 5*45", "").two.Free())
			r.play("4M 5*40", "5H")
			assert.Equal(t, "crumple", r.two.Reacting(r.match.Fighters[0]).Name)
			assert.Equal(t, 1, r.fork().play("5LM 5*50", "").count(fight.EventSlam))
			assert.Equal(t, fight.KnockedDown, r.play("5*30", "").two.Action)
		},
	}
}

func defenceRecipes() map[string]func(*testing.T, *fixture) {
	return map[string]func(*testing.T, *fixture){
		"Air block": func(t *testing.T, r *fixture) {
			assert.Positive(t, r.fork().play("8*5 5*8 5L 5*10", "8*5").lost()[1])
			r.play("8*5 5*8 5L 5*6", "8*5 6*15")
			assert.Equal(t, fight.Blockstun, r.two.Action)
			assert.True(t, r.two.Airborne())
			assert.Zero(t, r.settle().lost()[1])
		},
		"Air recovery": func(t *testing.T, r *fixture) {
			r.play("2S", "").untilTwoIs(fight.Launched, "")
			assert.Equal(t, 1, r.fork().play("", "5*15 5L").settle().count(fight.EventKnockdown), "too soon")
			r.play("", "5*35 5L").settle()
			assert.Equal(t, []string{"air_recovery"}, r.moves[1])
			assert.Zero(t, r.count(fight.EventKnockdown))
		},
		"Quick rise": func(t *testing.T, r *fixture) {
			r.play("2H", "").untilTwoIs(fight.KnockedDown, "")
			assert.Equal(t, fight.KnockedDown, r.fork().play("5*3", "").two.Action)
			assert.Equal(t, fight.Rise, r.play("", "8*3").two.Action)
		},
		"Burst": func(t *testing.T, r *fixture) {
			assert.NotContains(t, r.fork().play("", "5MH").moves[1], "burst", "only under attack")
			r.play("5H 5*60", "5*14 5MH")
			assert.Equal(t, []string{"burst"}, r.moves[1])
			assert.Equal(t, fight.Launched, r.one.Action)
			assert.Less(t, *r.variable(2, "burst"), int32(60))
			r.settle().at(60).play("5H 5*60", "5*14 5MH")
			assert.Len(t, r.moves[1], 1, "the gauge is spent")
		},
		"Push-block": func(t *testing.T, r *fixture) {
			plain := r.fork().play("5M", "3*10").settle().gap()
			r.play("5M", "3*8 3LH").settle()
			assert.InDelta(t, plain+160, r.gap(), 2)
			assert.Zero(t, r.lost()[1])
		},
		"Alpha counter": func(t *testing.T, r *fixture) {
			assert.Zero(t, r.fork().play("5H", "3*14 4MH").settle().lost()[0], "it needs meter")
			r.two.Meter = 500
			r.play("5H", "3*14 4MH").settle()
			assert.Equal(t, []string{"alpha_counter"}, r.moves[1])
			assert.Positive(t, r.lost()[0])
			assert.Less(t, r.two.Meter, int32(100))
		},
		"Guard gauge": func(t *testing.T, r *fixture) {
			for range 3 {
				r.at(60).play("5H", "3*50")
			}
			assert.InDelta(t, 350, *r.variable(2, "guard"), 50)
			assert.True(t, r.two.Free())
			r.at(60).play("5H 5*48 5H", "3*70")
			assert.EqualValues(t, 90, r.lost()[1], "the fourth breaks the guard, and the fifth lands")
		},
		"Parry": func(t *testing.T, r *fixture) {
			assert.Positive(t, r.fork().play("5*5 5H", "4").settle().lost()[1], "too soon")
			assert.Positive(t, r.fork().play("2M", "5*4 4").settle().lost()[1], "a low")
			r.play("5H", "5*5 4").settle()
			assert.Equal(t, []string{"parry"}, r.moves[1])
			assert.Zero(t, r.lost()[1])
		},
	}
}

func resourceRecipes() map[string]func(*testing.T, *fixture) {
	return map[string]func(*testing.T, *fixture){
		"Stocks": func(t *testing.T, r *fixture) {
			assert.NotContains(t, r.fork().play("2 3 6LM", "").moves[0], "big_shot")
			for range 4 {
				r.at(60).play("4M", "").settle()
			}
			assert.EqualValues(t, 3, *r.variable(1, "stocks"))
			assert.Contains(t, r.play("2 3 6LM", "").moves[0], "big_shot")
			assert.EqualValues(t, 2, *r.variable(1, "stocks"))
		},
		"Poison": func(t *testing.T, r *fixture) {
			assert.Equal(t, [2]int32{0, 20 + 58}, r.fork().play("4M 5*400", "").lost())
			r.two.Health = 30
			assert.EqualValues(t, 1, r.play("4M 5*400", "").two.Health)
		},
		"Timed install": func(t *testing.T, r *fixture) {
			r.one.Meter = 1000
			r.play("2 5 2H 5*50", "")
			assert.EqualValues(t, 45, r.fork().play("5L", "").settle().lost()[1])
			assert.Equal(t, 54, r.fork().at(300).play("6*10", "").one.Position.X.Int())
			assert.EqualValues(t, 30, r.play("5*600 5L", "").settle().lost()[1])
		},
		"Healing": func(t *testing.T, r *fixture) {
			r.one.Health = 900
			assert.EqualValues(t, 960, r.play("2 5 2M", "").settle().one.Health)
			assert.EqualValues(t, fullHealth, r.play("2 5 2M", "").settle().one.Health)
		},
	}
}

func entityRecipes() map[string]func(*testing.T, *fixture) {
	return map[string]func(*testing.T, *fixture){
		"Boomerang": func(t *testing.T, r *fixture) {
			r.at(250).play("2 5 2L 5*20", "").until(func() bool { return r.entity().Kind == 0 }, "")
			assert.Equal(t, 2, r.Hits())
			assert.Less(t, r.Frame, int32(240), "it is caught before it runs out")
		},
		"Homing shot": func(t *testing.T, r *fixture) {
			r.at(400).play("2 5 2L 5*20", "")
			r.place(0, -300)
			assert.EqualValues(t, 50, r.play("5*200", "").lost()[1])
			assert.Zero(t, r.entity().Kind)
		},
		"Trap": func(t *testing.T, r *fixture) {
			r.at(260).play("2 5 2L 5*100", "")
			assert.Zero(t, r.lost()[1])
			assert.EqualValues(t, 80, r.fork().play("", "4*30").lost()[1])
			assert.Zero(t, r.fork().play("", "2M 5*20").entity().Kind)
			assert.Zero(t, r.play("5*520", "").entity().Kind)
		},
		"Assist": func(t *testing.T, r *fixture) {
			assert.EqualValues(t, 60, r.fork().at(200).play("4S 5*80 4S 5*80", "").lost()[1])
			r.at(200).play("5H 5*4 4S 5*80", "")
			assert.Equal(t, []string{"stand_heavy"}, r.moves[0])
			assert.EqualValues(t, 60, r.lost()[1])
			assert.Zero(t, r.entity().Kind)
		},
		"Puppet": func(t *testing.T, r *fixture) {
			start := r.at(300).play("5", "").entity().Position.X
			r.play("3S*30", "")
			assert.Equal(t, 150*fixed.One, r.entity().Position.X-start)
			r.settle().play("5*60", "")
			r.entity().Position.X = r.two.Position.X - 70*fixed.One
			struck := r.fork().play("", "5M 5*10")
			assert.Equal(t, "doll_reel", struck.entity().Performing(r.match.Fighters[0]).Name)
			r.play("4S 5*10", "")
			assert.Equal(t, "doll_punch", r.entity().Performing(r.match.Fighters[0]).Name)
			assert.Equal(t, fight.Hitstun, r.two.Action)
			assert.Equal(t, fight.Perform, r.one.Action, "Ash makes a move of his own meanwhile")
		},
	}
}
