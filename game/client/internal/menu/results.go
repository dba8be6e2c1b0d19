package menu

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

func countStatistic(name string, one, two int32) scene.Statistic {
	return scene.Statistic{Name: name, One: strconv.Itoa(int(one)), Two: strconv.Itoa(int(two))}
}

// newOutcome is the outcome of a match that a side, or 0, has won. The last figure is the caller's.
func (s *duelView) newOutcome(winner int, last scene.Statistic) *scene.Outcome {
	words := s.picture.Theme().Words
	one := &s.duel.State.Fighters[0]
	two := &s.duel.State.Fighters[1]
	outcome := &scene.Outcome{Headline: words["draw"], Side: winner, Statistics: []scene.Statistic{
		{Name: "against", One: s.picture.FighterName(0), Two: s.picture.FighterName(1)},
		countStatistic("Rounds", int32(one.Wins), int32(two.Wins)),
		countStatistic("Hits", one.HitsLanded, two.HitsLanded),
		last,
	}}
	if winner != 0 {
		outcome.Headline = s.picture.FighterName(winner-1) + " " + words["wins"]
		outcome.Winner = s.labels.Names[winner-1]
	}
	return outcome
}

func (s *localMatchScreen) outcome() *scene.Outcome {
	winner, _ := s.duel.State.Result()
	return s.newOutcome(winner, countStatistic("Best combo", s.bestCombo[0], s.bestCombo[1]))
}

// countInSet adds a match between two players to their set, and the set's score to its outcome. It returns what
// the next match is called.
func (m *meeting) countInSet(outcome *scene.Outcome) (next string) {
	m.set.Record(outcome.Side)
	outcome.Statistics = append(outcome.Statistics, countStatistic(m.setLength(), m.set.Wins[0], m.set.Wins[1]))
	switch {
	case m.set.Winner() != 0:
		outcome.Winner += " takes the set"
		return "New set"
	case m.set.FirstTo > 0:
		return "Next match"
	}
	return "Rematch"
}

func newResults(g *Game, s *localMatchScreen) screen {
	outcome, next := s.outcome(), "Rematch"
	if s.bot == nil {
		next = g.setup.meeting.countInSet(outcome)
	}
	hint := ""
	if s.saved != "" {
		hint = "Saved as the replay " + filepath.Base(s.saved)
	}
	return &list{
		title: "results", ignoreFrames: mashFrames,
		items: func(g *Game) []item {
			rows := s.exitItems(g, next, hint)
			if s.bot == nil {
				rows = slices.Insert(rows, 2, g.meetingItems()[0])
			}
			return rows
		},
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			g.renderer.DrawResults(c, s.duel.Data, outcome, rows)
		},
	}
}
