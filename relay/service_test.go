package relay_test

import (
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
)

// at has the player dial one relay, and be that many milliseconds from each.
func (p *player) at(home int, trips ...int) *player {
	p.home, p.links = relayAt(home), map[string]string{}
	for index, trip := range trips {
		p.links[relayAt(index)] = fmt.Sprintf("rtt=%dms", 2*trip) // only what it sends is delayed
	}
	return p
}

// matchesAt counts the running matches of each of three relays.
func (w *internet) matchesAt() (counts [3]int) {
	for index := range counts {
		if n := w.node(relayAt(index)); n != nil {
			counts[index] = n.server.Stats().Matches
		}
	}
	return counts
}

// nearMiddle is two players with a relay each, to both of whom the third is nearest in all.
func (w *internet) nearMiddle(nat netsim.NAT) []*player {
	return setFrames([]*player{w.player(nat).at(0, 10, 90, 30), w.player(nat).at(1, 90, 10, 30)}, 900)
}

func TestAMatchGoesToTheRelayNearestToBoth(t *testing.T) {
	for name, meet := range map[string]func([]*player) []*player{"queue": queueUp, "room": func(players []*player) []*player { return enter("dojo", players) }} {
		t.Run(name, func(t *testing.T) {
			withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
				players := meet(w.nearMiddle(netsim.Symmetric))
				during(players, 6*second, func() { assert.Equal(t, [3]int{0, 0, 1}, w.matchesAt()) })
				requireAgreement(players)
				assert.True(t, name == "queue" || players[0].conn.Player() == 0, "the first to enter is side 1")
				assert.ElementsMatch(t, []string{relayAt(0), relayAt(1), relayAt(2)}, players[0].relay.Others())
				assert.Equal(t, "valid", w.stored(relayAt(1))[0].Verdict)
			})
		})
	}
}

// jammed holds back what goes to one relay, for a time.
type jammed struct {
	net.PacketConn
	relay string
	until time.Time
}

func (j jammed) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if to.String() != j.relay || time.Now().After(j.until) {
		return j.PacketConn.WriteTo(datagram, to)
	}
	held := slices.Clone(datagram)
	time.AfterFunc(300*ms, func() { _, _ = j.PacketConn.WriteTo(held, to) })
	return len(datagram), nil
}

func TestOneSlowMomentDoesNotCountAgainstARelayForGood(t *testing.T) {
	for wait, want := range map[time.Duration]int{10 * second: 0, time.Minute: 1} {
		withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
			players := w.nearMiddle(netsim.Symmetric)
			for _, p := range players {
				listen := p.options.ListenPacket
				p.options.ListenPacket = func(address string) (net.PacketConn, error) {
					socket, err := listen(address)
					return jammed{socket, relayAt(2), time.Now().Add(5 * second)}, err
				}
				p.dial()
			}
			time.Sleep(wait)
			for _, p := range players {
				require.NoError(t, p.relay.Enter(t.Context(), "dojo"))
			}
			during(players, 6*second, func() { assert.Equal(t, want, w.matchesAt()[2], "after %v", wait) })
		})
	}
}

func TestAPairSentToARelayThatHasJustDiedPlaysElsewhere(t *testing.T) {
	withRelays(t, relay.Config{}, 3, func(_ *testing.T, w *internet) {
		players := queueUp(w.nearMiddle(netsim.Symmetric))
		w.kill(relayAt(2))
		finish(players)
	})
}

func TestARelayWithNoRoomIsPassedOver(t *testing.T) {
	withRelays(t, relay.Config{Limits: relay.Limits{Rooms: 1}}, 3, func(t *testing.T, w *internet) {
		enter("first", []*player{w.player(public).at(2)})
		time.Sleep(2 * second)
		players := enter("dojo", []*player{w.player(public).at(2, 20, 90, 10), w.player(public).at(2, 20, 90, 10)})
		during(players, 3*second, func() { assert.Equal(t, [3]int{1, 0, 0}, w.matchesAt()) })
		requireAgreement(players)
	})
}

func TestMatchesAndSpectatorsMoveWhenTheirRelayDiesOrDrains(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric, netsim.Blocked} {
		for _, dies := range []bool{true, false} {
			t.Run(fmt.Sprint(nat, " dies ", dies), func(t *testing.T) {
				withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
					players, watched := enter("dojo", w.nearMiddle(nat)), make(chan audience)
					spectator := w.player(public).at(1)
					go func() { watched <- spectator.watch("dojo") }()
					var stoppedAt time.Time
					during(players, 8*second, func() {
						for index, count := range w.matchesAt() {
							if stoppedAt = time.Now(); count > 0 && dies {
								w.kill(relayAt(index))
							} else if count > 0 {
								assert.NoError(t, <-w.drain(relayAt(index), 25*second))
								assert.WithinDuration(t, stoppedAt, time.Now(), 3*second)
								w.remove(relayAt(index))
							}
							if count > 0 {
								return
							}
						}
					})
					requireAgreement(players)
					assert.Equal(t, "valid", players[0].verdict().Kind)
					hitch := max(players[0].playing.Stats().LongestHitch, players[1].playing.Stats().LongestHitch)
					t.Logf("longest hitch %v", hitch)
					assert.Less(t, hitch, map[bool]time.Duration{true: 5 * second, false: 1500 * ms}[dies])
					seen := <-watched
					require.NoError(t, seen.err)
					assert.Equal(t, players[0].playing.Result(), seen.broadcast.Result())
				})
			})
		}
	}
}

func TestADrainingRelayPassesOnThoseWhoWait(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		host, seeker := enter("dojo", []*player{w.player(public)})[0], queueUp([]*player{w.player(public)})[0]
		require.NoError(t, <-w.drain(relayAddress, 25*second))
		w.remove(relayAddress)
		finish([]*player{host, enter("dojo", []*player{w.player(public).at(1)})[0]})
		finish([]*player{seeker, queueUp([]*player{w.player(public).at(1)})[0]})
	})
}

func TestAClientThatRemembersTheOthersGetsInWhileItsRelayIsDown(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		yesterday, today := w.player(public).dial(), w.player(public)
		today.config.Key, today.config.Others = yesterday.relay.Key(), yesterday.relay.Others()
		w.kill(relayAddress)
		require.NoError(t, today.dial().relay.Enter(t.Context(), "dojo"))
		assert.ErrorIs(t, w.player(public).tryDial(), netplay.ErrNoAnswer)
	})
}

func TestAKilledPlayerRejoinsByWayOfAnyRelay(t *testing.T) {
	withRelays(t, relay.Config{}, 3, func(_ *testing.T, w *internet) {
		players := w.nearMiddle(public)
		victim := players[0].withJournal()
		victim.killAt(300)
		next := victim.successor(public).at(0, 10, 90, 30)
		each(queueUp(players), func(p *player) {
			if p.play(); p == victim {
				next.rejoin()
			}
		})
		requireAgreement([]*player{players[1], next})
	})
}
