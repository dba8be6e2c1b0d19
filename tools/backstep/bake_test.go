package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

// bakedAssets returns a copy of the assets in which Ash is a small sheet of sprites, and his folder.
func bakedAssets(t *testing.T) (dir, folder string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	folder = filepath.Join(dir, "fighters", "ash")
	baked := lastLine[bakeResult](t, 0, backstep(t, "bake", "ash", "--height", "48", "--out", folder, "--json"))
	require.Len(t, baked.Files, 3)
	return dir, folder
}

func TestABakedSheetPassesCheckAndLeavesTheContentHashAlone(t *testing.T) {
	dir, folder := bakedAssets(t)
	check := func(status int) checkResult {
		return lastLine[checkResult](t, status, backstep(t, "check", dir, "--json"))
	}
	assert.Equal(t, lastLine[checkResult](t, 0, backstep(t, "check", "--json")), check(0))

	path := filepath.Join(folder, "sprites.json")
	edit := func(from, to string) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, bytes.ReplaceAll(text, []byte(from), []byte(to)), 0o600))
	}
	edit(`"inferno.`, `"infreno.`)
	assert.Equal(t, []string{path + ": other frames stand in for these; add a tag for each: inferno"}, check(0).ArtWarnings)
	edit(`"stand"`, `"idle"`)
	assert.Contains(t, check(1).ArtProblems[0], path+`: no tag is called "stand"`)
}

func TestBakeReplacesNothingAndRefusesWhatCannotBeASheet(t *testing.T) {
	painted := writeTemp(t, "sprites.png", "a week's work")
	out := backstep(t, "bake", "ash", "--height", "16", "--out", filepath.Dir(painted))
	assert.Equal(t, 2, out.status)
	assert.Contains(t, out.stderr, "choose another --out")
	left, err := filepath.Glob(filepath.Join(filepath.Dir(painted), "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{painted}, left)
	text, err := os.ReadFile(painted)
	require.NoError(t, err)
	assert.Equal(t, "a week's work", string(text))

	assert.Contains(t, backstep(t, "bake", "ash", "--height", "0", "--out", t.TempDir()).stderr, "use 16 to 512")
}
