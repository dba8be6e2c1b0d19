package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// People copy these games, so a later release must not break them.
func TestTheTutorialsImportOnlyThePromisedLibrary(t *testing.T) {
	const module = "github.com/backstep/backstep/"
	for _, game := range []string{"tools/example", "tools/arena"} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports " "}}`, module+game+"/...").Output()
		require.NoError(t, err)
		require.Contains(t, string(out), module+"netplay")
		for _, path := range strings.Fields(string(out)) {
			if folder, ours := strings.CutPrefix(path, module); ours && !strings.HasPrefix(folder, game+"/") {
				top, _, _ := strings.Cut(folder, "/")
				assert.Contains(t, []string{"rollback", "netplay", "relay"}, top, "%s imports %s", game, folder)
				assert.True(t, isPromisedPackage(folder), "%s imports %s", game, folder)
			}
		}
	}
}
