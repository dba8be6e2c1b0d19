package relay_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// requireMissed dials as the player's next process, which must be told that verdict, and only once.
func (p *player) requireMissed(want netplay.Verdict) netplay.MissedVerdict {
	t, next := p.w.t, p.successor(public).dial()
	_, unfinished := next.relay.Unfinished()
	require.False(t, unfinished)
	missed, told := next.relay.MissedVerdict()
	require.True(t, told)
	assert.Equal(t, []string{p.playing.ID(), want.Kind, want.Reason}, []string{missed.Header.MatchID, missed.Kind, missed.Reason})
	assert.Equal(t, []rollback.Player{p.conn.Player(), want.Winner}, []rollback.Player{missed.Player, missed.Winner})
	require.NoError(t, next.relay.Enter(t.Context(), "elsewhere"))
	next.close()
	_, told = p.successor(public).dial().relay.MissedVerdict()
	assert.False(t, told)
	return missed
}

// ageJournal dates the journal by the test's clock, which files know nothing of.
func (p *player) ageJournal(age time.Duration) {
	written := time.Now().Add(-age)
	require.NoError(p.w.t, os.Chtimes(p.config.Journal, written, written))
}

func TestAPlayerWhoReturnsAnHourAfterForfeitingIsToldTheVerdict(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := w.brawlers(public)
		players[0].withJournal().killAt(300)
		each(queueUp(players), (*player).play)
		players[1].close()
		require.Equal(t, "forfeit", players[1].verdict().Kind)
		time.Sleep(6 * time.Minute) // until only the database has it
		players[0].ageJournal(time.Hour)
		assert.Negative(t, players[0].requireMissed(players[1].verdict()).Change)
	})
}

func TestAPlayerWhoLostTheRelayAtTheEndHasAnOpenResultAndThenTheVerdict(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		late := players[1].withJournal()
		late.last, players[0].last = 199, 199
		late.between = func() {
			if late.playing.Notice() != "" {
				late.deaf.Store(true)
			}
		}
		each(enter("dojo", players), (*player).play)
		require.NoError(t, players[0].playing.ResultOpen())
		require.Equal(t, late.conn.Player(), late.playing.Result().Winner)
		require.ErrorContains(t, late.playing.ResultOpen(), "the connection to the relay was lost")
		late.requireMissed(players[0].verdict())
	})
}

func TestAPlayerWhoLeavesAMatchIsToldTheVerdictInTheRoomOrAtTheNextConnection(t *testing.T) {
	for _, stays := range []bool{true, false} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(w.pair(public, public), 900)
			leaver := players[0].withJournal()
			leaver.atFrames(map[rollback.Frame]func(){300: func() { leaver.playing.Leave() }})
			each(enter("dojo", players), func(p *player) {
				if p.play(); p == leaver && !stays {
					p.close()
				}
			})
			require.ErrorContains(t, leaver.playing.ResultOpen(), "you left")
			assert.NoFileExists(t, leaver.config.Journal, "there is nothing to rejoin")
			if !stays {
				leaver.requireMissed(players[1].verdict())
				return
			}
			time.Sleep(second)
			missed, told := leaver.relay.MissedVerdict()
			require.True(t, told)
			assert.Equal(t, players[1].verdict(), missed.Verdict)
			files, err := os.ReadDir(filepath.Dir(leaver.config.Journal))
			require.NoError(t, err)
			assert.Empty(t, files)
		})
	}
}

func TestARejoinThatComesTooLateLeavesTheVerdict(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 9000)
		players[0].withJournal().killAt(300)
		next := players[0].successor(public)
		each(enter("dojo", players), func(p *player) {
			if p.play(); p == players[0] {
				assert.NoError(t, next.tryDial())
			}
		})
		time.Sleep(second)
		next.resume()
		require.ErrorIs(t, next.err, netplay.ErrDisconnected)
		missed, _ := next.relay.MissedVerdict()
		assert.Equal(t, players[1].verdict(), missed.Verdict)
	})
}

func TestAMatchThatNoRelayRefereesIsNeverOpen(t *testing.T) {
	inBubble(t, relay.Config{Games: []relay.Game{}}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		players[0].withJournal()
		finish(enter("dojo", players))
		require.NoError(t, players[0].playing.ResultOpen())
		assert.NoFileExists(t, players[0].config.Journal)
	})
}
