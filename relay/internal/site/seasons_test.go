package site

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

func TestPlayersCanFindTheLadderOfASeasonThatHasEnded(t *testing.T) {
	db := opened(t, emptyFile(t))
	handler := New(db, Config{})
	played(t, db, 1, func(*store.Match) {})
	assert.NotContains(t, get(handler, "/ladder").Body.String(), "/seasons/")
	_, err := db.As(store.FromCommand).StartSeason(t.Context(), scriptName)
	require.NoError(t, err)

	for _, path := range []string{"/", "/ladder", "/players/" + keyText(0), "/seasons/1"} {
		page := get(handler, path).Body.String()
		assert.Contains(t, page, `href="/seasons/1`, path)
		assert.NotContains(t, page, scriptName, path)
	}
	assert.Regexp(t, `(?s)Season 2: &lt;script.*<td>1</td>.*Mika.*1522.*<td>2</td>.*Old Heron`, get(handler, "/seasons/1").Body.String())
	assert.Regexp(t, `(?s)No rated match this season.*<td>2</td>.*Season 1.*1478`, get(handler, "/players/"+keyText(1)).Body.String())
	for path, status := range map[string]int{"/seasons/2": http.StatusNotFound, "/seasons/x": http.StatusNotFound, "/seasons/1?after=-1": http.StatusBadRequest} {
		assert.Equal(t, status, get(handler, path).Code, path)
	}

	seasons := getJSON[seasonsJSON](t, handler, "/api/seasons").Seasons
	require.Len(t, seasons, 2)
	assert.Equal(t, []seasonJSON{{Number: 2, Name: scriptName, Started: seasons[1].Ended}, {Number: 1, Ended: seasons[0].Started}}, seasons)
	first := getJSON[finalLadderJSON](t, handler, "/api/seasons/1?limit=1")
	assert.Equal(t, []finalStandingJSON{{1, keyText(0), "Mika", 1522.32, 1, 0, 0}}, first.Players)
	rest := getJSON[finalLadderJSON](t, handler, "/api/seasons/1?limit=1&after="+first.Next)
	assert.Equal(t, []finalStandingJSON{{2, keyText(1), "Old Heron", 1477.68, 0, 1, 0}}, rest.Players)
	assert.Empty(t, rest.Next)

	require.NoError(t, db.Ban(t.Context(), store.Ban{Subject: store.Subject{Key: key(0)}}))
	assert.Equal(t, rest.Players, getJSON[finalLadderJSON](t, handler, "/api/seasons/1").Players)
}

func TestPagesSayWhatAModeratorHasDone(t *testing.T) {
	db := opened(t, emptyFile(t))
	handler, moderator := New(db, Config{}), db.As(store.FromCommand)
	played(t, db, 1, func(m *store.Match) { m.Replay = nil })
	played(t, db, 2, func(m *store.Match) { m.Replay = nil })
	_, err := moderator.Void(t.Context(), id(1), "")
	require.NoError(t, err)
	require.NoError(t, moderator.Ban(t.Context(), store.Ban{Subject: store.Subject{Key: key(0)}}))
	_, err = moderator.Forget(t.Context(), key(1))
	require.NoError(t, err)

	for _, path := range []string{"/matches", "/matches/" + id(1), "/players/" + keyText(0)} {
		page := get(handler, path).Body.String()
		assert.Contains(t, page, ">voided<", path)
		assert.Contains(t, page, "Forgotten player", path)
	}
	assert.NotContains(t, get(handler, "/matches/"+id(2)).Body.String(), "voided")
	assert.Contains(t, get(handler, "/players/"+keyText(0)).Body.String(), "Not on the ladder")
}
