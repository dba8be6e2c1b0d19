package rollback_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/rollback"
)

// crash silences a machine: towards the first machine at that time, and each next one a step later.
func (tb *testMatch) crash(index int, at, step time.Duration) {
	for to := range tb.machines {
		tb.machines[index].cutAt[to] = at + time.Duration(to)*step
	}
}

// disconnectAt has a machine call Disconnect at that time.
func (m *machine) disconnectAt(at time.Duration, peer rollback.Peer) {
	earlier := m.after
	m.after = func(now time.Duration) {
		if earlier != nil {
			earlier(now)
		}
		if now >= at {
			m.session.Disconnect(peer)
		}
	}
}

func (m *machine) disconnected() (peers []rollback.Peer) {
	for _, event := range m.events {
		if event.Kind == rollback.Disconnected {
			peers = append(peers, event.Peer)
		}
	}
	return peers
}

// requirePlayed requires that a machine recorded just what each player made, and after that nothing
// but Absent. It returns the frames that each player was there for.
func requirePlayed(t require.TestingT, m *machine, made [][]rollback.Input) (present []int) {
	for player := range m.config.Seats {
		played := m.played(player)
		end := slices.Index(append(played, rollback.Absent), rollback.Absent)
		require.True(t, slices.Equal(made[player][:end], played[:end]), "player %d never made these inputs", player)
		require.LessOrEqual(t, len(slices.Compact(played[end:])), 1, "player %d came back", player)
		present = append(present, end)
	}
	return present
}

// roughMatch draws a match of three or four machines, each with settings of its own, on a bad link.
func roughMatch(t *rapid.T, number func(string, int, int) int) *testMatch {
	link := fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,burst=%d,dup=%d%%",
		number("rtt", 0, 600), number("jitter", 0, 150), number("loss", 1, 40), number("burst", 1, 4), number("dup", 0, 30))
	owners := rapid.SampledFrom([][]int{{0, 1, 2, 3}, {3, 1, 0, 2}, {0, 1, 2}, {0, 1, 2, 1}, {2, 2, 0, 1}}).Draw(t, "owners")
	tb := newTestMatch(t, link, uint64(number("seed", 0, 1<<20)), rollback.Frame(number("frames", 1, 400)), owners...)
	for index, m := range tb.machines {
		m.config.Delay, m.config.Window = number("delay", 0, rollback.MaxDelay), number("window", 0, rollback.MaxWindow)
		m.config.Timeout, m.wakeAt = 4*second, time.Duration(number("start", 0, 300))*ms
		if random := rand.New(rand.NewPCG(uint64(index), 1)); number("analog", 0, 1) == 1 {
			m.pad = func(int) rollback.Input { return rollback.Input(random.Uint64()) }
		}
		m.tamper = func(_ time.Duration, packet []byte) []byte {
			if len(packet) > rollback.MaxPacketBytes {
				t.Fatalf("a packet of %d bytes", len(packet))
			}
			return packet
		}
	}
	return tb
}

func TestSurvivorsFinishWithTheStatesOfAnOfflineRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		tb := roughMatch(t, number)
		made := journalled(tb)
		order := rapid.Permutation([]int{0, 1, 2, 3}[:len(tb.machines)]).Draw(t, "order")
		leavers := order[:number("leavers", 1, len(order)-2)]
		var survivors []*machine
		for _, index := range order[len(leavers):] {
			survivors = append(survivors, tb.machines[index])
		}
		at := time.Duration(number("leaves at", 0, 5000)) * ms
		for _, index := range leavers {
			switch leaver := tb.machines[index]; rapid.SampledFrom([]string{"quits", "crashes", "is dropped by one"}).Draw(t, "way") {
			case "quits":
				leaver.disconnectAt(at, rollback.Local)
			case "is dropped by one":
				leaver.config.Timeout = time.Minute
				survivors[0].disconnectAt(at, rollback.Peer(index+1))
			case "crashes":
				for to := range tb.machines {
					leaver.cutAt[to] = at + time.Duration(number("lingers", 0, 600))*ms
				}
				at += time.Duration(number("timeouts", 0, 1)) * 4 * second
			}
			at += time.Duration(number("the next follows", 0, 900)) * ms // and so falls into the agreement
		}

		confirmed := make([]rollback.Frame, len(survivors))
		for i, m := range survivors {
			m.step = func(w *world, tick *rollback.Tick) {
				if confirmed[i] = max(confirmed[i], m.session.Confirmed()); tick.Frame < confirmed[i] {
					t.Fatalf("confirmed frame %d was simulated again", tick.Frame)
				}
				stepWorld(w, tick)
			}
		}
		tb.runUntil(time.Hour)
		tb.requireFinished(survivors...)
		for player, frames := range requirePlayed(t, survivors[0], made) {
			stayed := slices.ContainsFunc(survivors, func(m *machine) bool { return m.config.Seats[player] == rollback.Local })
			require.True(t, !stayed || frames == len(survivors[0].sums), "player %d was dropped", player)
		}
		for _, m := range tb.machines {
			require.True(t, m.session.Done())
			require.Zero(t, m.session.Stats().Desyncs)
		}
	})
}

// Here nobody is plainly the leaver, so any machine may end up out.
func TestWhateverLinksAreCutAllEndAndOnlyAnEvenSplitGivesTwoResults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		tb := roughMatch(t, number)
		made := journalled(tb)
		for range number("faults", 1, 5) {
			from, to := number("from", 0, len(tb.machines)-1), number("to", 0, len(tb.machines)-1)
			if at := time.Duration(number("at", 0, 6000)) * ms; number("by hand", 0, 2) == 0 {
				tb.machines[from].disconnectAt(at, rollback.Peer(to+1))
			} else {
				tb.machines[from].cutAt[to] = at
			}
		}
		tb.runUntil(time.Hour)
		groups := map[rollback.Result][]*machine{}
		for _, m := range tb.machines {
			require.True(t, m.session.Done())
			require.Zero(t, m.session.Stats().Desyncs)
			require.Zero(t, m.rejected)
			requirePlayed(t, m, made)
			if result := m.session.Result(); result.Outcome == rollback.OutcomeFinished {
				groups[result] = append(groups[result], m)
			}
		}
		for _, group := range groups {
			tb.requireFinished(group...)
			if len(groups) > 1 && (len(groups) > 2 || len(group) > 2 || len(tb.machines) < 4) {
				t.Fatalf("results differ, and not between two pairs")
			}
		}
	})
}

func TestLeaversInputsEndAtTheMostThatAnySurvivorHas(t *testing.T) {
	tb := newTestMatch(t, "rtt=40ms", 1, 600, 0, 1, 2, 3)
	made := journalled(tb)
	tb.crash(3, 2*second, 3*period)
	tb.runUntil(10 * second)
	var confirmed []int
	for _, m := range tb.machines[:3] {
		confirmed = append(confirmed, int(m.session.Confirmed()))
	}
	require.Equal(t, []int{123, 126, 129}, confirmed)

	tb.runUntil(time.Minute)
	tb.requireFinished(tb.machines[:3]...)
	assert.Equal(t, []int{600, 600, 600, 129}, requirePlayed(t, tb.machines[0], made))
	for _, m := range tb.machines[:3] {
		assert.Equal(t, []rollback.Event{{Kind: rollback.Interrupted, Peer: 4}, {Kind: rollback.Disconnected, Peer: 4}}, m.events)
		assert.InDelta(t, 0, m.session.PeerStats(1).Gap, 0.3, "the leaver no longer sets the pace")
	}
	leaver := tb.machines[3]
	assert.Equal(t, []rollback.Event{{Kind: rollback.Disconnected, Peer: rollback.Local}}, leaver.events)
	assert.Equal(t, rollback.OutcomeDisconnected, leaver.session.Result().Outcome)
	assert.Equal(t, tb.machines[0].sums[:len(leaver.sums)], leaver.sums)
}

func TestSecondLeaverWhoHadTheMostMayGoAtAnyMomentOfTheAgreement(t *testing.T) {
	ends := map[int]bool{}
	for lasts := time.Duration(0); lasts < 250*ms; lasts += period / 2 {
		for _, step := range []time.Duration{-60 * ms, 0, 60 * ms} {
			tb := newTestMatch(t, "rtt=80ms", 1, 300, 0, 1, 2, 3)
			made := journalled(tb)
			a, b := tb.pair()
			tb.crash(3, 2*second, 3*period)
			a.disconnectAt(3*second, 4)
			tb.crash(2, 3*second+lasts, step)
			b.disconnectAt(3*second+lasts+100*ms, 3)
			tb.runUntil(time.Minute)
			tb.requireFinished(a, b)
			ends[requirePlayed(t, a, made)[3]] = true
		}
	}
	assert.Equal(t, map[int]bool{125: true, 128: true}, ends, "its extra inputs count only if it passed them on")
}

func TestPlayerWhoQuitsCostsTheOthersNoStall(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms", 1, 600, 0, 1, 2, 3)
	tb.machines[1].disconnectAt(3*second, rollback.Local)
	tb.runUntil(time.Minute)
	survivors := slices.Delete(slices.Clone(tb.machines), 1, 2)
	tb.requireFinished(survivors...)
	for _, m := range survivors {
		assert.Equal(t, []rollback.Event{{Kind: rollback.Disconnected, Peer: 2}}, m.events)
		assert.Zero(t, m.session.Stats().StalledFrames)
	}
}

func TestMachineThatHearsNobodyGetsNobodyElseDropped(t *testing.T) {
	tb := newTestMatch(t, "rtt=40ms", 1, 600, 0, 1, 2, 3)
	for index, m := range tb.machines[:3] {
		m.cutAt[3] = 2*second + time.Duration(index)*second
	}
	tb.runUntil(time.Minute)
	tb.requireFinished(tb.machines[:3]...)
	assert.Equal(t, []rollback.Peer{4}, tb.machines[0].disconnected())
	assert.Equal(t, rollback.OutcomeDisconnected, tb.machines[3].session.Result().Outcome)
}

func TestOneBrokenLinkOfThreeCostsOneMachine(t *testing.T) {
	tb := newTestMatch(t, "rtt=40ms", 1, 600, 0, 1, 2)
	a, b := tb.pair()
	a.cutAt[2], tb.machines[2].cutAt[0] = 2*second+period, 2*second
	tb.runUntil(time.Minute)
	tb.requireFinished(a, b)
	assert.Equal(t, []rollback.Peer{1, rollback.Local}, tb.machines[2].disconnected())
}

func TestLeavingAroundTheLastFrameGivesOneResult(t *testing.T) {
	for at := 105 * period; at < 130*period; at += period {
		tb := newTestMatch(t, "rtt=60ms", 1, 120, 0, 1, 2)
		a, b := tb.pair()
		tb.crash(2, at, 4*period)
		tb.runUntil(2 * time.Minute)
		tb.requireFinished(a, b)
		if leaver := tb.machines[2]; leaver.session.Result().Outcome != rollback.OutcomeDisconnected {
			tb.requireFinished(a, leaver)
		}
	}
}

func TestLastMachineLeftIsDisconnected(t *testing.T) {
	tb := newTestMatch(t, "rtt=40ms", 1, 0, 0, 1, 2)
	a, b := tb.pair()
	b.disconnectAt(0, rollback.Local)
	tb.machines[2].disconnectAt(2*second, rollback.Local)
	tb.runUntil(3 * second)
	assert.Equal(t, []rollback.Peer{2, 3}, a.disconnected())
	assert.Equal(t, rollback.OutcomeDisconnected, a.session.Result().Outcome)
	assert.Equal(t, rollback.Absent, a.inputs[100][1])
}

func TestDesyncDuringTheAgreementIsRepaired(t *testing.T) {
	for frame := rollback.Frame(110); frame < 140; frame += 2 {
		tb := newTestMatch(t, "rtt=100ms,jitter=20ms,loss=10%", uint64(frame), 300, 0, 1, 2, 3)
		tb.machines[1].step = corruptAt(frame)
		tb.machines[3].disconnectAt(2*second, rollback.Local)
		tb.runUntil(time.Minute)
		tb.requireFinished(tb.machines[:3]...)
	}
}

func TestMachineResumesAMatchThatAnotherHasLeft(t *testing.T) {
	tb := newTestMatch(t, "rtt=60ms,loss=5%", 1, 1200, 0, 1, 2)
	made := journalled(tb)
	a, b := tb.pair()
	tb.machines[2].disconnectAt(second, rollback.Local)
	tb.runUntil(10 * second)
	a.wakeAt = 15 * second
	tb.runUntil(a.wakeAt - ms)

	a.config.Resume = &rollback.Resume{Inputs: [][]rollback.Input{made[0], made[1], a.played(2)}}
	a.world, a.inputs, a.sums, a.session = world{}, nil, nil, nil
	tb.runUntil(time.Minute)
	tb.requireFinished(a, b)
}

func TestNoControllerCanGiveAbsent(t *testing.T) {
	tb := newTestMatch(t, "", 1, 30, 0, 1, 2)
	tb.machines[0].pad = func(int) rollback.Input { return rollback.Absent }
	tb.finish()
	assert.Equal(t, make([]rollback.Input, 30), tb.machines[1].played(0))
}

func TestLeaversBytesArePinned(t *testing.T) {
	tb := newTestMatch(t, "rtt=20ms", 1, 0, 0, 1, 2)
	a, b := tb.pair()
	b.pad, tb.machines[2].pad = script(nil), script(map[int]rollback.Input{13: 0x81})
	tb.crash(2, 12*period, 3*period)
	a.disconnectAt(30*period, 3)
	var sent []string
	b.tamper = func(now time.Duration, packet []byte) []byte {
		if now > 30*period {
			sent = append(sent, hex.EncodeToString(packet))
		}
		return packet
	}
	tb.runUntil(second)
	ends := func(text string) func(string) bool {
		return func(packet string) bool { return strings.HasSuffix(packet, strings.ReplaceAll(text, " ", "")) }
	}
	assert.True(t, slices.ContainsFunc(sent, ends("04  12 03 0f  01 8101  02 8101")), "%v", sent)
	assert.True(t, ends("04  12 00")(sent[len(sent)-1]), "%v", sent)
	assert.Contains(t, sent, "7f")
}

func TestLeaversThatNoHonestPeerNamesAreCountedAndDropped(t *testing.T) {
	tb := newTestMatch(t, "rtt=20ms", 1, 120, 0, 1, 2, 2)
	a, _ := tb.pair()
	tb.runUntil(20 * period)
	const empty, absent = "00 1400 00 00 00 00 ", " 80808080808080808001 "
	for _, text := range []string{
		empty + "00",                         // nobody
		empty + "01 00 00",                   // the receiver
		empty + "02 00 00",                   // the sender
		empty + "04 00 00",                   // half a machine
		empty + "1c 00 00 00 00",             // a fifth player
		empty + "0c 00 00",                   // too few numbers
		empty + "0c 05 02 04 02 00  05 00",   // more passed on than it has
		empty + "0c ffffffff0f 00  05 00",    // too many frames
		empty + "0c ff01 79 00 79 00  05 00", // too many at once
		empty + "0c 05 01 04 01" + absent + "05 00",
		"01 1400 00 00 00 00 01" + absent,
	} {
		packet, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		require.NoError(t, err)
		require.ErrorContains(t, a.session.Receive(a.clock(tb.now), 2, packet), "malformed", text)
	}
	tb.finish()
	assert.Empty(t, a.events)
}
