package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/tools/internal/cli"
	"github.com/backstep/backstep/tools/internal/load"
)

func TestLoadPlaysMatchesThatTheRefereeFindsValid(t *testing.T) {
	server := serve(t, t.TempDir())
	var out bytes.Buffer
	line := []string{"load", "--relay", server.listen, "--matches", "3", "--duration", "2s", "--json"}
	require.Zero(t, cli.Run(t.Context(), "backstep-relay", "", &commands{}, line, cli.Streams{Out: &out, Err: io.Discard}), out.String())
	var result load.Result
	require.NoError(t, json.Unmarshal(out.Bytes(), &result))
	assert.Equal(t, []int{3, 3, 3 * 2 * 124}, []int{result.Matches, result.Valid, result.Sent})
	assert.Positive(t, result.Received)
	assert.InDelta(t, 3, server.metric(t, `backstep_verdicts_total{verdict="valid"}`), 0)
}

// forwardBarely is the least that a relay could do: no handshake, no encryption and no recording.
func forwardBarely() {
	udp, _, err := relay.Listen("127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	admin, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go serveAdmin(admin, func() relay.Stats { return relay.Stats{} })
	fmt.Fprintf(os.Stderr, "msg=serving listen=%v admin=%v key=none\n", udp.LocalAddr(), admin.Addr())
	socket, buffer, addresses := udp.(*net.UDPConn), make([]byte, 1500), map[uint32]netip.AddrPort{}
	for {
		size, from, err := socket.ReadFromUDPAddrPort(buffer)
		if number := binary.LittleEndian.Uint32(buffer); err == nil && size == load.BareHeaderBytes {
			addresses[number] = from
		} else if err == nil {
			_, _ = socket.WriteToUDPAddrPort(buffer[:size], addresses[number^1])
		}
	}
}

func (r running) metric(tb testing.TB, name string) float64 {
	tb.Helper()
	_, text := get(tb, r.admin, "/metrics")
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(text)
	require.NotNil(tb, found, name)
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(tb, err)
	return value
}

type cost struct {
	load.Result
	micros, kilobytes float64
}

// measure takes the server's CPU over whole matches, from handshake to stored result, and the growth of
// its resident memory by their last seconds.
func measure(b *testing.B, server running, config load.Config) cost {
	b.Helper()
	config.Address = server.listen
	idleCPU, idleBytes := server.metric(b, "process_cpu_seconds_total"), server.metric(b, "process_resident_memory_bytes")
	busyBytes := make(chan float64, 1)
	time.AfterFunc(config.Duration-time.Second, func() { busyBytes <- server.metric(b, "process_resident_memory_bytes") })
	result, err := load.Run(b.Context(), config)
	require.NoError(b, err)
	seconds := server.metric(b, "process_cpu_seconds_total") - idleCPU
	defer server.command.Process.Kill() //nolint:errcheck // it is done with
	return cost{result, seconds * 1e6 / float64(result.Received), (<-busyBytes - idleBytes) / 1000 / float64(config.Matches)}
}

// BenchmarkRelay plays 30 s matches through a relay that referees and stores them, and then the same
// packets through a bare forwarder.
func BenchmarkRelay(b *testing.B) {
	content, err := roster.Builtin()
	require.NoError(b, err)
	for _, matches := range []int{50, 200, 500} {
		b.Run(fmt.Sprint(matches, "matches"), func(b *testing.B) {
			config := load.Config{Content: content, Matches: matches, Duration: 30 * time.Second}
			for b.Loop() {
				config.Bare = false
				full := measure(b, serve(b, b.TempDir()), config)
				config.Bare = true
				bare := measure(b, serve(b, b.TempDir(), asForwarder+"=1"), config)
				for unit, value := range map[string]float64{
					"ns/op": 0, "µs/packet": full.micros, "bare-µs/packet": bare.micros, "x-bare": full.micros / bare.micros, "kB/match": full.kilobytes,
					"%lost": 100 * full.Loss, "bare-%lost": 100 * bare.Loss, "p99-ms": full.AddedP99MS, "bare-p99-ms": bare.AddedP99MS, "valid": float64(full.Valid),
				} {
					b.ReportMetric(value, unit)
				}
			}
		})
	}
}
