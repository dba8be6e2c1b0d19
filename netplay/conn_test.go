package netplay_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

func hostAddr() net.Addr { return net.UDPAddrFromAddrPort(netip.MustParseAddrPort(hostAddress)) }

func TestNothingAnsweringIsAClearErrorWithinSixSeconds(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		start := time.Now()
		_, err := netplay.Dial(t.Context(), hostAddress, p.guest.options)
		require.ErrorIs(t, err, netplay.ErrNoAnswer)
		require.ErrorContains(t, err, "no answer from 192.0.2.1:7000 in 5s: check the address")
		assert.InDelta(t, 5500*ms, time.Since(start), float64(500*ms))
	})
}

func TestDialWaitsForAListenerThatStartsLate(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.both(func(side *player) {
			if side == p.guest {
				side.conn, side.err = netplay.Dial(t.Context(), hostAddress, side.options)
				return
			}
			time.Sleep(4500 * ms)
			if listener, err := netplay.Listen(hostAddress, side.options); assert.NoError(t, err) {
				side.conn, side.err = listener.Accept(t.Context())
			}
		})
		require.NoError(t, p.guest.err)
		p.finish()
	})
}

func TestEachHandshakePacketMayBeLostOrDamagedInTurn(t *testing.T) {
	// Thirty packets a side cover the handshake, hellos, pings, offers and the start.
	for turn := range 2 * 2 * 30 {
		inBubble(t, "rtt=80ms", 1, func(_ *testing.T, p *pair) {
			side, damage, count := p.sides()[turn&1], turn&2 != 0, 0
			side.tap = func(datagram []byte) bool {
				if count++; count != turn/4+1 {
					return true
				}
				if damage && side == p.guest {
					datagram[len(datagram)-1] ^= 1
					_, _ = side.socket.WriteTo(datagram, hostAddr())
				} else if damage {
					datagram[len(datagram)/2] ^= 1
					_, _ = side.socket.WriteTo(datagram, p.guest.socket.LocalAddr())
				}
				return false
			}
			p.host.config.Frames = 30
			p.connect()
			p.finish()
		})
	}
}

func TestGarbageReplaysReflectionsAndTheLastMatchAreCountedAndDropped(t *testing.T) {
	inBubble(t, "rtt=40ms", 1, func(t *testing.T, p *pair) {
		var mu sync.Mutex
		var fromGuest, fromHost, withheld [][]byte
		record := func(list *[][]byte, datagram []byte) {
			mu.Lock()
			defer mu.Unlock()
			*list = append(*list, datagram)
		}
		count := 0
		p.host.tap = func(datagram []byte) bool { record(&fromHost, datagram); return true }
		p.guest.tap = func(datagram []byte) bool {
			if count++; count%20 == 0 && wire.KindOf(datagram) == wire.InputsKind(1) {
				record(&withheld, datagram)
				return false
			}
			record(&fromGuest, datagram)
			return true
		}
		p.connect()
		p.finish()

		stranger, before := p.stranger(), p.host.conn.Stats().Dropped
		p.host.atFrame(60, func() {
			mu.Lock()
			sends := [][][]byte{withheld[:7], fromGuest[100:105], fromHost[100:103], {nil, []byte("GET /"), make([]byte, 1300)}}
			forged := append([]byte{}, fromGuest[110]...)
			mu.Unlock()
			forged[8] ^= 1
			for _, list := range append(sends, [][]byte{forged}) {
				for _, datagram := range list {
					_, _ = stranger.WriteTo(datagram, hostAddr())
				}
			}
		})
		firstID := p.host.match.ID()
		p.finish()
		assert.NotEqual(t, firstID, p.host.match.ID())
		assert.Zero(t, p.guest.match.Stats().StalledFrames, "nothing moved the connection to the stranger")
		before.Stale, before.Replayed, before.Foreign, before.Damaged = before.Stale+7, before.Replayed+5, before.Foreign+6, before.Damaged+1
		after := p.host.conn.Stats().Dropped
		assert.InDelta(t, before.Stale+2, after.Stale, 2, "a few of the second match's own packets come after its end")
		after.Stale = before.Stale
		assert.Equal(t, before, after)
	})
}

// moving is a socket behind a router that can give it a new port.
type moving struct {
	net.PacketConn
	current atomic.Pointer[net.PacketConn]
}

func (m *moving) WriteTo(datagram []byte, to net.Addr) (int, error) {
	return (*m.current.Load()).WriteTo(datagram, to)
}

func (m *moving) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		socket := m.current.Load()
		if size, from, err := (*socket).ReadFrom(buffer); err == nil || socket == m.current.Load() {
			return size, from, err
		}
	}
}

func (m *moving) Close() error { return (*m.current.Load()).Close() }

func TestConnectionFollowsANewPort(t *testing.T) {
	inBubble(t, "rtt=60ms", 1, func(t *testing.T, p *pair) {
		first, next := p.stranger(), p.stranger()
		socket := &moving{PacketConn: first}
		socket.current.Store(&first)
		p.guest.options.ListenPacket = func(string) (net.PacketConn, error) { return socket, nil }
		p.guest.atFrame(100, func() { _ = (*socket.current.Swap(&next)).Close() })
		p.connect()
		p.finish()
		assert.Zero(t, p.guest.match.Stats().StalledFrames)
	})
}

func TestAnotherGameOrRulesVersionIsRefusedOnBothSidesByName(t *testing.T) {
	for want, change := range map[string]func(*netplay.Options){
		`the game differs (yours is "chess", the opponent's "test")`: func(o *netplay.Options) { o.Game = "chess" },
		"the rules version differs (yours is 2, the opponent's 1)":   func(o *netplay.Options) { o.Rules = 2 },
	} {
		inBubble(t, "rtt=100ms,loss=20%", 1, func(t *testing.T, p *pair) {
			change(&p.guest.options)
			p.tryConnect()
			require.ErrorIs(t, p.host.err, netplay.ErrRefused)
			require.ErrorIs(t, p.guest.err, netplay.ErrRefused)
			assert.ErrorContains(t, p.guest.err, want)
		})
	}
}

func TestAnotherProtocolVersionIsExplained(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		future, err := p.network.ListenPacket(hostAddress)
		require.NoError(t, err)
		go func() {
			buffer := make([]byte, wire.MaxDatagramBytes)
			size, from, _ := future.ReadFrom(buffer)
			reject := wire.Reject(buffer[:size], wire.ReasonVersion)
			reject[len(reject)-1] = 9
			_, _ = future.WriteTo(reject, from)
		}()
		_, err = netplay.Dial(t.Context(), hostAddress, p.guest.options)
		require.ErrorIs(t, err, netplay.ErrRefused)
		assert.ErrorContains(t, err, "protocol version differs (yours is 1, the opponent's 9)")
	})
}

func TestThirdPlayerIsToldThatTheHostIsBusy(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		p.connect()
		options := netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) { return p.stranger(), nil }}
		_, err := netplay.Dial(t.Context(), hostAddress, options)
		require.ErrorContains(t, err, "already has an opponent")
		p.finish()
	})
}

func TestFloodOfHandshakesGetsFewAndSmallAnswers(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		answers := 0
		p.host.tap = func(datagram []byte) bool { answers++; return assert.Less(t, len(datagram), 112) }
		listener, err := netplay.Listen(hostAddress, p.host.options)
		require.NoError(t, err)
		identity, err := wire.NewIdentity(netplay.NewKey())
		require.NoError(t, err)
		stranger := p.stranger()
		for range 150 {
			dialer, err := wire.NewDialer(identity)
			require.NoError(t, err)
			_, _ = stranger.WriteTo(dialer.Init(), hostAddr())
		}
		synctest.Wait()
		assert.Equal(t, 100, answers)
		require.NoError(t, listener.Close())
	})
}

func TestChoicesCrossAndKeysIdentify(t *testing.T) {
	key, seen := netplay.NewKey(), map[[32]byte]int{}
	for range 2 {
		inBubble(t, "wifi", 1, func(t *testing.T, p *pair) {
			p.host.options.Key = key
			p.connect()
			p.both(func(side *player) {
				choices, err := side.conn.Exchange(t.Context(), []byte(side.options.Name))
				assert.Equal(t, [2][]byte{[]byte("host"), []byte("guest")}, choices, err)
			})
			assert.Equal(t, "host", p.guest.conn.Opponent().Name)
			seen[p.guest.conn.Opponent().PublicKey]++
			seen[p.host.conn.Opponent().PublicKey]++
		})
	}
	assert.Len(t, seen, 3, "one kept key and two throwaway ones")
}

func TestRefusalReachesTheOpponentAsHarmlessText(t *testing.T) {
	inBubble(t, "rtt=100ms", 1, func(t *testing.T, p *pair) {
		p.connect()
		require.NoError(t, p.host.conn.Refuse("no\x1b[2J\nthanks"))
		_, err := p.guest.conn.Exchange(t.Context(), nil)
		require.ErrorIs(t, err, netplay.ErrRefused)
		assert.EqualError(t, err, "match refused by the opponent: no\ufffd[2J\ufffdthanks")
	})
}

func TestIdleConnectionLivesUntilAWaitIsGivenUp(t *testing.T) {
	inBubble(t, "lte", 1, func(t *testing.T, p *pair) {
		p.connect()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		_, err := p.host.conn.Exchange(ctx, nil)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.EqualError(t, p.guest.conn.Err(), "disconnected: the opponent left")
		assert.InDelta(t, 90*ms, p.guest.conn.Stats().RoundTrip, float64(15*ms))
		assert.InDelta(t, 0.02, p.guest.conn.Stats().Loss, 0.015)
	})
}

func TestClosingAListenerEndsItsAccept(t *testing.T) {
	inBubble(t, "", 1, func(t *testing.T, p *pair) {
		listener, err := netplay.Listen(hostAddress, p.host.options)
		require.NoError(t, err)
		time.AfterFunc(second, func() { _ = listener.Close() })
		_, err = listener.Accept(t.Context())
		assert.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestRealSocketsServeIPv4IPv6AndHostNames(t *testing.T) {
	for listen, host := range map[string]string{"127.0.0.1:0": "localhost", "[::1]:0": "[::1]"} {
		t.Run(listen, func(t *testing.T) {
			options := netplay.Options{Game: "tug"}
			listener, err := netplay.Listen(listen, options)
			if err != nil && strings.HasPrefix(listen, "[") {
				t.Skip("this machine has no IPv6 loopback:", err)
			}
			require.NoError(t, err)
			_, err = netplay.Listen(listener.Addr().String(), options)
			require.ErrorContains(t, err, "the port is in use")

			address := fmt.Sprint(host, ":", netip.MustParseAddrPort(listener.Addr().String()).Port())
			var guest sync.WaitGroup
			guest.Go(func() {
				_, err := play(t.Context(), netplay.Dial, address, func() rollback.Input { return 1 })
				assert.NoError(t, err)
			})
			accept := func(ctx context.Context, _ string, _ netplay.Options) (*netplay.Conn, error) {
				return listener.Accept(ctx)
			}
			result, err := play(t.Context(), accept, "", func() rollback.Input { return 0 })
			guest.Wait()
			require.NoError(t, err)
			assert.Equal(t, rollback.Player(1), result.Winner)
		})
	}
}

func TestBadAddressOrOptionSaysWhatToGive(t *testing.T) {
	for address, want := range map[string]string{
		"localhost": "give a host and a port", "::1:7000": "[2001:db8::1]:7000",
		"localhost:70000": "up to 65535", "localhost:http": "must be a number", "localhost:0": "not 0",
	} {
		_, err := netplay.Dial(t.Context(), address, netplay.Options{Game: "test"})
		require.ErrorIs(t, err, netplay.ErrAddress)
		require.ErrorContains(t, err, want)
	}
	_, err := netplay.Listen("127.0.0.1:0", netplay.Options{})
	require.ErrorContains(t, err, "Options.Game")
	_, err = netplay.Listen("127.0.0.1:0", netplay.Options{Game: "test", Name: strings.Repeat("é", 33)})
	assert.ErrorContains(t, err, "at most 32 characters")
}
