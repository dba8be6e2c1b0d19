//go:build system

package store

import (
	"context"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/pgtest"
)

func TestPostgreSQL(t *testing.T) { runRules(t, pgtest.New(t).Database) }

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
