package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/load"
)

const asCommand = "BACKSTEP_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

type running struct {
	command            *exec.Cmd
	listen, admin, key string
	// log is the reading end of its standard error.
	log io.Closer
}

// serve takes its settings from the environment, to show that it can.
func serve(tb testing.TB, data string) running {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), os.Args[0], "serve")
	command.Env = append(os.Environ(), asCommand+"=1", "BACKSTEP_LISTEN=127.0.0.1:0", "BACKSTEP_ADMIN=127.0.0.1:0", "BACKSTEP_DATA="+data, "BACKSTEP_DRAIN=1s")
	stderr, err := command.StderrPipe()
	require.NoError(tb, err)
	require.NoError(tb, command.Start())
	tb.Cleanup(func() { _ = command.Wait() })
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(tb, err)
	go io.Copy(io.Discard, stderr) //nolint:errcheck // or the log would fill the pipe
	found := regexp.MustCompile(`msg=serving listen=(\S+) admin=(\S+) key=(\S+)`).FindStringSubmatch(line)
	require.NotNil(tb, found, line)
	return running{command, found[1], found[2], found[3], stderr}
}

func get(tb testing.TB, address, path string) (status int, body string) {
	tb.Helper()
	response, err := http.Get("http://" + address + path)
	require.NoError(tb, err)
	defer response.Body.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return response.StatusCode, string(data)
}

func counter() (rollback.Game, error) {
	return rollback.Flat(new(uint64), func(sum *uint64, tick *rollback.Tick) { *sum += uint64(tick.Inputs[0] + tick.Inputs[1]) })
}

// play stays in a match until ctx ends, and calls underWay once its first seconds are confirmed.
func play(ctx context.Context, address string, underWay func()) error {
	defer underWay()
	relay, err := netplay.DialRelay(ctx, address, netplay.Options{Game: "count"}, netplay.RelayConfig{RelayOnly: true})
	if err != nil {
		return err
	}
	defer relay.Close() //nolint:errcheck // the relay is gone by then
	if err := relay.Enter(ctx, "dojo"); err != nil {
		return err
	}
	if err := relay.Choose(nil, true); err != nil {
		return err
	}
	conn, _, err := relay.Await(ctx)
	if err != nil {
		return err
	}
	game, err := counter()
	if err != nil {
		return err
	}
	match, err := conn.Play(ctx, game, netplay.MatchConfig{Window: 8})
	for ; err == nil && ctx.Err() == nil; time.Sleep(time.Until(match.Next())) {
		if match.Update(func() rollback.Input { return 3 }); match.Confirmed() > 150 {
			underWay()
		}
	}
	return err
}

func TestSIGTERMWithAMatchRunningFlushesItsRecordingAndExits(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	data := t.TempDir()
	server := serve(t, data)
	series := func() []string {
		_, text := get(t, server.admin, "/metrics")
		return regexp.MustCompile(`(?m)^backstep_\S+`).FindAllString(text, -1)
	}
	idle := series()
	status, _ := get(t, server.listen, "/healthz")
	assert.Equal(t, http.StatusOK, status)
	status, _ = get(t, server.listen, "/metrics")
	assert.Equal(t, http.StatusNotFound, status, "metrics are for the admin port alone")

	ctx, stop := context.WithCancel(t.Context())
	var players, underWay sync.WaitGroup
	defer players.Wait()
	defer stop()
	for range 2 {
		underWay.Add(1)
		players.Go(func() { assert.NoError(t, play(ctx, server.listen, sync.OnceFunc(underWay.Done))) })
	}
	underWay.Wait()
	_, metrics := get(t, server.admin, "/metrics")
	assert.Contains(t, metrics, "\nbackstep_matches 1\n")
	assert.Equal(t, idle, series(), "clients add no series")

	require.NoError(t, server.command.Process.Signal(syscall.SIGTERM))
	require.NoError(t, server.command.Wait())
	restarted := serve(t, data)
	_, list := get(t, restarted.listen, "/api/matches")
	_, file := get(t, restarted.listen, "/api/matches/"+regexp.MustCompile(`[0-9a-f]{32}`).FindString(list)+"/replay")
	recording, err := replay.Read(strings.NewReader(file))
	require.NoError(t, err)
	game, err := counter()
	require.NoError(t, err)
	verdict, err := recording.Verify(game)
	require.NoError(t, err)
	assert.Positive(t, verdict.Frames)

	assert.Equal(t, server.key, restarted.key, "the key outlives a restart")
}

func TestARelayWhoseLogsReaderHasGoneServesOnAndCountsTheLines(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	server := serve(t, t.TempDir())
	require.NoError(t, server.log.Close())
	_, err := load.Run(t.Context(), load.Config{Address: server.listen, Content: builtin(t), Matches: 1, Duration: time.Second})
	require.NoError(t, err)
	assert.InDelta(t, 1, server.metric(t, `backstep_verdicts_total{verdict="valid"}`), 0)
	assert.InDelta(t, 2, server.metric(t, "backstep_log_lines_dropped_total"), 0, "the match's start and end")
	require.NoError(t, server.command.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, server.command.Wait())
}

func TestARelayThatHasLostAResultServesAndThenExitsWith1(t *testing.T) {
	data := t.TempDir()
	damaged := filepath.Join(data, "spool", strings.Repeat("0", 32)+".result")
	require.NoError(t, os.Mkdir(filepath.Dir(damaged), 0o700))
	require.NoError(t, os.WriteFile(damaged, []byte("backstep-res"), 0o600))
	for _, want := range []int{1, 0} { // by the second start the file has been set aside
		ctx, stop := context.WithCancel(t.Context())
		log := &stopWhenServing{stop: stop}
		line := []string{"serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--data", data}
		assert.Equal(t, want, program().Run(ctx, line, io.Discard, log), log.String())
		assert.Contains(t, log.String(), "msg=serving")
		assert.Equal(t, want == 1, strings.Contains(log.String(), "is set aside"))
	}
}

type stopWhenServing struct {
	bytes.Buffer
	stop func()
}

func (s *stopWhenServing) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("msg=serving")) {
		s.stop()
	}
	return s.Buffer.Write(line)
}

func TestMistakesNameTheFlag(t *testing.T) {
	busy := t.TempDir()
	other := serve(t, busy)
	for args, c := range map[string]struct {
		status int
		want   string
	}{
		"--data " + busy:           {2, "its own with --data DIR"},
		"--listen 7777":            {2, "give a host and a port"},
		"--max-rooms=-1":           {2, "a limit of -1 rooms"},
		"--listen " + other.listen: {1, "choose another with --listen"},
		"--admin " + other.admin:   {1, "choose another with --admin"},
	} {
		var stderr bytes.Buffer
		line := append([]string{"serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--data", t.TempDir()}, strings.Fields(args)...)
		assert.Equal(t, c.status, program().Run(t.Context(), line, io.Discard, &stderr), args)
		assert.Contains(t, stderr.String(), c.want)
	}
}
