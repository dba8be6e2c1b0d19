package relay

import (
	"net/netip"
	"time"

	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
)

// maxWaitingRecordings bounds the matches that wait for a slow Config.Record.
const maxWaitingRecordings = 4096

// books is the lobby's way to the clerk, if there is one, and to Config.Record. It is called with the
// lock held, and never waits: a slow disk must not delay packets.
type books struct{ *Server }

type recording struct {
	match *referee.Case
	row   store.Match
	done  func(store.Outcome)
}

func (b books) Began(match *referee.Case) {
	if b.clerk != nil && match.Verdict == nil {
		b.clerk.Begin(match.Match(time.Now()))
	}
}

func (b books) Ended(match *referee.Case, done func(store.Outcome)) {
	b.stats.Verdicts[match.Verdict.Kind]++
	select {
	case b.recordings <- recording{match, match.Match(time.Now()), done}:
	default:
		b.stats.RecordingsLost++
	}
}

func (b books) Standing(game string, key [32]byte, done func(store.Standing, error)) {
	rated := func(standing store.Standing, err error) {
		if b.config.Rating != nil {
			standing.Rating = b.config.Rating(key)
		}
		done(standing, err)
	}
	if b.clerk == nil {
		rated(store.Standing{}, nil)
		return
	}
	b.clerk.Standing(game, key, func(standing store.Standing, err error) { b.locked(func() { rated(standing, err) }) })
}

func (b books) Banned(key [32]byte, address netip.Addr) (reason string, banned bool) {
	if b.clerk == nil {
		return "", false
	}
	return b.clerk.Banned(key, address)
}

func (s *Server) recordLoop() {
	for next := range s.recordings {
		done := func(outcome store.Outcome) { s.locked(func() { next.done(outcome) }) }
		file, err := next.match.Replay()
		if err != nil {
			s.config.Log.Warn("match has no replay", "match", next.row.ID, "error", err)
			s.locked(func() { s.stats.RecordingsLost++ })
			file = nil
		}
		if next.row.Replay = file; s.clerk != nil {
			s.clerk.Finish(next.row, done)
		} else {
			done(store.Outcome{})
		}
		if s.config.Record != nil && file != nil {
			s.config.Record(next.row.ID, file)
		}
	}
}
