package menu

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/lobby"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/rollback"
)

// contest is the screen of an online match. Unlike a local one it goes on under any menu.
type contest struct {
	spectacle
	hall *hall
	// One of these is set.
	match     *lobby.Match
	broadcast *lobby.Broadcast

	player controls.Player
	graph  scene.NetGraph
	// pads are those that have been plugged in during the match.
	pads []*controls.Device
}

func newContest(g *Game, h *hall) *contest {
	if b := h.Broadcast; h.Purpose == lobby.Spectate {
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
	if k.broadcast.Buffering() {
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
		{label: "Forfeit", hint: "You lose the match, and go back to the lobby.", choose: func() {
			g.question("forfeiting", "Give up this match?", item{label: "Play on", choose: func() { g.pop(); g.pop() }}, item{label: "Forfeit", choose: k.match.Leave})
		}},
	}
}

func (k *contest) results(g *Game) screen {
	h, hint := k.hall, ""
	if m := k.match; m != nil {
		if m.Unsaved != nil {
			g.alert(lobby.Sentence(m.Unsaved))
		} else {
			hint = "Saved as the replay " + filepath.Base(m.Replay)
		}
	}
	outcome, note := k.outcome()
	g.config.Log(fmt.Sprintf("result: %s. %s", outcome.Headline, note))
	report := &scene.Report{Note: note, Readings: k.readings()}
	// The relay's score comes a moment after the match's end, and goes when either player does.
	score := &outcome.Figures[len(outcome.Figures)-1]
	items := func(g *Game) []item {
		if seats := h.room.Seats; h.Opposed() || score.One == "" {
			score.One, score.Two = strconv.Itoa(seats[0].Wins), strconv.Itoa(seats[1].Wins)
		}
		return k.exits(g, cmp.Or(h.lately(), hint))
	}
	return &list{title: "online results", leave: controls.Back, deaf: mashFrames, items: items,
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) {
			g.gallery.DrawResults(c, k.duel.Data, outcome, rows)
			scene.DrawReport(c, report)
		},
	}
}

func (k *contest) exits(g *Game, hint string) []item {
	h := k.hall
	toLobby, leave := item{label: "Lobby", hint: hint, choose: g.pop}, item{label: "Leave", hint: hint, choose: g.exitHall}
	if k.match == nil {
		return []item{toLobby, leave}
	}
	rematch := item{label: "Rematch", hint: hint, choose: func() { g.pop(); h.SetReady(true) }}
	switch {
	case !h.Opposed() || h.Phase == lobby.Ended:
		rematch.hint, rematch.choose = "Your opponent has left.", g.pop
	case h.room.Seats[1-h.room.Player].Ready:
		rematch.hint = "Your opponent wants a rematch."
	}
	if h.Purpose == lobby.Queue {
		return []item{rematch, {label: "Next opponent", hint: hint, choose: func() { g.pop(); h.Search() }}, toLobby, leave}
	}
	return []item{rematch, toLobby, leave}
}

// outcome comes with a note if the match did not simply finish.
func (k *contest) outcome() (outcome *scene.Outcome, note string) {
	var result rollback.Result
	var err error
	if k.match == nil {
		result, err = k.broadcast.Result(), k.broadcast.Err()
	} else {
		result, err = k.match.Result(), k.match.Err()
	}
	outcome = k.tally(int(result.Winner)+1, scene.Figure{Name: "Score"})
	against := "against " + cmp.Or(k.labels.Names[k.labels.Side%2], "no name")
	switch {
	case outcome.Side == 0 && result.Outcome != rollback.OutcomeFinished:
		outcome.Headline = "NO RESULT"
	case outcome.Side == 0 || k.match == nil:
	case outcome.Side == k.labels.Side:
		outcome.Headline, outcome.Winner = "YOU WIN", against
	default:
		outcome.Headline, outcome.Winner = "YOU LOSE", against
	}
	if err != nil {
		note = lobby.Sentence(err)
	} else if result.Outcome != rollback.OutcomeFinished {
		note = k.labels.Message
	}
	return outcome, note
}

func (k *contest) readings() []scene.Reading {
	m := k.match
	if m == nil {
		return nil
	}
	stats, peer := m.Stats(), m.PeerStats()
	depth := float64(stats.RollbackFrames) / float64(max(stats.Rollbacks, 1))
	stalled := 100 * float64(stats.StalledFrames) / float64(max(int(m.Frame())+stats.StalledFrames, 1))
	readings := append(linkReadings(peer.RoundTrip, peer.Jitter, m.Link.Path),
		scene.Reading{Name: "Input delay", Value: frameCount(stats.Delay)},
		scene.Reading{Name: "Mean rollback", Value: fmt.Sprintf("%.1f frames", depth), Grade: grade(depth, 3, 5)},
		scene.Reading{Name: "Time stalled", Value: fmt.Sprintf("%.1f%%", stalled), Grade: grade(stalled, 0.5, 3)},
		scene.Reading{Name: "Packets lost", Value: fmt.Sprintf("%.1f%%", 100*m.Link.Loss), Grade: grade(100*m.Link.Loss, 5, 15)},
	)
	worst := slices.MaxFunc(readings, func(a, b scene.Reading) int { return a.Grade - b.Grade }).Grade
	return append([]scene.Reading{{Name: "Connection", Value: [...]string{1: "good", "fair", "poor"}[worst], Grade: worst}}, readings...)
}
