package menu

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

func (p *player) awaitRow(label, value string) {
	p.t.Helper()
	p.until(label+" "+value, func() bool {
		rows, _ := p.top().(*list)
		for _, row := range rows.items(p.Game) {
			if row.label == label && row.value == value {
				return true
			}
		}
		return false
	})
}

func (p *player) awaitOrder(order string) {
	p.t.Helper()
	p.until(order, func() bool { return p.lobby != nil && describeOrder(p.lobby.lounge.Members) == order })
}

func TestThreePlayersRotateInALoungeAndOneInvitesAFriend(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo, cy := w.named("Ann"), w.named("Bo"), w.named("Cy")
		ann.choose("Lounges", "Make a lounge", "Title")
		ann.write("Friday <b>night</b>")
		ann.choose("Blind picks")
		ann.show("new-lounge")
		ann.choose("Open the lounge")
		ann.awaitOrder("Ann")
		ann.show("lounge-alone")
		bo.awaitRow("Lounges", "1 public")
		bo.show("menu-counts")
		for _, p := range []*player{bo, cy} {
			p.choose("Lounges")
			p.show("lounges")
			p.choose("Friday <b>night</b>")
			p.await("lobby")
		}
		cy.awaitStatus("You are next")
		ann.choose("Ready")
		bo.show("lounge-seated")
		assert.Empty(t, bo.lobby.room.Seats[0].Choice, "the picks are blind")
		bo.choose("Ready")
		cy.await("watching")
		cy.confirm()
		cy.choose("Ready")
		cy.show("lounge-watching")
		ann.beat("d")

		ann.show("lounge-results")
		ann.choose("Opponent", "Add as a friend")
		ann.show("player")
		ann.back()
		ann.choose("Play on")
		ann.awaitOrder("Ann, Cy, Bo")
		cy.await("online fight")
		bo.at("online results")
		assert.Equal(t, scene.Statistic{Name: "Score", One: "1", Two: "0"}, bo.lobby.outcome.Statistics[3], "the next set's score is not this match's")
		bo.choose("Leave")
		bo.choose("Friends")
		bo.awaitRow("Ann", "asks")
		bo.choose("Ann", "Add as a friend")
		bo.back()
		bo.awaitRow("Ann", "in a lounge")
		bo.show("friends")

		ann.await("online results")
		ann.choose("Lounge", "Invite a friend")
		ann.awaitRow("Bo", "online")
		ann.choose("Bo")
		bo.await("invitation")
		bo.show("invitation")
		bo.choose("Join")
		bo.until("his place", func() bool { return len(bo.lobby.lounge.Members) == 3 })

		ann.choose("Players")
		ann.show("players")
		ann.choose("Bo", "Remove from the lounge", "Remove")
		bo.awaitAlert("The host has removed you")
	})
}

func TestAnOpponentIsMutedBlockedAndReportedFromTheResults(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		w.withArchive("")
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		ann.await("online results")
		require.NoError(t, bo.lobby.Say("boo"))
		ann.awaitChat("Bo", "boo")
		ann.choose("Opponent", "Mute")
		assert.Empty(t, ann.lobby.room.Chat)
		assert.Empty(t, ann.lobby.recentChat())
		ann.choose("Report")
		ann.show("reporting")
		ann.choose("Abusive chat")
		ann.awaitAlert("moderators have your report")
		ann.choose("Block")

		bo.choose("Leave", "Enter a room")
		bo.write("")
		bo.awaitAlert("a player there has blocked you")
	})
}

func TestAFullLoungeShowsItsWholeOrder(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann := w.named("Ann")
		for number := range 15 {
			options := ann.flowConfig(ann.presence.flow.Config).Options
			options.Name = fmt.Sprintf("Guest %d with a long name", number)[:8+number]
			guest, err := netplay.DialRelay(t.Context(), relayHost+":7777", options, netplay.RelayConfig{})
			require.NoError(t, err)
			defer guest.Close() //nolint:errcheck // the test is over
			require.NoError(t, guest.EnterLounge(t.Context(), "dojo", netplay.LoungeRules{FirstTo: 3, TakeTurns: true}))
			guest.SitOut(number == 4)
			ann.wait(30)
		}
		ann.enter("Enter a room", "dojo")
		ann.awaitStatus("12 players are ahead of you")
		ann.show("lounge-full")
		ann.pointer.style = byTouch
		ann.show("lounge-touch")
	})
}

func TestTheListOfAPrivateRelaysLoungesAsksForItsPassword(t *testing.T) {
	onTestNetwork(t, func(_ *testing.T, w *testNetwork) {
		w.stopRelay()
		w.startRelay(relay.Config{Key: netplay.Key{1}, Password: "sesame"})
		ann := w.named("Ann")
		ann.choose("Lounges")
		ann.until("the refusal", func() bool { return ann.presenceProblem() != "" })
		ann.choose("No list yet")
		ann.write("sesame")
		ann.awaitRow("None is public now", "")
	})
}
