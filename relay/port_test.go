package relay_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// rawSocket is for saying what no real client would.
type rawSocket struct {
	net.PacketConn
	received chan []byte
}

func (w *internet) rawSocket() rawSocket {
	socket, err := w.network.ListenPacket("203.0.113.5:0")
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = socket.Close() })
	raw := rawSocket{socket, make(chan []byte, 4096)}
	go func() {
		for {
			buffer := make([]byte, wire.MaxDatagramBytes)
			size, _, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			raw.received <- buffer[:size]
		}
	}()
	return raw
}

// ask sends a datagram to the relay, and returns all that has come once it has had its say.
func (s rawSocket) ask(datagram []byte) (replies [][]byte) {
	_, _ = s.WriteTo(datagram, net.UDPAddrFromAddrPort(netip.MustParseAddrPort(relayAddress)))
	synctest.Wait()
	for len(s.received) > 0 {
		replies = append(replies, <-s.received)
	}
	return replies
}

func newDialer(t *testing.T) *wire.Dialer {
	t.Helper()
	return dialerWithKey(t, netplay.NewKey())
}

func dialerWithKey(t *testing.T, key netplay.Key) *wire.Dialer {
	t.Helper()
	identity, err := wire.NewIdentity(key)
	require.NoError(t, err)
	dialer, err := wire.NewDialer(identity)
	require.NoError(t, err)
	return dialer
}

// rawClient has made the handshake by hand.
type rawClient struct {
	socket   rawSocket
	channel  *wire.Channel
	stream   *wire.Stream
	outgoing [][]byte
	denials  []wire.Denied
	heard    []wire.Message
}

func (w *internet) rawClient(hello wire.Hello) *rawClient {
	return w.rawClientWithKey(netplay.NewKey(), hello)
}

func (w *internet) rawClientWithKey(key netplay.Key, hello wire.Hello) *rawClient {
	c, dialer := &rawClient{socket: w.rawSocket()}, dialerWithKey(w.t, key)
	require.True(w.t, dialer.TakeCookie(c.socket.ask(dialer.Init())[0]))
	channel, finish, err := dialer.Complete(c.socket.ask(dialer.Init())[0])
	require.NoError(w.t, err)
	c.socket.ask(finish)
	c.channel = channel
	c.stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) {
		c.outgoing = append(c.outgoing, channel.Encrypt(nil, wire.KindStream, payload))
	})
	c.say(wire.Message{Hello: &hello})
	return c
}

func (c *rawClient) say(messages ...wire.Message) {
	for _, message := range messages {
		data, _ := message.Encode()
		_ = c.stream.Send(data)
	}
	for range 20 {
		time.Sleep(wire.StreamTick)
		c.stream.Tick()
		outgoing := c.outgoing
		c.outgoing = nil
		for _, datagram := range append(outgoing, nil) {
			for _, reply := range c.socket.ask(datagram) {
				c.hear(reply)
			}
		}
	}
}

func (c *rawClient) hear(datagram []byte) {
	payload, _, err := c.channel.Decrypt(nil, datagram)
	if err == nil && wire.KindOf(datagram) == wire.KindChallenge {
		c.outgoing = append(c.outgoing, c.channel.Encrypt(nil, wire.KindProof, payload))
	}
	if err == nil && wire.KindOf(datagram) == wire.KindStream {
		_ = c.stream.Receive(payload, func(data []byte) {
			message, _ := wire.ParseMessage(data)
			c.heard = append(c.heard, message)
			if message.Denied != nil {
				c.denials = append(c.denials, *message.Denied)
			}
		})
	}
}

func TestUnprovenAddressGetsNoStateAndNoLargerReply(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		socket, elsewhere, dialer := w.rawSocket(), w.rawSocket(), newDialer(t)
		require.True(t, dialer.TakeCookie(elsewhere.ask(dialer.Init())[0]))
		future := append([]byte("\x01BSTP\x09abc"), make([]byte, 3)...)
		replies := 0
		for _, datagram := range [][]byte{newDialer(t).Init(), dialer.Init(), dialer.Init()[:60], future, {0x85, 1, 2, 3}, {3}, nil, make([]byte, 1400)} {
			for _, reply := range socket.ask(datagram) {
				replies++
				assert.LessOrEqual(t, len(reply), len(datagram))
			}
		}
		assert.Equal(t, 3, replies, "two cookies and a version")
		assert.Zero(t, w.server.Stats().Handshakes+w.server.Stats().Clients)

		time.Sleep(61 * second)
		assert.Equal(t, wire.KindCookie, wire.KindOf(elsewhere.ask(dialer.Init())[0]), "a cookie goes stale")
	})
}

func TestClientCannotAimTheRelayAtAnotherAddress(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		client, victim := w.rawClient(wire.Hello{Game: "test"}), w.rawSocket()
		client.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "a"}})
		sent, got := 0, 0
		for range 50 {
			datagram := client.channel.Encrypt(nil, wire.KindProbe, wire.Probe{}.Append(nil))
			sent += len(datagram)
			for _, reply := range victim.ask(datagram) {
				got += len(reply)
			}
			client.say(wire.Message{Pick: &wire.Pick{Choice: make([]byte, 500)}})
		}
		assert.Positive(t, got, "it is challenged")
		assert.LessOrEqual(t, got, sent)
	})
}

func TestOnlyAMatchsOwnPlayersCanSendIntoIt(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(netsim.Symmetric, netsim.Symmetric))
		intruder := w.rawClient(wire.Hello{Game: "test", Rules: 1})
		intruder.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo", Watch: true}})
		played := make(chan struct{})
		go func() { each(players, (*player).play); close(played) }()
		time.Sleep(2 * second)
		for range 10 {
			intruder.socket.ask(intruder.channel.Encrypt(nil, wire.KindForward, []byte("boo")))
		}
		intruder.say(wire.Message{Inputs: &wire.Inputs{Side: 1, Runs: [][2]uint64{{500, 9}}}}, wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1}})
		<-played
		requireAgreement(players)
		assert.EqualValues(t, 10, w.server.Stats().Dropped["unpaired"])
		assert.Zero(t, players[0].conn.Stats().Dropped.Foreign+players[1].conn.Stats().Dropped.Foreign)
	})
}

func TestControlCharactersReachNeitherTheLogNorOtherPlayers(t *testing.T) {
	var log bytes.Buffer
	inBubble(t, relay.Config{Log: slog.New(slog.NewJSONHandler(&log, nil))}, func(t *testing.T, w *internet) {
		const game = "a\x1bb"
		rude := w.rawClient(wire.Hello{Game: game, Name: "\x1b[2J\u202e" + strings.Repeat("x", 99)})
		rude.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}}, wire.Message{Pick: &wire.Pick{Ready: true}})
		polite := w.player(public)
		polite.options.Game, polite.options.Rules = "a\ufffdb", 0
		require.NoError(t, enter("dojo", []*player{polite})[0].relay.Choose(nil, true))
		rude.say(wire.Message{Chat: &wire.Chat{From: "admin", Text: "a\nb" + strings.Repeat("y", 300)}})

		line := polite.relay.Room().Chat[0]
		assert.Equal(t, "\ufffd[2J\ufffd"+strings.Repeat("x", 27), line.From)
		assert.Equal(t, "a\ufffdb"+strings.Repeat("y", 197), line.Text)

		polite.relay.Exit()
		for _, client := range []*rawClient{w.rawClient(wire.Hello{Game: game}), rude} {
			if client != rude {
				client.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}})
			}
			client.say(wire.Message{Begin: &wire.Begin{}})
		}
		rude.say(wire.Message{Inputs: &wire.Inputs{Runs: [][2]uint64{{2000, 1}}}})
		require.Len(t, rude.denials, 1)
		assert.Contains(t, rude.denials[0].Text, "more inputs than the match has had time for")
	})
	assert.Contains(t, log.String(), "a\ufffdb")
	assert.NotContains(t, log.String(), `\u001b`)
}

func TestFloodsMeetTheirLimits(t *testing.T) {
	inBubble(t, relay.Config{Limits: relay.Limits{ClientsPerAddress: 10, MessagesPerSecond: 4, PacketsPerSecond: 100}}, func(t *testing.T, w *internet) {
		guesser := w.rawClient(wire.Hello{Game: "test"})
		for guess := range 30 {
			guesser.say(wire.Message{Enter: &wire.Enter{Request: guess + 1, Code: fmt.Sprint(guess), Watch: true}})
		}
		causes := map[wire.Cause]int{}
		for _, denied := range guesser.denials {
			causes[denied.Cause]++
		}
		assert.Equal(t, map[wire.Cause]int{wire.CauseNoRoom: 21, wire.CauseLimit: 9}, causes, "ten at once, then two a second")

		chatterbox := w.rawClient(wire.Hello{Game: "test"})
		chatterbox.say(make([]wire.Message, 100)...)
		assert.Equal(t, []wire.Denied{{Cause: wire.CauseLimit, Text: "the relay takes 4 messages a second"}}, chatterbox.denials)

		windbag := w.rawClient(wire.Hello{Game: "test"})
		windbag.say(wire.Message{Chat: &wire.Chat{Text: strings.Repeat("a", wire.MaxRelayMessageBytes)}})
		assert.Contains(t, windbag.denials[0].Text, "too large")

		flooder, echoes := w.rawClient(wire.Hello{Game: "test"}), 0
		for range 1000 {
			echoes += len(flooder.socket.ask(flooder.channel.Encrypt(nil, wire.KindProbe, wire.Probe{}.Append(nil))))
		}
		assert.InDelta(t, 400, echoes, 2)
	})
}

func TestLANPartyBehindOneAddressAllGetInAtOnce(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		router := w.player(netsim.PortRestricted).router
		for range 255 {
			w.player(public).router = router
		}
		each(w.players, func(p *player) {
			if assert.NoError(t, p.tryDial()) {
				assert.NoError(t, p.relay.Enter(t.Context(), ""))
				assert.Equal(t, netplay.PathRelay, p.relay.Stats().Path)
			}
		})
		late := w.player(public)
		late.router = router
		assert.ErrorContains(t, late.tryDial(), "full for your address: it takes 256")
	})
}

func TestClientThatVanishesHoldsNoOneUpAndIsForgotten(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", setFrames(w.pair(netsim.Symmetric, netsim.Symmetric), 2400))
		vanisher := w.player(public).dial()
		require.NoError(t, vanisher.relay.Spectate(t.Context(), "dojo"))
		vanisher.silent.Store(true)
		finish(players)
		assert.Zero(t, players[0].playing.Stats().StalledFrames)
		assert.Equal(t, 2, w.server.Stats().Clients)
		assert.Zero(t, players[0].relay.Room().Spectators)
	})
}

func TestShutdownStartsNoMatchAndKeepsItsDeadline(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		short := enter("short", setFrames(w.pair(netsim.Symmetric, netsim.Symmetric), 400))
		long := enter("long", setFrames(w.pair(public, public), 3600))
		idle := enter("idle", w.pair(public, public))
		played := make(chan struct{})
		go func() { each(append(short, long...), (*player).play); close(played) }()
		time.Sleep(3 * second)

		ctx, cancel := context.WithTimeout(t.Context(), 10*second)
		defer cancel()
		start, stopped := time.Now(), make(chan error, 1)
		go func() { stopped <- w.server.Shutdown(ctx) }()
		time.Sleep(second)
		each(idle, (*player).play)
		require.ErrorContains(t, idle[0].err, "the relay is shutting down")
		require.ErrorContains(t, w.player(public).tryDial(), "the relay is shutting down")
		require.ErrorIs(t, <-stopped, context.DeadlineExceeded)
		assert.WithinDuration(t, start.Add(10*second), time.Now(), 1100*ms)

		<-played
		requireAgreement(short)
		assert.Equal(t, rollback.OutcomeFinished, long[0].playing.Result().Outcome, "a direct match outlives the relay")
		partial, err := replay.Read(bytes.NewReader(w.recording(long[0].playing.ID())))
		require.NoError(t, err)
		verdict, err := partial.Verify(newGame(nil, winningFrame))
		require.NoError(t, err)
		assert.InDelta(t, 720, int(verdict.Frames), 60)
	})
}
