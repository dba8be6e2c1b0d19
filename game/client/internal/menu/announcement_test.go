package menu

import (
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// moderate posts a form to the relay's admin pages.
func (w *testNetwork) moderate(form url.Values) {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(form.Encode()))
	request.RemoteAddr = "127.0.0.1:40000"
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	w.server.AdminPages("").ServeHTTP(response, request)
	require.Equal(w.t, http.StatusSeeOther, response.Code, response.Body)
}

func TestAnAnnouncementWaitsForTheFightAndAGivenNameIsOnTheHealthBar(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		w.withArchive("")
		ann, bo := w.inRoom()
		ann.wait(150) // for the relay to note who is connected
		w.moderate(url.Values{"act": {"rename"}, "key": {hex.EncodeToString(ann.lobby.room.Seats[1].PublicKey[:])}, "text": {"Polite"}})
		bo.until("his new name", func() bool { return bo.lobby.room.Seats[1].Name == "Polite" })
		fightFirst(ann, bo)
		assert.Equal(t, [2]string{"Ann", "Polite"}, ann.lobby.Match.Names)

		w.moderate(url.Values{"act": {"announce"}, "text": {strings.Repeat("The weekly starts at 20:00, so check in now. ", 4)}})
		ann.until("the announcement", func() bool { return ann.announcement.text != "" })
		ann.at("online fight")
		assert.False(t, ann.announcement.showing)
		ann.await("online results")
		ann.awaitRow("Opponent", "Polite")
		ann.show("announcement")
		assert.True(t, ann.announcement.showing)
		ann.until("it to go", func() bool { return !ann.announcement.showing })
	})
}
