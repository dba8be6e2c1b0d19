package online

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

const (
	relayAddress = "192.0.2.1:7777"
	// firstAddress is where the first flow of a test listens, if it is a Host.
	firstAddress = "198.51.100.1:7000"
)

// fixture is a relay and some flows, in memory and in virtual time.
type fixture struct {
	t       *testing.T
	network netsim.Network
	flows   []*Flow
	started int
}

// idleListener is a TCP port that nobody connects to.
type idleListener chan struct{}

func (l idleListener) Accept() (net.Conn, error) { <-l; return nil, net.ErrClosed }
func (l idleListener) Close() error              { close(l); return nil }
func (idleListener) Addr() net.Addr              { return &net.TCPAddr{} }

func withRelay(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	withLimitedRelay(t, relay.Limits{}, test)
}

func withLimitedRelay(t *testing.T, limits relay.Limits, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		x := &fixture{t: t}
		udp, err := x.network.ListenPacket(relayAddress)
		require.NoError(t, err)
		server, err := relay.Start(relay.Config{Key: netplay.Key{1}, Limits: limits}, udp, make(idleListener))
		require.NoError(t, err)
		defer func() {
			for len(x.flows) > 0 {
				x.close(x.flows[0])
			}
			over, cancel := context.WithCancel(t.Context())
			cancel()
			_ = server.Shutdown(over) // whatever still runs is meant to be cut off
		}()
		test(t, x)
	})
}

func unattended(config *Config) { config.Unattended = true }

func (x *fixture) start(mode Mode, changes ...func(*Config)) *Flow {
	content, err := roster.Builtin()
	require.NoError(x.t, err)
	x.started++
	host := fmt.Sprintf("198.51.100.%d", x.started)
	config := Config{
		Mode: mode, Address: relayAddress, Code: "dojo", Profile: profile.Dir(x.t.TempDir()), Log: func(string) {},
		Roster: content, Choice: duel.Choice{Fighter: "ash", Stage: content.Stages()[0]},
		Options: duel.Options(), MatchConfig: netplay.MatchConfig{Delay: 2, Window: 8, Frames: 30},
	}
	config.Options.ListenPacket = func(port string) (net.PacketConn, error) { return x.network.ListenPacket(host + port) }
	config.Relay.DialTCP = func(context.Context, string) (net.Conn, error) { return nil, errors.ErrUnsupported }
	switch mode {
	case Host:
		config.Address = ":7000"
	case Join:
		config.Address = firstAddress
	}
	for _, change := range changes {
		change(&config)
	}
	f := Start(config)
	x.flows = append(x.flows, f)
	return f
}

func (x *fixture) close(f *Flow) {
	x.flows = slices.DeleteFunc(x.flows, func(other *Flow) bool { return other == f })
	assert.NoError(x.t, f.Close())
}

// until updates every flow, once a frame, for up to a minute.
func (x *fixture) until(done func() bool) {
	x.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(rollback.DefaultPeriod) {
		require.True(x.t, time.Now().Before(deadline), "it never happened")
		for _, f := range x.flows {
			f.Update()
			if f.Phase == Playing && f.Mode == Spectate {
				f.Broadcast.Update(f.Broadcast.Duel.Game)
			} else if f.Phase == Playing {
				f.Match.Update(func() fight.Input { return 0 })
			}
		}
	}
}

func (x *fixture) reach(phase Phase, flows ...*Flow) {
	x.t.Helper()
	x.until(func() bool { return !slices.ContainsFunc(flows, func(f *Flow) bool { return f.Phase != phase }) })
}

func (x *fixture) requireOneMatch(a, b *Flow) {
	x.t.Helper()
	x.reach(Ended, a, b)
	require.NoError(x.t, errors.Join(a.Err, b.Err))
	assert.Equal(x.t, rollback.OutcomeFinished, a.Match.Result().Outcome)
	assert.Equal(x.t, a.Match.Result(), b.Match.Result())
}

func forEachWayToMeet(t *testing.T, test func(t *testing.T, x *fixture, first, second Mode)) {
	t.Helper()
	for name, modes := range map[string][2]Mode{"room": {Room, Room}, "queue": {Queue, Queue}, "direct": {Host, Join}} {
		t.Run(name, func(t *testing.T) {
			withRelay(t, func(t *testing.T, x *fixture) { test(t, x, modes[0], modes[1]) })
		})
	}
}

func TestUnattendedFlowsPlayOneMatchAndEnd(t *testing.T) {
	forEachWayToMeet(t, func(_ *testing.T, x *fixture, first, second Mode) {
		x.requireOneMatch(x.start(first, unattended), x.start(second, unattended))
	})
}

func TestAnOpponentWhoLeavesBeforeTheStartIsReplaced(t *testing.T) {
	forEachWayToMeet(t, func(_ *testing.T, x *fixture, first, second Mode) {
		stayer, leaver := x.start(first, unattended), x.start(second)
		x.reach(Waiting, leaver)
		if second != Join { // a direct match has no offer: it would start
			leaver.SetReady(true)
			x.reach(Offered, leaver)
		}
		x.until(stayer.HasOpponent)
		x.close(leaver)
		x.until(func() bool { return !stayer.HasOpponent() })
		x.requireOneMatch(stayer, x.start(second, unattended))
	})
}

func TestAPersonGoesThroughEveryPhaseAndBackToWaiting(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		person := x.start(Room, func(config *Config) { config.OpenProfile, config.Now = true, time.Now })
		x.start(Room, unattended)
		assert.Equal(t, Connecting, person.Phase)
		x.reach(Waiting, person)
		person.SetReady(true)
		x.reach(Offered, person)
		person.Accept()
		assert.Equal(t, Starting, person.Phase)
		x.reach(Playing, person)
		x.reach(Waiting, person)
		assert.False(t, person.Ready)
		assert.FileExists(t, person.Match.Replay)
	})
}

func TestARefusalEndsOnlyAnUnattendedFlow(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		command, person := x.start(Room, unattended), x.start(Room)
		x.reach(Waiting, person)
		person.Choose(duel.Choice{Fighter: "nobody", Stage: person.Choice.Stage})
		person.SetReady(true)
		x.until(func() bool {
			person.Accept() // there is no offer if the link was on the screen before the player got ready
			return command.Phase == Ended
		})
		require.ErrorIs(t, command.Err, netplay.ErrRefused)
		x.reach(Waiting, person)
		assert.Contains(t, person.Status(), "nobody")
		assert.False(t, person.Ready)
	})
}

func TestLosingTheHostEndsAGuestsFlow(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		host, guest := x.start(Host), x.start(Join, unattended)
		x.until(func() bool { return host.HasOpponent() && guest.HasOpponent() })
		x.close(host)
		x.reach(Ended, guest)
		assert.ErrorIs(t, guest.Err, netplay.ErrDisconnected)
	})
}

func TestAHostThatNobodyJoinedFreesItsPort(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		x.close(x.start(Host))
		socket, err := x.network.ListenPacket(firstAddress)
		require.NoError(t, err)
		assert.NoError(t, socket.Close())
	})
}

func TestOnlyAnUnattendedSpectatorWaitsForARoomToBeMade(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		command, person := x.start(Spectate, unattended), x.start(Spectate)
		mistyped := x.start(Spectate, unattended, func(config *Config) { config.Code = "other" })
		x.reach(Ended, person)
		require.ErrorIs(t, person.Err, netplay.ErrNoRoom)
		player := x.start(Room, unattended)
		x.reach(Waiting, command)
		x.requireOneMatch(player, x.start(Room, unattended))
		x.reach(Ended, command, mistyped)
		assert.Equal(t, player.Match.Result().Checksum, command.Broadcast.Result().Checksum)
		assert.ErrorIs(t, mistyped.Err, netplay.ErrNoRoom)
	})
}

func TestRejoiningWithNoMatchEndsTheFlow(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		f := x.start(Rejoin)
		x.reach(Ended, f)
		assert.ErrorIs(t, f.Err, ErrNoMatchToRejoin)
	})
}
