//go:build system

package store

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store/storetest"
	"github.com/backstep/backstep/relay/pgtest"
)

func TestPostgreSQL(t *testing.T) {
	server := pgtest.New(t)
	runRules(t, server.Database)
	t.Run("pagesGoByIndex", func(t *testing.T) { pagesGoByIndex(t, server.URL) })
}

func TestPostgreSQLOpensLaterOnlyWithTheSameKey(t *testing.T) {
	server := pgtest.New(t)
	must(opened(t, server.URL).ServiceKey(t.Context(), key(1)))(t)
	_, err := Open(t.Context(), strings.Replace(server.URL, "backstep:", "backstep:wrong", 1))
	require.Error(t, err)
	assert.False(t, IsAway(err), "a wrong password")

	server.Stop()
	_, err = Open(t.Context(), server.URL)
	require.True(t, IsAway(err), err)
	same, other := must(OpenDeferred(server.URL, key(1)))(t), must(OpenDeferred(server.URL, key(2)))(t)
	require.Error(t, same.Begin(t.Context(), win(1, 1, 2)))
	server.Start()
	require.NoError(t, same.Begin(t.Context(), win(1, 1, 2)))
	require.ErrorContains(t, other.Begin(t.Context(), win(2, 1, 2)), "another key")
	require.NoError(t, same.Close())
	require.NoError(t, other.Close())
}

// pagesGoByIndex counts the rows that each query visits.
func pagesGoByIndex(t *testing.T, source string) {
	const matches = 10000
	s := opened(t, source)
	storetest.Fill(t, source, matches)
	counts := regexp.MustCompile(`(?:actual rows=|Rows Removed by Filter: )(\d+)`)
	for name, query := range pageQueries(matches) {
		plan := strings.Join(must(list(s.reader(t.Context()), scanValue[string], `EXPLAIN (ANALYZE, TIMING OFF) `+query.text, query.args...))(t), "\n")
		found := counts.FindAllStringSubmatch(plan, -1)
		require.NotEmpty(t, found, plan)
		for _, count := range found {
			assert.LessOrEqual(t, must(strconv.Atoi(count[1]))(t), 100, "%s:\n%s", name, plan)
		}
	}
}

// BenchmarkLoadOfAMatch is all that a queue match of two minutes asks of PostgreSQL.
func BenchmarkLoadOfAMatch(b *testing.B) {
	server := pgtest.New(b)
	s, ctx := opened(b, server.URL), b.Context()
	storetest.Fill(b, server.URL, 10000)
	file := must(os.ReadFile("../../../game/duel/testdata/v2-brick-ash.bsr"))(b)
	must(s.Heartbeat(ctx, Relay{Name: "a"}, time.Hour))(b)
	const sizes = `SELECT pg_current_wal_insert_lsn() - '0/0', pg_database_size(current_database())`
	var log, disk [2]float64
	require.NoError(b, s.reader(ctx).row(sizes).Scan(&log[0], &disk[0]))
	for number := 0; b.Loop(); number++ {
		match := win(number, 2*number%997, (2*number+1)%1009+1000)
		match.ID, match.Replay, match.Health = storetest.ID(20000+number), file, make([][2]uint8, MaxHealthSamples)
		for _, player := range match.Players {
			must(s.Standing(ctx, game, player.Key))(b)
			require.NoError(b, s.Enqueue(ctx, QueueEntry{fmt.Sprintf("%x", player.Key), player.Key, "a", file[:500]}))
		}
		require.NoError(b, s.Pair(ctx, 64, inOrder))
		must(s.TakePaired(ctx, "a"))(b)
		must(s.ClaimRoom(ctx, match.ID, "a"))(b)
		require.NoError(b, s.Begin(ctx, match))
		for range 4 {
			require.NoError(b, s.Touch(ctx, []string{match.ID}))
		}
		must(s.Finish(ctx, match))(b)
		require.NoError(b, s.ReleaseRoom(ctx, match.ID, "a"))
	}
	require.NoError(b, s.reader(ctx).row(sizes).Scan(&log[1], &disk[1]))
	b.ReportMetric((log[1]-log[0])/float64(b.N), "WAL-B/match")
	b.ReportMetric((disk[1]-disk[0])/float64(b.N), "disk-B/match")
}

func TestListeningOutlivesARestartOfPostgreSQL(t *testing.T) {
	server := pgtest.New(t)
	s := opened(t, server.URL)
	ctx, cancel := context.WithCancel(t.Context())
	var listener sync.WaitGroup
	defer listener.Wait()
	defer cancel()
	woken := make(chan struct{}, 100)
	listener.Go(func() { s.Listen(ctx, func() { woken <- struct{}{} }) })
	wait := func(why string) {
		select {
		case <-woken:
		case <-time.After(listenCheck - time.Second):
			require.FailNow(t, "not woken", why)
		}
	}
	for range 2 {
		wait("on connecting")
		other := opened(t, server.URL)
		beat(t, other, time.Hour, "a")
		require.NoError(t, other.Enqueue(ctx, ticket(1, "a")))
		require.NoError(t, other.Enqueue(ctx, ticket(2, "a")))
		require.NoError(t, other.Pair(ctx, 2, inOrder))
		wait("by a pairing")
		server.Stop()
		server.Start()
	}

	wrong := must(url.Parse(server.URL))(t)
	wrong.User = url.UserPassword("backstep", "hunter2")
	_, err := Open(ctx, wrong.String())
	require.ErrorContains(t, err, "password authentication failed")
	assert.NotContains(t, err.Error(), "hunter2")
}
