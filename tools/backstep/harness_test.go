package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/runner"
)

const asCommand = "BACKSTEP_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command, so that tests can start real processes.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// output is what a command came to.
type output struct {
	status         int
	stdout, stderr string
}

// backstep runs a command in this process.
func backstep(t *testing.T, args ...string) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, cli.Streams{Out: &stdout, Err: &stderr})
	return output{status, stdout.String(), stderr.String()}
}

// lastLine requires the status, and decodes the JSON that ends the output.
func lastLine[T any](t *testing.T, status int, out output) (value T) {
	t.Helper()
	require.Equal(t, status, out.status, out.stderr)
	lines := strings.Split(strings.TrimSpace(out.stdout), "\n")
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &value))
	return value
}

// process is a command running on its own, with no display unless one is given.
type process struct {
	command *exec.Cmd
	stdout  bytes.Buffer
	stderr  *bufio.Reader
	logged  strings.Builder
}

func spawn(t *testing.T, display string, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	p := &process{command: exec.CommandContext(ctx, os.Args[0], args...)}
	p.command.Env = append(os.Environ(), asCommand+"=1", "DISPLAY="+display, "WAYLAND_DISPLAY=")
	p.command.Stdout = &p.stdout
	stderr, err := p.command.StderrPipe()
	require.NoError(t, err)
	p.stderr = bufio.NewReader(io.TeeReader(stderr, &p.logged))
	require.NoError(t, p.command.Start())
	return p
}

// await returns what follows the text on the first line of standard error that has it.
func (p *process) await(t *testing.T, text string) string {
	t.Helper()
	for {
		line, err := p.stderr.ReadString('\n')
		require.NoError(t, err, "no line has %q in:\n%s", text, p.logged.String())
		if _, rest, found := strings.Cut(line, text); found {
			return strings.TrimSpace(rest)
		}
	}
}

func (p *process) wait() output {
	_, _ = io.Copy(io.Discard, p.stderr) // logged keeps it
	_ = p.command.Wait()                 // the status says it all
	return output{p.command.ProcessState.ExitCode(), p.stdout.String(), p.logged.String()}
}

// startMatch starts two headless players, each with a new profile and its own further arguments.
func startMatch(t *testing.T, shared, host, guest []string) [2]*process {
	t.Helper()
	play := func(own []string, meet ...string) *process {
		args := append([]string{"play", "--headless", "--json", "--profile", t.TempDir()}, meet...)
		return spawn(t, "", append(append(args, shared...), own...)...)
	}
	listener := play(host, "--listen", "127.0.0.1:0")
	return [2]*process{listener, play(guest, "--connect", listener.await(t, "listening on "))}
}

func results(t *testing.T, status int, players [2]*process) (both [2]runner.Result) {
	t.Helper()
	for side, player := range players {
		both[side] = lastLine[runner.Result](t, status, player.wait())
	}
	return both
}

// requireAgreement checks that both sides finished alike, and that both replays verify to that.
func requireAgreement(t *testing.T, both [2]runner.Result) {
	t.Helper()
	for side, result := range both {
		require.Equal(t, "finished", result.Outcome)
		require.Equal(t, side+1, result.Side)
		require.Equal(t, both[0].MatchID, result.MatchID)
		want := replayVerdict{Valid: true, Frames: both[0].Frames, Checksum: both[0].Checksum, Winner: both[0].Winner}
		require.Equal(t, want, replayVerdict{Valid: true, Frames: result.Frames, Checksum: result.Checksum, Winner: result.Winner})
		require.Equal(t, want, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", result.Replay)))
	}
}

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// recordedData is the path of a file of real controller input or of a real link, which the project
// does not ship. Without it the test is skipped.
func recordedData(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		t.Skip("no recorded data:", err)
	}
	return path
}
