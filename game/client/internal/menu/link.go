package menu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/pasted"
)

// followLink opens the link that the game was started with, if any.
func (g *Game) followLink() {
	place := g.config.Link
	if page := g.config.Online.Page; page != nil {
		place.Code = page.Room
	}
	if b := g.config.Browser; b != nil && place.Code == "" {
		place = online.Place{Code: b.Watch, MatchID: b.Match, Watch: true}
	}
	mode := online.Room
	if place.Watch {
		mode = online.Spectate
	}
	if place.Code != "" {
		g.goOnline()
	}
	if place.Code != "" || place.MatchID != "" {
		g.openPlace(mode, place)
	}
}

// openPlace enters a room in that mode, or shows a match. A room's relay becomes the player's, and a match's does not.
func (g *Game) openPlace(mode online.Mode, place online.Place) {
	if g.config.Online.Page != nil {
		place.Relay = ""
	}
	if place.Code == "" {
		g.openMatch(cmp.Or(place.Relay, g.relayAddress()), place.MatchID, "")
		return
	}
	g.settings.Online.Relay = cmp.Or(place.Relay, g.settings.Online.Relay)
	g.openLobby(mode, g.relayAddress(), place.Code)
}

// openMatch is given a password if the player has just been asked for one.
func (g *Game) openMatch(relay, matchID, password string) {
	if err := pasted.CheckMatchID(matchID); err != nil {
		g.alert(online.Sentence(err))
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &downloading{relay: relay, matchID: strings.ToLower(matchID), password: password, cancel: cancel, done: make(chan GivenReplay, 1)}
	config := g.config.Online.Relay
	config.Password = cmp.Or(password, g.knownPassword(relay))
	go func() {
		defer cancel()
		data, err := online.DownloadReplay(ctx, s.relay, s.matchID, config)
		s.done <- GivenReplay{Name: "The match", Data: data, Err: err}
	}()
	if b := g.config.Browser; b != nil {
		b.ShowMatch(matchID)
	}
	g.browser.linked = s
	g.push(s)
}

// downloading is the screen on which a link's match is fetched. With no replay yet, the match is watched live.
type downloading struct {
	scene.Waiting
	relay, matchID, password string
	cancel                   context.CancelFunc
	done                     chan GivenReplay
}

func (*downloading) name() string { return "downloading" }

func (s *downloading) update(g *Game) {
	s.Update(g.elapsed)
	if g.handleBack() {
		s.cancel()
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
		g.startLobby(online.Config{Mode: online.Spectate, Address: s.relay, MatchID: s.matchID, Relay: netplay.RelayConfig{Password: s.password}})
		return
	}
	if errors.Is(file.Err, netplay.ErrPassword) {
		g.askPassword(file.Err, s.password, func(password string) { g.openMatch(s.relay, s.matchID, password) })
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
	s.Draw(c, g.config.Art.Theme, &scene.Labels{Message: "Fetching the match"})
	scene.DrawFooter(c, "", g.prompts("", "Cancel"))
}
