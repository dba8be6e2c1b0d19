package peer

import (
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// end is a machine whose datagrams are kept until a test delivers them.
type end struct {
	*machine
	sent    [][]byte
	deliver func([]byte, net.Addr) // if set, takes them at once instead
}

// noNetwork allows no direct path.
type noNetwork struct{ paths.Network }

func identityOf(t *testing.T, secret byte) wire.Identity {
	t.Helper()
	identity, err := wire.NewIdentity([32]byte{secret})
	require.NoError(t, err)
	return identity
}

// newEnd returns a player who has met the other through a relay. Each one's secret is its number.
func newEnd(t *testing.T, player rollback.Player, dials bool) *end {
	t.Helper()
	config := Config{
		Config: transport.Config{Identity: identityOf(t, byte(player)), Hello: &wire.Hello{Game: "test"}, Timeout: time.Minute},
		Player: player, Relayed: &Relayed{OpponentKey: identityOf(t, byte(1-player)).PublicKey(), Network: noNetwork{}, RelayOnly: true},
	}
	if dials {
		config.Dial = &transport.DialConfig{Targets: []net.Addr{carrier.ViaRelay}, Timeout: time.Minute}
	}
	e := &end{}
	e.machine = newMachine(config, func(datagram []byte, _ net.Addr) error {
		if e.deliver != nil {
			e.deliver(datagram, carrier.ViaRelay)
		} else {
			e.sent = append(e.sent, slices.Clone(datagram))
		}
		return nil
	})
	return e
}

// exchange runs both until neither has more to say.
func exchange(a, b *end) {
	a.link.Tick()
	b.link.Tick()
	for len(a.sent)+len(b.sent) > 0 {
		for _, datagram := range a.sent {
			b.link.Deliver(datagram, carrier.ViaRelay)
		}
		a.sent = nil
		a, b = b, a
	}
}

func connected(t *testing.T) (first, second *end) {
	t.Helper()
	first, second = newEnd(t, 0, false), newEnd(t, 1, true)
	exchange(first, second)
	require.NotNil(t, first.inbox.hello)
	return first, second
}

func TestTwoPlayersWhoBothDialStillConnect(t *testing.T) {
	first, second := newEnd(t, 0, true), newEnd(t, 1, true)
	exchange(first, second)
	assert.NotZero(t, first.binding)
	assert.Equal(t, first.binding, second.binding)
}

func TestOnlyTheKeyInTheOpponentsSeatConnects(t *testing.T) {
	first := newEnd(t, 0, false)
	exchange(first, newEnd(t, 7, true))
	assert.False(t, first.link.Established())
}

func TestAnOpponentRejoinsOnlyAMatchThatHasASession(t *testing.T) {
	for phase, want := range map[matchPhase]struct {
		rejoined bool
		err      error
	}{matchNone: {}, matchOffered: {err: neterr.ErrOpponentLeft}, matchIdle: {rejoined: true}, matchRunning: {rejoined: true}} {
		first, _ := connected(t)
		first.setPhase(phase, 0)
		restarted := newEnd(t, 1, true)
		exchange(first, restarted)
		assert.Equal(t, want.rejoined, restarted.inbox.hello != nil, phase)
		assert.Equal(t, want.err, first.link.Err(), phase)
	}
}

func TestInputsOfAnotherMatchAreStale(t *testing.T) {
	first, second := connected(t)
	first.match = matchState{phase: matchOffered, number: 2}
	second.link.Send(wire.InputsKind(1), []byte("old"))
	second.link.Send(wire.InputsKind(2), []byte("new"))
	exchange(first, second)
	assert.Equal(t, []Packet{{Data: []byte("new")}}, first.inbox.packets)
	assert.Equal(t, 1, first.link.Stats().Dropped.Stale)
}

func TestTheOldestPacketsGiveWayInAFullInbox(t *testing.T) {
	var b inbox
	for i := range maxQueuedPackets + 5 {
		assert.Equal(t, i >= maxQueuedPackets, errors.Is(b.pushPacket(0, []byte{byte(i)}), transport.ErrOverflow))
	}
	var received Received
	b.take(1, &received)
	require.NoError(t, b.pushPacket(0, []byte{255}))
	require.Len(t, received.Packets, maxQueuedPackets)
	for i, packet := range received.Packets {
		assert.Equal(t, []byte{byte(i + 5)}, packet.Data)
	}
}

func TestClockOffsetComesFromTheQuickestPong(t *testing.T) {
	const ms = time.Millisecond
	e := newEnd(t, 0, false)
	e.link.SetTime(100 * ms)
	require.NoError(t, e.receivePong(wire.Ping{Sent: 0, Answered: 1090 * ms}.Append(nil, wire.KindPong)))
	require.NoError(t, e.receivePong(wire.Ping{Sent: 80 * ms, Answered: 1090 * ms}.Append(nil, wire.KindPong)))
	require.Error(t, e.receivePong(wire.Ping{Sent: 101 * ms}.Append(nil, wire.KindPong)))
	assert.Equal(t, time.Second, e.pinger.clockOffset())
}

func TestAnInputPacketGoesFromSendToPollWithoutAllocating(t *testing.T) {
	first, second := connected(t)
	receiver := &Conn{loop: transport.NewLoop(transport.NewClock(0), first.link, first.machine)}
	sender := &Conn{loop: transport.NewLoop(transport.NewClock(0), second.link, second.machine)}
	second.deliver = receiver.loop.Deliver
	receiver.AdoptMatch(1, rollback.DefaultPeriod)

	var received Received
	packet := []byte("inputs")
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range inputsBurst / 2 { // this runs twice
			sender.SendInputs(1, packet)
			receiver.Poll(&received)
			receiver.SetRunning(true, 0)
		}
	}))
	require.Len(t, received.Packets, 1)
	assert.Equal(t, packet, received.Packets[0].Data)
}
