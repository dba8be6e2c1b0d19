package menu

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/online"
)

const hiddenTabWarningTime = 5 * time.Second

// onlineMatchScreen is the screen of an online match. Unlike a local one it goes on under any menu.
type onlineMatchScreen struct {
	duelView
	lobby *lobbyScreen
	// One of these is set.
	match     *online.Match
	broadcast *online.Broadcast

	player controls.Player
	graph  scene.NetGraph
	// pads are those that have been plugged in during the match.
	pads      []*controls.Device
	forfeited bool
	// scoreBefore is the room's as the match began.
	scoreBefore [2]int
	// set numbers the lounge's set that the match is of.
	set int
	// warningLeft is how much longer the warning about a hidden tab is shown.
	warningLeft time.Duration
}

func newOnlineMatchScreen(g *Game, l *lobbyScreen) *onlineMatchScreen {
	if l.Mode == online.Spectate {
		return newWatchingScreen(g, l, l.Broadcast)
	}
	s := &onlineMatchScreen{duelView: newDuelView(g, l.Match.Duel, l.Match.Names), lobby: l, match: l.Match, scoreBefore: l.score, set: l.lounge.sets}
	s.labels.Side = int(s.match.Conn.Player()) + 1
	s.labels.Online = true
	s.player.Resume()
	return s
}

func newWatchingScreen(g *Game, l *lobbyScreen, b *online.Broadcast) *onlineMatchScreen {
	return &onlineMatchScreen{duelView: newDuelView(g, b.Duel, [2]string(b.Header.Players)), lobby: l, broadcast: b, scoreBefore: l.score}
}

func (s *onlineMatchScreen) name() string {
	if s.match == nil {
		return "watching"
	}
	return "online fight"
}

func (s *onlineMatchScreen) advance(g *Game) {
	if s.match == nil {
		s.advanceBroadcast(g)
		return
	}
	switch {
	case g.top() != screen(s) || len(g.alerts) > 0:
		s.player.Resume()
	case g.controlsStale:
		s.player.Sample(nil)
	case !g.undrawn: // the devices' last presses have been sampled already
		s.player.Sample(g.withTouchPad(g.hub.Devices))
	}
	s.match.Update(s.player.Read)
	s.present(g, s.match.Frame(), g.elapsed)
	stats := s.match.Stats()
	peer := s.match.PeerStats()
	s.labels.Ping = peer.RoundTrip
	s.labels.Delay = stats.Delay
	s.labels.Rollback = stats.LastRollback
	s.labels.Message = s.match.Banner()
	s.labels.Caption = cmp.Or(s.unplugged(g), s.hiddenTabWarning(g))
	s.graph.Add(scene.NetSample{Ping: peer.RoundTrip, Depth: stats.LastRollback, Rollbacks: stats.Rollbacks, Stalls: stats.StalledFrames}, g.elapsed)
}

// hiddenTabWarning is for a player who comes back to a tab in which the match went on.
func (s *onlineMatchScreen) hiddenTabWarning(g *Game) string {
	s.warningLeft = max(s.warningLeft-g.elapsed, 0)
	if g.warnsInTitle {
		s.warningLeft = hiddenTabWarningTime
	}
	if s.warningLeft == 0 {
		return ""
	}
	return "Keep this tab in view. A browser slows a hidden one, which can forfeit the match."
}

// unplugged names a pad that has gone, since the match cannot pause for it.
func (s *onlineMatchScreen) unplugged(g *Game) (caption string) {
	for _, d := range g.hub.Devices {
		switch seen := slices.Contains(s.pads, d); {
		case d.Plugged && !seen:
			s.pads = append(s.pads, d)
		case !d.Plugged && seen && d == g.lastDevice:
			caption = d.Name + " is unplugged. The match goes on, and any device plays for you."
		}
	}
	return caption
}

func (s *onlineMatchScreen) advanceBroadcast(g *Game) {
	s.broadcast.Update(s.duel.Game)
	s.present(g, s.broadcast.Frame(), g.elapsed)
	s.labels.Caption = cmp.Or(s.lobby.recentChat(), "Spectating")
	s.labels.Message = ""
	if s.lobby.Reconnecting() {
		s.labels.Message = "Reconnecting to the relay"
	} else if progress, catchingUp := s.broadcast.CatchingUp(); catchingUp {
		s.labels.Message = fmt.Sprintf("Catching up with the match: %.0f%%", 100*progress)
	} else if s.broadcast.Buffering() {
		s.labels.Message = "Waiting for the players"
	}
}

func (s *onlineMatchScreen) update(g *Game) {
	if slices.Contains(g.input.JustPressed, controls.Graph) {
		g.showNetGraph = !g.showNetGraph
	}
	// One who only watches has no use for the attack buttons, so Confirm opens the menu too.
	if g.command.Has(controls.PauseMatch) || s.match == nil && g.command.Has(controls.Confirm) {
		g.cue(sound.CueConfirm)
		g.push(s.menu())
	}
}

func (s *onlineMatchScreen) draw(g *Game, c *paint.Canvas) {
	s.picture.Draw(c, &s.labels)
	s.drawGraph(g, c)
	if s.match == nil {
		g.drawMenuButton(c)
	} else {
		g.drawFightControls(c)
		g.drawLegendAtStart(c, s.match.Frame())
	}
}

func (s *onlineMatchScreen) drawGraph(g *Game, c *paint.Canvas) {
	if m := s.match; m != nil && g.showNetGraph {
		s.graph.Draw(c, fmt.Sprintf("%s path, jitter %d ms, loss %.1f%%", m.Link.Path, m.PeerStats().Jitter.Milliseconds(), 100*m.Link.Loss))
	}
}

func (s *onlineMatchScreen) menu() screen {
	return &list{title: "match menu", leave: controls.Back | controls.PauseMatch, ignoreFrames: mashFrames, items: s.items,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			s.picture.Draw(c, &s.labels)
			scene.DrawOverFight(c, rows)
			s.drawGraph(g, c)
		},
	}
}

func (s *onlineMatchScreen) items(g *Game) []item {
	resume := item{label: "Back to the match", hint: "An online match goes on while you are here.", choose: g.pop}
	if s.match == nil && s.lobby.lounge.active {
		return s.lobby.watchItems(g, resume)
	}
	if s.match == nil {
		return []item{resume, s.lobby.chatItem(g), {label: "Leave", choose: g.exitLobby}}
	}
	delay := s.match.Stats().Delay
	return []item{
		resume,
		{label: "Net graph", value: onOrOff(g.showNetGraph), hint: "F3 switches it during the match.", adjust: func(int) { g.showNetGraph = !g.showNetGraph }},
		{label: "Delay", value: frameCount(delay), hint: "More input delay means shorter rollbacks.", adjust: func(step int) {
			_ = s.match.SetDelay(delay + step) // beyond either end it stays as it is
		}},
		{label: "Move list", choose: func() { g.push(&moveListScreen{match: s.duel.Data, side: s.labels.Side - 1}) }},
		{label: "Settings", choose: func() { g.push(newSettings()) }},
		{label: "Forfeit", hint: "At a relay this counts as a loss.", choose: func() {
			g.question("forfeiting", "Give up this match?", item{label: "Play on", choose: func() { g.pop(); g.pop() }}, item{label: "Forfeit", choose: func() {
				s.forfeited = true
				s.match.Leave()
			}})
		}},
	}
}
