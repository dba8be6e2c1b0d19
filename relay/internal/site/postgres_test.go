//go:build system

package site

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store/storetest"
	"github.com/backstep/backstep/relay/pgtest"
)

func BenchmarkPagesOnPostgreSQL(b *testing.B) { benchmarkPages(b, pgtest.New(b).Database) }

func TestPagesAreAlikeOnPostgreSQLAndOutliveItsRestart(t *testing.T) {
	const matches = 1000
	server, file := pgtest.New(t), emptyFile(t)
	local, shared := opened(t, file), opened(t, server.URL)
	storetest.Fill(t, file, matches)
	_, err := local.CopyTo(t.Context(), shared, key(0), func(int, int) {})
	require.NoError(t, err)
	expected, handler := New(local, Config{}), New(shared, Config{})
	for _, visit := range visits(matches) {
		response := get(handler, visit.path)
		require.Equal(t, http.StatusOK, response.Code, visit.name)
		if visit.name == "api-matches-deep" || visit.name == "api-matches-player" || visit.name == "ladder-deep" || visit.name == "match" { // these do not change with the time
			assert.Equal(t, get(expected, visit.path).Body.String(), response.Body.String(), visit.name)
		}
	}
	found := getJSON[searchJSON](t, handler, "/api/players?q=some")
	assert.True(t, found.More)
	assert.Equal(t, getJSON[searchJSON](t, expected, "/api/players?q=some"), found)

	server.Stop()
	response := get(handler, "/ladder")
	assert.Equal(t, http.StatusServiceUnavailable, response.Code)
	assert.NotContains(t, response.Body.String(), "127.0.0.1")
	server.Start()
	require.Eventually(t, func() bool { return get(handler, "/ladder").Code == http.StatusOK }, time.Minute, 20*time.Millisecond)
}
