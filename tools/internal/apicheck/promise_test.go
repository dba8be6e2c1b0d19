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

func TestALaterReleaseDoesNotPromiseNamesThatAreOnlyForOurOwnPackages(t *testing.T) {
	for change, promised := range map[string]bool{
		"game/roster: Entity: removed":              false,
		"game/roster: NewestRules: removed":         true,
		"game/client: Options.Packs: removed":       false,
		"rollback: (*GroupSession).Rewind: removed": false,
		"rollback: GroupConfig.Check: removed":      false,
		"rollback: GroupFrame: removed":             true,
		"netplay: GroupConfig.Seats: removed":       true,
		"relay: (*Server).Log: removed":             false,
		"relay: (*Server).Login: removed":           true,
		"relay: (*Server).AdminPages: removed":      true,
		"relay/relaycmd: package removed":           true,
	} {
		assert.Equal(t, promised, isPromisedAfterFirstRelease(change), change)
	}
}
