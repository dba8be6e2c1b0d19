package menu

import (
	"path/filepath"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

func (b *bout) outcome() *scene.Outcome {
	fighters, one, two := b.duel.Data.Fighters, &b.duel.State.Fighters[0], &b.duel.State.Fighters[1]
	count := func(name string, one, two int32) scene.Figure {
		return scene.Figure{Name: name, One: strconv.Itoa(int(one)), Two: strconv.Itoa(int(two))}
	}
	outcome := &scene.Outcome{Headline: "DRAW", Figures: []scene.Figure{
		{Name: "against", One: scene.Display(fighters[0].Name), Two: scene.Display(fighters[1].Name)},
		count("Rounds", int32(one.Wins), int32(two.Wins)),
		count("Hits", one.HitsLanded, two.HitsLanded),
		count("Best combo", b.bestCombo[0], b.bestCombo[1]),
	}}
	if outcome.Side, _ = b.duel.State.Result(); outcome.Side != 0 {
		outcome.Headline, outcome.Winner = scene.Display(fighters[outcome.Side-1].Name)+" WINS", b.labels.Names[outcome.Side-1]
	}
	return outcome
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
