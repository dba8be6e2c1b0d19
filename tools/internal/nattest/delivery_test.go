//go:build system && linux

package nattest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/backstep/backstep/rollback"
)

const (
	wireDelay = 50 * time.Millisecond
	wireLoss  = 0.05
	// settleTime lets the browsers finish starting, which takes both cores of a small machine.
	settleTime = 5 * time.Second
	// measuredTime gives 3,000 inputs each way, and so 30 beyond the 99th percentile.
	measuredTime = 50 * time.Second
)

// lossyWire is a role. It joins two TUN devices, and delays or drops each IP packet. It stands in for netem,
// which not every kernel has.
func lossyWire(names []string) error {
	var ends [2]*os.File
	for i, name := range names {
		fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		request, err := unix.NewIfreq(name)
		if err != nil {
			return err
		}
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
			return err
		}
		ends[i] = os.NewFile(uintptr(fd), name)
	}
	failed := make(chan error)
	go func() { failed <- carry(ends[0], ends[1], 1) }()
	go func() { failed <- carry(ends[1], ends[0], 2) }()
	fmt.Fprintln(os.Stderr, "carrying")
	return <-failed
}

func carry(from, to *os.File, seed uint64) error {
	type packet struct {
		data  []byte
		dueAt time.Time
	}
	onTheWay := make(chan packet, 1<<12)
	go func() {
		for next := range onTheWay {
			time.Sleep(time.Until(next.dueAt))
			_, _ = to.Write(next.data) // fails only while the device is still down
		}
	}()
	for random := rand.New(rand.NewPCG(seed, 0)); ; {
		data := make([]byte, 1500)
		size, err := from.Read(data)
		if err != nil {
			return errors.Join(errors.New("the wire is cut"), err)
		}
		if random.Float64() >= wireLoss {
			onTheWay <- packet{data[:size], time.Now().Add(wireDelay)}
		}
	}
}

// addFarHost joins a host to the core by a lossyWire.
func (n *network) addFarHost(ctx context.Context) namespace {
	host := n.add("far")
	start(ctx, n.t, n.core, os.Args[0], roleFlag, "lossy-wire", "far", "eth0").await("carrying")
	n.ip(n.core, `link set dev eth0 netns %s
		address add 198.51.100.1/30 dev far
		link set dev far up`, host)
	n.attach(host, "eth0", "198.51.100.2/30", "198.51.100.1")
	return host
}

// raisePriority keeps other work on the machine out of the figures, as far as it can. Chromium sets its own threads'
// priorities, so this raises that of each session that the benchmark has started, where the kernel schedules by session.
func (n *network) raisePriority() {
	for _, space := range n.all {
		for pid := range strings.FieldsSeq(n.run("", "ip", "netns", "pids", string(space))) {
			_ = os.WriteFile("/proc/"+pid+"/autogroup", []byte("-15"), 0) // without it, the figures need an idle machine
		}
	}
}

// BenchmarkInputDelivery plays three matches at once across one bad wire, each against a native opponent beside
// the relay. It times each input from its reading to its confirming a frame at the other end: "up" is from the
// far player, and "down" to them.
func BenchmarkInputDelivery(b *testing.B) {
	requireNamespaces(b)
	ctx := interruptible(b)
	built := buildProbes(ctx, b)
	ctx, cancel := context.WithTimeout(ctx, measuredTime+waitLimit)
	defer cancel()
	p, n := probes{b, ctx, built.bin}, newNetwork(b)
	n.awaitLinks()
	far := n.addFarHost(ctx)
	p.relay(n.relay)

	matches := []struct {
		name, path    string
		far, opponent *player
	}{
		{name: "native", path: "relay", far: p.native(far, relayAddress, "native")},
		{name: "webrtc", path: "webrtc", far: p.inBrowser(far, chromium, "room=webrtc&relay="+relayAddress)},
		{name: "websocket", path: "websocket", far: p.inBrowser(far, chromium, "no-webrtc&room=websocket&relay="+relayAddress)},
	}
	for i, match := range matches {
		matches[i].opponent = p.native(n.relay, relayAddress, match.name)
	}
	for _, match := range matches {
		match.far.awaitPlay(match.path)
	}
	n.raisePriority()
	time.Sleep(settleTime)
	from := time.Now()
	time.Sleep(measuredTime)
	until := time.Now()

	for _, match := range matches {
		changes := strings.Count(match.far.read("stdout")[match.far.taken:], "path: ")
		reports := finish(match.far, match.opponent)
		b.Logf("%s: %d changes of path; the far player ran late for %d frames", match.name, changes, lateFrames(reports[0], from, until))
		for way, delays := range map[string][]float64{"up": delays(reports[0], reports[1], from, until), "down": delays(reports[1], reports[0], from, until)} {
			require.NotEmpty(b, delays)
			b.ReportMetric(delays[len(delays)*99/100], match.name+"-"+way+"-p99-ms")
			b.Logf("%s %s: %d inputs, median %.0f ms, 99th percentile %.0f ms, most %.0f ms",
				match.name, way, len(delays), delays[len(delays)/2], delays[len(delays)*99/100], delays[len(delays)-1])
		}
	}
	b.ReportMetric(0, "ns/op")
}

// lateFrames counts those that came over a frame late, as they do on a busy machine. They add to the delay down.
func lateFrames(player report, from, until time.Time) (count int) {
	for i, readAt := range player.ReadAt[1:] {
		if readAt >= from.UnixMicro() && readAt < until.UnixMicro() {
			gap := time.Duration(readAt-player.ReadAt[i]) * time.Microsecond
			count += max(int(gap/rollback.DefaultPeriod)-1, 0)
		}
	}
	return count
}

// delays returns, in milliseconds and in order, how long each input took that was read between those times.
func delays(sender, receiver report, from, until time.Time) (sorted []float64) {
	for frame, readAt := range sender.ReadAt[:min(len(sender.ReadAt), len(receiver.ArrivedAt))] {
		if readAt >= from.UnixMicro() && readAt < until.UnixMicro() {
			sorted = append(sorted, float64(receiver.ArrivedAt[frame]-readAt)/1000)
		}
	}
	slices.Sort(sorted)
	return sorted
}
