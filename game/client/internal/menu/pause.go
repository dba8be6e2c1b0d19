package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
)

func newPause(s *localMatchScreen) screen {
	return &list{
		title: "pause", leave: controls.Back | controls.PauseMatch, ignoreFrames: mashFrames,
		items: func(g *Game) []item {
			hint := ""
			if s.missing != nil && !s.missing.Plugged {
				hint = s.missing.Name + " is unplugged. Plug it in again and it keeps its side."
			}
			rows := []item{
				{label: "Resume", hint: hint, choose: g.pop},
				{label: "Move list", choose: func() { g.push(newMoveListScreen(g, s.duel.Data)) }},
				{label: "Settings", choose: func() { g.push(newSettings()) }},
			}
			if g.setup.meeting.active {
				rows = append(rows, g.buttonCheckItem())
			}
			return append(rows, s.exits()...)
		},
		paint: func(_ *Game, c *paint.Canvas, rows *scene.List) {
			s.picture.DrawStill(c)
			scene.DrawPause(c, rows)
		},
	}
}

// exitItems are the rows that leave a match. The first plays it again.
func (s *localMatchScreen) exitItems(g *Game, again, hint string) []item {
	exit := func(label string, next func()) item {
		return item{label: label, hint: hint, choose: func() { s.leave(g); next() }}
	}
	return []item{
		exit(again, g.startLocalMatch),
		exit("Change fighters", func() { g.show(1, newFighterSelect(g)) }),
		exit("Title screen", func() { g.show(1) }),
	}
}
