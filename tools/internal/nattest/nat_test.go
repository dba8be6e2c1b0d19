//go:build system && linux

// Package nattest plays matches between the real commands through the kernel's own NATs, to check
// what the simulated ones of netsim only assume. It also tests what else needs a network of its own: finding
// games on a LAN, and browsers' WebRTC. It needs root, iproute2, nftables, Chromium and Firefox.
package nattest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
)

const (
	// frames is 15 s of play. Punching takes a few round trips, but if its first volley is lost the
	// next probe is 10 s later.
	frames = 900
	// matchesAtOnce is well above the number of cores, since a match mostly sleeps.
	matchesAtOnce = 8
	// waitLimit only ends what hangs.
	waitLimit = 2 * time.Minute

	relayAddress = relayHost + ":7777"
)

func wantPath(ours, theirs kind) netplay.Path {
	switch stricter, looser := max(ours, theirs), min(ours, theirs); {
	case ours == blocked:
		return netplay.PathWebSocket
	case stricter == blocked, stricter == symmetric && looser > fullCone:
		return netplay.PathRelay
	}
	return netplay.PathDirect
}

func TestSystemEveryPairingOfRealRoutersFinishesAndGoesDirectWhereItCan(t *testing.T) {
	requireNamespaces(t)
	bin, ctx := buildCommands(t), interruptible(t)

	// t.Parallel would run only as many as there are cores.
	var matches sync.WaitGroup
	defer matches.Wait()
	slots := make(chan struct{}, matchesAtOnce)
	match := func(name string, want [2]netplay.Path, place func(*network) []namespace) {
		slots <- struct{}{}
		matches.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) {
				require.NoError(t, ctx.Err())
				n := newNetwork(t)
				hosts := place(n)
				n.awaitLinks()
				results := play(ctx, t, bin, n.relay, hosts)
				for _, result := range results {
					assert.Equal(t, "finished", result.Outcome)
					assert.Equal(t, frames, result.Frames)
					assert.Zero(t, result.Desyncs)
				}
				assert.NotEmpty(t, results[0].Checksum)
				assert.Equal(t, results[0].Checksum, results[1].Checksum)
				paths := [2]netplay.Path{results[0].Path, results[1].Path}
				assert.Equal(t, want, paths)
				t.Log("paths:", paths)
			})
		})
	}

	for a := open; a <= blocked; a++ {
		for b := a; b <= blocked; b++ {
			match(fmt.Sprint(a, " with ", b), [2]netplay.Path{wantPath(a, b), wantPath(b, a)}, func(n *network) []namespace {
				return append(n.addSite(a, 1), n.addSite(b, 1)...)
			})
		}
	}
	// The router does not hairpin, so the only direct path is the LAN.
	match("one router", [2]netplay.Path{netplay.PathDirect, netplay.PathDirect}, func(n *network) []namespace {
		return n.addSite(symmetric, 2)
	})
}

type result struct {
	Outcome  string       `json:"outcome"`
	Frames   int          `json:"frames"`
	Desyncs  int          `json:"desyncs"`
	Checksum string       `json:"checksum"`
	Path     netplay.Path `json:"path"`
}

func play(ctx context.Context, t *testing.T, bin string, relayAt namespace, hosts []namespace) (results [2]result) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()

	relay := start(ctx, t, relayAt, filepath.Join(bin, "backstep-relay"), "serve", "--listen", relayAddress, "--data", t.TempDir())
	relay.await("msg=serving")

	var players [2]*process
	for i, host := range hosts {
		players[i] = start(ctx, t, host, filepath.Join(bin, "backstep"), "play", "--headless", "--json", "--profile", t.TempDir(),
			"--relay", relayAddress, "--room", "nat", "--bot", strconv.Itoa(i+1), "--frames", strconv.Itoa(frames))
	}
	for i, player := range players {
		<-player.done
		require.NoError(t, player.err, "the player in %s (deadline or interrupt: %v)", hosts[i], ctx.Err())
		lines := strings.Split(strings.TrimSpace(player.read("stdout")), "\n")
		require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &results[i]))
	}
	return results
}

type process struct {
	t       testing.TB
	command *exec.Cmd
	dir     string
	done    chan struct{}
	err     error
}

// start runs a command until the context or the test ends, and shows its output if the test fails.
func start(ctx context.Context, tb testing.TB, space namespace, args ...string) *process {
	tb.Helper()
	p := &process{t: tb, dir: tb.TempDir(), done: make(chan struct{})}
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(p.dir, name))
		require.NoError(tb, err)
		tb.Cleanup(func() { assert.NoError(tb, file.Close()) })
		return file
	}
	args = space.in(args...)
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdout, command.Stderr = create("stdout"), create("stderr")
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setsid: true} // a killed test runs no cleanup
	// A browser is many processes, which the session makes one group.
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	p.command = command
	require.NoError(tb, command.Start())
	go func() {
		p.err = command.Wait()
		close(p.done)
	}()
	tb.Cleanup(func() {
		p.kill()
		if tb.Failed() {
			tb.Logf("%s:\n%s%s", space, p.read("stderr"), p.read("stdout"))
		}
	})
	return p
}

func (p *process) kill() {
	select {
	case <-p.done:
	default:
		_ = p.command.Cancel() // it may have ended just now
		<-p.done
	}
}

func (p *process) read(stream string) string {
	text, err := os.ReadFile(filepath.Join(p.dir, stream))
	require.NoError(p.t, err)
	return string(text)
}

// await waits until the process has logged that text.
func (p *process) await(text string) {
	p.t.Helper()
	p.awaitOutput("stderr", func(written string) bool { return strings.Contains(written, text) })
}

func (p *process) awaitOutput(stream string, enough func(written string) bool) {
	p.t.Helper()
	for !enough(p.read(stream)) {
		select {
		case <-p.done:
			require.True(p.t, enough(p.read(stream)), "the process ended too soon: %v", p.err)
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func requireNamespaces(tb testing.TB) {
	tb.Helper()
	if os.Geteuid() != 0 {
		tb.Fatal(`network namespaces need root: run sudo env "PATH=$PATH" make test-system`)
	}
	for tool, from := range map[string]string{"ip": "iproute2", "nft": "nftables"} {
		if _, err := exec.LookPath(tool); err != nil {
			tb.Fatalf("%v: install %s, as .ci/system-packages does", err, from)
		}
	}
}

// interruptible ends on a signal, or shortly before go test's timeout. Either would otherwise end the
// process at once and leave the namespaces behind.
func interruptible(tb testing.TB) context.Context {
	tb.Helper()
	ctx, stop := signal.NotifyContext(tb.Context(), os.Interrupt, syscall.SIGTERM)
	tb.Cleanup(stop)
	test, isTest := tb.(*testing.T)
	if !isTest { // a benchmark has no timeout
		return ctx
	}
	if deadline, ok := test.Deadline(); ok {
		ctx, stop = context.WithDeadline(ctx, deadline.Add(-5*time.Second))
		tb.Cleanup(stop)
	}
	return ctx
}

func buildCommands(t *testing.T) string {
	t.Helper()
	return build(t, "../../backstep", "../../backstep-relay")
}

// build returns a folder with those programs.
func build(tb testing.TB, programs ...string) string {
	tb.Helper()
	goTool := func(args ...string) string {
		var stderr strings.Builder
		command := exec.CommandContext(tb.Context(), "go", append(args, programs...)...)
		command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &stderr
		out, err := command.Output()
		require.NoError(tb, err, stderr.String())
		return string(out)
	}
	// go test repeats a cached pass unless something that this process itself has read has changed.
	for dir := range strings.Lines(goTool("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}")) {
		_, err := os.ReadDir(strings.TrimSpace(dir))
		require.NoError(tb, err)
	}
	bin := tb.TempDir()
	goTool("build", "-o", bin)
	return bin
}
