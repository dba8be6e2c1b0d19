package profile_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

func open(t *testing.T, dir string) *profile.Profile {
	t.Helper()
	opened, err := profile.Open("tug", dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, opened.Close()) })
	return opened
}

// startRelay runs a relay with a new key on loopback.
func startRelay(t *testing.T) (address string, key [32]byte) {
	t.Helper()
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	require.NoError(t, err)
	server, err := relay.Start(relay.Config{Key: netplay.NewKey()}, udp, tcp)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Shutdown(t.Context()) }) // which has ended, so no match is waited for
	return tcp.Addr().String(), server.Key()
}

func visit(ctx context.Context, player *profile.Profile, address string, config netplay.RelayConfig) error {
	lobby, err := player.Dial(ctx, address, netplay.Options{Game: "tug"}, config)
	if err != nil {
		return err
	}
	return lobby.Close()
}

func TestASecondOpenerIsAGuestAndTheKeyOutlastsBoth(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, second := open(t, dir), open(t, dir)
	assert.False(t, first.Guest())
	assert.True(t, second.Guest())
	assert.NotZero(t, second.Key())
	assert.NotEqual(t, first.Key(), second.Key())
	require.NoError(t, second.Close())
	assert.True(t, open(t, dir).Guest(), "a guest's Close frees nothing")
	require.NoError(t, first.Close())
	assert.Equal(t, first.Key(), open(t, dir).Key())
}

func TestTheDefaultFolderIsTheGamesOwn(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	config, err := os.UserConfigDir()
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(config, "tug"), open(t, "").Dir())
	for _, game := range []string{"", ".", "..", "a/b", "/a"} {
		_, err := profile.Open(game, "")
		assert.ErrorContains(t, err, "cannot be a folder's name", game)
	}
}

func TestAChangedKeyIsRefusedUnderAnySpellingUntilItIsForgotten(t *testing.T) {
	address, key := startRelay(t)
	player := open(t, t.TempDir())
	files := keystore.Dir(player.Dir())
	require.NoError(t, files.PinRelay(address, [32]byte{1}))
	for _, spelling := range []string{address, " <http://" + address + "/ladder> ", "ws://" + address} {
		err := visit(t.Context(), player, spelling, netplay.RelayConfig{})
		require.ErrorIs(t, err, netplay.ErrKeyChanged, spelling)
		require.ErrorContains(t, err, "delete its line in "+files.Relays())
	}
	require.ErrorIs(t, visit(t.Context(), open(t, player.Dir()), address, netplay.RelayConfig{}), netplay.ErrKeyChanged, "a guest shares the pins")

	require.NoError(t, visit(t.Context(), player, address, netplay.RelayConfig{Key: key}), "a key from the game comes first")
	require.ErrorIs(t, visit(t.Context(), player, address, netplay.RelayConfig{}), netplay.ErrKeyChanged, "and replaces no pin")

	require.NoError(t, player.Forget("http://"+address))
	require.NoError(t, visit(t.Context(), player, address, netplay.RelayConfig{}))
	pinned, err := files.RelayKey(address)
	require.NoError(t, err)
	assert.Equal(t, key, pinned)
	require.ErrorIs(t, visit(t.Context(), player, "two words", netplay.RelayConfig{}), netplay.ErrAddress)
}

func TestAKeyThatAnotherProcessPinsDuringTheDialIsNotReplaced(t *testing.T) {
	address, _ := startRelay(t)
	player := open(t, t.TempDir())
	options := netplay.Options{Game: "tug", ListenPacket: func(string) (net.PacketConn, error) {
		require.NoError(t, keystore.Dir(player.Dir()).PinRelay(address, [32]byte{1}))
		return net.ListenPacket("udp", "127.0.0.1:0")
	}}
	_, err := player.Dial(t.Context(), address, options, netplay.RelayConfig{})
	require.ErrorIs(t, err, netplay.ErrKeyChanged)
}

func TestPinsThatAreMadeAtOnceAreAllKept(t *testing.T) {
	player := open(t, t.TempDir())
	var writers sync.WaitGroup
	for port := range 12 {
		writers.Go(func() { assert.NoError(t, keystore.Dir(player.Dir()).PinRelay(fmt.Sprint("a:", port), [32]byte{1})) })
	}
	writers.Wait()
	pinned, err := player.Relays()
	require.NoError(t, err)
	assert.Len(t, pinned, 12)
}

// startMatch returns once the match has run a few frames, and leaves it running.
func startMatch(t *testing.T, player *profile.Profile, address string) error {
	t.Helper()
	lobby, err := player.Dial(t.Context(), address, netplay.Options{Game: "tug"}, netplay.RelayConfig{RelayOnly: true})
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = lobby.Close() }) // the opponent may have gone first
	if err := errors.Join(lobby.Enter(t.Context(), "dojo"), lobby.Choose(nil, true)); err != nil {
		return err
	}
	conn, _, awaitErr := lobby.Await(t.Context())
	game, gameErr := rollback.Flat(new(int32), func(*int32, *rollback.Tick) {})
	if err := errors.Join(awaitErr, gameErr); err != nil {
		return err
	}
	match, err := conn.Play(t.Context(), game, netplay.MatchConfig{Window: 8})
	for ; err == nil && match.Frame() < 5 && !match.Done(); time.Sleep(time.Until(match.Next())) {
		match.Update(func() rollback.Input { return 1 })
	}
	return err
}

func TestAPlayerMeetsTheirGuestAndRejoinsFromWhatACrashLeaves(t *testing.T) {
	address, _ := startRelay(t)
	dir := t.TempDir()
	var players sync.WaitGroup
	for _, player := range []*profile.Profile{open(t, dir), open(t, dir)} {
		players.Go(func() { assert.NoError(t, startMatch(t, player, address)) })
	}
	players.Wait()

	afterCrash := t.TempDir()
	for _, name := range []string{"key.toml", "journal"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(afterCrash, name), data, 0o600))
	}
	lobby, err := open(t, afterCrash).Dial(t.Context(), address, netplay.Options{Game: "tug"}, netplay.RelayConfig{RelayOnly: true})
	require.NoError(t, err)
	_, unfinished := lobby.Unfinished()
	assert.True(t, unfinished)
	assert.NoError(t, lobby.Close())
}
