//go:build system

package winetest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// waitLimit only ends a test that hangs.
	waitLimit    = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// process is a running program. Its output goes to files, because Wine's background programs would
// inherit a pipe and keep it open.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr string
	exited         chan struct{}
	// awaited is how much of standard error earlier calls of await have consumed.
	awaited int
}

// start runs a program with some more environment variables, at most until the test ends.
func start(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	dir := t.TempDir()
	stdout, err := os.Create(filepath.Join(dir, "stdout"))
	require.NoError(t, err)
	defer stdout.Close() //nolint:errcheck // only the program writes to it
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	require.NoError(t, err)
	defer stderr.Close() //nolint:errcheck // only the program writes to it

	command := exec.CommandContext(t.Context(), program, args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), stdout, stderr
	require.NoError(t, command.Start())
	p := &process{t: t, command: command, stdout: stdout.Name(), stderr: stderr.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // wait checks the exit status
		close(p.exited)
	}()
	t.Cleanup(func() { <-p.exited })
	return p
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// poll reports whether the condition came true within waitLimit.
func poll(condition func() bool) bool {
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if condition() {
			return true
		}
	}
	return false
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// await waits for a line of standard error that has the text, and returns the rest of that line.
func (p *process) await(text string) string {
	p.t.Helper()
	line := regexp.MustCompile(regexp.QuoteMeta(text) + `(.*)\n`)
	poll(func() bool { return p.hasExited() || line.MatchString(readText(p.t, p.stderr)[p.awaited:]) })
	log := readText(p.t, p.stderr)
	unread := log[p.awaited:]
	found := line.FindStringSubmatchIndex(unread)
	require.NotNil(p.t, found, "no new line has %q in:\n%s", text, log)
	p.awaited += found[1]
	return strings.TrimSpace(unread[found[2]:found[3]])
}

// wait requires the program to succeed, and returns its standard output.
func (p *process) wait() string {
	p.t.Helper()
	require.True(p.t, poll(p.hasExited), "%s did not end:\n%s", p.command, readText(p.t, p.stderr))
	require.Zero(p.t, p.command.ProcessState.ExitCode(), "%s:\n%s", p.command, readText(p.t, p.stderr))
	return readText(p.t, p.stdout)
}

// interrupt requires a clean end on SIGINT, which Wine delivers as Ctrl+C.
func (p *process) interrupt() {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(os.Interrupt))
	p.wait()
}

func (p *process) kill() {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Kill())
	<-p.exited
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}
