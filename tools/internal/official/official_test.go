package official_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/official"
)

func header(t *testing.T, content *roster.Roster, fighter string, setup duel.Setup) replay.Header {
	t.Helper()
	data, err := content.Match(fighter, "wren", "harbour")
	require.NoError(t, err)
	d, err := duel.New(data, setup)
	require.NoError(t, err)
	return d.Header([2]string{})
}

// withSturdierAsh is the built-in content with one number changed.
func withSturdierAsh(t *testing.T) *roster.Roster {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../../assets")))
	path := filepath.Join(dir, "fighters", "ash", "fighter.toml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(text, []byte("health = 1000"), []byte("health = 1001"), 1), 0o600))
	content, err := roster.Load(os.DirFS(dir))
	require.NoError(t, err)
	return content
}

func TestOnlyAMatchThatDiffersFromTheOfficialContentIsAMod(t *testing.T) {
	builtin, err := roster.Builtin()
	require.NoError(t, err)
	games, err := official.Games(builtin)
	require.NoError(t, err)
	mod, open := withSturdierAsh(t), games[0].Open
	for range 2 { // the second time, official data comes from the cache
		for _, c := range []struct {
			name    string
			content *roster.Roster
			fighter string
			setup   duel.Setup
			modded  bool
		}{
			{"official", builtin, "ash", duel.Setup{}, false},
			{"a changed fighter", mod, "ash", duel.Setup{}, true},
			{"an unchanged fighter from a mod's folder", mod, "brick", duel.Setup{}, false},
			{"another setup", builtin, "ash", duel.Setup{Endless: true}, true},
		} {
			simulation, err := open(header(t, c.content, c.fighter, c.setup))
			require.NoError(t, err, c.name)
			assert.Equal(t, c.modded, simulation.Modded, c.name)
			assert.Equal(t, [2]string{c.fighter, "wren"}, simulation.Characters, c.name)
			assert.Equal(t, [2]float64{1, 1}, simulation.Health(), c.name)
		}
	}
	_, err = open(replay.Header{Data: []byte("not a match")})
	assert.Error(t, err)
}

func TestClassicIsOfficialBesideAnyContent(t *testing.T) {
	classic, err := roster.Classic()
	require.NoError(t, err)
	own := withSturdierAsh(t)
	games, err := official.Games(own)
	require.NoError(t, err)
	for _, content := range []*roster.Roster{own, classic} {
		simulation, err := games[0].Open(header(t, content, "ash", duel.Setup{}))
		require.NoError(t, err)
		assert.False(t, simulation.Modded)
	}
	assert.Equal(t, [2]int{1, roster.NewestRules()}, [2]int{games[0].Rules, games[0].NewestRules})
}
