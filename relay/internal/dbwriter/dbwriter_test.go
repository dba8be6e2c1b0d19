package dbwriter

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

type fixture struct {
	*Writer
	t   *testing.T
	db  *store.Store
	raw *sql.DB
	log strings.Builder
}

// withWriter runs a test in virtual time.
func withWriter(t *testing.T, config Config, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		path, d := filepath.Join(t.TempDir(), "relay.db"), &fixture{t: t}
		var err error
		d.db, err = store.Open(t.Context(), path)
		require.NoError(t, err)
		d.raw, err = sql.Open("sqlite", path+"?_busy_timeout=5000")
		require.NoError(t, err)
		config.Log = slog.New(slog.NewTextHandler(&d.log, nil))
		d.Writer = New(d.db, config)
		defer func() {
			assert.NoError(t, d.Close(t.Context()))
			assert.NoError(t, d.raw.Close())
			assert.NoError(t, d.db.Close())
		}()
		test(t, d)
	})
}

func (d *fixture) exec(query string) {
	_, err := d.raw.ExecContext(d.t.Context(), query)
	require.NoError(d.t, err)
}

func (d *fixture) fillDisk() {
	d.exec(`CREATE TRIGGER no_space BEFORE INSERT ON matches BEGIN SELECT raise(ABORT, 'disk is full'); END`)
}
func (d *fixture) freeDisk() { d.exec(`DROP TRIGGER no_space`) }

func (d *fixture) verdict(number int) store.Verdict {
	stored, _, err := d.db.Result(d.t.Context(), match(number).ID)
	if err != nil {
		require.ErrorIs(d.t, err, store.ErrNotFound)
	}
	return stored.Verdict
}

func wait(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

func match(number int) store.Match {
	return store.Match{
		ID: fmt.Sprintf("%032x", number), Game: "duel", Queued: true, Verdict: store.Valid, Winner: 1,
		Players: [2]store.Player{{Key: [32]byte{1}}, {Key: [32]byte{2, byte(number)}}},
	}
}

func TestWritesWaitOutAFullDiskInOrder(t *testing.T) {
	withWriter(t, Config{Relay: "here"}, func(t *testing.T, d *fixture) {
		d.fillDisk()
		var done []int
		for number := range 3 {
			d.Begin(match(number))
			d.Finish(match(number), func(outcome store.Outcome) {
				assert.True(t, outcome.Rated)
				done = append(done, number)
			})
		}
		wait(time.Minute)
		health := d.Health()
		require.ErrorContains(t, health.Err, "disk is full")
		assert.Equal(t, 6, health.Waiting)
		assert.InDelta(t, 35, health.Failures, 3, "it backs off")
		assert.Empty(t, done)
		assert.Equal(t, 1, strings.Count(d.log.String(), "cannot write"))

		d.freeDisk()
		wait(lastRetry)
		assert.Equal(t, []int{0, 1, 2}, done)
		assert.Equal(t, Health{Written: 6, Failures: d.Health().Failures}, d.Health())
		stored, _, err := d.db.Result(t.Context(), match(0).ID)
		require.NoError(t, err)
		assert.Equal(t, "here", stored.Relay)
	})
}

func TestASlowWriteShowsInHealthAndHoldsUpNoRead(t *testing.T) {
	withWriter(t, Config{}, func(t *testing.T, d *fixture) {
		// A pairing that takes its time keeps SQLite's one writer busy.
		_, err := d.db.Heartbeat(t.Context(), store.Relay{}, time.Hour)
		require.NoError(t, err)
		require.NoError(t, d.db.Enqueue(t.Context(), store.QueueEntry{ID: "a", Key: [32]byte{1}}))
		require.NoError(t, d.db.Enqueue(t.Context(), store.QueueEntry{ID: "b", Key: [32]byte{2}}))
		require.NoError(t, d.db.Pair(t.Context(), 2, func([]store.QueueEntry) []store.Pairing {
			d.Finish(match(1), nil)
			wait(slowWrite + time.Second)
			require.ErrorContains(t, d.Health().Err, "slow")
			var standing store.Standing
			d.Standing("duel", [32]byte{1}, func(got store.Standing, _ error) { standing = got })
			synctest.Wait()
			assert.True(t, standing.Provisional)
			return nil
		}))
		synctest.Wait()
		assert.Equal(t, Health{Written: 1}, d.Health())
	})
}

func TestAFullQueueDropsReplaysBeforeResults(t *testing.T) {
	withWriter(t, Config{}, func(t *testing.T, d *fixture) {
		d.fillDisk()
		large := match(1)
		large.Replay = make([]byte, maxReplayBytes/2-rowBytes)
		for range 3 {
			d.Finish(large, nil)
		}
		assert.Equal(t, 3, d.Health().Waiting)
		assert.EqualValues(t, 1, d.Health().Lost)
		for range (maxQueueBytes - maxReplayBytes) / rowBytes {
			d.Finish(match(2), nil)
		}
		assert.EqualValues(t, 2, d.Health().Lost)
		wait(time.Second)
		assert.Contains(t, d.log.String(), "were dropped")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorContains(t, d.Close(ctx), "32770 results never reached the database")
		assert.EqualValues(t, 32772, d.Health().Lost)
		assert.EqualValues(t, 32771, d.Health().ResultsLost)
	})
}

func TestAResultThatCanNeverBeStoredBlocksNoOther(t *testing.T) {
	withWriter(t, Config{}, func(t *testing.T, d *fixture) {
		d.Finish(store.Match{ID: "odd"}, func(store.Outcome) { t.Error("it is not durable") })
		d.Finish(match(1), nil)
		synctest.Wait()
		assert.Equal(t, Health{Written: 1, Lost: 1, ResultsLost: 1}, d.Health())
		assert.Contains(t, d.log.String(), `msg="match not stored" match=odd`)
	})
}

func TestCloseFlushes(t *testing.T) {
	withWriter(t, Config{}, func(t *testing.T, d *fixture) {
		d.fillDisk()
		d.Finish(match(1), nil)
		time.AfterFunc(time.Minute, d.freeDisk)
		require.NoError(t, d.Close(t.Context()))
		assert.Equal(t, store.Valid, d.verdict(1))

		refused := make(chan error)
		d.Standing("duel", [32]byte{}, func(_ store.Standing, err error) { refused <- err })
		require.ErrorIs(t, <-refused, errClosed)
	})
}

func TestBansTakeHoldInSecondsAndOutliveAnOutage(t *testing.T) {
	withWriter(t, Config{}, func(t *testing.T, d *fixture) {
		for _, ban := range []store.Ban{
			{Subject: store.Subject{Key: [32]byte{7}}, Reason: "key", Expires: time.Now().Add(time.Minute)},
			{Subject: store.Subject{Prefix: netip.MustParsePrefix("203.0.113.0/24")}, Reason: "four"},
			{Subject: store.Subject{Prefix: netip.MustParsePrefix("2001:db8::/48")}, Reason: "six"},
		} {
			require.NoError(t, d.db.Ban(t.Context(), ban))
		}
		wait(banInterval)
		d.exec(`ALTER TABLE bans RENAME TO away`)
		wait(banInterval)
		require.Error(t, d.Health().Err)
		for address, expected := range map[string]string{"203.0.113.9": "four", "::ffff:203.0.113.9": "four", "203.0.114.9": "", "2001:db8:0:1::1%eth0": "six", "2001:db9::1": ""} {
			ban, banned := d.Banned([32]byte{1}, netip.MustParseAddr(address))
			assert.Equal(t, expected, ban.Reason, address)
			assert.Equal(t, expected != "", banned, address)
		}
		ban, _ := d.Banned([32]byte{7}, netip.Addr{})
		assert.Equal(t, "key", ban.Reason)
		wait(time.Minute)
		_, banned := d.Banned([32]byte{7}, netip.Addr{})
		assert.False(t, banned)
	})
}

func TestUpkeepClosesAbandonedMatchesAndDeletesOldOnes(t *testing.T) {
	withWriter(t, Config{Retention: 10 * time.Minute, Serving: func() []string { return []string{match(1).ID} }}, func(t *testing.T, d *fixture) {
		d.Begin(match(1))
		d.Begin(match(2))
		d.Finish(match(3), nil)
		verdicts := func(after time.Duration) []store.Verdict {
			wait(after)
			return []store.Verdict{d.verdict(1), d.verdict(2), d.verdict(3)}
		}
		assert.Equal(t, []store.Verdict{store.Live, store.Live, store.Valid}, verdicts(2*time.Minute))
		assert.Equal(t, []store.Verdict{store.Live, store.Unverified, store.Valid}, verdicts(2*time.Minute))
		assert.Equal(t, []store.Verdict{store.Live, "", ""}, verdicts(7*time.Minute))
	})
}

func openSpool(t *testing.T, dir string) *spool.Spool {
	t.Helper()
	s, problems, err := spool.Open(dir)
	require.NoError(t, err)
	require.Empty(t, problems)
	return s
}

func TestASpooledResultIsStoredAfterARestartAndRatedOnce(t *testing.T) {
	dir := t.TempDir()
	withWriter(t, Config{Spool: openSpool(t, dir)}, func(t *testing.T, d *fixture) {
		d.fillDisk()
		result := match(1)
		result.Replay = []byte("a replay")
		require.True(t, d.Finish(result, nil))
		require.NoError(t, d.Close(t.Context()), "it has nothing to lose, and does not wait")
		assert.Zero(t, d.Health().Lost)

		d.freeDisk()
		for range 2 { // the second is a start after a crash that came between the commit and the file's removal
			d.Writer = New(d.db, Config{Spool: openSpool(t, dir)})
			require.NoError(t, d.Close(t.Context()))
			assert.EqualValues(t, 1, d.Health().Written)
			emptied := openSpool(t, dir)
			require.Empty(t, emptied.Waiting())
			_, err := emptied.Put(result)
			require.NoError(t, err)
		}
		file, err := d.db.Replay(t.Context(), result.ID)
		require.NoError(t, err)
		assert.Equal(t, result.Replay, file)
		standing, err := d.db.Standing(t.Context(), "duel", result.Players[0].Key)
		require.NoError(t, err)
		assert.Equal(t, 1, standing.Matches)
	})
}

func TestResultsStillReachTheDatabaseWhenTheSpoolFails(t *testing.T) {
	dir := t.TempDir()
	withWriter(t, Config{Spool: openSpool(t, dir)}, func(t *testing.T, d *fixture) {
		d.fillDisk()
		require.True(t, d.Finish(match(1), nil))
		synctest.Wait()
		require.NoError(t, os.RemoveAll(dir))
		require.False(t, d.Finish(match(2), nil))
		d.freeDisk()
		wait(lastRetry)
		assert.Equal(t, []store.Verdict{store.Valid, store.Valid}, []store.Verdict{d.verdict(1), d.verdict(2)})
		assert.Zero(t, d.Health().ResultsLost)
		assert.Contains(t, d.log.String(), "cannot write to the spool")
	})
}
