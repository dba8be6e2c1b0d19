package menu

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/relaycmd"
)

// organiser runs the relay's tournament commands.
type organiser struct {
	w        *testNetwork
	data, id string
}

// withTournament gives the relay a database that has one tournament.
func (w *testNetwork) withTournament(flags ...string) *organiser {
	o := &organiser{w: w, data: w.t.TempDir()}
	archive, err := relay.OpenArchive(w.t.Context(), filepath.Join(o.data, "relay.db"))
	require.NoError(w.t, err)
	w.stopRelay()
	w.startRelay(relay.Config{Key: netplay.Key{1}, Archive: archive})
	w.t.Cleanup(func() {
		w.stopRelay()
		require.NoError(w.t, archive.Close())
	})
	o.run(append([]string{"create", "--name", "Friday at the <Dojo>"}, flags...)...)
	return o
}

func (o *organiser) run(args ...string) {
	game := duel.Options()
	program := relaycmd.Program{Name: "relay", Games: []relay.Game{{Name: game.Game, Rules: game.Rules, NewestRules: game.NewestRules}}}
	var stdout, stderr strings.Builder
	require.Zero(o.w.t, program.Run(o.w.t.Context(), append(append([]string{"tournament"}, args...), "--json", "--data", o.data), &stdout, &stderr), &stderr)
	var made struct{ ID string }
	require.NoError(o.w.t, json.Unmarshal([]byte(stdout.String()), &made))
	o.id = made.ID
}

// enterAndLeave adds entrants who have no game open.
func (o *organiser) enterAndLeave(names ...string) {
	for _, name := range names {
		options := duel.Options()
		options.Name, options.Key = name, netplay.NewKey()
		options.ListenPacket = func(string) (net.PacketConn, error) { return o.w.network.ListenPacket("203.0.113.1:0") }
		connection, err := netplay.DialRelay(o.w.t.Context(), relayHost+":7777", options, netplay.RelayConfig{})
		require.NoError(o.w.t, err)
		require.NoError(o.w.t, connection.EnterTournament(o.w.t.Context(), o.id))
		require.NoError(o.w.t, connection.Close())
	}
}

func (p *player) openTournament() {
	p.t.Helper()
	p.choose("Tournaments")
	p.until("the list", func() bool { return p.lobby.Entry.Listed })
	p.choose("Friday at the <Dojo> (open)")
	p.until("the tournament", func() bool { return p.lobby.Entry.View.ID != "" })
}

func (p *player) enterTournament() {
	p.t.Helper()
	p.openTournament()
	p.choose("Enter")
	p.awaitStatus("You have entered")
}

func (p *player) answerCall() {
	p.t.Helper()
	p.await("lobby")
	p.wait(mashFrames)
	p.choose("Ready")
}

func TestTwoPlayersEnterCheckInAreCalledAndWatchTheReplay(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		o := w.withTournament("--format", "single", "--first-to", "2")
		ann, bo := w.named("Ann"), w.named("Bo")
		ann.enterTournament()
		bo.enterTournament()
		o.run("check-in", o.id)
		for _, p := range []*player{ann, bo} {
			p.awaitStatus("Check in now")
			p.choose("Check in")
			p.awaitStatus("You have entered")
		}
		ann.show("tournament-open")
		o.run("start", o.id)

		ann.awaitStatus("You are called to play Bo. Be ready within 2:00")
		for wins := range 2 {
			ann.answerCall()
			ann.awaitStatus("Bo has ")
			assert.Equal(t, wins, ann.lobby.room.Seats[0].Wins)
			ann.show("tournament-called")
			bo.answerCall()
			ann.await("online fight")
			ann.beat("d")
			for _, p := range []*player{bo, ann} {
				p.await("online results")
				p.wait(mashFrames)
			}
			ann.show("tournament-results")
			bo.confirm()
			ann.confirm()
		}
		ann.awaitStatus("You have won the tournament!")
		bo.awaitStatus("You finished 2nd of 2.")
		assert.Empty(t, ann.settings.Online.Room, "a set's room is not remembered")

		bo.choose("Bracket")
		bo.confirm()
		bo.show("tournament-set")
		bo.choose("Match 2")
		bo.await("replay")
	})
}

func TestTheBracketIsLiveAndACallInterruptsIt(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		o := w.withTournament("--format", "double")
		ann := w.named("Ann")
		ann.enterTournament()
		o.enterAndLeave("Old Heron", "dashcancel", "Tomás", "wakeup_dp", "Juniper", strings.Repeat("W", 32), "Nine Lives", "", "<b>Kestrel</b>", "ミカ")
		o.run("start", o.id)
		ann.awaitStatus("Waiting for other sets")
		ann.choose("Bracket")
		o.run("correct", o.id, "3", "--winner", "Juniper", "--loser-score", "1")
		o.run("disqualify", o.id, "Tomás")
		ann.until("the rulings", func() bool { return ann.lobby.Entry.View.Entrant(4).Status == tournament.Disqualified })
		ann.show("tournament-bracket")

		bracket, visited := ann.top().(*bracketScreen), map[tournament.Section]bool{}
		assert.Contains(t, ann.lobby.Entry.View.Set(bracket.Cursor).Entrants, 1, "it opens at the player's own set")
		for i, keys := range []string{"", "d d d d d", "a a a s s s s"} {
			ann.keys(keys)
			visited[ann.lobby.Entry.View.Set(bracket.Cursor).Section] = true
			ann.show(fmt.Sprint("tournament-bracket-", i))
		}
		assert.Len(t, visited, 3)

		ann.pointer.style = byTouch
		ann.show("tournament-bracket-touch")

		o.run("correct", o.id, "1", "--winner", "Nine Lives")
		ann.await("lobby")
		o.run("correct", o.id, "1", "--replay")
		ann.await("tournament")
		ann.show("tournament-running-touch")
		ann.pointer.style = byButtons
		ann.show("tournament-running")
		ann.choose("Withdraw")
		ann.choose("Withdraw")
		ann.awaitStatus("You are out of the tournament: withdrawn")
		ann.choose("All tournaments")
		ann.await("tournaments")
		ann.show("tournament-list")
	})
}

func TestAnEntrantWatchesAnotherSetLiveUntilTheyAreCalled(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		o := w.withTournament("--format", "single")
		ann, bo, cy := w.named("Ann"), w.named("Bo"), w.named("Cy")
		for _, p := range []*player{ann, bo, cy} {
			p.enterTournament()
		}
		o.run("start", o.id)
		bo.answerCall()
		cy.answerCall()
		ann.until("the match", func() bool { return ann.lobby.Entry.View.Set(1).State == tournament.Playing })
		ann.choose("Bracket")
		ann.keys("a")
		ann.confirm()
		ann.choose("Match 1")
		ann.back()
		ann.until("the end of watching", func() bool { return ann.lobby.Spectator == nil })
		ann.choose("Match 1")
		ann.until("its frames", func() bool { s := ann.lobby.liveSet; return s.watch != nil && s.watch.broadcast.Frame() > 30 })
		ann.show("tournament-live")

		o.run("correct", o.id, "1", "--winner", "Bo")
		ann.awaitStatus("You are called to play Bo")
		ann.await("lobby")
		assert.Nil(t, ann.lobby.Spectator)
	})
}

func TestRejoiningATournamentsMatchLeadsBackIntoTheTournament(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		o := w.withTournament("--format", "single")
		ann, bo := w.named("Ann"), w.named("Bo")
		ann.enterTournament()
		bo.enterTournament()
		o.run("start", o.id)
		ann.answerCall()
		bo.answerCall()
		bo.await("online fight")
		bo.wait(60)

		again := w.addPlayerWith(bo.crash())
		again.choose("Rejoin match")
		again.await("online fight")
		assert.Equal(t, online.Tournament, again.lobby.Mode)
		again.beat("a")
		again.awaitStatus("You are called to play Ann")
		assert.Equal(t, [2]int{0, 1}, again.lobby.Entry.View.Set(1).Score)
	})
}
