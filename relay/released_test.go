package relay_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Release 21a7b04 wrote the files in testdata, in the first seconds of virtual time, with the fixtures'
// relay key and their game "test". They hold that game's fingerprint, so the type world must not change.
func goldenFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

// goldenAge is how long a test waits, so that every golden file is from its recent past.
const goldenAge = 15 * second

// goldenKey is that of a player in the golden files, numbered from 0.
func goldenKey(player int) netplay.Key { return netplay.Key{2, byte(player)} }

func goldenIdentity(t *testing.T, player int) (publicKey, signingKey []byte) {
	t.Helper()
	identity, err := wire.NewIdentity(goldenKey(player))
	require.NoError(t, err)
	public := identity.PublicKey()
	return public[:], identity.SigningKey()
}

// goldenPad is what each side pressed in the journals. Its inputs take from one to ten bytes there.
func goldenPad(side, read int) rollback.Input { return rollback.Input(side+1) << (read / 4 % 63) }

// The journals are of a queue match of 600 frames, whose players both crashed on frame 300.
func TestPlayersRejoinFromReleasedJournals(t *testing.T) {
	const matchID, frames, crashFrame, delayFrames = "c787f59a5737508aa056a6dc01d56f1c", 600, 300, 2
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		time.Sleep(goldenAge)
		players := w.pair(public, public)
		for side, p := range players {
			p.withJournal().options.Key = goldenKey(side)
			// The referee would end the match in time too, but only after the player had run past the limit.
			p.between = func() { assert.LessOrEqual(t, int(p.playing.Frame()), frames) }
			require.NoError(t, os.WriteFile(p.config.Journal, goldenFile(t, fmt.Sprintf("v1-side%d.journal", side+1)), 0o600))
		}
		each(players, (*player).rejoin)
		requireAgreement(players)
		assert.Equal(t, matchID, players[0].playing.ID())
		assert.Equal(t, "valid", players[0].verdict().Kind)
		assert.True(t, players[0].verdict().Rated)

		recording, err := replay.Read(bytes.NewReader(players[0].replay.Bytes()))
		require.NoError(t, err)
		assert.EqualValues(t, frames, recording.Result.Frames)
		assert.EqualValues(t, 946684802, recording.Started.Unix())
		for side := range players {
			for frame := delayFrames; frame < crashFrame; frame++ {
				require.Equal(t, goldenPad(side, frame-delayFrames), recording.Input(rollback.Frame(frame), rollback.Player(side)), "frame %d", frame)
			}
		}
	})
}

func (c *rawClient) room() *wire.Room {
	return c.last(func(message wire.Message) bool { return message.Room != nil }).Room
}

// The ticket is of the second match in a room of a service. Side 2 won the first.
func TestARelayTakesAMatchUpFromAReleasedTicket(t *testing.T) {
	const matchID, date, pairing = "e9802ceb90a49e205317eaef4a01f7ba", 946684806, 113053125
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		time.Sleep(goldenAge)
		for side := range 2 {
			client := w.rawClientWithKey(goldenKey(side), wire.Hello{Game: "test", Rules: 1})
			client.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: goldenFile(t, "v1.ticket"), Opening: goldenFile(t, "v1-ticket.opening")}})
			require.Empty(t, client.denials)

			began, room := client.began(), client.room()
			require.NotNil(t, began)
			require.NotNil(t, room)
			_, opponent := goldenIdentity(t, 1-side)
			assert.Equal(t, matchID, began.ID)
			assert.Equal(t, 2, began.Match)
			assert.EqualValues(t, date, began.Date)
			assert.Equal(t, opponent, began.Opponent)
			assert.True(t, began.Refereed)
			assert.Equal(t, "DOJO", room.Code)
			assert.Equal(t, side+1, room.Side)
			assert.Equal(t, pairing, room.Pairing)
			assert.Equal(t, []int{0, 1}, []int{room.Seats[0].Wins, room.Seats[1].Wins})
		}
		time.Sleep(2 * second)
		stored := w.stored(relayAddress)
		require.Len(t, stored, 1)
		assert.Equal(t, []string{matchID, "live", "p1", "p2"}, []string{stored[0].ID, stored[0].Verdict, stored[0].Players[0].Name, stored[0].Players[1].Name})
	})
}

// Players 0 and 1 were paired, and so were 2 and 3. All were invited to the first relay of a service.
func TestARelayHonoursReleasedInvitations(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		time.Sleep(goldenAge)
		// In this order, neither the pairs nor the sides follow from who comes first.
		var clients [4]*rawClient
		for _, player := range []int{1, 2, 3, 0} {
			clients[player] = w.rawClientWithKey(goldenKey(player), wire.Hello{Game: "test", Rules: 1})
			invitation := goldenFile(t, fmt.Sprintf("v1-player%d.invitation", player))
			clients[player].say(wire.Message{Queue: &wire.Queue{Request: 1, Invitation: invitation}})
		}
		for player, client := range clients {
			client.say()
			room, side := client.room(), player%2
			require.NotNil(t, room)
			opponent, _ := goldenIdentity(t, player^1)
			assert.Equal(t, side+1, room.Side, "player %d", player)
			assert.Equal(t, opponent, room.Seats[1-side].Key, "player %d", player)
		}
	})
}

func goldenContent(name string) netplay.Content {
	return netplay.Content{Name: name, Hash: [32]byte{1}}
}

// queueAsReleasedRelay writes the rows by which a relay of the release puts the golden entry in its
// service's queue. It returns a function that reports whether that relay has been told of a pairing.
func (w *internet) queueAsReleasedRelay() (paired func() bool) {
	db, err := sql.Open("sqlite", w.database+"?_pragma=busy_timeout(60000)")
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, db.Close()) })
	key, _ := goldenIdentity(w.t, 0)
	_, err = db.Exec(`INSERT INTO relays (name, address, region, free, draining, beat, expires) VALUES ('released', $1, 'test', 0, false, 1, $2)`,
		relayAt(2), int64(math.MaxInt64))
	require.NoError(w.t, err)
	_, err = db.Exec(`INSERT INTO tickets (player, id, relay, place, created, data) VALUES ($1, 'golden', 'released', 1, $2, $3)`,
		key, time.Now().UnixMicro(), goldenFile(w.t, "v1-queue-entry.json"))
	require.NoError(w.t, err)
	return func() bool {
		var count int
		require.NoError(w.t, db.QueryRow(`SELECT count(*) FROM notices WHERE ticket = 'golden' AND relay = 'released'`).Scan(&count))
		return count > 0
	}
}

// The entry is of player 0, who has a sword and a shield, needs the sword, has blocked player 1, is
// 40 ms from the first relay, and accepts 150 ms in all.
func TestAServicePairsAReleasedQueueEntryOnlyAsItAsks(t *testing.T) {
	sword, shield, bow := goldenContent("sword"), goldenContent("shield"), goldenContent("bow")
	for name, c := range map[string]struct {
		change func(*player, *netplay.QueueConfig)
		paired bool
	}{
		"fits":            {func(*player, *netplay.QueueConfig) {}, true},
		"is blocked":      {func(p *player, _ *netplay.QueueConfig) { p.options.Key = goldenKey(1) }, false},
		"has other rules": {func(p *player, _ *netplay.QueueConfig) { p.options.Rules = 2 }, false},
		"is too far":      {func(p *player, _ *netplay.QueueConfig) { p.at(0, 130, 130) }, false},
		"lacks the sword": {func(_ *player, q *netplay.QueueConfig) { q.Has = []netplay.Content{shield} }, false},
		"needs the bow":   {func(_ *player, q *netplay.QueueConfig) { q.Needs = []netplay.Content{bow} }, false},
		"blocks it": {func(p *player, q *netplay.QueueConfig) {
			key, _ := goldenIdentity(p.w.t, 0)
			q.Blocked = [][32]byte{[32]byte(key)}
		}, false},
	} {
		t.Run("the other player "+name, func(t *testing.T) {
			withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
				time.Sleep(goldenAge)
				paired := w.queueAsReleasedRelay()
				other := w.player(public).at(0, 20, 20)
				wish := netplay.QueueConfig{Has: []netplay.Content{sword, shield, bow}, Needs: []netplay.Content{shield}}
				c.change(other, &wish)
				require.NoError(t, other.dial().relay.Queue(t.Context(), wish))
				time.Sleep(5 * second)
				assert.Equal(t, c.paired, paired())
			})
		})
	}
}
