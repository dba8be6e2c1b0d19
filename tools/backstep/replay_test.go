package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestReplayOutlivesABalancePatch(t *testing.T) {
	t.Parallel()
	// The demo is played on other damage than the built-in data has, as if by an earlier release.
	earlier, path := copyAssets(t), filepath.Join(t.TempDir(), "old.bsr")
	editFile(t, filepath.Join(earlier, "fighters", "ash", "moves.toml"), "damage = ", "damage = 1")
	fireballs := writeTemp(t, "ash.pad", "150 5\n"+string(bytes.Repeat([]byte("3 2\n3 3\n2 6L\n50 5\n"), 8)))
	demo := backstep(t, "demo", "--headless", "--json", "--net", "lan", "--frames", "480", "--assets", earlier, "--record", path, "--pad", fireballs, "--name", "Zoë")
	played := lastLine[sidesResult](t, 0, demo).Sides[0]

	assert.Equal(t, played.Checksum, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", path)).Checksum)
	info := lastLine[replayInfo](t, 0, backstep(t, "replay", "info", "--json", path))
	assert.Equal(t, []string{"Zoë", "Player 2"}, info.Players)
	assert.Equal(t, []string{"ash", "brick"}, info.Fighters)
	assert.Equal(t, played.MatchID, info.MatchID)

	file, err := os.ReadFile(path)
	require.NoError(t, err)
	cut := backstep(t, "replay", "verify", "--json", writeTemp(t, "cut.bsr", string(file[:len(file)-30])))
	assert.Contains(t, cut.stderr, "was cut short: it holds 420 frames")
	assert.True(t, lastLine[replayVerdict](t, 0, cut).CutShort)

	file[len(file)-30] ^= 1
	damaged := backstep(t, "replay", "verify", writeTemp(t, "bad.bsr", string(file)))
	assert.Equal(t, 2, damaged.status)
	assert.Contains(t, damaged.stderr, "bad.bsr: replay is damaged at byte")
}

func TestAnotherGamesReplayIsDescribedHarmlesslyButNotVerified(t *testing.T) {
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, replay.Header{Game: "tug", Players: []string{"\x1b[2J", "a\nresult", ""}})
	require.NoError(t, err)
	require.NoError(t, writer.Finish(rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: rollback.NoPlayer}))
	path := writeTemp(t, "tug.bsr", file.String())

	info := backstep(t, "replay", "info", path)
	assert.Zero(t, info.status)
	assert.Contains(t, info.stdout, `side 1    "\x1b[2J"`+"\n"+`side 2    "a\nresult"`)
	verify := backstep(t, "replay", "verify", path)
	assert.Equal(t, 2, verify.status)
	assert.Contains(t, verify.stderr, `a replay of another game, "tug"`)
}

func TestAGroupsReplayIsDescribedButNotPlayed(t *testing.T) {
	const path = "../../rollback/replay/testdata/v2.bsr"
	info := backstep(t, "replay", "info", path)
	assert.Zero(t, info.status)
	assert.Contains(t, info.stdout, `seat 1    "Zoë", place 2, score -3`)
	assert.Contains(t, info.stdout, "finished, seat 16 wins")
	for _, command := range [][]string{{"replay", "verify"}, {"replay", "pads", "--side", "1"}, {"synctest", "--replay"}} {
		refused := backstep(t, append(command, path)...)
		assert.Equal(t, 2, refused.status, command)
		assert.Contains(t, refused.stderr, `a group's replay, of the game "party" with 16 seats`, command)
	}
}
