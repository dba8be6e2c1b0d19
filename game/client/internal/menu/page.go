package menu

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/wire"
)

// Browser is what the game needs of a browser besides its Page.
type Browser struct {
	// Watch, a room's code, or Match, a match's id, is what the page's link asks to see. Either may be empty.
	Watch, Match string
	// ShowWatched is Page.ShowRoom for a spectator, and ShowMatch for a match's id.
	ShowWatched, ShowMatch func(name string)
	// Download blocks until it has the relay's replay of a match. The error is fs.ErrNotExist if there is none.
	Download func(matchID string) ([]byte, error)
	// ChooseReplays asks the player for files, which then come from Config.GivenReplays.
	ChooseReplays func()
	SaveFile      func(name string, data []byte)
	FullScreen    func() bool
}

// browserState is what the game remembers of a Browser between updates.
type browserState struct {
	fullScreen bool
	// linked is the screen that the address bar's match is shown on, unless that is a lobby.
	linked screen
}

// followLink opens what the page's link asks to see.
func (g *Game) followLink() {
	switch b := g.config.Browser; {
	case b == nil:
	case b.Watch != "":
		g.goOnline()
		g.openLobby(online.Spectate, g.relayAddress(), b.Watch)
	case wire.IsMatchID(b.Match):
		s := &downloading{matchID: b.Match, done: make(chan GivenReplay, 1)}
		go func() {
			data, err := b.Download(b.Match)
			s.done <- GivenReplay{Name: "The match", Data: data, Err: err}
		}()
		g.browser.linked = s
		g.push(s)
	case b.Match != "":
		g.alert(fmt.Sprintf("The link is cut short or mistyped: a match's id is 32 hex digits, not %.40q.", b.Match))
	}
}

// followBrowser keeps the game and the browser in step.
func (g *Game) followBrowser() {
	b := g.config.Browser
	if b == nil {
		return
	}
	// The browser has its own ways out of full screen, and the setting must not bring it back.
	if now := b.FullScreen(); now != g.browser.fullScreen {
		g.browser.fullScreen = now
		g.settings.FullScreen = now
	}
	if g.browser.linked != nil && !slices.Contains(g.screens, g.browser.linked) {
		g.browser.linked = nil
		b.ShowMatch("")
	}
}

// showWatched keeps a spectator's room in the address bar, so that a reload returns to it.
func (g *Game) showWatched(code string) {
	if b := g.config.Browser; b != nil {
		b.ShowWatched(code)
	}
}

// downloading is the screen on which a link's match is fetched. With no replay yet, the match is watched live.
type downloading struct {
	scene.Waiting
	matchID string
	done    chan GivenReplay
}

func (*downloading) name() string { return "downloading" }

func (s *downloading) update(g *Game) {
	s.Update(g.elapsed)
	if g.handleBack() {
		return
	}
	select {
	case file := <-s.done:
		g.pop()
		s.show(g, file)
	default:
	}
}

func (s *downloading) show(g *Game, file GivenReplay) {
	if errors.Is(file.Err, fs.ErrNotExist) {
		g.browser.linked = nil
		g.goOnline()
		g.startLobby(online.Config{Mode: online.Spectate, Address: g.relayAddress(), MatchID: s.matchID})
		return
	}
	v, err := file.viewer(g)
	if err != nil {
		g.alert(fmt.Sprintf("The match cannot be shown: %v", err))
		return
	}
	g.browser.linked = v
	g.push(v)
}

func (s *downloading) draw(g *Game, c *paint.Canvas) {
	s.Draw(c, &scene.Labels{Message: "Fetching the match"})
	scene.DrawFooter(c, "", g.prompts("", "Cancel"))
}
