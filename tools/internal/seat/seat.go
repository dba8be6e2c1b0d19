// Package seat takes one player through one online match, from connecting to the result, in a
// window or without one.
package seat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

const progressFrames = 10 * fight.FramesPerSecond

// Pilot plays in a person's stead: it returns a controller for that side of a duel.
type Pilot func(d *duel.Duel, side int) func() fight.Input

// Config is everything about one player.
type Config struct {
	// Side is reported if no opponent is ever met. At a relay it is not known before.
	Side int
	Name string
	// Connect makes a direct connection. It is not used if Relay is set.
	Connect func(context.Context) (*netplay.Conn, error)
	Relay   ViaRelay
	// Waiting is shown at first.
	Waiting string
	Caption string

	Roster *roster.Roster
	Choice duel.Choice
	Match  netplay.MatchConfig
	Faults duel.Faults

	// Pilot, if set, plays instead of the controls. With TakenOver set, it gives way at their first
	// touch, and that becomes the caption.
	Pilot     Pilot
	TakenOver string

	// Recording may be nil. The seat closes it.
	Recording *Recording
	// Desyncs is the folder for reports.
	Desyncs string
	Log     func(line string)
}

// Seat is one player's match. It is a client.Source. Its methods belong to one goroutine.
type Seat struct {
	opening
	config Config

	// Set by the opening, and read only after it.
	relay *netplay.Relay
	conn  *netplay.Conn
	match *online.Match

	path              netplay.Path
	pilot             func() fight.Input
	played, withdrawn []client.Effect
}

// Take starts connecting. Call Finish in the end, whatever happens.
func Take(ctx context.Context, config Config) *Seat {
	s := &Seat{config: config}
	s.open(ctx, config.Waiting, s.meet)
	return s
}

func (s *Seat) side() int {
	if s.conn == nil {
		return s.config.Side
	}
	return int(s.conn.Player()) + 1
}

// Update advances the match, if it has begun.
func (s *Seat) Update(controls func() fight.Input) {
	if !s.opened() {
		return
	}
	before := s.match.Frame()
	s.match.Update(func() fight.Input { return s.read(controls) })
	if path := s.conn.Stats().Path; path != s.path && !s.match.Done() {
		if s.path = path; s.relay != nil {
			s.config.Log("path: " + string(path))
		}
	}
	if frame := s.match.Frame(); frame/progressFrames > before/progressFrames {
		state := &s.match.Duel.State
		s.config.Log(fmt.Sprintf("frame %d: round %d, health %d to %d, %d rollbacks",
			frame, state.Round, state.Fighters[0].Health, state.Fighters[1].Health, s.match.Stats().Rollbacks))
	}

	s.played, s.withdrawn = s.played[:0], s.withdrawn[:0]
	s.match.Duel.Effects.Flush(CollectEffects(&s.played, s.match.Duel, s.match.Frame()), CollectEffects(&s.withdrawn, s.match.Duel, s.match.Frame()))
}

func (s *Seat) read(controls func() fight.Input) fight.Input {
	held := controls()
	if held != 0 && s.config.TakenOver != "" {
		s.pilot, s.config.Caption = nil, s.config.TakenOver
	}
	if s.pilot != nil {
		return s.pilot()
	}
	return held
}

// RunHeadless plays in real time until the match or ctx ends.
func (s *Seat) RunHeadless(ctx context.Context) {
	<-s.ready
	for s.opened() && !s.match.Done() && ctx.Err() == nil {
		time.Sleep(time.Until(s.match.Next()))
		s.Update(func() fight.Input { return 0 })
	}
}

// Finish leaves the match if it still runs, closes everything, and returns the result. The error
// says why the match did not finish, or was not recorded.
func (s *Seat) Finish() (Result, error) {
	result, err := s.abandon()
	if err == nil {
		result, err = s.finishMatch()
	}
	result.Side, result.Path = s.side(), string(s.path)
	switch {
	case s.relay != nil:
		err = errors.Join(err, s.relay.Close())
		result.countTraffic(s.relay.Stats())
	case s.conn != nil:
		err = errors.Join(err, s.conn.Close())
		result.countTraffic(s.conn.Stats())
	}
	return result.close(s.config.Recording, err)
}

func (s *Seat) finishMatch() (Result, error) {
	stopped := !s.match.Done()
	unsaved := s.match.Finish()
	result := NewResult(s.side(), s.match.Result(), s.match.Stats(), s.match.PeerStats())
	result.MatchID, result.Hits, result.DesyncReport = s.match.ID(), s.match.Duel.State.Hits(), s.match.Report()
	result.OpponentKey = fmt.Sprintf("%x", s.conn.Opponent().PublicKey)
	if verdict, judged := s.match.Verdict(); judged {
		result.setVerdict(verdict)
	}

	err := s.match.Trouble()
	if err != nil && stopped {
		err = ErrStopped
	}
	return result, errors.Join(err, unsaved)
}
