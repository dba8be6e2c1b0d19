package site

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

// played stores a match as a relay does, after a change to the usual one.
func played(t *testing.T, db *store.Store, number int, change func(*store.Match)) {
	t.Helper()
	match := sampleMatch(number, 0, 1, time.Now().Add(time.Duration(number)*time.Second))
	change(&match)
	require.NoError(t, db.Begin(t.Context(), match))
	_, err := db.Finish(t.Context(), match)
	require.NoError(t, err)
}

func TestTheHomePageSaysWhatThisIsAndHowToJoin(t *testing.T) {
	db := opened(t, emptyFile(t))
	plain := get(New(db, Config{Port: "7777"}), "http://example.org:8000/").Body.String()
	assert.Contains(t, plain, "This is a relay")
	assert.Contains(t, plain, `class="address">example.org:8000<`)
	assert.NotContains(t, plain, "password")

	proxied := get(New(db, Config{Port: "7777", Playable: true, Private: true}), "http://example.org/").Body.String()
	for _, phrase := range []string{`class="address">example.org:7777<`, "<code>http://example.org<", "Play in this browser", "the same password"} {
		assert.Contains(t, proxied, phrase)
	}
}

func TestAPlayersPageAgreesWithTheLadder(t *testing.T) {
	db := opened(t, emptyFile(t))
	handler := New(db, Config{})
	played(t, db, 1, func(*store.Match) {})
	played(t, db, 2, func(m *store.Match) { m.Queued, m.Players[0].Name = false, "Renamed" })
	page := get(handler, "/players/"+keyText(0)).Body.String()
	assert.Contains(t, page, "Provisional")
	assert.Contains(t, page, "<dd>#1</dd>")
	assert.Contains(t, page, "<dd>1 · 0 · 0</dd>")
	assert.Contains(t, page, "rated matches only")
	for _, text := range []string{page, get(handler, "/ladder").Body.String(), get(handler, "/players?q=e").Body.String()} {
		assert.Contains(t, text, "Renamed")
		assert.NotContains(t, text, "Mika")
	}
}

func TestAMatchShowsItsRoundsAndADrawIsCalledOne(t *testing.T) {
	db := opened(t, emptyFile(t))
	handler := New(db, Config{})
	played(t, db, 1, func(m *store.Match) { m.Rounds = [2]uint8{2, 0} })
	played(t, db, 2, func(m *store.Match) { m.Winner = 0 })
	assert.Contains(t, get(handler, "/matches/"+id(1)).Body.String(), ">2–0<")
	assert.Contains(t, get(handler, "/api/matches/"+id(1)).Body.String(), `"rounds":0`)
	assert.NotContains(t, get(handler, "/api/matches/"+id(2)).Body.String(), "rounds")
	list := get(handler, "/matches").Body.String()
	assert.Equal(t, []int{1, 1, 1}, []int{strings.Count(list, ">Draw<"), strings.Count(list, "Rounds won"), strings.Count(list, ">2–0<")})
}

func TestATrailingSlashLeadsToThePageAndNeverToAnotherHost(t *testing.T) {
	handler := New(nil, Config{})
	for path, want := range map[string]string{
		"/ladder/?game=a": "/ladder?game=a", "/api/matches//": "/api/matches", "//example.org/": "/example.org", `/\example.org/`: "/%5Cexample.org",
	} {
		response := get(handler, path)
		assert.Equal(t, http.StatusMovedPermanently, response.Code, path)
		assert.Equal(t, want, response.Header().Get("Location"))
	}
}

func TestANameThatLeavesNoMarkHasAStandIn(t *testing.T) {
	for _, name := range []string{"", " \u3000", "\u200b\u200d", "\u3164", "\u2800", "\ufe0f\u0301", "\U000e0041", "\u202e"} {
		assert.Equal(t, "Nameless", displayName(name), "%+q", name)
	}
	for _, name := range []string{"やすい", ".", "👩\u200d🔬"} {
		assert.Equal(t, name, displayName(name))
	}
}

func TestSearchFindsRatedAndUnratedPlayersHoweverTheNameIsTyped(t *testing.T) {
	db := addGroups(t, opened(t, emptyFile(t)))
	for number, name := range []string{"Élan", "Relax", "ВОЛК", "100%", "el"} {
		played(t, db, number, func(m *store.Match) {
			m.Queued, m.Players[0] = number == 0, store.Player{Key: key(100 + number), Name: name}
		})
	}
	for number := range maxFound + 1 {
		played(t, db, 100+number, func(m *store.Match) {
			m.Queued, m.Players[0] = false, store.Player{Key: key(200 + number), Name: "Guest"}
		})
	}
	handler := New(db, Config{})
	search := func(query string) searchJSON {
		return getJSON[searchJSON](t, handler, "/api/players?q="+url.QueryEscape(query))
	}
	for query, want := range map[string][]string{
		" ＥＬa\u200b ": {"Élan", "Relax"}, "волк": {"ВОЛК"}, "%": {"100%"}, "' OR 1=1 --": nil, "": nil,
		strings.ToUpper(keyText(101)[:6]): {"Relax"}, keyText(102): {"ВОЛК"}, "juniper": {"Juniper"},
	} {
		var got []string
		for _, player := range search(query).Players {
			got = append(got, player.Name)
		}
		assert.Equal(t, want, got, query)
	}
	assert.Equal(t, "el", search("el").Players[0].Name, "the whole name comes first")
	many := search("guest")
	assert.Len(t, many.Players, maxFound)
	assert.True(t, many.More)
	for _, query := range []string{strings.Repeat("x", maxQueryRunes+1), "%ff"} {
		assert.Equal(t, http.StatusBadRequest, get(handler, "/players?q="+query).Code)
	}
}
