package relay_test

import (
	"context"
	"log/slog"
	"net"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
)

// blockedWriter is a full pipe, until its channel is closed.
type blockedWriter struct{ released *chan struct{} }

func (w blockedWriter) Write(line []byte) (int, error) {
	<-*w.released
	return len(line), nil
}

func relayedBrawlers(w *internet) []*player { return w.brawlers(netsim.Symmetric) }

func requireSmoothAndValid(t *testing.T, players []*player) {
	t.Helper()
	for _, p := range players {
		assert.Equal(t, netplay.VerdictValid, p.verdict().Kind)
		assert.Zero(t, p.playing.Stats().StalledFrames)
	}
}

func TestMatchesGoOnWhileTheLogIsBlockedAndTheLostLinesAreCounted(t *testing.T) {
	var released chan struct{}
	inBubble(t, relay.Config{Log: slog.New(slog.NewTextHandler(blockedWriter{&released}, nil))}, func(t *testing.T, w *internet) {
		released = make(chan struct{})
		defer close(released)
		for range 1025 { // the one that is stuck, and a full queue
			w.server.Log().Info("filler")
			synctest.Wait()
		}
		players := enter("dojo", relayedBrawlers(w))
		each(players, (*player).play)
		requireSmoothAndValid(t, players)
		assert.EqualValues(t, 2, w.server.Stats().LogLinesDropped, "the match's start and end")
	})
}

func TestASlowRecordHoldsUpNoResultAndMissesNoReplay(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		w.recordTime.Store(int64(time.Minute))
		var ids []string
		for range 3 {
			players := queueUp(relayedBrawlers(w))
			each(players, (*player).play)
			requireSmoothAndValid(t, players)
			assert.True(t, players[0].verdict().Rated, "it was stored before the verdict was sent")
			ids = append(ids, players[0].playing.ID())
		}
		time.Sleep(3 * time.Minute)
		for _, id := range ids {
			assert.NotEmpty(t, w.recording(id))
		}
	})
}

// Config.Rating runs on the lobby's goroutine, so it stands for anything slow there.
func TestNoPacketBetweenPlayersWaitsForTheLobby(t *testing.T) {
	slowRating := func([32]byte) float64 {
		time.Sleep(5 * second)
		return 0
	}
	inBubble(t, relay.Config{Rating: slowRating}, func(t *testing.T, w *internet) {
		players := enter("dojo", relayedBrawlers(w))
		during(players, 3*second, func() { queueUp([]*player{w.player(public)}) })
		requireSmoothAndValid(t, players)
	})
}

// stuckSocket has a full send buffer: its writes wait until it is closed.
type stuckSocket struct {
	net.PacketConn
	closed  chan struct{}
	waiting atomic.Int32
}

func (s *stuckSocket) WriteTo([]byte, net.Addr) (int, error) {
	s.waiting.Add(1)
	<-s.closed
	return 0, net.ErrClosed
}

func (s *stuckSocket) Close() error {
	close(s.closed)
	return s.PacketConn.Close()
}

func TestAFullSendBufferHoldsUpNoOneOnAnotherCarrier(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		w.kill(relayAddress)
		stuck := &stuckSocket{closed: make(chan struct{})}
		w.wrapSocket = func(socket net.PacketConn) net.PacketConn {
			stuck.PacketConn = socket
			return stuck
		}
		w.start(relayAddress)
		players := enter("dojo", relayedBrawlers(w))
		each(players, (*player).play)
		require.Positive(t, stuck.waiting.Load())
		requireSmoothAndValid(t, players)
		assert.Equal(t, netplay.PathWebSocket, players[0].path())
	})
}

// This one has real sockets. A connected socket, like a NAT, takes replies only from the address that it dialled.
func TestAClientOfARelayWithTwoAddressesStaysOnUDP(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address, and tells the relay which was dialled")
	}
	udp, tcp, err := relay.Listen(":0")
	require.NoError(t, err)
	server, err := relay.Start(relay.Config{Key: netplay.NewKey()}, udp, tcp)
	require.NoError(t, err)
	defer server.Shutdown(context.Background()) //nolint:errcheck // no match is left to cut short
	other := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 2), Port: tcp.Addr().(*net.TCPAddr).Port}
	socket, err := net.DialUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}, other)
	require.NoError(t, err)
	client, err := netplay.DialRelay(t.Context(), other.String(), netplay.Options{
		Game: "test", ListenPacket: func(string) (net.PacketConn, error) { return connectedSocket{socket}, nil },
	}, netplay.RelayConfig{DialTCP: func(context.Context, string) (net.Conn, error) { return nil, net.ErrClosed }})
	require.NoError(t, err)
	assert.Equal(t, netplay.PathRelay, client.Stats().Path)
	assert.NoError(t, client.Close())
}

type connectedSocket struct{ *net.UDPConn }

func (s connectedSocket) WriteTo(datagram []byte, _ net.Addr) (int, error) { return s.Write(datagram) }
