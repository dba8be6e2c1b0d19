package menu

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

func TestAWinnerWhoLostTheRelayIsToldThatTheResultIsOpenAndLaterTheVerdict(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		everyFrame := ann.between
		ann.between = func() {
			everyFrame()
			if ann.lobby != nil && ann.lobby.Match.Notice() != "" {
				ann.deaf.Store(true)
			}
		}
		ann.beat("d")
		ann.show("open")
		require.Equal(t, rollback.Player(0), ann.lobby.Match.Result().Winner)
		outcome, report := ann.ended().describeResult(ann.Game)
		assert.Equal(t, "RESULT OPEN", outcome.Headline)
		assert.Zero(t, outcome.Side)
		assert.Contains(t, report.Note, "still open: the connection to the relay was lost")

		ann.between = everyFrame
		ann.deaf.Store(false)
		ann.choose("Leave")
		ann.choose("Make a room")
		ann.awaitAlert("Your last match, against Bo, has ended. You win.")
	})
}

func TestAPlayerWhoRejoinsTooLateIsToldTheVerdictAndNothingElse(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		bo.wait(200)
		dir := bo.crash()
		ann.await("online results")

		again := w.addPlayerWith(dir)
		again.choose("Rejoin match")
		again.until("an alert", func() bool { return len(again.alerts) > 0 })
		again.show("missed")
		again.awaitAlert("Your last match, against Ann, has ended. You lose. Bo ")
		assert.Empty(t, again.alerts)
	})
}

func TestAPlayerWhoForfeitsSeesTheVerdictOnTheResults(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		ann.until("a hit", func() bool {
			for range 20 {
				ann.frame([]controls.Control{"d"}, nil)
			}
			ann.keys("c")
			return ann.lobby.Match.Duel.State.Fighters[0].HitsLanded > 0
		})
		ann.wait(30)
		hits := countStatistic("Hits", ann.lobby.Match.Duel.State.Fighters[0].HitsLanded, 0)
		ann.pause()
		ann.choose("Forfeit")
		ann.choose("Forfeit")
		ann.await("online results")
		ann.until("the verdict", func() bool { return ann.lobby.Match.ResultOpen() == nil })
		ann.show("gave-up")
		assert.Equal(t, rollback.Player(1), ann.lobby.Match.Winner())
		assert.Contains(t, ann.lobby.outcome.Statistics, hits)
		assert.Empty(t, ann.alerts)
	})
}

func TestAWinnerWhoLeavesDuringTheOutroIsShownAsTheWinnerOnBothSides(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		everyFrame, m := ann.between, ann.lobby.Match
		ann.between = func() {
			everyFrame()
			if _, decided := m.Duel.State.Decided(m.Duel.Data); decided && m.Duel.State.PhaseFrame > 8 {
				m.Leave()
			}
		}
		ann.beat("d")
		bo.await("online results")
		ann.until("the verdict", func() bool { return m.ResultOpen() == nil })
		bo.show("outro")
		for p, headline := range map[*player]string{ann: "YOU WIN", bo: "YOU LOSE"} {
			require.Equal(t, rollback.OutcomeDisconnected, p.lobby.Match.Result().Outcome)
			outcome, report := p.ended().describeResult(p.Game)
			assert.Equal(t, headline, outcome.Headline)
			assert.Regexp(t, "^Ann [a-z]", report.Note)
		}
	})
}

func TestAMatchStartsAndEndsInAHiddenWindowWithNoInput(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		var warnings []bool
		ann, bo := w.inRoom()
		bo.config.Online.Page = &Page{ShowRoom: func(string) {}, WarnOfMatch: func(running bool) { warnings = append(warnings, running) }}
		ann.choose("Ready")
		bo.choose("Ready")
		bo.await("offer")
		bo.choose("Accept")
		bo.hidden = true
		accept(ann)
		ann.wait(fight.FramesPerSecond)

		bo.hidden = false
		bo.frame([]controls.Control{"a"}, nil)
		bo.picture("online-hidden")
		assert.Contains(t, bo.lobby.matchScreen.labels.Caption, "Keep this tab in view")
		bo.hidden = true
		ann.await("online results")
		ann.until("the other's results", func() bool { return bo.top().name() == "online results" })
		ann.wait(1)

		assert.Equal(t, rollback.OutcomeFinished, bo.savedResult().Outcome)
		assert.Less(t, ann.lobby.Match.Stats().StalledFrames, 5)
		assert.Equal(t, []bool{true, false, true, false}, warnings)
		r, _, err := readReplay(bo.lobby.Match.Replay)
		require.NoError(t, err)
		assert.Zero(t, r.Input(r.Result.Frames-1, 1), "the key that was down when the window was hidden is released")
	})
}

func TestTheReplaysNameTheWinnerOfAForfeit(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		bo.wait(200)
		bo.crash()
		ann.await("online results")
		ann.exitLobby()
		ann.browseReplays()
		assert.Equal(t, []string{"Ann won"}, ann.rowValues())
	})
}
