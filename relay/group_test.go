package relay_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// withoutReferee is a relay that has none of the tests' games.
var withoutReferee = relay.Config{Games: []relay.Game{}}

func TestAGroupOfOneOrOfMachinesWithSeveralPlayersAgrees(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		alone := w.member("rtt=60ms", 1, 130).join("")
		recording := requireGroupAgrees(netplay.VerdictValid, alone)
		assert.Equal(t, []rollback.Standing{{Place: 1, Score: 130}}, recording.Standings)
		assert.NotEmpty(t, alone.group.Room().Code)
		assert.Equal(t, rollback.Frame(0), alone.group.Stats().JoinedFrame)
		requireSmooth(alone)

		sofa, single := w.member("rtt=100ms", 4, 200), w.member("rtt=30ms", 4, 200)
		sofa.terms.MinPlayers, sofa.terms.Players = 4, []netplay.GroupPlayer{{Name: "Ada", Choice: []byte("red")}, {}, {Name: "葵"}}
		sofa.stick = func(local int) rollback.Input { return rollback.Input(local + 1) }
		sofa.join("sofa")
		recording = requireGroupAgrees(netplay.VerdictValid, sofa, single.join("sofa"))
		assert.Equal(t, []string{"0 Ada red", "1 p2 ", "2 葵 ", "3 p3 "}, joinsOf(recording))
		assert.Equal(t, []rollback.Input{1, 2, 3}, recording.GroupFrame(1).Inputs[:3])
		assert.Equal(t, []rollback.Player{0, 1, 2}, sofa.group.Players())
		assert.Equal(t, recording.Result, single.recording().Result)
	})
}

func TestAGroupEndsAtItsLimitOfFrames(t *testing.T) {
	for _, frames := range []rollback.Frame{1, 59, 60, 61, 120} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			members := w.members(2, "rtt=80ms", 2, 9999)
			members[0].terms.Frames, members[1].terms.Frames = frames, frames
			assert.Equal(t, frames, requireGroupAgrees(netplay.VerdictValid, joinAll("short", members)...).Result.Frames)
		})
	}
}

// playAmongSixteen has twelve players stay for the whole match, while three seats change hands and the last is on a very bad link.
func playAmongSixteen(t *testing.T, length time.Duration) {
	t.Helper()
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		frames := int(length / rollback.DefaultPeriod)
		var steady []*member
		for index := range 12 {
			steady = append(steady, w.member(fmt.Sprintf("rtt=%dms,jitter=3ms,loss=0.5%%", 20+index*180/11), 16, frames).analog())
		}
		bad := w.member("rtt=250ms,jitter=20ms,loss=20%,outage=3s@10s", 16, frames).analog()
		guests := w.members(3, "rtt=90ms", 16, frames)
		everyone := slices.Concat(steady, guests, []*member{bad})
		for _, m := range everyone {
			m.terms.MinPlayers = 16
		}
		joinAll("full", everyone)
		require.ErrorIs(t, w.member("lan", 16, frames).tryJoin("full"), netplay.ErrFull)
		spectator := w.member("rtt=120ms", 0, 0).watch("full")

		changes, spacing := 0, min(length/8, 20*second)
		for since := time.Now(); time.Since(since)+spacing < length-5*second; changes++ {
			time.Sleep(spacing)
			former := guests[changes%3]
			if changes%2 == 0 {
				guests[changes%3] = former.crash().join("full")
				continue
			}
			former.stopped.Store(true)
			<-former.done
			former.group.Leave()
			guests[changes%3] = w.member("rtt=150ms", 16, frames).join("full")
		}

		recording := requireGroupAgrees(netplay.VerdictValid, slices.Concat(steady, guests, []*member{bad, spectator})...)
		requireSmooth(steady...)
		assert.Len(t, joinsOf(recording), 16+changes/2)
		assert.Positive(t, bad.group.Stats().StalledFrames)
		assert.Equal(t, recording.Result, guests[0].recording().Result)
		t.Logf("%d changes of seat; the bad link: %+v", changes, bad.group.Stats())
	})
}

func TestSixteenPlayersNeverWaitForEachOther(t *testing.T) { playAmongSixteen(t, 20*second) }

func dropInAfter(t *testing.T, played time.Duration) {
	t.Helper()
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		frames := int((played + 4*second) / rollback.DefaultPeriod)
		host := w.member("rtt=40ms", 4, frames).analog().join("late")
		time.Sleep(played)
		joiner, since := w.member("rtt=100ms", 4, frames), time.Now()
		var took time.Duration
		joiner.after = func() {
			if stats := joiner.group.Stats(); took == 0 && stats.JoinedFrame >= 0 && stats.Inputs > stats.LateInputs {
				took = time.Since(since)
			}
		}
		requireGroupAgrees(netplay.VerdictValid, host, joiner.join("late"))
		requireSmooth(host, joiner)
		assert.Positive(t, took)
		assert.Less(t, took, 2*second)
		t.Logf("from dialling to seeing an input of its own in a closed frame: %v", took)
	})
}

func TestAPlayerWhoDropsInIsPlayingWithinTwoSeconds(t *testing.T) { dropInAfter(t, time.Minute) }

func missDeadlines(t *testing.T, frames int) {
	t.Helper()
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		m := w.member("rtt=100ms,jitter=10ms,loss=2%", 1, frames).analog()
		var margins []time.Duration
		m.after = func() {
			if m.group.Phase() == netplay.GroupPlaying && m.group.Frame() > 120 {
				margins = append(margins, m.group.Stats().Margin)
			}
		}
		requireGroupAgrees(netplay.VerdictValid, m.join(""))
		stats := m.group.Stats()
		slices.Sort(margins)
		assert.Greater(t, stats.Inputs, frames-5)
		assert.LessOrEqual(t, stats.LateInputs*1000, stats.Inputs)
		assert.LessOrEqual(t, margins[len(margins)*99/100], 2*rollback.DefaultPeriod)
		t.Logf("%d of %d late; margin: median %v, 99th percentile %v, most %v",
			stats.LateInputs, stats.Inputs, margins[len(margins)/2], margins[len(margins)*99/100], margins[len(margins)-1])
	})
}

func TestAtMostOneInputInAThousandMissesItsDeadline(t *testing.T) { missDeadlines(t, 10_000) }

// The margin is measured here without the client's own figure for it: by the time from reading an input until that frame closes.
func TestAnInputIsReadNoEarlierThanItsLinkNeeds(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		m := w.member("rtt=100ms", 1, 300)
		readAt, wait := map[rollback.Frame]time.Time{}, time.Duration(0)
		m.after = func() {
			if _, noted := readAt[m.group.Frame()]; !noted {
				readAt[m.group.Frame()] = time.Now()
			}
			if m.group.Confirmed() == 250 && wait == 0 {
				wait = time.Since(readAt[250])
			}
		}
		m.refresh = ms / 2
		requireGroupAgrees(netplay.VerdictValid, m.join(""))
		assert.InDelta(t, 100*ms+m.group.Stats().Margin, wait, float64(ms))
		assert.Less(t, wait, 100*ms+2*rollback.DefaultPeriod)
	})
}

func TestAGameThatFollowsItsDisplayMissesNoDeadline(t *testing.T) {
	for _, hertz := range []float64{10, 30, 59.94, 60, 144} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			m := w.member("rtt=60ms,jitter=2ms", 1, 1200).analog()
			m.refresh = time.Duration(float64(second) / hertz)
			var early netplay.GroupStats
			requireGroupAgrees(netplay.VerdictValid, m.at(300, func() { early = m.group.Stats() }).join(""))
			assert.Equal(t, early.LateInputs, m.group.Stats().LateInputs, "at %v Hz", hertz)
			assert.Zero(t, m.group.Stats().StalledFrames)
		})
	}
}

func TestEightPlayersOnAnalogSticksStayWithinTheirBandwidth(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(7, "rtt=100ms,jitter=5ms,loss=1%", 8, 25*60)
		for _, m := range members {
			m.analog()
		}
		joinAll("eight", members)
		time.Sleep(12 * second)
		members = append(members, w.member("rtt=100ms,jitter=5ms,loss=1%", 8, 25*60).analog().join("eight")) // it also fetches the past
		time.Sleep(2 * second)
		var before []netplay.Stats
		for _, m := range members {
			before = append(before, m.relay.Stats())
		}
		time.Sleep(5 * second)
		for index, m := range members {
			after := m.relay.Stats()
			sent, received := (after.BytesSent-before[index].BytesSent)/5, (after.BytesReceived-before[index].BytesReceived)/5
			assert.LessOrEqual(t, sent, int64(5000))
			assert.LessOrEqual(t, received, int64(16000))
			t.Logf("%s sends %d and receives %d B/s", m.options.Name, sent, received)
		}
		requireGroupAgrees(netplay.VerdictValid, members...)
	})
}

func TestAPressThatComesLateCountsOnALaterFrame(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		m := w.member("rtt=40ms", 1, 200)
		taps := []rollback.Input{}
		m.stick = func(int) rollback.Input {
			if len(taps) == 0 {
				return 0
			}
			tap := taps[0]
			taps = taps[1:]
			return tap
		}
		m.at(100, func() { m.silent.Store(true) }).at(103, func() { taps = []rollback.Input{1, 0, 2} }).at(120, func() { m.silent.Store(false) })
		recording := requireGroupAgrees(netplay.VerdictValid, m.join(""))
		var played []rollback.Input
		for frame := range recording.Result.Frames {
			played = append(played, recording.Input(frame, 0))
		}
		assert.Greater(t, slices.Index(played, 1), 110)
		assert.Equal(t, []rollback.Input{0, 1, 0, 2, 0}, slices.Compact(played))
	})
}

func TestCommandsCountOnceInOrderAndWithinTheirLimits(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=80ms,loss=10%", 2, 400)
		m := members[0]
		var given []string
		var errs []error
		m.at(30, func() {
			for ; len(given) < 16; given = append(given, fmt.Sprint(len(given)/2)) {
				errs = append(errs, m.group.Command(0, fmt.Append(nil, len(given)/2)))
			}
			errs = append(errs, m.group.Command(0, nil), m.group.Command(1, nil), m.group.Command(0, make([]byte, 65)))
		})
		recording := requireGroupAgrees(netplay.VerdictValid, joinAll("shop", members)...)
		require.NoError(t, errors.Join(errs[:16]...))
		require.ErrorContains(t, errs[16], "16 commands are waiting")
		require.ErrorContains(t, errs[17], "this machine has 1")
		require.ErrorContains(t, errs[18], "at most 64 bytes")
		assert.Equal(t, given, commandsOf(recording, m.group.Players()[0]))
		assert.ErrorContains(t, m.group.Command(0, nil), "after the match had ended")
	})
}

// notePhases has the member keep each phase that it goes through, with its notice and how long it lasted.
func (m *member) notePhases() (lasted map[netplay.GroupPhase]time.Duration, notices map[string]bool) {
	lasted, notices = map[netplay.GroupPhase]time.Duration{}, map[string]bool{}
	earlier, since := m.after, time.Now()
	m.after = func() {
		if earlier != nil {
			earlier()
		}
		lasted[m.group.Phase()] += time.Since(since)
		since, notices[m.group.Notice()] = time.Now(), true
	}
	return lasted, notices
}

func TestAPauseHoldsEveryoneButNotForLongOrOften(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=80ms", 2, 300)
		a, b := members[0], members[1]
		a.terms.MaxPause, b.terms.MaxPause = 3*second, 3*second
		_, ownNotices := a.at(60, func() { a.group.Pause() }).at(150, func() { a.group.Pause() }).notePhases()
		lasted, notices := b.notePhases()
		requireGroupAgrees(netplay.VerdictValid, joinAll("pause", members)...)
		assert.InDelta(t, 3*second, lasted[netplay.GroupPaused], float64(100*ms))
		assert.Contains(t, notices, "p1 has paused the match.")
		assert.Contains(t, ownNotices, "You cannot pause again so soon.")
		requireSmooth(members...)
		assert.Zero(t, b.group.Stats().LateInputs)
	})
}

func TestALoadHoldsTheMatchUntilAllAreReadyOrItsTimeIsUp(t *testing.T) {
	for slowest, held := range map[time.Duration]time.Duration{2 * second: 2 * second, time.Hour: 5 * second} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			members := w.members(3, "rtt=80ms", 3, 200)
			for index, m := range members {
				m.terms.MaxLoad = 5 * second
				m.at(60, func() {
					m.group.Loading(50)
					if index == 2 && slowest < time.Hour {
						time.Sleep(slowest) // a game need not update meanwhile
					}
					if index < 2 || slowest < time.Hour {
						m.group.Loaded()
					}
				})
			}
			members[1].at(150, func() { members[1].group.Loading(140) }) // one alone holds nothing
			lasted, _ := members[0].notePhases()
			requireGroupAgrees(netplay.VerdictValid, joinAll("load", members)...)
			assert.InDelta(t, held, lasted[netplay.GroupLoading], float64(150*ms))
		})
	}
}

func TestALobbyShowsWhoIsReadyAndCarriesChat(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=50ms", 3, 100)
		a, b := members[0], members[1]
		b.terms.NotReady = true
		a.join("lobby")
		require.NoError(t, b.tryJoin("LOB-BY"))
		require.NoError(t, a.relay.Say("hello"))
		for range 60 {
			time.Sleep(second / 60)
			b.group.Update(nil)
		}
		room := b.group.Room()
		assert.Equal(t, []netplay.ChatLine{{From: "p1", Player: 0, Text: "hello"}}, room.Chat)
		assert.Equal(t, []bool{true, false, false}, []bool{room.Seats[0].Ready, room.Seats[1].Ready, room.Seats[2].Taken})
		assert.Equal(t, "Waiting for players: 1 ready, of 3 seats.", b.group.Notice())
		require.ErrorContains(t, b.relay.Choose(nil, true), "not a group")
		require.NoError(t, b.group.Ready([]byte("blue")))
		go b.run()
		assert.Equal(t, []string{"0 p1 ", "1 p2 blue"}, joinsOf(requireGroupAgrees(netplay.VerdictValid, a, b)))
	})
}

func TestTheQueueFillsGroupsOfThoseWhoAskForTheSame(t *testing.T) {
	for _, relays := range []int{0, 2} {
		withRelays(t, relay.Config{}, relays, func(t *testing.T, w *internet) {
			queue := func(seats, home int) *member {
				m := w.member("rtt=50ms", seats, 100)
				m.home = relayAt(home % max(relays, 1))
				m.group, m.err = m.dial().relay.QueueGroup(t.Context(), m.terms)
				require.NoError(t, m.err)
				go m.run()
				return m
			}
			trio := []*member{queue(3, 0), queue(3, 1)}
			pair := []*member{queue(2, 1), queue(2, 0)}
			assert.Len(t, joinsOf(requireGroupAgrees(netplay.VerdictValid, pair...)), 2)
			trio = append(trio, queue(3, 0))
			time.Sleep(second)
			next := queue(3, 1)
			assert.Len(t, joinsOf(requireGroupAgrees(netplay.VerdictValid, trio...)), 3)
			next.stopped.Store(true)
			<-next.done
			assert.True(t, next.group.Room().Queued)
			assert.Equal(t, netplay.GroupWaiting, next.group.Phase())
		})
	}
}

func TestASeatIsHeldForItsPlayerForAWhileAndThenGivenUp(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=50ms", 2, 42*60)
		members[1].stick = func(int) rollback.Input { return 1 }
		stays, vanishes := members[0].join("held"), members[1].join("held")
		time.Sleep(2 * second)
		vanishes.crash()
		time.Sleep(30 * second)
		stranger := w.member("rtt=50ms", 2, 0)
		require.ErrorIs(t, stranger.tryJoin("held"), netplay.ErrFull)
		time.Sleep(5 * second)
		recording := requireGroupAgrees(netplay.VerdictValid, stays, stranger.join("held"))
		assert.Equal(t, []rollback.Input{1, 0, rollback.Absent}, []rollback.Input{recording.Input(60, 1), recording.Input(200, 1), recording.Input(36*60, 1)})
		requireSmooth(stays)
	})
}

func TestAGroupThatEveryoneLeavesEndsForItsSpectator(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		m := w.member("rtt=50ms", 2, 9999)
		m.terms.NoDropIn = true
		m.at(500, func() { m.group.Leave() })
		require.NoError(t, m.tryJoin("quit"))
		id := m.group.Header().MatchID
		go m.run()
		time.Sleep(7 * second)
		require.ErrorContains(t, w.member("lan", 2, 0).tryJoin("quit"), "takes no more players")
		spectator := w.member("rtt=50ms", 0, 0).watch(id)
		<-spectator.done
		require.ErrorIs(t, m.group.Err(), netplay.ErrLeft)
		require.ErrorIs(t, spectator.group.Err(), netplay.ErrDisconnected)
		result := spectator.group.Result()
		assert.Equal(t, rollback.OutcomeDisconnected, result.Outcome)
		assert.Equal(t, result.Checksum, spectator.checksum())
		assert.Empty(t, spectator.group.Room().Code)
		assert.Equal(t, readCrowd(w, w.recording(id)).Result, spectator.recording().Result)
		requireSmooth(spectator)
	})
}

func TestTheRefereeRepairsADesyncAndTheReportNamesTheField(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=80ms", 2, 400)
		sound, damaged := members[0], members[1]
		open := damaged.terms.Open
		damaged.terms.Open = func(header replay.Header) (rollback.Game, error) {
			game, err := open(header)
			return rollback.WithStep(game, func(tick *rollback.Tick) {
				if game.Step(tick); tick.Frame == 100 {
					damaged.state.Scores[15]++
				}
			}), err
		}
		requireGroupAgrees(netplay.VerdictValid, joinAll("bug", members)...)
		requireSmooth(sound)
		require.Len(t, damaged.desyncs, 1)
		assert.Equal(t, rollback.Frame(119), damaged.desyncs[0].Frame)
		assert.Contains(t, damaged.desyncs[0].String(), "Scores[15]: 1 != 0")
		assert.Zero(t, damaged.group.Stats().LateInputs, "it plays on meanwhile")
	})
}

func TestWithoutARefereeAJoinerSimulatesThePastAndMostPlayersDecide(t *testing.T) {
	inBubble(t, withoutReferee, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=80ms", 3, 900)
		damaged := members[1]
		damaged.after = func() {
			if damaged.group.Frame() > 700 {
				damaged.state.Scores[15]++
			}
		}
		joinAll("none", members)
		time.Sleep(8 * second)
		joiner := w.member("rtt=80ms", 3, 0).join("none")
		requireGroupAgrees(netplay.VerdictUnverified, members[0], joiner)
		<-damaged.done
		assert.Len(t, damaged.desyncs, 1)
		assert.Contains(t, damaged.group.Notice(), "Your game differs")
		assert.Equal(t, "the relay does not have this game", joiner.group.Room().Unrefereed)
	})
}

func TestAGameThatDiffersFromTheRoomsIsRefused(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		host := w.member("lan", 3, 200).join("same")
		other := w.member("lan", 3, 200)
		open := other.terms.Open
		other.terms.Open = func(header replay.Header) (rollback.Game, error) {
			game, err := open(header)
			other.state.Mix++
			return game, err
		}
		require.ErrorContains(t, other.tryJoin("same"), "starts from another state")
		newer := w.member("lan", 3, 200)
		newer.options.Rules = 2
		require.ErrorContains(t, newer.tryJoin("same"), "rules version differs")
		_, err := newer.relay.WatchGroup(t.Context(), "nowhere", newer.terms)
		require.ErrorIs(t, err, netplay.ErrNoRoom)
		assert.Len(t, joinsOf(requireGroupAgrees(netplay.VerdictValid, host)), 1)
	})
}

func TestAGroupPlaysOverAWebSocket(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		members := w.members(2, "rtt=60ms", 2, 500)
		blocked := members[1]
		blocked.config.DialTCP = func(_ context.Context, address string) (net.Conn, error) { return w.dialTCP(address, blocked.address) }
		blocked.at(100, func() { blocked.cut(true) })
		requireGroupAgrees(netplay.VerdictValid, joinAll("tcp", members)...)
		assert.Equal(t, netplay.PathWebSocket, blocked.relay.Stats().Path)
		requireSmooth(members[0])
	})
}

func TestAGroupOutlivesItsRelay(t *testing.T) {
	for name, c := range map[string]struct {
		relays int
		lose   func(w *internet)
	}{
		"killed and started again": {1, func(w *internet) {
			w.kill(relayAddress)
			time.Sleep(second)
			w.start(relayAddress)
		}},
		"stopped and started again": {1, func(w *internet) {
			<-w.drain(relayAddress, second)
			w.remove(relayAddress)
			w.start(relayAddress)
		}},
		"killed in a service": {2, func(w *internet) { w.kill(relayAddress) }},
		"stopped in a service": {2, func(w *internet) {
			require.NoError(w.t, <-w.drain(relayAddress, time.Minute))
			w.remove(relayAddress)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withRelays(t, relay.Config{}, c.relays, func(t *testing.T, w *internet) {
				members := w.members(2, "rtt=70ms", 3, 900)
				m := members[0]
				var given []string
				for frame := rollback.Frame(300); frame < 600; frame += 20 {
					given = append(given, fmt.Sprint(frame))
					m.at(frame, func() { assert.NoError(t, m.group.Command(0, fmt.Append(nil, frame))) })
				}
				joinAll("lost", members)
				time.Sleep(6 * second)
				members = append(members, w.member("rtt=70ms", 3, 0).join("lost"), w.member("rtt=70ms", 0, 0).watch("lost"))
				time.Sleep(2200 * ms)
				c.lose(w)
				recording := requireGroupAgrees(netplay.VerdictValid, members...)
				assert.Equal(t, given, commandsOf(recording, m.group.Players()[0]))
				assert.Len(t, joinsOf(recording), 3)
				assert.Less(t, m.group.Stats().LongestHitch, 3*second)
			})
		})
	}
}

func TestASpectatorWhoWasCutOffOverTheEndGetsTheVerdictFromTheNextRelay(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		m := w.member("rtt=40ms", 1, 120).join("gone")
		spectator := w.member("rtt=40ms", 0, 0).watch("gone")
		time.Sleep(second)
		spectator.cut(true)
		<-m.done
		w.kill(relayAddress)
		w.start(relayAddress)
		spectator.cut(false)
		<-spectator.done
		require.NoError(t, spectator.group.Err())
		assert.Equal(t, m.group.Result(), spectator.group.Result())
	})
}
