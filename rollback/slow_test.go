package rollback_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// everyWay is eachWay with Flat.
func everyWay(t *testing.T, test func(*testing.T, way)) {
	t.Helper()
	t.Run("flat", func(t *testing.T) { test(t, rollback.Flat[world]) })
	eachWay(t, test)
}

// vsync is a 60 Hz display, on which a late frame waits for the next refresh.
func vsync(now time.Duration) time.Duration { return now.Truncate(period) + period }

// hitch is the longest time between two of these frames.
func (m *machine) hitch(from, to int) (longest time.Duration) {
	for frame := from + 1; frame < to; frame++ {
		longest = max(longest, m.newAt[frame]-m.newAt[frame-1])
	}
	return longest
}

// rate is the frames a second over these frames.
func (m *machine) rate(from, to int) float64 {
	return float64(to-1-from) / (m.newAt[to-1] - m.newAt[from]).Seconds()
}

// withoutSlowFlag takes a sender's word that it is slow out of its packets.
func withoutSlowFlag(_ time.Duration, packet []byte) []byte {
	if packet[0]&0x80 != 0 {
		at := 3
		for _, skip := range []int{1, 0, 0} { // the time held follows the first varint
			_, size := binary.Varint(packet[at:])
			at += size + skip
		}
		packet[at] &^= 0x20
	}
	return packet
}

func TestA30msStepSlowsBothSidesEvenlyAndTellsBoth(t *testing.T) {
	check := func(t *testing.T, tb *testMatch, longestHitch time.Duration) {
		t.Helper()
		fast, slow := tb.pair()
		slow.cost = 30 * ms
		tb.runUntil(10 * second)
		assert.True(t, slow.session.Stats().Slow)
		assert.True(t, fast.session.PeerStats(2).Slow)
		assert.True(t, fast.session.PeerStats(2).Imbalanced)
		assert.False(t, fast.session.Stats().Slow)
		assert.False(t, slow.session.PeerStats(1).Slow)
		assert.False(t, slow.session.PeerStats(1).Imbalanced)
		early := fast.session.Stats().StalledFrames
		tb.finish()
		t.Logf("stalled %d frames, %.1f frames a second, longest hitch %v and %v", fast.session.Stats().StalledFrames, fast.rate(300, 1200), fast.hitch(300, 1200), slow.hitch(300, 1200))
		assert.Less(t, early, 80)
		assert.Equal(t, early, fast.session.Stats().StalledFrames)
		assert.Greater(t, fast.rate(300, 1200), 28.0)
		assert.Less(t, fast.hitch(300, 1200), longestHitch)
	}
	for name, hold := range map[string]way{"flat": nil, "tracked": rollback.Tracked[world], "reflected": rollback.Reflected[world], "sparse": sparse(4)} {
		t.Run(name, func(t *testing.T) { check(t, newTestMatch(t, "rtt=60ms", 1, 1200).holding(hold), 45*ms) })
	}
	t.Run("on displays", func(t *testing.T) {
		tb := newTestMatch(t, "rtt=100ms,jitter=10ms,loss=2%", 1, 1200)
		tb.machines[0].display, tb.machines[1].display = vsync, vsync
		check(t, tb, 70*ms)
	})
	t.Run("a peer that does not say so", func(t *testing.T) {
		tb := newTestMatch(t, "rtt=100ms,jitter=10ms,loss=2%", 1, 1200)
		tb.machines[1].tamper = withoutSlowFlag
		check(t, tb, 55*ms)
	})
}

func TestA14msStepDegradesGently(t *testing.T) {
	for name, display := range map[string]func(time.Duration) time.Duration{"sleeping": nil, "on a display": vsync} {
		for _, slowSides := range []int{1, 2} {
			tb := newTestMatch(t, "rtt=100ms", 1, 1800)
			a, _ := tb.pair()
			for _, m := range tb.machines[:slowSides] {
				m.cost, m.display = 14*ms, display
			}
			updates, longest := 0, time.Duration(0)
			a.after = func(now time.Duration) {
				updates++
				if now > 2*second {
					longest = max(longest, a.busy)
				}
			}
			tb.finish()
			perSecond := float64(updates) / tb.now.Seconds()
			t.Logf("%s, %d slow: %.1f updates and %.1f frames a second, longest Update %v", name, slowSides, perSecond, a.rate(0, 1800), longest)
			assert.Greater(t, perSecond, 43.0)
			assert.Greater(t, a.rate(0, 1800), 43.0)
			assert.LessOrEqual(t, longest, time.Duration(a.session.Stats().MaxRollback+1)*a.cost)
		}
	}
}

func TestCatchingUpAfterAFreezeIsSpreadOverUpdates(t *testing.T) {
	tb := newTestMatch(t, "rtt=200ms", 1, 900)
	a, b := tb.pair()
	a.cost, a.config.Window, b.config.Window = 8*ms, 30, 30
	tb.runUntil(5 * second)
	a.wakeAt += second
	frames := len(a.newAt)
	a.after = func(time.Duration) {
		require.LessOrEqual(t, len(a.newAt)-frames, 6)
		frames = len(a.newAt)
	}
	tb.finish()
	assert.InDelta(t, 0, tb.gap(480, 540), 1)
}

func TestFullSpeedReturnsWhenTheSlowSideRecovers(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 1500)
	a, b := tb.pair()
	b.cost = 30 * ms
	tb.runUntil(10 * second)
	b.cost = 0
	tb.runUntil(15 * second)
	assert.False(t, b.session.Stats().Slow || a.session.PeerStats(2).Slow || b.session.PeerStats(1).Slow)
	tb.finish()
	assert.InDelta(t, 60, a.rate(500, 1500), 0.5)
	assert.InDelta(t, 0, tb.gap(800, 1500), 0.5)
}

func TestEveryMachineFollowsTheSlowOneAndNamesOnlyIt(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms,jitter=5ms", 1, 900, 0, 1, 2)
	tb.machines[2].cost = 30 * ms
	tb.runUntil(10 * second)
	for i, m := range tb.machines[:2] {
		assert.True(t, m.session.PeerStats(3).Slow)
		assert.False(t, m.session.PeerStats(rollback.Peer(2-i)).Slow)
	}
	stalled := tb.machines[0].session.Stats().StalledFrames
	tb.finish()
	assert.Equal(t, stalled, tb.machines[0].session.Stats().StalledFrames)
}

// A referee's forfeit clock runs for a player who makes less.
func TestBoundingTheWorkNeverCostsAQuarterOfTheFrameRate(t *testing.T) {
	for _, c := range []struct{ cost, draw time.Duration }{{60 * ms, 0}, {55 * ms, 10 * ms}, {40 * ms, 30 * ms}, {20 * ms, 80 * ms}, {0, 300 * ms}} {
		tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 600)
		a, b := tb.pair()
		b.cost, b.draw = c.cost, c.draw
		tb.runUntil(10 * second)
		assert.True(t, b.session.Stats().Slow && a.session.PeerStats(2).Slow, "%v", c)
		tb.finish()
		assert.Greater(t, b.rate(100, 600), 15.0, "%v", c)
	}
}

func TestNobodyIsCalledSlowForALinkADisplayOrAFreeze(t *testing.T) {
	for _, link := range []string{"rtt=400ms,jitter=40ms", "rtt=100ms,loss=20%,burst=10", "rtt=150ms,jitter=60ms,outage=2s@8s"} {
		for _, hertz := range []float64{10, 30, 50, 60, 144} {
			for _, window := range []int{0, 8, 30} {
				tb := newTestMatch(t, link, uint64(window), 0)
				a, b := tb.pair()
				a.display, a.cost, a.config.Window = refresh(hertz, 3*ms, 1), ms/2, window
				a.after = func(now time.Duration) {
					slow := []bool{a.session.Stats().Slow, b.session.Stats().Slow, a.session.PeerStats(2).Slow, b.session.PeerStats(1).Slow}
					if slices.Contains(slow, true) {
						require.Fail(t, fmt.Sprint(link, hertz, window, now, slow))
					}
				}
				tb.runUntil(4 * second)
				b.wakeAt += second
				tb.runUntil(20 * second)
			}
		}
	}
}

func TestACheckSaysThatTheSenderIsSlow(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms", 1, 0)
	a, _ := tb.pair()
	a.cost = 30 * ms
	last := ""
	a.tamper = func(_ time.Duration, packet []byte) []byte {
		if packet[0]&0x80 != 0 {
			last = hex.EncodeToString(packet)
		}
		return packet
	}
	tb.runUntil(10 * second)
	assert.Regexp(t, "^8[0-9a-f]{13}20", last)
}

func TestSidesAreLevelAtOnceAfterAOneWayGap(t *testing.T) {
	for _, gap := range []time.Duration{200 * ms, 300 * ms, 400 * ms, second} {
		for _, owners := range [][]int{{0, 1}, {0, 1, 2}} {
			tb := newTestMatch(t, "rtt=60ms,jitter=3ms", 1, 600, owners...)
			a, b := tb.pair()
			b.tamper = dropBetween(3*second, 3*second+gap)
			tb.finish()
			require.Positive(t, a.session.Stats().StalledFrames)
			soon := slices.IndexFunc(a.newAt, func(at time.Duration) bool { return at > 3*second+gap+250*ms })
			assert.InDelta(t, 0, tb.gap(soon, soon+30), 1, "%v, %v", gap, owners)
		}
	}
}
