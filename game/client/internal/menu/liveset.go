package menu

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/online"
)

// liveSetScreen shows a tournament's running match over the bracket. The player can still be called meanwhile.
type liveSetScreen struct {
	lobby *lobbyScreen
	// call is the room that the player was called to when the screen opened, if any.
	call    string
	waiting scene.Waiting
	// watch is nil until the match has come.
	watch *onlineMatchScreen
}

func (l *lobbyScreen) watchLiveSet(g *Game, matchID string) {
	l.StartSpectator(matchID)
	l.liveSet = &liveSetScreen{lobby: l, call: l.Entry.View.Call.Room}
	g.push(l.liveSet)
}

// followLiveSet keeps the match going under any alert, and ends the watching once its screen has gone.
func (l *lobbyScreen) followLiveSet(g *Game) {
	s := l.liveSet
	if s == nil {
		return
	}
	depth := slices.Index(g.screens, screen(s))
	if depth >= 0 && s.advance(g) {
		return
	}
	if depth >= 0 {
		g.show(depth)
	}
	if err := l.Spectator.Err; err != nil && s.watch == nil {
		g.alert(online.Sentence(err))
	}
	l.liveSet = nil
	l.StopSpectator()
}

// advance reports whether the screen is to stay.
func (s *liveSetScreen) advance(g *Game) bool {
	l, spectator := s.lobby, s.lobby.Spectator
	spectator.Update()
	if s.watch == nil && spectator.Broadcast != nil {
		s.watch = newWatchingScreen(g, l, spectator.Broadcast)
	}
	if s.watch != nil {
		s.watch.advance(g)
		if l.InTournament() {
			s.watch.labels.Caption = l.Status()
		}
	}
	over := spectator.Phase == online.Ended || s.watch != nil && s.watch.broadcast.Done()
	return !over && l.Entry.View.Call.Room == s.call
}

func (*liveSetScreen) name() string { return "live set" }

func (s *liveSetScreen) update(g *Game) {
	s.waiting.Update(g.elapsed)
	if g.command.Has(controls.Back | controls.PauseMatch) {
		g.cue(sound.CueBack)
		g.pop()
	}
}

func (s *liveSetScreen) draw(g *Game, c *paint.Canvas) {
	if s.watch == nil {
		s.waiting.Draw(c, g.config.Art.Theme, &scene.Labels{Message: "Fetching the match"})
		scene.DrawFooter(c, "", g.prompts("", "Cancel"))
		return
	}
	s.watch.picture.Draw(c, &s.watch.labels)
	g.drawMenuButton(c)
}
