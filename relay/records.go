package relay

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/dbwriter"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// maxWaitingResults bounds the matches that wait for their replays to be written.
	maxWaitingResults = 4096
	// maxWaitingRecordings bounds the replays that wait for a slow Config.Record.
	maxWaitingRecordings = 4096
)

// records is the lobby's way to the database, if there is one, and to Config.Record. The lobby's calls never
// wait. One goroutine writes each match's replay and passes the result on, and another calls Config.Record, so
// that a slow one holds up no result.
type records struct {
	config  *Config
	onLobby func(func())
	writer  *dbwriter.Writer // nil with no archive

	results    chan endedMatch
	recordings chan recording
	encoding   sync.WaitGroup
	recording  sync.WaitGroup
	lost       atomic.Int64
	// verdicts counts them by kind, and belongs to the lobby's goroutine.
	verdicts map[string]int64
}

type endedMatch struct {
	match *referee.Match
	row   store.Match
	done  func(store.Outcome)
}

type recording struct {
	matchID string
	replay  []byte
}

func newRecords(config *Config, onLobby func(func())) *records {
	return &records{
		config: config, onLobby: onLobby,
		results: make(chan endedMatch, maxWaitingResults), recordings: make(chan recording, maxWaitingRecordings),
		verdicts: map[string]int64{wire.VerdictValid: 0, wire.VerdictForfeit: 0, wire.VerdictDesync: 0, wire.VerdictUnverified: 0},
	}
}

// start comes before the first client. The function running returns the ids of the matches that run here.
func (r *records) start(running func() []string) {
	if archive := r.config.Archive; archive != nil {
		r.writer = dbwriter.New(archive.store, dbwriter.Config{Relay: r.config.name(), Retention: r.config.Retention, Log: r.config.Log, Serving: running})
	}
	r.encoding.Go(r.encodeResults)
	r.recording.Go(func() {
		for next := range r.recordings {
			r.config.Record(next.matchID, next.replay)
		}
	})
}

// close comes after the last match. It gives the database that long, and then waits for Config.Record.
func (r *records) close(flushTime time.Duration) (err error) {
	close(r.results)
	r.encoding.Wait()
	if r.writer != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTime)
		defer cancel()
		err = r.writer.Close(ctx)
	}
	close(r.recordings)
	r.recording.Wait()
	return err
}

func (r *records) health() dbwriter.Health {
	if r.writer == nil {
		return dbwriter.Health{}
	}
	return r.writer.Health()
}

func (r *records) Began(match *referee.Match) {
	if r.writer != nil {
		r.writer.Begin(match.Row(time.Now()))
	}
}

func (r *records) Ended(match *referee.Match, done func(store.Outcome)) {
	r.verdicts[match.Verdict.Kind]++
	select {
	case r.results <- endedMatch{match, match.Row(time.Now()), done}:
	default:
		r.lost.Add(1)
	}
}

func (r *records) encodeResults() {
	for next := range r.results {
		file, err := next.match.Replay()
		if err != nil {
			r.config.Log.Warn("match has no replay", "match", next.row.ID, "error", err)
			r.lost.Add(1)
			file = nil
		}
		next.row.Replay = file
		done := func(outcome store.Outcome) { r.onLobby(func() { next.done(outcome) }) }
		if r.writer != nil {
			r.writer.Finish(next.row, done)
		} else {
			done(store.Outcome{})
		}
		if r.config.Record == nil || file == nil {
			continue
		}
		select {
		case r.recordings <- recording{next.row.ID, file}:
		default:
			r.config.Log.Error("Config.Record is too slow, and was not given a replay", "match", next.row.ID)
			r.lost.Add(1)
		}
	}
}

func (r *records) Standing(game string, key [32]byte, done func(store.Standing, error)) {
	rate := func(standing store.Standing, err error) {
		if r.config.Rating != nil {
			standing.Rating = r.config.Rating(key)
		}
		done(standing, err)
	}
	if r.writer == nil {
		rate(store.Standing{}, nil)
		return
	}
	r.writer.Standing(game, key, func(standing store.Standing, err error) { r.onLobby(func() { rate(standing, err) }) })
}

func (r *records) Banned(key [32]byte, address netip.Addr) (reason string, banned bool) {
	if r.writer == nil {
		return "", false
	}
	return r.writer.Banned(key, address)
}
