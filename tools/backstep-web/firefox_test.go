//go:build system && !js

package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

// firefoxPreferences leave Firefox nothing to reach but loopback: it looks up no name, its proxy refuses everything,
// and its WebRTC uses no other interface.
const firefoxPreferences = `
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]d);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[1]d);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("media.peerconnection.ice.obfuscate_host_addresses", false); // which would be announced by multicast
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("media.peerconnection.ice.loopback", true);
user_pref("media.peerconnection.ice.force_interface", "lo");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("devtools.console.stdout.content", true);
user_pref("webgl.force-enabled", true);
`

// program is a process, and the lines of its standard output.
type program struct {
	t     *testing.T
	lines *bufio.Scanner
	seen  strings.Builder
}

// startProgram runs a program, with all that it starts, until the test ends.
func startProgram(t *testing.T, env []string, name string, args ...string) *program {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute) // only so that a hang ends
	command := exec.CommandContext(ctx, name, args...)
	command.Env = append(os.Environ(), env...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	out, err := command.StdoutPipe()
	require.NoError(t, err)
	t.Cleanup(cancel)
	require.NoError(t, command.Start(), "make test-system installs it")
	t.Cleanup(func() {
		cancel()
		_ = command.Wait() // it ends by the signal
	})
	return &program{t: t, lines: bufio.NewScanner(out)}
}

// await returns the next line that has the text.
func (p *program) await(text string) string {
	p.t.Helper()
	for p.lines.Scan() {
		fmt.Fprintln(&p.seen, p.lines.Text())
		if strings.Contains(p.lines.Text(), text) {
			return p.lines.Text()
		}
	}
	require.FailNow(p.t, "the program has ended", "no line has %q in:\n%s", text, &p.seen)
	return ""
}

func TestFirefoxFinishesARefereedMatch(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	address := startRelay(t, content)
	nativeResult := playNatively(t, address, content)
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "user.js"), fmt.Appendf(nil, firefoxPreferences, proxy.Listener.Addr().(*net.TCPAddr).Port), 0o600))
	screen := startProgram(t, nil, "Xvfb", "-displayfd", "1", "-screen", "0", "640x360x24", "-nolisten", "tcp", "-noreset")
	env := []string{"DISPLAY=:" + screen.await(""), "HOME=" + home, "MOZ_CRASHREPORTER_DISABLE=1"}
	xdotool := func(args ...string) {
		command := exec.CommandContext(t.Context(), "xdotool", args...)
		command.Env = append(os.Environ(), env...)
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}

	firefox := startProgram(t, env, "firefox-esr", "--no-remote", "--profile", home, "--width", "640", "--height", "360", "http://"+address+"/play/#room=dojo")
	firefox.await("seated: Desktop and Player ")
	xdotool("search", "--sync", "--onlyvisible", "--name", "Backstep", "windowfocus", "--sync") // there is no window manager to do it
	xdotool("key", "Return")
	firefox.await("screen: offer")
	xdotool("key", "Return")
	firefox.await("screen: online fight")
	assert.Contains(t, firefox.await("verdict: "), "verdict: valid")
	native := nativeResult()
	assert.Equal(t, []string{"finished", "valid", ""}, []string{native.Outcome, native.Verdict, native.Error})
	assert.Equal(t, matchFrames, native.Frames)
}
