package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

func TestCheckReportsAnInfiniteOnlyWhenAskedToSearch(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.Classic()))
	for _, name := range []string{"brick", "wren"} {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "fighters", name)))
	}
	clean := checkAsJSON(t, 0, dir, "--loops", "--tries", "300")
	require.Len(t, clean.Loops, 1)
	assert.Greater(t, clean.Loops[0].LongestCombo.Hits, int32(1))

	moves := filepath.Join(dir, "fighters", "ash", "moves.toml")
	editFile(t, moves, "damage = 30 }", "damage = 30, pushback = 0 }")
	assert.Empty(t, checkAsJSON(t, 0, dir).Loops)
	problems := checkAsJSON(t, 1, dir, "--loops", "--tries", "1000").Problems
	require.NotEmpty(t, problems)
	assert.Equal(t, moves, problems[0].File)
	assert.Regexp(t, "only combo_limit ends this combo against ash.*5L, 5L", problems[0].Message)
	assert.Contains(t, backstep(t, "check", "--loops", "--tries", "0").stderr, "--tries: 0 is outside 1 to")
}
