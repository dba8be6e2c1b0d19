//go:build system

package processtest

import (
	"context"
	"net"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay/pgtest"
)

func TestSystemMatchesOutliveSIGKILLOfTheirRelay(t *testing.T) {
	program := build(t)
	relay := Serve(t, program)
	earlier := queuedPair(t, relay, relay, false)
	play(t, earlier, 60, func() {})

	direct, relayed := queuedPair(t, relay, relay, false), queuedPair(t, relay, relay, true)
	var restartedAt time.Time
	play(t, slices.Concat(direct, relayed), 420, func() {
		relay.Kill()
		time.Sleep(2 * time.Second)
		restartedAt = time.Now()
		relay.Restart(program)
	})
	t.Logf("direct: longest hitch %v; relayed: resumed %v after the restart", direct[0].hitch, relayed[0].resumedAt.Sub(restartedAt))
	for _, players := range [][]*player{earlier, direct, relayed} {
		relay.requireStored(players, true)
	}
	relay.requireRatedOnce(6)
}

func TestSystemAResultThatWasToldOutlivesSIGKILLWhilePostgreSQLIsDown(t *testing.T) {
	program, db := build(t), pgtest.New(t)
	relay := Serve(t, program, "--db", db.URL)
	players := queuedPair(t, relay, relay, true)
	play(t, players, 240, db.Crash)
	for _, p := range players {
		verdict, told := p.match.Verdict()
		require.True(t, told)
		require.Equal(t, "valid", verdict.Kind)
	}
	relay.Kill()

	relay.Restart(program)
	assert.Contains(t, string(relay.Get("/healthz")), "degraded")
	relay.Signal(syscall.SIGTERM)
	assert.Zero(t, relay.Wait(), "the result is in the spool, and so not lost")

	relay.Restart(program)
	db.Start()
	relay.requireStored(players, true)
	relay.Kill()
	relay.Restart(program)
	relay.requireRatedOnce(len(players))
}

func TestSystemAMatchOutlivesSIGTERMOfItsRelayWhilePostgreSQLIsDown(t *testing.T) {
	program, db := build(t), pgtest.New(t)
	relay := Serve(t, program, "--db", db.URL, "--drain", "0s")
	players := queuedPair(t, relay, relay, true)
	play(t, players, 600, func() {
		db.Crash()
		relay.Signal(syscall.SIGTERM)
		assert.Zero(t, relay.Wait())
		relay.Restart(program)
	})
	db.Start()
	relay.requireStored(players, true)
	relay.requireRatedOnce(len(players))
}

// service is three relays on a database of their own.
func service(t *testing.T, program string, db *pgtest.Server) (relays []*Relay) {
	t.Helper()
	url := db.Database(t)
	for _, region := range []string{"west", "east", "middle"} {
		relays = append(relays, Serve(t, program, "--db", url, "--region", region))
	}
	AwaitService(t, relays...)
	return relays
}

// farSocket delays what it sends, by where it goes.
type farSocket struct {
	net.PacketConn
	trips map[string]time.Duration
}

func (s farSocket) WriteTo(datagram []byte, to net.Addr) (int, error) {
	datagram = slices.Clone(datagram)
	time.AfterFunc(s.trips[to.String()], func() { _, _ = s.PacketConn.WriteTo(datagram, to) })
	return len(datagram), nil
}

func distant(relays []*Relay, millis ...int) netplay.Options {
	trips := map[string]time.Duration{}
	for i, relay := range relays {
		trips[relay.Address] = time.Duration(millis[i]) * time.Millisecond
	}
	return netplay.Options{ListenPacket: func(address string) (net.PacketConn, error) {
		socket, err := net.ListenPacket("udp", address)
		return farSocket{socket, trips}, err
	}}
}

func TestSystemThreeRelaysOnPostgreSQLAreOneService(t *testing.T) {
	program, db := build(t), pgtest.New(t)
	t.Run("200 players are each paired once", func(t *testing.T) { pairsEachOnce(t, service(t, program, db)) })
	t.Run("a room goes to the nearest relay", func(t *testing.T) { placesARoom(t, service(t, program, db)) })
	t.Run("a relay is killed", func(t *testing.T) { outlivesARelay(t, service(t, program, db), syscall.SIGKILL) })
	t.Run("a relay drains", func(t *testing.T) { outlivesARelay(t, service(t, program, db), syscall.SIGTERM) })
	t.Run("the database restarts", func(t *testing.T) { outlivesTheDatabase(t, service(t, program, db), db) })
}

func pairsEachOnce(t *testing.T, relays []*Relay) {
	players := make([]*player, 200)
	for i := range players { // one at a time, or they would measure each other's handshakes
		players[i] = dial(t, relays[i%len(relays)].Address, netplay.Options{}, true)
	}
	start := time.Now()
	each(t, players, queueUp)
	t.Logf("all were connected to an opponent after %v", time.Since(start))

	opponents := map[[32]byte][32]byte{}
	for _, p := range players {
		room := p.relay.Room()
		assert.Empty(t, room.Notice, "no pairing came to nothing")
		opponents[room.Seats[room.Player].PublicKey] = p.conn.Opponent().PublicKey
	}
	require.Len(t, opponents, len(players))
	for key, opponent := range opponents {
		assert.Equal(t, key, opponents[opponent])
	}
}

func placesARoom(t *testing.T, relays []*Relay) {
	players := []*player{dial(t, relays[0].Address, distant(relays, 5, 200, 30), true), dial(t, relays[1].Address, distant(relays, 200, 5, 30), true)}
	each(t, players, func(ctx context.Context, p *player) error {
		if err := p.relay.Enter(ctx, "dojo"); err != nil {
			return err
		}
		return p.meet(ctx)
	})
	play(t, players, 180, func() {
		assert.Equal(t, []bool{false, false, true}, []bool{relays[0].hasMatches(), relays[1].hasMatches(), relays[2].hasMatches()})
	})
	relays[0].requireStored(players, false)
}

func pairs(t *testing.T, relays []*Relay, count int) (all []*player) {
	t.Helper()
	for i := range count {
		all = append(all, queuedPair(t, relays[i%len(relays)], relays[(i+1)%len(relays)], true)...)
	}
	return all
}

func longestHitch(players []*player) (longest time.Duration) {
	for _, p := range players {
		longest = max(longest, p.hitch)
	}
	return longest
}

func outlivesARelay(t *testing.T, relays []*Relay, signal syscall.Signal) {
	players := pairs(t, relays, 6)
	play(t, players, 480, func() {
		at := slices.IndexFunc(relays, (*Relay).hasMatches)
		relays[at].Signal(signal)
		assert.Equal(t, signal == syscall.SIGTERM, relays[at].Wait() == 0)
		relays = slices.Delete(relays, at, at+1)
	})
	t.Logf("longest hitch %v", longestHitch(players))
	for pair := range slices.Chunk(players, 2) {
		relays[0].requireStored(pair, true)
	}
	relays[1].requireRatedOnce(len(players))
}

func outlivesTheDatabase(t *testing.T, relays []*Relay, db *pgtest.Server) {
	players, newcomer := pairs(t, relays, 12), dial(t, relays[0].Address, netplay.Options{}, true)
	play(t, players, 420, func() {
		db.Crash()
		err := newcomer.relay.Enter(t.Context(), "dojo")
		require.ErrorIs(t, err, netplay.ErrUnavailable)
		assert.ErrorContains(t, err, "database is away")
	})
	t.Logf("longest hitch %v", longestHitch(players))
	assert.Contains(t, string(relays[0].Get("/healthz")), "degraded")

	db.Start()
	for pair := range slices.Chunk(players, 2) {
		relays[0].requireStored(pair, true)
	}
	relays[1].requireRatedOnce(len(players))
	require.Eventually(t, func() bool { return newcomer.relay.Enter(t.Context(), "dojo") == nil }, waitLimit, time.Second)
}
