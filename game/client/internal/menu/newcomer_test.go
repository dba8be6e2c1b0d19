package menu

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
)

// showsOwnKeys reports whether the picture depends on the key for Light.
func (c *testGame) showsOwnKeys() bool {
	before := c.picture("own-keys-" + c.top().name())
	bound := c.settings.Bindings.Keys[1][controls.Light]
	c.settings.Bindings.Keys[1][controls.Light] = []controls.Control{"m"}
	after := c.picture("other-keys")
	c.settings.Bindings.Keys[1][controls.Light] = bound
	return !assert.ObjectsAreEqual(before, after)
}

func TestANewcomerFromALinkSeesTheKeysSetsANameAndIsAskedBeforeLeaving(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		friend := w.addPlayer(func(config *Config) {
			config.Online.Page = &Page{Relay: relayHost + ":7777", Room: "dojo", ShowRoom: func(string) {}}
		})
		friend.await("lobby")
		assert.True(t, friend.showsOwnKeys())
		assert.Equal(t, []scene.Binding{{Action: "move", Controls: "W A S D / ARROWS"}, {Action: "light", Controls: "Z / J"}}, uncoloured(friend.legend())[:2])
		friend.keys("k")
		friend.at("leaving")
		friend.keys("j")
		friend.at("lobby")

		ann := w.named("Ann")
		ann.enter("Enter a room", "dojo")
		ann.choose("Ready")
		friend.choose("Stage")
		friend.enter("Name", "김철수")
		ann.until("the name", func() bool { return ann.lobby.room.Seats[0].Name == "김철수" })
		friend.choose("Ready")
		accept(ann, friend)
		assert.True(t, friend.showsOwnKeys())
		assert.Equal(t, [2]string{"김철수", "Ann"}, ann.lobby.Match.Names)
		assert.Equal(t, "rooftop", ann.lobby.Match.Duel.Data.Stage.Name)
		friend.wait(legendFrames + 20)
		assert.False(t, friend.showsOwnKeys())
	})
}

func TestTheKeysShownAreThoseOfThePadInUse(t *testing.T) {
	h := newTestGame(t).padDevice()
	h.down()
	assert.Equal(t, []scene.Binding{{Action: "move", Controls: "D-PAD"}, {Action: "light", Controls: "WEST"}}, uncoloured(h.legend())[:2])
}

// shownScore is the one on the results screen.
func (p *player) shownScore() [2]string {
	p.t.Helper()
	p.await("online results")
	p.wait(1)
	statistics := p.lobby.outcome.Statistics
	score := statistics[len(statistics)-1]
	return [2]string{score.One, score.Two}
}

func TestASpectatorSeesTheScoreAfterBothPlayersLeave(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		cy := w.named("Cy")
		cy.enter("Watch", "dojo")
		fightFirst(ann, bo)
		ann.beat("d")
		ann.choose("Rematch")
		bo.await("online results")
		assert.Equal(t, [2]string{"1", "0"}, cy.shownScore())
		bo.choose("Rematch")
		ann.await("online fight")
		cy.await("watching")
		cy.frozen = true // so that it never sees the room with the last win and both players
		ann.beat("d")
		bo.await("online results")
		ann.choose("Leave")
		bo.choose("Leave")
		ann.wait(60)
		assert.Equal(t, [2]string{"2", "0"}, cy.shownScore())
	})
}

func TestAnOpponentsFrameLimitIsShownBeforeAcceptingAndNamedAtTheEnd(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		bo.lobby.MatchConfig.Frames = 150
		bo.choose("Ready")
		ann.choose("Ready")
		ann.await("offer")
		assert.Contains(t, ann.lobby.Status(), "cut at 0:02, by a limit of 150 frames")
		assert.Contains(t, ann.lobby.metrics(), scene.Metric{Name: "Match is cut at", Value: "0:02", Grade: 2})
		ann.show("limit-offer")
		accept(ann, bo)
		ann.await("online results")
		ann.show("limit-results")
		assert.Equal(t, "The match was cut at 0:02 by a player's limit of 150 frames.", ann.ended().report(nil).Note)
		assert.Contains(t, ann.lobby.Match.Banner(), "limit of 150 frames", "which a command's window shows")

		bo.lobby.MatchConfig.Frames = 0
		bo.choose("Rematch")
		ann.choose("Rematch")
		ann.await("online fight")
		ann.await("online results")
		assert.Empty(t, ann.ended().report(nil).Note)
	})
}

// testLAN stands for the local network, and counts the searches that are running.
type testLAN struct {
	found   []online.Nearby
	err     error
	running int
}

func (l *testLAN) Found() []online.Nearby { return l.found }
func (l *testLAN) Err() error             { return l.err }
func (l *testLAN) Stop()                  { l.running-- }

func (l *testLAN) install(config *Config) {
	config.Online.SearchLAN = func() LANSearch {
		l.running++
		return l
	}
}

func TestTheLocalNetworkIsSearchedOnlyWhileItsListIsOpen(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		lan := new(testLAN)
		ann, bo := w.named("Ann"), w.addPlayer(lan.install)
		ann.enter("Host", "")
		bo.choose("Online")
		require.Zero(t, lan.running)
		bo.choose("Local network")
		require.Equal(t, 1, lan.running)
		lan.err = errors.New("no network is up")
		assert.Equal(t, "No network is up.", bo.reach("Cannot look").hint)

		lan.found = []online.Nearby{{Name: "Ann", Address: ann.host + ":7000"}, {Relay: true, Name: "Club", Address: relayHost + ":7777"}}
		bo.show("nearby")
		bo.choose("Club")
		assert.Equal(t, relayHost+":7777", bo.reach("Relay").value)
		require.Zero(t, lan.running)
		bo.choose("Local network")
		bo.choose("Ann")
		ann.until("a guest", ann.lobby.HasOpponent)
		assert.Zero(t, lan.running)
	})
}

func uncoloured(legend []scene.Binding) []scene.Binding {
	for i := range legend {
		legend[i].Colour = paint.Colour{}
	}
	return legend
}
