package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay/cli"
)

// runOnContent runs a command that needs no network, and demands an exit status.
func runOnContent(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	require.Equal(t, status, run(t.Context(), args, cli.Streams{Out: &out, Err: &log}), log.String())
	return out.String(), log.String()
}

func checkAsJSON(t *testing.T, status int, args ...string) (result checkResult) {
	t.Helper()
	out, _ := runOnContent(t, status, append([]string{"check", "--json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(out), &result))
	return result
}

// assetsWithKite copies the built-in assets and one fighter's folder, and adds moves to the copy.
func assetsWithKite(t *testing.T, moves string) string {
	t.Helper()
	dir := t.TempDir()
	kite := filepath.Join(dir, "fighters", "kite")
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	require.NoError(t, os.CopyFS(kite, os.DirFS(filepath.Join(dir, "fighters", "ash"))))
	old, err := os.ReadFile(filepath.Join(kite, "moves.toml"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(kite, "moves.toml"), append(old, moves...), 0o600))
	return dir
}

func TestACopiedFolderIsAWorkingFighter(t *testing.T) {
	dir := assetsWithKite(t, "")
	builtin, copied := checkAsJSON(t, 0), checkAsJSON(t, 0, dir)
	assert.ElementsMatch(t, append(builtin.Fighters, "kite"), copied.Fighters)
	assert.Equal(t, builtin.Hashes["fighter ash"], copied.Hashes["fighter kite"])
	assert.NotEqual(t, builtin.ContentHash, copied.ContentHash)

	content, err := (&contentFlags{Assets: dir}).source().Roster()
	require.NoError(t, err)
	m, err := content.Match("kite", "brick", "harbour")
	require.NoError(t, err)
	s, kite := fight.New(m), bot.New(m, 1, bot.Hard, 1)
	for s.Phase != fight.MatchOver {
		s.Step(m, [2]fight.Input{kite.Input(&s)})
	}
	assert.Zero(t, s.Fighters[1].Health)
}

func TestCheckListsMistakesAndFails(t *testing.T) {
	dir := assetsWithKite(t, "[odd]\ninput = '1L'\nframes = 0\n\"\\u001b[2J\" = 1\n")
	out, log := runOnContent(t, 1, "check", dir)
	assert.Empty(t, out)
	assert.Regexp(t, regexp.QuoteMeta(filepath.Join(dir, "fighters", "kite", "moves.toml"))+`:\d+: odd: frames is 0`, log)
	assert.Contains(t, log, "found 2 mistakes")
	assert.NotContains(t, log, "\x1b")

	result := checkAsJSON(t, 1, dir)
	assert.False(t, result.Valid)
	assert.Len(t, result.Problems, 2)
}

func TestCheckOfAnUnreadableFolderIsBadUsage(t *testing.T) {
	for _, dir := range []string{filepath.Join(t.TempDir(), "nowhere"), "main.go"} {
		_, log := runOnContent(t, 2, "check", dir)
		assert.Contains(t, log, dir+": cannot read the assets folder")
	}
	_, log := runOnContent(t, 2, "check", filepath.Join(copyAssets(t), "fighters", "ash"))
	assert.Contains(t, log, "is one fighter's folder")
}

func TestTheTutorialGivesTheFrameDataThatItShows(t *testing.T) {
	page, err := os.ReadFile("../../docs/add-a-fighter.md")
	require.NoError(t, err)
	text := strings.ReplaceAll(string(page), "\r\n", "\n")
	var moves string
	for _, block := range regexp.MustCompile("(?s)```toml\n(\\[.*?)```").FindAllStringSubmatch(text, -1) {
		moves += block[1]
	}
	out, _ := runOnContent(t, 0, "frames", "kite", "--assets", assetsWithKite(t, moves))
	shown := regexp.MustCompile("(?s)\n(MOVE .*?)\n```").FindStringSubmatch(text)
	require.NotNil(t, shown)
	assert.Subset(t, strings.Split(out, "\n"), strings.Split(shown[1], "\n"))
}

func TestTheReferenceNamesEveryKeyOfTheGoldenFiles(t *testing.T) {
	page, err := os.ReadFile("../../docs/fighter-format.md")
	require.NoError(t, err)
	encoded, err := os.ReadFile("../../game/roster/testdata/version1.match")
	require.NoError(t, err)
	for _, key := range regexp.MustCompile(`[{,](\w+)=`).FindAllStringSubmatch(string(encoded), -1) {
		require.Contains(t, string(page), "`"+key[1]+"`")
	}
}

func TestCheckReportsBrokenArtWhichLeavesTheHashAlone(t *testing.T) {
	dir := copyAssets(t)
	editFile(t, filepath.Join(dir, "fighters", "ash", "art.toml"), "format = 2", "format = 2\nnonsense = 2")
	result := checkAsJSON(t, 1, dir)
	require.Len(t, result.ArtProblems, 1)
	assert.Contains(t, result.ArtProblems[0], filepath.Join(dir, "fighters")+"/ash/art.toml:")
	assert.Equal(t, checkAsJSON(t, 0).ContentHash, result.ContentHash)
}

func TestVersion1ArtOpens(t *testing.T) {
	dir := copyAssets(t)
	for golden, place := range map[string]string{"fighter.toml": "fighters/ash/art.toml", "stage.toml": "stages/rooftop/art.toml"} {
		text, err := os.ReadFile(filepath.Join("testdata", "art-v1", golden))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, place), text, 0o600))
	}
	assert.True(t, checkAsJSON(t, 0, dir).Valid)
}

func TestThePackClassicReplacesTheContentOfEveryCommandThatTakesAssets(t *testing.T) {
	classic, err := roster.Classic()
	require.NoError(t, err)
	edited := t.TempDir()
	require.NoError(t, os.CopyFS(edited, assets.FS()))
	require.NoError(t, os.RemoveAll(filepath.Join(edited, "fighters", "wren")))
	result := lastLine[checkResult](t, 0, backstep(t, "check", edited, "--pack", "Classic", "--pack", "classic", "--json"))
	assert.Equal(t, fmt.Sprintf("%x", classic.Hash()), result.ContentHash)
	assert.Zero(t, backstep(t, "frames", "wren", "--assets", edited, "--pack", "classic").status)

	for _, command := range []string{"title", "demo", "play", "watch", "lab", "synctest", "replay play a.bsr", "check", "frames ash", "sheet ash --out a.png", "bake ash --out a"} {
		out := backstep(t, append(strings.Fields(command), "--pack", "modern")...)
		assert.Equal(t, 2, out.status, command)
		assert.Contains(t, out.stderr, `there is no pack called "modern"`, command)
	}
}
