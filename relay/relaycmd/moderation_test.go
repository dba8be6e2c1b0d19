package relaycmd

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

// The first release's database has four rated matches between Mika and Tomás.
var (
	mikaKey    = "0001" + strings.Repeat("00", 29) + "01"
	firstMatch = strings.Repeat("0", 31) + "1"
)

// releasedData returns a data folder with that database, and a way to run commands on it.
func releasedData(t *testing.T) (dir string, run func(status int, args ...string) string) {
	t.Helper()
	dir = t.TempDir()
	database, err := os.ReadFile("../internal/store/testdata/v1.db")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, databaseFile), database, 0o600))
	return dir, func(status int, args ...string) string {
		t.Helper()
		return operate(t, Program{Name: "tug-relay"}, status, append(args, "--data", dir)...)
	}
}

func TestEachActIsListedUndoneAndLogged(t *testing.T) {
	_, run := releasedData(t)
	assert.Contains(t, run(0, "players", "MIK"), mikaKey+"  Mika")
	assert.Contains(t, run(0, "mute", strings.ToUpper(mikaKey), "--for", "2D"), "Muted Mika (000100) until 20")
	assert.JSONEq(t, `{"key":"`+mikaKey+`","name":"New name"}`, run(0, "rename", mikaKey, " New\r\nname ", "--json"))
	run(0, "announce", "Finals at eight")
	assert.Regexp(t, `(?s)announce .*Finals at eight.*rename .*New name.*mute `, run(0, "orders"))
	assert.Contains(t, run(0, "kick", mikaKey), "does not seem to be connected")
	for _, undo := range [][]string{{"unmute", mikaKey}, {"unrename", mikaKey}, {"unannounce"}} {
		run(0, undo...)
		run(1, undo...)
	}
	assert.JSONEq(t, `{"orders":[]}`, run(0, "orders", "--json"))
	assert.JSONEq(t, `{"id":"`+firstMatch+`","matches":3,"players":2}`, run(0, "void", firstMatch, "--json"))
	assert.Contains(t, run(0, "void", firstMatch), "void already")
	assert.JSONEq(t, `{"season":2,"name":"Spring"}`, run(0, "season", "start", "--name", "Spring", "--json"))
	assert.Regexp(t, `(?s)Season 2 Spring.*Season 1.*New name`, run(0, "season", "list"))
	assert.JSONEq(t, `{"rooms":[],"clients":[]}`, run(0, "live", "--json"))

	var log actsResult
	require.NoError(t, json.Unmarshal([]byte(run(0, "acts", "--json")), &log))
	var kinds []string
	for _, act := range log.Acts {
		kinds = append(kinds, act.Kind)
	}
	assert.Equal(t, []string{"season start", "void", "unannounce", "unrename", "unmute", "kick", "announce", "rename", "mute"}, kinds)
}

func TestTheLogOfARenameHasTheOldNameUntilThePlayerIsForgotten(t *testing.T) {
	_, run := releasedData(t)
	run(0, "rename", mikaKey, "Polite")
	assert.Contains(t, run(0, "acts"), "Polite (was Mika)")
	run(0, "forget", mikaKey)
	assert.NotContains(t, run(0, "acts"), "Mika")
}

func TestAModeratorNeedNotTypeANameOrAKeyExactly(t *testing.T) {
	_, run := releasedData(t)
	for _, typed := range []string{"tomas", "TOMÁS", "ｔｏｍ"} {
		assert.Contains(t, run(0, "players", typed), "Tomás", typed)
	}
	assert.Contains(t, run(0, "players", mikaKey[:6]), "Mika")
	assert.Contains(t, run(0, "players", "%"), "No player matches")
	page := "https://relay.example.org/players/" + mikaKey + "/?after=1"
	assert.Contains(t, run(0, "mute", page), "Muted Mika")
	assert.Contains(t, run(0, "ban", page), "Banned Mika")
	assert.Contains(t, run(0, "ban", strings.Repeat("ab", 32)), "has not seen")
	assert.Contains(t, run(0, "void", "http://relay.example.org:7777/matches/"+firstMatch), "Voided the match "+firstMatch)
}

func TestStartingTheSameSeasonTwiceLeavesNoEmptyOne(t *testing.T) {
	_, run := releasedData(t)
	run(0, "season", "start", "--name", "Spring")
	assert.Contains(t, run(1, "season", "start", "--name", "Spring"), "has started already")
	assert.Contains(t, run(0, "season", "start", "--name", "Summer"), "Season 3")
}

func TestABadActSaysWhatIsWrongAndChangesNothing(t *testing.T) {
	_, run := releasedData(t)
	stranger := strings.Repeat("ab", 32)
	for _, bad := range []struct {
		status int
		says   string
		args   []string
	}{
		{2, "64 hex digits", []string{"forget", "Mika"}},
		{2, "64 hex digits", []string{"forget", strings.Repeat("0", 64)}},
		{2, "32 hex digits", []string{"void", "7"}},
		{2, "32 characters", []string{"rename", mikaKey, strings.Repeat("x", 33)}},
		{2, "control character", []string{"announce", "\x1b[2J"}},
		{2, "relay's own", []string{"rename", mikaKey, "RELAY"}},
		{2, "--limit", []string{"acts", "--limit", "0"}},
		{2, "only a player's key", []string{"ban", "192.0.2.1", "--with-address"}},
		{1, "no address", []string{"ban", mikaKey, "--with-address"}},
		{1, "knows no player", []string{"forget", stranger}},
		{1, "knows no player", []string{"mute", stranger}},
		{1, "no 1v1 match", []string{"void", stranger[:32]}},
		{1, "still being played", []string{"void", strings.Repeat("0", 31) + "5"}},
		{1, "no open report", []string{"close", "7"}},
		{1, "no report", []string{"report", "7"}},
	} {
		assert.Contains(t, run(bad.status, bad.args...), bad.says)
	}
	assert.JSONEq(t, `{"acts":[]}`, run(0, "acts", "--json"))
}

func TestAPlayerIsExportedAndThenLeavesNoFileWithTheirName(t *testing.T) {
	dir, run := releasedData(t)
	out := filepath.Join(t.TempDir(), "mika.zip")
	run(0, "export", mikaKey, "--out", out)
	assert.Contains(t, run(2, "export", mikaKey, "--out", out), "a new file")
	archive, err := zip.OpenReader(out)
	require.NoError(t, err)
	defer archive.Close() //nolint:errcheck // only read
	replays, err := fs.Glob(archive, "replays/*.bsr")
	require.NoError(t, err)
	assert.Len(t, replays, 4)
	records, err := fs.ReadFile(archive, "player.json")
	require.NoError(t, err)
	golden, err := os.ReadFile("testdata/v1-export.json")
	require.NoError(t, err)
	requireHasAllOf(t, golden, records)

	results, _, err := spool.Open(filepath.Join(dir, spoolFolder))
	require.NoError(t, err)
	_, err = results.Put(store.Match{ID: strings.Repeat("a", 32), Ended: time.Now(), Players: [2]store.Player{{Key: [32]byte{1: 1, 31: 1}, Name: "Mika"}}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"key":"`+mikaKey+`","matches":6}`, run(0, "forget", mikaKey, "--json"))
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, path))              // a folder has none
		assert.False(t, strings.Contains(string(data), "Mika"), path) //nolint:testifylint // NotContains would print the whole file
		return err
	}))
}

// requireHasAllOf lets a later release add sections and columns to an export.
func requireHasAllOf(t *testing.T, golden, export []byte) {
	t.Helper()
	var want, got struct {
		Format    int
		Key, Name string
		Records   map[string][]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(golden, &want))
	require.NoError(t, json.Unmarshal(export, &got))
	for section, rows := range want.Records {
		require.Len(t, got.Records[section], len(rows), section)
		for index, row := range rows {
			require.Subset(t, got.Records[section][index], row, section)
		}
	}
	want.Records, got.Records = nil, nil
	require.Equal(t, want, got)
}

func TestTheAdminPasswordCoversThePagesButNotTheMetrics(t *testing.T) {
	_, admin, _ := serve(t, Program{Name: "tug-relay"}, new(strings.Builder), "--data", t.TempDir(), "--no-lan", "--admin-password", "sesame")
	assert.Contains(t, get(t, admin, "/"), "Give the admin password")
	assert.Contains(t, get(t, "any:sesame@"+admin, "/"), "No one is connected")
	assert.Contains(t, get(t, admin, "/metrics"), "backstep_clients")
}
