package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pack"
)

// fighterPack makes a folder that is a copy of the fighter ash.
func fighterPack(t *testing.T, dir string) string {
	t.Helper()
	ash, err := fs.Sub(assets.Classic(), "fighters/ash")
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
	assert.Contains(t, backstep(t, "check", "--pack", kit, "--pack", "classic").stderr, "the pack kit does nothing, since the whole game classic")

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

func TestAProcessGetsItsOpponentsPackThroughTheRelayAndKeepsIt(t *testing.T) {
	t.Parallel()
	address, profile := startRelay(t), t.TempDir()
	kit := fighterPack(t, filepath.Join(t.TempDir(), "kit"))
	both := results(t, 0, [2]*process{
		playAt(t, address, t.TempDir(), "--room", "dojo", "--frames", "30", "--pack", kit, "--fighter", "kit"),
		playAt(t, address, profile, "--room", "dojo", "--accept-packs"),
	})
	assert.Equal(t, []string{both[0].Checksum, "valid"}, []string{both[1].Checksum, both[1].Verdict})
	kept := lastLine[checkResult](t, 0, backstep(t, "check", "--json", "--pack", filepath.Join(profile, "packs", "off", "kit.zip")))
	assert.Contains(t, kept.Fighters, "kit")
}

func TestAnExportedProgramIsThatGameWithAProfileOfItsOwn(t *testing.T) {
	t.Parallel()
	web, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.CopyFS(web, fstest.MapFS{"index.html": {Data: []byte("<title>Backstep</title>\n<body>")}, "backstep.wasm": {}}))
	args := []string{"export", "--json", "--pack", fighterPack(t, filepath.Join(t.TempDir(), "kit")), "--name", "Kit <2>", "--web", web, "--out", out}
	exported := lastLine[exportResult](t, 0, backstep(t, args...))
	assert.Contains(t, backstep(t, args...).stderr, "is not an empty folder")

	page, err := os.ReadFile(filepath.Join(exported.Web, "index.html"))
	require.NoError(t, err)
	assert.Equal(t, "<title>Kit &lt;2&gt;</title>\n<body data-game=\"Kit &lt;2&gt;\">", string(page))
	assert.Equal(t, exported.ContentHash, lastLine[checkResult](t, 0, backstep(t, "check", "--json", "--pack", filepath.Join(exported.Web, "game.zip"))).ContentHash)

	zipped, err := pack.Open(exported.Pack)
	require.NoError(t, err)
	theme, err := fs.ReadFile(pack.Stack{zipped}.FS(), "theme.toml")
	require.NoError(t, err)
	assert.Contains(t, string(theme), `title = "Kit <2>"`)

	home := t.TempDir()
	game := func(args ...string) string {
		command := exec.CommandContext(t.Context(), exported.Program, args...)
		command.Env = append(os.Environ(), asCommand+"=1", "HOME="+home, "XDG_CONFIG_HOME="+home, "AppData="+home)
		said, _ := command.CombinedOutput() // what it says is what is checked
		return string(said)
	}
	assert.Contains(t, game("check"), exported.ContentHash)
	for _, help := range []string{game("--help"), game("play", "--help"), game("play")} {
		assert.Contains(t, help, "Kit-2")
		assert.NotContains(t, help, "backstep")
	}
	assert.Contains(t, game("demo", "--pack", "nothing"), filepath.Join("backstep", "games", "Kit-2", "packs"))
}
