package site

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

// The groups' numbers follow those of the season's matches.
const (
	wonGroup = 400 + iota
	crowdedGroup
	stoppedGroup
	liveGroup
	// groupsOnly is a player who has played no 1v1.
	groupsOnly = 50
)

func sampleGroup(number int, started time.Time) store.Group {
	return store.Group{
		ID: id(number), Game: "arena", Rules: 1, Seats: 4, Relay: relayName, Started: started, Ended: started.Add(10 * time.Minute),
		Verdict: store.Valid, Finished: true, Winner: 2, Frames: 36000, Checksum: 0x9f3c0a41d2b7e615, Replay: []byte("replay " + id(number)),
		Players: []store.GroupPlayer{
			{Seat: 1, Name: "Kestrel", Left: 9000},
			{Seat: 2, Key: key(0), Name: "Mika", Place: 1, Score: 48200},
			{Seat: 1, Key: key(groupsOnly), Name: "Pilot", Joined: 12600, Place: 2, Score: 31950},
		},
	}
}

func addGroups(t *testing.T, db *store.Store) *store.Store {
	t.Helper()
	now := time.Now()
	crowded, stopped, live := sampleGroup(crowdedGroup, now.Add(-25*time.Minute)), sampleGroup(stoppedGroup, now.Add(-35*time.Minute)), sampleGroup(liveGroup, now.Add(-5*time.Minute))
	crowded.Seats, crowded.Players, crowded.Game, crowded.Reason, crowded.Modded = 16, nil, markup, markup, true
	for seat := range crowded.Seats {
		player := (seat + 8) % len(names())
		crowded.Players = append(crowded.Players, store.GroupPlayer{Seat: seat + 1, Key: key(player), Name: names()[player], Joined: int32(seat * 900), Place: 1 + seat/8, Score: 1 << (62 - 4*seat)})
	}
	stopped.Verdict, stopped.Finished, stopped.Winner, stopped.Replay, stopped.Players = store.Unverified, false, 0, nil, nil
	live.Verdict, live.Finished = store.Live, false
	for i := range live.Players {
		live.Players[i].Place, live.Players[i].Score = 0, 0
	}
	for _, group := range []store.Group{sampleGroup(wonGroup, now.Add(-15*time.Minute)), crowded, stopped, live} {
		require.NoError(t, db.PutGroup(t.Context(), group))
	}
	return db
}

func groupPaths() []string {
	paths := []string{"/players/" + keyText(groupsOnly)}
	for number := wonGroup; number <= liveGroup; number++ {
		paths = append(paths, "/groups/"+id(number))
	}
	return paths
}

func TestGroupPages(t *testing.T) {
	handler := New(addGroups(t, opened(t, emptyFile(t))), Config{Playable: true})
	for _, path := range append(groupPaths(), "/", "/live", "/matches", "/api/groups", "/api/groups/"+id(crowdedGroup)) {
		response := get(handler, path)
		require.Equal(t, http.StatusOK, response.Code, path)
		for _, unwanted := range []string{"<script", "<img", "192.0.2.7", "ZgotmplZ", "#match=", fmt.Sprintf("%064x", 0)} {
			assert.NotContains(t, response.Body.String(), unwanted, path)
		}
	}
	for path, phrases := range map[string][]string{
		"/groups/" + id(wonGroup):         {"Mika</bdi> <span>wins", "48200", "0:00 – 2:30", "3:30 – 10:00", `x="350" width="650"`, "Not rated", "Download replay"},
		"/groups/" + id(crowdedGroup):     {"8 players win", ">mod<"},
		"/groups/" + id(stoppedGroup):     {"Not finished", "No one has joined"},
		"/groups/" + id(liveGroup):        {"Playing now", "3:30 – now", `http-equiv="refresh"`},
		"/live":                           {"/groups/" + id(liveGroup)},
		"/matches":                        {"/groups/" + id(wonGroup), "and 10 more"},
		"/players/" + keyText(groupsOnly): {"<title>Pilot", "/groups/" + id(wonGroup), "/groups/" + id(liveGroup)},
	} {
		for _, phrase := range phrases {
			assert.Contains(t, get(handler, path).Body.String(), phrase, path)
		}
	}
	assert.Equal(t, "replay "+id(wonGroup), get(handler, getJSON[groupJSON](t, handler, "/api/groups/"+id(wonGroup)).Replay).Body.String())
	for path, status := range map[string]int{
		"/groups/%00%ff": 404, "/api/groups/" + id(1): 404, "/api/groups/" + id(liveGroup) + "/replay": 404, "/api/matches/" + id(wonGroup): 404,
		"/api/groups?after=1": 400, "/api/groups?player=me": 400,
	} {
		assert.Equal(t, status, get(handler, path).Code, path)
	}
}

func TestHistoryHasBothKindsOfMatchOnceAndInOrder(t *testing.T) {
	db, start := opened(t, emptyFile(t)), time.Now()
	var want, got []string
	for number := pageMatches + 4; number > 0; number-- {
		started := start.Add(time.Duration(number/2) * time.Second)
		if number%3 == 0 {
			_, err := db.Finish(t.Context(), sampleMatch(number, 0, 1, started))
			require.NoError(t, err)
		} else {
			require.NoError(t, db.PutGroup(t.Context(), sampleGroup(number, started)))
		}
		want = append(want, id(number))
	}
	handler, links := New(db, Config{}), regexp.MustCompile(`href="(?:/groups/|/matches/)(\w+)|href="(\?after=\w+)`)
	for pages := []string{""}; len(pages) > 0; pages = pages[1:] {
		for _, link := range links.FindAllStringSubmatch(get(handler, "/matches"+pages[0]).Body.String(), -1) {
			if link[2] != "" {
				pages = append(pages, link[2])
			} else {
				got = append(got, link[1])
			}
		}
	}
	assert.Equal(t, want, got)
	assert.Len(t, getJSON[matchesJSON](t, handler, "/api/matches").Matches, len(want)/3, "the route for 1v1 has no groups")
	first := getJSON[groupsJSON](t, handler, "/api/groups?limit=1&player="+keyText(groupsOnly))
	assert.Equal(t, want[1], getJSON[groupsJSON](t, handler, "/api/groups?after="+first.Next).Groups[0].ID)
}

func TestAGroupsHeadlineTellsTeamsAndCoOpApart(t *testing.T) {
	for want, places := range map[string][2]int{"Everyone wins": {1, 1}, "No winner": {0, 0}, "Pilot": {2, 1}} {
		group := sampleGroup(1, time.Time{})
		group.Winner, group.Players[1].Place, group.Players[2].Place = 0, places[0], places[1]
		view := viewOf(group)
		assert.Equal(t, want, view.Winner+view.Headline)
	}
}

// Scripts depend on these names.
func TestTheAPIsFieldsForAGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := opened(t, emptyFile(t))
		handler := New(db, Config{})
		assert.JSONEq(t, `{"groups": []}`, get(handler, "/api/groups").Body.String())
		require.NoError(t, db.PutGroup(t.Context(), sampleGroup(1, time.Now())))
		assert.JSONEq(t, `{"id": "`+id(1)+`", "game": "arena", "rules": 1, "seats": 4, "players": [
			{"seat": 1, "name": "Kestrel", "joined": 0, "left": 9000, "place": 0, "score": 0},
			{"seat": 2, "key": "`+keyText(0)+`", "name": "Mika", "joined": 0, "place": 1, "score": 48200},
			{"seat": 1, "key": "`+keyText(groupsOnly)+`", "name": "Pilot", "joined": 12600, "place": 2, "score": 31950}],
			"started": "2000-01-01T00:00:00Z", "ended": "2000-01-01T00:10:00Z", "period_ns": 16666666, "frames": 36000,
			"checksum": "9f3c0a41d2b7e615", "winner": 2, "verdict": "valid", "finished": true, "reason": "", "queued": false, "modded": false,
			"replay": "/api/groups/`+id(1)+`/replay"}`, get(handler, "/api/groups/"+id(1)).Body.String())
	})
}
