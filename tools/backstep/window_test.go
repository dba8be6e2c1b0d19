//go:build system

package main

import (
	"bufio"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// screen is an Xvfb whose pixels are in a file.
type screen struct{ display, file string }

func newScreen(t *testing.T) screen {
	t.Helper()
	return newScreenOfSize(t, "1280x400")
}

func newScreenOfSize(t *testing.T, size string) screen {
	t.Helper()
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-screen", "0", size+"x24", "-fbdir", dir, "-nolisten", "tcp", "-noreset")
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) } // so that it removes its socket
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return screen{":" + strings.TrimSpace(number), filepath.Join(dir, "Xvfb_screen0")}
}

func (s screen) press(t *testing.T, key string) {
	t.Helper()
	s.xdotool(t, "key", key)
}

func (s screen) xdotool(t *testing.T, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "xdotool", append([]string{"mousemove", "640", "200"}, args...)...)
	command.Env = append(os.Environ(), "DISPLAY="+s.display)
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// colours counts those in each half of the screen.
func (s screen) colours(t *testing.T) (halves [2]int) {
	t.Helper()
	dump, err := os.ReadFile(s.file)
	require.NoError(t, err)
	const width, height, pixelBytes = 1280, 400, 4
	pixels := dump[len(dump)-width*height*pixelBytes:]
	seen := [2]map[uint32]bool{{}, {}}
	for i := range width * height {
		seen[i%width/(width/2)][binary.LittleEndian.Uint32(pixels[i*pixelBytes:])] = true
	}
	return [2]int{len(seen[0]), len(seen[1])}
}

func TestDemoDrawsBothScreensAndAKeyTakesOverFromTheBot(t *testing.T) {
	display, recorded := newScreen(t), filepath.Join(t.TempDir(), "demo.bsr")
	demo := spawn(t, display.display, "demo", "--json", "--frames", "1500", "--record", recorded)
	demo.await(t, "frame 6")
	assert.Greater(t, min(display.colours(t)[0], display.colours(t)[1]), 300)
	display.press(t, "Up")

	result := lastLine[sidesResult](t, 0, demo.wait())
	assert.True(t, result.agree())
	pad := backstep(t, "replay", "pads", recorded, "--side", "1").stdout
	assert.Regexp(t, `\n\d+ 8\n\d+ 5\n$`, pad, "after the one press nobody plays")

	watching := spawn(t, display.display, "replay", "play", "--json", "--from", "1440", recorded)
	assert.JSONEq(t, `{"frames": 1500}`, watching.wait().stdout)
}
