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
	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// maxWaitingResults bounds the matches that wait for their replays to be written.
	maxWaitingResults = 4096
	// maxWaitingRecordings bounds the replays that wait for a slow Config.Record.
	maxWaitingRecordings = 4096
)

// records is the lobby's way to the database, if there is one, and to Config.Record. The lobby's calls never
// wait. One goroutine encodes each match's replay and spools the result, and another calls Config.Record, so
// that a slow one holds up no result.
type records struct {
	config  *Config
	onLobby func(func())
	writer  *dbwriter.Writer // nil with no archive
	spool   *spool.Spool     // may be nil

	results    chan func() // each encodes a replay, and keeps its result
	recordings chan recording
	encoding   sync.WaitGroup
	recording  sync.WaitGroup
	// These count what was lost before it got to the writer.
	replaysLost, resultsLost atomic.Int64
	// verdicts counts them by kind, and belongs to the lobby's goroutine.
	verdicts map[string]int64
}

type endedMatch struct {
	match *referee.Match
	row   store.Match
	// kept and stored are nil for a match that is only suspended.
	kept   func()
	stored func(store.Outcome)
}

type recording struct {
	matchID string
	replay  []byte
}

func newRecords(config *Config, onLobby func(func())) *records {
	return &records{
		config: config, onLobby: onLobby,
		results: make(chan func(), maxWaitingResults), recordings: make(chan recording, maxWaitingRecordings),
		verdicts: map[string]int64{wire.VerdictValid: 0, wire.VerdictForfeit: 0, wire.VerdictDesync: 0, wire.VerdictUnverified: 0},
	}
}

func (r *records) openSpool() (err error) {
	if r.config.Spool == "" {
		return nil
	}
	var problems []error
	r.spool, problems, err = spool.Open(r.config.Spool)
	for _, problem := range problems {
		r.config.Log.Error("cannot read a result in the spool", "error", problem)
		r.resultsLost.Add(1)
	}
	return err
}

// start comes before the first client. The function running returns the ids of the matches that run here.
func (r *records) start(running func() []string) {
	if archive := r.config.Archive; archive != nil {
		r.writer = dbwriter.New(archive.store, dbwriter.Config{
			Relay: r.config.name(), Retention: r.config.Retention, Log: r.config.Log, Spool: r.spool, Serving: running,
		})
	}
	r.encoding.Go(func() {
		for encode := range r.results {
			encode()
		}
	})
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

func (r *records) health() (health dbwriter.Health) {
	if r.writer != nil {
		health = r.writer.Health()
	}
	results := r.resultsLost.Load()
	health.Lost += results + r.replaysLost.Load()
	health.ResultsLost += results
	return health
}

func (r *records) Began(match *referee.Match) {
	if r.writer != nil {
		r.writer.Begin(match.Row(time.Now()))
	}
}

func (r *records) Ended(match *referee.Match, kept func(), stored func(store.Outcome)) {
	r.verdicts[match.Verdict.Kind]++
	if r.spool == nil {
		kept() // memory is all that there is, and the players must not wait for a database that is away
	}
	ended := endedMatch{match, match.Row(time.Now()), kept, stored}
	r.enqueue(&r.resultsLost, func() { r.encode(ended) })
}

// enqueue counts a loss if too much is waiting already.
func (r *records) enqueue(lost *atomic.Int64, encode func()) {
	select {
	case r.results <- encode:
	default:
		lost.Add(1)
	}
}

func (r *records) Suspended(match *referee.Match) {
	suspended := endedMatch{match: match, row: match.Row(time.Now())}
	r.enqueue(&r.replaysLost, func() { r.encode(suspended) })
}

func (r *records) Spooled(matchID string) (match store.Match, found bool) {
	if r.spool == nil {
		return match, false
	}
	return r.spool.Find(matchID)
}

func (r *records) keep(ended endedMatch) {
	stored := func(outcome store.Outcome) { r.onLobby(func() { ended.stored(outcome) }) }
	switch {
	case ended.stored == nil:
		// In a service the match may be live at another relay by the time that this would be written.
		if r.writer != nil && r.config.Address == "" {
			r.writer.Suspend(ended.row)
		}
	case r.writer == nil:
		stored(store.Outcome{})
	default:
		if spooled := r.writer.Finish(ended.row, stored); spooled {
			r.onLobby(ended.kept)
		}
	}
}

func (r *records) encode(ended endedMatch) {
	file, err := ended.match.Replay()
	if err == nil {
		ended.row.Replay = file
	}
	r.keep(ended)
	r.record(recording{ended.row.ID, file}, err)
}

// record gives Config.Record a replay, unless encoding that has failed.
func (r *records) record(next recording, encodingErr error) {
	if encodingErr != nil {
		r.config.Log.Warn("match has no replay", "match", next.matchID, "error", encodingErr)
		r.replaysLost.Add(1)
		return
	}
	if r.config.Record == nil {
		return
	}
	select {
	case r.recordings <- next:
	default:
		r.config.Log.Error("Config.Record is too slow, and was not given a replay", "match", next.matchID)
		r.replaysLost.Add(1)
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

func (r *records) Banned(key [32]byte, address netip.Addr) (ban store.Ban, banned bool) {
	if r.writer == nil {
		return store.Ban{}, false
	}
	return r.writer.Banned(key, address)
}
