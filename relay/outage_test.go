package relay_test

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
)

// loseDatabase makes every query about a match or a lease fail, until restore is called.
func (w *internet) loseDatabase() (restore func()) {
	run := func(script string) {
		db, err := sql.Open("sqlite", w.database+"?_busy_timeout=5000&_txlock=immediate")
		require.NoError(w.t, err)
		_, err = db.ExecContext(w.t.Context(), "BEGIN IMMEDIATE; "+script+"; COMMIT")
		require.NoError(w.t, err)
		require.NoError(w.t, db.Close())
	}
	run(`ALTER TABLE matches RENAME TO lost_matches; ALTER TABLE relays RENAME TO lost_relays`)
	return func() {
		run(`ALTER TABLE lost_matches RENAME TO matches; ALTER TABLE lost_relays RENAME TO relays`)
		time.Sleep(5 * second)
	}
}

// cutSocket loses all traffic with one address while cut is set.
type cutSocket struct {
	net.PacketConn
	address string
	cut     *atomic.Bool
}

func (s cutSocket) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if s.cut.Load() && to.String() == s.address {
		return len(datagram), nil
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s cutSocket) ReadFrom(buffer []byte) (size int, from net.Addr, err error) {
	for {
		size, from, err = s.PacketConn.ReadFrom(buffer)
		if err != nil || !s.cut.Load() || from.String() != s.address {
			return size, from, err
		}
	}
}

// cutFrom returns a switch that keeps the player from one relay alone.
func (p *player) cutFrom(address string) *atomic.Bool {
	cut, listen, dial := new(atomic.Bool), p.options.ListenPacket, p.config.DialTCP
	p.options.ListenPacket = func(local string) (net.PacketConn, error) {
		socket, err := listen(local)
		return cutSocket{socket, address, cut}, err
	}
	p.config.DialTCP = func(ctx context.Context, to string) (net.Conn, error) {
		if cut.Load() && to == address {
			return nil, net.ErrClosed
		}
		return dial(ctx, to)
	}
	return cut
}

// stopInMidMatch is SIGTERM with a deadline that the match outlasts.
func (w *internet) stopInMidMatch(address string) {
	err := <-w.drain(address, second)
	w.remove(address)
	assert.ErrorIs(w.t, err, context.DeadlineExceeded)
}

// busyRelay is the address of the one that has a match.
func (w *internet) busyRelay() string {
	counts := w.matchesAt()
	return relayAt(slices.Index(counts[:], 1))
}

// requireOneValidMatch also requires that both players were told so.
func (w *internet) requireOneValidMatch(at string, players []*player) {
	requireAgreement(players)
	for _, p := range players {
		assert.Equal(w.t, "valid", p.verdict().Kind)
	}
	rows := w.stored(at)
	require.Len(w.t, rows, 1)
	assert.Equal(w.t, "valid", rows[0].Verdict)
	assert.True(w.t, rows[0].Rated)
}

func TestAMatchThatOutlastsTheDrainResumesAfterTheRestart(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric, netsim.Blocked} {
		t.Run(fmt.Sprint(nat), func(t *testing.T) {
			withRelays(t, relay.Config{}, 1, func(_ *testing.T, w *internet) {
				players := queueUp(setFrames(w.pair(nat, nat), 900))
				during(players, 6*second, func() {
					w.stopInMidMatch(relayAddress)
					w.start(relayAddress)
				})
				w.requireOneValidMatch(relayAddress, players)
			})
		})
	}
}

func TestAMatchOutlivesItsRelayWhileTheDatabaseIsAway(t *testing.T) {
	for _, end := range []string{"restarts", "stops", "dies"} {
		t.Run(end, func(t *testing.T) {
			withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
				players := queueUp(w.nearMiddle(netsim.Symmetric)) // each is nearest to another of the two that are left
				var restore func()
				during(players, 6*second, func() {
					busy := w.busyRelay()
					restore = w.loseDatabase()
					time.Sleep(second)
					if end == "dies" {
						w.kill(busy)
						return
					}
					w.stopInMidMatch(busy)
					if end == "restarts" {
						w.start(busy)
					}
				})
				restore()
				t.Logf("longest hitch %v", players[0].playing.Stats().LongestHitch)
				w.requireOneValidMatch(relayAddress, players)
			})
		})
	}
}

func TestAPlayerWhoLosesTheRelayWhileTheDatabaseIsAwayDoesNotSplitTheMatch(t *testing.T) {
	for _, nat := range []netsim.NAT{public, netsim.Symmetric} {
		for _, lost := range []time.Duration{3 * second, time.Hour} {
			t.Run(fmt.Sprint(nat, " for ", lost), func(t *testing.T) {
				withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
					players := setFrames(w.nearMiddle(nat), 3000)
					cut := players[0].cutFrom(relayAt(2))
					var restore func()
					during(queueUp(players), 6*second, func() {
						assert.Equal(t, relayAt(2), w.busyRelay())
						restore = w.loseDatabase()
						cut.Store(true)
						time.AfterFunc(lost, func() { cut.Store(false) })
					})
					restore()
					t.Logf("longest hitch %v", players[0].playing.Stats().LongestHitch)
					w.requireOneValidMatch(relayAddress, players)
				})
			})
		}
	}
}

func TestARelayWithoutItsLeaseDoesNotBlameASilentPlayer(t *testing.T) {
	withRelays(t, relay.Config{}, 3, func(t *testing.T, w *internet) {
		players := queueUp(w.nearMiddle(netsim.Symmetric))
		var restore func()
		during(players, 6*second, func() {
			restore = w.loseDatabase()
			players[0].silent.Store(true)
		})
		restore()
		_, told := players[1].playing.Verdict()
		assert.False(t, told)
		time.Sleep(abandonTime)
		assert.Equal(t, "unverified", w.stored(relayAddress)[0].Verdict)
	})
}

func TestARestartedRelayAnswersFromItsSpoolWhileTheDatabaseIsAway(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := queueUp(w.brawlers(public))
		late := players[1]
		var restore func()
		late.between = func() {
			if late.playing.Notice() == "" {
				return
			}
			late.between = nil
			late.deaf.Store(true)
			restore = w.loseDatabase()
			time.Sleep(4 * second)
			w.kill(relayAddress)
			w.start(relayAddress)
			late.deaf.Store(false)
		}
		each(players, (*player).play)
		for _, p := range players {
			assert.Equal(t, "valid", p.verdict().Kind)
			assert.False(t, p.verdict().Rated, "only the database can rate it")
		}
		assert.Zero(t, w.node(relayAddress).server.Stats().Verdicts["valid"], "it has not judged the match again")
		restore()
		assert.Equal(t, 1, w.ratedMatches())
		left, err := os.ReadDir(w.spool(relayAddress))
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestAResultThatNeitherTheSpoolNorTheDatabaseTakesIsNotToldAndFailsTheShutdown(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := queueUp(w.pair(public, public))
		during(players, 2*second, func() {
			w.loseDatabase()
			assert.NoError(t, os.Remove(w.spool(relayAddress)))
		})
		_, told := players[0].playing.Verdict()
		assert.False(t, told)
		require.ErrorContains(t, <-w.drain(relayAddress, second), "1 results never reached the database")
		assert.EqualValues(t, 1, w.server.Stats().ResultsLost)
	})
}
