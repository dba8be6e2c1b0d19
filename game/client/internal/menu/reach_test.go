package menu

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

func TestARelayWithAnotherKeyIsUsedOnlyOnceThePlayerTrustsIt(t *testing.T) {
	onTestNetwork(t, func(_ *testing.T, w *testNetwork) {
		ann := w.named("Ann")
		ann.enter("Enter a room", "dojo")
		ann.choose("Leave")
		ann.wait(60)
		w.stopRelay()
		w.startRelay(relay.Config{Key: netplay.Key{2}})
		for _, answer := range []string{"Stay away", "Trust"} {
			ann.choose("Make a room")
			ann.await("changed key")
			ann.show("key")
			ann.choose(answer)
		}
		ann.await("lobby")
	})
}

func TestALobbySaysThatItsRelayIsOutOfReachAndIsWholeWhenItIsBack(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		assert.NotContains(t, ann.lobby.Invitation(), "http", "this relay has no game for browsers")
		ann.offline.Store(true)
		ann.awaitStatus("Reconnecting")
		ann.show("reconnecting")
		ann.offline.Store(false)
		ann.awaitStatus("Choose your fighter")
		fightFirst(ann, bo)
	})
}

func TestAServiceIsReachedAtARememberedAddressWhenTheUsualOneIsDead(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		const alive, dead = relayHost + ":7777", "192.0.2.9:7777"
		w.withArchive(alive)
		ann := w.named("Ann")
		ann.enter("Enter a room", "dojo")
		ann.choose("Leave")
		pins, err := os.ReadFile(ann.config.Profile.Relays())
		require.NoError(t, err)
		// As if the service had first been reached at an address that has died since.
		pins = bytes.ReplaceAll(pins, []byte(alive+"' = "), []byte(dead+"' = "))
		require.NoError(t, os.WriteFile(ann.config.Profile.Relays(), pins, 0o600))
		ann.settings.Online.Relay = dead
		ann.enter("Enter a room", "dojo")
	})
}

func TestMistakesInAnAddressOrCodeAreExplained(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann := w.addPlayer()
		ann.choose("Online")
		ann.choose("Enter a room")
		ann.write("192.0.2.9:x")
		assert.Contains(t, ann.top().(*textEntry).problem, "the port must be a number")
		ann.keys("backspace backspace enter")
		ann.write("no%")
		assert.Contains(t, ann.top().(*textEntry).problem, "letters from A to Z and digits")
		ann.keys("backspace enter")
		ann.show("connecting")
		ann.awaitAlert("No answer from a relay at 192.0.2.9:7777")
		ann.choose("Make a room")
		ann.back()
		ann.at("online")
	})
}

func TestASecondWindowOnOneProfilePlaysAsAGuest(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		first := w.named("Ann")
		first.enter("Enter a room", "dojo")
		second := w.addPlayerWith(first.config.Profile)
		second.choose("Online")
		second.enter("Watch a room", "")
		assert.Empty(t, second.alerts, "a spectator has no rating to miss")
		second.choose("Leave")
		second.enter("Enter a room", "")
		second.awaitAlert("you play as a guest")
		fightFirst(first, second)
	})
}

func TestARoomLinkNeedsNoKeyAtAll(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		w.stopRelay()
		w.startRelay(relay.Config{Key: netplay.Key{1}, Play: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})})
		var shown []string
		friend := w.addPlayer(func(config *Config) {
			config.Online.Page = &Page{Relay: relayHost + ":7777", Room: "dojo", ShowRoom: func(code string) { shown = append(shown, code) }}
		})
		friend.await("lobby")
		assert.Regexp(t, `^Player \d{4}$`, friend.lobby.room.Seats[0].Name)
		assert.Equal(t, "http://192.0.2.1:7777/play/#room=DOJO", friend.lobby.Invitation())
		friend.keys("escape escape escape escape")
		friend.at("title")
		assert.Equal(t, []string{"DOJO", ""}, shown)
	})
}
