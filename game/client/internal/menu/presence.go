package menu

import (
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
)

// reconnectTime is how long the online menu leaves a relay that does not answer.
const reconnectTime = 15 * time.Second

// presence is the connection that the online menu keeps while there is no lobby, to see who else is at the relay.
type presence struct {
	// menu is the online menu's screen.
	menu screen
	// flow is nil unless that menu is open. It may have Ended, endedFor ago.
	flow     *online.Flow
	endedFor time.Duration
	// address and name are those that the flow was started with.
	address, name string
	// password is one that the player has just written, for the next flow.
	password string
}

// followPresence keeps the connection for just as long as the online menu has no lobby above it.
func (g *Game) followPresence() {
	p := &g.presence
	wanted := g.lobby == nil && len(g.screens) >= onlineDepth && g.screens[onlineDepth-1] == p.menu && g.relayAddress() != ""
	if !wanted || p.address != g.relayAddress() || p.name != g.playerName() || p.endedFor > reconnectTime {
		g.closePresence()
	}
	if !wanted {
		return
	}
	if p.flow == nil {
		p.address, p.name = g.relayAddress(), g.playerName()
		p.flow = online.Start(g.flowConfig(online.Config{Mode: online.Browse, Address: p.address, Relay: netplay.RelayConfig{Password: p.password}}))
		p.password = ""
	}
	p.flow.Update()
	// A relay that has refused us is not asked again: it may have given our place to this player's other machine.
	if p.flow.Phase == online.Ended && !errors.Is(p.flow.Err, netplay.ErrRefused) {
		p.endedFor += g.elapsed
	}
}

func (g *Game) closePresence() {
	if p := &g.presence; p.flow != nil {
		g.closeFlow(p.flow)
		p.flow, p.endedFor = nil, 0
	}
}

// retryPresence connects again after a failure, and first asks for any password that is lacking.
func (g *Game) retryPresence() {
	switch f := g.presence.flow; {
	case f == nil || f.Phase != online.Ended:
	case errors.Is(f.Err, netplay.ErrPassword):
		g.askPassword(f.Err, f.Relay.Password, func(password string) {
			g.closePresence()
			g.presence.password = password
		})
	default:
		g.closePresence()
	}
}

// flow is the lobby's or the online menu's, or nil.
func (g *Game) flow() *online.Flow {
	if g.lobby != nil {
		return g.lobby.Flow
	}
	return g.presence.flow
}

func (g *Game) overview() (overview netplay.Overview, known bool) {
	if g.presence.flow == nil {
		return overview, false
	}
	return g.presence.flow.Overview()
}

// presenceProblem says why the relay tells us nothing, if that is known.
func (g *Game) presenceProblem() string {
	switch f := g.flow(); {
	case f == nil:
	case f.Phase == online.Ended:
		return online.Sentence(f.Err)
	case f.Guest:
		return "Another window is using your profile, so your friends are shown there."
	}
	return ""
}

// pageWithCounts paints a page of the online menu.
func pageWithCounts(title string) func(*Game, *paint.Canvas, *scene.List) {
	return func(g *Game, c *paint.Canvas, rows *scene.List) {
		g.renderer.DrawPage(c, title, rows)
		if overview, known := g.overview(); known {
			scene.DrawCounts(c, []scene.Metric{
				{Name: "Online", Value: fmt.Sprint(overview.Online)},
				{Name: "Playing", Value: fmt.Sprint(overview.Playing)},
				{Name: "Queueing", Value: fmt.Sprint(overview.Queued)},
			})
		}
	}
}

// counted is a row's value, which is left out for none.
func counted(count int, what string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", count, what)
}
