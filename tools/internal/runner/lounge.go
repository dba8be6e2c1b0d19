package runner

import (
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/online"
)

// resultTime is how long a match that is not the last stays in the window.
const resultTime = 3 * time.Second

// waiting reports that the player has no match to show, as between two in a lounge.
func (p *Player) waiting() bool {
	if p.match == nil {
		return true
	}
	stillIn := p.flow.Phase != online.Playing && (p.flow.Phase != online.Ended || p.Failed())
	return stillIn && time.Since(p.playedAt) > resultTime
}

// watchOthers plays the lounge's match for a window to show.
func (p *Player) watchOthers() {
	p.played, p.withdrawn = p.played[:0], p.withdrawn[:0]
	if b := p.flow.Watching; b != nil && !p.headless {
		b.Update(b.Duel.Game)
		b.Duel.Effects.Flush(CollectEffects(&p.played, b.Duel, b.Frame()), nil)
	}
}

func (p *Player) watchingView() client.View {
	b := p.flow.Watching
	return client.View{Match: b.Duel.Data, State: &b.Duel.State, Side: 1, Names: [2]string(b.Header.Players), Caption: p.flow.Status(), Played: p.played}
}

// cutShort says why a player who has had a match is leaving before the last that was asked for. Call it before the flow is closed.
func (p *Player) cutShort() error {
	switch {
	case p.Failed():
		return p.failure()
	case p.flow.Phase != online.Playing && p.flow.Played < p.flow.Matches:
		return earlyStopError{}
	}
	return nil
}
