package relay_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// resumedAt is when the player's longest hitch ended.
func (p *player) resumedAt() (at time.Time) {
	longest := time.Duration(0)
	for i := 1; i < len(p.newAt); i++ {
		if hitch := p.newAt[i].Sub(p.newAt[i-1]); hitch > longest {
			longest, at = hitch, p.newAt[i]
		}
	}
	return at
}

// during plays a match, and meanwhile acts after that long.
func during(players []*player, after time.Duration, act func()) {
	acted := make(chan struct{})
	go func() {
		defer close(acted)
		time.Sleep(after)
		act()
	}()
	each(players, (*player).play)
	<-acted
}

func TestMatchesOutliveTheRelaysDeath(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric, netsim.Blocked} {
		for _, down := range []time.Duration{100 * ms, 4 * second, 25 * second} {
			t.Run(fmt.Sprint(nat, " for ", down), func(t *testing.T) {
				withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
					finish(queueUp(w.pair(public, public)))
					players := queueUp(setFrames(w.pair(nat, nat), 1200))
					var restartedAt time.Time
					warned := false
					players[0].between = func() { warned = warned || strings.Contains(players[0].playing.Notice(), "does not answer") }
					during(players, 8*second, func() {
						w.kill(relayAddress)
						time.Sleep(down)
						restartedAt = time.Now()
						w.start(relayAddress)
					})
					requireAgreement(players)
					for _, p := range players {
						assert.Equal(t, "valid", p.verdict().Kind)
						if nat == public {
							assert.Zero(t, p.playing.Stats().StalledFrames)
						} else {
							t.Logf("resumed %v after the restart", p.resumedAt().Sub(restartedAt))
							assert.WithinDuration(t, restartedAt, p.resumedAt(), 3*second)
						}
					}
					assert.Equal(t, nat == public && down > 10*second, warned, "a direct match hears only of a long absence")
					assert.Len(t, w.stored(relayAddress), 2)
					assert.Equal(t, 2, w.ratedMatches())
				})
			})
		}
	}
}

func TestARoomItsScoreAndItsSpectatorOutliveARestart(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, netsim.Symmetric))
		spectator := w.player(public)
		for _, p := range w.players {
			p.last, p.match.Frames = 600, 0
		}
		finish(players)
		watched := make(chan audience)
		go func() { watched <- spectator.watch("dojo") }()
		during(players, 5*second, func() { w.kill(relayAddress); w.start(relayAddress) })
		requireAgreement(players)
		seen := <-watched
		require.NoError(t, seen.err)
		assert.Equal(t, players[0].playing.Result(), seen.broadcast.Result())
		assert.Equal(t, 2, players[0].relay.Room().Seats[1].Wins)

		w.kill(relayAddress)
		w.start(relayAddress)
		time.Sleep(5 * second)
		finish(players)
		assert.Equal(t, "p1", players[1].relay.Room().Seats[0].Name)
	})
}

func TestAPlayerWhoMissedTheVerdictGetsItFromTheNextRelay(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := queueUp(w.brawlers(public))
		late := players[1]
		late.between = func() {
			if late.playing.Notice() != "" && late.between != nil {
				late.between = nil
				late.deaf.Store(true)
				time.Sleep(2 * second)
				w.kill(relayAddress)
				w.start(relayAddress)
				late.deaf.Store(false)
			}
		}
		each(players, (*player).play)
		assert.True(t, late.verdict().Rated)
		assert.Equal(t, players[0].playing.Result(), late.playing.Result())
		assert.Equal(t, 1, w.ratedMatches())
	})
}

func TestAPlayerWhoNeverFindsTheNewRelayIsNotBlamed(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := enter("dojo", w.brawlers(netsim.Symmetric))
		during(players, 5*second, func() {
			w.kill(relayAddress)
			players[0].silent.Store(true)
			w.start(relayAddress)
		})
		_, told := players[1].playing.Verdict()
		assert.False(t, told, "the match may have ended at another relay")
		require.ErrorContains(t, players[1].playing.ResultOpen(), `"p1" did not come back`)
		_, _, err := players[1].relay.Await(t.Context())
		require.ErrorContains(t, err, `the result is still open: "p1" did not come back`)
		time.Sleep(5 * time.Minute)
		assert.Equal(t, "unverified", w.stored(relayAddress)[0].Verdict)
	})
}

func TestALoserWhoVanishesWhileTheRelayIsDownLosesByItsSignature(t *testing.T) {
	for vanishesAt, proven := range map[rollback.Frame]bool{outroEndFrame - 30: true, decidedFrame + 20: false} {
		withRelays(t, withOutro(), 1, func(t *testing.T, w *internet) {
			players := setFrames(w.pair(public, public), 0)
			loser, winner := players[0], players[1]
			loser.last, winner.last = outroEndFrame, outroEndFrame
			loser.killAt(vanishesAt)
			during(enter("dojo", players), 3*second, func() {
				w.kill(relayAddress)
				time.Sleep(8 * second)
				w.start(relayAddress)
			})
			verdict, told := winner.playing.Verdict()
			require.Equal(t, proven, told)
			if proven {
				assert.Equal(t, "valid", verdict.Kind)
				assert.Equal(t, 2, w.stored(relayAddress)[0].Winner)
			}
		})
	}
}

func TestAPlayerWhoTiresOfWaitingAloneAtARestartedRelayIsNotBlamed(t *testing.T) {
	p := scripted(1,
		fault{kind: crash, who: hero, at: second, length: 20 * second}, fault{kind: relayCrash, at: 2 * second},
		fault{kind: quit, who: rival, at: 12 * second, length: second})
	p.withCheat, p.people = true, p.people[:2]
	assert.Regexp(t, `^the relay was lost, and side . \(p1\) did not come back in time$`, survive(t, p).row.Reason)
}
