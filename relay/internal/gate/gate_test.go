package gate_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/gate/gatetest"
)

// connect returns both ends of a new connection.
func connect(t *testing.T, g *gate.Gate, player byte) (*gatetest.Client, *gate.Client) {
	t.Helper()
	far := gatetest.Connect(t, g, player)
	connected := <-g.Packets()
	require.Nil(t, connected.Payload)
	synctest.Wait()
	return far, connected.From
}

func TestAPacketIsForwardedAlongItsRouteAloneAndOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 100)
		ann, annHere := connect(t, g, 1)
		bo, boHere := connect(t, g, 2)
		annHere.Route.Set(forward.Route[gate.Client]{Opponent: boHere})
		packet := ann.Channel.Encrypt(nil, wire.KindForward, []byte("jab"))
		ann.Write(packet)
		ann.Write(packet)
		bo.Write(bo.Channel.Encrypt(nil, wire.KindForward, []byte("no route")))
		assert.Empty(t, ann.Read(wire.KindForward))
		g.Remove(annHere)
		ann.Write(ann.Channel.Encrypt(nil, wire.KindForward, []byte("gone")))

		assert.Equal(t, [][]byte{[]byte("jab")}, bo.Read(wire.KindForward))
		stats := g.Stats()
		assert.Equal(t, []int64{1, 1, 1, 1}, []int64{stats.Forwarded, stats.Dropped["replayed"], stats.Dropped["unpaired"], stats.Dropped["foreign"]})
	})
}

type nowhere struct{}

func (nowhere) Send([]byte) bool { return true }

func TestForwardingAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 1000)
		ann, annHere := connect(t, g, 1)
		annHere.Route.Set(forward.Route[gate.Client]{Opponent: annHere})
		worker, payload := g.NewWorker(new(carrier.Outbox)), make([]byte, 40)
		var packet []byte
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			packet = ann.Channel.Encrypt(packet[:0], wire.KindForward, payload)
			worker.Receive(time.Now(), packet, carrier.Path{Conn: nowhere{}})
			worker.Flush()
		}))
		assert.EqualValues(t, 101, g.Stats().Forwarded)
	})
}

func TestAPacketThatFollowsItsFinishAtOnceIsNotLost(t *testing.T) {
	for range 50 { // it races with the handshake's goroutine
		synctest.Test(t, func(t *testing.T) {
			g := gatetest.NewGate(t, 100)
			ann := gatetest.Connect(t, g, 1)
			ann.Write(ann.Channel.Encrypt(nil, wire.KindStream, []byte("hello")))
			synctest.Wait()
			require.Len(t, g.Packets(), 2)
			assert.Nil(t, (<-g.Packets()).Payload)
			assert.Equal(t, "hello", string((<-g.Packets()).Payload))
		})
	}
}

func TestALobbyThatTakesNothingStopsNoProbeAndTheOverflowIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 10_000)
		ann, _ := connect(t, g, 1)
		for range cap(g.Packets()) + 5 {
			ann.Write(ann.Channel.Encrypt(nil, wire.KindStream, []byte{1}))
		}
		ann.Write(ann.Channel.Encrypt(nil, wire.KindProbe, wire.Probe{}.Append(nil)))
		assert.Len(t, ann.Read(wire.KindEcho), 1)
		assert.EqualValues(t, 5, g.Stats().Dropped["backlog"])
	})
}

func TestAChallengeTimesTheRoundTripAndAnUnfinishedHandshakeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 100)
		ann, annHere := connect(t, g, 1)
		time.Sleep(40 * time.Millisecond)
		ann.Read(wire.KindEcho)
		assert.Equal(t, 40*time.Millisecond, annHere.RTT())

		identity, err := wire.NewIdentity([32]byte{2})
		require.NoError(t, err)
		dialer, err := wire.NewDialer(identity)
		require.NoError(t, err)
		ann.Write(dialer.Init())
		synctest.Wait()
		assert.Equal(t, 1, g.Stats().Handshakes)
		time.Sleep(12 * time.Second)
		assert.Zero(t, g.Stats().Handshakes)
	})
}

func TestAFloodOfForwardedPacketsLeavesTheStreamAndProbesTheirAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatetest.NewGate(t, 100)
		ann, annHere := connect(t, g, 1)
		_, boHere := connect(t, g, 2)
		annHere.Route.Set(forward.Route[gate.Client]{Opponent: boHere})
		for range 500 {
			ann.Write(ann.Channel.Encrypt(nil, wire.KindForward, []byte("pong")))
		}
		ann.Write(ann.Channel.Encrypt(nil, wire.KindStream, []byte("inputs")))
		ann.Write(ann.Channel.Encrypt(nil, wire.KindProbe, wire.Probe{}.Append(nil)))
		assert.Len(t, ann.Read(wire.KindEcho), 1)
		assert.Len(t, g.Packets(), 1)
		assert.Equal(t, []int64{400, 100}, []int64{g.Stats().Forwarded, g.Stats().Dropped["rate"]})
	})
}
