package seat

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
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
	view := client.View{Side: s.config.Side, Caption: s.config.Caption}
	switch {
	case s.connecting():
		view.Message = s.config.Waiting
	case s.match == nil:
		view.Message, view.Done = s.err.Error(), true
	default:
		stats, peer := s.match.Stats(), s.match.PeerStats()
		view.Match, view.State = s.duel.Data, &s.duel.State
		view.Names[s.config.Side-1], view.Names[2-s.config.Side] = s.config.Name, s.conn.Opponent().Name
		view.Online, view.Ping, view.Delay, view.Rollback = true, peer.RoundTrip, stats.Delay, stats.LastRollback
		view.Played, view.Withdrawn = s.played, s.withdrawn
		view.Message, view.Done = s.banner(peer), s.match.Done()
	}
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
		return fmt.Sprintf("Waiting for the opponent's connection (%d s)", int(peer.Silence.Seconds()))
	case time.Since(s.repairedAt) < repairShown:
		return "Repaired a desync"
	case peer.Imbalanced:
		return "The two games are not keeping pace, so the rollbacks are uneven"
	}
	return ""
}

// CollectEffects returns a function for rollback.Effects.Flush that adds to a View's list.
func CollectEffects(list *[]client.Effect) func(rollback.Frame, fight.Event) {
	return func(frame rollback.Frame, event fight.Event) {
		*list = append(*list, client.Effect{Frame: int32(frame) + 1, Event: event}) // State.Frame counts the step
	}
}
