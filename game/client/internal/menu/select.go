package menu

import (
	"fmt"
	"slices"
	"strings"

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
	meeting  meeting
}

func (s *setup) againstBot() bool { return s.sides == nil }

func (s *setup) players() [2]string {
	if s.againstBot() {
		return [2]string{"Player 1", fmt.Sprintf("Bot, %v", s.level)}
	}
	return s.meeting.players()
}

func (g *Game) match() *roster.Match {
	content := g.config.Roster
	s := &g.setup
	names := content.Fighters()
	m, _ := content.Match(names[s.fighters[0]], names[s.fighters[1]], content.Stages()[s.stage]) // the names come from this roster, so there is no error
	return m
}

type fighterSelect struct{ scene.Selection }

func fightersOf(content *roster.Roster) (fighters []*roster.Fighter) {
	for _, name := range content.Fighters() {
		m, _ := content.Match(name, name, content.Stages()[0]) // the names come from this roster, so there is no error
		fighters = append(fighters, m.Fighters[0])
	}
	return fighters
}

// stepInGrid returns the fighter that a direction leads to. Left and right go through all of them in order, and up
// and down stay in a column.
func stepInGrid(from, fighters int, command controls.Command) int {
	columns := scene.Columns(fighters)
	if command.Vertical() == 0 {
		return wrap(from+command.Horizontal(), fighters)
	}
	column := from % columns
	rows := (fighters - column + columns - 1) / columns
	return wrap(from/columns+command.Vertical(), rows)*columns + column
}

func newFighterSelect(g *Game) screen {
	s := &fighterSelect{}
	s.Press = func(fighter int) { s.press(g, fighter) }
	s.Fighters = fightersOf(g.config.Roster)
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
	s.Latest, s.Scrolled = side, false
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
		switch {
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
		case command.Vertical() != 0 || command.Horizontal() != 0:
			s.moveCursor(g, side, stepInGrid(pick.Cursor, len(s.Fighters), command))
		}
	}
	if one, two := &s.Picks[0], &s.Picks[1]; one.Locked && two.Locked && min(one.Since, two.Since) >= cheerFrames {
		one.Locked, two.Locked = false, false
		g.push(newStageSelect())
	}
}

func (s *fighterSelect) draw(g *Game, c *paint.Canvas) {
	g.renderer.DrawFighterSelect(c, g.match(), &s.Selection)
	hint := fmt.Sprintf("Each player chooses on their own device. On a keyboard, %s chooses and %s goes back.",
		strings.ToUpper(g.actionName(controls.Light)), strings.ToUpper(g.actionName(controls.Medium)))
	if g.setup.againstBot() {
		hint = "Choose your fighter."
		if s.Picks[0].Locked {
			hint = "Now choose the bot's fighter."
		}
	}
	scene.DrawFooter(c, hint, g.prompts("Choose", "Back"))
}

// singleSelect is the fighter select of a player in a lobby.
type singleSelect struct {
	scene.Selection
	content *roster.Roster
	choose  func(name string)
	// remark, if set, adds to the hint for the fighter under the cursor.
	remark func(name string) string
}

func newSingleSelect(content *roster.Roster, chosen string, choose func(name string)) screen {
	s := &singleSelect{Selection: scene.Selection{Fighters: fightersOf(content), Single: true}, content: content, choose: choose}
	s.Picks[0] = scene.Pick{Player: "You", Cursor: max(slices.Index(content.Fighters(), chosen), 0)}
	return s
}

func (*singleSelect) name() string { return "fighter select" }

func (s *singleSelect) point(g *Game, fighter int) {
	s.Picks[0].Cursor, s.Picks[0].Since, s.Scrolled = fighter, 0, false
	g.cue(sound.CueMove)
}

func (s *singleSelect) update(g *Game) {
	pick := &s.Picks[0]
	pick.Since += g.frames()
	switch {
	case g.handleBack():
	case g.command.Has(controls.Confirm):
		g.cue(sound.CueConfirm)
		g.pop()
		s.choose(s.Fighters[pick.Cursor].Name)
	case g.command.Vertical() != 0 || g.command.Horizontal() != 0:
		s.point(g, stepInGrid(pick.Cursor, len(s.Fighters), g.command))
	}
}

func (s *singleSelect) draw(g *Game, c *paint.Canvas) {
	s.Press = func(fighter int) {
		if fighter == s.Picks[0].Cursor {
			g.asks(controls.Confirm)()
		} else {
			s.point(g, fighter)
		}
	}
	name := s.Fighters[s.Picks[0].Cursor].Name
	m, _ := s.content.Match(name, name, s.content.Stages()[0]) // the names come from this roster, so there is no error
	g.renderer.DrawFighterSelect(c, m, &s.Selection)
	hint := "Choose your fighter."
	if s.remark != nil {
		hint += " " + s.remark(name)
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
			items := []item{{"Stage", g.config.Art.StageName(stages[s.stage]), hint, g.startLocalMatch, func(step int) { s.stage = wrap(s.stage+step, len(stages)) }}}
			if !s.againstBot() {
				return append(items, g.meetingItems()...)
			}
			return append(items, item{"Bot", s.level.String(), hint, g.startLocalMatch, func(step int) {
				s.level = bot.Level(wrap(int(s.level)+step, int(bot.Hard)+1))
			}})
		},
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawStageSelect(c, g.match(), rows) },
	}
}
