package releases_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/releases"
)

const root = "../../.."

func folderWithList(t *testing.T, list string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "releases.txt"), []byte(list), 0o600))
	return dir
}

func TestTheFirstReleaseStaysListed(t *testing.T) {
	all, err := releases.List(root)
	require.NoError(t, err)
	assert.Equal(t, "21a7b04", all[0].Commit)
	assert.Equal(t, "classic", all[0].Pack)
}

func TestABadListIsRefusedWithItsCause(t *testing.T) {
	for list, cause := range map[string]string{
		"# nothing\n":                    "lists no release",
		"1234567 one\r\n\r\n89abcde\r\n": `releases.txt:3: want a commit's hash and a pack's name, but found "89abcde"`,
		"main classic":                   "releases.txt:1:",
	} {
		_, err := releases.List(folderWithList(t, list))
		assert.ErrorContains(t, err, cause)
	}
}

func TestExtractingWithoutGitNamesTheFix(t *testing.T) {
	all, err := releases.List(root)
	require.NoError(t, err)
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, all[0].Extract(t.Context(), t.TempDir()), "install git")
}
