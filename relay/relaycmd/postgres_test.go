//go:build system

package relaycmd

import (
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/pgtest"
)

func TestOperatingWithPostgreSQL(t *testing.T) {
	db := pgtest.New(t)
	t.Run("a migrated folder takes no ban", func(t *testing.T) { migratedFolderIsRefused(t, db.Database(t)) })
	t.Run("an emptied database gets the service's key back", func(t *testing.T) { keyOutlivesTheDatabase(t, db) })
	t.Run("a relay waits for a late database, also behind PgBouncer", func(t *testing.T) { lateDatabase(t, db) })
}

func migratedFolderIsRefused(t *testing.T, source string) {
	data := usedFolder(t)
	operate(t, tugRelay(), 0, "migrate", "--data", data, "--db", source)
	for _, command := range [][]string{{"ban", "203.0.113.9"}, {"bans"}, {"backup", data + "/copy"}} {
		assert.Contains(t, operate(t, tugRelay(), 2, append(command, "--data", data)...), "has moved to PostgreSQL")
	}
	assert.Contains(t, operate(t, tugRelay(), 0, "verify", "--data", data), "warning: the data of")

	address, err := url.Parse(source)
	require.NoError(t, err)
	password, _ := address.User.Password()
	keywords := "host=127.0.0.1 user=backstep port=" + address.Port() + " password=" + password + " dbname=" + address.Path[1:]
	operate(t, tugRelay(), 0, "ban", "203.0.113.9", "--data", data, "--db", keywords)
	assert.Contains(t, operate(t, tugRelay(), 0, "bans", "--db", source), "203.0.113.9")

	back := start(t, "--data", data)
	back.await("is served all the same")
	require.Zero(t, back.stop())
	operate(t, tugRelay(), 0, "ban", "203.0.113.9", "--data", data)

	forth := start(t, "--data", data, "--db", source)
	forth.address()
	require.Zero(t, forth.stop())
	operate(t, tugRelay(), 2, "ban", "203.0.113.9", "--data", data)
}

func keyOutlivesTheDatabase(t *testing.T, db *pgtest.Server) {
	keyOf := func(data, source string) string {
		p := start(t, "--data", data, "--db", source)
		defer p.stop()
		return p.await(` key=(\S+)`)
	}
	source, second := db.Database(t), t.TempDir()
	key := keyOf(t.TempDir(), source)
	require.Equal(t, key, keyOf(second, source))
	assert.Equal(t, key, keyOf(second, db.Database(t)))
}

func lateDatabase(t *testing.T, db *pgtest.Server) {
	direct, pooled := db.Database(t), db.Pooler(t, db.Database(t))
	assert.Contains(t, refusal(t, "--data", t.TempDir(), "--db", strings.Replace(pooled, "backstep:", "backstep:wrong", 1)), "authentication failed")
	db.Stop()
	relays := []*process{start(t, "--data", t.TempDir(), "--db", direct), start(t, "--data", t.TempDir(), "--db", pooled)}
	for _, p := range relays {
		p.await("waiting for the database")
	}
	db.Start()
	var players sync.WaitGroup
	for _, p := range relays {
		address := p.address()
		for range 2 {
			players.Go(func() { assert.NoError(t, play(t.Context(), address, race("tug", 1, 0))) })
		}
	}
	players.Wait()
	for _, p := range relays {
		require.Zero(t, p.stop())
	}
	for _, source := range []string{direct, pooled} {
		assert.Contains(t, operate(t, tugRelay(), 0, "verify", "--db", source), "Matches verified: 1.")
	}
}
