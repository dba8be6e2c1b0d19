package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/backstep/backstep/tools/internal/load"
)

const (
	turnTime = 8 * time.Second
	rounds   = 5
)

func startForwarder(b *testing.B, program string, flags ...string) running {
	b.Helper()
	command := exec.CommandContext(b.Context(), program, flags...)
	stdout, err := command.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(b, err)
	return running{command: command, listen: strings.TrimSpace(address)}
}

// cpuTime is all that the process has used, in the kernel too.
func (r running) cpuTime() time.Duration {
	const processClock = 2 // see clock_getcpuclockid(3)
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^r.command.Process.Pid<<3|processClock), &used) // a dead process fails its turn anyway
	return time.Duration(used.Nano())
}

type turn struct {
	load.Result
	micros float64 // of CPU for each packet
}

// takeTurn measures a server while its load is steady.
func takeTurn(b *testing.B, server running, config load.Config) turn {
	b.Helper()
	marks := make(chan time.Duration, 2)
	config.Address, config.Bare, config.Steady = server.listen, server.admin == "", func() { marks <- server.cpuTime() }
	result, err := load.Run(b.Context(), config)
	require.NoError(b, err)
	if !config.Bare {
		require.Equal(b, result.Matches, result.Valid)
	}
	start, end := <-marks, <-marks
	return turn{result, (end - start).Seconds() * 1e6 / float64(result.Received)}
}

// BenchmarkRelay plays the same packets through a relay that referees and stores the matches, a bare forwarder
// that batches as the relay does, and one that does not. The three take short turns, so that a machine whose
// speed drifts affects them alike. Each figure, ratios included, is the median of the rounds.
func BenchmarkRelay(b *testing.B) {
	forwarder := filepath.Join(b.TempDir(), "bareforwarder")
	out, err := exec.CommandContext(b.Context(), "go", "build", "-o", forwarder, "../../relay/internal/bareforwarder").CombinedOutput()
	require.NoError(b, err, "%s", out)
	for _, config := range []load.Config{{Matches: 50}, {Matches: 200}, {Matches: 200, Arrivals: 20}, {Matches: 500}} {
		config.Content, config.Duration = builtin(b), turnTime
		b.Run(fmt.Sprintf("%dmatches-%darrivals", config.Matches, config.Arrivals), func(b *testing.B) {
			for b.Loop() {
				compare(b, config, serve(b, b.TempDir()), startForwarder(b, forwarder, "-batched"), startForwarder(b, forwarder))
			}
		})
	}
}

func compare(b *testing.B, config load.Config, relay, batched, single running) {
	b.Helper()
	figures := map[string][]float64{}
	idleBytes := relay.metric(b, "process_resident_memory_bytes")
	for round := range rounds {
		ours := takeTurn(b, relay, config)
		grownBytes := relay.metric(b, "process_resident_memory_bytes") - idleBytes
		unbatched, batching := takeTurn(b, single, config), takeTurn(b, batched, config)
		b.Logf("round %d: CPU %.1f, %.1f and %.1f µs; p99 %.2f, %.2f and %.2f ms (relay, batched, unbatched)", round+1,
			ours.micros, batching.micros, unbatched.micros, ours.AddedP99MS, batching.AddedP99MS, unbatched.AddedP99MS)
		for unit, value := range map[string]float64{
			"µs/packet": ours.micros, "batched-µs/packet": batching.micros, "unbatched-µs/packet": unbatched.micros,
			"cpu-x-batched": ours.micros / batching.micros, "cpu-x-unbatched": ours.micros / unbatched.micros,
			"p99-ms": ours.AddedP99MS, "batched-p99-ms": batching.AddedP99MS, "unbatched-p99-ms": unbatched.AddedP99MS,
			"p99-x-batched": ours.AddedP99MS / batching.AddedP99MS, "p99-x-unbatched": ours.AddedP99MS / unbatched.AddedP99MS,
			"%lost": 100 * ours.Loss, "kB/match": grownBytes / 1000 / float64(config.Matches),
		} {
			figures[unit] = append(figures[unit], value)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}
