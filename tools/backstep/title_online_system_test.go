//go:build system

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// desktop is the game on a screen of its own.
type desktop struct {
	*process
	t      *testing.T
	screen screen
}

func newDesktop(t *testing.T, assets string) desktop {
	t.Helper()
	display := newScreen(t)
	return desktop{spawn(t, display.display, "--profile", t.TempDir(), "--assets", assets), t, display}
}

// key presses one and waits for a line of the log. Wait for a screen's own line before pressing anything on it, because
// the game ignores a key that was pressed before the screen came up.
func (d desktop) key(key, until string) string {
	d.t.Helper()
	d.screen.press(d.t, key)
	return d.await(d.t, until)
}

// skipLessons answers what a new profile is asked first.
func (d desktop) skipLessons() {
	d.t.Helper()
	d.await(d.t, "screen: welcome")
	d.key("Escape", "screen: title")
}

// goTo presses a key until the cursor is on a row.
func (d desktop) goTo(key, row string) {
	d.t.Helper()
	for presses := 0; d.key(key, "row: ") != row; presses++ {
		require.Less(d.t, presses, 12, "there is no row %s", row)
	}
}

// write chooses the row under the cursor, and types a line into the screen that follows.
func (d desktop) write(text, until string) string {
	d.t.Helper()
	d.key("Return", "screen: writing")
	d.screen.xdotool(d.t, "type", text)
	return d.key("Return", until)
}

func TestTwoWindowsMeetInARoomChatAndPlayAMatch(t *testing.T) {
	address, assets := startRelay(t), shortRounds(t)
	ann, bo := newDesktop(t, assets), newDesktop(t, assets)
	for name, d := range map[string]desktop{"Ann": ann, "Bo": bo} {
		d.skipLessons()
		d.goTo("Down", "Online")
		d.key("Return", "screen: online")
		d.goTo("Up", "Name")
		d.write(name, "screen: online")
	}
	ann.goTo("Down", "Make a room")
	code := ann.write(address, "room: ")
	bo.goTo("Down", "Enter a room")
	bo.write(address, "screen: writing room code")
	bo.screen.xdotool(t, "type", strings.ToLower(code))
	assert.Equal(t, "Ann and Bo", bo.key("Return", "seated: "))

	ann.await(t, "seated: ")
	ann.goTo("Up", "Chat")
	const line = "Good luck, Bo! <3"
	assert.Equal(t, "Ann: "+line, ann.write(line, "chat: "))
	assert.Equal(t, "Ann: "+line, bo.await(t, "chat: "))
	assert.Greater(t, bo.screen.colours(t)[1], 300)

	ann.goTo("Down", "Ready")
	ann.key("Return", "ready to play")
	bo.key("Return", "screen: offer")
	ann.await(t, "screen: offer")
	ann.screen.press(t, "Return")
	replays := [2]string{bo.key("Return", "replay: "), ann.await(t, "replay: ")}
	var verdicts [2]replayVerdict
	for i, d := range []desktop{bo, ann} {
		assert.Equal(t, "valid", d.await(t, "verdict: "))
		d.await(t, "screen: online results")
		d.key("Escape", "screen: lobby")
		verdicts[i] = lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", replays[i]))
	}
	assert.Equal(t, verdicts[0], verdicts[1])
	assert.Greater(t, verdicts[0].Frames, 120)
	for _, d := range []desktop{ann, bo} {
		require.NoError(t, d.command.Process.Signal(os.Interrupt))
		out := d.wait()
		require.Zero(t, out.status, out.stderr)
	}
}

// The sound library is given a server that is not there and no cards, whatever this machine has.
func TestWithNoAudioDeviceTheGameIsPlayedInSilence(t *testing.T) {
	t.Setenv("PULSE_SERVER", "unix:"+filepath.Join(t.TempDir(), "none"))
	t.Setenv("ALSA_CONFIG_PATH", writeTemp(t, "alsa.conf", ""))
	display := newScreen(t)
	demo := spawn(t, display.display, "demo", "--json", "--frames", "200", "--net", "lan", "--profile", t.TempDir())
	out := demo.wait()
	assert.Contains(t, out.stderr, "playing in silence: ")
	played := lastLine[sidesResult](t, 0, out).Sides[0]
	assert.Equal(t, 200, played.Frames)
	assert.Equal(t, "valid", played.Verdict)
}
