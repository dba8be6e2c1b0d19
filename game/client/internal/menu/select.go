package menu

import (
	"fmt"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

// cheerFrames is how long the second fighter to be chosen is seen to cheer.
const cheerFrames = 30

// setup is what has been chosen for the next match.
type setup struct {
	// sides has each device's side. It is nil against a bot, when every device plays side 1.
	sides    map[*controls.Device]int
	fighters [2]int
	stage    int
	level    bot.Level
}

func (s *setup) againstBot() bool { return s.sides == nil }

func (s *setup) players() [2]string {
	if s.againstBot() {
		return [2]string{"Player 1", fmt.Sprintf("Bot, %v", s.level)}
	}
	return [2]string{"Player 1", "Player 2"}
}

func (g *Game) match() *roster.Match {
	content := g.config.Roster
	s := &g.setup
	names := content.Fighters()
	m, _ := content.Match(names[s.fighters[0]], names[s.fighters[1]], content.Stages()[s.stage]) // the names come from this roster, so there is no error
	return m
}

type fighterSelect struct{ scene.Selection }

func newFighterSelect(g *Game) screen {
	s := &fighterSelect{}
	s.Press = func(fighter int) { s.press(g, fighter) }
	s.Scroll = func(steps int) { s.point(g, min(max(s.Picks[s.choosing()].Cursor+steps, 0), len(s.Fighters)-1)) }
	content := g.config.Roster
	for _, name := range content.Fighters() {
		m, _ := content.Match(name, name, content.Stages()[0]) // the names come from this roster, so there is no error
		s.Fighters = append(s.Fighters, m.Fighters[0])
	}
	for side, player := range g.setup.players() {
		s.Picks[side] = scene.Pick{Player: player, Cursor: g.setup.fighters[side]}
	}
	if g.setup.againstBot() {
		s.Picks[1].Player = "Bot"
	}
	return s
}

func (*fighterSelect) name() string { return "fighter select" }

// choosing is the side, from 0, that a pointer chooses for.
func (s *fighterSelect) choosing() int {
	if s.Picks[0].Locked {
		return 1
	}
	return 0
}

func (s *fighterSelect) point(g *Game, fighter int) {
	if side := s.choosing(); !s.Picks[side].Locked && s.Picks[side].Cursor != fighter {
		s.moveCursor(g, side, fighter)
	}
}

// press shows a fighter, and chooses one who is already shown.
func (s *fighterSelect) press(g *Game, fighter int) {
	if s.Picks[s.choosing()].Cursor == fighter {
		g.asks(controls.Confirm)()
	}
	s.point(g, fighter)
}

func (s *fighterSelect) moveCursor(g *Game, side, fighter int) {
	s.Picks[side].Cursor = fighter
	s.Picks[side].Since = 0
	s.Latest = side
	g.setup.fighters[side] = fighter
	g.cue(sound.CueMove)
}

// commands gives each side its own devices' commands. Those of neither side choose for side 1 and
// then for side 2, and go back the same way.
func (s *fighterSelect) commands(g *Game) (asked [2]controls.Command) {
	shared := g.command
	if !g.setup.againstBot() {
		shared = g.globalCommand
		for side := range asked {
			for _, d := range g.devices(side + 1) {
				asked[side] |= d.Command
			}
		}
	}
	if back := shared.Has(controls.Back); back && s.Picks[1].Locked || !back && s.Picks[0].Locked {
		asked[1] |= shared
	} else {
		asked[0] |= shared
	}
	return asked
}

func (s *fighterSelect) update(g *Game) {
	for side, command := range s.commands(g) {
		pick := &s.Picks[side]
		pick.Since += g.frames()
		switch step := command.Vertical() + command.Horizontal(); {
		case command.Has(controls.Back) && !pick.Locked:
			g.handleBack()
			return
		case command.Has(controls.Back):
			pick.Locked = false
			g.cue(sound.CueBack)
		case pick.Locked:
		case command.Has(controls.Confirm):
			pick.Locked = true
			pick.Since = 0
			g.cue(sound.CueConfirm)
			g.config.Log(fmt.Sprintf("side %d chose %s", side+1, s.Fighters[pick.Cursor].Name))
		case step != 0:
			s.moveCursor(g, side, wrap(pick.Cursor+min(max(step, -1), 1), len(s.Fighters)))
		}
	}
	if one, two := &s.Picks[0], &s.Picks[1]; one.Locked && two.Locked && min(one.Since, two.Since) >= cheerFrames {
		one.Locked, two.Locked = false, false
		g.push(newStageSelect())
	}
}

func (s *fighterSelect) draw(g *Game, c *paint.Canvas) {
	g.renderer.DrawFighterSelect(c, g.match(), &s.Selection)
	hint := "Each player chooses on their own device. On a keyboard, Light chooses and Medium goes back."
	if g.setup.againstBot() {
		hint = "Choose your fighter."
		if s.Picks[0].Locked {
			hint = "Now choose the bot's fighter."
		}
	}
	scene.DrawFooter(c, hint, g.prompts("Choose", "Back"))
}

func newStageSelect() screen {
	return &list{
		title: "stage select", leave: controls.Back, chooseLabel: "Start",
		items: func(g *Game) []item {
			s := &g.setup
			stages := g.config.Roster.Stages()
			const hint = "Left and right change it. Start begins the fight."
			items := []item{{"Stage", scene.Display(stages[s.stage]), hint, g.startLocalMatch, func(step int) { s.stage = wrap(s.stage+step, len(stages)) }}}
			if s.againstBot() {
				items = append(items, item{"Bot", s.level.String(), hint, g.startLocalMatch, func(step int) {
					s.level = bot.Level(wrap(int(s.level)+step, int(bot.Hard)+1))
				}})
			}
			return items
		},
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawStageSelect(c, g.match(), rows) },
	}
}
