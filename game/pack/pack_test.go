package pack

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/roster"
)

// zipOf takes names and contents in turn.
func zipOf(pairs ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.RegisterCompressor(zip.Deflate, fastCompressor())
	for i := 0; i < len(pairs); i += 2 {
		method := zip.Store
		if len(pairs[i+1]) > 100 {
			method = zip.Deflate
		}
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: pairs[i], Method: method})
		_, _ = file.Write([]byte(pairs[i+1]))
	}
	_ = archive.Close()
	return out.Bytes()
}

func classicText(name string) string {
	data, _ := fs.ReadFile(assets.Classic(), name)
	return string(data)
}

// fighterAt is a copy of ash, for zipOf.
func fighterAt(prefix string, more ...string) []string {
	return append([]string{prefix + "fighter.toml", classicText("fighters/ash/fighter.toml"), prefix + "moves.toml", classicText("fighters/ash/moves.toml")}, more...)
}

func mustRead(t *testing.T, name string, pairs ...string) *Pack {
	t.Helper()
	p, err := ReadZip(name, zipOf(pairs...))
	require.NoError(t, err)
	return p
}

func writeFolder(t *testing.T, dir string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(pairs[i+1]), 0o644))
	}
	return dir
}

func fightersOf(t *testing.T, stack Stack) []string {
	t.Helper()
	loaded, err := stack.Roster()
	require.NoError(t, err)
	return loaded.Fighters()
}

func TestAFighterIsFoundHoweverItWasZipped(t *testing.T) {
	for how, files := range map[string][]string{
		"its files alone":  fighterAt(""),
		"its folder":       fighterAt("Kit/"),
		"as in assets":     fighterAt("fighters/kit/"),
		"a top folder":     fighterAt("mod-1.0/fighters/kit/", "README.txt", "hello"),
		"two top folders":  fighterAt("a/b/kit/"),
		"by macOS":         fighterAt("kit/", "kit/", "", "__MACOSX/kit/._fighter.toml", "\x00\x05", "kit/.DS_Store", "x", ".DS_Store", "x"),
		"by PowerShell":    fighterAt(`mod\Fighters\Kit\`, `mod\Fighters\`, "", "mod\\l\x82s.txt", "x"),
		"from the dot dir": fighterAt("./fighters/kit/"),
	} {
		p := mustRead(t, "kit.ZIP", files...)
		assert.Subset(t, fightersOf(t, Stack{Default(), p}), []string{"ash", "kit"}, how)
		assert.Equal(t, "the fighter kit", p.Summary(), how)

		data, err := Stack{p}.Zip()
		require.NoError(t, err)
		again, err := ReadZip("renamed.zip", data)
		require.NoError(t, err)
		assert.True(t, again.Has("fighters/kit/moves.toml"), how)
	}
}

func TestEachFileComesFromTheHighestPackInAnyLetterCase(t *testing.T) {
	low := mustRead(t, "low.zip", "fighters/kit/a.txt", "low", "fighters/kit/b.txt", "low")
	high, err := Open(writeFolder(t, t.TempDir(), "Fighters/KIT/A.txt", "high"))
	require.NoError(t, err)
	stage := mustRead(t, "pier.zip", "stage.toml", "pier")
	files := Stack{low, high, stage}.FS()
	for name, want := range map[string]string{"fighters/kit/a.txt": "high", "Fighters/KIT/b.txt": "low", "stages/pier/stage.toml": "pier"} {
		got, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	require.NoError(t, fstest.TestFS(files, "Fighters/KIT/A.txt", "Fighters/KIT/b.txt", "stages/pier/stage.toml"))
}

func TestAWholeGameReplacesWhatIsUnderIt(t *testing.T) {
	game := mustRead(t, "game.zip", fighterAt("g/fighters/solo/", "g/system.toml", classicText("system.toml"),
		"g/stages/pier/stage.toml", classicText("stages/harbour/stage.toml"))...)
	under, over := mustRead(t, "under.zip", fighterAt("")...), mustRead(t, "over.zip", fighterAt("")...)
	assert.Equal(t, []string{"over", "solo"}, fightersOf(t, Stack{Default(), under, game, over}))
}

func TestAMistakeIsLocatedInItsPack(t *testing.T) {
	dir := writeFolder(t, filepath.Join(t.TempDir(), "kit"), "fighter.toml", "format = 1\nhelth = 3")
	folder, err := Open(dir)
	require.NoError(t, err)
	_, err = Stack{Default(), folder, mustRead(t, "bad.zip", "top/stages/harbour/stage.toml", "?")}.Roster()
	var invalid *roster.InvalidError
	require.ErrorAs(t, err, &invalid)
	var files []string
	for _, problem := range invalid.Problems {
		files = append(files, problem.File)
	}
	assert.Subset(t, files, []string{filepath.Join(dir, "fighter.toml"), filepath.Join(dir, "moves.toml"), filepath.FromSlash("bad.zip/top/stages/harbour/stage.toml")})
}

func TestZipTakesOnlyContentAndFollowsNoLink(t *testing.T) {
	dir := writeFolder(t, t.TempDir(), fighterAt("fighters/kit/", "fighters/kit/kit.aseprite", "x", ".git/config.toml", "x", "LICENCE.txt", "x")...)
	p, err := Open(dir)
	require.NoError(t, err)
	data, err := Stack{p}.Zip()
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	var names []string
	for _, f := range archive.File {
		names = append(names, f.Name)
	}
	assert.Equal(t, "LICENCE.txt fighters/kit/fighter.toml fighters/kit/moves.toml", strings.Join(names, " "))

	if os.Symlink(writeFolder(t, t.TempDir(), "key.toml", "secret"), filepath.Join(dir, "art")) != nil {
		t.Skip("this system makes no links")
	}
	_, err = Stack{p, mustRead(t, "cover.zip", "art/stage.toml", "")}.Zip()
	assert.ErrorContains(t, err, "is a link")
}
