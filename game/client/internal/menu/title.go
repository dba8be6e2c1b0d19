package menu

import (
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

func newTitle() screen {
	return &list{
		title: "title",
		items: func(g *Game) []item {
			return []item{
				{label: "Fight a bot", hint: "One player against the computer.", choose: func() {
					g.setup.sides = nil
					g.push(newFighterSelect(g))
				}},
				{label: "Versus", hint: "Two players on this machine, with pads or one keyboard.", choose: g.chooseSides},
				{label: "Replays", hint: "Watch the matches that you have played.", choose: g.browseReplays},
				{label: "Training", hint: "Practise against a dummy, with frame data and a simulated link.", choose: g.chooseTraining},
				{label: "Settings", hint: "Controls, sound and picture.", choose: func() { g.push(newSettings()) }},
				{label: "Quit", choose: func() { g.show(0) }},
			}
		},
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.gallery.DrawTitle(c, g.match(), rows) },
	}
}
