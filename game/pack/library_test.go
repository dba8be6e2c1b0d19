package pack

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loads(stack Stack) error {
	_, err := stack.Roster()
	return err
}

func TestABrokenPackIsLeftOutAndTheOthersLoad(t *testing.T) {
	dir := writeFolder(t, t.TempDir(), fighterAt("kit/", "broken/fighter.toml", "?", "junk.zip", "?", "notes.txt", "",
		"zed.zip", string(zipOf(fighterAt("")...)), "off/idle.zip", string(zipOf(fighterAt("")...)))...)
	library := OpenLibrary(dir)
	fighters := fightersOf(t, library.Compose(loads))
	assert.Subset(t, fighters, []string{"ash", "kit", "zed"})
	assert.NotContains(t, fighters, "idle")
	failed := map[string]bool{}
	for _, e := range library.Entries {
		failed[e.Name] = e.Err != nil
	}
	assert.Equal(t, map[string]bool{"broken": true, "idle": false, "junk": true, "kit": false, "zed": false}, failed)
	assert.Equal(t, filepath.Join(dir, "off", "idle.zip"), Find(dir, "IDLE"))
}

func TestAddingReplacesNothingAndRemovingSparesAFolder(t *testing.T) {
	dir := writeFolder(t, t.TempDir(), fighterAt("kit/")...)
	library := OpenLibrary(dir)
	other := mustRead(t, "kit.zip", fighterAt("zed/")...)
	added, err := library.Add(other)
	require.NoError(t, err)
	assert.Equal(t, "kit-2", added.Name)
	again, err := library.Add(other)
	require.NoError(t, err)
	assert.Same(t, added, again)

	assert.NotContains(t, fightersOf(t, OpenLibrary(dir).Compose(loads)), "zed")
	require.NoError(t, library.Switch(added, true))
	assert.Contains(t, fightersOf(t, OpenLibrary(dir).Compose(loads)), "zed")

	require.NoError(t, library.Remove(added))
	require.ErrorContains(t, library.Remove(library.Entries[0]), "never deletes")
	assert.Len(t, OpenLibrary(dir).Entries, 1)
}

func TestAPackThatCannotBeKeptStillPlays(t *testing.T) {
	dir := t.TempDir()
	library := OpenLibrary(dir)
	library.MaxBytes = 10
	added, err := library.Add(mustRead(t, "kit.zip", fighterAt("")...))
	require.Error(t, err)
	require.NoError(t, library.Switch(added, true))
	assert.Contains(t, fightersOf(t, library.Compose(loads)), "kit")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAStrangersNameIsSafeForAFile(t *testing.T) {
	for name, want := range map[string]string{"../../key": "key", `C:\x`: "C-x", "NUL": "NUL-pack", "com1": "com1-pack", "..": "pack", "リュウ 2": "リュウ-2"} {
		assert.Equal(t, want, FileName(name))
	}
}
