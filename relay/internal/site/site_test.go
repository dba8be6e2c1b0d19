package site

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

const (
	scriptName = `<script>alert(1)</script>`
	markup     = `"><img src=x onerror=alert(1)>`
	relayName  = "192.0.2.7:7777"

	// The season's matches are numbered from 0. These come after the ordinary ones.
	hostileMatch = 300
	lastMatch    = 306
)

func names() []string {
	return []string{
		"Mika", "Old Heron", "dashcancel", "Tomás", "wakeup_dp", "Juniper", "Kestrel", "Nine Lives",
		scriptName, markup, "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "\u202eesrever", "",
	}
}

func id(number int) string      { return fmt.Sprintf("%032x", number) }
func key(player int) [32]byte   { return sha256.Sum256(fmt.Append(nil, player)) }
func keyText(player int) string { return fmt.Sprintf("%x", key(player)) }
func emptyFile(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(tb.TempDir(), "relay.db")
}

func opened(tb testing.TB, source string) *store.Store {
	tb.Helper()
	db, err := store.Open(tb.Context(), source)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}

func sampleMatch(number, one, two int, started time.Time) store.Match {
	match := store.Match{
		ID: id(number), Game: "backstep-fight", Rules: 1, Relay: relayName, Started: started, Ended: started.Add(2 * time.Minute),
		Queued: true, Verdict: store.Valid, Winner: 1, Frames: 7000, Checksum: 0x9f3c0a41d2b7e615, Replay: []byte("replay " + id(number)),
	}
	for side, player := range []int{one, two} {
		match.Players[side] = store.Player{Key: key(player), Name: names()[player], Character: []string{"ash", "brick", "wren"}[player%3]}
	}
	random := rand.New(rand.NewPCG(uint64(number), 1))
	for _, loser := range []int{1, 0, 1} {
		for health := [2]uint8{255, 255}; health[loser] > 0; {
			if hit := random.IntN(9); hit < 2 && (hit == loser || health[hit] > 70) {
				health[hit] -= min(health[hit], uint8(10+random.IntN(40)))
			}
			match.Health = append(match.Health, health)
		}
	}
	return match
}

// season stores matches of every kind. Some share a start, as they do on a busy relay.
func season(t *testing.T) *store.Store {
	t.Helper()
	db, random, now := opened(t, emptyFile(t)), rand.New(rand.NewPCG(1, 2)), time.Now()
	finish := func(match store.Match) {
		_, err := db.Finish(t.Context(), match)
		require.NoError(t, err)
	}
	for number := range hostileMatch {
		players := random.Perm(8)
		match := sampleMatch(number, players[0], players[1], now.Add(-time.Duration(hostileMatch/3-number/3)*4*time.Hour))
		if random.IntN(16) > 7+players[1]-players[0] {
			match.Winner = 2
		}
		match.Rounds[match.Winner-1], match.Rounds[2-match.Winner] = 2, uint8(number%2)
		finish(match)
	}
	hostile := sampleMatch(hostileMatch, 8, 9, now.Add(-50*time.Minute))
	hostile.Verdict, hostile.Blame, hostile.Reason, hostile.Players[0].Character = store.Forfeit, 2, markup, markup
	desync, modded, unverified, other := sampleMatch(301, 10, 11, now.Add(-40*time.Minute)), sampleMatch(302, 0, 12, now.Add(-30*time.Minute)), sampleMatch(303, 3, 4, now.Add(-20*time.Minute)), sampleMatch(304, 8, 1, now.Add(-10*time.Minute))
	desync.Verdict, desync.Blame, desync.Reason = store.Desync, 2, "side 2 contradicted the referee three times"
	modded.Modded, modded.Queued, other.Game = true, false, "z"+markup
	unverified.Verdict, unverified.Winner, unverified.Replay, unverified.Health = store.Unverified, 0, nil, nil
	for _, match := range []store.Match{hostile, desync, modded, unverified, other} {
		finish(match)
	}
	require.NoError(t, db.Begin(t.Context(), sampleMatch(305, 2, 5, now.Add(-95*time.Second))))
	require.NoError(t, db.Begin(t.Context(), sampleMatch(lastMatch, 0, 6, now.Add(-20*time.Second))))
	return db
}

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func getJSON[T any](tb testing.TB, handler http.Handler, path string) (value T) {
	tb.Helper()
	response := get(handler, path)
	require.Equal(tb, http.StatusOK, response.Code, path)
	require.NoError(tb, json.Unmarshal(response.Body.Bytes(), &value))
	return value
}

func pagePaths() []string {
	paths := []string{"/", "/live", "/matches", "/ladder", "/ladder?game=" + url.QueryEscape("z"+markup), "/matches/" + id(1), "/players?q=i", "/players?q=" + url.QueryEscape(markup)}
	for number := hostileMatch; number < lastMatch; number++ {
		paths = append(paths, "/matches/"+id(number))
	}
	for _, player := range []int{0, 8, 10, 12} {
		paths = append(paths, "/players/"+keyText(player))
	}
	return paths
}

func TestASeason(t *testing.T) {
	handler := New(season(t), Config{})

	t.Run("pages keep text as text and show no address", func(t *testing.T) {
		for _, path := range append(pagePaths(), "/api/matches", "/api/ladder", "/api/matches/"+id(hostileMatch), "/api/players/"+keyText(8)) {
			response := get(handler, path)
			require.Equal(t, http.StatusOK, response.Code, path)
			assert.Equal(t, securityPolicy, response.Header().Get("Content-Security-Policy"))
			for _, unwanted := range []string{"<script", "<img", "192.0.2.7", "ZgotmplZ", "/play/"} {
				assert.NotContains(t, response.Body.String(), unwanted, path)
			}
		}
		assert.NotContains(t, get(handler, "/ladder").Body.String(), "\u202e")
	})

	t.Run("a match's page says how it ended and what it counted for", func(t *testing.T) {
		for number, phrases := range map[int][]string{
			301: {">desync<", "contradicted the referee", "At fault:", `"up">&#43;22<`, `"down">−22<`, "<polyline", "Download replay"},
			302: {">mod<", "Not rated: played with a mod", "Nameless"},
			303: {"No winner", "Not rated: unverified"},
			305: {"Fighting now", `http-equiv="refresh"`},
		} {
			for _, phrase := range phrases {
				assert.Contains(t, get(handler, "/matches/"+id(number)).Body.String(), phrase)
			}
		}
		assert.NotContains(t, get(handler, "/matches/"+id(303)).Body.String(), "Download replay")
	})

	t.Run("paging gives each match once, newest first", func(t *testing.T) {
		all := func(query string) (matches []matchJSON) {
			for after := ""; ; {
				page := getJSON[matchesJSON](t, handler, "/api/matches?limit=7&after="+after+query)
				if matches, after = append(matches, page.Matches...), page.Next; after == "" {
					return matches
				}
			}
		}
		matches := all("")
		require.Len(t, matches, lastMatch+1)
		for i, match := range matches {
			require.Equal(t, id(lastMatch-i), match.ID)
		}
		assert.Equal(t, matches[:2], all("&live=true"))
		assert.Equal(t, matches[2:], all("&live=false"))
		others := func(m matchJSON) bool { return m.Players[0].Key != keyText(0) && m.Players[1].Key != keyText(0) }
		assert.Equal(t, slices.DeleteFunc(matches, others), all("&player="+keyText(0)))
	})

	t.Run("the ladder puts settled players first, and agrees with their pages", func(t *testing.T) {
		var ladder []standingJSON
		for page := (ladderJSON{}); len(ladder) == 0 || page.Next != ""; ladder = append(ladder, page.Players...) {
			page = getJSON[ladderJSON](t, handler, "/api/ladder?limit=3&after="+page.Next)
		}
		require.Len(t, ladder, 12)
		for i, player := range ladder {
			assert.Equal(t, i+1, player.Rank)
			assert.Equal(t, i >= 8, player.Provisional)
			if i != 0 && i != 8 {
				assert.LessOrEqual(t, player.Rating, ladder[i-1].Rating)
			}
			assert.Equal(t, i+1, getJSON[playerJSON](t, handler, "/api/players/"+player.Key).Standings[0].Rank)
		}
	})

	t.Run("the replay downloads", func(t *testing.T) {
		response := get(handler, getJSON[matchJSON](t, handler, "/api/matches/"+id(5)).Replay)
		assert.Equal(t, "replay "+id(5), response.Body.String())
		assert.Equal(t, `attachment; filename="`+id(5)+`.bsr"`, response.Header().Get("Content-Disposition"))
	})

	t.Run("bad requests are told why", func(t *testing.T) {
		for path, status := range map[string]int{
			"/nowhere": 404, "/static": 404, "/matches/%00%ff": 404, "/matches/" + id(999): 404, "/players/ab": 404, "/players/" + keyText(99): 404,
			"/api/nothing": 404, "/api/matches/" + id(303) + "/replay": 404, "/api/matches/" + id(lastMatch) + "/replay": 404,
			"/matches?after=1": 400, "/api/matches?limit=0": 400, "/api/matches?live=maybe": 400, "/api/matches?player=me": 400,
			"/api/ladder?after=1_2_NaN_" + keyText(0): 400, "/ladder?after=x": 400,
		} {
			response := get(handler, path)
			assert.Equal(t, status, response.Code, path)
			assert.Regexp(t, `^\{"error":"\w|<p class="empty">\w`, response.Body.String(), path)
		}
	})
}

// Scripts depend on these names.
func TestTheAPIsFields(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := opened(t, emptyFile(t))
		handler := New(db, Config{})
		assert.JSONEq(t, `{"matches": []}`, get(handler, "/api/matches").Body.String())
		assert.JSONEq(t, `{"game": "", "games": [], "players": []}`, get(handler, "/api/ladder").Body.String())
		match := sampleMatch(1, 0, 1, time.Now())
		match.Health = [][2]uint8{{255, 255}, {9, 0}}
		_, err := db.Finish(t.Context(), match)
		require.NoError(t, err)
		assert.JSONEq(t, `{"id": "`+id(1)+`", "game": "backstep-fight", "rules": 1, "players": [
			{"key": "`+keyText(0)+`", "name": "Mika", "character": "ash", "rating": 1522.32, "rating_change": 22.32},
			{"key": "`+keyText(1)+`", "name": "Old Heron", "character": "brick", "rating": 1477.68, "rating_change": -22.32}],
			"started": "2000-01-01T00:00:00Z", "ended": "2000-01-01T00:02:00Z", "frames": 7000, "checksum": "9f3c0a41d2b7e615",
			"winner": 1, "verdict": "valid", "blame": 0, "reason": "", "queued": true, "modded": false, "rated": true,
			"health": [[255, 255], [9, 0]], "replay": "/api/matches/`+id(1)+`/replay"}`, get(handler, "/api/matches/"+id(1)).Body.String())
		assert.JSONEq(t, `{"game": "backstep-fight", "games": ["backstep-fight"], "players": [{"game": "backstep-fight", "rank": 1,
			"key": "`+keyText(0)+`", "name": "Mika", "rating": 1522.32, "deviation": 342.55, "provisional": true,
			"matches": 1, "wins": 1, "losses": 0, "draws": 0, "quits": 0, "desyncs": 0}], "next": "`+getJSON[ladderJSON](t, handler, "/api/ladder?limit=1").Next+`"}`,
			get(handler, "/api/ladder?limit=1").Body.String())
	})
}

func TestWithoutItsDatabaseTheSiteSaysSo(t *testing.T) {
	db := opened(t, emptyFile(t))
	handler := New(db, Config{})
	require.NoError(t, db.Close())
	for _, path := range append(pagePaths(), "/api/matches", "/api/ladder", "/api/matches/"+id(1)+"/replay") {
		response := get(handler, path)
		assert.Equal(t, http.StatusServiceUnavailable, response.Code, path)
		assert.Contains(t, response.Body.String(), "cannot read its records")
		assert.NotContains(t, response.Body.String(), "sql")
	}
	assert.Equal(t, http.StatusOK, get(handler, "/static/style.css").Code)
}

func TestRequestsTakeTurnsAndAreGivenUpInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, entered, statuses := newSite(nil, Config{}), make(chan struct{}, 10), make(chan int)
		stuck := api(func(r *http.Request) (int, error) {
			entered <- struct{}{}
			<-r.Context().Done()
			return 0, r.Context().Err()
		})
		start := time.Now()
		for range 10 {
			go func() {
				statuses <- get(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, stuck) }), "/").Code
			}()
		}
		synctest.Wait()
		assert.Len(t, entered, maxRequestsAtOnce)
		for range 10 {
			assert.Equal(t, http.StatusServiceUnavailable, <-statuses)
		}
		assert.Equal(t, answerTime, time.Since(start))
	})
}

func TestTheChartKeepsOnlyTheCorners(t *testing.T) {
	match := store.Record{Match: store.Match{Frames: 7200, Health: [][2]uint8{{255, 255}, {255, 255}, {255, 255}, {255, 55}, {255, 0}}}}
	assert.Equal(t, &chart{4, [2]string{"0,0 4,0", "0,0 2,0 3,200 4,255"}, [5]string{"0:00", "0:30", "1:00", "1:30", "2:00"}}, chartOf(match))
}

func TestAMatchLinksToTheGameOnlyIfThereIsSomethingToWatch(t *testing.T) {
	handler := New(season(t), Config{Playable: true})
	pageOf := func(number int) string { return get(handler, "/matches/"+id(number)).Body.String() }
	assert.Contains(t, pageOf(1), `href="/play/#match=`+id(1)+`">Watch replay<`)
	assert.Contains(t, pageOf(lastMatch), `href="/play/#match=`+id(lastMatch)+`">Watch live<`)
	assert.NotContains(t, pageOf(303), "#match=", "it has no replay")
}
