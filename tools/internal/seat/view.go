package seat

import (
	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

// View is what to draw.
func (s *Seat) View() client.View {
	if !s.opened() {
		return s.openingView()
	}
	stats, peer := s.match.Stats(), s.match.PeerStats()
	view := client.View{
		Match: s.match.Duel.Data, State: &s.match.Duel.State, Side: s.side(), Caption: s.config.Caption,
		Online: true, Ping: peer.RoundTrip, Delay: stats.Delay, Rollback: stats.LastRollback,
		Rollbacks: stats.Rollbacks, Stalls: stats.StalledFrames,
		Played: s.played, Withdrawn: s.withdrawn, Message: s.match.Banner(), Done: s.match.Done(),
	}
	view.Names[s.side()-1], view.Names[2-s.side()] = s.config.Name, s.conn.Opponent().Name
	return view
}

// CollectEffects returns a function for rollback.Effects.Flush that adds to a View's list. The duel
// has been through that many frames; its own count starts again with each fight of an endless one.
func CollectEffects(list *[]client.Effect, d *duel.Duel, frames rollback.Frame) func(rollback.Frame, fight.Event) {
	return func(frame rollback.Frame, event fight.Event) {
		*list = append(*list, client.Effect{Frame: d.State.Frame - int32(frames-1-frame), Event: event})
	}
}
