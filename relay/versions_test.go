package relay_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"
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

// race is a game whose second rules version added a field and changed a rule.
type race struct {
	Boost    int16
	Distance [2]int32
}

type raceV1 struct{ Distance [2]int32 }

func newRace(rules int) (rollback.Game, error) {
	step := func(r *race, tick *rollback.Tick) {
		if rules >= 2 {
			r.Boost = (r.Boost + 1) % 3
		}
		for side := range r.Distance {
			r.Distance[side] += 1 + int32(side) + int32(r.Boost) + int32(tick.Inputs[side]&1)
		}
		if r.Distance[1] >= 500 {
			tick.End(1)
		}
	}
	if rules == 1 {
		return rollback.FlatAs[raceV1](&race{}, step)
	}
	return rollback.Flat(&race{}, step)
}

func raceRelay() relay.Config {
	return relay.Config{Games: []relay.Game{{Name: "race", Rules: 1, NewestRules: 2, Open: func(header replay.Header) (relay.Simulation, error) {
		game, err := newRace(header.Rules)
		return relay.Simulation{Game: game}, err
	}}}}
}

// racer plays the newest version that it shares with its opponent.
func (w *internet) racer(oldest, newest int) *player {
	p := w.player(public)
	p.options.Game, p.options.Rules, p.options.NewestRules, p.match.Frames = "race", oldest, newest, 0
	p.game = func() rollback.Game {
		game, err := newRace(p.conn.Rules())
		require.NoError(w.t, err)
		return game
	}
	return p
}

func (p *player) watchRace() (rollback.Result, error) {
	broadcast, err := p.relay.Watch(p.w.t.Context())
	if err != nil {
		return rollback.Result{}, err
	}
	game, err := newRace(broadcast.Header.Rules)
	for ; err == nil && !broadcast.Done(); time.Sleep(time.Until(broadcast.Next())) {
		broadcast.Update(game)
	}
	return broadcast.Result(), err
}

func TestTheQueuePairsOnlyThoseWhoShareARulesVersionAndEveryVersionIsRated(t *testing.T) {
	for relays := 1; relays <= 2; relays++ {
		withRelays(t, raceRelay(), relays, func(t *testing.T, w *internet) {
			first, second := w.racer(1, 0), w.racer(2, 0)
			queueUp([]*player{first, second})
			time.Sleep(5 * time.Second)
			require.True(t, first.relay.Room().Queued && second.relay.Room().Queued)
			assert.Contains(t, first.relay.Room().Notice, "the rules version differs (yours is 1, theirs 2)")

			players := append(queueUp([]*player{w.racer(1, 2)}), first, second)
			time.Sleep(2 * time.Second)
			players = append(players, queueUp([]*player{w.racer(1, 2)})...)
			each(players, (*player).play)
			for _, p := range players {
				assert.Equal(t, netplay.VerdictValid, p.verdict().Kind)
				assert.True(t, p.verdict().Rated)
			}
			for rules, p := range map[int]*player{1: first, 2: second} {
				recording, err := replay.Read(bytes.NewReader(w.recording(p.playing.ID())))
				require.NoError(t, err)
				assert.Equal(t, rules, recording.Rules)
			}
		})
	}
}

func TestASpectatorGetsEachVersionThatItPlaysAndIsToldOfAnyOther(t *testing.T) {
	inBubble(t, raceRelay(), func(t *testing.T, w *internet) {
		players, current, outdated := enter("dojo", []*player{w.racer(1, 2), w.racer(1, 2)}), w.racer(1, 2), w.racer(1, 0)
		var watching sync.WaitGroup
		var seen rollback.Result
		for _, p := range []*player{current, outdated} {
			require.NoError(t, p.dial().relay.Spectate(t.Context(), "dojo"))
		}
		watching.Go(func() { seen, current.err = current.watchRace() })
		watching.Go(func() { _, outdated.err = outdated.watchRace() })
		each(players, (*player).play)
		watching.Wait()
		require.NoError(t, current.err)
		assert.Equal(t, players[0].playing.Result(), seen)
		require.ErrorIs(t, outdated.err, netplay.ErrRefused)
		assert.ErrorContains(t, outdated.err, "its rules version is 2, and yours is 1")
	})
}

func TestPlayersWhoChooseDifferentRulesForAMatchAreToldSo(t *testing.T) {
	inBubble(t, raceRelay(), func(t *testing.T, w *internet) {
		players := enter("dojo", []*player{w.racer(1, 2), w.racer(1, 2)})
		players[0].match.Rules = 1
		each(players, (*player).play)
		require.ErrorContains(t, players[0].err, "the rules version of this match differs (yours is 1, the opponent's 2)")
		require.ErrorIs(t, players[1].err, netplay.ErrRefused)
	})
}

func (c *rawClient) sayText(text string) {
	_ = c.stream.Send([]byte(text))
	c.say()
}

func (c *rawClient) last(has func(wire.Message) bool) wire.Message {
	for _, message := range slices.Backward(c.heard) {
		if has(message) {
			return message
		}
	}
	return wire.Message{}
}

func (c *rawClient) began() *wire.Began {
	return c.last(func(message wire.Message) bool { return message.Began != nil }).Began
}

func TestNothingNewGoesToAClientThatHasNotListedItAndUnknownRequestsAreAnswered(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		released := w.rawClient(wire.Hello{Game: "test"})
		later := w.rawClient(wire.Hello{Game: "test", Features: wire.Features{wire.FeatureUnsupported, "teleport"}})
		for _, client := range []*rawClient{released, later} {
			client.sayText(`{"wave":{"hand":"left"}}`)
			client.sayText(`{"teleport":{"request":7,"to":"moon"}}`)
			client.say(wire.Message{Enter: &wire.Enter{Request: 8}})
			assert.Equal(t, []wire.Denied{{Request: 7, Cause: wire.CauseUnsupported, Text: `this relay does not know the request "teleport"; its operator must update it`}}, client.denials)
			assert.NotNil(t, client.heard[len(client.heard)-1].Room, "the connection goes on")
		}
		assert.Empty(t, released.heard[0].Welcome.Features)
		assert.Len(t, released.heard, 3)
		assert.Equal(t, wire.KnownFeatures(), later.heard[0].Welcome.Features)
		assert.Equal(t, &wire.Unsupported{Name: "wave"}, later.heard[1].Unsupported)
	})
}

// handMadeOpening has that header's JSON, and data compressed at that level.
func handMadeOpening(t *testing.T, header, data string, level int) []byte {
	t.Helper()
	var packed bytes.Buffer
	packer, err := flate.NewWriter(&packed, level)
	require.NoError(t, err)
	_, err = packer.Write([]byte(data))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	file := []byte("BSREPLAY\r\n\x1a\x01\x00")
	crc := crc32.ChecksumIEEE(file)
	for _, text := range []string{"H" + header, "D" + packed.String()} {
		kind, size := text[0], byte(len(text)-1)
		chunk := append([]byte{kind, size, 0, 0, ^(kind ^ size)}, text[1:]...)
		crc = crc32.Update(crc, crc32.IEEETable, chunk)
		file = binary.LittleEndian.AppendUint32(append(file, chunk...), crc)
	}
	return file
}

func TestOpeningsAreComparedByWhatTheyMeanAndEachPlayerReturnsWithItsOwn(t *testing.T) {
	usual := handMadeOpening(t, `{"game":"any","rules":0,"players":["<a>","b"],"layout":"0"}`, "aaaaaaaaaaaa", flate.BestCompression)
	const respelt = `{"layout":"0", "players":["\u003ca\u003e","b"], "game":"any", "setup":""}`
	for data, same := range map[string]bool{"aaaaaaaaaaaa": true, "aaaaaaaaaaab": false} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			openings := [][]byte{usual, handMadeOpening(t, respelt, data, flate.NoCompression)}
			var clients []*rawClient
			for i := range openings {
				clients = append(clients, w.rawClientWithKey(netplay.Key{9, byte(i)}, wire.Hello{Game: "any"}))
				clients[i].say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}})
			}
			for i, client := range clients {
				client.say(wire.Message{Begin: &wire.Begin{Match: 1, Opening: openings[i]}})
			}
			clients[0].say()
			for _, client := range clients {
				require.Equal(t, same, client.began().Refusal == "", client.began().Refusal)
			}
			if !same {
				return
			}

			w.kill(relayAddress)
			w.start(relayAddress)
			for i, client := range clients {
				returned := w.rawClientWithKey(netplay.Key{9, byte(i)}, wire.Hello{Game: "any"})
				returned.say(wire.Message{Return: &wire.Return{Request: 1, Ticket: client.began().Ticket, Opening: openings[i]}})
				require.Empty(t, returned.denials)
				assert.Equal(t, client.began().ID, returned.began().ID)
			}
		})
	}
}
