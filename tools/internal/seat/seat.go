// Package seat takes one player through one online match, from connecting to the result, in a
// window or without one.
package seat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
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

// ErrStopped is the error of a seat that was finished before its match was.
var ErrStopped = errors.New("you left before the match's end")

// Pilot plays in a person's stead: it returns a controller for that side of a duel.
type Pilot func(d *duel.Duel, side int) func() fight.Input

// Config is everything about one player.
type Config struct {
	Side    int
	Name    string
	Connect func(context.Context) (*netplay.Conn, error)
	// Waiting is shown while Connect runs.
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
	config Config
	cancel context.CancelFunc
	ready  chan struct{}

	// Set before ready is closed, and read only after.
	conn  *netplay.Conn
	duel  *duel.Duel
	match *netplay.Match
	err   error

	pilot             func() fight.Input
	replay            bytes.Buffer // to put beside a desync report
	report            string
	repairedAt        time.Time
	played, withdrawn []client.Effect
}

// Take starts connecting. Call Finish in the end, whatever happens.
func Take(ctx context.Context, config Config) *Seat {
	s := &Seat{config: config, ready: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(ctx)
	go func() {
		defer close(s.ready)
		if s.err = s.connect(ctx); errors.Is(s.err, context.Canceled) {
			s.err = ErrStopped
		}
	}()
	return s
}

func (s *Seat) connect(ctx context.Context) (err error) {
	if s.conn, err = s.config.Connect(ctx); err != nil {
		return err
	}
	if s.duel, err = duel.Agree(ctx, s.conn, s.config.Roster, s.config.Choice); err != nil {
		return err
	}
	s.duel.Effects, s.duel.Faults = duel.NewEffects(), s.config.Faults
	if s.config.Pilot != nil {
		s.pilot = s.config.Pilot(s.duel, s.config.Side)
	}
	config := s.config.Match
	config.OnDesync, config.Replay = s.writeReport, &s.replay
	if s.config.Recording != nil {
		config.Replay = io.MultiWriter(&s.replay, s.config.Recording)
	}
	if s.match, err = s.duel.Play(ctx, s.conn, config); err != nil {
		return err
	}
	data := s.duel.Data
	s.config.Log(fmt.Sprintf("%s against %s on %s; round trip %v, delay %d", data.Fighters[0].Name, data.Fighters[1].Name,
		data.Stage.Name, s.conn.Stats().RoundTrip.Round(time.Millisecond), s.match.Stats().Delay))
	return nil
}

func (s *Seat) connecting() bool {
	select {
	case <-s.ready:
		return false
	default:
		return true
	}
}

// Update advances the match, if it has begun.
func (s *Seat) Update(controls func() fight.Input) {
	if s.connecting() || s.match == nil {
		return
	}
	before := s.match.Frame()
	for _, event := range s.match.Update(func() rollback.Input { return duel.Input(s.read(controls)) }) {
		switch event.Kind {
		case rollback.Interrupted:
			s.config.Log("the opponent has gone quiet; waiting")
		case rollback.Resumed:
			s.config.Log("the opponent is back")
		case rollback.Desynced:
			s.repairedAt = time.Now()
		}
	}
	if frame := s.match.Frame(); frame/progressFrames > before/progressFrames {
		state := &s.duel.State
		s.config.Log(fmt.Sprintf("frame %d: round %d, health %d to %d, %d rollbacks",
			frame, state.Round, state.Fighters[0].Health, state.Fighters[1].Health, s.match.Stats().Rollbacks))
	}

	s.played, s.withdrawn = s.played[:0], s.withdrawn[:0]
	s.duel.Effects.Flush(CollectEffects(&s.played), CollectEffects(&s.withdrawn))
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
	for s.match != nil && !s.match.Done() && ctx.Err() == nil {
		time.Sleep(time.Until(s.match.Next()))
		s.Update(func() fight.Input { return 0 })
	}
}

func (s *Seat) desyncPath(suffix string) string {
	return filepath.Join(s.config.Desyncs, fmt.Sprintf("%s-side%d%s", s.match.ID(), s.config.Side, suffix))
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
	s.cancel()
	<-s.ready
	result, err := Result{Outcome: rollback.OutcomeDisconnected.String(), Side: s.config.Side, Path: "direct"}, s.err
	if s.match != nil {
		result, err = s.finishMatch()
	} else if errors.Is(err, netplay.ErrRefused) {
		result.Outcome = OutcomeRefused
	}
	if s.conn != nil {
		err = errors.Join(err, s.conn.Close())
		stats := s.conn.Stats()
		dropped := stats.Dropped
		result.BytesSent, result.PacketsSent = stats.BytesSent, stats.PacketsSent
		result.PacketsDropped = dropped.Foreign + dropped.Damaged + dropped.Replayed + dropped.Stale + dropped.Overflow
	}
	var closeErr error
	result.Replay, closeErr = s.config.Recording.close()
	if err = errors.Join(err, closeErr); err != nil {
		result.Error = err.Error()
	}
	return result, err
}

func (s *Seat) finishMatch() (Result, error) {
	stopped := !s.match.Done()
	s.match.Leave()
	result := NewResult(s.config.Side, s.match.Result(), s.match.Stats(), s.match.PeerStats())
	result.MatchID, result.Hits, result.DesyncReport = s.match.ID(), s.duel.State.Hits(), s.report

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
