package menu

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/online"
)

const unknownMatch = "00112233445566778899aabbccddeeff"

func startedWith(link online.Place) func(*Config) {
	return func(config *Config) { config.Link = link }
}

func TestOnADesktopALinkSeatsAPlayerWatchesALiveMatchAndPlaysAStoredOne(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		w.withArchive("")
		ann, bo := w.named("Ann"), w.addPlayer(startedWith(online.Place{Relay: relayHost + ":7777", Code: "DOJO"}))
		ann.enter("Enter a room", "dojo")
		bo.await("lobby")
		fightFirst(ann, bo)
		id := ann.lobby.Match.ID()

		live := w.named("Cy")
		live.settings.Online.Relay = "192.0.2.9:7777"
		live.choose("Watch a room")
		live.write("http://" + relayHost + ":7777/play/#match=" + id)
		live.await("watching")
		assert.Equal(t, "192.0.2.9:7777", live.relayAddress(), "seeing a match does not change the player's relay")

		ann.await("online results")
		ann.wait(60)
		later := w.addPlayer(startedWith(online.Place{Relay: relayHost + ":7777", MatchID: id}))
		later.await("replay")
		assert.Equal(t, id, later.top().(*viewer).replay.MatchID)
	})
}

func TestALinkToAMatchThatCannotBeShownSaysWhy(t *testing.T) {
	onTestNetwork(t, func(_ *testing.T, w *testNetwork) {
		for link, want := range map[online.Place]string{
			{Relay: "192.0.2.9:7777", MatchID: unknownMatch}:         "cannot be shown: the relay does not answer",
			{Relay: relayHost + ":7777", MatchID: unknownMatch}:      "no replay of it either",
			{Relay: relayHost + ":7777", MatchID: unknownMatch[:20]}: "cut short",
		} {
			w.addPlayer(startedWith(link)).awaitAlert(want)
		}
	})
}
