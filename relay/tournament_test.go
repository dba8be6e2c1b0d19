package relay_test

import (
	"encoding/json"
	"math/bits"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

// placeInFullBracket is the place in a double elimination without byes of whoever won and lost their sets in that order.
// It uses nothing of package bracket.
func placeInFullBracket(entrants int, won []bool) int {
	firstLoss := slices.Index(won, false)
	if firstLoss < 0 || won[len(won)-1] {
		return 1
	}
	// The loser of the winners' round 1 starts in the losers' round 1, and that of each later round r in 2r-2.
	lastRound := max(2*firstLoss, 1) + len(won) - firstLoss - 2
	if lastRound > 2*(bits.Len(uint(entrants))-2) {
		return 2
	}
	left := entrants
	for round := 1; round <= lastRound; round++ {
		left -= entrants >> ((round+1)/2 + 1)
	}
	return left + 1
}

// requireRightPlaces works every set out again from the stored matches and from who was away, and every place from the sets.
func requireRightPlaces(t *testing.T, e *event, address string, firstTo int, away []string) (timeouts, forfeits int) {
	t.Helper()
	read := e.read(address)
	require.Equal(t, "finished", read.State)
	stored := e.w.allStored(address)
	won := make([][]bool, len(read.Entrants))
	for number, set := range read.Sets {
		if set.State == "skipped" {
			continue
		}
		names := [2]string{read.Entrants[set.Entrants[0]-1].Name, read.Entrants[set.Entrants[1]-1].Name}
		var wins [3]int
		for _, listed := range set.Matches {
			match, found := stored[listed.ID]
			require.True(t, found, "set %d has a match that is not stored, or is in another set too", number+1)
			require.Equal(t, [2]string{match.Players[0].Name, match.Players[1].Name}, names)
			delete(stored, listed.ID)
			wins[match.Winner]++
			if match.Verdict == "forfeit" {
				forfeits++
			}
		}
		winner := 1 + slices.Index(wins[1:], firstTo)
		if winner == 0 {
			timeouts++
			require.Contains(t, away, names[2-set.Winner], "set %d was lost, unplayed, by someone who was there", number+1)
			require.Equal(t, "no_show", set.Decision)
		} else {
			require.Equal(t, winner, set.Winner, "set %d", number+1)
		}
		for side, seed := range set.Entrants {
			won[seed-1] = append(won[seed-1], set.Winner == side+1)
		}
	}
	for _, match := range stored {
		require.Zero(t, match.Winner, "a match with a winner is in no set")
	}
	for i, entrant := range read.Entrants {
		require.Equal(t, placeInFullBracket(len(won), won[i]), entrant.Place, "%s, whose sets went %v", entrant.Name, won[i])
	}
	require.Len(t, read.Standings, len(won))
	return timeouts, forfeits
}

func (w *internet) allStored(address string) map[string]storedMatch {
	all := map[string]storedMatch{}
	for after := ""; ; {
		var page struct {
			Matches []storedMatch
			Next    string
		}
		require.NoError(w.t, json.Unmarshal(w.get(address, "/api/matches?limit=200&after="+after), &page))
		for _, match := range page.Matches {
			all[match.ID] = match
		}
		after = page.Next
		if after == "" {
			return all
		}
	}
}

// finishDespiteFaults plays a double elimination on two relays. One player in eight never comes, one crashes and rejoins,
// one crashes for good, and a relay is killed while it has matches.
func finishDespiteFaults(t *testing.T, entrants, firstTo int) {
	t.Helper()
	withRelays(t, highCardRelay(), 2, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Double, firstTo)
		players := e.enter(entrants, 2)
		returner, quitter, present := players[1], players[2], players[:entrants-entrants/8]
		returned, away := returner.successor(public), []string{quitter.options.Name}
		for _, p := range players[len(present):] {
			away = append(away, p.options.Name)
			p.close()
		}
		returner.killAt(cardFrames / 2)
		quitter.killAt(cardFrames / 2)
		e.start()

		var killing sync.WaitGroup
		var survivor string
		killing.Go(func() { survivor = w.killInMatchAfter(quitter) })
		each(present, func(p *player) {
			p.compete()
			if p == returner {
				time.Sleep(3 * second)
				assert.NoError(t, p.comeBack(returned, e.id))
			}
		})
		killing.Wait()
		time.Sleep(second)

		require.NotEmpty(t, survivor, "no relay was killed")
		timeouts, forfeits := requireRightPlaces(t, e, survivor, firstTo, away)
		assert.GreaterOrEqual(t, timeouts, 2*(len(away)-1))
		assert.Equal(t, 1, forfeits, "only the player who never came back has forfeited")
		read := e.read(survivor)
		for i, p := range slices.Concat(present[:1], []*player{returned, nil}, present[3:]) {
			if p != nil {
				assert.Equal(t, read.Entrants[i].Place, p.place(), "what %s was told", p.options.Name)
			}
		}
		t.Logf("%d sets, of which %d timed out, and %d matches", len(read.Sets), timeouts, len(w.allStored(survivor)))
	})
}

// killInMatchAfter waits until a player has crashed and forfeited, and then kills whichever of two relays next has a match.
// It returns the other.
func (w *internet) killInMatchAfter(crashed *player) (survivor string) {
	for deadline := time.Now().Add(time.Minute); !crashed.silent.Load() && time.Now().Before(deadline); {
		time.Sleep(second)
	}
	time.Sleep(40 * second)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * ms) {
		matches := w.matchesAt()
		if busy := slices.IndexFunc(matches[:], func(count int) bool { return count > 0 }); busy >= 0 {
			w.kill(relayAt(busy))
			return relayAt(1 - busy)
		}
	}
	return ""
}

func TestEightPlayersFinishOnTwoRelaysDespiteANoShowCrashesAndAKilledRelay(t *testing.T) {
	finishDespiteFaults(t, 8, 2)
}

func TestNoShowsAreNotTimedThroughDowntime(t *testing.T) {
	// Each leaves the call less time afterwards than it takes to be ready, unless its clock starts again.
	for name, c := range map[string]struct {
		relays int
		outage func(*internet)
	}{
		"a crash":                 {1, func(w *internet) { w.kill(relayAddress); time.Sleep(2 * noShowTime); w.start(relayAddress) }},
		"a reboot":                {1, func(w *internet) { <-w.drain(relayAddress, second); time.Sleep(2 * noShowTime); w.start(relayAddress) }},
		"the other relay's death": {2, func(w *internet) { w.kill(relayAt(1)); time.Sleep(3 * second) }},
		"the database": {2, func(w *internet) {
			restore := w.loseDatabase()
			time.Sleep(2 * noShowTime)
			restore()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withRelays(t, highCardRelay(), c.relays, func(t *testing.T, w *internet) {
				e := w.createTournament(tournament.Single, 1)
				players := e.enter(2, c.relays)
				e.start()
				time.Sleep(noShowTime - second)
				c.outage(w)
				time.Sleep(noShowTime / 2)
				each(players, (*player).compete)
				assert.Equal(t, "play", e.read(relayAddress).Sets[0].Decision)
			})
		})
	}
}

func TestAFollowerWhoChangesRelayNeverSeesAnOlderTournament(t *testing.T) {
	withRelays(t, highCardRelay(), 2, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		time.Sleep(12 * second) // the idle relay has just read it, and will not again for a while
		p := e.enter(1, 1)[0]
		w.drain(relayAt(0), second)
		for range 500 {
			time.Sleep(10 * ms)
			require.Equal(t, 1, p.view().You)
		}
		e.change((*bracket.Tournament).Cancel)
		time.Sleep(second)
		assert.Equal(t, tournament.Cancelled, p.view().State)
	})
}

func TestWhoeverIsInTheRoomButNotReadyIsANoShow(t *testing.T) {
	withRelays(t, highCardRelay(), 1, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		players := e.enter(2, 1)
		e.start()
		call := players[0].awaitCall()
		assert.InDelta(t, noShowTime, call.TimeLeft, float64(second))
		require.NoError(t, players[0].relay.AnswerCall(t.Context(), call))
		calledAt := time.Now()
		players[1].compete()
		assert.Equal(t, 1, players[1].place())
		assert.InDelta(t, noShowTime+4*second, time.Since(calledAt), float64(second))
	})
}

func TestBlockingAnOpponentDoesNotKeepThemFromTheSet(t *testing.T) {
	withRelays(t, highCardRelay(), 1, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		players := e.enter(2, 1)
		players[0].setContacts(netplay.Contacts{Blocked: players[1].keyList()})
		e.start()
		for _, p := range players {
			require.NoError(t, p.relay.AnswerCall(t.Context(), p.awaitCall()))
		}
	})
}

func TestOnlyTheTwoWhoAreCalledGetIntoASetsRoom(t *testing.T) {
	withRelays(t, highCardRelay(), 1, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		players := e.enter(3, 1)
		stranger, otherGame := w.player(public).dial(), w.player(public)
		otherGame.options.Game = "brawl"
		require.ErrorContains(t, otherGame.dial().relay.EnterTournament(t.Context(), e.id), "the game differs")
		require.ErrorIs(t, stranger.relay.EnterTournament(t.Context(), "00000000"), netplay.ErrNoRoom)
		for p, want := range map[*player]int{stranger: 1, otherGame: 0} {
			list, err := p.relay.Tournaments(t.Context())
			require.NoError(t, err)
			assert.Len(t, list, want)
		}
		e.start()
		require.ErrorContains(t, stranger.relay.EnterTournament(t.Context(), e.id), "entries are closed")
		call := players[1].awaitCall()
		each([]*player{stranger, players[0]}, func(p *player) {
			assert.ErrorContains(t, p.relay.AnswerCall(t.Context(), call), "not called")
		})
	})
}

func TestAFrameLimitThatOnlyOnePlayerAsksForIsRefused(t *testing.T) {
	withRelays(t, highCardRelay(), 1, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		players := e.enter(2, 1)
		players[0].match.Frames = 1
		e.start()
		each(players, func(p *player) { p.answer(p.awaitCall()) })
		require.ErrorContains(t, players[1].err, "frame limit only if both")
		time.Sleep(3 * noShowTime)
		assert.Empty(t, w.stored(relayAddress))
		assert.Equal(t, "called", e.read(relayAddress).Sets[0].State, "both were ready, so the set waits")
	})
}

func TestAMatchThatNoLongerCountsIsStoppedWithoutBlame(t *testing.T) {
	for name, act := range map[string]func(*bracket.Tournament) error{
		"cancel":     (*bracket.Tournament).Cancel,
		"disqualify": func(b *bracket.Tournament) error { return b.Disqualify(b.Entrants[0].Key) },
		"replay": func(b *bracket.Tournament) error {
			_, err := b.Correct(bracket.Correction{Set: 1})
			return err
		},
	} {
		withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
			e := w.createTournament(tournament.Single, 1)
			players := e.enter(2, 1)
			players[0].game, players[1].game = nil, nil // the usual game, which is long
			players[0].atFrames(map[rollback.Frame]func(){30: func() { e.change(act) }})
			e.start()
			each(players, func(p *player) { p.answer(p.awaitCall()) })
			for _, p := range players {
				assert.Equal(t, netplay.VerdictUnverified, p.verdict().Kind, name)
				assert.Contains(t, p.verdict().Reason, "no longer counts", name)
			}
		})
	}
}

func TestABannedEntrantIsDisqualified(t *testing.T) {
	withRelays(t, highCardRelay(), 1, func(t *testing.T, w *internet) {
		e := w.createTournament(tournament.Single, 1)
		players := e.enter(2, 1)
		e.start()
		require.NoError(t, e.db.Ban(t.Context(), store.Ban{Subject: store.Subject{Key: players[0].publicKey()}}))
		players[1].compete()
		read := e.read(relayAddress)
		assert.Equal(t, []string{"disqualified", "walkover"}, []string{read.Entrants[0].Status, read.Sets[0].Decision})
	})
}

func TestRequestsAboutTournamentsAreLimitedAndNeedADatabase(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		_, err := w.player(public).dial().relay.Tournaments(t.Context())
		assert.ErrorContains(t, err, "no database")
	})
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		p := w.player(public).dial()
		var err error
		for asked := 0; err == nil; asked++ {
			require.Less(t, asked, 15)
			_, err = p.relay.Tournaments(t.Context())
		}
		assert.ErrorIs(t, err, netplay.ErrUnavailable)
	})
}
