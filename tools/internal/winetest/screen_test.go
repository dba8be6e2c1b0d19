//go:build system

package winetest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const screenWidth, screenHeight, pixelBytes = 640, 400, 4

// screen is an Xvfb whose pixels are in a file.
type screen struct{ display, file string }

func newScreen(t *testing.T) screen {
	t.Helper()
	dir := t.TempDir()
	size := fmt.Sprintf("%dx%dx24", screenWidth, screenHeight)
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", dir, "-nolisten", "tcp", "-noreset")
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // so that it removes its socket
		_ = server.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return screen{":" + strings.TrimSpace(number), filepath.Join(dir, "Xvfb_screen0")}
}

func (s screen) press(t *testing.T, key string) {
	t.Helper()
	run(t, []string{"DISPLAY=" + s.display}, "xdotool", "key", key)
}

// picture is the pixels of a screenshot.
type picture []byte

func (s screen) capture(t *testing.T) picture {
	t.Helper()
	dump, err := os.ReadFile(s.file)
	require.NoError(t, err)
	return dump[len(dump)-screenWidth*screenHeight*pixelBytes:]
}

// showsGame tells the game's art, which has over 20,000 colours, from an empty window or a dialog.
func (p picture) showsGame() bool {
	colours := map[[pixelBytes]byte]bool{}
	for pixel := range slices.Chunk(p, pixelBytes) {
		colours[[pixelBytes]byte(pixel)] = true
	}
	return len(colours) > 1000
}
