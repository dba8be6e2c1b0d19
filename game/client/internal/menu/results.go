package menu

import (
	"path/filepath"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

func counted(name string, one, two int32) scene.Figure {
	return scene.Figure{Name: name, One: strconv.Itoa(int(one)), Two: strconv.Itoa(int(two))}
}

// tally is the outcome of a match that a side, or 0, has won. The last figure is the caller's.
func (s *spectacle) tally(winner int, last scene.Figure) *scene.Outcome {
	fighters, one, two := s.duel.Data.Fighters, &s.duel.State.Fighters[0], &s.duel.State.Fighters[1]
	outcome := &scene.Outcome{Headline: "DRAW", Side: winner, Figures: []scene.Figure{
		{Name: "against", One: scene.Display(fighters[0].Name), Two: scene.Display(fighters[1].Name)},
		counted("Rounds", int32(one.Wins), int32(two.Wins)),
		counted("Hits", one.HitsLanded, two.HitsLanded),
		last,
	}}
	if winner != 0 {
		outcome.Headline, outcome.Winner = scene.Display(fighters[winner-1].Name)+" WINS", s.labels.Names[winner-1]
	}
	return outcome
}

func (b *bout) outcome() *scene.Outcome {
	winner, _ := b.duel.State.Result()
	return b.tally(winner, counted("Best combo", b.bestCombo[0], b.bestCombo[1]))
}

func newResults(b *bout) screen {
	outcome, hint := b.outcome(), ""
	if b.saved != "" {
		hint = "Saved as the replay " + filepath.Base(b.saved)
	}
	return &list{
		title: "results", deaf: mashFrames,
		items: func(g *Game) []item { return b.exits(g, "Rematch", hint) },
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.gallery.DrawResults(c, b.duel.Data, outcome, rows) },
	}
}
