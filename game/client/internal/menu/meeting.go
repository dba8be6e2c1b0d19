package menu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// meeting is what two players at this machine have chosen. It lasts until the game is closed.
type meeting struct {
	// active is set from choosing Versus until the title screen is back.
	active bool
	// names are empty until they are chosen, and typed has all that were written.
	names   [2]string
	typed   []string
	colours scene.Colours
	set     modes.Set
	// rounds and seconds are 0 for the game's own.
	rounds, seconds int32
}

func unnamed(side int) string { return fmt.Sprintf("Player %d", side+1) }

func (m *meeting) players() [2]string {
	return [2]string{cmp.Or(m.names[0], unnamed(0)), cmp.Or(m.names[1], unnamed(1))}
}

func (m *meeting) startSet() { m.set.Wins = [2]int32{} }

// rules returns the rounds and seconds that are played.
func (m *meeting) rules(system *roster.System) (rounds, seconds int32) {
	return cmp.Or(m.rounds, system.Round.Wins), cmp.Or(m.seconds, system.Round.Seconds)
}

func (m *meeting) setLength() string {
	if m.set.FirstTo == 0 {
		return "Set"
	}
	return fmt.Sprintf("First to %d", m.set.FirstTo)
}

// score is empty while it would say nothing.
func (m *meeting) score() string {
	if m.set == (modes.Set{}) {
		return ""
	}
	names := m.players()
	return fmt.Sprintf("%s: %s %d – %d %s", m.setLength(), names[0], m.set.Wins[0], m.set.Wins[1], names[1])
}

// followMeeting hands each pad to its side's player, and dresses the fighters, for as long as Versus lasts.
func (g *Game) followMeeting() {
	m := &g.setup.meeting
	m.active = m.active && len(g.screens) > 1 && !g.setup.againstBot() && g.lobby == nil
	g.renderer.Colours = scene.Colours{}
	if m.active {
		g.renderer.Colours = m.colours
	}
	for _, d := range g.hub.Devices {
		d.Player = ""
		if side := g.setup.sides[d]; m.active && side != 0 && !d.Keyboard() {
			d.Player = m.players()[side-1]
		}
	}
}

// meetingItems are the rows that lead to the players and the rules.
func (g *Game) meetingItems() []item {
	m := &g.setup.meeting
	rounds, seconds := m.rules(g.config.Roster.System())
	return []item{
		{label: "Players", hint: "Names, colours and buttons.", choose: func() { g.push(newPlayersPage()) }},
		{label: "Rules", hint: fmt.Sprintf("Rounds to win: %d. Seconds: %d. %s", rounds, seconds, m.score()), choose: func() { g.push(newRulesPage(g)) }},
	}
}

func matchOptionsPage(title string, items func(g *Game) []item) screen {
	return &list{title: title, leave: controls.Back, items: items, paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
		g.renderer.DrawMatchOptions(c, g.match(), title, rows)
	}}
}

func newRulesPage(g *Game) screen {
	system := g.config.Roster.System()
	offered, problems := modes.ReadVersus(g.files(), system)
	g.logProblems(problems)
	m := &g.setup.meeting
	rounds, seconds := m.rules(system)
	number := func(n int32) string { return fmt.Sprint(n) }
	return matchOptionsPage("rules", func(*Game) []item {
		return []item{
			choiceItem("First to", "The matches that win a set.", &m.set.FirstTo, offered.FirstTo, func(n int32) string {
				if n == 0 {
					return "No end"
				}
				return number(n)
			}),
			choiceItem("Rounds", "The rounds that win a match.", &rounds, offered.Rounds, number).then(func() { m.rounds = rounds }),
			choiceItem("Seconds", "The time for each round.", &seconds, offered.Seconds, number).then(func() { m.seconds = seconds }),
			{label: "Score", value: fmt.Sprintf("%d – %d", m.set.Wins[0], m.set.Wins[1]), hint: "Choose it to start the set again.", choose: m.startSet},
		}
	})
}

func newPlayersPage() screen {
	return matchOptionsPage("players", func(g *Game) (items []item) {
		for side := range 2 {
			items = append(items, g.playerItem(side), g.colourItem(side))
		}
		return append(items, g.buttonCheckItem())
	})
}

func (g *Game) colourItem(side int) item {
	m, match := &g.setup.meeting, g.match()
	value := "Usual"
	if m.colours.In(g.config.Art, match)[side] {
		value = "Alternate"
	}
	return item{label: fmt.Sprintf("Colour %d", side+1), value: value, hint: "Two of one fighter never wear the same.", adjust: func(int) {
		m.colours = m.colours.Switch(g.config.Art, match, side)
	}}
}

// knownNames are those that a side can step through: none, those written since the game began, and those with bindings.
func (g *Game) knownNames(side int) []string {
	m := &g.setup.meeting
	candidates := slices.Clone(m.typed)
	for _, player := range g.settings.Bindings.Players {
		candidates = append(candidates, player.Name)
	}
	names := []string{unnamed(side)}
	for _, name := range candidates {
		same := func(other string) bool { return strings.EqualFold(name, other) }
		if !slices.ContainsFunc(names, same) && !same(m.players()[1-side]) && !same(unnamed(1-side)) {
			names = append(names, name)
		}
	}
	return names
}

func (g *Game) playerItem(side int) item {
	m := &g.setup.meeting
	current := m.players()[side]
	seat := func(name string) {
		if !strings.EqualFold(name, current) {
			m.startSet()
		}
		m.names[side] = name
	}
	write := func(name string) error {
		name = cmp.Or(name, unnamed(side))
		if strings.EqualFold(name, m.players()[1-side]) {
			return errors.New("the other player has that name")
		}
		if err := netplay.CheckName(name); err != nil {
			return err
		}
		m.typed = append(m.typed, name)
		seat(name)
		return nil
	}
	return item{
		label: fmt.Sprintf("Name %d", side+1), value: current, hint: "Choose it to write one. Left and right pick a known player, with their pad's buttons.",
		choose: func() {
			g.openTextEntry(&textEntry{title: "a name", line: textfield.NewLine("", wire.MaxNameRunes), done: write})
		},
		adjust: func(step int) {
			names := g.knownNames(side)
			at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, current) })
			seat(names[wrap(at+step, len(names))])
		},
	}
}
