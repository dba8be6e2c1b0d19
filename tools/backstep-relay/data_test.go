package main

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

const databaseFile = "relay.db"

// The results under --json, as a script reads them.
type (
	banResult struct {
		Subject, Reason string
		Expires         time.Time
	}
	bansResult struct{ Bans []banResult }
	copyResult struct {
		Folder                         string
		Matches, Standings, Bans, Rows int
	}
	verifyFailure struct{ ID, Error string }
	verifyResult  struct {
		Matches, Verified, Skipped, Failed int
		LayoutChanged                      int `json:"layout_changed"`
		Failures                           []verifyFailure
	}
)

// usedFolder is a data folder with six matches and a ban, which is open as a serving relay has it.
func usedFolder(t *testing.T) (string, netplay.Key) {
	t.Helper()
	data := t.TempDir()
	golden, err := os.ReadFile("../../relay/internal/store/testdata/v1.db")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(data, databaseFile), golden, 0o600))
	folder, err := profile.Dir(data).Open()
	require.NoError(t, err)
	archive, err := relay.OpenArchive(t.Context(), filepath.Join(data, databaseFile))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, archive.Close())
		assert.NoError(t, folder.Close())
	})
	return data, folder.Key
}

// operate runs a command that must exit with that status, and returns its output and its log.
func operate(t *testing.T, status int, args ...string) (out, log string) {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Equal(t, status, program().Run(t.Context(), args, &stdout, &stderr), "%v: %s", args, &stderr)
	return stdout.String(), stderr.String()
}

func operateJSON[T any](t *testing.T, status int, args ...string) (result T) {
	t.Helper()
	out, _ := operate(t, status, append(args, "--json")...)
	require.NoError(t, json.Unmarshal([]byte(out), &result))
	return result
}

func TestBansAreAddedListedAndLifted(t *testing.T) {
	data, _ := usedFolder(t)
	t.Setenv("BACKSTEP_DATA", data)
	player := strings.Repeat("ab", 32)
	ban := operateJSON[banResult](t, 0, "ban", strings.ToUpper(player), "--for", "7D", "--reason", "rude\x1b[2J\nagain")
	assert.WithinDuration(t, time.Now().Add(7*24*time.Hour), ban.Expires, time.Minute)
	assert.Equal(t, []banResult{{Subject: "203.0.113.0/24", Reason: "flooding"}, {player, "rude\x1b[2J again", ban.Expires}}, sortedBans(t))
	out, _ := operate(t, 0, "bans")
	assert.NotContains(t, out, "\x1b")

	_, log := operate(t, 1, "unban", "203.0.113.9")
	assert.Contains(t, log, "no ban is of exactly 203.0.113.9/32")
	operate(t, 0, "unban", "203.0.113.0/24")
	operate(t, 0, "unban", player)
	for _, args := range [][]string{{"alice"}, {player, "--for", "soon"}, {player, "--for", "0d"}, {player, "--for=-1h"}, {player, "--reason", strings.Repeat("x", 201)}} {
		operate(t, 2, append([]string{"ban"}, args...)...)
	}
	out, _ = operate(t, 0, "bans", "--json")
	assert.JSONEq(t, `{"bans": []}`, out)
}

func sortedBans(t *testing.T) []banResult {
	t.Helper()
	return slices.SortedFunc(slices.Values(operateJSON[bansResult](t, 0, "bans").Bans), func(a, b banResult) int { return strings.Compare(a.Subject, b.Subject) })
}

func TestAMistypedFolderIsAnErrorAndStaysUnmade(t *testing.T) {
	parent := t.TempDir()
	for _, args := range [][]string{{"ban", "203.0.113.9"}, {"unban", "203.0.113.9"}, {"bans"}, {"verify"}, {"backup", filepath.Join(parent, "copy")}, {"migrate", "--db", "postgres://%"}} {
		for _, data := range []string{parent, filepath.Join(parent, "typo")} {
			_, log := operate(t, 2, append(args, "--data", data)...)
			assert.Contains(t, log, "there is no "+filepath.Join(data, databaseFile))
		}
		help, _ := operate(t, 0, args[0], "--help")
		assert.Contains(t, help, "  backstep-relay "+args[0]+" ")
	}
	left, err := os.ReadDir(parent)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestABackupIsADataFolderAndOverwritesNothing(t *testing.T) {
	data, key := usedFolder(t)
	operate(t, 0, "ban", "2001:db8::1", "--data", data) // this is only in the write-ahead log as yet
	backup := filepath.Join(t.TempDir(), "monday")
	result := operateJSON[copyResult](t, 0, "backup", backup+"/", "--data", data)
	assert.Equal(t, copyResult{backup, 6, 2, 2, result.Rows}, result)
	_, log := operate(t, 2, "backup", backup, "--data", data)
	assert.Contains(t, log, "overwrites nothing")
	operate(t, 2, "backup", filepath.Join(backup, "no", "such"), "--data", data)

	restored := t.TempDir()
	require.NoError(t, os.CopyFS(restored, os.DirFS(backup)))
	folder, err := profile.Dir(restored).Open()
	require.NoError(t, err)
	assert.Equal(t, key, folder.Key)
	require.NoError(t, folder.Close())
	assert.Len(t, operateJSON[bansResult](t, 0, "bans", "--data", restored).Bans, 2)
	assert.Equal(t, 4, operateJSON[verifyResult](t, 0, "verify", "--data", restored).Verified)

	require.NoError(t, os.Remove(filepath.Join(data, "key.toml")))
	_, log = operate(t, 2, "backup", backup+"2", "--data", data)
	assert.Contains(t, log, "cannot read the relay's key")
	assert.NoDirExists(t, backup+"2")
}

func TestVerifyFindsResultsThatDoNotFollowFromTheirReplays(t *testing.T) {
	for edit, complaint := range map[string]string{
		`UPDATE matches SET winner = 3 - winner`:                                      "winner",
		`UPDATE matches SET frames = frames + 1`:                                      "frames",
		`UPDATE matches SET checksum = 5`:                                             "checksum",
		`UPDATE recordings SET tail = substr(tail, 2)`:                                "damaged",
		`UPDATE recordings SET tail = substr(tail, 1, length(tail) - 5)`:              "stops before the end",
		`UPDATE matches SET verdict = 'forfeit', blame = winner, winner = 3 - winner`: "",
	} {
		data, _ := usedFolder(t)
		db, err := sql.Open("sqlite", filepath.Join(data, databaseFile))
		require.NoError(t, err)
		id := strings.Repeat("0", 31) + "1"
		_, err = db.ExecContext(t.Context(), edit+` WHERE id = $1`, id)
		require.NoError(t, err)
		require.NoError(t, db.Close())
		if complaint == "" {
			assert.Equal(t, verifyResult{Matches: 5, Verified: 4, Skipped: 1, Failures: []verifyFailure{}}, operateJSON[verifyResult](t, 0, "verify", "--data", data))
			continue
		}
		result := operateJSON[verifyResult](t, 1, "verify", "--data", data)
		require.Len(t, result.Failures, 1, edit)
		assert.Equal(t, id, result.Failures[0].ID)
		assert.Contains(t, result.Failures[0].Error, complaint)
		assert.Equal(t, 3, result.Verified)
	}
}
