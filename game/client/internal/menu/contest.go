package menu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/online"
)

// contest is the screen of an online match. Unlike a local one it goes on under any menu.
type contest struct {
	spectacle
	hall *hall
	// One of these is set.
	match     *online.Match
	broadcast *online.Broadcast

	player controls.Player
	graph  scene.NetGraph
	// pads are those that have been plugged in during the match.
	pads      []*controls.Device
	forfeited bool
}

func newContest(g *Game, h *hall) *contest {
	if b := h.Broadcast; h.Mode == online.Spectate {
		return &contest{spectacle: newSpectacle(g, b.Duel, [2]string(b.Header.Players)), hall: h, broadcast: b}
	}
	k := &contest{spectacle: newSpectacle(g, h.Match.Duel, h.Match.Names), hall: h, match: h.Match}
	k.labels.Side, k.labels.Online = int(k.match.Conn.Player())+1, true
	k.player.Resume()
	return k
}

func (k *contest) name() string {
	if k.match == nil {
		return "watching"
	}
	return "online fight"
}

func (k *contest) advance(g *Game) {
	if k.match == nil {
		k.follow(g)
		return
	}
	if g.top() == screen(k) && len(g.alerts) == 0 {
		k.player.Sample(g.hub.Devices)
	} else {
		k.player.Resume()
	}
	k.match.Update(k.player.Read)
	k.present(g, k.match.Frame(), g.elapsed)
	stats, peer := k.match.Stats(), k.match.PeerStats()
	k.labels.Ping, k.labels.Delay, k.labels.Rollback = peer.RoundTrip, stats.Delay, stats.LastRollback
	k.labels.Message, k.labels.Caption = k.match.Banner(), k.unplugged(g)
	k.graph.Add(scene.NetSample{Ping: peer.RoundTrip, Depth: stats.LastRollback, Rollbacks: stats.Rollbacks, Stalls: stats.StalledFrames}, g.elapsed)
}

// unplugged names a pad that has gone, since the match cannot pause for it.
func (k *contest) unplugged(g *Game) (caption string) {
	for _, d := range g.hub.Devices {
		switch seen := slices.Contains(k.pads, d); {
		case d.Plugged && !seen:
			k.pads = append(k.pads, d)
		case !d.Plugged && seen && d == g.latest:
			caption = d.Name + " is unplugged. The match goes on, and any device plays for you."
		}
	}
	return caption
}

func (k *contest) follow(g *Game) {
	k.broadcast.Update(k.duel.Game)
	k.present(g, k.broadcast.Frame(), g.elapsed)
	k.labels.Caption, k.labels.Message = cmp.Or(k.hall.lately(), "Spectating"), ""
	if k.hall.Reconnecting() {
		k.labels.Message = "Reconnecting to the relay"
	} else if k.broadcast.Buffering() {
		k.labels.Message = "Waiting for the players"
	}
}

func (k *contest) update(g *Game) {
	if slices.Contains(g.now.Struck, controls.Graph) {
		g.graphed = !g.graphed
	}
	if g.command.Has(controls.Halt) {
		g.cue(sound.CueConfirm)
		g.push(k.menu())
	}
}

func (k *contest) draw(g *Game, c *paint.Canvas) {
	k.picture.Draw(c, &k.labels)
	k.drawGraph(g, c)
}

func (k *contest) drawGraph(g *Game, c *paint.Canvas) {
	if m := k.match; m != nil && g.graphed {
		k.graph.Draw(c, fmt.Sprintf("%s path, jitter %d ms, loss %.1f%%", m.Link.Path, m.PeerStats().Jitter.Milliseconds(), 100*m.Link.Loss))
	}
}

func (k *contest) menu() screen {
	return &list{title: "match menu", leave: controls.Back | controls.Halt, deaf: mashFrames, items: k.items,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			k.picture.Draw(c, &k.labels)
			scene.DrawOverFight(c, rows)
			k.drawGraph(g, c)
		},
	}
}

func (k *contest) items(g *Game) []item {
	resume := item{label: "Back to the match", hint: "An online match goes on while you are here.", choose: g.pop}
	if k.match == nil {
		return []item{resume, k.hall.chatItem(g), {label: "Leave", choose: g.exitHall}}
	}
	delay := k.match.Stats().Delay
	return []item{
		resume,
		{label: "Net graph", value: onOrOff(g.graphed), hint: "F3 switches it during the match.", turn: func(int) { g.graphed = !g.graphed }},
		{label: "Delay", value: frameCount(delay), hint: "More input delay means shorter rollbacks.", turn: func(step int) {
			_ = k.match.SetDelay(delay + step) // beyond either end it stays as it is
		}},
		{label: "Move list", choose: func() { g.push(&moves{match: k.duel.Data, side: k.labels.Side - 1}) }},
		{label: "Settings", choose: func() { g.push(newSettings()) }},
		{label: "Forfeit", hint: "At a relay this counts as a loss.", choose: func() {
			g.question("forfeiting", "Give up this match?", item{label: "Play on", choose: func() { g.pop(); g.pop() }}, item{label: "Forfeit", choose: func() {
				k.forfeited = true
				k.match.Leave()
			}})
		}},
	}
}
