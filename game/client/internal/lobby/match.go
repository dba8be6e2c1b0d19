package lobby

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// window is the most frames that are predicted.
const window = 8

// Match is one of a visit's matches.
type Match struct {
	*online.Match
	Names [2]string
	// Link is the connection as it last was while the match ran.
	Link netplay.Stats
	// Replay is the file's path, and Unsaved what went wrong with it or a report. Both are known in the end.
	Replay  string
	Unsaved error

	file     *os.File // nil if it could not be made
	finished bool
	log      func(line string)
}

// Broadcast is a match that is watched.
type Broadcast struct {
	*netplay.Broadcast
	Duel *duel.Duel
}

// startMatch plays on though the replay cannot be saved.
func (v *Visit) startMatch(start func(context.Context, online.Config) (*online.Match, error)) {
	config := online.Config{MatchConfig: netplay.MatchConfig{Delay: v.Delay, Window: window}, Desyncs: v.Profile.Desyncs(), Log: v.Log}
	m := &Match{log: v.Log}
	if file, err := v.Profile.CreateReplay(v.Now()); err != nil {
		m.Unsaved = fmt.Errorf("the match could not be saved as a replay: %w", err)
	} else {
		m.file, config.Replay = file, file
	}
	v.begin(func(ctx context.Context) func() {
		var err error
		if m.Match, err = start(ctx, config); err == nil {
			return func() { v.play(m) }
		}
		if m.file != nil {
			_, _ = m.file.Close(), os.Remove(m.file.Name()) // at worst an empty file is left
		}
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%w: you called the match off", netplay.ErrRefused)
		}
		return func() { v.recover(err) }
	})
}

func (v *Visit) play(m *Match) {
	v.Phase, v.Match, v.conn, m.Link = Playing, m, m.Conn, m.Conn.Stats()
	m.Names[m.Conn.Player()], m.Names[1-m.Conn.Player()] = v.Options.Name, m.Conn.Opponent().Name
	if v.Purpose == Rejoin {
		v.Purpose, v.placed = Room, true
		v.Choice = duel.Choice{Fighter: m.Duel.Data.Fighters[m.Conn.Player()].Name, Stage: m.Duel.Data.Stage.Name}
		if v.relay.Room().Code == "" {
			v.Purpose = Queue
		}
	}
}

func (v *Visit) watch() {
	v.begin(func(ctx context.Context) func() {
		var b Broadcast
		var err error
		if b.Broadcast, err = v.relay.Watch(ctx); err != nil {
			return func() { v.end(err) }
		}
		if b.Duel, err = duel.FromHeader(b.Header); err != nil {
			return func() { v.end(fmt.Errorf("the match cannot be watched: %w", err)) }
		}
		return func() { v.Phase, v.Broadcast = Playing, &b }
	})
}

// conclude goes back to waiting once the match is over.
func (v *Visit) conclude() {
	switch m := v.Match; {
	case v.Purpose == Spectate && v.Broadcast.Done():
		v.await()
	case v.Purpose == Spectate:
	case m.Done():
		m.finish()
		if verdict, judged := m.Verdict(); judged {
			v.Log("verdict: " + verdict.Kind)
		}
		if result := m.Result(); result.Outcome == rollback.OutcomeFinished && result.Winner != rollback.NoPlayer {
			v.wins[result.Winner]++
		}
		v.await()
	case m.Conn.Err() == nil:
		m.Link = m.Conn.Stats()
	}
}

func (m *Match) finish() {
	if m.finished {
		return
	}
	m.finished, m.Unsaved = true, errors.Join(m.Unsaved, m.Finish())
	if m.file != nil {
		m.Replay, m.Unsaved = m.file.Name(), errors.Join(m.Unsaved, m.file.Close())
		m.log("replay: " + m.Replay)
	}
}
