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
func (k *contest) results(g *Game) screen {
	h, hint := k.hall, ""
	if m := k.match; m != nil {
		if m.SaveErr != nil {
			g.alert(online.Sentence(m.SaveErr))
		} else {
			hint = "Saved as the replay " + filepath.Base(m.Replay)
		}
	}
	outcome, trouble := k.outcome()
	report := k.report(trouble)
	g.config.Log(strings.TrimSpace(fmt.Sprintf("result: %s. %s", outcome.Headline, report.Note)))
	// The relay's score comes a moment after the match's end, and goes when either player does.
	score := &outcome.Figures[len(outcome.Figures)-1]
	items := func(g *Game) []item {
		if seats := h.room.Seats; h.HasOpponent() || score.One == "" {
			score.One, score.Two = strconv.Itoa(seats[0].Wins), strconv.Itoa(seats[1].Wins)
		}
		return k.exits(g, cmp.Or(h.lately(), hint))
	}
	return &list{title: "online results", leave: controls.Back, deaf: mashFrames, items: items,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			g.gallery.DrawResults(c, k.duel.Data, outcome, rows)
			scene.DrawReport(c, report)
		},
	}
}

func (k *contest) exits(g *Game, hint string) []item {
	h := k.hall
	toLobby, leave := item{label: "Lobby", hint: hint, choose: g.pop}, item{label: "Leave", hint: hint, choose: g.exitHall}
	if k.match == nil {
		return []item{toLobby, leave}
	}
	rematch := item{label: "Rematch", hint: hint, choose: func() { g.pop(); h.SetReady(true) }}
	switch {
	case !h.HasOpponent() || h.Phase == online.Ended:
		rematch.hint, rematch.choose = "Your opponent has left.", g.pop
	case h.room.Seats[1-h.room.Player].Ready:
		rematch.hint = "Your opponent wants a rematch."
	}
	if h.Mode == online.Queue {
		return []item{rematch, {label: "Next opponent", hint: hint, choose: func() { g.pop(); h.Search() }}, toLobby, leave}
	}
	return []item{rematch, toLobby, leave}
}

// outcome comes with the reason if the match was not played to its end.
func (k *contest) outcome() (outcome *scene.Outcome, err error) {
	var result rollback.Result
	if k.match == nil {
		result, err = k.broadcast.Result(), k.broadcast.Err()
	} else {
		result, err = k.match.Result(), k.match.EndErr()
	}
	outcome = k.tally(int(result.Winner)+1, scene.Figure{Name: "Score"})
	against := "against " + cmp.Or(k.labels.Names[k.labels.Side%2], "no name")
	switch {
	case outcome.Side == 0 && k.forfeited:
		outcome.Headline, outcome.Winner = "YOU GAVE UP", against
	case outcome.Side == 0 && result.Outcome != rollback.OutcomeFinished:
		outcome.Headline = "NO RESULT"
	case outcome.Side == 0 || k.match == nil:
	case outcome.Side == k.labels.Side:
		outcome.Headline, outcome.Winner = "YOU WIN", against
	default:
		outcome.Headline, outcome.Winner = "YOU LOSE", against
	}
	return outcome, err
}

// report says how the match ended if it was not simply finished, and what the referee made of it.
func (k *contest) report(trouble error) *scene.Report {
	report := &scene.Report{}
	if trouble != nil {
		report.Note = online.Sentence(trouble)
	}
	if k.match == nil {
		return report
	}
	report.Readings = k.readings()
	verdict, judged := k.match.Verdict()
	if judged && trouble == nil && verdict.Kind != wire.VerdictValid {
		report.Note = "The referee could not verify this match. " + online.Sentence(errors.New(cmp.Or(verdict.Reason, "it is not rated")))
	}
	// The relay knows the players by their sides.
	for side, name := range k.labels.Names {
		if name != "" && k.labels.Names[0] != k.labels.Names[1] {
			report.Note = strings.Replace(report.Note, fmt.Sprintf("Side %d", side+1), name, 1)
		}
	}
	if verdict.Rated {
		report.Rating, report.Change = fmt.Sprintf("%.0f", verdict.Rating), fmt.Sprintf("%+.0f", verdict.Change)
	}
	return report
}

func (k *contest) readings() []scene.Reading {
	m := k.match
	if m == nil {
		return nil
	}
	stats, peer := m.Stats(), m.PeerStats()
	depth := float64(stats.RollbackFrames) / float64(max(stats.Rollbacks, 1))
	stalled := 100 * float64(stats.StalledFrames) / float64(max(int(m.Frame())+stats.StalledFrames, 1))
	readings := append(linkReadings(peer.RoundTrip, peer.Jitter, m.Link.Path),
		scene.Reading{Name: "Input delay", Value: frameCount(stats.Delay)},
		scene.Reading{Name: "Mean rollback", Value: fmt.Sprintf("%.1f frames", depth), Grade: grade(depth, 3, 5)},
		scene.Reading{Name: "Time stalled", Value: fmt.Sprintf("%.1f%%", stalled), Grade: grade(stalled, 0.5, 3)},
		scene.Reading{Name: "Packets lost", Value: fmt.Sprintf("%.1f%%", 100*m.Link.Loss), Grade: grade(100*m.Link.Loss, 5, 15)},
	)
	worst := slices.MaxFunc(readings, func(a, b scene.Reading) int { return a.Grade - b.Grade }).Grade
	return append([]scene.Reading{{Name: "Connection", Value: [...]string{1: "good", "fair", "poor"}[worst], Grade: worst}}, readings...)
}
