//go:build system

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

// drag holds the mouse at one point until the editor names what it holds, and lets go at another.
func (d desktop) drag(x, y, toX, toY int, name string) {
	d.t.Helper()
	mouse := func(x, y int, action string) { // screen.xdotool would move it elsewhere first
		command := exec.CommandContext(d.t.Context(), "xdotool", "mousemove", strconv.Itoa(x), strconv.Itoa(y), action, "1")
		command.Env = append(os.Environ(), "DISPLAY="+d.screen.display)
		require.NoError(d.t, command.Run())
	}
	mouse(x, y, "mousedown")
	require.Equal(d.t, name, d.await(d.t, "holding: "))
	mouse(toX, toY, "mouseup")
	d.await(d.t, "Changed ")
}

func TestTheMouseDragsAHitBoxAndAJointAndOnlyThoseValuesAreSaved(t *testing.T) {
	dir, display := t.TempDir(), newScreenOfSize(t, "1280x720")
	require.NoError(t, os.CopyFS(dir, assets.Classic()))
	d := desktop{spawn(t, display.display, "edit", "ash", "--move", "jump_medium", "--assets", dir, "--profile", t.TempDir()), t, display}
	d.await(t, "editor: ready")
	display.xdotool(t, "search", "--sync", "--onlyvisible", "--class", "Backstep")

	// The feet are at 500, 470, and a centimetre is two pixels.
	d.drag(650, 330, 674, 320, "hit box")
	d.click(320, 20, "mode: Pose")
	d.drag(440, 254, 420, 240, "near hand")
	d.click(1230, 20, "Saved")
	d.quit()

	changes := map[string][2]string{
		"fighters/ash/moves.toml": {"box = [-30, 28, 105, 42]", "box = [-30, 28, 117, 47]"},
		"fighters/ash/art.toml":   {"hands = [[-30, 108], [8, 122]]", "hands = [[-40, 115], [8, 122]]"},
	}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		before, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		require.Contains(t, string(before), changes[name][0])
		after, err := os.ReadFile(filepath.Join(dir, name))
		assert.Equal(t, strings.Replace(string(before), changes[name][0], changes[name][1], 1), string(after), name)
		return err
	}))
}
