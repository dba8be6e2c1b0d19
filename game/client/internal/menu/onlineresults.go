package menu

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// results is the screen that follows an online match.
func (s *onlineMatchScreen) results(g *Game) screen {
	l := s.lobby
	hint := ""
	if m := s.match; m != nil {
		if m.SaveErr != nil {
			g.alert(online.Sentence(m.SaveErr))
		} else {
			hint = "Saved as the replay " + filepath.Base(m.Replay)
		}
	}
	var report *scene.Report
	l.outcome, report = s.describeResult(g)
	open := s.resultOpen()
	// The relay's score comes a moment after the match's end. It stays as it is once either player has gone.
	statistics := l.outcome.Statistics
	score := &statistics[len(statistics)-1]
	items := func(g *Game) []item {
		if open && !s.resultOpen() {
			open = false
			l.outcome, report = s.describeResult(g)
			l.outcome.Statistics = statistics
		}
		if l.HasOpponent() && s.setGoesOn() || score.One == "" || l.Mode == online.Tournament {
			wins := s.score(l.outcome.Side)
			score.One, score.Two = strconv.Itoa(wins[0]), strconv.Itoa(wins[1])
		}
		return s.exitItems(g, cmp.Or(l.recentChat(), hint))
	}
	return &list{title: "online results", leave: controls.Back, ignoreFrames: mashFrames, items: items,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			g.renderer.DrawResults(c, s.duel.Data, l.outcome, rows)
			scene.DrawReport(c, report)
		},
	}
}

// setGoesOn is false once a lounge's score is that of another set.
func (s *onlineMatchScreen) setGoesOn() bool {
	l := s.lobby
	return !l.lounge.active || l.lounge.seated && l.lounge.sets == s.set && l.room.Seats[1-l.room.Player].PublicKey == s.match.Conn.Opponent().PublicKey
}

// score counts a win by side 1 or 2 itself if a player left before the room showed it.
func (s *onlineMatchScreen) score(winner int) [2]int {
	if entry := &s.lobby.Entry; s.lobby.Mode == online.Tournament {
		return entry.View.Set(entry.PlayedSet).Score
	}
	wins := s.lobby.score
	if !s.lobby.HasOpponent() && wins == s.scoreBefore && winner != 0 {
		wins[winner-1]++
	}
	return wins
}

func (s *onlineMatchScreen) resultOpen() bool { return s.match != nil && s.match.ResultOpen() != nil }

func (s *onlineMatchScreen) describeResult(g *Game) (*scene.Outcome, *scene.Report) {
	outcome, endErr := s.outcome()
	report := s.report(endErr)
	g.config.Log(strings.TrimSpace(fmt.Sprintf("result: %s. %s", outcome.Headline, report.Note)))
	return outcome, report
}

func (s *onlineMatchScreen) exitItems(g *Game, hint string) []item {
	l := s.lobby
	toLobby, leave := item{label: "Lobby", hint: hint, choose: g.pop}, item{label: "Leave", hint: hint, choose: g.exitLobby}
	if s.match == nil {
		return []item{toLobby, leave}
	}
	other := s.match.Opponent()
	opponent := item{label: "Opponent", value: other.Name, hint: "Add them as a friend, or mute, block or report them.", choose: func() {
		g.openPlayer(otherPlayer{other.PublicKey, other.Name, s.match.ID()})
	}}
	if l.Mode == online.Tournament {
		return append(l.tournamentExitItems(g), opponent)
	}
	if l.lounge.active {
		return l.loungeResultItems(g, hint, opponent)
	}
	rematch := item{label: "Rematch", hint: hint, choose: func() { g.pop(); l.SetReady(true) }}
	switch {
	case l.Phase == online.Ended:
		rematch.hint = "The connection has ended."
		rematch.choose = g.pop
	case !l.HasOpponent():
		rematch.hint = "Your opponent has left."
		rematch.choose = g.pop
	case l.room.Seats[1-l.room.Player].Ready:
		rematch.hint = "Your opponent wants a rematch."
	}
	if l.Mode == online.Queue {
		return []item{rematch, {label: "Next opponent", hint: hint, choose: func() { g.pop(); l.Search() }}, opponent, toLobby, leave}
	}
	return []item{rematch, opponent, toLobby, leave}
}

// outcome comes with the reason if the match was not played to its end.
func (s *onlineMatchScreen) outcome() (outcome *scene.Outcome, err error) {
	var result rollback.Result
	var winner rollback.Player
	if s.match == nil {
		result = s.broadcast.Result()
		winner, err = result.Winner, s.broadcast.Err()
	} else {
		result = s.match.Result()
		winner, err = s.match.Winner(), s.match.EndErr()
	}
	outcome = s.newOutcome(int(winner)+1, scene.Statistic{Name: "Score"})
	against := "against " + cmp.Or(s.labels.Names[s.labels.Side%2], "no name")
	switch {
	case s.forfeited && outcome.Side != s.labels.Side:
		outcome.Headline, outcome.Winner = "YOU GAVE UP", against
	case s.resultOpen():
		outcome.Headline, outcome.Winner = "RESULT OPEN", against
	case outcome.Side == 0 && (result.Outcome != rollback.OutcomeFinished || result.Winner != winner):
		outcome.Headline = "NO RESULT"
	case outcome.Side == 0 || s.match == nil:
	case outcome.Side == s.labels.Side:
		outcome.Headline, outcome.Winner = "YOU WIN", against
	default:
		outcome.Headline, outcome.Winner = "YOU LOSE", against
	}
	return outcome, err
}

// report says how the match ended if it was not simply finished, and what the referee made of it.
func (s *onlineMatchScreen) report(endErr error) *scene.Report {
	report := &scene.Report{}
	if endErr != nil {
		report.Note = online.Sentence(endErr)
	}
	if s.match == nil {
		report.Note = cmp.Or(report.Note, online.DescribeCut(s.duel, s.broadcast.Result()))
		return report
	}
	report.Metrics = s.metrics()
	verdict, judged := s.match.Verdict()
	if judged && endErr == nil && verdict.Kind != wire.VerdictValid {
		report.Note = "The referee could not verify this match. " + online.Sentence(errors.New(cmp.Or(verdict.Reason, "it is not rated")))
	}
	if open := s.match.ResultOpen(); open != nil {
		report.Note = fmt.Sprintf("The result is still open: %v. The relay gives you any verdict now, or when you next connect.", open)
	}
	report.Note = cmp.Or(report.Note, online.DescribeCut(s.duel, s.match.Result()))
	report.Note = online.NamePlayers(report.Note, s.labels.Names)
	if verdict.Rated {
		report.Rating, report.Change = fmt.Sprintf("%.0f", verdict.Rating), fmt.Sprintf("%+.0f", verdict.Change)
	}
	return report
}

func (s *onlineMatchScreen) metrics() []scene.Metric {
	m := s.match
	if m == nil {
		return nil
	}
	stats := m.Stats()
	peer := m.PeerStats()
	depth := float64(stats.RollbackFrames) / float64(max(stats.Rollbacks, 1))
	stalled := 100 * float64(stats.StalledFrames) / float64(max(int(m.Frame())+stats.StalledFrames, 1))
	metrics := append(linkMetrics(peer.RoundTrip, peer.Jitter, m.Link.Path),
		scene.Metric{Name: "Input delay", Value: frameCount(stats.Delay)},
		scene.Metric{Name: "Mean rollback", Value: fmt.Sprintf("%.1f frames", depth), Grade: grade(depth, 3, 5)},
		scene.Metric{Name: "Time stalled", Value: fmt.Sprintf("%.1f%%", stalled), Grade: grade(stalled, 0.5, 3)},
		scene.Metric{Name: "Packets lost", Value: fmt.Sprintf("%.1f%%", 100*m.Link.Loss), Grade: grade(100*m.Link.Loss, 5, 15)},
	)
	if slow, found := slowMetric(m.SlowShares()); found {
		metrics = append(metrics, slow)
	}
	worst := slices.MaxFunc(metrics, func(a, b scene.Metric) int { return a.Grade - b.Grade }).Grade
	return append([]scene.Metric{{Name: "Connection", Value: [...]string{1: "good", "fair", "poor"}[worst], Grade: worst}}, metrics...)
}

// slowMetric names the computer that slowed the match, given the share of it for which each was slow.
func slowMetric(ours, theirs float64) (metric scene.Metric, found bool) {
	const noticeable, poor = 0.02, 0.2
	whose := "both"
	switch {
	case max(ours, theirs) < noticeable:
		return metric, false
	case theirs < noticeable:
		whose = "yours"
	case ours < noticeable:
		whose = "opponent's"
	}
	return scene.Metric{Name: "Slow computer", Value: whose, Grade: grade(max(ours, theirs), 0, poor)}, true
}
