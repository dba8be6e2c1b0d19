package relay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// orderTime is the longest that an act may take to reach a player.
const orderTime = 3 * second

// moderator works on the database, as a command would.
type moderator struct {
	*moderation.Tools
	t *testing.T
}

func (w *internet) moderator() moderator {
	db, err := store.Open(w.t.Context(), w.database)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = db.Close() })
	return moderator{moderation.New(db, store.FromCommand, ""), w.t}
}

// await requires that an act was done, and waits for it to take effect.
func (m moderator) await(_ moderation.Done, err error) {
	require.NoError(m.t, err)
	time.Sleep(orderTime)
}

func (p *player) say(text string) {
	require.NoError(p.w.t, p.relay.Say(text))
	time.Sleep(second)
}

func chatText(lines []netplay.ChatLine) (text []string) {
	for _, line := range lines {
		text = append(text, line.From+": "+line.Text)
	}
	return text
}

func TestAReportHasItsMatchAndTheChatThatTheRelayPassedOn(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players, friend, tools := setFrames(w.pair(public, public), 30), w.player(public), w.moderator()
		reporter, rude := players[0], players[1]
		enter("private", []*player{reporter, friend})
		friend.say("a secret")
		require.NoError(t, reporter.relay.Enter(t.Context(), "dojo"))
		enter("dojo", players[1:])
		reporter.say("hello")
		rude.say("<b>get lost</b>")
		each(players, (*player).play)
		rude.close()
		reporter.relay.Exit()
		send := func(text string) error {
			return reporter.relay.Report(t.Context(), rude.publicKey(), reporter.playing.ID(), text)
		}
		require.NoError(t, send("insults"))
		require.NoError(t, send("insults"))
		require.ErrorContains(t, reporter.relay.Report(t.Context(), friend.publicKey(), reporter.playing.ID(), ""), "no such match with that player")
		require.ErrorContains(t, send("more"), "too fast")

		reports, err := tools.Reports(t.Context(), store.Selection{Limit: 9}, false)
		require.NoError(t, err)
		require.Len(t, reports, 1)
		report, err := tools.Report(t.Context(), reports[0].ID)
		require.NoError(t, err)
		assert.Equal(t, []moderation.Player{report.Reporter, report.Reported}, report.Match.Players)
		require.Len(t, report.Chat, 2)
		assert.Equal(t, moderation.ChatLine{Said: report.Chat[1].Said, Player: report.Reported, Text: "<b>get lost</b>"}, report.Chat[1])
	})
}

func TestARelayWithNoDatabaseRefusesAReport(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		assert.ErrorIs(t, players[0].relay.Report(t.Context(), players[1].publicKey(), "", ""), netplay.ErrRefused)
	})
}

func TestOrdersReachEveryRelayOfAService(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		ctx, tools := t.Context(), w.moderator()
		players := enter("dojo", []*player{w.player(public).at(1, 90, 10), w.player(public).at(1, 90, 10)})
		browsing, rude, other := w.player(public).at(0, 10, 90).dial(), players[0], players[1]
		time.Sleep(orderTime)
		live, err := tools.Live(ctx)
		require.NoError(t, err)
		require.Equal(t, []int{3, 1, 2}, []int{len(live.Clients), len(live.Rooms), len(live.Rooms[0].Clients)})
		assert.NotEqual(t, live.Clients[0].Relay, live.Rooms[0].Relay)

		tools.await(tools.Mute(ctx, rude.publicKey(), moderation.Term(time.Minute), "insults"))
		rude.say("unheard")
		tools.await(tools.Announce(ctx, "Finals at eight", 0))
		tools.await(tools.Rename(ctx, rude.publicKey(), "Polite"))
		assert.Equal(t, "Polite", other.relay.Room().Seats[0].Name)
		assert.Equal(t, "Finals at eight", browsing.relay.Announcement())
		assert.Equal(t, []string{"Relay: You are muted for a minute: insults", "Relay: Finals at eight"}, chatText(rude.relay.Room().Chat))
		tools.await(tools.Unmute(ctx, rude.publicKey()))
		tools.await(tools.Unannounce(ctx))
		assert.Empty(t, browsing.relay.Announcement())

		tools.await(tools.Kick(ctx, rude.publicKey(), "cool off"))
		require.ErrorContains(t, rude.relay.Err(), "removed you from this relay: cool off")
		rude.close()
		enter("dojo", players[:1])
		time.Sleep(orderTime)
		rude.say("back")
		tools.await(tools.Unrename(ctx, rude.publicKey()))
		rude.say("me again")
		assert.Equal(t, []string{"Relay: Finals at eight", "Polite: back", "p1: me again"}, chatText(other.relay.Room().Chat))

		_, err = tools.Ban(ctx, store.Subject{Key: rude.publicKey()}, 0, "insults", true)
		tools.await(moderation.Done{}, err)
		rude.close()
		rude.options.Key, rude.home = netplay.NewKey(), relayAt(0)
		require.ErrorContains(t, rude.tryDial(), "your address is banned from this relay: insults")
		assert.NoError(t, other.relay.Err())
	})
}

func TestABannedPlayerIsToldHowLongTheBanHasLeft(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		rude := w.player(public)
		ban := relay.Ban{Reason: "insults", Expires: time.Now().Add(3 * time.Hour)}
		require.NoError(t, ban.Subject.UnmarshalText([]byte(rude.address.String())))
		require.NoError(t, w.node(relayAddress).archive.Ban(t.Context(), ban))
		time.Sleep(orderTime)
		require.ErrorContains(t, rude.tryDial(), "banned from this relay for 3 hours: insults")
	})
}

func TestSpectatorsAndTheStoredReplayHaveAGivenName(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players, spectator, tools := enter("dojo", setFrames(w.pair(public, public), 120)), w.player(public), w.moderator()
		time.Sleep(orderTime)
		tools.await(tools.Rename(t.Context(), players[0].publicKey(), "Polite"))
		var seen audience
		during(players, 0, func() { seen = spectator.watch("dojo") })
		require.NoError(t, seen.err)
		assert.Equal(t, []string{"Polite", "p2"}, seen.broadcast.Header.Players)
		stored, err := replay.Read(bytes.NewReader(w.get(relayAddress, "/api/matches/"+players[0].playing.ID()+"/replay")))
		require.NoError(t, err)
		assert.Equal(t, []string{"Polite", "p2"}, stored.Players)
	})
}

func TestAReleasedClientHearsAnAnnouncementAsChatThatNoPlayerCanImitate(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		tools, impostor := w.moderator(), w.player(public)
		impostor.options.Name = " relay"
		released := w.rawClient(wire.Hello{Game: "test", Rules: 1})
		released.sayText(`{"enter":{"request":1,"code":"dojo"}}`)
		enter("dojo", []*player{impostor})
		tools.await(tools.Announce(t.Context(), "Finals at eight", 0))
		impostor.say("Finals are off")
		released.sayText(`{"pick":{}}`)
		var chat []wire.Chat
		for _, message := range released.heard {
			assert.Nil(t, message.Announcement)
			if message.Chat != nil {
				chat = append(chat, *message.Chat)
			}
		}
		assert.Equal(t, []wire.Chat{{From: "Relay", Text: "Finals at eight"}, {From: "Relay (player)", Side: 2, Text: "Finals are off"}}, chat)
	})
}

func TestAPlayerWhoIsKickedInMidMatchIsToldWhyAtOnce(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric} {
		withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
			players, tools := setFrames(w.pair(nat, nat), 1200), w.moderator()
			kicked, start := players[0], time.Now()
			during(enter("dojo", players), 4*second, func() { tools.await(tools.Kick(t.Context(), kicked.publicKey(), "stop stalling")) })
			assert.Less(t, time.Since(start), 5*second+orderTime)
			require.EqualError(t, kicked.playing.Err(), "disconnected: a moderator has removed you from this relay: stop stalling")
			require.ErrorContains(t, kicked.playing.ResultOpen(), "stop stalling")
			assert.Equal(t, netplay.VerdictForfeit, players[1].verdict().Kind)
		})
	}
}

func TestAPlayerWhoIsForgottenInMidMatchLeavesNoNameBehind(t *testing.T) {
	var log strings.Builder
	withRelays(t, relay.Config{Log: slog.New(slog.NewTextHandler(&log, nil))}, 1, func(t *testing.T, w *internet) {
		players, tools := setFrames(w.pair(public, public), 1200), w.moderator()
		players[0].options.Name = "Zorblax"
		during(queueUp(players), 4*second, func() {
			tools.await(tools.Forget(t.Context(), players[0].publicKey()))
			players[0].silent.Store(true)
		})
		require.ErrorContains(t, players[0].relay.Err(), "erased your records")
		assert.Equal(t, netplay.VerdictForfeit, players[1].verdict().Kind)
		assert.Less(t, int(players[1].playing.Frame()), 1200, "the opponent does not wait for them")
		time.Sleep(orderTime)
		id := players[1].playing.ID()
		for _, path := range []string{"/", "/matches/" + id, "/api/matches", "/api/matches/" + id + "/replay", "/api/ladder"} {
			page := string(w.get(relayAddress, path))
			assert.NotContains(t, page, "Zorblax", path)
			assert.NotContains(t, page, fmt.Sprintf("%x", players[0].publicKey()), path)
			assert.NotContains(t, page, "/players/0000", path)
		}
		_, err := tools.Profile(t.Context(), players[0].publicKey())
		require.ErrorContains(t, err, "knows no player")
	})
	assert.Contains(t, log.String(), "match ended")
	assert.NotContains(t, log.String(), "Zorblax")
}

func TestOrdersReachAGroupWhoseReplayThenStillVerifies(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		ctx, tools := t.Context(), w.moderator()
		members := joinAll("camp", w.members(3, "lan", 3, 1000))
		time.Sleep(orderTime)
		tools.await(tools.Rename(ctx, members[0].publicKey(), "Polite"))
		_, err := tools.Mute(ctx, members[1].publicKey(), 0, "")
		require.NoError(t, err)
		tools.await(tools.Kick(ctx, members[2].publicKey(), ""))
		for _, m := range members[:2] {
			require.NoError(t, m.relay.Say("hello"))
		}
		for _, m := range members {
			<-m.done
		}
		require.ErrorContains(t, members[2].group.Err(), "removed you")
		assert.Equal(t, []string{"Polite: hello"}, chatText(members[0].group.Room().Chat))

		tools.await(tools.Forget(ctx, members[1].publicKey()))
		id := members[0].group.Header().MatchID
		var stored struct{ Players []struct{ Name string } }
		require.NoError(t, json.Unmarshal(w.get(relayAddress, "/api/groups/"+id), &stored))
		assert.ElementsMatch(t, []struct{ Name string }{{"Polite"}, {""}, {"p3"}}, stored.Players)
		assert.NotRegexp(t, "p1|p2", joinsOf(readCrowd(w, w.get(relayAddress, "/api/groups/"+id+"/replay"))))
		var audits []relay.Audit
		require.NoError(t, w.node(relayAddress).archive.Verify(ctx, "crowd", func(header replay.Header) (rollback.Game, error) {
			_, game, err := newCrowd(header)
			return game, err
		}, func(audit relay.Audit) { audits = append(audits, audit) }))
		assert.Equal(t, []relay.Audit{{MatchID: id, Total: 1}}, audits)
	})
}
