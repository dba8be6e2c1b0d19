package menu

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/movelist"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

// guide names the controls of side 1 or 2 in Versus, and otherwise those of the one player.
func (g *Game) guide(side int) controls.Guide {
	if g.touching() {
		return controls.Guide{Scheme: g.hub.Scheme, Name: func(action controls.Action) string {
			if action <= controls.Right {
				return ""
			}
			return strings.ToUpper(g.actionName(action))
		}}
	}
	if g.setup.meeting.active {
		return g.hub.Guide(g.devices(side))
	}
	return g.hub.Guide(g.hub.Plugged())
}

// moveListScreen is the move list of either side's fighter.
type moveListScreen struct {
	match *roster.Match
	side  int
	// view has no entries until it is first used.
	view scene.MoveList
}

// newMoveListScreen opens at the fighter of whoever asked.
func newMoveListScreen(g *Game, m *roster.Match) screen {
	return &moveListScreen{match: m, side: max(g.setup.sides[g.lastDevice]-1, 0)}
}

func (*moveListScreen) name() string { return "move list" }

func (m *moveListScreen) entries(g *Game) []movelist.Entry {
	if fighter := m.match.Fighters[m.side]; m.view.Entries == nil {
		m.view.Entries = movelist.New(m.match, m.side, g.config.Art.Fighter(fighter.Name))
	}
	return m.view.Entries
}

func (m *moveListScreen) update(g *Game) {
	switch {
	case g.handleBack():
	case g.command.Vertical() != 0:
		m.view.Cursor = wrap(m.view.Cursor+g.command.Vertical(), max(len(m.entries(g)), 1))
		g.cue(sound.CueMove)
	case g.command.Horizontal() != 0 || g.command.Has(controls.Confirm):
		m.side = 1 - m.side
		m.view = scene.MoveList{}
		g.cue(sound.CueMove)
	}
}

func (m *moveListScreen) draw(g *Game, c *paint.Canvas) {
	m.entries(g)
	m.view.Guide = g.guide(m.side + 1)
	m.view.Scrolled = g.pointer.style != byButtons
	g.renderer.DrawMoves(c, m.match, m.side, &m.view)
	hint := "Shown facing right."
	for _, button := range m.match.System.Buttons {
		if button.Shortcut {
			hint += " Inputs with " + button.Name + " are easier and do less damage."
		}
	}
	scene.DrawFooter(c, hint, g.prompts("Other fighter", "Back"))
}
