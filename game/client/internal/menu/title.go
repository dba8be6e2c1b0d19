package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
)

// onlineRow is the place of Online on the title screen.
const onlineRow = 2

// open shows the first screen.
func (g *Game) open() {
	title := &list{
		title: "title", items: titleItems,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawTitle(c, g.match(), rows) },
	}
	page := g.config.Online.Page
	if page == nil {
		title.leave = controls.Back
		title.backLabel = "Quit"
		title.back = func() {
			g.question("quitting", "Quit the game?", item{label: "Quit", choose: func() { g.show(0) }}, item{label: "Stay", choose: g.pop})
		}
	}
	g.unfinished = g.relayAddress() != "" && profile.MayRejoin(g.config.Profile)
	if g.unfinished {
		title.cursor = onlineRow
	}
	g.push(title)
	g.warnOfSettings()
	g.loadProgress()
	g.followLink()
	g.offerLessons()
}

func titleItems(g *Game) []item {
	onlineItem := item{label: "Online", hint: "Rooms, the ranked queue, direct matches and spectating.", choose: g.goOnline}
	if g.unfinished {
		onlineItem = item{label: "Rejoin match", hint: "You dropped out of a match. Your opponent waits for half a minute.", choose: func() {
			g.goOnline()
			g.openLobby(online.Rejoin, g.relayAddress(), "")
		}}
	}
	return []item{
		{label: "Fight a bot", hint: "One player against the computer.", choose: func() {
			g.setup.sides = nil
			g.push(newFighterSelect(g))
		}},
		{label: "Versus", hint: "Two players on this machine, with pads or one keyboard.", choose: g.chooseSides},
		onlineItem,
		{label: "Training", hint: "Practise against a dummy, with frame data and a simulated link.", choose: g.chooseTraining},
		{label: "Arcade", hint: "A ladder of opponents who get harder, for a score and an ending.", choose: g.chooseArcade},
		{label: "Learn", hint: "Lessons in the basics, and each fighter's combo trials.", choose: func() { g.push(newLearnPage(g)) }},
		{label: "Replays", hint: "Watch the matches that you have played.", choose: g.browseReplays},
		{label: "Settings", hint: "Controls, sound and picture.", choose: func() { g.push(newSettings()) }},
	}
}
