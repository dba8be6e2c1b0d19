package menu

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/progress"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/modes"
)

// arcade leads a player through the screens of a run.
type arcade struct {
	scene.Arcade
	record *progress.Fighter
}

func (g *Game) chooseArcade() {
	g.setup.sides = nil
	content := g.config.Roster
	choice := newSingleSelect(content, content.Fighters()[g.setup.fighters[0]], g.startArcade).(*singleSelect)
	choice.remark = func(fighter string) string {
		switch record := g.gameProgress().Fighters[fighter]; {
		case record == nil || record.BestScore == 0:
			return ""
		case record.ArcadeCleared:
			return "Cleared, with a best score of " + scene.Points(record.BestScore) + "."
		default:
			return "Best score: " + scene.Points(record.BestScore) + "."
		}
	}
	g.show(1, choice)
}

func (g *Game) startArcade(fighter string) {
	rules, problems := modes.ReadArcade(g.files(), g.config.Roster)
	g.logProblems(problems)
	run, err := rules.Start(fighter, uint64(g.config.Now().UnixNano()))
	if err != nil {
		g.alert(err.Error())
		return
	}
	g.setup.fighters[0] = slices.Index(g.config.Roster.Fighters(), fighter)
	record := g.gameProgress().Fighter(fighter)
	a := &arcade{scene.Arcade{Run: run, Best: record.BestScore}, record}
	g.show(1, a.screen(g))
}

func (a *arcade) fight(g *Game) {
	opponent := a.Run.Opponents[a.Run.Next]
	names := [2]string{"Player 1", fmt.Sprintf("Bot, %v", opponent.Level)}
	s := g.playLocalMatch(opponent.Match, names, &opponent.Level)
	if s == nil {
		return
	}
	s.observe = a.Run.Observe
	s.caption = fmt.Sprintf("Match %d of %d. Score %s", a.Run.Next+1, len(a.Run.Opponents), scene.Points(a.Run.Score))
	s.after = func() screen { return a.finish(g, s) }
	s.exits = func() []item { return []item{endRunItem(g, func() { s.leave(g); g.show(1) })} }
}

// endRunItem asks first, since a player who is still pressing keys for the fight would otherwise lose their run.
func endRunItem(g *Game, end func()) item {
	return item{label: "End the run", hint: "Your best score is kept.", choose: func() {
		g.question("ending the run", "End this run?", item{label: "Play on", choose: g.pop}, item{label: "Title screen", choose: end})
	}}
}

// finish saves the score after each match, so that quitting loses no record.
func (a *arcade) finish(g *Game, s *localMatchScreen) screen {
	winner, _ := s.duel.State.Result()
	a.Run.Finish(winner == 1)
	a.record.BestScore = max(a.record.BestScore, a.Run.Score)
	a.record.ArcadeCleared = a.record.ArcadeCleared || a.Run.Phase == modes.Cleared
	g.saveProgress()
	g.config.Log(fmt.Sprintf("arcade: %d beaten, score %d", a.Run.Next, a.Run.Score))
	return a.screen(g)
}

// screen is the one for the run's phase.
func (a *arcade) screen(g *Game) screen {
	run := a.Run
	toTitle := item{label: "Title screen", choose: func() { g.show(1) }}
	giveUp := endRunItem(g, toTitle.choose)
	again := item{label: "Play again", choose: g.chooseArcade}
	switch run.Phase {
	case modes.Cleared:
		page := a.page("ending", "", again, toTitle)
		page.paint = func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawEnding(c, &a.Arcade, rows) }
		return page
	case modes.GameOver:
		return a.page("game over", "Game over", again, toTitle)
	case modes.Beaten:
		hint := "Try this opponent again, with a score of " + scene.Points(run.ScoreAfterContinue()) + "."
		return a.page("continue", "Continue?", item{label: "Continue", hint: hint, choose: func() { run.Continue(); a.fight(g) }}, giveUp)
	}
	next := run.Opponents[run.Next].Match
	hint := fmt.Sprintf("Opponent: %s. Stage: %s.", g.config.Art.FighterName(next.Fighters[1].Name), g.config.Art.StageName(next.Stage.Name))
	page := a.page("ladder", fmt.Sprintf("Match %d of %d", run.Next+1, len(run.Opponents)), item{label: "Fight", hint: hint, choose: func() { a.fight(g) }}, giveUp)
	// Later, Back would end a run on a press that was meant for the fight.
	if run.Next == 0 {
		page.leave, page.back, page.ignoreFrames = controls.Back, g.chooseArcade, 0
	}
	return page
}

func (a *arcade) page(name, title string, rows ...item) *list {
	return &list{
		title: name, ignoreFrames: 3 * mashFrames, items: func(*Game) []item { return rows },
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawLadder(c, &a.Arcade, title, rows) },
	}
}
