package rollback_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/rollback"
)

// TestMain fixes the property tests' seed. Pass -rapid.seed and -rapid.checks to explore.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestAnyLinkGivesTheStatesOfAnOfflineRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		link := fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,burst=%d,dup=%d%%,outage=%dms@%dms",
			number("rtt", 0, 900), number("jitter", 0, 200), number("loss", 1, 50), number("burst", 1, 8),
			number("dup", 0, 30), number("outage", 0, 5000), number("outage start", 0, 6000))
		owners := rapid.SampledFrom([][]int{{0, 1}, {1, 0}, {0, 1, 2}, {0, 1, 0}, {0, 1, 2, 3}, {0, 1, 1, 0}}).Draw(t, "owners")
		tb := newTestMatch(t, link, uint64(number("seed", 0, 1<<20)), rollback.Frame(number("frames", 1, 700)), owners...)
		for _, m := range tb.machines {
			m.config.Delay, m.config.Window = number("delay", 0, rollback.MaxDelay), number("window", 0, rollback.MaxWindow)
			m.wakeAt, m.speed = time.Duration(number("start", 0, 500))*ms, 1+float64(number("drift", -10, 10))/1000
			changeAt, delay := time.Duration(number("change at", 0, 9000))*ms, number("later delay", 0, rollback.MaxDelay)
			m.after = func(now time.Duration) {
				if now > changeAt {
					require.NoError(t, m.session.SetDelay(delay))
				}
				if m.session.Stats().Predicted > m.config.Window {
					t.Fatalf("predicted beyond the window")
				}
			}
		}
		tb.finish()
		for _, m := range tb.machines {
			require.Zero(t, m.session.Stats().Desyncs)
		}
	})
}

func TestInputLandsDelayFramesAfterItIsRead(t *testing.T) {
	tb := newTestMatch(t, "rtt=150ms,jitter=20ms,loss=5%", 1, 600)
	a, b := tb.pair()
	b.config.Delay = 5
	tb.finish()
	assert.Equal(t, append([]rollback.Input{0, 0}, a.reads[:598]...), b.played(0))
	assert.Equal(t, append([]rollback.Input{0, 0, 0, 0, 0}, b.reads[:595]...), a.played(1))
	assert.Greater(t, b.session.Stats().Rollbacks, 30)
}

func TestContradictionExactlyAtThePredictionLimit(t *testing.T) {
	tb := newTestMatch(t, "rtt=20ms", 1, 200)
	a, b := tb.pair()
	b.pad = script(map[int]rollback.Input{60: 7})
	b.tamper = dropBetween(60*period-period/2, 90*period)
	tb.finish()
	assert.Equal(t, 8, a.session.Stats().MaxRollback)
	assert.Positive(t, a.session.Stats().StalledFrames)
}

func TestWindowZeroIsLockstep(t *testing.T) {
	for _, delay := range []int{0, 4} {
		tb := newTestMatch(t, "rtt=100ms", 1, 300)
		for _, m := range tb.machines {
			m.config.Delay, m.config.Window = delay, 0
			m.step = func(w *world, tick *rollback.Tick) {
				require.True(t, tick.Confirmed && tick.Pass == rollback.PassNew)
				stepWorld(w, tick)
			}
		}
		tb.finish()
		if stalls := tb.machines[0].session.Stats().StalledFrames; delay == 4 {
			assert.LessOrEqual(t, stalls, 4, "a delay that covers the latency waits only for the first packet")
		} else {
			assert.Greater(t, stalls, 600)
		}
	}
}

func TestTickTellsNewFromResimulatedAndConfirmedFromPredicted(t *testing.T) {
	tb := newTestMatch(t, "rtt=90ms", 1, 40)
	a, b := tb.pair()
	b.pad = script(map[int]rollback.Input{20: 7})
	var seen []string
	a.step = func(w *world, tick *rollback.Tick) {
		if tick.Frame == 22 {
			seen = append(seen, fmt.Sprint(tick.Pass, tick.Confirmed, tick.Inputs[1]))
		}
		stepWorld(w, tick)
	}
	tb.finish()
	assert.Equal(t, []string{fmt.Sprint(rollback.PassNew, false, 0), fmt.Sprint(rollback.PassResimulated, true, 7)}, seen)
}

func TestDelayGoes2To5To0UnderLossWithoutLosingAPress(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms,jitter=10ms,loss=10%", 1, 900)
	a, b := tb.pair()
	for _, change := range []struct{ second, delay int }{{4, 5}, {8, 0}} {
		tb.runUntil(time.Duration(change.second) * second)
		require.NoError(t, a.session.SetDelay(change.delay))
		tb.runUntil(tb.now + second)
		assert.Equal(t, change.delay, a.session.Stats().Delay)
	}
	tb.finish()
	assert.Equal(t, slices.Compact(append([]rollback.Input{0}, a.reads[:900]...)), slices.Compact(b.played(0)))
	for _, m := range tb.machines {
		assert.Zero(t, m.session.Stats().StalledFrames)
		assert.Less(t, m.session.Stats().LongestHitch, 18*ms)
	}
	assert.ErrorContains(t, a.session.SetDelay(16), "outside 0 to 15")
}

func TestWideInputsThatNeverRepeatStillFitPacketsAndShrinkTheDelay(t *testing.T) {
	tb := newTestMatch(t, "rtt=900ms,loss=10%", 1, 900, 0, 0, 0, 1)
	a, _ := tb.pair()
	random := rand.New(rand.NewPCG(1, 1))
	a.pad = func(int) rollback.Input { return rollback.Input(random.Uint64()) }
	largest := 0
	a.tamper = func(_ time.Duration, packet []byte) []byte {
		largest = max(largest, len(packet))
		return packet
	}
	a.config.Delay, a.config.Window = 15, 30
	tb.runUntil(second)
	require.NoError(t, a.session.SetDelay(12))
	tb.finish()
	assert.Equal(t, 12, a.session.Stats().Delay)
	assert.InDelta(t, rollback.MaxPacketBytes-100, largest, 100)
}

func TestLocalPlayersNeedNoNetwork(t *testing.T) {
	tb := newTestMatch(t, "", 1, 120, 0, 0)
	tb.finish()
	m := tb.machines[0]
	assert.Equal(t, m.reads[:2], m.inputs[2])
	assert.InDelta(t, 119*period, m.session.Stats().Elapsed, float64(ms))
}

func TestLeavingOnFrameZeroIsOneCleanEvent(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms", 1, 0)
	a, b := tb.pair()
	b.wakeAt = time.Hour
	tb.runUntil(50 * ms)
	a.session.Disconnect(2)
	a.session.Disconnect(2)
	tb.runUntil(time.Minute)
	assert.Equal(t, []rollback.Event{{Kind: rollback.Disconnected, Peer: 2}}, a.events)
	assert.Equal(t, rollback.Result{
		Outcome: rollback.OutcomeDisconnected, Winner: rollback.NoPlayer, Checksum: rollback.Checksum(make([]byte, 16)),
	}, a.session.Result())
	assert.Zero(t, a.world, "predicted frames are undone")
}

func TestLeavingWithARollbackPendingIsOneCleanEvent(t *testing.T) {
	tb := newTestMatch(t, "rtt=150ms", 1, 0)
	a, b := tb.pair()
	b.pad = func(read int) rollback.Input { return rollback.Input(read) }
	tb.runUntil(2 * second)
	rollbacks := a.session.Stats().Rollbacks
	a.session.Disconnect(2)
	tb.runUntil(3 * second)

	result := a.session.Result()
	assert.Equal(t, rollbacks+1, a.session.Stats().Rollbacks)
	assert.Equal(t, []rollback.EventKind{rollback.Disconnected}, a.kinds())
	assert.Equal(t, rollback.Checksum(a.game.Save(nil)), result.Checksum)
	b.session.Disconnect(rollback.Local)
	tb.runUntil(4 * second)
	assert.Equal(t, b.sums[result.Frames-1], result.Checksum)
}

func TestSilenceInterruptsResumesAndAtLastDisconnects(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,outage=10s@5s,outage=1h@20s", 1, 0)
	tb.runUntil(time.Hour)
	assert.InDelta(t, 35*second, tb.now, float64(100*ms))
	for _, m := range tb.machines {
		assert.Equal(t, []rollback.EventKind{rollback.Interrupted, rollback.Resumed, rollback.Interrupted, rollback.Disconnected}, m.kinds())
		resumed := m.newAt[slices.IndexFunc(m.newAt, func(at time.Duration) bool { return at > 6*second })]
		assert.InDelta(t, 15*second+50*ms, resumed, float64(2*period))
	}
}

func TestPredictedKOIsRolledBackAndTheRealEndingSurvivesLostPackets(t *testing.T) {
	const guard = 1
	for _, lostFor := range []time.Duration{200 * ms, 5 * second} {
		for lostFrom := 195 * period; lostFrom < 215*period; lostFrom += period {
			tb := newTestMatch(t, "rtt=150ms", 1, 0)
			a, b := tb.pair()
			a.config.Timeout, b.config.Timeout = 6*second, 6*second
			b.pad = script(map[int]rollback.Input{98: guard})
			endings := 0
			for _, m := range tb.machines {
				m.tamper = dropBetween(lostFrom, lostFrom+lostFor)
				m.step = func(w *world, tick *rollback.Tick) {
					stepWorld(w, tick)
					if tick.Frame > 0 && tick.Frame%100 == 0 && tick.Inputs[1] != guard {
						tick.End(0)
						endings += int(200-tick.Frame) / 100
					}
				}
			}
			tb.finish()
			require.Positive(t, endings, "the ending at frame 100 was predicted")
			require.Equal(t, rollback.Frame(201), a.session.Result().Frames)
			require.Equal(t, rollback.Player(0), a.session.Result().Winner)
			require.NotContains(t, append(a.kinds(), b.kinds()...), rollback.Disconnected)
		}
	}
}

func TestBadConfigNamesTheField(t *testing.T) {
	game, err := rollback.Flat(&world{}, stepWorld)
	require.NoError(t, err)
	local := []rollback.Peer{rollback.Local, rollback.Local}
	for want, config := range map[string]rollback.Config{
		"0 seats":           {},
		"runahead 9":        {Seats: local, Runahead: 9},
		"5 seats":           {Seats: make([]rollback.Peer, 5)},
		"no seat is Local":  {Seats: []rollback.Peer{1, 2}},
		"needs Config.Send": {Seats: []rollback.Peer{rollback.Local, 1}},
		"delay 16":          {Seats: local, Delay: 16},
		"window -1":         {Seats: local, Window: -1},
		"last -1 frames":    {Seats: local, Frames: -1},
		"period 60ns":       {Seats: local, Period: 60},
		"timeout -1s":       {Seats: local, Timeout: -second},
	} {
		_, err := rollback.NewSession(game, config)
		assert.ErrorContains(t, err, want)
	}
}

func TestSuggestedDelayGrowsWithTheLinkAndKeepsItInTheWindow(t *testing.T) {
	for _, c := range []struct {
		roundTrip, jitter time.Duration
		window, want      int
	}{{ms, 0, 8, 1}, {100 * ms, 2 * ms, 8, 2}, {150 * ms, 14 * ms, 8, 3}, {400 * ms, 20 * ms, 8, 8}, {90 * ms, 0, 0, 4}, {5 * second, 0, 8, 15}} {
		assert.Equal(t, c.want, rollback.Config{Window: c.window}.SuggestDelay(c.roundTrip, c.jitter), "%+v", c)
	}
}

func TestPeerThatNeverAgreesToTheEndingIsNotWaitedForForEver(t *testing.T) {
	tb := newTestMatch(t, "rtt=20ms", 1, 60)
	a, b := tb.pair()
	var last []byte
	b.tamper = func(_ time.Duration, packet []byte) []byte {
		if packet[0]&0x80 == 0 {
			last = packet
		}
		return last
	}
	b.config.Frames, b.config.Timeout = 0, time.Hour
	tb.runUntil(20 * second)
	assert.Equal(t, rollback.OutcomeFinished, a.session.Result().Outcome)
}

func TestResumedSessionPlaysOnFromItsJournal(t *testing.T) {
	for window, framesPerUpdate := range map[int]rollback.Frame{0: 0, 2: 7, 8: 0, 30: 0, 9: 100} {
		tb := newTestMatch(t, "rtt=100ms,jitter=20ms,loss=10%", 1, 1200)
		a, b := tb.pair()
		journals := make([][]rollback.Input, 2)
		for _, m := range tb.machines {
			m.config.Window, m.config.Delay = window, 5
			m.config.Journal = func(frame rollback.Frame, player rollback.Player, input rollback.Input) {
				require.Len(t, journals[player], int(frame))
				journals[player] = append(journals[player], input)
			}
		}
		b.step = corruptAt(100)
		tb.runUntil(10 * second)
		a.wakeAt = 15 * second
		tb.runUntil(a.wakeAt - ms)

		a.config.Resume = &rollback.Resume{Inputs: slices.Clone(journals), Desyncs: 1, FramesPerUpdate: framesPerUpdate}
		a.world, a.inputs, a.sums, a.session = world{}, nil, nil, nil
		var behind []rollback.Frame
		a.after = func(time.Duration) { behind = append(behind, a.session.Behind()) }
		tb.finish()
		assert.Equal(t, framesPerUpdate, behind[0]-behind[1])
		assert.Equal(t, journals[0][:1200], b.played(0))
		assert.Equal(t, 1, a.session.Stats().Desyncs)
	}
}

func TestASessionThatLeavesWhileItIsBehindEndsWhereItIs(t *testing.T) {
	game, err := rollback.Flat(&world{}, stepWorld)
	require.NoError(t, err)
	past := make([]rollback.Input, 1000)
	session, err := rollback.NewSession(game, rollback.Config{
		Seats: []rollback.Peer{rollback.Local, 1}, Send: func(rollback.Peer, []byte) {},
		Resume: &rollback.Resume{Inputs: [][]rollback.Input{past, past}, FramesPerUpdate: 10},
	})
	require.NoError(t, err)
	session.Update(time.Unix(1, 0), nil)
	session.Disconnect(rollback.Local)
	session.Update(time.Unix(2, 0), nil)
	assert.Equal(t, rollback.OutcomeDisconnected, session.Result().Outcome)
	assert.Equal(t, rollback.Frame(10), session.Result().Frames)
}
