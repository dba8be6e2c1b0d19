package seat

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/game/online"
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
	choices, err := s.awaitOpponent(ctx, online.Direct(s.conn, s.config.Name))
	if err != nil {
		return err
	}
	return s.play(ctx, choices)
}

func (s *Seat) meetAtRelay(ctx context.Context) (err error) {
	if s.relay, err = s.config.Relay.Dial(ctx); err != nil {
		return err
	}
	if _, ok := s.relay.Unfinished(); ok {
		s.announce("Rejoining your match")
		if s.match, err = online.Rejoin(ctx, s.relay, s.matchConfig()); err != nil {
			return err
		}
		s.started()
		return nil
	}

	if err := s.config.Relay.Place(ctx, s.relay); err != nil {
		return err
	}
	for {
		choices, err := s.awaitOpponent(ctx, s.relay)
		if err == nil {
			err = s.play(ctx, choices)
		}
		// An opponent who leaves before the start makes way for another.
		if !errors.Is(err, netplay.ErrDisconnected) || s.relay.Err() != nil {
			return err
		}
	}
}

func (s *Seat) awaitOpponent(ctx context.Context, venue online.Venue) (choices [2][]byte, err error) {
	if err := venue.Choose(s.config.Choice.Encode(), true); err != nil {
		return choices, err
	}
	met := make(chan struct{})
	go func() {
		defer close(met)
		var conn *netplay.Conn
		if conn, choices, err = venue.Await(ctx); conn != nil {
			s.conn = conn
		}
	}()
	for {
		s.announce(online.DescribeWait(venue.Room()))
		select {
		case <-met:
			return choices, err
		case <-time.After(noticeSpacing):
		}
	}
}

// announce shows and logs what is being waited for, if it is news.
func (s *Seat) announce(text string) {
	if previous := s.waiting.Swap(&text); *previous != text {
		s.config.Log(text)
	}
}

func (s *Seat) play(ctx context.Context, choices [2][]byte) (err error) {
	if s.match, err = online.Play(ctx, s.conn, s.config.Roster, choices, s.matchConfig()); err == nil {
		s.started()
	}
	return err
}

func (s *Seat) matchConfig() online.Config {
	config := online.Config{MatchConfig: s.config.Match, Desyncs: s.config.Desyncs, Log: s.config.Log}
	if s.config.Recording != nil {
		config.Replay = s.config.Recording
	}
	return config
}

func (s *Seat) started() {
	s.conn, s.match.Duel.Faults = s.match.Conn, s.config.Faults
	if s.config.Pilot != nil {
		s.pilot = s.config.Pilot(s.match.Duel, s.side())
	}
}
