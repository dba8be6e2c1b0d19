// Package processtest runs the real commands for tests, on loopback and in real time. Its own tests are of
// backstep-relay. They only log what takes how long; package relay asserts that in virtual time.
package processtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// waitLimit bounds every wait. It is long so that only a hang reaches it, and never a busy machine.
	waitLimit    = 3 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// Build builds the named commands of the source tree at root into dir.
func Build(ctx context.Context, root, dir string, commands ...string) error {
	// With -trimpath, source in a new temporary folder still finds its packages in the build cache.
	args := []string{"build", "-trimpath", "-o", dir + string(os.PathSeparator)}
	for _, command := range commands {
		args = append(args, "./tools/"+command)
	}
	build := exec.CommandContext(ctx, "go", args...)
	build.Dir = root
	out, err := build.CombinedOutput()
	if err != nil {
		return fmt.Errorf("build %s: %w\n%s", root, err, out)
	}
	return nil
}

// Eventually waits until the condition holds. Unlike require.Eventually it calls the condition on the
// test's goroutine, so that the condition can fail the test.
func Eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !condition(); time.Sleep(pollInterval) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// output can be read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a running command.
type Process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Start starts a command, which ends with the test. A test that fails logs the command's output.
func Start(t *testing.T, program string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, command: exec.Command(program, args...), exited: make(chan struct{})}
	// A developer's own BACKSTEP_DB must not lead a test to a real database.
	p.command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "BACKSTEP_") })
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	require.NoError(t, p.command.Start())
	go func() {
		_ = p.command.Wait() // Wait gives the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("%v\n%s%s", p.command, &p.stderr, &p.stdout)
		}
	})
	return p
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// AwaitLog waits until standard error matches the pattern, and returns the pattern's groups.
func (p *Process) AwaitLog(pattern string) []string {
	p.t.Helper()
	var found []string
	expression := regexp.MustCompile(pattern)
	Eventually(p.t, pattern, func() bool {
		exited := p.Exited() // first, or the last lines could come after the search
		found = expression.FindStringSubmatch(p.stderr.String())
		require.False(p.t, found == nil && exited, "%v ended without logging %q", p.command, pattern)
		return found != nil
	})
	return found[1:]
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(signal))
}

// Kill ends the process with SIGKILL, and waits until it has gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have ended by itself
	<-p.exited
}

// Wait returns the exit status, which is -1 after death by a signal.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(waitLimit):
		require.FailNow(p.t, "the process does not end", "%v", p.command)
	}
	return p.command.ProcessState.ExitCode()
}

// Result requires that a process with --json succeeds, and decodes the last line of its output.
func Result[T any](p *Process) (result T) {
	p.t.Helper()
	require.Zero(p.t, p.Wait(), "the exit status of %v", p.command)
	lines := strings.Split(strings.TrimSpace(p.stdout.String()), "\n")
	require.NoError(p.t, json.Unmarshal([]byte(lines[len(lines)-1]), &result))
	return result
}
