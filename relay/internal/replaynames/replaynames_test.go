package replaynames

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func goldenReplays(tb testing.TB) (files [][]byte) {
	tb.Helper()
	paths, err := filepath.Glob("../../../rollback/replay/testdata/*.bsr")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(tb, err)
		files = append(files, file)
	}
	return files
}

func sameName(_ rollback.Player, name string) string { return name }

func TestAReplayWithNoNewNameKeepsItsBytes(t *testing.T) {
	for _, file := range goldenReplays(t) {
		renamed, lostChecksums := Rename(file, sameName)
		assert.Equal(t, file, renamed)
		assert.False(t, lostChecksums)
	}
}

// Otherwise the new CRCs would hide the damage.
func TestADamagedReplayIsDropped(t *testing.T) {
	for _, file := range goldenReplays(t) {
		for at := 0; at < len(file); at += 1 + len(file)/50 {
			damaged := slices.Clone(file)
			damaged[at] ^= 1
			renamed, _ := Rename(damaged, sameName)
			require.Nil(t, renamed, "byte %d", at)
		}
	}
}

func FuzzRename(f *testing.F) {
	for _, file := range goldenReplays(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if renamed, _ := Rename(file, func(rollback.Player, string) string { return "" }); renamed != nil {
			again, lostChecksums := Rename(renamed, sameName)
			require.Equal(t, renamed, again)
			require.False(t, lostChecksums)
		}
	})
}
