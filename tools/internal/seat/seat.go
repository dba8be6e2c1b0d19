// Package seat takes one player through one online match, from connecting to the result, in a
// window or without one.
package seat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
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
	duel  *duel.Duel
	match *netplay.Match

	path              netplay.Path
	pilot             func() fight.Input
	replay            bytes.Buffer // to put beside a desync report
	report            string
	repairedAt        time.Time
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
	for _, event := range s.match.Update(func() rollback.Input { return duel.Input(s.read(controls)) }) {
		switch event.Kind {
		case rollback.Interrupted:
			s.config.Log(fmt.Sprintf("the opponent has gone quiet; waiting up to %v", s.conn.Stats().Patience.Round(time.Second)))
		case rollback.Resumed:
			s.config.Log("the opponent is back")
		case rollback.Desynced:
			s.repairedAt = time.Now()
		}
	}
	if path := s.conn.Stats().Path; path != s.path && !s.match.Done() {
		if s.path = path; s.relay != nil {
			s.config.Log("path: " + string(path))
		}
	}
	if frame := s.match.Frame(); frame/progressFrames > before/progressFrames {
		state := &s.duel.State
		s.config.Log(fmt.Sprintf("frame %d: round %d, health %d to %d, %d rollbacks",
			frame, state.Round, state.Fighters[0].Health, state.Fighters[1].Health, s.match.Stats().Rollbacks))
	}

	s.played, s.withdrawn = s.played[:0], s.withdrawn[:0]
	s.duel.Effects.Flush(CollectEffects(&s.played, s.duel, s.match.Frame()), CollectEffects(&s.withdrawn, s.duel, s.match.Frame()))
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

func (s *Seat) desyncPath(suffix string) string {
	return filepath.Join(s.config.Desyncs, fmt.Sprintf("%s-side%d%s", s.match.ID(), s.side(), suffix))
}

// writeReport puts the replay so far beside the report, in case the process never gets to Finish.
func (s *Seat) writeReport(report netplay.DesyncReport) {
	path, replayPath := s.desyncPath(fmt.Sprintf("-%d.txt", report.Number)), s.desyncPath(ReplayExtension)
	text := fmt.Sprintf("%v\nThe match's replay is %s, beside this file.\n", report, filepath.Base(replayPath))
	err := os.MkdirAll(s.config.Desyncs, 0o700)
	if err == nil {
		err = errors.Join(os.WriteFile(path, []byte(text), 0o644), os.WriteFile(replayPath, s.replay.Bytes(), 0o644))
	}
	if err != nil {
		s.config.Log(fmt.Sprintf("cannot write the desync report: %v\n%v", err, report))
		return
	}
	s.config.Log(fmt.Sprintf("desync after frame %d; report: %s", report.Frame, path))
	if s.report == "" {
		s.report = path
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
	s.match.Leave()
	result := NewResult(s.side(), s.match.Result(), s.match.Stats(), s.match.PeerStats())
	result.MatchID, result.Hits, result.DesyncReport = s.match.ID(), s.duel.State.Hits(), s.report
	result.OpponentKey = fmt.Sprintf("%x", s.conn.Opponent().PublicKey)

	err := s.match.Err()
	if err != nil && stopped {
		err = ErrStopped
	}
	if s.match.Result().Outcome == rollback.OutcomeDesync {
		err = fmt.Errorf("the two sides' states differed three times, so the match has no winner; see the reports in %s", s.config.Desyncs)
	}
	if replayErr := s.match.ReplayErr(); replayErr != nil {
		err = errors.Join(err, fmt.Errorf("the replay is incomplete: %w", replayErr))
	}
	if s.report != "" {
		err = errors.Join(err, os.WriteFile(s.desyncPath(ReplayExtension), s.replay.Bytes(), 0o644))
	}
	return result, err
}
