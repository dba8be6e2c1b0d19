package main

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/tools/internal/load"
)

func TestLoadPlaysMatchesThatTheRefereeFindsValid(t *testing.T) {
	t.Setenv("BACKSTEP_PASSWORD", "sesame")
	server := serve(t, t.TempDir())
	var out bytes.Buffer
	line := []string{"load", "--relay", server.listen, "--matches", "3", "--duration", "2s", "--arrivals", "2", "--password", "sesame", "--json"}
	require.Zero(t, program().Run(t.Context(), line, &out, io.Discard), out.String())
	var result load.Result
	require.NoError(t, json.Unmarshal(out.Bytes(), &result))
	assert.Equal(t, []int{7, 7, 3*2*124 + 4*2*62}, []int{result.Matches, result.Valid, result.Sent})
	assert.Positive(t, result.Received)
	assert.InDelta(t, 7, server.metric(t, `backstep_verdicts_total{verdict="valid"}`), 0)
}

func (r running) metric(tb testing.TB, name string) float64 {
	tb.Helper()
	_, text := get(tb, r.admin, "/metrics")
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(text)
	require.NotNil(tb, found, name)
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(tb, err)
	return value
}

func builtin(tb testing.TB) *roster.Roster {
	tb.Helper()
	content, err := roster.Builtin()
	require.NoError(tb, err)
	return content
}
