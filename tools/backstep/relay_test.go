package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/tools/internal/official"
	"github.com/backstep/backstep/tools/internal/runner"
)

func startRelay(t *testing.T) (address string) {
	t.Helper()
	return startRelayOn(t, filepath.Join(t.TempDir(), "relay.db"))
}

func startRelayOn(t *testing.T, database string) (address string) {
	t.Helper()
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	require.NoError(t, err)
	content, err := roster.Builtin()
	require.NoError(t, err)
	archive, err := relay.OpenArchive(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, archive.Close()) })
	games, err := official.Games(content)
	require.NoError(t, err)
	server, err := relay.Start(relay.Config{Key: netplay.NewKey(), Games: games, Archive: archive}, udp, tcp)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NotErrorIs(t, server.Shutdown(t.Context()), context.DeadlineExceeded) })
	return tcp.Addr().String()
}

func playAt(t *testing.T, address, profile string, args ...string) *process {
	t.Helper()
	return spawn(t, "", append([]string{"play", "--headless", "--json", "--relay", address, "--profile", profile}, args...)...)
}

func TestRoomMatchGoesDirectAndItsSpectatorEndsOnItsChecksum(t *testing.T) {
	t.Parallel()
	address := startRelay(t)
	first := playAt(t, address, t.TempDir(), "--room", "new", "--frames", "420", "--net", "rtt=100ms")
	code := first.await(t, "in room ")
	recorded := filepath.Join(t.TempDir(), "seen.bsr")
	spectator := spawn(t, "", "watch", "--headless", "--json", "--relay", address, "--room", code, "--profile", t.TempDir(), "--record", recorded)
	spectator.await(t, "watching room")
	second := playAt(t, address, t.TempDir(), "--room", " "+strings.ToLower(code), "--fighter", "wren", "--net", "rtt=100ms")

	both := results(t, 0, [2]*process{first, second})
	requireAgreement(t, both)
	assert.Equal(t, []string{"direct", "valid", "valid"}, []string{both[0].Path, both[0].Verdict, both[1].Verdict})
	assert.Nil(t, both[0].Rating, "a room's match is not rated")
	seen := lastLine[runner.Result](t, 0, spectator.wait())
	assert.Equal(t, []string{"finished", both[0].MatchID, both[0].Checksum}, []string{seen.Outcome, seen.MatchID, seen.Checksum})
	assert.Zero(t, seen.Side)
	assert.Equal(t, seen.Checksum, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", recorded)).Checksum)
}

func TestQueueMatchStaysRelayedOnRequestOverUDPOrWebSocket(t *testing.T) {
	t.Parallel()
	address := startRelay(t)
	both := results(t, 0, [2]*process{
		playAt(t, address, t.TempDir(), "--queue", "--frames", "120", "--relay-only"),
		playAt(t, address, t.TempDir(), "--queue", "--net", "loss=100%"),
	})
	assert.Equal(t, both[0].Checksum, both[1].Checksum)
	assert.Equal(t, []string{"relay", "websocket"}, []string{both[0].Path, both[1].Path})
}

func TestLeavingAQueueMatchIsAForfeitThatRaisesTheOpponentsRating(t *testing.T) {
	t.Parallel()
	address, profile := startRelay(t), t.TempDir()
	quitter, winner := playAt(t, address, profile, "--queue"), playAt(t, "ws://"+address, t.TempDir(), "--queue")
	quitter.await(t, "frame 6")
	require.NoError(t, quitter.command.Process.Signal(os.Interrupt))
	left, won := lastLine[runner.Result](t, 1, quitter.wait()), lastLine[runner.Result](t, 1, winner.wait())
	assert.Equal(t, []string{"forfeit", "websocket"}, []string{won.Verdict, won.Path})
	assert.Equal(t, []int{won.Side, left.Side}, []int{won.Winner, won.Blame})
	require.NotNil(t, won.Rating)
	assert.Positive(t, *won.RatingChange)

	assert.Contains(t, left.ResultOpen, "you left")
	again := playAt(t, address, profile, "--room", "dojo")
	again.await(t, "has ended. You lose.")
	again.await(t, "in room ")
	require.NoError(t, again.command.Process.Signal(os.Interrupt))
	missed := lastLine[runner.Result](t, 1, again.wait()).MissedVerdict
	require.NotNil(t, missed)
	assert.Equal(t, []string{won.MatchID, "forfeit", won.Reason}, []string{missed.MatchID, missed.Verdict, missed.Reason})
	assert.Equal(t, []int{left.Side, won.Side}, []int{missed.Side, missed.Winner})
}

func TestKilledProcessRejoinsItsMatch(t *testing.T) {
	t.Parallel()
	address, profile, args := startRelay(t), t.TempDir(), []string{"--room", "dojo", "--frames", "840", "--net", "rtt=100ms"}
	victim := playAt(t, address, profile, args...)
	victim.await(t, "in room ")
	survivor := playAt(t, address, t.TempDir(), args...)
	victim.await(t, "frame 6")
	require.NoError(t, victim.command.Process.Kill())
	victim.wait()

	again := playAt(t, address, profile, args...)
	frame, err := strconv.Atoi(again.await(t, "rejoined at frame "))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, frame, 600)
	requireAgreement(t, results(t, 0, [2]*process{again, survivor}))
}

func TestRelaysKeyIsPinnedOnFirstUse(t *testing.T) {
	t.Parallel()
	original, impostor, profile := startRelay(t), startRelay(t), t.TempDir()
	first := playAt(t, original, profile, "--room", "dojo")
	first.await(t, "in room ")
	require.NoError(t, first.command.Process.Kill())
	first.wait()

	// As if the second relay now stood where the first did.
	pins := filepath.Join(profile, "relays.toml")
	editFile(t, pins, original, impostor)
	before, err := os.ReadFile(pins)
	require.NoError(t, err)
	result := lastLine[runner.Result](t, 1, playAt(t, impostor, profile, "--room", "dojo").wait())
	assert.Equal(t, "refused", result.Outcome)
	assert.Regexp(t, `key changed: the relay at .* delete its line in .*relays\.toml`, result.Error)
	after, err := os.ReadFile(pins)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestRelayAndRoomAreTakenAsPasted(t *testing.T) {
	t.Parallel()
	address := startRelay(t)
	link := "http://" + address + "/play/#room=dojo1"
	first := playAt(t, "http://"+address, t.TempDir(), "--room", "ｄｏ\u200bｊｏ１", "--frames", "30")
	assert.Contains(t, first.await(t, "in room "), "DOJO1")
	spectator := spawn(t, "", "watch", "--headless", "--json", "--relay", link, "--profile", t.TempDir())
	spectator.await(t, "watching room")
	both := results(t, 0, [2]*process{first, playAt(t, strings.ReplaceAll(link, "1", "１"), t.TempDir())})
	requireAgreement(t, both)
	assert.Equal(t, both[0].MatchID, lastLine[runner.Result](t, 0, spectator.wait()).MatchID)
}

func TestALinkGivenAsTheRoomNamesTheRelayToo(t *testing.T) {
	t.Parallel()
	page := "http://" + startRelay(t) + "/play/"
	player := spawn(t, "", "play", "--headless", "--profile", t.TempDir(), "--room", page+"#room=dojo")
	assert.Contains(t, player.await(t, "in room "), "DOJO")
	require.NoError(t, player.command.Process.Signal(os.Interrupt))
	player.wait()

	out := backstep(t, "watch", "--headless", "--profile", t.TempDir(), "--room", page+"#match="+strings.Repeat("a", 32))
	assert.Equal(t, 1, out.status)
	assert.Regexp(t, "not being played at this relay.*backstep LINK", out.stderr)
}
