package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

func newPause(b *bout) screen {
	return &list{
		title: "pause", leave: controls.Back | controls.Halt, deaf: mashFrames,
		items: func(g *Game) []item {
			hint := ""
			if b.missing != nil && !b.missing.Plugged {
				hint = b.missing.Name + " is unplugged. Plug it in again and it keeps its side."
			}
			return append([]item{
				{label: "Resume", hint: hint, choose: g.pop},
				{label: "Move list", choose: func() { g.push(newMoves(g, b.duel.Data)) }},
				{label: "Settings", choose: func() { g.push(newSettings()) }},
			}, b.exits(g, "Restart", "")...)
		},
		paint: func(_ *Game, c *paint.Canvas, rows *scene.List) {
			b.picture.DrawStill(c)
			scene.DrawPause(c, rows)
		},
	}
}

// exits are the ways on from a match, of which the first plays it again.
func (b *bout) exits(g *Game, again, hint string) []item {
	exit := func(label string, next func()) item {
		return item{label: label, hint: hint, choose: func() { b.leave(g); next() }}
	}
	return []item{
		exit(again, g.start),
		exit("Change fighters", func() { g.show(1, newFighterSelect(g)) }),
		exit("Title screen", func() { g.show(1) }),
	}
}

// moves is the move list of either side's fighter.
type moves struct {
	match       *roster.Match
	side, first int
}

// newMoves opens at the fighter of whoever asked.
func newMoves(g *Game, m *roster.Match) screen {
	return &moves{match: m, side: max(g.setup.sides[g.latest]-1, 0)}
}

func (*moves) name() string { return "move list" }

func (m *moves) update(g *Game) {
	last := max(len(scene.MoveLines(m.match.Fighters[m.side]))-scene.MovesShown, 0)
	switch first := min(max(m.first+g.command.Along(), 0), last); {
	case g.backed():
	case first != m.first:
		m.first = first
		g.cue(sound.CueMove)
	case g.command.Across() != 0:
		m.side, m.first = 1-m.side, 0
		g.cue(sound.CueMove)
	}
}

func (m *moves) draw(g *Game, c *paint.Canvas) {
	g.gallery.DrawMoves(c, m.match, m.side, m.first)
	scene.DrawFooter(c, "Shown facing right. Inputs with S are easier and do less damage. Left or right: the other fighter.", g.prompts("", "Back"))
}
