package movelist_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/movelist"
	"github.com/backstep/backstep/game/roster"
)

func entriesOf(t *testing.T, content *roster.Roster, fighter string) (*roster.Fighter, []movelist.Entry) {
	t.Helper()
	m, err := content.Match(fighter, fighter, content.Stages()[0])
	require.NoError(t, err)
	return m.Fighters[0], movelist.New(m, 0, &art.Fighter{})
}

func TestTheListHasEveryInputWithSupersFirst(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	for _, name := range content.Fighters() {
		fighter, entries := entriesOf(t, content, name)
		listed := 0
		for _, entry := range entries {
			for _, version := range entry.Versions {
				listed += len(version.Commands)
			}
		}
		assert.Len(t, fighter.Commands, listed)
		assert.Equal(t, roster.Super, entries[0].Versions[0].Move.Kind)
	}
}

func TestAnAirSpecialsVersionsShareALineAndACostNamesItsWhole(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	m, err := content.Match("ash", "zinc", content.Stages()[0])
	require.NoError(t, err)
	byName := map[string][]movelist.Version{}
	for _, entry := range movelist.New(m, 1, &art.Fighter{}) {
		byName[entry.Name] = entry.Versions
	}
	assert.Len(t, byName["BOLT KICK"], 4)
	assert.Len(t, byName["CROUCH LIGHT"], 1)
	assert.Regexp(t, `^Costs 1 of 3 cells\. .* \d+ damage`, byName["THUNDERCLAP"][0].Notes)
}

func TestEveryBuiltInSpecialIsExplained(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	library, err := art.Load(assets.FS())
	require.NoError(t, err)
	for _, name := range content.Fighters() {
		m, err := content.Match(name, name, content.Stages()[0])
		require.NoError(t, err)
		for _, entry := range movelist.New(m, 0, library.Fighter(name)) {
			var seen []string
			for _, version := range entry.Versions {
				if version.Move.Kind == roster.Special {
					assert.Regexp(t, `^[A-Z]`, version.Notes, version.Name)
					assert.NotContains(t, seen, version.Notes, "%s reads like another version", version.Name)
					seen = append(seen, version.Notes)
				}
			}
		}
	}
}

func TestVersionsShareALineAndEachSaysWhatItFollowsAndIsInvincibleTo(t *testing.T) {
	files := fstest.MapFS{"fighters/ash/moves.toml": {Data: []byte(`format = 1
rise_light = { input = "623L", kind = "special", frames = 30, invincible = { on = "1-4", against = "air" }, cancel = { on = 9, into = "finish" } }
rise_heavy = { like = "rise_light", input = "623H", invincible = { on = 3, against = ["strike", "throw"] } }
ex_rise = { input = "623LM", kind = "special", frames = 30, cost = 250, invincible = { on = "1-9" }, cancel = { on = 9, into = ["finish", "fade"] } }
other = { input = "623M", kind = "special", frames = 30, hit = { on = 5, box = [0, 0, 9, 9], damage = 1, guard = "low" } }
finish = { input = "H", kind = "special", follow_up = true, frames = 9 }
fade = { like = "finish", input = "S" }`)}}
	for _, name := range []string{"system.toml", "stages/harbour/stage.toml", "fighters/ash/fighter.toml"} {
		data, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	content, err := roster.Load(files)
	require.NoError(t, err)
	_, entries := entriesOf(t, content, "ash")
	var lines []string
	for _, entry := range entries {
		for _, version := range entry.Versions {
			lines = append(lines, strings.Join([]string{entry.Name, version.Name, version.Notes}, ": "))
		}
	}
	assert.Equal(t, []string{
		"RISE: RISE LIGHT: Invincible to jump attacks on frames 1–4.",
		"RISE: RISE HEAVY: Invincible to strikes and throws on frame 3.",
		"RISE: EX RISE: Costs 25% of the meter. Invincible to everything on frames 1–9.",
		"OTHER: OTHER: Hits low on frame 5. Does 1 damage and is -5 on block.",
		"FINISH: FINISH: Follows RISE.",
		"FADE: FADE: Follows EX RISE.",
	}, lines)
	assert.Equal(t, roster.ButtonLight|roster.ButtonHeavy, entries[0].Summary().Buttons)
}
