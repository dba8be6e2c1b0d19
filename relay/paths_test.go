package relay_test

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

func TestEveryPairingOfRoutersFinishesAndGoesDirectWhereItCan(t *testing.T) {
	names := map[netsim.NAT]string{
		public: "open", netsim.FullCone: "full cone", netsim.PortRestricted: "port-restricted",
		netsim.Remapping: "remapping", netsim.Symmetric: "symmetric", netsim.Blocked: "blocked",
	}
	want := func(ours, theirs netsim.NAT) netplay.Path {
		switch stricter, looser := max(ours, theirs), min(ours, theirs); {
		case ours == netsim.Blocked:
			return netplay.PathWebSocket
		case stricter == netsim.Blocked, stricter == netsim.Symmetric && looser > netsim.FullCone:
			return netplay.PathRelay
		}
		return netplay.PathDirect
	}
	for a := public; a <= netsim.Blocked; a++ {
		for b := public; b <= netsim.Blocked; b++ {
			t.Run(names[a]+" with "+names[b], func(t *testing.T) {
				inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
					players := enter("nat", w.pair(a, b))
					finish(players)
					assert.Equal(t, []netplay.Path{want(a, b), want(b, a)}, []netplay.Path{players[0].path(), players[1].path()})
					for _, p := range players {
						assert.Zero(t, p.playing.Stats().StalledFrames)
					}
				})
			})
		}
	}
}

// withoutTTL is a socket of a system that cannot send short-lived packets.
type withoutTTL struct{ net.PacketConn }

func TestRemappingRoutersNeedThePrimingPacket(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := setLinks(w.pair(netsim.Remapping, netsim.Remapping), "rtt=10ms", "rtt=100ms")
		for _, p := range players {
			open := p.options.ListenPacket
			p.options.ListenPacket = func(address string) (net.PacketConn, error) {
				socket, err := open(address)
				return withoutTTL{socket}, err
			}
		}
		players[0].relayedLink = "rtt=40ms" // so that one side's probes come first
		finish(enter("nat", players))
		assert.Equal(t, netplay.PathRelay, players[0].path())
	})
}

func TestTwoPlayersBehindOneRouterTakeTheLAN(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.pair(netsim.Symmetric, public)
		players[1].router = players[0].router
		finish(enter("lan", players))
		assert.Equal(t, netplay.PathDirect, players[0].path())
	})
}

func TestPlayStartsWithinASecondOfBothBeingReady(t *testing.T) {
	// The second player is ready from the moment it enters, so the handshake is still to come.
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("go", w.pair(netsim.Symmetric, netsim.Symmetric))
		ready := time.Now()
		finish(players)
		t.Log("play began after", players[0].newAt[0].Sub(ready))
		assert.WithinDuration(t, ready, players[0].newAt[0], second)
		assert.WithinDuration(t, players[0].newAt[0], players[1].newAt[0], 5*ms)
	})
}

func TestCarrierGradeNATOnBothSidesPlaysWithinThreeSecondsOfDialling(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		start := time.Now()
		players := enter("cgnat", setLinks(w.pair(netsim.Symmetric, netsim.Symmetric), "", "rtt=160ms"))
		finish(players)
		assert.WithinDuration(t, start, players[1].newAt[0], 3*second)
	})
}

func TestCutDirectPathCostsAtMostOneShortHitchAndComesBack(t *testing.T) {
	for _, cutSides := range []int{1, 2} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(setLinks(w.pair(netsim.PortRestricted, netsim.PortRestricted), "rtt=100ms", "rtt=150ms"), 3000)
			cut := func(state bool) func() {
				return func() {
					for _, p := range players[:cutSides] {
						p.cutDirect.Store(state)
					}
				}
			}
			var forwarded [4]int64
			note := func(i int) func() { return func() { forwarded[i] = w.server.Stats().Forwarded } }
			players[0].atFrames(map[rollback.Frame]func(){300: note(0), 599: note(1), 600: cut(true), 1200: cut(false), 2600: note(2), 2900: note(3)})
			finish(enter("cut", players))
			for _, p := range players {
				stats := p.playing.Stats()
				t.Logf("cut on %d sides: longest hitch %v, %d stalled frames", cutSides, stats.LongestHitch, stats.StalledFrames)
				assert.LessOrEqual(t, stats.LongestHitch, 250*ms)
				assert.LessOrEqual(t, time.Duration(stats.StalledFrames)*rollback.DefaultPeriod, stats.LongestHitch, "one hitch")
				assert.Equal(t, []netplay.Path{netplay.PathDirect, netplay.PathRelay, netplay.PathDirect}, p.paths[len(p.paths)-3:])
			}
			assert.Less(t, max(forwarded[1]-forwarded[0], forwarded[3]-forwarded[2]), int64(30), "a good direct path leaves the relay only probes")
		})
	}
}

func TestRelayCoversForALossyDirectPath(t *testing.T) {
	const lossy, frames = "rtt=150ms,loss=30%", 36000
	stalls := func(players []*player) int {
		return max(players[0].playing.Stats().StalledFrames, players[1].playing.Stats().StalledFrames)
	}
	var withRelay, without int
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("lossy", setFrames(setLinks(w.pair(public, public), lossy, "rtt=160ms"), frames))
		finish(players)
		withRelay = stalls(players)
		assert.Greater(t, players[0].sentDirect.Load(), int64(frames*9/10))
	})
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := setFrames(setLinks(w.pair(public, public), lossy, ""), frames)
		listener, err := netplay.Listen(":0", players[0].options)
		require.NoError(t, err)
		each(players, func(p *player) {
			if p == players[0] {
				p.conn, p.err = listener.Accept(t.Context())
			} else {
				p.conn, p.err = netplay.Dial(t.Context(), listener.Addr().String(), p.options)
			}
			if p.err == nil {
				if p.start(); p.err == nil {
					p.loop()
				}
				_ = p.conn.Close()
			}
		})
		without = stalls(players)
	})
	t.Logf("stalled frames: %d with the relay, %d without", withRelay, without)
	assert.LessOrEqual(t, withRelay, 3)
	assert.Greater(t, without, 6)
}

func TestRouterThatChangesPortsLosesNothingInTheLobbyOrInARound(t *testing.T) {
	for _, nat := range []netsim.NAT{netsim.PortRestricted, netsim.Symmetric} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := enter("move", setFrames(w.pair(nat, netsim.PortRestricted), 900))
			players[0].router.Restart(nat)
			require.NoError(t, players[1].relay.Say("still there?"))
			time.Sleep(2 * second)
			assert.Len(t, players[0].relay.Room().Chat, 1)

			players[0].atFrames(map[rollback.Frame]func(){300: func() { players[0].router.Restart(nat) }})
			finish(players)
			t.Log("longest hitch", players[0].playing.Stats().LongestHitch)
			assert.Less(t, players[0].playing.Stats().LongestHitch, 500*ms)
			assert.Equal(t, nat != netsim.Symmetric, players[0].path() == netplay.PathDirect)
		})
	}
}

func TestBlockedUDPMovesAMatchToWebSocketAndBack(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("ws", setFrames(w.pair(netsim.Symmetric, netsim.Symmetric), 1200))
		become := func(nat netsim.NAT) func() { return func() { players[0].router.Restart(nat) } }
		players[0].atFrames(map[rollback.Frame]func(){200: become(netsim.Blocked), 600: become(netsim.Symmetric)})
		finish(players)
		assert.Equal(t, []netplay.Path{netplay.PathRelay, netplay.PathWebSocket, netplay.PathRelay}, players[0].paths)
		assert.Less(t, players[0].playing.Stats().LongestHitch, 3500*ms)
	})
}

func TestRelayOnlyNeverShowsItsAddress(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		players[0].config.RelayOnly = true
		finish(enter("shy", players))
		for _, p := range players {
			assert.Equal(t, []netplay.Path{netplay.PathRelay}, p.paths)
			assert.Zero(t, p.sentDirect.Load(), "one sends nothing there, and the other knows of nowhere to")
		}
	})
}

func TestQuickerRelayIsTheBetterPath(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("far", setLinks(w.pair(public, public), "rtt=200ms", "rtt=60ms"))
		finish(players)
		assert.Equal(t, []netplay.Path{netplay.PathRelay}, players[0].paths)
		assert.Less(t, players[0].playing.PeerStats().RoundTrip, 70*ms)
	})
}

func TestLossyRelayedMatchIsRecordedAlikeByAllThree(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := setLinks(w.pair(netsim.Symmetric, netsim.Symmetric), "", "rtt=150ms,jitter=20ms,loss=15%,dup=5%,corrupt=2%")
		finish(enter("bad", setFrames(players, 1800)))
		assert.Positive(t, w.server.Stats().Dropped["damaged"])
	})
}

func TestBandwidthOfARelayedAndADirectMatch(t *testing.T) {
	for nat, limit := range map[netsim.NAT]int64{netsim.Symmetric: 4700, public: 3500} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := enter("bytes", setFrames(setLinks(w.pair(nat, nat), "rtt=100ms", "rtt=100ms"), 3600))
			finish(players)
			stats := players[0].relay.Stats()
			t.Logf("%s: %d B/s sent, %d B/s received", players[0].path(), stats.BytesSent/60, stats.BytesReceived/60)
			assert.Less(t, stats.BytesSent/60, limit)
		})
	}
}
