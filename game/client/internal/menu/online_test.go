package menu

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// show checks whichever screen is up.
func (p *player) show(file string) {
	p.t.Helper()
	p.look(p.top().name(), "online-"+file)
}

// savedResult is that in the last online match's replay, once it has been verified.
func (p *player) savedResult() rollback.Result {
	p.t.Helper()
	r, d, err := readReplay(p.lobby.Match.Replay)
	require.NoError(p.t, err)
	_, err = r.Verify(d.Game)
	require.NoError(p.t, err)
	return r.Result
}

// ended is the last match, as its results see it.
func (p *player) ended() *onlineMatchScreen { return newOnlineMatchScreen(p.Game, p.lobby) }

func (p *player) awaitChat(from, text string) {
	p.t.Helper()
	p.until(text, func() bool { return p.lobby.lastChat.From == from && p.lobby.lastChat.Text == text })
}

func (p *player) hasScore(one, two int) {
	p.t.Helper()
	p.until("the score", func() bool { return p.lobby.room.Seats[0].Wins == one && p.lobby.room.Seats[1].Wins == two })
}

// crash stops the player, and returns a copy of its profile, which has everything but the lock.
func (p *player) crash() profile.Dir {
	dir := filepath.Join(p.t.TempDir(), "copy")
	require.NoError(p.t, os.CopyFS(dir, os.DirFS(string(p.config.Profile))))
	p.frozen = true
	p.offline.Store(true)
	return profile.Dir(dir)
}

func TestAKeyboardAndAPadMeetInARoomChatPlayAndPlayAgain(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.addPlayer(), w.addPlayer()
		ann.choose("Online")
		ann.choose("Name")
		ann.write(" Ann Ü ")
		ann.show("menu")
		ann.enter("Make a room", relayHost)
		ann.show("alone")

		bo.testDevice = bo.padDevice()
		bo.choose("Online")
		bo.choose("Name")
		bo.spell("bo")
		bo.choose("Enter a room")
		bo.spell(relayHost)
		bo.show("keyboard")
		bo.spell(strings.ToLower(ann.lobby.room.Code))
		bo.await("lobby")
		bo.choose("Fighter")
		bo.choose("Chat")
		bo.spell("hi there")
		ann.awaitChat("bo", "hi there")
		ann.choose("Chat")
		ann.show("chat")
		long := strings.Repeat("wasd and z are only letters here. ", 5) + "<b>"
		ann.write(long)
		bo.awaitChat("Ann Ü", long)

		ann.choose("Ready")
		bo.awaitStatus("Your opponent is ready")
		bo.show("lobby")
		bo.choose("Ready")
		ann.await("offer")
		ann.wait(120)
		ann.show("offer")
		link, delay, _ := ann.lobby.OpponentLink()
		assert.InDelta(t, 80, link.RoundTrip.Milliseconds(), 15)
		assert.Equal(t, netplay.PathDirect, link.Path)
		ann.choose("Accept")
		ann.awaitStatus("Waiting for your opponent to accept")
		bo.choose("Accept")
		ann.await("online fight")
		assert.Equal(t, delay, ann.lobby.Match.Stats().Delay)
		assert.Equal(t, "brick", ann.lobby.Match.Duel.Data.Fighters[1].Name)
		ann.beat("d")
		bo.await("online results")
		bo.hasScore(1, 0)
		bo.show("results")
		assert.Equal(t, rollback.Player(0), ann.savedResult().Winner)
		assert.Equal(t, ann.savedResult(), bo.savedResult())

		ann.choose("Rematch")
		assert.Equal(t, "Your opponent wants a rematch.", bo.reach("Rematch").hint)
		bo.confirm()
		bo.await("online fight")
		bo.keys("f3")
		bo.beat("a")
		ann.await("online results")
		ann.choose("Lobby")
		ann.hasScore(1, 1)
		ann.show("after")
		names, err := replayNames(ann.config.Profile.Replays())
		require.NoError(t, err)
		assert.Len(t, names, 2)
	})
}

func TestTheNameRelayAndFighterAreRemembered(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		first := w.addPlayer()
		first.choose("Online")
		first.choose("Name")
		first.write("McAnn 'A'")
		first.enter("Make a room", relayHost)
		first.choose("Fighter")
		first.choose("Leave")

		again := w.addPlayerWith(first.config.Profile)
		again.choose("Online")
		again.choose("Relay")
		again.show("relays")
		assert.Equal(t, "in use", again.reach(relayHost).value)
		again.confirm()
		again.choose("Make a room")
		again.await("lobby")
		assert.False(t, again.lobby.Guest)
		assert.Equal(t, []string{"McAnn 'A'", "brick"}, []string{again.lobby.room.Seats[0].Name, again.lobby.Choice.Fighter})
	})
}

func TestADirectMatchHasALobbyAndItsHostOutlastsAGuest(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		host, guest := w.named("Ann"), w.named("Bo")
		host.enter("Host", "")
		host.awaitStatus("UDP port 7000")
		host.show("hosting")
		guest.enter("Join", host.host)
		guest.choose("Chat")
		guest.write("no relay")
		host.awaitChat("Bo", "no relay")
		guest.choose("Ready")
		guest.choose("Not ready")
		host.choose("Stage")
		host.choose("Ready")
		guest.awaitStatus("Your opponent is ready")
		assert.Equal(t, "ROOFTOP", guest.reach("Stage").value)
		guest.choose("Ready")
		guest.await("online fight")
		guest.beat("a")
		host.await("online results")
		host.hasScore(0, 1)
		assert.Equal(t, host.savedResult(), guest.savedResult())

		guest.choose("Leave")
		host.wait(120)
		host.choose("Lobby")
		host.awaitStatus("The opponent left")
		guest.enter("Join", "")
		host.until("a guest", host.lobby.HasOpponent)
		host.choose("Leave")
		guest.awaitAlert("The opponent left")
		guest.at("online")
	})
}

func TestTheQueueRatesAMatchAndNeverOffersADeclinedOpponentAgain(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo, cy := w.threeInRankedLobbies()
		ann.choose("Search")
		ann.awaitStatus("in the queue")
		ann.show("queue")
		bo.choose("Search")
		bo.await("offer")
		bo.choose("Accept")
		ann.choose("Decline")
		bo.await("lobby")
		bo.wait(600)
		assert.True(t, bo.lobby.room.Queued && ann.lobby.room.Queued)
		bo.choose("Stop searching")

		cy.choose("Search")
		accept(ann, cy)
		toward := []controls.Control{"d", "a"}[ann.lobby.room.Player]
		ann.beat(toward)
		cy.await("online results")
		ann.show("rated")
		assert.Regexp(t, `^\+[1-9]`, ann.ended().report(nil).Change)
		assert.Regexp(t, `^-[1-9]`, cy.ended().report(nil).Change)
		cy.choose("Rematch")
		ann.choose("Leave")
		cy.until("the queue", func() bool { return cy.lobby.room.Queued })
	})
}

func TestAnOfferThatNobodyAnswersEndsTheSearch(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.named("Ann"), w.named("Bo")
		for _, p := range []*player{ann, bo} {
			p.choose("Ranked")
			p.await("lobby")
			p.choose("Search")
		}
		bo.await("offer")
		bo.choose("Accept")
		ann.awaitStatus("You did not accept in time")
		bo.until("the queue", func() bool { return bo.lobby.room.Queued && bo.lobby.Ready })
		assert.False(t, ann.lobby.room.Queued)
	})
}

func TestADeclinedOrCalledOffMatchLeavesTheRoomUsable(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		// After a lost goodbye a second Close waits on a mutex for the first, which stops virtual time.
		w.link = "rtt=200ms"
		ann, bo := w.inRoom()
		for _, turnDown := range []func(){
			func() { bo.choose("Decline"); ann.awaitStatus("they declined it") },
			func() { ann.back(); ann.awaitStatus("you called the match off"); bo.await("lobby") },
		} {
			ann.choose("Ready")
			bo.choose("Ready")
			ann.await("offer")
			ann.choose("Accept")
			turnDown()
		}
		fightFirst(ann, bo)
		names, err := replayNames(ann.config.Profile.Replays())
		require.NoError(t, err)
		assert.Len(t, names, 1, "a match that never began leaves no file")
	})
}

func TestAnEditedFighterIsRefusedByNameAndAnotherMayBeChosen(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom(func(config *Config) { config.Roster = briefRoster(t, "health = 1234") })
		ann.choose("Ready")
		bo.choose("Ready")
		for _, p := range []*player{ann, bo} {
			p.await("offer")
			p.choose("Accept")
		}
		for _, p := range []*player{ann, bo} {
			p.awaitStatus("different data for fighter ash")
			p.show("refused")
			p.choose("Fighter")
			p.choose("Ready")
		}
		ann.await("online fight")
	})
}

func TestASpectatorChatsAndSeesEachMatchEndAsItsPlayersDo(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		cy := w.named("Cy")
		cy.choose("Watch")
		cy.write("dojo")
		cy.awaitAlert("There is no room DOJO")
		ann, bo := w.inRoom()
		cy.choose("Enter a room")
		cy.write("dojo")
		cy.await("full")
		cy.choose("Watch")
		cy.await("lobby")
		cy.choose("Chat")
		cy.write("go on")
		ann.awaitChat("Cy", "go on")
		cy.show("spectator")
		fightFirst(ann, bo)
		ann.beat("d")
		cy.await("online results")
		assert.Equal(t, ann.savedResult(), cy.lobby.Broadcast.Result())
		ann.choose("Rematch")
		bo.choose("Rematch")
		cy.await("watching")
	})
}

func TestAThrottledGameKeepsItsConnectionAndItsOpponentIsToldWhy(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		ann.keys("f3")
		ann.wait(120)
		for range 20 {
			bo.frozen = true
			ann.wait(fight.FramesPerSecond)
			require.Contains(t, ann.lobby.matchScreen.labels.Message, "paused or hidden")
			bo.wait(1)
		}
		bo.frozen = false
		ann.wait(40)
		ann.show("graph")
		ann.await("online results")
		assert.Equal(t, rollback.OutcomeFinished, ann.savedResult().Outcome)
	})
}

func TestAMatchGoesOnUnderItsMenuUntilItIsForfeited(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		ann.pause()
		ann.choose("Net graph")
		ann.show("match-menu")
		ann.choose("Forfeit")
		ann.choose("Forfeit")
		bo.await("online results")
		ann.await("online results")
		bo.show("forfeit")
		outcome, endErr := bo.ended().outcome()
		assert.Equal(t, "YOU WIN", outcome.Headline)
		assert.Regexp(t, "^Ann left", bo.ended().report(endErr).Note)
		bo.hasScore(0, 1)
		r, _, err := readReplay(bo.lobby.Match.Replay)
		require.NoError(t, err)
		assert.Greater(t, r.Result.Frames, rollback.Frame(3*mashFrames))
		for frame := range r.Result.Frames {
			require.Zero(t, r.Input(frame, 0), "a menu's keys are not the fighter's")
		}
		ann.choose("Rematch")
		bo.choose("Rematch")
		ann.await("online fight")
	})
}

func TestAGameThatCrashedOffersToRejoinItsMatch(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		fightFirst(ann, bo)
		bo.wait(100)
		dir := bo.crash()
		ann.awaitBanner("Waiting for the opponent to come back")
		ann.show("waiting")

		again := w.addPlayerWith(dir)
		again.show("rejoin")
		again.confirm()
		again.await("online fight")
		again.await("online results")
		ann.await("online results")
		assert.Equal(t, rollback.OutcomeFinished, again.savedResult().Outcome)
		assert.Equal(t, ann.savedResult(), again.savedResult())
		assert.Equal(t, online.Room, again.lobby.Mode)
		assert.Equal(t, 2, again.replayCount())
		assert.Len(t, newReplayList(again.Game).items(again.Game), 1, "the file that the crash cut off has no row")
	})
}

func TestAPlayerWhoseOpponentHasClassicIsOfferedIt(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		classic, err := roster.Classic()
		require.NoError(t, err)
		builtin, err := roster.Builtin()
		require.NoError(t, err)
		ann := w.named("Ann", func(config *Config) { config.Roster = builtin })
		bo := w.named("Bo", func(config *Config) { config.Roster = classic })
		ann.enter("Enter a room", "dojo")
		bo.enter("Enter a room", "dojo")
		for _, p := range []*player{ann, bo} {
			p.choose("Ready")
		}
		for _, p := range []*player{ann, bo} {
			p.await("offer")
			p.choose("Accept")
		}
		ann.awaitStatus("Your opponent has the classic content")
		bo.awaitStatus("different data for system constants")
		assert.False(t, bo.lobby.OffersClassic())
		ann.show("classic")

		ann.choose("Switch to classic")
		ann.choose("Ready")
		bo.choose("Ready")
		ann.await("online fight")
		assert.True(t, classic.Has(ann.lobby.Match.Duel.Data.Parts()))
	})
}
