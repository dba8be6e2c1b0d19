//go:build system

package dbwriter

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/pgtest"
)

func TestNoResultIsLostOrCountedTwiceWhenPostgreSQLCrashes(t *testing.T) {
	const matches = 240
	server := pgtest.New(t)
	db, err := store.Open(t.Context(), server.URL)
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()
	writers := []*Writer{New(db, Config{}), New(db, Config{})}
	var done atomic.Int32
	finish := func(from, to int) {
		for number := from; number < to; number++ {
			for _, c := range writers {
				c.Begin(match(number))
				c.Finish(match(number), func(store.Outcome) { done.Add(1) })
			}
		}
	}
	eventually := func(condition func() bool) { require.Eventually(t, condition, time.Minute, time.Millisecond) }

	finish(0, matches-10)
	eventually(func() bool { return done.Load() > 20 })
	server.Crash()
	finish(matches-10, matches)
	eventually(func() bool { return writers[0].Health().Err != nil })
	failed := make(chan error)
	writers[0].Standing("duel", [32]byte{1}, func(_ store.Standing, err error) { failed <- err })
	require.Error(t, <-failed)
	server.Start()

	eventually(func() bool { return done.Load() == 2*matches && writers[0].Health().Err == nil })
	for _, c := range writers {
		require.NoError(t, c.Close(t.Context()))
		assert.Zero(t, c.Health().Lost)
	}
	standing, err := db.Standing(t.Context(), "duel", [32]byte{1})
	require.NoError(t, err)
	assert.Equal(t, matches, standing.Matches)
}
