//go:build system

package relay_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/pgtest"
)

func TestAFolderMovesIntoPostgreSQLAndIsBackedUpFromThere(t *testing.T) {
	server, dir := pgtest.New(t), t.TempDir()
	program, secret := filepath.Join(dir, "backstep-relay"), strings.Repeat("5e", 32)
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../tools/backstep-relay").CombinedOutput()
	require.NoError(t, err, "%s", out)
	run := func(status int, args ...string) string {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = dir
		out, _ := command.CombinedOutput()
		require.Equal(t, status, command.ProcessState.ExitCode(), "%s", out)
		return string(out)
	}
	folder := func(name, secret string) {
		require.NoError(t, os.CopyFS(filepath.Join(dir, name), os.DirFS("internal/store/testdata")))
		require.NoError(t, os.Rename(filepath.Join(dir, name, "v1.db"), filepath.Join(dir, name, "relay.db")))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "key.toml"), []byte("version = 1\nsecret = \""+secret+"\"\n"), 0o600))
	}
	folder("old", secret)

	assert.Contains(t, run(2, "bans", "--db", server.URL), "no relay has used this database")
	assert.Contains(t, run(0, "migrate", "--data", "old", "--db", server.URL, "--json"), `{"matches":6,"standings":2,"bans":1,`)
	assert.Contains(t, run(1, "migrate", "--data", "old", "--db", server.URL), "nothing was moved")
	assert.Contains(t, run(0, "verify", "--db", server.URL, "--json"), `"verified":4`)
	run(0, "ban", "2001:db8::1", "--db", server.URL)

	run(0, "backup", "copy", "--db", server.URL)
	key, err := os.ReadFile(filepath.Join(dir, "copy", "key.toml"))
	require.NoError(t, err)
	assert.Contains(t, string(key), secret)
	restored := server.Database(t)
	assert.Contains(t, run(0, "migrate", "--data", "copy", "--db", restored, "--json"), `{"matches":6,"standings":2,"bans":2,`)
	assert.Contains(t, run(0, "verify", "--db", restored, "--json"), `"verified":4`)

	other := server.Database(t)
	used, err := store.Open(t.Context(), other)
	require.NoError(t, err)
	_, err = used.ServiceKey(t.Context(), [32]byte{1})
	require.NoError(t, errors.Join(err, used.Close()))
	assert.Contains(t, run(1, "migrate", "--data", "old", "--db", other), "another key")
	assert.Contains(t, run(0, "bans", "--db", other), "No one is banned")
}
