package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/internal/runner"
)

func (c *synctestCommand) playInWindow(env *cli.Env, r *syncRun) error {
	if !client.HasDisplay() {
		return cli.Usage(errors.New("there is no display for a window; without --play the sync test needs none"))
	}
	source, err := newSyncSource(r, time.Now)
	if err != nil {
		return err
	}
	return client.Run(env.Context, windowOptions("Backstep sync test", c.source(), ""), source)
}

// syncSource is a sync test as a client.Source.
type syncSource struct {
	run *syncRun
	now func() time.Time
	// pacer has only local players and an empty game. It says when a frame is due, as in a match.
	pacer  *rollback.Session
	played []client.Effect
}

func newSyncSource(r *syncRun, now func() time.Time) (*syncSource, error) {
	r.duel.Effects = duel.NewEffects()
	game, err := rollback.Flat(new(uint8), func(*uint8, *rollback.Tick) {
		if r.running() {
			r.step()
		}
	})
	if err != nil {
		return nil, err
	}
	pacer, err := rollback.NewSession(game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}})
	return &syncSource{run: r, now: now, pacer: pacer}, err
}

func (s *syncSource) Update(read func() fight.Input) {
	s.run.controls[0] = asSent(read)
	s.pacer.Update(s.now(), func(rollback.Player) rollback.Input { return 0 })
	s.played = s.played[:0]
	s.run.duel.Effects.Flush(runner.CollectEffects(&s.played, s.run.duel, s.run.test.Report().Frames), nil)
}

func (s *syncSource) View() client.View {
	covered := s.run.test.Report()
	view := client.View{
		Match: s.run.duel.Data, State: &s.run.duel.State, Side: 1, Played: s.played,
		Caption: fmt.Sprintf("Sync test: %d frames, %d rollbacks", covered.Frames, covered.Rollbacks),
	}
	if failure, ok := errors.AsType[*synctest.Error](s.run.err); ok {
		// Not Done, so the failure stays up until it has been read.
		view.Message = failureBanner(failure)
		view.Caption = "Press Escape for the whole report"
	} else if !s.run.running() {
		view.Message = "In sync"
		view.Done = true
	}
	return view
}

func failureBanner(failure *synctest.Error) string {
	banner := fmt.Sprintf("Desync after frame %d: ", failure.Frame)
	switch count := len(failure.Differences); count {
	case 0:
		return banner + failure.Kind.String()
	case 1:
		return banner + failure.Differences[0].String()
	default:
		return fmt.Sprintf("%s%v, and %d more", banner, failure.Differences[0], count-1)
	}
}
