package lanhost

import (
	"errors"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// These tests stay on loopback. The default address and the announcement are tested in tools/internal/nattest.

// openRace opens a game that player 1 wins by holding a button for ten frames.
func openRace(replay.Header) (relay.Simulation, error) {
	game, err := rollback.Flat(new(int32), func(held *int32, tick *rollback.Tick) {
		if *held += int32(tick.Inputs[1]); *held == 10 {
			tick.End(1)
		}
	})
	return relay.Simulation{Game: game}, err
}

func onLoopback(dir, address string) Config {
	return Config{Dir: dir, Game: relay.Game{Name: "race", Open: openRace}, Listen: address}
}

// meet starts a match between the folder's player and their guest.
func meet(t *testing.T, dir, address string) (matches [2]*netplay.Match) {
	t.Helper()
	var players sync.WaitGroup
	for i := range matches {
		player, err := profile.Open("race", dir)
		require.NoError(t, err)
		lobby, err := player.Dial(t.Context(), address, netplay.Options{Game: "race"}, netplay.RelayConfig{RelayOnly: true})
		require.NoError(t, err)
		t.Cleanup(func() { _, _ = lobby.Close(), player.Close() }) // the relay may have gone
		require.NoError(t, errors.Join(lobby.Enter(t.Context(), "dojo"), lobby.Choose(nil, true)))
		players.Go(func() {
			conn, _, awaitErr := lobby.Await(t.Context())
			simulation, err := openRace(replay.Header{})
			if err = errors.Join(awaitErr, err); err == nil {
				matches[i], err = conn.Play(t.Context(), simulation.Game, netplay.MatchConfig{Window: 8})
			}
			assert.NoError(t, err)
		})
	}
	players.Wait()
	require.NotContains(t, matches, (*netplay.Match)(nil))
	return matches
}

func TestAMatchOutlastsARestartOfTheHostAndIsRefereed(t *testing.T) {
	dir := t.TempDir()
	first, err := Start(onLoopback(dir, "127.0.0.1:0"))
	require.NoError(t, err)
	matches := meet(t, dir, first.Address())
	require.NoError(t, first.Close(), "cutting a match short is no failure")
	require.NoError(t, first.Close())

	second, err := Start(onLoopback(dir, first.Address()))
	require.NoError(t, err)
	defer func() { assert.NoError(t, second.Close()) }()
	assert.Equal(t, first.Key(), second.Key())
	for ; !matches[0].Done() || !matches[1].Done(); time.Sleep(5 * time.Millisecond) {
		for _, match := range matches {
			match.Update(func() rollback.Input { return 1 })
		}
	}
	verdict, ok := matches[0].Verdict()
	require.True(t, ok)
	assert.Equal(t, netplay.VerdictValid, verdict.Kind)
	assert.Equal(t, rollback.Player(1), verdict.Winner)
}

func TestAFailedStartNamesTheCauseAndHoldsNothing(t *testing.T) {
	busy, free := t.TempDir(), t.TempDir()
	other, err := Start(onLoopback(busy, "127.0.0.1:0"))
	require.NoError(t, err)
	for want, config := range map[string]Config{
		"already hosted":         onLoopback(busy, "127.0.0.1:0"),
		"cannot host a relay":    onLoopback(free, other.Address()),
		"give a host and a port": onLoopback(free, "7777"),
		"are required":           onLoopback("", "127.0.0.1:0"),
		"needs Open":             {Dir: free, Game: relay.Game{Name: "race"}, Listen: "127.0.0.1:0"},
	} {
		_, err := Start(config)
		require.ErrorContains(t, err, want)
	}
	host, err := Start(onLoopback(free, "127.0.0.1:0"))
	require.NoError(t, err)
	assert.NotEqual(t, other.Key(), host.Key())
	assert.NoError(t, errors.Join(host.Close(), other.Close()))
}

func TestFriendsAreGivenOnlyAddressesThatReachTheRelay(t *testing.T) {
	var own []netip.Addr
	for _, text := range []string{"127.0.0.1", "192.168.1.2", "fe80::1", "100.64.0.3"} {
		own = append(own, netip.MustParseAddr(text))
	}
	for listening, want := range map[string][]string{
		"[::]:7777": {"192.168.1.2:7777", "100.64.0.3:7777"}, "192.168.1.2:9": {"192.168.1.2:9"}, "127.0.0.1:9": nil,
	} {
		assert.Equal(t, want, reachableAt(netip.MustParseAddrPort(listening), own), listening)
	}
}
