package seat

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

const (
	// silenceShown is longer than the gaps that a lossy link leaves, so the banner does not flicker.
	silenceShown = 500 * time.Millisecond
	repairShown  = 3 * time.Second
)

// View is what to draw.
func (s *Seat) View() client.View {
	if !s.opened() {
		return s.openingView()
	}
	stats, peer := s.match.Stats(), s.match.PeerStats()
	view := client.View{
		Match: s.duel.Data, State: &s.duel.State, Side: s.side(), Caption: s.config.Caption,
		Online: true, Ping: peer.RoundTrip, Delay: stats.Delay, Rollback: stats.LastRollback,
		Played: s.played, Withdrawn: s.withdrawn, Message: s.banner(peer), Done: s.match.Done(),
	}
	view.Names[s.side()-1], view.Names[2-s.side()] = s.config.Name, s.conn.Opponent().Name
	return view
}

func (s *Seat) banner(peer rollback.PeerStats) string {
	switch result := s.match.Result(); {
	case s.match.Err() != nil:
		return s.match.Err().Error()
	case result.Outcome == rollback.OutcomeDesync:
		return "The two games keep disagreeing, so the match has no winner. A report was saved."
	case result.Outcome == rollback.OutcomeFinished && result.Winner == rollback.NoPlayer:
		return "No winner"
	case result.Outcome == rollback.OutcomeFinished && result.Winner == s.conn.Player():
		return "You win"
	case result.Outcome == rollback.OutcomeFinished:
		return "You lose"
	case s.conn.Stats().OpponentAway && peer.Silence > silenceShown/2:
		return "Waiting: the opponent's game is paused or hidden"
	case peer.Silence > silenceShown:
		return fmt.Sprintf("Waiting for the opponent to come back: %d s left", int(s.conn.Stats().Patience.Seconds()))
	case time.Since(s.repairedAt) < repairShown:
		return "Repaired a desync"
	case peer.Imbalanced:
		return "The two games are not keeping pace, so the rollbacks are uneven"
	}
	return ""
}

// CollectEffects returns a function for rollback.Effects.Flush that adds to a View's list. The duel
// has been through that many frames; its own count starts again with each fight of an endless one.
func CollectEffects(list *[]client.Effect, d *duel.Duel, frames rollback.Frame) func(rollback.Frame, fight.Event) {
	return func(frame rollback.Frame, event fight.Event) {
		*list = append(*list, client.Effect{Frame: d.State.Frame - int32(frames-1-frame), Event: event})
	}
}
