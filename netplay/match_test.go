package netplay_test

import (
	"bytes"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestLossyMatchStartsTogetherAndEndsInAgreement(t *testing.T) {
	inBubble(t, "rtt=150ms,jitter=20ms,loss=5%,dup=2%", 1, func(t *testing.T, p *pair) {
		p.host.config.Frames, p.guest.config.Frames = 0, 1200
		p.connect()
		p.finish()
		assert.Equal(t, rollback.Frame(1200), p.host.match.Result().Frames)
		assert.Greater(t, p.host.match.Stats().Rollbacks, 100)
		assert.WithinDuration(t, p.host.newAt[0], p.guest.newAt[0], 21*ms)
	})
}

func TestFlippedBitsNeverReachTheGame(t *testing.T) {
	for seed := range uint64(20) {
		inBubble(t, "rtt=100ms,corrupt=1%", seed, func(t *testing.T, p *pair) {
			p.host.config.Frames, p.guest.config.Frames = 1200, 1200
			p.connect()
			p.finish()
			assert.Positive(t, p.host.conn.Stats().Dropped.Damaged+p.guest.conn.Stats().Dropped.Damaged)
			assert.Empty(t, append(p.host.events, p.guest.events...))
		})
	}
}

func TestPlayerSendsAtMost2200BytesASecondAllIncluded(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.host.config.Frames, p.guest.config.Frames = 1800, 1800
		var onTheWire int64
		p.guest.tap = func(datagram []byte) bool { onTheWire += int64(len(datagram)); return true }
		p.connect()
		p.finish()
		require.NoError(t, p.guest.conn.Close())
		assert.Equal(t, onTheWire, p.guest.conn.Stats().BytesSent)
		t.Log(onTheWire/30, "B/s")
		assert.LessOrEqual(t, onTheWire, int64(30*2200))
	})
}

func TestTenSecondOutageResumesWithin300Milliseconds(t *testing.T) {
	inBubble(t, "rtt=100ms,outage=10s@3s", 1, func(t *testing.T, p *pair) {
		back := time.Now().Add(13 * second)
		p.connect()
		p.finish()
		for _, side := range p.sides() {
			assert.Equal(t, []rollback.EventKind{rollback.Interrupted, rollback.Resumed}, side.events)
			assert.Greater(t, side.match.Stats().LongestHitch, 9*second)
			resumed := side.newAt[slices.IndexFunc(side.newAt, back.Before)]
			t.Log("resumed after", resumed.Sub(back))
			assert.WithinDuration(t, back, resumed, 300*ms)
		}
	})
}

func TestSilentOpponentIsWaitedForUntilTheTimeout(t *testing.T) {
	for configured, want := range map[time.Duration]time.Duration{0: 15 * second, 3 * second: 3 * second} {
		inBubble(t, "rtt=100ms,outage=1h@3s", 1, func(t *testing.T, p *pair) {
			cut := time.Now().Add(3 * second)
			p.host.options.Timeout, p.guest.options.Timeout = configured, configured
			p.connect()
			p.play()
			assert.WithinDuration(t, cut.Add(want), time.Now(), 200*ms)
			for _, side := range p.sides() {
				require.ErrorIs(t, side.match.Err(), netplay.ErrDisconnected)
				require.ErrorContains(t, side.match.Err(), "nothing has come from the opponent for "+want.String())
				assert.Equal(t, []rollback.EventKind{rollback.Interrupted, rollback.Disconnected}, side.events)
			}
		})
	}
}

func TestLeavingTellsTheOpponentAtOnceAndKeepsTheReplayAndConnection(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.guest.atFrame(100, func() { p.guest.match.Leave() })
		p.connect()
		p.play()
		assert.Equal(t, []rollback.EventKind{rollback.Disconnected}, p.host.events)
		require.EqualError(t, p.host.match.Err(), "disconnected: the opponent left")
		recording, err := replay.Read(bytes.NewReader(p.host.replay.Bytes()))
		require.NoError(t, err)
		assert.Equal(t, p.host.match.Result(), recording.Result)
		assert.InDelta(t, 100, int(recording.Result.Frames), 3)
		p.finish()
	})
}

func TestThrottledLoopKeepsTheConnectionAndTheOpponentIsToldWhy(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		throttled, told, last := 0, time.Duration(0), time.Now()
		p.guest.between = func() {
			if p.guest.match.Frame() > 60 && throttled < 20 {
				throttled++
				time.Sleep(second + time.Duration(throttled/20)*30*second)
			}
		}
		p.host.between = func() {
			if p.host.conn.Stats().OpponentAway {
				told += time.Since(last)
			}
			last = time.Now()
		}
		p.host.config.Frames, p.guest.config.Frames = 600, 600
		p.connect()
		p.finish()
		assert.InDelta(t, 51*second, told, float64(second), "for the fifty seconds that it lasts")
		assert.False(t, p.guest.conn.Stats().OpponentAway)
	})
}

func TestOpponentThatAnswersButNeverPlaysIsGivenUpOn(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.guest.atFrame(60, func() { time.Sleep(2 * time.Minute) })
		p.connect()
		p.play()
		assert.ErrorContains(t, p.host.match.Err(), "stood still for 1m0s")
	})
}

func TestAutoDelayFollowsTheLink(t *testing.T) {
	for link, want := range map[string]int{"lan": 1, "rtt=120ms": 2, "rtt=260ms,jitter=10ms": 4} {
		inBubble(t, link, 1, func(t *testing.T, p *pair) {
			p.host.config.Delay = netplay.AutoDelay
			p.connect()
			p.finish()
			assert.Equal(t, want, p.host.match.Stats().Delay, link)
		})
	}
}

func TestDifferingContentIsRefusedByNameAndTheConnectionStays(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.host.config.Contents = []netplay.Content{{Name: "stage dock"}, {Name: "fighter ash"}}
		p.guest.config.Contents = []netplay.Content{{Name: "stage dock"}, {Name: "fighter ash", Hash: [32]byte{1}}}
		p.connect()
		p.play()
		for _, side := range p.sides() {
			require.ErrorIs(t, side.err, netplay.ErrRefused)
			require.ErrorContains(t, side.err, "different data for fighter ash;")
			assert.Zero(t, side.replay.Len())
		}
		p.guest.config.Contents = p.host.config.Contents
		p.finish()
	})
}

func TestDifferingStateIsRefusedBeforePlay(t *testing.T) {
	otherLayout, err := rollback.Flat(new([16]byte), func(*[16]byte, *rollback.Tick) {})
	require.NoError(t, err)
	otherStart, err := rollback.Flat(&world{Mix: 1}, stepWorld)
	require.NoError(t, err)
	for want, game := range map[string]rollback.Game{"layout of the game's state differs": otherLayout, "first state differs": otherStart} {
		inBubble(t, "", 1, func(t *testing.T, p *pair) {
			p.connect()
			p.both(func(side *player) {
				side.play(t.Context(), map[*player]rollback.Game{p.host: game, p.guest: side.newGame()}[side])
				assert.ErrorContains(t, side.err, want)
			})
		})
	}
}

func corruptAt(frames ...rollback.Frame) func(*world, *rollback.Tick) {
	return func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		if tick.Pass != rollback.PassRebuilt && slices.Contains(frames, tick.Frame) {
			w.Fighters[0].Health -= 60
		}
	}
}

func TestDesyncReportsNameTheFrameTheFieldAndBothValues(t *testing.T) {
	for _, frame := range []rollback.Frame{0, 120, 299} {
		inBubble(t, "rtt=150ms,jitter=20ms,loss=15%", uint64(frame), func(t *testing.T, p *pair) {
			p.guest.step = corruptAt(frame)
			p.connect()
			p.finish()
			require.Len(t, p.host.reports, 1)
			require.Len(t, p.guest.reports, 1)
			assert.Equal(t, frame, p.host.reports[0].Frame)
			assert.Equal(t, frame, p.guest.reports[0].Frame)
			assert.Contains(t, p.host.reports[0].String(), "Fighters[0].Health: 0 != -60\n")
			text := p.guest.reports[0].String()
			assert.Contains(t, text, "Fighters[0].Health: -60 != 0\n")
			platform := runtime.GOOS + "/" + runtime.GOARCH
			assert.Contains(t, text, "side 2, "+platform+", version v-guest\nOpponent: side 1, "+platform+", version v-host")
		})
	}
}

func TestThirdDesyncEndsTheMatchWithAllItsReports(t *testing.T) {
	inBubble(t, "rtt=150ms,jitter=20ms,loss=15%", 1, func(t *testing.T, p *pair) {
		p.host.step = corruptAt(60, 140, 220)
		p.connect()
		p.play()
		for _, side := range p.sides() {
			assert.Equal(t, rollback.OutcomeDesync, side.match.Result().Outcome)
			var frames []rollback.Frame
			for _, report := range side.reports {
				frames = append(frames, report.Frame)
				assert.Len(t, report.Differences, 1)
			}
			assert.ElementsMatch(t, []rollback.Frame{60, 140, 220}, frames)
		}
	})
}

func TestDifferentLoggingAndSoundChangeNoChecksum(t *testing.T) {
	inBubble(t, "rtt=150ms,loss=5%", 1, func(t *testing.T, p *pair) {
		var sounds rollback.Effects[uint64]
		var log []rollback.Tick
		heard := 0
		p.host.step = func(w *world, tick *rollback.Tick) {
			stepWorld(w, tick)
			log = append(log, *tick)
			sounds.Emit(tick, w.Mix)
		}
		p.host.between = func() { sounds.Flush(func(rollback.Frame, uint64) { heard++ }, nil) }
		p.connect()
		p.finish()
		assert.Greater(t, min(heard, len(log)), 300)
		assert.Empty(t, p.host.reports)
	})
}

func TestLeavingFromACallbackIsLeaving(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.guest.step = func(w *world, tick *rollback.Tick) {
			if stepWorld(w, tick); tick.Frame == 100 {
				p.guest.match.Leave()
			}
		}
		p.connect()
		p.play()
		for _, side := range p.sides() {
			assert.Equal(t, rollback.OutcomeDisconnected, side.match.Result().Outcome)
			assert.NoError(t, side.match.ReplayErr())
		}
	})
}

func TestLoserWhoLeavesWhileTheirLastPacketsAreLostStillLoses(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(_ *testing.T, p *pair) {
		var ending atomic.Bool
		p.guest.tap = func(datagram []byte) bool { return !ending.Load() || !wire.KindOf(datagram).IsInputs() }
		p.guest.between = func() {
			ending.Store(p.guest.match.Frame() > 292)
			if p.guest.match.Confirmed() == 300 {
				p.guest.match.Leave()
			}
		}
		p.connect()
		p.finish()
	})
}

func TestBadMatchConfigFailsWithoutWaitingForTheOpponent(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		p.connect()
		_, err := p.host.conn.Play(t.Context(), p.host.newGame(), netplay.MatchConfig{Window: 99})
		require.ErrorContains(t, err, "window 99")
		p.finish()
	})
}
