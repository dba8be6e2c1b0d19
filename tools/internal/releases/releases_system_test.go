//go:build system

package releases_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/releases"
)

func TestSystemExtractingGivesTheReleasesSourceAndNothingLater(t *testing.T) {
	all, err := releases.List(root)
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "source")
	require.NoError(t, all[0].Extract(t.Context(), dir))
	assert.FileExists(t, filepath.Join(dir, "tools/backstep/main.go"))
	assert.NoFileExists(t, filepath.Join(dir, "releases.txt"))
}

func TestSystemExtractingWithoutTheHistoryNamesTheFix(t *testing.T) {
	dir := folderWithList(t, "21a7b04 classic")
	out, err := exec.CommandContext(t.Context(), "git", "init", dir).CombinedOutput()
	require.NoError(t, err, "%s", out)
	all, err := releases.List(dir)
	require.NoError(t, err)
	assert.ErrorContains(t, all[0].Extract(t.Context(), t.TempDir()), "git fetch --unshallow")
}
