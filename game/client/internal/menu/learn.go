package menu

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/progress"
	"github.com/backstep/backstep/game/modes"
)

// course is a game's lessons, or one fighter's trials.
type course struct {
	// noun is "Lesson" or "Trial", and title names them all.
	noun, title string
	exercises   []*modes.Exercise
	// passed is the list in the player's progress.
	passed func() *[]string
	// finished shows what follows the last one.
	finished func()
}

func (g *Game) lessons() *course {
	lessons, problems := modes.Lessons(g.files(), g.config.Roster)
	g.logProblems(problems)
	return &course{
		noun: "Lesson", title: "lessons", exercises: lessons,
		passed: func() *[]string { return &g.gameProgress().Lessons }, finished: g.offerArcade,
	}
}

func (g *Game) trials(fighter string) *course {
	trials, problems := modes.Trials(g.files(), g.config.Roster, fighter)
	g.logProblems(problems)
	c := &course{
		noun: "Trial", title: g.config.Art.FighterName(fighter) + ": trials", exercises: trials,
		passed: func() *[]string { return &g.gameProgress().Fighter(fighter).Trials },
	}
	c.finished = func() { c.showList(g) }
	return c
}

func (c *course) hasPassed(e *modes.Exercise) bool { return slices.Contains(*c.passed(), e.Name) }

func (c *course) pass(g *Game, e *modes.Exercise) {
	*c.passed() = progress.Add(*c.passed(), e.Name)
	g.saveProgress()
}

// tally counts only the exercises that the game still has.
func (c *course) tally() string {
	left := slices.DeleteFunc(slices.Clone(c.exercises), c.hasPassed)
	return fmt.Sprintf("%d of %d", len(c.exercises)-len(left), len(c.exercises))
}

// offerLessons asks a new player once, unless the game has opened somewhere else or has something to tell them.
func (g *Game) offerLessons() {
	if g.gameProgress().LessonsOffered || g.progress.warned || g.unfinished || len(g.screens) > 1 || len(g.alerts) > 0 {
		return
	}
	lessons := g.lessons()
	if len(lessons.exercises) == 0 {
		return
	}
	answer := func(next func()) func() {
		return func() {
			g.gameProgress().LessonsOffered = true
			g.saveProgress()
			next()
		}
	}
	g.question("welcome", "New here?\nFive minutes of lessons teach you to move, block, throw and make a combo.",
		item{label: "Start the lessons", hint: "You can leave them at any time.", choose: answer(func() { lessons.start(g, 0) })},
		item{label: "Not now", hint: "They stay under Learn on the title screen.", choose: answer(g.pop)})
	offer := g.top().(*list)
	offer.back, offer.backLabel = answer(g.pop), "Skip"
}

func (g *Game) offerArcade() {
	g.show(1)
	g.question("lessons done", "That is all you need to start. Arcade is next: its first opponents go easy on you.",
		item{label: "Play arcade", choose: g.chooseArcade},
		item{label: "Lessons and trials", hint: "Trials teach each fighter's combos.", choose: func() { g.show(1, newLearnPage(g)) }},
		item{label: "Title screen", choose: g.pop})
	g.top().(*list).ignoreFrames = mashFrames
}

func newLearnPage(g *Game) screen {
	courses := []*course{g.lessons()}
	for _, fighter := range g.config.Roster.Fighters() {
		courses = append(courses, g.trials(fighter))
	}
	courses = slices.DeleteFunc(courses, func(c *course) bool { return len(c.exercises) == 0 })
	return &list{title: "learn", leave: controls.Back, items: func(g *Game) (items []item) {
		for _, c := range courses {
			hint := "Combos from easy to hard, each with a demonstration."
			if c.noun == "Lesson" {
				hint = "The basics, by doing them."
			}
			items = append(items, item{label: c.title, value: c.tally(), hint: hint, choose: func() { g.push(c.page()) }})
		}
		if len(items) == 0 {
			items = append(items, item{label: "This game has no lessons or trials", choose: g.pop})
		}
		return items
	}}
}

// page opens at the first exercise that is still to be passed.
func (c *course) page() screen {
	page := &list{title: c.title, leave: controls.Back, items: func(g *Game) (items []item) {
		for i, e := range c.exercises {
			row := item{label: fmt.Sprintf("%d. %s", i+1, e.Title), hint: e.Text, choose: func() { c.start(g, i) }}
			if c.hasPassed(e) {
				row.value = "Passed"
			}
			items = append(items, row)
		}
		return items
	}}
	page.cursor = max(slices.IndexFunc(c.exercises, func(e *modes.Exercise) bool { return !c.hasPassed(e) }), 0)
	return page
}

func (c *course) showList(g *Game) { g.show(1, newLearnPage(g), c.page()) }
