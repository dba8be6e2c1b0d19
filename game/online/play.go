package online

import (
	"context"
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Broadcast is a match that is watched.
type Broadcast struct {
	*netplay.Broadcast
	Duel *duel.Duel
}

func newBroadcast(broadcast *netplay.Broadcast) (*Broadcast, error) {
	d, err := duel.FromHeader(broadcast.Header)
	if err != nil {
		return nil, fmt.Errorf("the match cannot be watched: %w", err)
	}
	d.Effects = duel.NewEffects()
	return &Broadcast{broadcast, d}, nil
}

// startMatch has start, which blocks, begin or rejoin a match. It is played even if its replay cannot be saved.
func (f *Flow) startMatch(start func(context.Context, *Match) error) {
	m := &Match{config: f.MatchConfig, desyncDir: f.Profile.Desyncs(), log: f.Log}
	if f.OpenProfile || f.Mode == Tournament || f.Unattended && !f.onLastMatch() { // MatchConfig.Replay has room for one
		var err error
		if m.replayFile, err = profile.NewReplayFile(f.Profile, f.Now()); err != nil {
			m.SaveErr = fmt.Errorf("the match could not be saved as a replay: %w", err)
		} else {
			m.config.Replay = m.replayFile
		}
	}
	f.startTask(func(ctx context.Context) func() {
		err := start(ctx, m)
		if err == nil {
			return func() { f.matchStarted(m) }
		}
		_, _ = m.replayFile.Close() // at worst an empty file is left
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%w: you called the match off", netplay.ErrRefused)
		}
		return func() { f.matchFailedToStart(err) }
	})
}

func (f *Flow) matchFailedToStart(err error) {
	f.checkMissedVerdict()
	if f.Mode == Rejoin && f.Missed != nil {
		err = fmt.Errorf("%w; it has ended", ErrNoMatchToRejoin)
	}
	f.retryOrEnd(err)
}

func (f *Flow) matchStarted(m *Match) {
	us := m.Conn.Player()
	m.Names[us] = f.nameAtRelay(us, f.Options.Name)
	m.Names[1-us] = f.nameAtRelay(1-us, m.Conn.Opponent().Name)
	f.Phase = Playing
	f.Match = m
	f.Conn = m.Conn
	f.noteTournamentMatch()
	if f.Mode != Rejoin {
		return
	}
	// After a rejoined match, go on as we were before it.
	f.entered = true
	f.Choice = duel.Choice{Fighter: m.Duel.Data.Fighters[us].Name, Stage: m.Duel.Data.Stage.Name}
	f.Mode = Room
	if f.relay.Room().Code == "" {
		f.Mode = Queue
	}
}

func (f *Flow) awaitBroadcast() {
	f.startTask(func(ctx context.Context) func() {
		broadcast, err := f.relay.Watch(ctx)
		if err != nil {
			return func() { f.end(err) }
		}
		watched, err := newBroadcast(broadcast)
		if err != nil {
			return func() { f.end(err) }
		}
		return func() {
			f.Phase = Playing
			f.Broadcast = watched
		}
	})
}

func (f *Flow) updatePlaying() {
	last := f.onLastMatch()
	switch {
	case f.Mode == Spectate:
		if !f.Broadcast.Done() {
			return
		}
	case !f.Match.Done():
		if f.Conn.Err() == nil {
			f.Match.Link = f.Conn.Stats()
		}
		return
	default:
		f.matchEnded()
	}
	switch {
	case f.Mode == Tournament:
		f.awaitCall(nil)
	case f.Unattended && last:
		f.end(nil)
	default:
		f.Ready = f.Unattended && !f.awaitsPacks()
		f.awaitMatch()
	}
}

func (f *Flow) matchEnded() {
	f.Played++
	f.noteOpponent(f.Match.Opponent())
	f.Match.finish()
	if verdict, judged := f.Match.Verdict(); judged {
		f.Log("verdict: " + verdict.Kind)
	}
	if result := f.Match.Result(); result.Outcome == rollback.OutcomeFinished && result.Winner != rollback.NoPlayer {
		f.directWins[result.Winner]++
	}
}
