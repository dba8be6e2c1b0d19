//go:build system

package main

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// click presses a point of a window that fills a screen of 1280 by 720.
func (d desktop) click(x, y int, until string) string {
	d.t.Helper()
	d.screen.xdotool(d.t, "mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "1")
	return d.await(d.t, until)
}

func (d desktop) xclip(direction string) *exec.Cmd {
	command := exec.CommandContext(d.t.Context(), "xclip", direction, "-selection", "clipboard")
	command.Env = append(os.Environ(), "DISPLAY="+d.screen.display)
	return command
}

// awaitClipboard polls, since xclip takes the clipboard only after its command has returned.
func (d desktop) awaitClipboard(want string) {
	d.t.Helper()
	var held []byte
	for tries := 0; string(held) != want; tries++ {
		require.Less(d.t, tries, 2000, "the clipboard holds %q", held)
		held, _ = d.xclip("-out").Output() // it fails while the clipboard is empty
	}
}

func TestAWindowTakesClicksAPastedLinkAndComposedLetters(t *testing.T) {
	t.Setenv("LC_ALL", "C.UTF-8") // X11's own input method composes by the locale
	address, display := startRelay(t), newScreenOfSize(t, "1280x720")
	require.NoError(t, exec.CommandContext(t.Context(), "setxkbmap", "-display", display.display, "us", "-variant", "intl").Run())
	d := desktop{spawn(t, display.display, "--profile", t.TempDir()), t, display}
	link := "http://" + address + "/play/#room=do-jo\n"
	copying := d.xclip("-in")
	copying.Stdin = strings.NewReader(link)
	require.NoError(t, copying.Run())
	d.awaitClipboard(link)

	d.await(t, "screen: welcome")
	display.xdotool(t, "search", "--sync", "--onlyvisible", "--class", "Backstep")
	d.click(1220, 698, "screen: title")
	d.key("Down", "row: ") // so that the title has been drawn
	d.click(260, 372, "screen: online")
	d.click(400, 195, "screen: writing relay's address")
	display.press(t, "ctrl+v")
	assert.Equal(t, "DOJO", d.key("Return", "room: "))
	d.await(t, "screen: lobby")
	d.key("Down", "row: ") // the lobby may have opened between frames, and can be pressed only once it is drawn

	d.click(900, 437, "The invitation is copied")
	d.awaitClipboard("Your friend enters room DOJO at the relay " + address)

	d.click(200, 594, "screen: writing chat")
	display.xdotool(t, "key", "c", "a", "f", "dead_acute", "e")
	// Enter could come in the very frame that ends the composition, and would then count as part of it.
	assert.Regexp(t, `^Player \d{4}: café$`, d.click(1050, 698, "chat: "))

	d.click(1200, 698, "screen: online")
	require.NoError(t, d.command.Process.Signal(os.Interrupt))
	out := d.wait()
	require.Zero(t, out.status, out.stderr)
}
