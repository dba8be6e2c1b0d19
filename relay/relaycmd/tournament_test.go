package relaycmd

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

func TestAnOrganiserRunsATournamentByCommandsAndEachActIsLogged(t *testing.T) {
	program, data := Program{Name: "tug-relay", Games: []relay.Game{race("tug", 1, 0), race("pull", 1, 0), race("tug", 2, 0)}}, t.TempDir()
	run := func(status int, line string) string {
		t.Helper()
		return operate(t, program, status, append(strings.Split("tournament "+line, " "), "--data", data)...)
	}
	assert.Contains(t, run(2, "create --name Friday"), "there is no "+filepath.Join(data, "relay.db"))
	db, err := store.Open(t.Context(), filepath.Join(data, "relay.db"))
	require.NoError(t, err)
	defer db.Close() //nolint:errcheck // every write has reported

	var made struct{ ID, State, Game, Format string }
	require.NoError(t, json.Unmarshal([]byte(run(0, "create --name Friday\tnight --format Round_Robin --first-to 3 --json")), &made))
	assert.Equal(t, []string{"open", "tug", "round-robin"}, []string{made.State, made.Game, made.Format})
	assert.Contains(t, run(1, "start "+made.ID), "needs two entrants")
	run(0, "check-in "+made.ID)
	entered, err := db.ChangeTournament(t.Context(), made.ID, func(b *bracket.Tournament) error {
		for i, name := range []string{"Ann", "Bo", "Cy"} {
			require.NoError(t, b.Enter(bracket.Key{byte(i + 1)}, name))
		}
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, 2, entered.Rules)

	assert.Regexp(t, `1 +Round 1 +Bo +Cy +0-0 +called`, run(0, "start "+strings.ToUpper(made.ID)))
	assert.Contains(t, run(0, "correct "+made.ID+" 1 --winner cy --loser-score 2"), `Set 1 goes to "Cy", by 3 to 2.`)
	assert.Contains(t, run(0, "disqualify "+made.ID+" 010000"), `"Ann"`)
	assert.Regexp(t, `(?s)Friday night: finished.* 2-0 +1 +Cy.*2-3 +won by Cy, organiser's ruling`, run(0, "show "+made.ID))
	assert.Contains(t, run(0, "correct "+made.ID+" 1 --replay"), "The tournament runs again")
	run(0, "cancel "+made.ID)
	assert.Regexp(t, made.ID+` +cancelled +round-robin +3 +Friday night`, run(0, "list"))

	for line, complaint := range map[string]string{"start 00000000": "no tournament 00000000", "cancel " + made.ID: "was cancelled"} {
		assert.Contains(t, run(1, line), complaint)
	}
	for line, complaint := range map[string]string{
		"start 12": "8 hex digits", "create": "--name", "create --name A --format swiss": "single, double or round-robin",
		"create --name A --game chess": `["tug" "pull"]`, "create --name A --first-to 0": "first to 1 to 10", "correct " + made.ID + " 1": "--winner",
	} {
		assert.Contains(t, run(2, line), complaint)
	}
	assert.Contains(t, run(0, "correct --help"), "tug-relay tournament correct 3fa9c2d1")

	acts, err := db.Acts(t.Context(), store.Selection{Limit: 20})
	require.NoError(t, err)
	var kinds []string
	for _, act := range acts {
		kinds = append(kinds, strings.TrimPrefix(act.Kind, "tournament "))
		assert.Equal(t, act.Kind == "tournament disqualify", act.Player == [32]byte{1})
	}
	assert.ElementsMatch(t, []string{"create", "check-in", "start", "correct", "disqualify", "correct", "cancel"}, kinds)
}

func TestAnEntrantIsShownAsDroppedAfterTwoNoShows(t *testing.T) {
	b, err := bracket.New("3fa9c2d1", bracket.Settings{Name: "Friday", Game: "tug", Format: tournament.RoundRobin, FirstTo: 1, NoShow: time.Minute, MaxEntrants: 4})
	require.NoError(t, err)
	for i, name := range []string{"Ann", "Bo", "Cy", "Di"} {
		require.NoError(t, b.Enter(bracket.Key{byte(i + 1)}, name))
	}
	require.NoError(t, b.Start(nil))
	for _, status := range []string{"entered", "dropped"} {
		for _, call := range b.Calls() {
			sides := b.Set(call.Set).Entrants
			b.TimeOut(call, [2]bool{sides[0] < sides[1], sides[1] < sides[0]}) // the better seed is absent
		}
		shown := describeTournament(moderation.Organised{Report: b.Report()})
		assert.Regexp(t, status+` .* Ann\n`, shown)
		assert.Regexp(t, `entered .* Di\n`, shown)
	}
}
