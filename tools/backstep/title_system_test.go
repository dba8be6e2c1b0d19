//go:build system

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

// shortRounds returns a copy of the assets in which a match is one round of two seconds.
func shortRounds(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	path := filepath.Join(dir, "system.toml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for key, value := range map[string]string{"wins": "1", "seconds": "2", "intro": "20", "outro": "20", "slow_ko": "5"} {
		text = regexp.MustCompile(`(?m)^`+key+` = \d+`).ReplaceAll(text, []byte(key+" = "+value))
	}
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return dir
}

func TestKeysLeadFromTheTitleThroughAMatchToARematch(t *testing.T) {
	display, dir := newScreen(t), t.TempDir()
	game := spawn(t, display.display, "--profile", dir, "--assets", shortRounds(t))
	game.await(t, "screen: welcome")
	press := func(key, until string) string {
		display.press(t, key)
		return game.await(t, until)
	}
	press("Escape", "screen: title")
	press("Return", "screen: fighter select")
	press("j", "side 1 chose")
	press("z", "screen: stage select")
	replays := []string{press("Return", "replay: ")}
	game.await(t, "screen: results")
	assert.Greater(t, display.colours(t)[1], 300)
	replays = append(replays, press("Return", "replay: "))

	require.NoError(t, game.command.Process.Signal(os.Interrupt))
	out := game.wait()
	require.Zero(t, out.status, out.stderr)
	assert.NotEqual(t, replays[0], replays[1])
	for _, path := range replays {
		assert.Equal(t, filepath.Join(dir, "replays"), filepath.Dir(path))
		verdict := lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", path))
		assert.True(t, verdict.Valid)
		assert.Greater(t, verdict.Frames, 120)
	}
}
