package admin

import (
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

// addTournament stores an open one of the first four players, and returns its id.
func addTournament(t *testing.T, db *store.Store) string {
	t.Helper()
	settings := bracket.Settings{Name: markup, Game: "duel", Rules: 1, Format: tournament.Single, FirstTo: 2, NoShow: time.Minute}
	made, err := db.CreateTournament(t.Context(), store.FromCommand, settings)
	require.NoError(t, err)
	_, err = db.ChangeTournament(t.Context(), made.ID, func(b *bracket.Tournament) error {
		for player := range 4 {
			require.NoError(t, b.Enter(label(player).Key, label(player).Name))
		}
		return nil
	})
	require.NoError(t, err)
	return made.ID
}

func TestAnOrganiserRunsATournamentByForms(t *testing.T) {
	c := newCommunity(t)
	pages, path := New(c.Tools, "", moderation.Game{Name: "duel", Rules: 1}), "/tournaments/"+c.tournamentID
	post := func(path, act string) string {
		t.Helper()
		response := ask(pages, path, "act=tournament+"+act)
		require.Equal(t, http.StatusSeeOther, response.Code, response.Body)
		page := ask(pages, response.Header().Get("Location"), "").Body.String()
		assert.NotContains(t, page, "<img")
		return html.UnescapeString(page)
	}
	const create = "create&format=round-robin&first-to=3&no-show=30&text="
	assert.Contains(t, post("/tournaments", create+url.QueryEscape(markup)), "open · Round robin · first to 3")
	assert.Contains(t, post(path, "start"), `<option value="`+keyOf(rude)+`">`)
	running, err := c.Tournament(t.Context(), c.tournamentID)
	require.NoError(t, err)
	winner := running.Entrants[running.Sets[0].Entrants[1]-1]
	assert.Contains(t, post(path, "correct&set=1&loser-score=1&winner="+winner.Key.String()), "won by "+winner.Name+", organiser's ruling")
	assert.NotContains(t, post(path, "correct&set=1&winner=replay"), "won by")
	assert.Contains(t, post(path, "disqualify&sure=on&player="+keyOf(rude)), "walkover")

	for act, status := range map[string]int{
		"cancel": http.StatusBadRequest, create + strings.Repeat("x", 61): http.StatusBadRequest, "correct&set=x": http.StatusBadRequest,
		"correct&set=1": http.StatusConflict, "check-in": http.StatusConflict, "explode": http.StatusBadRequest,
	} {
		assert.Equal(t, status, ask(pages, path, "act=tournament+"+act).Code, act)
	}
	assert.Contains(t, post(path, "cancel&sure=on"), "The tournament is cancelled.")
	assert.Equal(t, http.StatusNotFound, ask(pages, "/tournaments/00000000", "").Code)
}
