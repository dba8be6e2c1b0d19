package seat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// WatchConfig is everything about one spectator.
type WatchConfig struct {
	Relay ViaRelay
	// Recording may be nil. The spectator closes it.
	Recording *Recording
	Log       func(line string)
}

// Spectator watches one match. It is a client.Source. Its methods belong to one goroutine.
type Spectator struct {
	opening
	config WatchConfig

	// Set by the opening, and read only after it.
	relay     *netplay.Relay
	broadcast *netplay.Broadcast
	duel      *duel.Duel
	game      rollback.Game
	since     time.Time

	writer *replay.Writer
	live   bool
	played []client.Effect
}

// Watch starts connecting. Call Finish in the end, whatever happens.
func Watch(ctx context.Context, config WatchConfig) *Spectator {
	s := &Spectator{config: config}
	s.open(ctx, "Waiting for the match", s.tuneIn)
	return s
}

func (s *Spectator) tuneIn(ctx context.Context) (err error) {
	if s.relay, err = s.config.Relay.Dial(ctx); err != nil {
		return err
	}
	if err := s.config.Relay.Place(ctx, s.relay); err != nil {
		return err
	}
	s.config.Log("watching room " + s.relay.Room().Code)
	if s.broadcast, err = s.relay.Watch(ctx); err != nil {
		return err
	}
	if s.duel, err = duel.FromHeader(s.broadcast.Header); err != nil {
		return fmt.Errorf("the match cannot be watched: %w", err)
	}
	s.duel.Effects, s.game, s.since = duel.NewEffects(), s.duel.Game, time.Now()
	if s.config.Recording != nil {
		s.writer, err = replay.NewWriter(s.config.Recording, s.broadcast.Header)
		s.game = &recordedGame{Game: s.game, writer: s.writer}
	}
	return err
}

// recordedGame records each step of a game that never rolls back.
type recordedGame struct {
	rollback.Game
	writer   *replay.Writer
	snapshot []byte
}

func (g *recordedGame) Step(tick *rollback.Tick) {
	g.Game.Step(tick)
	g.snapshot = g.Save(g.snapshot[:0])
	g.writer.Record(tick.Frame, tick.Inputs, rollback.Checksum(g.snapshot))
}

// Update advances the match, if it has begun.
func (s *Spectator) Update(func() fight.Input) {
	if !s.opened() {
		return
	}
	s.broadcast.Update(s.game)
	if !s.live && !s.broadcast.Buffering() {
		s.live = true
		s.config.Log(fmt.Sprintf("live at frame %d", s.broadcast.Frame()))
	}
	s.played = s.played[:0]
	s.duel.Effects.Flush(CollectEffects(&s.played, s.duel, s.broadcast.Frame()), nil)
}

// View is what to draw.
func (s *Spectator) View() client.View {
	if !s.opened() {
		return s.openingView()
	}
	view := client.View{
		Match: s.duel.Data, State: &s.duel.State, Side: 1, Names: [2]string(s.broadcast.Header.Players),
		Caption: "Spectating", Played: s.played, Done: s.broadcast.Done(),
	}
	switch {
	case s.broadcast.Err() != nil:
		view.Message = s.broadcast.Err().Error()
	case view.Done:
		view.Message = "The end: " + DescribeWinner(int(s.broadcast.Result().Winner)+1)
	case s.broadcast.Buffering():
		view.Message = "Waiting for the players"
	}
	return view
}

// RunHeadless watches in real time until the match or ctx ends.
func (s *Spectator) RunHeadless(ctx context.Context) {
	<-s.ready
	for s.opened() && !s.broadcast.Done() && ctx.Err() == nil {
		s.Update(nil)
		time.Sleep(time.Until(s.broadcast.Next()))
	}
}

// Finish closes everything and returns the result, whose side is 0.
func (s *Spectator) Finish() (Result, error) {
	result, err := s.abandon()
	if err == nil {
		end := s.broadcast.Result()
		if err = s.broadcast.Err(); !s.broadcast.Done() {
			err, end.Frames, end.Checksum = ErrStopped, s.broadcast.Frame(), rollback.Checksum(s.game.Save(nil))
		}
		if s.writer != nil {
			err = errors.Join(err, s.writer.Finish(end))
		}
		if !s.broadcast.Done() {
			end.Outcome = rollback.OutcomeDisconnected
		}
		result = NewResult(0, end, rollback.Stats{Elapsed: time.Since(s.since)}, rollback.PeerStats{RoundTrip: s.relay.Stats().RoundTrip})
		result.MatchID, result.Hits = s.broadcast.Header.MatchID, s.duel.State.Hits()
	}
	if s.relay != nil {
		result.Path = string(s.relay.Stats().Path)
		err = errors.Join(err, s.relay.Close())
		result.countTraffic(s.relay.Stats())
	}
	return result.close(s.config.Recording, err)
}
