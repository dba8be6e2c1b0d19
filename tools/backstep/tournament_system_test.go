//go:build system

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay/relaycmd"
	"github.com/backstep/backstep/tools/internal/official"
	"github.com/backstep/backstep/tools/internal/runner"
)

func TestSystemHeadlessPlayersEnterATournamentAndPrintTheirPlaces(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	address := startRelayOn(t, filepath.Join(data, "relay.db"))
	content, err := roster.Builtin()
	require.NoError(t, err)
	games, err := official.Games(content)
	require.NoError(t, err)
	type report struct {
		ID, State string
		Standings []struct {
			Name  string
			Place int
		}
	}
	organise := func(args ...string) report {
		var stdout, stderr strings.Builder
		status := relaycmd.Program{Name: "relay", Games: games}.Run(t.Context(), append(append([]string{"tournament"}, args...), "--json", "--data", data), &stdout, &stderr)
		return lastLine[report](t, 0, output{status, stdout.String(), stderr.String()})
	}

	id := organise("create", "--name", "Friday", "--format", "single", "--first-to", "1").ID
	players := map[string]*process{}
	for i := range 3 {
		name := fmt.Sprint("bot ", i)
		players[name] = playAt(t, address, t.TempDir(), "--tournament", strings.ToUpper(id), "--name", name, "--frames", "20")
		players[name].await(t, "You have entered")
	}
	organise("start", id)
	places := map[string]int{}
	for name, player := range players {
		result := lastLine[runner.Result](t, 0, player.wait())
		places[name] = result.Place
		assert.Equal(t, result.Checksum, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", result.Replay)).Checksum)
	}
	assert.Equal(t, map[string]int{"bot 0": 1, "bot 1": 2, "bot 2": 3}, places, "every match is a draw, so the seeds decide")
	finished := organise("show", id)
	require.Len(t, finished.Standings, len(players))
	for _, standing := range finished.Standings {
		assert.Equal(t, places[standing.Name], standing.Place)
	}

	refused := lastLine[runner.Result](t, 1, playAt(t, address, t.TempDir(), "--tournament", id).wait())
	assert.Equal(t, []string{"refused", "the tournament is over"}, []string{refused.Outcome, refused.Error})
	for _, flags := range [][]string{{"--tournament", "12"}, {"--tournament", id, "--queue"}, {"--tournament", id, "--record", "a.bsr"}} {
		assert.Equal(t, 2, playAt(t, address, t.TempDir(), flags...).wait().status, flags)
	}
}
