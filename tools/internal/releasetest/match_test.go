//go:build system

package releasetest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/processtest"
)

func TestSystemReleasesAgreeOnAWholeMatchAndItsWinner(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		idle := filepath.Join(t.TempDir(), "idle.pad")
		require.NoError(t, os.WriteFile(idle, []byte("1 5\n"), 0o600))
		// These matches are much the longest, so they have slots of their own and start at once.
		v.slots = make(chan struct{}, mixesAtOnce)
		v.forEachMix(t, []string{"relay", "winner"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			winner := m["winner"].queue(t, relay, "--fighter=brick")
			loser := v.other(m["winner"]).queue(t, relay, "--fighter=wren", "--pad", idle)
			won := v.requireValid(t, relay, rated, winner, loser)
			assert.Equal(t, won.Side, won.Winner)
		})
	})
}

func TestSystemEveryMixOfReleasesPlaysAndWatchesInARoom(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"relay", "host", "guest", "spectator"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			host := m["host"].host(t, relay, shortMatch, "--fighter=ash", "--stage=rooftop")
			spectator := m["spectator"].watch(t, relay)
			// The delay causes rollbacks.
			guest := m["guest"].enter(t, relay, shortMatch, "--fighter=wren", "--net=rtt=150ms")
			assert.Equal(t, 1, v.requireValid(t, relay, unrated, host, guest, spectator).Side)
			host.AwaitLog("path: direct")
			guest.AwaitLog("path: direct")
		})
	})
}

// The first player is on UDP and the second on a WebSocket, and the relay forwards all their packets.
func TestSystemEveryMixOfReleasesIsRatedThroughTheQueue(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"relay", "udp", "websocket"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			first := m["udp"].queue(t, relay, shortMatch, "--fighter=brick", "--relay-only")
			second := m["websocket"].play(t, "--relay", "ws://"+relay.Address, "--queue", shortMatch, "--fighter=wren")
			v.requireValid(t, relay, rated, first, second)
			first.AwaitLog("path: relay")
			second.AwaitLog("path: websocket")
		})
	})
}

func TestSystemARelayWithOtherContentStillRatesReleasedClients(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		assets := v.otherContent(t)
		relay := processtest.Serve(t, v.present.relay(), "--assets", assets)
		// The pairs have different content, so the queue cannot mix them up.
		released := []client{v.released.queue(t, relay, shortMatch), v.released.queue(t, relay, shortMatch)}
		other := []client{v.released.queue(t, relay, shortMatch, "--assets", assets), v.released.queue(t, relay, shortMatch, "--assets", assets)}
		v.requireValid(t, relay, rated, other...)
		v.requireValid(t, relay, rated, released...)
	})
}

// The pack changes nothing, so the match can be played whoever is told of it.
func TestSystemAPlayerWhoOffersAndAcceptsPacksPlaysEveryMixOfReleases(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		pack := filepath.Join(v.source, "assets", "fighters", "ash")
		v.forEachMix(t, []string{"relay", "guest"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			host := v.present.host(t, relay, "--frames=30", "--fighter=ash", "--pack", pack, "--accept-packs")
			v.requireValid(t, relay, unrated, host, m["guest"].enter(t, relay, "--frames=30"))
		})
	})
}

// otherContent returns a copy of the release's assets in which rounds are shorter.
func (v versions) otherContent(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(v.source, "assets"))))
	path := filepath.Join(dir, "system.toml")
	original, err := os.ReadFile(path)
	require.NoError(t, err)
	changed := bytes.Replace(original, []byte("seconds = 99"), []byte("seconds = 60"), 1)
	require.NotEqual(t, original, changed)
	require.NoError(t, os.WriteFile(path, changed, 0o600))
	return dir
}

func TestSystemReleasesPlayDirectlyBothWaysRound(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"listener"}, func(t *testing.T, m mix) {
			listener := m["listener"].play(t, "--listen=127.0.0.1:0", shortMatch, "--fighter=brick", "--net=rtt=100ms")
			address := listener.AwaitLog(`listening on (\S+)\n`)[0]
			dialer := v.other(m["listener"]).play(t, "--connect", address, "--fighter=ash", "--net=rtt=100ms")
			assert.Equal(t, 1, v.requireAgreement(t, listener, dialer)[0].Side)
		})
	})
}

func TestSystemAReleasesPackHasThatReleasesHashes(t *testing.T) {
	type content struct {
		ContentHash string            `json:"content_hash"`
		Hashes      map[string]string `json:"hashes"`
	}
	forEachRelease(t, func(t *testing.T, v versions) {
		check := func(b build) content {
			return processtest.Result[content](processtest.Start(t, b.game(), append([]string{"check", "--json"}, b.contentFlags...)...))
		}
		released := check(v.released)
		require.NotEmpty(t, released.ContentHash)
		require.NotEmpty(t, released.Hashes)
		assert.Equal(t, released, check(v.present))
	})
}
