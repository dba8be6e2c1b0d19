package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Spectator is a Runner that watches a match.
type Spectator struct {
	base
	broadcast *online.Broadcast // nil until the match starts
	game      rollback.Game
	startedAt time.Time
	writer    *replay.Writer
	writerErr error
	// live is set once the spectator has caught up with the players.
	live   bool
	played []client.Effect
}

// Watch starts connecting. The replay file may be nil. Call Finish in the end, whatever happens.
func Watch(config online.Config, replayFile *profile.ReplayFile) *Spectator {
	config.Mode = online.Spectate
	return &Spectator{base: newBase(config, replayFile)}
}

func (s *Spectator) start() {
	s.broadcast = s.flow.Broadcast
	s.game = s.broadcast.Duel.Game
	s.startedAt = time.Now()
	if s.replayFile == nil {
		return
	}
	s.writer, s.writerErr = replay.NewWriter(s.replayFile, s.broadcast.Header)
	if s.writerErr == nil {
		s.game = &recordedGame{Game: s.game, writer: s.writer}
	}
}

// recordedGame records each step of a game that never rolls back.
type recordedGame struct {
	rollback.Game
	writer *replay.Writer
}

func (g *recordedGame) Step(tick *rollback.Tick) {
	g.Game.Step(tick)
	g.writer.Record(tick.Frame, tick.Inputs, rollback.StateChecksum(g.Game))
}

// Update implements client.Source.
func (s *Spectator) Update(func() fight.Input) {
	before := s.flow.Phase
	s.flow.Update()
	if before == online.Connecting && s.flow.Phase == online.Waiting {
		if s.flow.MatchID != "" {
			s.flow.Log("watching match " + s.flow.MatchID)
		} else {
			s.flow.Log("watching room " + s.flow.Room().Code)
		}
	}
	if s.flow.Broadcast == nil {
		return
	}
	if s.broadcast == nil {
		s.start()
	}
	b := s.broadcast
	b.Update(s.game)
	if !s.live && !b.Buffering() {
		s.live = true
		s.flow.Log(fmt.Sprintf("live at frame %d", b.Frame()))
	}
	s.played = s.played[:0]
	b.Duel.Effects.Flush(CollectEffects(&s.played, b.Duel, b.Frame()), nil)
}

// View implements client.Source.
func (s *Spectator) View() client.View {
	b := s.broadcast
	if b == nil {
		return s.waitingView()
	}
	view := client.View{
		Match: b.Duel.Data, State: &b.Duel.State, Side: 1, Names: [2]string(b.Header.Players),
		Caption: "Spectating", Played: s.played, Done: b.Done(),
	}
	switch {
	case b.Err() != nil:
		view.Message = b.Err().Error()
	case view.Done:
		view.Message = "The end: " + DescribeWinner(int(b.Result().Winner)+1)
	case b.Buffering():
		view.Message = "Waiting for the players"
	}
	return view
}

// RunHeadless implements Runner.
func (s *Spectator) RunHeadless(ctx context.Context) {
	for s.flow.Phase != online.Ended && s.writerErr == nil && ctx.Err() == nil {
		if s.broadcast == nil {
			s.flow.Wait(ctx, statusInterval)
		} else {
			time.Sleep(time.Until(s.broadcast.Next()))
		}
		s.Update(nil)
	}
}

// Finish implements Runner. The result's side is 0.
func (s *Spectator) Finish() (Result, error) {
	link, _ := s.flow.RelayLink()
	result, err := s.finish(func() (Result, error) { return s.matchResult(link.RoundTrip) })
	result.Path = string(link.Path)
	return result, err
}

func (s *Spectator) matchResult(roundTrip time.Duration) (Result, error) {
	if s.broadcast == nil { // the match began while the flow was closing
		s.start()
	}
	b := s.broadcast
	end := b.Result()
	err := b.Err()
	if !b.Done() {
		err = ErrStopped
		end.Frames = b.Frame()
		end.Checksum = rollback.StateChecksum(s.game)
	}
	if s.writerErr != nil {
		err = s.writerErr
	} else if s.writer != nil {
		err = errors.Join(err, s.writer.Finish(end))
	}
	if !b.Done() {
		end.Outcome = rollback.OutcomeDisconnected
	}
	result := NewResult(0, end, rollback.Stats{Elapsed: time.Since(s.startedAt)}, rollback.PeerStats{RoundTrip: roundTrip})
	result.MatchID = b.Header.MatchID
	result.Hits = b.Duel.State.Hits()
	return result, err
}
