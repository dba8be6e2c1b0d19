//go:build system

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// startTraining goes from the title to training with the first two fighters.
func (d desktop) startTraining() {
	d.t.Helper()
	d.skipLessons()
	d.goTo("Down", "Training")
	d.key("Return", "screen: fighter select")
	d.key("Return", "side 1 chose")
	d.key("Return", "screen: stage select")
	d.key("Return", "screen: training")
}

func (d desktop) quit() {
	d.t.Helper()
	require.NoError(d.t, d.command.Process.Signal(os.Interrupt))
	out := d.wait()
	require.Zero(d.t, out.status, out.stderr)
}

func TestKeysTrainOnALinkWhileTheFighterIsEdited(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	edit := func(from, to string) {
		path := filepath.Join(dir, "fighters", "ash", "moves.toml")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path+".new", bytes.ReplaceAll(text, []byte(from), []byte(to)), 0o600))
		require.NoError(t, os.Rename(path+".new", path))
	}
	d := newDesktop(t, dir)
	d.startTraining()
	assert.Equal(t, "48", d.key("v", "training: best combo "), "a fireball from the Special button")
	assert.Greater(t, d.screen.colours(t)[1], 300)

	edit("36], damage = 60", "36], damge = 200")
	assert.Contains(t, d.await(t, "not reloaded: "), "fighters/ash/moves.toml:")
	edit("damge", "damage")
	d.await(t, "training: Reloaded")

	d.key("Tab", "screen: training menu")
	d.goTo("Down", "Link")
	d.key("Return", "screen: link")
	assert.Equal(t, "OVERSEAS", d.key("Left", "training: Link is "))
	d.key("Escape", "screen: training menu")
	d.key("Escape", "screen: training")
	d.key("1", "training: Position loaded")
	assert.Equal(t, "160", d.key("v", "training: best combo "))
	d.quit()
}

// idleReplay is a match in which nobody presses anything.
func idleReplay(t *testing.T) string {
	t.Helper()
	match, err := readMatch(new(contentFlags).source(), "wren", "ash", "")
	require.NoError(t, err)
	d, err := duel.New(match, duel.Setup{})
	require.NoError(t, err)
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, d.Header([2]string{"One", "Two"}))
	require.NoError(t, err)
	session, err := rollback.NewSession(d.Game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}, Record: writer.Record})
	require.NoError(t, err)
	for !session.Done() {
		session.Update(session.Next(), func(rollback.Player) rollback.Input { return 0 })
	}
	require.NoError(t, writer.Finish(session.Result()))
	return writeTemp(t, "idle.bsr", file.String())
}

func TestKeysTakeOverAReplayAndChangeWhatHappened(t *testing.T) {
	display := newScreen(t)
	d := desktop{spawn(t, display.display, "replay", "play", idleReplay(t), "--from", "600", "--profile", t.TempDir()), t, display}
	require.Eventually(t, func() bool { return display.colours(t)[1] > 300 }, 2*time.Minute, 100*time.Millisecond)
	d.key("Tab", "screen: replay menu")
	d.goTo("Down", "Take over 2: ASH")
	from, err := strconv.Atoi(d.key("Return", "takeover: side 2 from frame "))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, from, 600)
	d.await(t, "takeover: Go!")
	assert.Equal(t, "48", d.key("v", "takeover: best combo "), "the fireball is side 2's")

	d.key("Tab", "screen: takeover menu")
	d.goTo("Up", "Back to the replay")
	d.key("Return", "screen: replay")
	display.press(t, "Escape")
	out := d.wait()
	assert.Zero(t, out.status, out.stderr)
}
