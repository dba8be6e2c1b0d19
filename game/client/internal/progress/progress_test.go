package progress_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/progress"
	"github.com/backstep/backstep/game/profile"
)

func holding(t *testing.T, text string) profile.Dir {
	t.Helper()
	dir := profile.Dir(t.TempDir())
	require.NoError(t, profile.WriteProgress(dir, []byte(text)))
	return dir
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestVersion1OpensWholeAndIsWrittenAlike(t *testing.T) {
	golden := read(t, "testdata/v1.toml")
	for _, text := range []string{golden, "\ufeff" + strings.ReplaceAll(golden, "\n", "\r\n")} {
		p, err := progress.Load(holding(t, text))
		require.NoError(t, err)
		game := p.Game("Backstep")
		assert.Equal(t, []string{"blocking", "moving"}, game.Lessons)
		assert.Equal(t, &progress.Fighter{Trials: []string{"first_chain", "low_into_fireball"}, BestScore: 48210, ArcadeCleared: true}, game.Fighter("ash"))
		assert.True(t, p.Game(`Sky "line" 空`).LessonsOffered)
		dir := profile.Dir(t.TempDir())
		require.NoError(t, p.Save(dir))
		assert.Equal(t, golden, read(t, profile.Progress(dir)))
	}
}

func TestADamagedOrNewerFileIsNeverReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"version = 2\ngames = 7":             "from a newer release",
		"version = 1\n[games.a\n":            "progress.toml:2",
		"version = 1\n[games.a]\nmedals = 3": "progress.toml:3",
		"[games.a]":                          "version = 1",
		"\x00\x00\x00":                       "progress.toml",
	} {
		dir := holding(t, text)
		p, err := progress.Load(dir)
		require.ErrorContains(t, err, want)
		p.Game("a").LessonsOffered = true
		require.ErrorContains(t, p.Save(dir), want)
		assert.Equal(t, text, read(t, profile.Progress(dir)))
	}
}

func TestTwoWindowsKeepEachOthersProgress(t *testing.T) {
	dir := holding(t, "")
	var one, two progress.Progress
	*one.Game("a").Fighter("f") = progress.Fighter{Trials: []string{"x"}, BestScore: 9}
	*two.Game("a").Fighter("f") = progress.Fighter{Trials: []string{"y"}, BestScore: 5, ArcadeCleared: true}
	require.NoError(t, one.Save(dir))
	require.NoError(t, two.Save(dir))
	both, err := progress.Load(dir)
	require.NoError(t, err)
	assert.Equal(t, &progress.Fighter{Trials: []string{"x", "y"}, BestScore: 9, ArcadeCleared: true}, both.Game("a").Fighter("f"))
}
