package menu

import (
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/rollback"
)

const (
	// passedFrames and failedFrames are how long the fight goes on after an attempt, and leadInFrames how long it
	// stands before a demonstration.
	passedFrames = 110
	failedFrames = 50
	leadInFrames = 45
	// longestCatchUp keeps a stalled window from playing an attempt out unseen.
	longestCatchUp = 200 * time.Millisecond
)

// exerciseScreen is the screen on which a lesson or a trial is tried, or watched.
type exerciseScreen struct {
	duelView
	course *course
	index  int
	run    modes.Run
	player controls.Player
	// mistake outlasts the attempt that made it, so that there is time to read it.
	mistake       string
	demonstrating bool
	// frame counts from the attempt's start, and sinceEnd from its success or failure.
	frame, sinceEnd int
	// unplayed is the time that has not yet made a whole frame.
	unplayed time.Duration
}

// start opens one of the course's exercises, or what follows the last.
func (c *course) start(g *Game, index int) {
	if index == len(c.exercises) {
		c.finished()
		return
	}
	e := c.exercises[index]
	e.NameMoves(g.config.Art.Fighter(e.Match.Fighters[0].Name).MoveName)
	d, err := duel.New(e.Match, duel.Setup{})
	if err != nil {
		g.alert(err.Error())
		return
	}
	g.setup.sides = nil
	s := &exerciseScreen{duelView: newDuelView(g, d, [2]string{"", "Dummy"}), course: c, index: index}
	s.labels.Side, s.labels.Endless = 1, true
	s.restart(g)
	g.show(1, s)
	g.config.Log(s.name() + ": " + e.Title)
}

func (s *exerciseScreen) name() string { return strings.ToLower(s.course.noun) }

func (s *exerciseScreen) restart(*Game) {
	s.run = modes.NewRun(s.course.exercises[s.index])
	s.demonstrating = false
	s.frame, s.sinceEnd = 0, 0
	s.player.Resume()
	s.showState()
	s.picture.Cut(&s.duel.State)
}

func (s *exerciseScreen) demonstrate(g *Game) {
	s.restart(g)
	s.demonstrating, s.mistake = true, ""
}

// showState dates the round back, so that each attempt does not begin with the call to fight.
func (s *exerciseScreen) showState() {
	s.duel.State = s.run.State
	s.duel.State.PhaseFrame += 10 * fight.FramesPerSecond
}

func (s *exerciseScreen) shortcuts() []shortcut {
	return []shortcut{
		{"Start again", "digit1", "select", "button 9", s.restart},
		{"Demonstration", "digit2", "left stick", "button 11", s.demonstrate},
	}
}

func (s *exerciseScreen) update(g *Game) {
	if g.command.Has(controls.PauseMatch) {
		g.cue(sound.CueConfirm)
		s.player.Resume()
		g.push(s.menu())
		return
	}
	s.player.Sample(g.withTouchPad(g.hub.Devices))
	g.runShortcuts(s.shortcuts())
	s.unplayed += min(g.elapsed, longestCatchUp)
	for ; s.unplayed >= rollback.DefaultPeriod && g.top() == screen(s); s.unplayed -= rollback.DefaultPeriod {
		s.step(g)
	}
	s.showState()
	s.present(g, 0, g.elapsed)
}

func (s *exerciseScreen) step(g *Game) {
	in := s.player.Read()
	s.frame++
	if s.demonstrating {
		if in.Buttons() != 0 {
			s.restart(g)
			return
		}
		in = 0
		if s.frame < leadInFrames {
			return
		}
		if next := s.frame - leadInFrames; next < len(s.run.Demonstration) {
			in = s.run.Demonstration[next]
		}
	}
	s.play(g, in)
	if s.run.Status != modes.Running {
		s.sinceEnd++
	}
	switch {
	case s.run.Status == modes.Failed && s.sinceEnd >= failedFrames, s.demonstrating && s.sinceEnd >= passedFrames:
		s.restart(g)
	case s.sinceEnd >= passedFrames:
		s.course.start(g, s.index+1)
	}
}

// play advances the attempt by a frame, and tells the player what came of it.
func (s *exerciseScreen) play(g *Game, in fight.Input) {
	status, current, mistakes := s.run.Status, s.run.Current(), s.run.Mistakes
	s.run.Advance(in)
	for _, event := range s.run.State.Events() {
		s.picture.Play(s.run.State.Frame, event)
		g.config.Mixer.Play(s.run.Match, &s.run.State, event)
	}
	switch {
	case s.demonstrating:
	case s.run.Mistakes > mistakes:
		s.mistake = s.run.Mistake
		g.cue(sound.CueBack)
		g.config.Log(s.name() + ": " + s.mistake)
	case s.run.Status == modes.Passed && status != modes.Passed:
		g.cue(sound.CueConfirm)
		s.course.pass(g, s.run.Exercise)
		g.config.Log(s.name() + ": passed " + s.run.Title)
	case s.run.Current() > current:
		s.mistake = ""
		g.cue(sound.CueMove)
		g.config.Log(s.name() + ": did " + s.run.Steps[current].Label)
	}
}

func (s *exerciseScreen) draw(g *Game, c *paint.Canvas) {
	s.picture.Draw(c, &s.labels)
	s.picture.DrawExercise(c, &scene.Exercise{
		Run: &s.run, Guide: g.guide(1), Heading: fmt.Sprintf("%s %d of %d", s.course.noun, s.index+1, len(s.course.exercises)),
		Mistake: s.mistake, Demonstrating: s.demonstrating, PassedFrames: float64(s.sinceEnd),
	})
	if g.touching() {
		scene.DrawButton(c, 1144, 110, 132, scene.FingerSize, "Show me", func() { s.demonstrate(g) })
	} else {
		scene.DrawShortcuts(c, g.shortcutPrompts(s.shortcuts()))
	}
	g.drawFightControls(c)
}

func (s *exerciseScreen) menu() screen {
	return s.sideMenu(s.name()+" menu", func(g *Game) []item {
		return []item{
			{label: "Resume", choose: g.pop},
			{label: "Demonstration", hint: "Watch the game do it.", choose: func() { g.pop(); s.demonstrate(g) }},
			{label: "Start again", choose: func() { g.pop(); s.restart(g) }},
			{label: "Skip this one", choose: func() { s.course.start(g, s.index+1) }},
			{label: "Move list", choose: func() { g.push(&moveListScreen{match: s.run.Match}) }},
			{label: "Settings", choose: func() { g.push(newSettings()) }},
			{label: "All " + s.name() + "s", choose: func() { s.course.showList(g) }},
			{label: "Title screen", choose: func() { g.show(1) }},
		}
	})
}
