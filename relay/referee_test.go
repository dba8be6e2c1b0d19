package relay_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func (p *player) verdict() netplay.Verdict {
	verdict, ok := p.playing.Verdict()
	require.True(p.w.t, ok, "no verdict: %v", p.playing.Err())
	return verdict
}

func queueUp(players []*player) []*player {
	each(players, func(p *player) {
		if p.relay != nil || assert.NoError(p.w.t, p.tryDial()) {
			assert.NoError(p.w.t, p.relay.Queue(p.w.t.Context(), netplay.QueueConfig{}))
		}
	})
	return players
}

func (w *internet) brawlers(nat netsim.NAT) (players []*player) {
	return []*player{w.player(nat).brawler(10, nil), w.player(nat).brawler(5, nil)}
}

func (w *internet) ratedMatches() (count int) {
	for _, match := range w.stored(relayAddress) {
		if match.Rated {
			count++
		}
	}
	return count
}

func TestOnlyQueueMatchesWithNoModAreRated(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		ranked, friendly, modded := w.brawlers(public), w.brawlers(public), w.brawlers(public)
		modded[0].match.Data, modded[1].match.Data = []byte("mod"), []byte("mod")
		each(queueUp(ranked), (*player).play)
		each(queueUp(modded), (*player).play)
		each(enter("dojo", friendly), (*player).play)

		winner, loser := ranked[0].verdict(), ranked[1].verdict()
		assert.Equal(t, ranked[0].conn.Player(), winner.Winner)
		assert.True(t, winner.Rated && winner.Change > 0 && loser.Change < 0, "%+v %+v", winner, loser)
		assert.False(t, friendly[0].verdict().Rated || modded[0].verdict().Rated)
		stored := w.stored(relayAddress)
		require.Len(t, stored, 3)
		for i, match := range stored {
			assert.Equal(t, "valid", match.Verdict)
			assert.Equal(t, i == 1, match.Modded)
			assert.Equal(t, i == 2, match.Rated)
		}
		var detail struct{ Health [][2]int }
		require.NoError(t, json.Unmarshal(w.get(relayAddress, "/api/matches/"+stored[0].ID), &detail))
		assert.Equal(t, [][2]int{{255, 255}, {128, 0}}, [][2]int{detail.Health[0], detail.Health[len(detail.Health)-1]})
	})
}

func TestQuittersWaitLongerForPlayersWhoStay(t *testing.T) {
	withRelays(t, relay.Config{Rating: func([32]byte) float64 { return 0 }}, 1, func(t *testing.T, w *internet) {
		quitter := w.player(public).brawler(5, nil)
		waitFor := func() time.Duration {
			other, start := w.player(public).brawler(10, nil), time.Now()
			quitter.newAt = nil
			quitter.atFrames(map[rollback.Frame]func(){100: func() { quitter.playing.Leave() }})
			each(queueUp([]*player{quitter, other}), (*player).play)
			require.Equal(t, quitter.conn.Player(), other.verdict().Blame)
			return quitter.newAt[0].Sub(start)
		}
		assert.Less(t, waitFor(), 3*second)
		waitFor()
		waitFor()
		assert.Greater(t, waitFor(), 8*second)
	})
}

func TestAMatchThatOnePlayerCutsShortIsNotRated(t *testing.T) {
	for _, usual := range []rollback.Frame{0, 6000} {
		withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
			players := w.brawlers(public)
			players[0].match.Frames, players[1].match.Frames = usual, 600
			each(queueUp(players), (*player).play)
			assert.Equal(t, "valid", players[0].verdict().Kind)
			assert.Zero(t, w.ratedMatches())
		})
	}
}

func TestPlayersWhoDescribeTheMatchDifferentlyNeverStart(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.brawlers(public)
		players[1].match.Data = []byte("a mod, for the referee's eyes only")
		each(enter("dojo", players), (*player).play)
		require.ErrorIs(t, players[0].err, netplay.ErrRefused)
		assert.Zero(t, w.server.Stats().Matches)
	})
}

func TestAGameThatFailsAtTheRelayCostsOnlyItsMatch(t *testing.T) {
	for name, fail := range map[string]func(state *brawl, released <-chan struct{}){
		"panics":               func(*brawl, <-chan struct{}) { panic("a bug") },
		"hangs":                func(_ *brawl, released <-chan struct{}) { <-released },
		"is not deterministic": func(state *brawl, _ <-chan struct{}) { state.Mix++ },
	} {
		t.Run(name, func(t *testing.T) {
			var released chan struct{}
			faulty := relay.Game{Name: "brawl", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
				game, err := rollback.Flat(&brawl{}, func(state *brawl, tick *rollback.Tick) {
					if stepBrawl(state, tick); tick.Frame >= 100 {
						fail(state, released)
					}
				})
				return relay.Simulation{Game: game}, err
			}}
			withRelays(t, relay.Config{Games: []relay.Game{testGames()[0], faulty}}, 1, func(t *testing.T, w *internet) {
				released = make(chan struct{})
				defer close(released)
				unlucky, others := enter("a", w.brawlers(public)), enter("b", setFrames(w.pair(public, public), 900))
				each(w.players, (*player).play)
				requireAgreement(others)
				assert.Equal(t, "valid", others[0].verdict().Kind)
				for _, p := range unlucky {
					assert.Equal(t, rollback.OutcomeFinished, p.playing.Result().Outcome, "they play on")
				}
				assert.Equal(t, map[string]int64{"valid": 1, "unverified": 1, "forfeit": 0, "desync": 0}, w.server.Stats().Verdicts)
			})
		})
	}
}

func TestAGameThatIsNotPluggedInIsRecordedOnThePlayersWord(t *testing.T) {
	withRelays(t, relay.Config{Games: []relay.Game{}}, 1, func(t *testing.T, w *internet) {
		finish(queueUp(w.pair(public, public)))
		assert.Equal(t, "unverified", w.stored(relayAddress)[0].Verdict)
		assert.Zero(t, w.ratedMatches())
	})
}

func TestAStateThatRebuildingCannotMendComesFromTheReferee(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := w.brawlers(public)
		players[0].brawler(10, func(state *brawl, tick *rollback.Tick) {
			if tick.Frame == 700 {
				state.Mix++
			}
		})
		each(enter("dojo", players), (*player).play)
		assert.Equal(t, "valid", players[0].verdict().Kind)
		assert.Equal(t, players[0].playing.Result(), players[1].playing.Result())
		assert.Equal(t, w.recording(players[0].playing.ID()), players[0].replay.Bytes())
		assert.Less(t, players[1].playing.Stats().StalledFrames, 30, "the relay's copy comes as quickly as the opponent's did")
	})
}

func TestOneWhoTiresOfWaitingForAVanishedOpponentStillWins(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := enter("dojo", w.brawlers(public))
		players[1].killAt(300)
		players[0].between = func() {
			if players[0].playing.PeerStats().Silence > 5*second {
				players[0].playing.Leave()
			}
		}
		each(players, (*player).play)
		players[0].close()
		time.Sleep(30 * second)
		stored := w.stored(relayAddress)[0]
		assert.Equal(t, "forfeit 2", fmt.Sprint(stored.Verdict, " ", stored.Blame))
	})
}

func TestAnOpponentWhoWillNotShakeHandsCannotKeepAPlayerFromRejoining(t *testing.T) {
	inBubble(t, relay.Config{}, func(_ *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 900)
		victim, cheat := players[0].withJournal(), players[1]
		next := victim.successor(public)
		victim.killAt(300)
		each(enter("dojo", players), func(p *player) {
			if p.play(); p == victim {
				_ = cheat.conn.Close()
				next.rejoin()
			}
		})
		requireAgreement([]*player{next, cheat})
	})
}

func TestABanKeepsOutAKeyOrAnAddressAndSaysWhy(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		outsider := w.player(public)
		for _, subject := range []string{fmt.Sprintf("%x", players[0].relay.Room().Seats[0].PublicKey), outsider.address.String()} {
			var parsed relay.BanSubject
			err := parsed.UnmarshalText([]byte(subject))
			require.NoError(t, err)
			require.NoError(t, w.node(relayAddress).archive.Ban(t.Context(), relay.Ban{Subject: parsed, Reason: "rude"}))
		}
		time.Sleep(10 * second)
		require.ErrorContains(t, players[0].relay.Err(), "you are banned from this relay: rude")
		require.ErrorContains(t, outsider.tryDial(), "banned from this relay: rude")
		assert.NoError(t, players[1].relay.Err())
	})
}

func TestADatabaseThatTakesNoWritesDelaysNoPacketAndLosesNoResult(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		db, err := sql.Open("sqlite", w.database+"?_busy_timeout=5000")
		require.NoError(t, err)
		defer db.Close() //nolint:errcheck // the test is over
		_, err = db.Exec(`CREATE TRIGGER full BEFORE INSERT ON matches BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END`)
		require.NoError(t, err)

		players := queueUp(w.brawlers(netsim.Symmetric))
		each(players, (*player).play)
		assert.Equal(t, "valid", players[0].verdict().Kind)
		assert.Zero(t, players[0].playing.Stats().StalledFrames)
		assert.Contains(t, string(w.get(relayAddress, "/healthz")), "degraded")
		require.ErrorContains(t, w.server.Stats().ArchiveErr, "disk is full")

		_, err = db.Exec(`DROP TRIGGER full`)
		require.NoError(t, err)
		time.Sleep(time.Minute)
		assert.Equal(t, 1, w.ratedMatches())
		assert.Equal(t, "ok\n", string(w.get(relayAddress, "/healthz")))
	})
}
