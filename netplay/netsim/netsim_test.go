package netsim_test

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
)

const ms = time.Millisecond

func Example() {
	link, _ := netsim.ParseLink("rtt=100ms")
	pipe := netsim.NewPipe(link, netsim.Up, 1)
	pipe.Send(0, []byte("jab"))
	packet, arrival, _ := pipe.Receive(time.Second)
	fmt.Println(string(packet), arrival)
	// Output: jab 50ms
}

func parse(t *testing.T, text string) netsim.Link {
	t.Helper()
	link, err := netsim.ParseLink(text)
	require.NoError(t, err)
	return link
}

func TestLinkReadsEveryOptionInAnyCaseAndSpacing(t *testing.T) {
	assert.Equal(t, netsim.Link{
		RoundTrip: 150 * ms, Jitter: 20 * ms, Loss: 0.05, Burst: 3, Duplicate: 0.01, Corrupt: 0.005,
		Outages: []netsim.Outage{{Start: 5 * time.Second, Length: 10 * time.Second}, {Start: time.Minute, Length: time.Second}},
	}, parse(t, " RTT=150MS, jitter = 20 ms,loss=5%,burst=3,dup=1 %,corrupt=0.5%,outage=10s@5s,outage=1s@1m,"))

	wifi := parse(t, "WiFi")
	wifi.Loss = 0
	assert.Equal(t, wifi, parse(t, "wifi,loss=0"))
}

func TestBadLinkNamesTheOptionAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"dialup":          "use lan, cable",
		"rtt=150":         `"rtt=150": give a time with its unit`,
		"rtt=-1ms":        "from 0 to 10s",
		"loss=0.5":        "with the % sign",
		"loss=101%":       "from 0% to 100%",
		"loss=NaN%":       "from 0% to 100%",
		"burst=4":         "needs a loss",
		"loss=1%,burst=0": "from 1 to 1000",
		"outage=10s":      "such as 10s@5s",
		"ping=3ms":        "the options are rtt",
		"rtt=1ms,lan":     "must come first",
		"trace=nowhere":   "nowhere.up",
	} {
		_, err := netsim.ParseLink(text)
		assert.ErrorContains(t, err, want, text)
	}
}

type delivery struct {
	number  uint64
	flipped int
	latency time.Duration
}

// deliveries sends numbered packets 10 ms apart.
func deliveries(link netsim.Link, seed uint64, count int) []delivery {
	pipe := netsim.NewPipe(link, netsim.Up, seed)
	var got []delivery
	for i := range count + 1000 {
		now := time.Duration(i) * 10 * ms
		if i < count {
			number := binary.BigEndian.AppendUint64(nil, uint64(i))
			pipe.Send(now, append(number, number...))
		}
		for packet, at, ok := pipe.Receive(now); ok; packet, at, ok = pipe.Receive(now) {
			number := binary.BigEndian.Uint64(packet)
			flipped := bits.OnesCount64(number ^ binary.BigEndian.Uint64(packet[8:]))
			got = append(got, delivery{number, flipped, at - time.Duration(number)*10*ms})
		}
	}
	return got
}

func TestJitterIsUniformAroundHalfTheRoundTrip(t *testing.T) {
	var quarters [4]int
	reordered := 0
	got := deliveries(parse(t, "rtt=100ms,jitter=20ms"), 1, 8000)
	for i, d := range got {
		quarters[(d.latency-30*ms)/(10*ms)]++
		if i > 0 && d.number < got[i-1].number {
			reordered++
		}
	}
	assert.InDeltaSlice(t, []int{2000, 2000, 2000, 2000}, quarters[:], 150)
	assert.Greater(t, reordered, 1000)
}

func TestBurstsKeepTheLossRateAndSetTheRunLength(t *testing.T) {
	for text, run := range map[string]float64{"loss=10%": 1 / 0.9, "loss=10%,burst=5": 5} {
		got := deliveries(parse(t, text), 1, 100000)
		runs := 0
		for i := 1; i < len(got); i++ {
			if got[i].number != got[i-1].number+1 {
				runs++
			}
		}
		assert.InEpsilon(t, 10000, 100000-len(got), 0.08, text)
		assert.InEpsilon(t, run, float64(100000-len(got))/float64(runs), 0.08, text)
	}
}

func TestDuplicatesAndFlippedBitsComeAtTheirRates(t *testing.T) {
	assert.InDelta(t, 11000, len(deliveries(parse(t, "dup=10%"), 1, 10000)), 100)
	var flips [2]int
	for _, d := range deliveries(parse(t, "corrupt=10%"), 1, 10000) {
		flips[d.flipped]++
	}
	assert.InDelta(t, 1000, flips[1], 100)
}

func TestOutageLosesExactlyWhatIsSentInIt(t *testing.T) {
	got := deliveries(parse(t, "outage=50ms@20ms"), 1, 8)
	assert.Equal(t, []delivery{{number: 0}, {number: 1}, {number: 7}}, got)
}

func TestSeedDecidesEverything(t *testing.T) {
	link := parse(t, "wifi,dup=5%")
	first, again := deliveries(link, 7, 500), deliveries(link, 7, 500)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first, deliveries(link, 8, 500))
}

func writeTraces(t *testing.T, up, down string) string {
	t.Helper()
	prefix := filepath.Join(t.TempDir(), "Link")
	require.NoError(t, os.WriteFile(prefix+".up", []byte(up), 0o600))
	require.NoError(t, os.WriteFile(prefix+".down", []byte(down), 0o600))
	return prefix
}

func TestTraceQueuesBytesForItsSlotsAndRepeats(t *testing.T) {
	link := parse(t, "rtt=2ms,trace="+writeTraces(t, "\ufeff10\r\n\r\n30\r\n100\r\n", "7\n"))
	arrival := func(pipe *netsim.Pipe, at time.Duration, size int) time.Duration {
		pipe.Send(at, make([]byte, size))
		_, arrived, _ := pipe.Receive(time.Hour)
		return arrived
	}
	up := netsim.NewPipe(link, netsim.Up, 1)
	assert.Equal(t, 11*ms, arrival(up, 0, 700))
	assert.Equal(t, 11*ms, arrival(up, 1*ms, 700), "shares the slot")
	assert.Equal(t, 31*ms, arrival(up, 2*ms, 700), "spills into the next")
	assert.Equal(t, 101*ms, arrival(up, 100*ms, 10))
	assert.Equal(t, 331*ms, arrival(up, 311*ms, 10), "unused slots are gone")
	assert.Equal(t, 8*ms, arrival(netsim.NewPipe(link, netsim.Down, 1), 0, 10))
}

func TestBadTraceNamesFileAndLine(t *testing.T) {
	for down, want := range map[string]string{"5\n\n3\n": "Link.down:3:", "5\nsix\n": "Link.down:2:", "0\n": "no line past 0"} {
		_, err := netsim.ParseLink("trace=" + writeTraces(t, "1\n", down))
		assert.ErrorContains(t, err, want)
	}
}

func TestShapedSocketDelaysWhatItSendsAndDeliversItAfterClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		receiver, err := network.ListenPacket("192.0.2.1:7000")
		require.NoError(t, err)
		_, err = network.ListenPacket("192.0.2.1:7000")
		require.ErrorIs(t, err, syscall.EADDRINUSE)
		plain, err := network.ListenPacket("192.0.2.2:0")
		require.NoError(t, err)
		sender := netsim.Shape(plain, netsim.NewPipe(parse(t, "rtt=80ms"), netsim.Up, 1))

		start := time.Now()
		_, err = sender.WriteTo([]byte("bye"), receiver.LocalAddr())
		require.NoError(t, err)
		require.NoError(t, sender.Close())
		assert.Equal(t, 40*ms, time.Since(start))

		buffer := make([]byte, 16)
		size, from, err := receiver.ReadFrom(buffer)
		require.NoError(t, err)
		assert.Equal(t, "bye from 192.0.2.2:49152", fmt.Sprint(string(buffer[:size]), " from ", from))
		_, err = sender.WriteTo(nil, from)
		assert.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestShapeBothDelaysWhatIsSentAndWhatIsReceived(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		far, err := network.ListenPacket("192.0.2.1:1")
		require.NoError(t, err)
		plain, err := network.ListenPacket("192.0.2.2:1")
		require.NoError(t, err)
		link := netsim.Link{RoundTrip: 100 * time.Millisecond}
		near := netsim.ShapeBoth(plain, netsim.NewPipe(link, netsim.Up, 1), netsim.NewPipe(link, netsim.Down, 1))
		since, buffer := time.Now(), make([]byte, 9)
		_, err = near.WriteTo([]byte("ping"), far.LocalAddr())
		require.NoError(t, err)
		size, from, err := far.ReadFrom(buffer)
		require.NoError(t, err)
		_, err = far.WriteTo(buffer[:size], from)
		require.NoError(t, err)
		size, from, err = near.ReadFrom(buffer)
		require.NoError(t, err)
		assert.Equal(t, "ping from 192.0.2.1:1", string(buffer[:size])+" from "+from.String())
		assert.Equal(t, link.RoundTrip, time.Since(since))

		require.NoError(t, near.Close())
		_, _, err = near.ReadFrom(buffer)
		assert.ErrorIs(t, err, net.ErrClosed)
	})
}
