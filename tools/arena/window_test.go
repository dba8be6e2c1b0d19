//go:build system

package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/arena/internal/sim"
	"github.com/backstep/backstep/tools/arena/internal/view"
	"github.com/backstep/backstep/tools/internal/processtest"
)

// startScreen makes an Xvfb the test's display, and returns a function that counts the colours on it.
func startScreen(t *testing.T) (colours func() int) {
	t.Helper()
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-fbdir", dir, "-nolisten", "tcp", "-noreset")
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) } // so that it removes its socket
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	return func() int {
		dump, err := os.ReadFile(filepath.Join(dir, "Xvfb_screen0"))
		require.NoError(t, err)
		seen := map[uint32]bool{}
		for at := len(dump) - 4*view.Width*view.Height; at < len(dump); at += 4 {
			seen[binary.LittleEndian.Uint32(dump[at:])] = true
		}
		return len(seen)
	}
}

func xdotool(t *testing.T, script string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "xdotool", strings.Fields(script)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestTheWindowDrawsAndItsKeysAndMouseReachTheRelay(t *testing.T) {
	colours := startScreen(t)
	relay := startRelay(t)
	player := play(t, relay, "--frames", "480")
	relay.AwaitLog("group began")
	processtest.Eventually(t, "the field to be drawn", func() bool { return colours() > 2000 })
	// The ship starts at 700, 378, and flies down, so the mouse is up and to the left of it, at no angle that keys could give.
	xdotool(t, "mousemove 100 278 mousedown 1 keydown s")
	time.Sleep(time.Second)
	xdotool(t, "key space")
	end := processtest.Result[result](player)
	require.Equal(t, "valid", end.Verdict)

	var recording *replay.Replay
	processtest.Eventually(t, "the replay to be stored", func() bool {
		var err error
		recording, err = replay.Read(bytes.NewReader(relay.Get("/api/groups/" + end.MatchID + "/replay")))
		return err == nil
	})
	var dashes int
	aims := map[fixed.Vec]bool{}
	for frame := range end.Frames {
		if pad := sim.Pad.Unpack(recording.Input(frame, rollback.Player(0))); pad.Left == (fixed.Vec{Y: fixed.One}) {
			dashes += int(pad.Buttons & sim.Dash)
			aims[pad.Right] = true
			assert.True(t, pad.Right.X < pad.Right.Y && pad.Right.Y < 0, "the aim on frame %d is %v", frame, pad.Right)
		}
	}
	assert.Positive(t, dashes, "a tap is not lost")
	assert.Greater(t, len(aims), 2, "the aim follows the mouse as the ship moves")

	local := arena(t, "--json")
	processtest.Eventually(t, "the second window", func() bool { return colours() > 2000 })
	xdotool(t, "mouseup 1 keyup s key Escape")
	assert.Equal(t, "disconnected", processtest.Result[result](local).Outcome)
}

func TestWithNoDisplayTheErrorNamesHeadless(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	process := arena(t)
	assert.Equal(t, 1, process.Wait())
	process.AwaitLog("try --headless")
}
