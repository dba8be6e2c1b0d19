package seat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/netplay"
)

// noticeSpacing is how often a waiting player's log is brought up to date.
const noticeSpacing = 200 * time.Millisecond

// ViaRelay is how a player finds an opponent at a relay.
type ViaRelay struct {
	Dial func(context.Context) (*netplay.Relay, error)
	// Place enters a room or the queue.
	Place func(context.Context, *netplay.Relay) error
}

func (s *Seat) meet(ctx context.Context) (err error) {
	if s.config.Relay.Dial != nil {
		return s.meetAtRelay(ctx)
	}
	if s.conn, err = s.config.Connect(ctx); err != nil {
		return err
	}
	choices, err := s.conn.Exchange(ctx, s.config.Choice.Encode())
	if err != nil {
		return err
	}
	return s.play(ctx, choices)
}

func (s *Seat) meetAtRelay(ctx context.Context) (err error) {
	if s.relay, err = s.config.Relay.Dial(ctx); err != nil {
		return err
	}
	if header, ok := s.relay.Unfinished(); ok {
		s.announce("Rejoining your match")
		if s.duel, err = duel.FromHeader(header); err != nil {
			return fmt.Errorf("cannot rejoin your match: %w", err)
		}
		if s.conn, s.match, err = s.relay.Rejoin(ctx, s.duel.Game, s.matchConfig()); err != nil {
			return err
		}
		s.started()
		s.config.Log(fmt.Sprintf("rejoined at frame %d", s.match.Frame()))
		return nil
	}

	if err := s.config.Relay.Place(ctx, s.relay); err != nil {
		return err
	}
	for {
		choices, err := s.awaitOpponent(ctx)
		if err == nil {
			err = s.play(ctx, choices)
		}
		// An opponent who leaves before the start makes way for another.
		if !errors.Is(err, netplay.ErrDisconnected) || s.relay.Err() != nil {
			return err
		}
	}
}

func (s *Seat) awaitOpponent(ctx context.Context) (choices [2][]byte, err error) {
	if err := s.relay.Choose(s.config.Choice.Encode(), true); err != nil {
		return choices, err
	}
	met := make(chan struct{})
	go func() {
		defer close(met)
		s.conn, choices, err = s.relay.Await(ctx)
	}()
	for {
		s.announce(describeWait(s.relay.Room()))
		select {
		case <-met:
			return choices, err
		case <-time.After(noticeSpacing):
		}
	}
}

func describeWait(room netplay.Room) string {
	text := "Waiting for an opponent"
	switch {
	case room.Queued:
		text += " in the queue"
	case room.Seats[0].Taken && room.Seats[1].Taken:
		text = "Waiting for your opponent to be ready"
	case room.Code != "":
		text += " in room " + room.Code
	}
	if room.Notice != "" {
		text += ". " + room.Notice
	}
	return text
}

// announce shows and logs what is being waited for, if it is news.
func (s *Seat) announce(text string) {
	if previous := s.waiting.Swap(&text); *previous != text {
		s.config.Log(text)
	}
}

func (s *Seat) play(ctx context.Context, choices [2][]byte) (err error) {
	if s.duel, err = duel.Agree(s.conn, s.config.Roster, choices); err != nil {
		return err
	}
	if s.match, err = s.duel.Play(ctx, s.conn, s.matchConfig()); err == nil {
		s.started()
	}
	return err
}

func (s *Seat) matchConfig() netplay.MatchConfig {
	config := s.config.Match
	config.OnDesync, config.Replay = s.writeReport, &s.replay
	if s.config.Recording != nil {
		config.Replay = io.MultiWriter(&s.replay, s.config.Recording)
	}
	return config
}

func (s *Seat) started() {
	s.duel.Effects, s.duel.Faults = duel.NewEffects(), s.config.Faults
	if s.config.Pilot != nil {
		s.pilot = s.config.Pilot(s.duel, s.side())
	}
	data := s.duel.Data
	s.config.Log(fmt.Sprintf("%s against %s on %s; round trip %v, delay %d", data.Fighters[0].Name, data.Fighters[1].Name,
		data.Stage.Name, s.conn.Stats().RoundTrip.Round(time.Millisecond), s.match.Stats().Delay))
}
