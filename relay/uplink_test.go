package relay_test

import (
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// relayUDP is a player's socket, on which UDP to or from the relay can be cut. TCP and direct paths stay.
type relayUDP struct {
	net.PacketConn
	cutUp, cutDown atomic.Bool
	forwarded      atomic.Int64
}

func (p *player) watchRelayUDP() *relayUDP {
	socket, open := new(relayUDP), p.options.ListenPacket
	p.options.ListenPacket = func(address string) (_ net.PacketConn, err error) {
		socket.PacketConn, err = open(address)
		return socket, err
	}
	return socket
}

func (s *relayUDP) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if to.String() == relayAddress && s.cutUp.Load() {
		return len(datagram), nil
	}
	if wire.KindOf(datagram) == wire.KindForward {
		s.forwarded.Add(1)
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s *relayUDP) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		size, from, err := s.PacketConn.ReadFrom(buffer)
		if err != nil || from.String() != relayAddress || !s.cutDown.Load() {
			return size, from, err
		}
	}
}

func TestTheWebSocketTakesOverWhileUDPToTheRelayIsLostOneWay(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric} {
		for _, way := range []string{"up", "down"} {
			t.Run(fmt.Sprintf("%s, relayed %v", way, nat != public), func(t *testing.T) {
				inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
					players := setFrames(w.pair(nat, nat), 3600)
					victim := players[0]
					socket := victim.watchRelayUDP()
					cut := map[string]*atomic.Bool{"up": &socket.cutUp, "down": &socket.cutDown}[way]
					var carriers []netplay.Path
					victim.between = func() {
						frame := victim.playing.Frame()
						cut.Store(frame > 200 && frame < 3200) // for longer than the forfeit clock
						if path := victim.relay.Stats().Path; len(carriers) == 0 || path != carriers[len(carriers)-1] {
							carriers = append(carriers, path)
						}
					}
					finish(enter("dojo", players))
					assert.Equal(t, "valid", victim.verdict().Kind)
					assert.Equal(t, []netplay.Path{netplay.PathRelay, netplay.PathWebSocket, netplay.PathRelay}, carriers)
					assert.Less(t, victim.playing.Stats().LongestHitch, 3*second)
				})
			})
		}
	}
}

// The opponent takes a channel of its own by the handshake of one who rejoins. It floods by the direct path,
// where the relay does not limit it, and answers no probe there, so that replies go through the relay.
func TestAFloodThatAsksForAnswersCannotPushAPlayerOverTheRelaysLimit(t *testing.T) {
	const floodSeconds = 40
	segment := func() (payload []byte) {
		stream := wire.NewStream(wire.MaxMessageBytes, func(sent []byte) { payload = append([]byte(nil), sent...) })
		_ = stream.Send([]byte(`{"hello":{"game":"test","rules":1}}`))
		return payload
	}
	for kind, payload := range map[wire.Kind]func() []byte{
		wire.KindPing:   func() []byte { return wire.Ping{}.Append(nil, wire.KindPing) },
		wire.KindStream: segment,
	} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(w.pair(public, public), rollback.Frame(60*(floodSeconds+5)))
			victim, socket := players[0], players[0].watchRelayUDP()
			identity, err := wire.NewIdentity(players[1].options.Key)
			require.NoError(t, err)
			dialer, err := wire.NewDialer(identity)
			require.NoError(t, err)
			m, channels := &mouth{}, make(chan *wire.Channel, 1)
			m.forwarded = func(datagram []byte) {
				if channel, finish, err := dialer.Complete(datagram); err == nil {
					m.send(1, wire.KindForward, finish)
					channels <- channel
				}
			}
			players[1].speakThrough(m)
			var forwarded int64
			during(enter("dojo", players), 3*second, func() {
				m.mu.Lock()
				m.send(1, wire.KindForward, dialer.Init())
				m.mu.Unlock()
				channel, flood, before := <-channels, payload(), socket.forwarded.Load()
				wantRelay := wire.Probe{WantRelay: true}.Append(nil)
				for sent := range 2000 * floodSeconds {
					if sent%1000 == 0 {
						_, _ = m.socket.WriteTo(channel.Encrypt(nil, wire.KindProbe, wantRelay), socket.LocalAddr())
					}
					_, _ = m.socket.WriteTo(channel.Encrypt(nil, kind, flood), socket.LocalAddr())
					time.Sleep(second / 2000)
				}
				forwarded = socket.forwarded.Load() - before
			})
			t.Logf("kind %#x: %d packets a second through the relay", kind, forwarded/floodSeconds)
			assert.InDelta(t, 150, forwarded/floodSeconds, 55, "60 are inputs, and the rest answers")
			assert.Zero(t, w.server.Stats().Dropped["rate"])
			assert.Equal(t, "valid", victim.verdict().Kind)
		})
	}
}
