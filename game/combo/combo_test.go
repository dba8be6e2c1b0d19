package combo_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

func check(t *testing.T, pack fs.FS, fighter, text string) ([]combo.Combo, []roster.Problem) {
	t.Helper()
	content, err := roster.Load(pack)
	require.NoError(t, err)
	return combo.Check(fstest.MapFS{"Fighters/" + strings.ToUpper(fighter) + "/Combos.toml": {Data: []byte("format = 2\n[it]\n" + text)}}, content)
}

func TestACombosInputsAreTimedForTheDesigner(t *testing.T) {
	for _, text := range []string{
		`inputs = ["2M", "236L"]` + "\nhits = 2\ndamage = 110",
		`inputs = ["5L", "5L", "5M"]` + "\nhits = 3\ndamage = 108",
		`inputs = ["4 9", "24 5", "j.H", "5M", "623H"]` + "\ndistance = 170\nagainst = 'brick'\nhits = 3\ndamage = 250",
		`inputs = ["5M", "236236H"]` + "\nmeter = 1000\ncorner = true\nhits = 6\ndamage = 329",
		`inputs = "L+M"` + "\nhits = 1\ndamage = 120",
	} {
		passed, problems := check(t, assets.Classic(), "ash", text)
		require.Empty(t, problems, text)
		require.Len(t, passed, 1)
		s := passed[0].Start
		for _, in := range passed[0].Inputs {
			s.Step(passed[0].Match, [2]fight.Input{in})
		}
		assert.Equal(t, passed[0].Damage, passed[0].Match.Fighters[1].Health-s.Fighters[1].Health, "the inputs play it again")
	}
}

func TestAComboThatFailsSaysHow(t *testing.T) {
	for text, want := range map[string]string{
		`inputs = ["2M", "236L"]`:              "combos.toml:4: it: it should give hits = 2 and damage = 1, but gives hits = 2 and damage = 110",
		`inputs = "5L"` + "\ndistance = 300":   "gives hits = 0 and damage = 0; 5L misses",
		`inputs = ["5H", "6M"]`:                "the opponent is free after hit 1",
		`inputs = ["5M", "236236H"]`:           "input 2, 236236H, never starts its move",
		`inputs = ["5M", "5X"]`:                `combos.toml:3:18: it: inputs: "5x"`,
		`inputs = "crouch_medium"`:             `write its input, "2M"`,
		`inputs = "2M > 236L"`:                 `as in ["2M", "236L"]`,
		`inputs = ["5M", "9999 5"]`:            "at most 600 frames",
		`inputs = "5M"` + "\nagainst = 'wern'": `did you mean "wren"?`,
		`inputs = "5M"` + "\nvariables.x = 1":  `unknown key "x"`,
	} {
		passed, problems := check(t, assets.Classic(), "ash", text+"\nhits = 2\ndamage = 1")
		assert.Empty(t, passed)
		require.Len(t, problems, 1, text)
		assert.Contains(t, strings.ToLower(problems[0].String()), strings.ToLower(want))
	}
}

func TestAComboWithNoFiguresIsToldThem(t *testing.T) {
	_, problems := check(t, assets.Classic(), "ash", `inputs = ["2M", "236L"]`)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "they are hits = 2 and damage = 110")
}

func TestTheOpponentTakesTheEscapesThatAreNamed(t *testing.T) {
	const text = `inputs = ["5P", "5K", "5S", "5H"]` + "\nhits = 1\ndamage = 24\n"
	_, problems := check(t, assets.Pack("skyline"), "kestrel", text)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "but gives hits = 4")
	_, problems = check(t, assets.Pack("skyline"), "kestrel", text+"escapes = 'burst'")
	assert.Empty(t, problems, "the burst ends it after one hit")
}
