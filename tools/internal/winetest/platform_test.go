//go:build system

package winetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// platform runs the programs that were built for one operating system.
type platform struct {
	programs string
	// wineEnv is nil for Linux.
	wineEnv []string
}

func newLinux(t *testing.T) platform {
	t.Helper()
	return platform{programs: build(t, nil)}
}

// newWindows makes a temporary Wine prefix, whose windows open on the display.
func newWindows(t *testing.T, display string) platform {
	t.Helper()
	programs := build(t, []string{"GOOS=windows", "GOARCH=amd64"}, "-overlay", overlayWithoutNetReset(t))

	home := t.TempDir()
	prefix := filepath.Join(home, "prefix")
	require.NoError(t, os.Mkdir(prefix, 0o700))
	env := []string{
		"WINEPREFIX=" + prefix, "HOME=" + home, "TMPDIR=" + home, "DISPLAY=" + display, "WINEDEBUG=-all",
		// Turned off: Mono and Gecko, which Wine would download; desktop menu entries; this machine's
		// sound and gamepads; and the debugger, whose dialog would keep a crashed program waiting.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winepulse.drv,winealsa.drv,winebus.sys,winedbg.exe=",
	}
	// The server stays up between programs, but not for ever if the test is killed.
	start(t, env, "wineserver", "-p60").wait()
	t.Cleanup(func() { stopWineServer(t, env) })
	start(t, env, "wine", "wineboot", "--init").wait()

	// Go looks for this DLL only in the system folder.
	dll := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	run(t, nil, "x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", dll, "testdata/bcryptprimitives.def")
	return platform{programs: programs, wineEnv: env}
}

// stopWineServer ends the server of the prefix that env names, with all its programs.
func stopWineServer(t *testing.T, env []string) {
	t.Helper()
	wineserver := func(flag string) error {
		command := exec.Command("wineserver", flag) // the test's context has ended by now
		command.Env = append(os.Environ(), env...)
		return command.Run()
	}
	_ = wineserver("-k") // it fails if the server has already gone
	assert.NoError(t, wineserver("-w"))
}

func (p platform) start(t *testing.T, program string, args ...string) *process {
	t.Helper()
	path := filepath.Join(p.programs, program)
	if p.wineEnv == nil {
		return start(t, nil, path, args...)
	}
	return start(t, p.wineEnv, "wine", append([]string{path + ".exe"}, args...)...)
}

// path is what this platform's programs call a file. Wine's drive Z: is the root folder.
func (p platform) path(absolute string) string {
	if p.wineEnv == nil {
		return absolute
	}
	return "Z:" + strings.ReplaceAll(absolute, "/", `\`)
}
