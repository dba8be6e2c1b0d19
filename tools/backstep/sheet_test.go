package main

import (
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/relay/cli"
)

func TestACopiedFighterFolderDrawsTheSameSheet(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	copied := filepath.Join(dir, "fighters", "twin")
	require.NoError(t, os.CopyFS(copied, os.DirFS(filepath.Join(dir, "fighters", "wren"))))
	out := filepath.Join(dir, "sheet.png")
	sheet := func(fighter string) (status int, log string) {
		var errs strings.Builder
		status = run(t.Context(), []string{"sheet", fighter, "--assets", dir, "--out", out}, cli.Streams{Out: io.Discard, Err: &errs})
		return status, errs.String()
	}
	draw := func(fighter string) []byte {
		status, log := sheet(fighter)
		require.Zero(t, status, log)
		data, err := os.ReadFile(out)
		require.NoError(t, err)
		picture, err := png.Decode(strings.NewReader(string(data)))
		require.NoError(t, err)
		return picture.(*image.RGBA).Pix
	}
	original := string(draw("wren"))
	assert.Zero(t, strings.Compare(original, string(draw("twin"))))

	require.NoError(t, os.Remove(filepath.Join(copied, "art.toml")))
	assert.NotZero(t, strings.Compare(original, string(draw("twin"))), "with no art, the shared look is used")

	require.NoError(t, os.WriteFile(filepath.Join(copied, "art.toml"), []byte("format = 1\n[palete]\n"), 0o644))
	status, log := sheet("twin")
	assert.Equal(t, 2, status)
	assert.Contains(t, log, `fighters/twin/art.toml:2: unknown key "palete"`)
}

func TestASheetOfOneMoveHasEachOfItsFrames(t *testing.T) {
	out := filepath.Join(t.TempDir(), "move.png")
	var errs strings.Builder
	sheet := func(move string) int {
		return run(t.Context(), []string{"sheet", "morrow", "--pack", "skyline", "--move", move, "--out", out}, cli.Streams{Out: io.Discard, Err: &errs})
	}
	require.Zero(t, sheet("Rivet_Blast"), errs.String())
	data, err := os.ReadFile(out)
	require.NoError(t, err)
	size, err := png.DecodeConfig(strings.NewReader(string(data)))
	require.NoError(t, err)
	assert.Equal(t, [2]int{9 * 300, 2 * 280}, [2]int{size.Width, size.Height}, "16 frames")
	assert.NotZero(t, sheet("jba"))
	assert.Contains(t, errs.String(), `did you mean "jab"?`)
}
