package site

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
)

// addTournament has the first entrants of names play up to that many matches, of which the last is left live. With none it stays open.
func addTournament(t *testing.T, db *store.Store, name string, format tournament.Format, entrants, matches int) (path string) {
	t.Helper()
	made, err := db.CreateTournament(t.Context(), store.FromProgram, bracket.Settings{Name: name, Game: "backstep-fight", Format: format, FirstTo: 2, NoShow: time.Minute})
	require.NoError(t, err)
	_, err = db.ChangeTournament(t.Context(), made.ID, func(b *bracket.Tournament) error {
		for player, name := range names()[:entrants] {
			require.NoError(t, b.Enter(key(player), name))
		}
		if matches > 0 {
			require.NoError(t, b.Start(nil))
			b.TimeOut(b.Calls()[0], [2]bool{false, true})
		}
		random := rand.New(rand.NewPCG(1, 2))
		for left := matches; left > 0 && b.State == tournament.Running; left-- {
			match, room := bracket.Match{ID: id(left), Outcome: bracket.Won, Winner: 1 + random.IntN(5)/3}, b.Calls()[0]
			if left == 1 {
				match = bracket.Match{ID: id(left), Outcome: bracket.Live}
			}
			b.Record(room, b.Keys(b.Set(room.Set)), match)
		}
		return nil
	})
	require.NoError(t, err)
	return "/tournaments/" + made.ID
}

// addTournaments returns the paths of a running one, a finished one, a round robin, an open one, and their list.
func addTournaments(t *testing.T, db *store.Store) []string {
	t.Helper()
	return []string{
		addTournament(t, db, "Friday night at the harbour", tournament.Double, len(names()), 32),
		addTournament(t, db, scriptName+strings.Repeat("W", 35), tournament.Single, 6, 99),
		addTournament(t, db, "Club league", tournament.RoundRobin, 5, 14),
		addTournament(t, db, markup, tournament.Double, 3, 0),
		"/tournaments",
	}
}

func TestTournamentPagesKeepNamesAsTextAndLinkEachMatch(t *testing.T) {
	db := opened(t, emptyFile(t))
	paths, handler := addTournaments(t, db), New(db, Config{})
	for _, path := range paths {
		answer := get(handler, path)
		require.Equal(t, http.StatusOK, answer.Code, path)
		for _, unsafe := range []string{"<script", "<img", "\u202e"} {
			assert.NotContains(t, answer.Body.String(), unsafe, path)
		}
	}
	running, finished := get(handler, paths[0]).Body.String(), get(handler, paths[1]).Body.String()
	assert.Equal(t, 32, strings.Count(running, `href="/matches/`))
	assert.Contains(t, running, `http-equiv="refresh"`)
	assert.NotContains(t, finished, `http-equiv="refresh"`)
	for _, path := range []string{"/tournaments/00000000", "/api/tournaments/%00'", "/api/tournaments/x"} {
		assert.Equal(t, http.StatusNotFound, get(handler, path).Code, path)
	}
}

func TestTheTournamentAPIsFields(t *testing.T) {
	db := opened(t, emptyFile(t))
	path, handler := addTournament(t, db, "Friday", tournament.Single, 2, 1), New(db, Config{})
	summary := `"id":"` + strings.TrimPrefix(path, "/tournaments/") + `","name":"Friday","game":"backstep-fight","format":"single","first_to":2,
		"state":"finished","check_in":false,"entrant_count":2,"max_entrants":256`
	entrants := `[{"name":"Mika","key":"` + keyText(0) + `","status":"entered","seed":1,"place":1,"won":1,"lost":0},
		{"name":"Old Heron","key":"` + keyText(1) + `","status":"entered","seed":2,"place":2,"won":0,"lost":1}]`
	assert.JSONEq(t, `{`+summary+`,"no_show_seconds":60,"entrants":`+entrants+`,"standings":`+entrants+`,"sets":[{"number":1,"section":"main","round":1,
		"round_name":"Final","row":1,"rows":1,"state":"decided","entrants":[1,2],"score":[0,0],"winner":1,"decision":"no_show","matches":[]}]}`,
		get(handler, "/api"+path).Body.String())

	open := addTournament(t, db, "Saturday", tournament.Single, 0, 0)
	assert.Contains(t, get(handler, "/api"+open).Body.String(), `"entrants":[],"standings":[],"sets":[]`)
	first := getJSON[tournamentList](t, handler, "/api/tournaments?limit=1")
	second := getJSON[tournamentList](t, handler, "/api/tournaments?limit=1&after="+first.Next)
	assert.ElementsMatch(t, []string{"Saturday", "Friday", ""}, []string{first.Tournaments[0].Name, second.Tournaments[0].Name, second.Next})
}

func TestOnlyAnOpenTournamentsPageSaysHowToEnterAndAtWhichAddress(t *testing.T) {
	db := opened(t, emptyFile(t))
	open, running := addTournament(t, db, "Friday", tournament.Single, 4, 0), addTournament(t, db, "Saturday", tournament.Single, 4, 1)
	handler := New(db, Config{})
	assert.Regexp(t, `(?s)How to enter.*>relay.example:7777</code>.*Tournaments`, get(handler, "http://relay.example:7777"+open).Body.String())
	assert.NotContains(t, get(handler, running).Body.String(), "How to enter")
}
