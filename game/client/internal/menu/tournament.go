package menu

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/tournament"
)

// tournamentStage says which screen is the root of a flow in the mode Tournament.
type tournamentStage int

const (
	noStage tournamentStage = iota
	choosingTournament
	waitingInTournament
	calledToSet
)

// followTournament changes the root screen when a call comes or goes. A call does not wait for whatever else is open.
func (l *lobbyScreen) followTournament(g *Game) {
	stage := waitingInTournament
	switch {
	case l.Mode != online.Tournament:
		return
	case l.TournamentID == "":
		stage = choosingTournament
	case l.Entry.View.Call.Room != "":
		stage = calledToSet
	}
	if stage == l.stage {
		return
	}
	l.stage = stage
	l.rootScreen = l.tournamentRoot(g)
	switch {
	case l.shown == online.Connecting:
	case l.shown == online.Playing || slices.Contains(g.screens, l.results):
		g.screens[onlineDepth] = l.rootScreen
	default:
		g.show(onlineDepth, l.rootScreen)
	}
	if stage == calledToSet && l.shown != online.Playing {
		g.cue(sound.CueConfirm)
	}
}

func (l *lobbyScreen) tournamentRoot(g *Game) *list {
	switch l.stage {
	case choosingTournament:
		return &list{title: "tournaments", leave: controls.Back, back: g.exitLobby, items: l.tournamentList}
	case calledToSet:
		items := func(g *Game) []item { return slices.Insert(l.items(g), 1, l.bracketItem(g)) }
		return &list{title: "lobby", leave: controls.Back, back: func() { l.back(g) }, ignoreFrames: mashFrames, items: items, paint: l.paint}
	}
	shown := &scene.Tournament{View: &l.Entry.View}
	shown.Scroll = func(steps int) { shown.First += steps }
	return &list{
		title: "tournament", leave: controls.Back, back: func() { l.leaveTournament(g) },
		items: func(g *Game) []item { return l.tournamentItems(g, shown) },
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			shown.Status, shown.Warning = l.Status(), l.Notice != "" || l.Reconnecting()
			g.renderer.DrawTournament(c, shown, rows)
		},
	}
}

func (l *lobbyScreen) tournamentList(g *Game) (items []item) {
	for _, t := range l.Entry.List {
		hint := fmt.Sprintf("%s, first to %d. Entrants: %d of %d.", t.Format.Title(), t.FirstTo, t.EntrantCount, t.MaxEntrants)
		items = append(items, item{label: fmt.Sprintf("%s (%s)", t.Name, t.State), hint: hint, choose: func() { l.FollowTournament(t.ID) }})
	}
	switch {
	case !l.Entry.Listed:
		return []item{{label: "Looking for tournaments", hint: l.Status(), choose: func() {}}}
	case len(items) == 0:
		return []item{{label: "No tournament yet", hint: "The relay's operator makes them. This list keeps itself up to date.", choose: g.exitLobby}}
	}
	return items
}

func (l *lobbyScreen) tournamentItems(g *Game, shown *scene.Tournament) (items []item) {
	view := shown.View
	switch open := view.State == tournament.Open; {
	case open && view.You == 0:
		items = append(items, item{label: "Enter", hint: "You can withdraw at any time.", choose: l.EnterTournament})
	case open && view.CheckIn && view.Entrant(view.You).Status == tournament.Entered:
		items = append(items, item{label: "Check in", hint: "Says that you are here, and ready to be called.", choose: l.EnterTournament})
	case len(view.Sets) > 0:
		items = append(items, l.bracketItem(g))
	}
	if len(view.Entrants) > scene.EntrantsShown {
		items = append(items, item{label: "Entrants", hint: "Left and right scroll them.", adjust: func(step int) { shown.Scroll(step * scene.EntrantsShown / 2) }})
	}
	if l.InTournament() {
		items = append(items, l.fighterItem(g), item{label: "Withdraw", hint: "Takes you out of the tournament.", choose: func() {
			g.question("withdrawing", "Withdraw from the tournament?\nOnce it has started, you cannot come back.",
				item{label: "Stay in", choose: g.pop}, item{label: "Withdraw", choose: func() { g.pop(); l.Withdraw() }})
		}})
	}
	return append(items, item{label: "All tournaments", choose: func() { l.leaveTournament(g) }})
}

func (l *lobbyScreen) leaveTournament(g *Game) {
	toList := func() { l.FollowTournament("") }
	if !l.InTournament() {
		toList()
		return
	}
	g.question("leaving", "You stay in the tournament, but are called only while it is open here.\nIf you miss a call, you lose that set.",
		item{label: "Stay", choose: g.pop}, item{label: "Leave for now", choose: toList})
}

func (l *lobbyScreen) bracketItem(g *Game) item {
	return item{label: "Bracket", hint: "Every set as it stands, with its replays.", choose: func() {
		s := &bracketScreen{lobby: l, Bracket: scene.Bracket{Open: g.asks(controls.Confirm)}}
		s.Update(&l.Entry.View, 0)
		g.push(s)
	}}
}

// tournamentExitItems follow a tournament's match.
func (l *lobbyScreen) tournamentExitItems(g *Game) []item {
	label := "Continue"
	if l.stage == calledToSet {
		label = "Next match"
	}
	return []item{{label: label, hint: l.Status(), choose: g.pop}, l.bracketItem(g)}
}

type bracketScreen struct {
	scene.Bracket
	lobby *lobbyScreen
}

func (*bracketScreen) name() string { return "bracket" }

func (s *bracketScreen) update(g *Game) {
	s.Update(&s.lobby.Entry.View, g.frames())
	across, down := g.command.Horizontal(), g.command.Vertical()
	switch {
	case g.command.Has(controls.Confirm) && len(s.matchItems(g)) > 0:
		g.cue(sound.CueConfirm)
		g.push(&list{title: fmt.Sprint("set ", s.Cursor), leave: controls.Back, items: func(g *Game) []item {
			return append(s.matchItems(g), item{label: "Back", choose: g.pop})
		}})
	case g.handleBack():
	case (across != 0 || down != 0) && s.Move(across, down):
		g.cue(sound.CueMove)
	}
}

func (s *bracketScreen) matchItems(g *Game) (items []item) {
	l := s.lobby
	set := l.Entry.View.Set(s.Cursor)
	for i, id := range set.Matches {
		row := item{label: fmt.Sprint("Match ", i+1), value: "replay", choose: func() { g.openMatch(l.Address, id, l.Relay.Password) }}
		if set.State == tournament.Playing && i == len(set.Matches)-1 {
			row.value, row.choose = "live", func() { l.watchLiveSet(g, id) }
		}
		items = append(items, row)
	}
	return items
}

func (s *bracketScreen) draw(g *Game, c *paint.Canvas) {
	view := &s.lobby.Entry.View
	s.Update(view, 0) // the tournament may have changed under an alert
	g.renderer.DrawBracket(c, &s.Bracket, s.lobby.Status())
	watch := ""
	if len(s.matchItems(g)) > 0 {
		watch = "Watch"
	}
	set := view.Set(s.Cursor)
	scene.DrawFooter(c, fmt.Sprintf("Set %d: %s. Move to see the others.", set.Number, set.RoundName), g.prompts(watch, "Back"))
}
