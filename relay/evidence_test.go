package relay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const decidedFrame, outroEndFrame = 300, 480

// withOutro referees the game world, whose winner, side 2, is certain from decidedFrame on.
func withOutro() relay.Config {
	return relay.Config{Games: []relay.Game{{Name: "test", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
		var frame rollback.Frame
		return relay.Simulation{
			Game:    watchedGame(func(tick *rollback.Tick) { frame = tick.Frame }, outroEndFrame),
			Decided: func() (rollback.Player, bool) { return 1, frame >= decidedFrame },
		}, nil
	}}}}
}

func TestLeavingInTheOutroChangesNoResult(t *testing.T) {
	for name, leave := range map[string]func(*player){
		"quits":   func(p *player) { p.playing.Leave() },
		"crashes": func(p *player) { p.silent.Store(true) },
	} {
		for _, nat := range []netsim.NAT{public, netsim.Symmetric} {
			for side := range 2 {
				withRelays(t, withOutro(), 1, func(t *testing.T, w *internet) {
					players := setFrames(w.pair(nat, nat), 0)
					players[0].last, players[1].last = outroEndFrame, outroEndFrame
					leaver, stayer := players[side], players[1-side]
					leaver.atFrames(map[rollback.Frame]func(){decidedFrame + 30: func() { leave(leaver) }})
					each(enter("dojo", players), (*player).play)

					verdict := stayer.verdict()
					assert.Equal(t, netplay.Verdict{Kind: "valid", Winner: 1, Blame: rollback.NoPlayer, Reason: verdict.Reason}, verdict, name)
					assert.Contains(t, verdict.Reason, "("+leaver.options.Name+") stopped playing after the result was certain")
					assert.EqualValues(t, 1, stayer.playing.Result().Winner)
					assert.WithinDuration(t, stayer.newAt[decidedFrame], time.Now(), 12*second, name)

					recording, err := replay.Read(bytes.NewReader(w.recording(stayer.playing.ID())))
					require.NoError(t, err)
					verified, err := recording.Verify(newGame(nil, outroEndFrame))
					require.NoError(t, err)
					assert.EqualValues(t, outroEndFrame+1, verified.Frames)
				})
			}
		}
	}
}

func TestAFrameLimitInTheOutroMakesADraw(t *testing.T) {
	inBubble(t, withOutro(), func(t *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), decidedFrame+60)
		players[0].last, players[1].last = outroEndFrame, outroEndFrame
		finish(enter("dojo", players))
		assert.Equal(t, netplay.Verdict{Kind: "valid", Winner: rollback.NoPlayer, Blame: rollback.NoPlayer}, players[1].verdict())
	})
}

func TestAGameThatCallsAMatchDecidedMustEndIt(t *testing.T) {
	endless := relay.Game{Name: "test", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
		return relay.Simulation{Game: newGame(nil, winningFrame), Decided: func() (rollback.Player, bool) { return 1, true }}, nil
	}}
	withRelays(t, relay.Config{Games: []relay.Game{endless}}, 1, func(t *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 0)
		players[0].atFrames(map[rollback.Frame]func(){200: func() { players[0].playing.Leave() }})
		each(enter("dojo", players), (*player).play)
		time.Sleep(wire.RejoinTime)
		assert.Equal(t, "unverified", w.stored(relayAddress)[0].Verdict)
	})
}

func TestAWinnerHasTheVerdictSoonAfterTheLastFrame(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		each(players, (*player).play)
		waited := time.Since(players[0].newAt[len(players[0].newAt)-1])
		t.Log("from an honest opponent:", waited)
		assert.Equal(t, "valid", players[0].verdict().Kind)
		assert.Less(t, waited, 3*second)
	})
	for name, script := range map[string]func(*mouth){
		"uploads nothing": func(*mouth) {},
		"trickles":        func(m *mouth) { m.trickle(100) },
		"trickles, appeals, and uploads other inputs short of its last signature": func(m *mouth) {
			m.trickle(300)
			m.say(wire.Message{Appeal: &wire.Appeal{}})
			m.upload(300, 899, 1)
		},
	} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players, m := setFrames(w.pair(public, public), 0), ventriloquist()
			cheat, winner := players[0], players[1]
			cheat.pad = func(int) rollback.Input { return 0 }
			cheat.speakThrough(m)
			cheat.last, winner.last = 899, 899
			var waited time.Duration
			winner.between = func() {
				if len(winner.newAt) > 0 {
					waited = time.Since(winner.newAt[len(winner.newAt)-1])
				}
			}
			during(enter("dojo", players), 2*second, func() { script(m) })
			t.Logf("from one who %s: %v", name, waited)
			assert.EqualValues(t, 1, winner.verdict().Winner, name)
			assert.Less(t, waited, 10*second, name)
		})
	}
}

func TestAWinnerDoesNotWaitForALoserWhoHasSignedAndCannotReachTheRelay(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 0)
		loser, winner := players[0], players[1]
		loser.last, winner.last = 899, 899
		cut := loser.cutFrom(relayAddress)
		loser.atFrames(map[rollback.Frame]func(){600: func() { cut.Store(true) }})
		var waited time.Duration
		winner.between = func() {
			if len(winner.newAt) > 0 {
				waited = time.Since(winner.newAt[len(winner.newAt)-1])
			}
		}
		each(enter("dojo", players), (*player).play)
		t.Log(waited)
		assert.Equal(t, "valid", winner.verdict().Kind)
		assert.Less(t, waited, 10*second)
	})
}

func TestAPlayerWhoLosesTheRelayButNotTheOpponentPlaysOn(t *testing.T) {
	for who := range 2 {
		for _, frames := range []rollback.Frame{610, 4010} { // before and after its connection to the relay is given up
			honest := person{nat: public, link: netsim.Link{RoundTrip: 50 * ms}, delay: 2, window: 8, lingers: true}
			r := simulate(t, plan{
				seed: 1, relays: 1, frames: frames, people: []person{honest, honest},
				faults: []fault{{kind: cutRelays, who: who, at: 3 * second, length: 2 * time.Minute}},
			}, nil)
			require.Empty(t, r.complaints, r.story.String())
			require.Equal(t, "valid", r.row.Verdict, r.story.String())
			assert.Equal(t, rollback.OutcomeFinished, r.actors[who].match.Result().Outcome)
			assert.Equal(t, r.actors[0].match.Result(), r.actors[1].match.Result())
		}
	}
}

func TestAForfeitNamesThePlayerAndTheCause(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.brawlers(public))
		players[1].killAt(100)
		each(players, (*player).play)
		assert.Equal(t, "side 2 (p2) disconnected, and did not come back within 30 seconds", players[0].verdict().Reason)
	})
}
