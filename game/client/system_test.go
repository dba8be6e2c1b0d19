//go:build system

package client_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
)

// childVariable turns the test binary into a game, since a window needs the main goroutine.
const childVariable = "BACKSTEP_TEST_WINDOW"

const profileVariable = "BACKSTEP_TEST_PROFILE"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Println("display:", client.HasDisplay())
	if err := client.Run(context.Background(), client.Options{Title: "test", Profile: profile.Dir(os.Getenv(profileVariable))}, &echo{}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// echo prints each new press. It reads on one update in ten, as a match that keeps stalling does.
type echo struct {
	updates int
	last    fight.Input
}

func (e *echo) Update(read func() fight.Input) {
	if e.updates++; e.updates == 10 {
		fmt.Println("ready")
	}
	if e.updates%10 == 0 {
		in := read()
		if pressed := in &^ e.last; pressed != 0 {
			fmt.Println(uint8(pressed))
		}
		e.last = in
	}
}

func (*echo) View() client.View { return client.View{Message: "Testing"} }

func command(t *testing.T, display, name string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a hang ends
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), childVariable+"=1", "DISPLAY="+display)
	// Xvfb removes its socket only if it is asked nicely.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	return cmd
}

// start runs a command until the test ends, and returns its lines.
func start(t *testing.T, cmd *exec.Cmd) *bufio.Scanner {
	t.Helper()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return bufio.NewScanner(out)
}

func next(t *testing.T, lines *bufio.Scanner) string {
	t.Helper()
	require.True(t, lines.Scan(), "the output ended")
	return lines.Text()
}

func TestRealKeyTapsRegisterOnceThroughStallsAndEscapeQuits(t *testing.T) {
	display := ":" + next(t, start(t, command(t, "", "Xvfb", "-displayfd", "1", "-screen", "0", "640x360x24", "-nolisten", "tcp", "-noreset")))
	game := command(t, display, os.Args[0])
	dir := profile.Dir(t.TempDir())
	require.NoError(t, dir.WriteSettings([]byte("version = 1\nkeyboard.left.heavy = ['q']")))
	game.Env = append(game.Env, profileVariable+"="+string(dir))
	lines := start(t, game)
	require.Equal(t, "display: true", next(t, lines))
	require.Equal(t, "ready", next(t, lines))
	tap := func(key string) {
		out, err := command(t, display, "xdotool", "mousemove", "320", "180", "key", "--delay", "0", key).CombinedOutput()
		require.NoError(t, err, string(out))
	}
	for _, press := range []struct {
		key  string
		want fight.Input
	}{{"j", fight.Light}, {"j", fight.Light}, {"Left", fight.Left}, {"u", fight.Light | fight.Medium}, {"v", fight.Special}, {"q", fight.Heavy}} {
		tap(press.key)
		require.Equal(t, fmt.Sprint(uint8(press.want)), next(t, lines), press.key)
	}
	tap("Escape")
	assert.False(t, lines.Scan(), "a press came twice: %s", lines.Text())
	require.NoError(t, game.Wait())
}

func TestAWindowThatCannotOpenIsOneClearLine(t *testing.T) {
	for _, display := range []string{"", "not a display"} {
		out, err := command(t, display, os.Args[0]).CombinedOutput()
		require.Error(t, err)
		assert.True(t, strings.HasPrefix(string(out), "display: false\ncannot open a window: "), string(out))
		assert.Equal(t, 2, strings.Count(string(out), "\n"), string(out))
	}
}
