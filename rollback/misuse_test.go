package rollback_test

import (
	"bytes"
	"encoding/hex"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestThePeerIsToldOfADisconnectionWithinARoundTrip(t *testing.T) {
	for _, who := range []rollback.Peer{rollback.Local, 2} {
		tb := newTestMatch(t, "rtt=100ms,jitter=5ms,loss=10%", 1, 0)
		a, b := tb.pair()
		tb.runUntil(2 * second)
		a.session.Disconnect(who)
		tb.runUntil(2*second + 100*ms + period)
		assert.Equal(t, rollback.OutcomeDisconnected, b.session.Result().Outcome)
		assert.Equal(t, []rollback.Event{{Kind: rollback.Disconnected, Peer: 1}}, b.events)
		assert.Zero(t, b.rejected)
	}
}

func TestLeavingAtTheEndingKeepsThePeerWaitingNoLonger(t *testing.T) {
	for seed := range uint64(10) {
		tb := newTestMatch(t, "rtt=100ms,jitter=20ms", seed, 120)
		a, _ := tb.pair()
		a.after = func(time.Duration) {
			if a.session.Confirmed() == 120 {
				a.session.Disconnect(rollback.Local)
			}
		}
		tb.runUntil(3 * second)
		tb.requireFinished(tb.machines...)
	}
}

func TestUnderARefereeAPeersWordThatItHasLeftEndsNothing(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms", 1, 120)
	a, _ := tb.pair()
	tb.runUntil(second)
	a.session.Supply(1, nil)
	require.NoError(t, a.session.Receive(a.clock(tb.now), 2, []byte{0x7e}))
	tb.finish()
}

func TestAPanicLeavesARecordThatReproducesIt(t *testing.T) {
	everyWay(t, func(t *testing.T, hold way) {
		predicted := 0
		for _, from := range []rollback.Frame{0, 1, 59, 60, 61, 62, 100, 121, 183} {
			tb := newTestMatch(t, "rtt=200ms,jitter=20ms", uint64(from), 0).holding(hold)
			a, b := tb.pair()
			a.config.Runahead = int(from % 4)
			var fatal world
			a.step = func(w *world, tick *rollback.Tick) {
				stepWorld(w, tick)
				if tick.Frame >= from && (from%2 == 0 || tick.Pass == rollback.PassResimulated) {
					fatal = *w
					if !tick.Confirmed {
						predicted++
					}
					panic("bug")
				}
			}
			require.PanicsWithValue(t, "bug", func() { tb.runUntil(10 * second) })
			require.ErrorContains(t, a.session.Err(), "the game panicked on frame")
			a.wakeAt += 150 * ms // real inputs come meanwhile
			a.session.Disconnect(rollback.Local)
			tb.runUntil(tb.now + second)
			require.True(t, a.session.Done() && b.session.Done())

			var file bytes.Buffer
			writer, err := replay.NewWriter(&file, replay.Header{Players: make([]string, 2)})
			require.NoError(t, err)
			for frame, inputs := range a.inputs {
				writer.Record(rollback.Frame(frame), inputs, a.sums[frame])
			}
			require.NoError(t, writer.Finish(a.session.Result()))
			recording, err := replay.Read(&file)
			require.NoError(t, err)
			game, err := hold(&world{}, func(w *world, tick *rollback.Tick) {
				stepWorld(w, tick)
				if *w == fatal {
					panic("bug")
				}
			})
			require.NoError(t, err)
			assert.PanicsWithValue(t, "bug", func() { _, err = recording.Verify(game) }, "from frame %d", from)
			require.NoError(t, err)
		}
		assert.Positive(t, predicted)
	})
}

func TestAJumpOfTheDateIsSurvived(t *testing.T) {
	for _, jump := range []time.Duration{20 * second, -20 * second, -second / 2, 24 * time.Hour, -24 * time.Hour} {
		tb := newTestMatch(t, "rtt=100ms,jitter=5ms", 1, 900)
		a, b := tb.pair()
		tb.runUntil(5 * second)
		a.dateJump = jump
		tb.runUntil(6 * second)
		assert.InDelta(t, 100*ms, a.session.PeerStats(2).RoundTrip, float64(10*ms), jump)
		tb.finish()
		for _, m := range tb.machines {
			assert.Less(t, m.hitch(0, 900), 60*ms, jump)
		}
		assert.Empty(t, b.events, jump)
		assert.InDelta(t, 0, tb.gap(600, 900), 0.5, jump)
	}
}

func TestAJumpOfTheDateDuringAnOutageDisconnectsNobody(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms,outage=1s@2s", 1, 300)
	tb.runUntil(2500 * ms)
	tb.machines[0].dateJump = 20 * second
	tb.finish()
}

func TestReceiveFromASecondGoroutineIsRefusedByName(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms", 1, 300)
	a, b := tb.pair()
	var last []byte
	b.tamper = func(_ time.Duration, packet []byte) []byte {
		last = packet
		return packet
	}
	a.step = func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		refusal := make(chan error)
		go func() { refusal <- a.session.Receive(a.clock(tb.now), 2, last) }()
		require.ErrorContains(t, <-refusal, "from a second goroutine")
	}
	tb.finish()
	assert.Empty(t, a.events)
}

func TestUpdateFromACallbackDoesNothingAndIsReported(t *testing.T) {
	tb := newTestMatch(t, "rtt=100ms", 1, 60)
	a, _ := tb.pair()
	a.step = func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		a.session.Update(a.clock(tb.now+second), nil)
	}
	tb.finish()
	assert.ErrorContains(t, a.session.Err(), "or a callback")
}

func TestDifferentPeriodsAreRefusedByName(t *testing.T) {
	for _, periods := range [][2]time.Duration{{period, second / 30}, {second / 120, second / 50}} {
		tb := newTestMatch(t, "rtt=100ms,loss=20%", 1, 600)
		a, b := tb.pair()
		a.config.Period, b.config.Period = periods[0], periods[1]
		a.config.PlayAlone = true
		tb.runUntil(3 * second)
		assert.Positive(t, a.rejected)
		assert.Positive(t, b.rejected)
		tb.runUntil(time.Minute)
		require.ErrorContains(t, a.session.Err(), "peer 2's Config.Period is "+periods[1].String())
		require.ErrorContains(t, b.session.Err(), "peer 1's Config.Period is "+periods[0].String())
	}
}

func TestPeriodsThatAreCloseEnoughPlayAndAreToldBriefly(t *testing.T) {
	tb := newTestMatch(t, "rtt=90ms", 1, 600)
	a, b := tb.pair()
	a.config.Period, b.config.Period = 16*ms, 16100*time.Microsecond
	var notices, sent []string
	a.tamper = func(_ time.Duration, packet []byte) []byte {
		if packet[0] == 0x7d {
			notices = append(notices, hex.EncodeToString(packet))
		}
		sent = append(sent, hex.EncodeToString(packet))
		return packet
	}
	tb.finish()
	assert.Equal(t, []string{"7d80c8d007", "7d80c8d007"}, notices)
	assert.Regexp(t, "^830000000030ff0f40", sent[0])
}
