package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

func newPause(s *localMatchScreen) screen {
	return &list{
		title: "pause", leave: controls.Back | controls.PauseMatch, ignoreFrames: mashFrames,
		items: func(g *Game) []item {
			hint := ""
			if s.missing != nil && !s.missing.Plugged {
				hint = s.missing.Name + " is unplugged. Plug it in again and it keeps its side."
			}
			return append([]item{
				{label: "Resume", hint: hint, choose: g.pop},
				{label: "Move list", choose: func() { g.push(newMoveListScreen(g, s.duel.Data)) }},
				{label: "Settings", choose: func() { g.push(newSettings()) }},
			}, s.exitItems(g, "Restart", "")...)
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

// moveListScreen is the move list of either side's fighter.
type moveListScreen struct {
	match       *roster.Match
	side, first int
}

// newMoveListScreen opens at the fighter of whoever asked.
func newMoveListScreen(g *Game, m *roster.Match) screen {
	return &moveListScreen{match: m, side: max(g.setup.sides[g.lastDevice]-1, 0)}
}

func (*moveListScreen) name() string { return "move list" }

func (m *moveListScreen) scroll(g *Game, steps int) {
	last := max(len(scene.MoveLines(m.match.Fighters[m.side]))-scene.MovesShown, 0)
	if first := min(max(m.first+steps, 0), last); first != m.first {
		m.first = first
		g.cue(sound.CueMove)
	}
}

func (m *moveListScreen) update(g *Game) {
	switch {
	case g.handleBack():
	case g.command.Vertical() != 0:
		m.scroll(g, g.command.Vertical())
	case g.command.Horizontal() != 0 || g.command.Has(controls.Confirm):
		m.side = 1 - m.side
		m.first = 0
		g.cue(sound.CueMove)
	}
}

func (m *moveListScreen) draw(g *Game, c *paint.Canvas) {
	g.renderer.DrawMoves(c, m.match, m.side, m.first, func(steps int) { m.scroll(g, steps) })
	hint := "Shown facing right."
	for _, button := range m.match.System.Buttons {
		if button.Shortcut {
			hint += " Inputs with " + button.Name + " are easier and do less damage."
		}
	}
	scene.DrawFooter(c, hint, g.prompts("Other fighter", "Back"))
}
