package admin

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

const markup = `<img src=x onerror=alert(1)>"'`

// rude is the player whom the tests moderate. All that they have typed is markup.
const rude = 1

func label(player int) store.Label {
	names := []string{"Mika", markup, "Tomás", strings.Repeat("W", 32), "مرحبا", ""}
	return store.Label{Key: store.KeyDigest([32]byte{byte(player)}), Name: names[player]}
}

func keyOf(player int) string  { return moderation.Key(label(player).Key).String() }
func matchID(match int) string { return keyOf(match)[:32] }

// community is a relay's database with something on every page.
type community struct {
	*moderation.Tools
	reportID, tournamentID string
}

func newCommunity(t *testing.T) community {
	t.Helper()
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "relay.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	c := community{Tools: moderation.New(db, store.FromAdminPage, "")}
	done := func(_ moderation.Done, err error) { require.NoError(t, err) }

	changes := store.ConnectionChanges{Relay: "europe-1f2e3d4c"}
	for player, activity := range []store.Activity{store.Playing, store.Playing, store.Watching, store.Queued, store.Idle, store.Idle} {
		who, other := label(player), label((player+1)%6)
		connection := store.Connection{Player: who.Key, Name: who.Name, Game: "duel", Platform: "linux/amd64", Activity: activity, Started: time.Now()}
		connection.Address = fmt.Sprintf("203.0.113.%d/32", player)
		if player < 3 {
			connection.Room, connection.MatchID = "DOJO", matchID(4)
		}
		changes.Changed = append(changes.Changed, connection)
		_, err := db.Finish(ctx, store.Match{
			ID: matchID(5 - player), Game: "duel", Queued: true, Verdict: store.Valid, Winner: 1, Replay: []byte("a replay"),
			Players: [2]store.Player{{Key: who.Key, Name: who.Name}, {Key: other.Key, Name: other.Name}},
		})
		require.NoError(t, err)
		if player == 0 {
			done(c.StartSeason(ctx, "Spring"))
		}
	}
	require.NoError(t, db.PutConnections(ctx, changes))
	report := store.Report{Reporter: label(2), Reported: label(rude), MatchID: matchID(4), Text: "Insults " + markup, Connected: time.Now()}
	for index, text := range []string{"good luck", markup, "please stop", strings.Repeat("W", 200)} {
		report.Chat = append(report.Chat, store.ChatLine{Said: time.Now(), Speaker: label(2 - index%2), Text: text})
	}
	require.NoError(t, db.PutReport(ctx, report))
	reports, err := c.Reports(ctx, store.Selection{Limit: 1}, false)
	require.NoError(t, err)
	c.reportID = reports[0].ID
	c.tournamentID = addTournament(t, db)
	done(c.Mute(ctx, label(3).Key, moderation.Term(time.Hour), markup))
	_, err = c.Ban(ctx, store.Subject{Key: label(4).Key}, 0, markup, true)
	require.NoError(t, err)
	return c
}

// paths are of every kind of page.
func (c community) paths() []string {
	return []string{
		"/", "/reports", "/reports/" + c.reportID, "/players?q=" + url.QueryEscape(markup), "/players/" + keyOf(rude),
		"/matches", "/matches?id=" + matchID(4), "/bans", "/seasons", "/acts", "/tournaments", "/tournaments/" + c.tournamentID,
	}
}

func (c community) actCount(t *testing.T) int {
	t.Helper()
	acts, err := c.Acts(t.Context(), store.Selection{Limit: 100})
	require.NoError(t, err)
	return len(acts)
}

// ask sends a request as a moderator's browser on the relay's machine would, after any changes. With a form it is a POST.
func ask(pages http.Handler, path, form string, changes ...func(*http.Request)) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:7778"+path, strings.NewReader(form))
	request.RemoteAddr = "127.0.0.1:40000"
	if form != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, change := range changes {
		change(request)
	}
	response := httptest.NewRecorder()
	pages.ServeHTTP(response, request)
	return response
}

func TestWhatPlayersTypeStaysTextOnEveryPage(t *testing.T) {
	c := newCommunity(t)
	pages := New(c.Tools, "")
	for _, path := range c.paths() {
		response := ask(pages, path, "")
		require.Equal(t, http.StatusOK, response.Code, path)
		assert.NotContains(t, response.Body.String(), "<img", path)
		assert.Contains(t, html.UnescapeString(response.Body.String()), markup, path)
	}
}

func TestEachActIsAFormThatSaysWhatItDid(t *testing.T) {
	c := newCommunity(t)
	pages, key := New(c.Tools, ""), "&key="+keyOf(rude)
	acts := [][2]string{
		{"kick" + key, "Kicked"}, {"mute&for=1d" + key, "Muted"}, {"unmute" + key, "may chat again"},
		{"rename&text=Polite" + key, "to Polite"}, {"unrename" + key, "their own name"},
		{"ban&address=on" + key, "the address 203.0.113.1/32"}, {"unban" + key, "Lifted the ban"},
		{"announce&text=Finals", "Announced"}, {"unannounce", "Withdrew"}, {"close&id=" + c.reportID, "Closed the report"},
		{"void&sure=on&id=" + matchID(4), "Later matches rated again: 4"}, {"season+start&sure=on", "Season 3"},
	}
	before := c.actCount(t)
	for _, act := range acts {
		response := ask(pages, "/bans", "act="+act[0])
		require.Equal(t, http.StatusSeeOther, response.Code, response.Body)
		assert.Contains(t, ask(pages, response.Header().Get("Location"), "").Body.String(), act[1])
	}
	assert.Equal(t, before+len(acts), c.actCount(t))
	assert.NotContains(t, ask(pages, "/bans?done=Season", "").Body.String(), `class="done"`)

	export := ask(pages, "/players/"+keyOf(3)+"/export", "-").Body.Bytes()
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	require.NoError(t, err)
	assert.Len(t, archive.File, 3)
	for form, status := range map[string]int{
		"act=forget" + key: http.StatusBadRequest, "act=mute&key=7": http.StatusBadRequest, "act=explode": http.StatusBadRequest,
		"act=announce&text=" + strings.Repeat("x", maxFormBytes): http.StatusBadRequest, "act=unmute" + key: http.StatusConflict,
	} {
		assert.Equal(t, status, ask(pages, "/", form).Code, "%.20s", form)
	}
	require.Equal(t, http.StatusSeeOther, ask(pages, "/", "act=forget&sure=on"+key).Code)
	assert.Equal(t, http.StatusNotFound, ask(pages, "/players/"+keyOf(rude), "").Code)
}

func header(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func TestOnlyTheModeratorsOwnRequestsAreAnswered(t *testing.T) {
	const announce = "act=announce&text=Finals"
	c := newCommunity(t)
	pages, before := New(c.Tools, ""), c.actCount(t)
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	for name, change := range map[string]func(*http.Request){
		"a name that resolves to this machine": host("other.example:7778"), "a name that starts like ours": host("localhost.other.example"),
		"another machine": func(r *http.Request) { r.RemoteAddr = "192.0.2.9:40000" }, "a proxy": header("X-Forwarded-For", "192.0.2.9"),
	} {
		assert.Equal(t, http.StatusForbidden, ask(pages, "/", "", change).Code, name)
		assert.Equal(t, http.StatusForbidden, ask(pages, "/", announce, change).Code, name)
	}
	for name, change := range map[string]func(*http.Request){
		"another site": header("Sec-Fetch-Site", "cross-site"), "the public port": header("Sec-Fetch-Site", "same-site"),
		"an older browser": header("Origin", "http://127.0.0.1:7777"), "a sandboxed frame": header("Origin", "null"),
	} {
		assert.Equal(t, http.StatusForbidden, ask(pages, "/", announce, change).Code, name)
	}
	ask(pages, "/?"+announce, "")
	assert.Equal(t, before, c.actCount(t))
	for _, name := range []string{"LOCALHOST:7778", "[::1]:7778"} {
		assert.Equal(t, http.StatusSeeOther, ask(pages, "/", announce, host(name), header("Sec-Fetch-Site", "same-origin")).Code, name)
	}
	assert.Equal(t, "DENY", ask(pages, "/", "").Header().Get("X-Frame-Options"))
}

func TestWithAPasswordAnyMachineNeedsItAndGuessesAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pages := newGuard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), "sesame")
		afar := func(password string) func(*http.Request) {
			return func(r *http.Request) {
				r.RemoteAddr, r.Host = "192.0.2.9:40000", "relay.example"
				r.SetBasicAuth("any", password)
			}
		}
		assert.Equal(t, http.StatusUnauthorized, ask(pages, "/", "").Code)
		assert.Equal(t, http.StatusForbidden, ask(pages, "/", "-", afar("sesame"), header("Sec-Fetch-Site", "cross-site")).Code)
		for range guessBurst {
			assert.Equal(t, http.StatusUnauthorized, ask(pages, "/", "", afar("guess")).Code)
		}
		assert.Equal(t, http.StatusTooManyRequests, ask(pages, "/", "", afar("sesame")).Code)
		time.Sleep(time.Second)
		assert.Equal(t, http.StatusOK, ask(pages, "/", "", afar("sesame")).Code)
	})
}

func TestVoidIsOfferedOnlyForAMatchOfThisSeason(t *testing.T) {
	pages := New(newCommunity(t).Tools, "")
	assert.Contains(t, ask(pages, "/matches?id="+matchID(4), "").Body.String(), `value="void"`)
	past := ask(pages, "/matches?id="+matchID(5), "").Body.String()
	assert.NotContains(t, past, `value="void"`)
	assert.Contains(t, past, "its season has ended")
}
