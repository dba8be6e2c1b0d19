package relayclient

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	ms      = time.Millisecond
	matchID = "abababababababababababababababab"
)

var relayAt = net.UDPAddrFromAddrPort(netip.MustParseAddrPort("192.0.2.1:7777"))

// outbox is a carrier that keeps what is sent.
type outbox struct {
	carrier.Carrier
	sent [][]byte
}

func (o *outbox) Send(datagram []byte, _ net.Addr) error {
	o.sent = append(o.sent, slices.Clone(datagram))
	return nil
}

// fixture is a machine, its system, and a relay that answers handshakes and probes and notes messages.
// The reliable stream reads the clock, so tests run in a synctest bubble.
type fixture struct {
	*machine
	t       *testing.T
	clock   transport.Clock
	overUDP outbox
	overTCP outbox
	udpDown bool
	// udpCarries, if set, decides for each datagram to the relay instead.
	udpCarries             func() bool
	hangUps                int
	overWebRTC             outbox
	webRTCDown             bool
	offers, channelHangUps int
	dialled                []string // WebSockets
	answerer               *wire.Answerer
	channel                *wire.Channel
	stream                 *wire.Stream
	replies                [][]byte
	messages               []wire.Message
}

func (f *fixture) resolve(*relayAddr)                         {}
func (f *fixture) candidates(netip.AddrPort) []netip.AddrPort { return nil }
func (f *fixture) signalEvents()                              {}
func (f *fixture) openWebRTC(int, string) func() {
	f.offers++
	return func() { f.channelHangUps++ }
}

func (f *fixture) openWebSocket(address string) func() {
	f.dialled = append(f.dialled, address)
	return func() { f.hangUps++ }
}

func withRelay(t *testing.T, test func(f *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		identity, err := wire.NewIdentity([32]byte{1})
		require.NoError(t, err)
		f := &fixture{t: t, clock: transport.NewClock(0)}
		config := Config{Config: transport.Config{Identity: identity, Hello: &wire.Hello{Game: "test"}, Timeout: wire.RejoinTime}}
		f.machine = newMachine(config, f, &f.overUDP, url.URL{})
		f.connect(&relayAddr{address: relayAt.String(), url: "ws://first", targets: []net.Addr{relayAt}}, 5*time.Second, neterr.ErrNoAnswer)
		f.run(100 * ms)
		require.Equal(t, connected, f.phase)
		test(f)
	})
}

func (f *fixture) run(span time.Duration) {
	for range span / (10 * ms) {
		time.Sleep(10 * ms)
		f.link.SetTime(f.clock.Now())
		f.link.Tick()
		f.overUDP.sent = slices.DeleteFunc(f.overUDP.sent, func([]byte) bool { return f.udpDown || f.udpCarries != nil && !f.udpCarries() })
		f.overWebRTC.sent = slices.DeleteFunc(f.overWebRTC.sent, func([]byte) bool { return f.webRTCDown })
		f.serve(&f.overUDP, relayAt)
		f.serve(&f.overWebRTC, carrier.ViaWebRTC)
		f.serve(&f.overTCP, carrier.ViaWebSocket)
	}
}

func (f *fixture) serve(box *outbox, via net.Addr) {
	sent := box.sent
	box.sent = nil
	for _, datagram := range sent {
		f.answer(datagram)
		for _, reply := range f.replies {
			f.link.Deliver(reply, via)
		}
		f.replies = nil
	}
}

func (f *fixture) answer(datagram []byte) {
	reply := func(kind wire.Kind, payload []byte) {
		f.replies = append(f.replies, f.channel.Encrypt(nil, kind, payload))
	}
	switch kind := wire.KindOf(datagram); {
	case kind == wire.KindInit:
		identity, _ := wire.NewIdentity([32]byte{2})
		f.answerer, _ = wire.Answer(identity, datagram)
		f.replies = append(f.replies, f.answerer.Response())
	case kind == wire.KindFinish:
		f.channel, _ = f.answerer.Complete(datagram)
		f.stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { reply(wire.KindStream, payload) })
	case f.channel != nil:
		payload, _, err := f.channel.Decrypt(nil, datagram)
		if err == nil && kind == wire.KindProbe {
			reply(wire.KindEcho, payload)
		} else if err == nil && kind == wire.KindStream {
			require.NoError(f.t, f.stream.Receive(payload, func(data []byte) {
				message, _ := wire.ParseMessage(data)
				f.messages = append(f.messages, message)
			}))
		}
	}
}

// restartRelay has the relay forget the connection.
func (f *fixture) restartRelay() { f.channel, f.messages = nil, nil }

func (f *fixture) handle(message wire.Message) { require.NoError(f.t, f.Handle(message)) }

// enterRoom takes the second seat of a full room.
func (f *fixture) enterRoom() {
	f.replaceMembership(membership{enter: &wire.Enter{}, pick: &wire.Pick{Ready: true}})
	f.handle(wire.Message{Room: &wire.Room{Request: 1, Code: "ABC", Side: 2, Pairing: 1}})
}

func (f *fixture) beginMatch() {
	f.enterRoom()
	f.membership.match = &matchState{number: 1}
	f.handle(wire.Message{Began: &wire.Began{Match: 1, ID: matchID, Ticket: []byte("ticket")}})
}

func TestARestartedRelayIsAskedForTheSameSeatAndPick(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.enterRoom()
		f.restartRelay()
		f.run(lobbySilence - 200*ms)
		assert.Empty(t, f.messages, "outside a match there is no hurry")
		f.run(time.Second)
		require.Len(t, f.messages, 3)
		assert.Equal(t, &wire.Enter{Request: 1, Code: "ABC", Again: true, Side: 2}, f.messages[1].Enter)
		assert.True(t, f.messages[2].Pick.Ready)
	})
}

func TestAMatchReturnsWithItsTicketAndFallsBackToItsRoom(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.beginMatch()
		f.handle(wire.Message{Agreed: &wire.Agreed{Frames: 300}})
		f.restartRelay()
		f.run(matchSilence + 500*ms)
		require.Len(t, f.messages, 3)
		assert.Equal(t, &wire.Return{Request: 1, Ticket: []byte("ticket"), Agreed: 300}, f.messages[1].Return)

		f.handle(wire.Message{Denied: &wire.Denied{Request: 1, Cause: wire.CauseDraining}})
		assert.True(t, f.membership.match.running(), "the next relay may take it up")
		f.handle(wire.Message{Denied: &wire.Denied{Request: 1, Cause: wire.CauseNoRoom}})
		f.run(100 * ms)
		require.Len(t, f.messages, 5)
		assert.Equal(t, "ABC", f.messages[3].Enter.Code)
	})
}

func TestTheWebSocketTakesOverFromSilentUDPAndHandsBack(t *testing.T) {
	withRelay(t, func(f *fixture) {
		channel := f.channel
		f.udpDown = true
		f.run(webSocketAfterNoEcho + 100*ms)
		require.Equal(t, []string{"ws://first"}, f.dialled)
		f.webSocketOpened("ws://first", &f.overTCP)
		f.run(time.Second)
		assert.True(t, f.onWebSocket())
		f.udpDown = false
		f.run(tryUDPSpacing)
		assert.False(t, f.onWebSocket())
		assert.Same(t, channel, f.channel, "no new handshake was needed")
	})
}

func TestTheWebSocketTakesOverWhenTheRelayIsHeardButDoesNotHear(t *testing.T) {
	withRelay(t, func(f *fixture) {
		runHearingUDP := func(span time.Duration) {
			for range span / (100 * ms) {
				f.link.Deliver(f.channel.Encrypt(nil, wire.KindForward, []byte("jab")), relayAt)
				f.run(100 * ms)
			}
		}
		f.udpDown = true
		runHearingUDP(webSocketAfterNoEcho + 500*ms)
		require.Equal(t, []string{"ws://first"}, f.dialled)
		require.Zero(t, f.hangUps, "what arrives by UDP does not call the WebSocket off")
		f.webSocketOpened("ws://first", &f.overTCP)
		runHearingUDP(100 * ms)

		sent := 0
		f.udpDown = false
		f.udpCarries = func() bool {
			sent++
			return sent%2 == 0
		}
		for range 200 {
			require.True(t, f.onWebSocket(), "UDP that loses every other probe does not work yet")
			runHearingUDP(100 * ms)
		}
		f.udpCarries = nil
		runHearingUDP(tryUDPSpacing + 200*ms)
		assert.False(t, f.onWebSocket())
	})
}

func TestAMoveIsNotCalledOffByTheOldRelay(t *testing.T) {
	withRelay(t, func(f *fixture) {
		require.Error(t, f.Handle(wire.Message{Move: &wire.Move{Address: "nowhere"}}))
		f.handle(wire.Message{Move: &wire.Move{Address: "192.0.2.2:7777"}})
		require.ErrorIs(t, f.Receive(f.channel.Encrypt(nil, wire.KindEcho, wire.Probe{}.Append(nil)), relayAt), transport.ErrStale)
		assert.Equal(t, moving, f.phase)
	})
}

func TestEachPairingIsAnnouncedAndEndedBeforeTheNext(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.enterRoom()
		first := f.pairing
		for _, room := range []wire.Room{{Request: 1, Pairing: 1}, {Request: 9, Pairing: 5}, {Request: 1}, {Request: 1, Pairing: 2}} {
			room.Side = 2
			f.handle(wire.Message{Room: &room})
		}
		assert.Equal(t, []Event{{Paired, first}, {OpponentLeft, first}, {Unpaired, first}, {Paired, f.pairing}}, f.events)
		assert.Equal(t, rollback.Player(1), first.Player)
		assert.True(t, first.Dial)
	})
}

func TestAMatchThatBeginsAfterWeGaveUpIsEnded(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.enterRoom()
		f.handle(wire.Message{Began: &wire.Began{Match: 1, ID: matchID}})
		f.run(100 * ms)
		assert.Equal(t, &wire.End{Outcome: rollback.OutcomeDisconnected}, f.messages[len(f.messages)-1].End)
	})
}

func TestASpectatorKeepsFewFeedsAndTakesNoGap(t *testing.T) {
	var member membership
	for i := range 2 * maxUnwatchedFeeds {
		require.NoError(t, member.handleFeed(wire.Message{Begin: &wire.Begin{ID: strconv.Itoa(i)}}))
	}
	require.Len(t, member.unwatched, maxUnwatchedFeeds)
	assert.Equal(t, rollback.OutcomeDisconnected, member.unwatched[0].status.End.Outcome)
	require.Error(t, member.handleFeed(wire.Message{Inputs: &wire.Inputs{Side: 1, First: 1}}))
	require.Error(t, member.handleFeed(wire.Message{Inputs: &wire.Inputs{Side: 0}}))
}
