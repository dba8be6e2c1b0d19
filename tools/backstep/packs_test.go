package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pack"
)

// fighterPack makes a folder that is a copy of the fighter ash.
func fighterPack(t *testing.T, dir string) string {
	t.Helper()
	ash, err := fs.Sub(assets.FS(), "fighters/ash")
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, ash))
	return dir
}

func zipPack(t *testing.T, dir string) string {
	t.Helper()
	p, err := pack.Open(dir)
	require.NoError(t, err)
	data, err := pack.Stack{p}.Zip()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+".zip", data, 0o644))
	return dir + ".zip"
}

func TestCheckLaysPacksOverTheContentAndLocatesTheirMistakes(t *testing.T) {
	kit := fighterPack(t, filepath.Join(t.TempDir(), "kit"))
	zed := zipPack(t, fighterPack(t, filepath.Join(t.TempDir(), "zed")))
	result := lastLine[checkResult](t, 0, backstep(t, "check", "--pack", kit, "--pack", zed, "--json"))
	assert.Subset(t, result.Fighters, []string{"ash", "kit", "zed"})

	require.NoError(t, os.WriteFile(filepath.Join(kit, "art.toml"), []byte("format = 1\nnonsense = 1"), 0o644))
	out := backstep(t, "check", "--pack", kit)
	assert.Equal(t, 1, out.status)
	assert.Contains(t, out.stderr, filepath.Join(kit, "art.toml")+":2")

	require.NoError(t, os.WriteFile(zed, []byte("no zip"), 0o644))
	out = backstep(t, "check", "--pack", zed)
	assert.Equal(t, 2, out.status)
	assert.Contains(t, out.stderr, zed+": it is not a zip")
}

func TestThePacksInAProfileAreFound(t *testing.T) {
	profile := t.TempDir()
	fighterPack(t, filepath.Join(profile, "packs", "kit"))
	fighterPack(t, filepath.Join(profile, "packs", "off", "zed"))
	require.NoError(t, os.WriteFile(filepath.Join(profile, "packs", "junk.zip"), nil, 0o644))
	demo := func(more ...string) output {
		return backstep(t, append([]string{"demo", "--headless", "--fighter", "nobody", "--profile", profile}, more...)...)
	}
	out := demo()
	assert.Contains(t, out.stderr, "the pack junk is left out")
	assert.Contains(t, out.stderr, "kit")
	assert.NotContains(t, out.stderr, "zed")
	assert.Contains(t, demo("--pack", "Zed").stderr, "zed")
	assert.NotContains(t, demo("--pack", "classic").stderr, "kit")
}
