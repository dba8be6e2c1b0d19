package rollback_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func TestEarlyStartEvensOutWithinTwoPercentOfPace(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 3600)
	a, b := tb.pair()
	b.wakeAt = 200 * ms
	a.config.Window, b.config.Window = 20, 20
	tb.runUntil(7 * second)
	before := []rollback.Stats{a.session.Stats(), b.session.Stats()}
	assert.Greater(t, a.meanRollback(), b.meanRollback()+3)
	tb.finish()

	var depths [2]float64
	for i, m := range tb.machines {
		stats := m.session.Stats()
		depths[i] = float64(stats.RollbackFrames-before[i].RollbackFrames) / float64(stats.Rollbacks-before[i].Rollbacks)
		for frame := 1; frame < len(m.newAt); frame++ {
			require.InDelta(t, 1, float64(period)/float64(m.newAt[frame]-m.newAt[frame-1]), 0.0201)
		}
	}
	assert.InDelta(t, depths[0], depths[1], 0.2)
	assert.InEpsilon(t, 3599*period, (a.session.Stats().Elapsed+b.session.Stats().Elapsed)/2, 0.001, "the mean pace is 60 Hz")
}

func TestNeutralFramesAreKnownBeforeALateSideStarts(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms", 1, 600)
	a, b := tb.pair()
	b.config.Start = b.clock(6 * period)
	tb.finish()
	assert.InDelta(t, 6*period, b.newAt[0], 10)
	assert.Zero(t, a.session.Stats().StalledFrames, "6 frames of lead and 3 of latency fit in 2 of delay and 8 of window")
}

func TestClocksOf5994And60HertzNeitherStallNorLoseAPress(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,jitter=10ms,loss=2%", 1, 36000)
	a, b := tb.pair()
	b.speed = 59.94 / 60
	a.display, b.display = refresh(60, ms, 1), refresh(59.94, ms, 2)
	tb.finish()
	for player, m := range tb.machines {
		assert.Zero(t, m.session.Stats().StalledFrames)
		assert.True(t, slices.Equal(m.reads[:35998], tb.machines[1-player].played(player)[2:]))
	}
	assert.InDelta(t, 0, tb.gap(30000, 36000), 1, "frames wait for their displays, so the gap is a matter of phase")
}

func TestEveryDisplayGetsSixtyFramesASecond(t *testing.T) {
	for _, hertz := range []float64{30, 50, 59.94, 60, 75, 144, 240} {
		t.Run(fmt.Sprint(hertz), func(t *testing.T) {
			tb := newTestMatch(t, "rtt=80ms,jitter=10ms", 1, 7200)
			a, b := tb.pair()
			a.display, b.display = refresh(hertz, 2*ms, 1), refresh(60, 2*ms, 2)
			tb.finish()
			for _, m := range tb.machines {
				assert.InEpsilon(t, 120*second, m.session.Stats().Elapsed, 0.001)
				assert.Zero(t, m.session.Stats().StalledFrames)
			}
		})
	}
}

func TestTimerNoiseAt60HertzNeverSkipsThenDoubles(t *testing.T) {
	for seed := range uint64(8) {
		tb := newTestMatch(t, "rtt=100ms,jitter=10ms,loss=2%", seed, 7200)
		var uneven [2][]int // updates that ran other than one frame
		for i, m := range tb.machines {
			display, phase := refresh(60, 2*ms, seed*2+uint64(i)), time.Duration(seed*uint64(i))*period/8
			m.wakeAt = phase
			m.display = func(now time.Duration) time.Duration { return display(now-phase) + phase }
			frames := 0
			m.after = func(time.Duration) {
				if ran := len(m.newAt) - frames; ran != 1 && len(m.newAt) < 7200 {
					uneven[i] = append(uneven[i], ran)
				}
				frames = len(m.newAt)
			}
		}
		tb.finish()
		for _, runs := range uneven {
			// One step may be needed to bring the two sides' phases together; none may be undone.
			assert.LessOrEqual(t, len(runs), 1, "seed %d: %v", seed, runs)
		}
	}
}

func TestFrozenLoopResumesBalanced(t *testing.T) {
	for _, window := range []int{8, 30} {
		tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 900)
		a, b := tb.pair()
		a.config.Window, b.config.Window = window, window
		tb.runUntil(5 * second)
		a.wakeAt += 3 * second
		tb.runUntil(8500 * ms)
		stalls := b.session.Stats().StalledFrames
		tb.finish()
		assert.InDelta(t, 0, tb.gap(420, 480), 0.5, "window %d", window)
		assert.Equal(t, stalls, b.session.Stats().StalledFrames, "no stutter follows")
		assert.Equal(t, []rollback.EventKind{rollback.Interrupted, rollback.Resumed}, b.kinds())
		assert.Empty(t, a.kinds())
	}
}

// overstateLead rewrites the lead in a packet, as a cheat would to push the other side ahead.
func overstateLead(frames int64) func(time.Duration, []byte) []byte {
	return func(_ time.Duration, packet []byte) []byte {
		_, ackSize := binary.Varint(packet[3:])
		_, aheadSize := binary.Varint(packet[4+ackSize:])
		at := 4 + ackSize + aheadSize
		lead, leadSize := binary.Varint(packet[at:])
		return slices.Replace(packet, at, at+leadSize, binary.AppendVarint(nil, lead+8*frames)...)
	}
}

func TestFalseTimingReportsGainLittleAndShow(t *testing.T) {
	for _, lie := range []int64{0, 6, 12} {
		tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 1800)
		victim, cheat := tb.pair()
		cheat.tamper = overstateLead(lie)
		tb.runUntil(25 * second)
		assert.Equal(t, lie > 0, victim.session.PeerStats(2).Imbalanced)
		tb.finish()
		assert.InDelta(t, 0, tb.gap(900, 1800), 0.75, "lie of %d frames", lie)
	}
}

func TestPeerThatCannotKeepPaceShows(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms", 1, 0)
	a, b := tb.pair()
	b.speed = 0.9
	tb.runUntil(10 * second)
	assert.True(t, a.session.PeerStats(2).Imbalanced)
	assert.True(t, a.session.PeerStats(2).Slow)
	assert.False(t, b.session.PeerStats(1).Slow)
}

func TestRoundTripAndJitterAreMeasured(t *testing.T) {
	for link, want := range map[string][2]time.Duration{"rtt=70ms": {70 * ms, 0}, "rtt=150ms,jitter=8ms,loss=5%": {150 * ms, 5 * ms}} {
		tb := newTestMatch(t, link, 1, 0)
		tb.runUntil(10 * second)
		stats := tb.machines[0].session.PeerStats(2)
		assert.InDelta(t, want[0], stats.RoundTrip, float64(3*ms), link)
		assert.InDelta(t, want[1], stats.Jitter, float64(2*ms), link)
		assert.InDelta(t, 600, stats.PacketsSent, 2)
	}
}

func TestFastGameOnASlowDisplayKeepsItsRate(t *testing.T) {
	tb := newTestMatch(t, "", 1, 2400, 0, 0)
	m := tb.machines[0]
	m.config.Period, m.display = second/240, refresh(30, 0, 1)
	tb.finish()
	assert.InEpsilon(t, 10*second, m.session.Stats().Elapsed, 0.01)
}
