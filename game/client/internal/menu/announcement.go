package menu

import (
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
)

const announcementTime = 12 * time.Second

// relayAnnouncement is the operator's latest. It outlasts a connection, so that each is shown once.
type relayAnnouncement struct {
	text     string
	shownFor time.Duration
	showing  bool
}

// followAnnouncement holds one back while it would cover a player's health bar.
func (g *Game) followAnnouncement() {
	a, f := &g.announcement, g.flow()
	a.showing = false
	if f == nil || f.Announcement() == "" {
		return
	}
	if text := f.Announcement(); text != a.text {
		*a = relayAnnouncement{text: text}
	}
	fighting := f.Phase == online.Playing && f.Mode != online.Spectate
	a.showing = !fighting && a.shownFor < announcementTime
	if a.showing {
		a.shownFor += g.elapsed
	}
}

func (a *relayAnnouncement) draw(c *paint.Canvas) {
	if a.showing {
		scene.DrawRelayAnnouncement(c, a.text)
	}
}
