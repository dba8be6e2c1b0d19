package menu

import (
	"fmt"
	"net/http"
	"path/filepath"

	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

const askingPassword = "writing relay's password"

func (w *testNetwork) makePrivate(password string) {
	archive, err := relay.OpenArchive(w.t.Context(), filepath.Join(w.t.TempDir(), "relay.db"))
	require.NoError(w.t, err)
	w.stopRelay()
	w.startRelay(relay.Config{Key: netplay.Key{1}, Archive: archive, Password: password, Play: http.NotFoundHandler()})
	w.t.Cleanup(func() {
		w.stopRelay()
		require.NoError(w.t, archive.Close())
	})
}

func TestAPrivateRelaysPasswordIsAskedForOnceAndOpensItsReplaysToo(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		w.makePrivate("open sesame")
		ann := w.named("Ann")
		ann.choose("Enter a room")
		ann.write("dojo")
		ann.await(askingPassword)
		assert.Empty(t, ann.top().(*textEntry).problem)
		ann.write("open barley")
		ann.until("the second question", func() bool { return ann.top().name() == askingPassword })
		assert.Contains(t, ann.top().(*textEntry).problem, "not this relay's password")
		ann.typed = []rune("open sesame")
		ann.wait(1)
		ann.picture("password")
		ann.keys("enter")
		ann.await("lobby")
		ann.exitLobby()
		ann.enter("Enter a room", "dojo")

		bo := w.named("Bo", func(config *Config) { config.Online.Relay.Password = "open sesame" })
		bo.enter("Enter a room", "dojo")
		fightFirst(ann, bo)
		assert.Contains(t, ann.lobby.Invitation(), "/play/#room=DOJO")
		match := online.Place{Relay: relayHost + ":7777", MatchID: ann.lobby.Match.ID()}
		ann.await("online results")
		ann.wait(60)

		later := w.addPlayer(startedWith(match))
		later.await(askingPassword)
		later.write("open sesame")
		later.await("replay")
		w.addPlayerWith(bo.config.Profile, startedWith(match)).await("replay")
	})
}

func TestTheOnlineMenuLinksToThePlayersOwnPage(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		var opened string
		ann, bo := w.inRoom(func(config *Config) {
			config.Online.OpenLink = func(link string) error {
				opened = link
				return nil
			}
		})
		ann.until("an opponent", ann.lobby.HasOpponent)
		key := ann.lobby.Room().Seats[1].PublicKey
		bo.exitLobby()
		bo.picture("online-menu")
		bo.choose("My page")
		bo.picture("my-page")
		bo.choose("Open it in a browser")
		assert.Equal(t, fmt.Sprintf("http://%s:7777/players/%x", relayHost, key), opened)
	})
}
