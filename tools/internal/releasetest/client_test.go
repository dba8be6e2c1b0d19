//go:build system

package releasetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/processtest"
)

const (
	// shortMatch gets well past the round's intro, and past the referee's first `agreed` at frame 300.
	shortMatch = "--frames=360"
	// longMatch leaves a busy machine over ten seconds in which to interrupt it.
	longMatch = "--frames=900"
)

// client is a headless player or spectator.
type client struct {
	*processtest.Process
	profile string
}

func (b build) startClient(t *testing.T, command, profile string, flags []string) client {
	t.Helper()
	common := []string{command, "--headless", "--json", "--profile", profile, "--record", filepath.Join(t.TempDir(), "match.bsr")}
	return client{processtest.Start(t, b.game(), slices.Concat(common, b.contentFlags, flags)...), profile}
}

// play starts a bot with a new profile.
func (b build) play(t *testing.T, flags ...string) client {
	t.Helper()
	return b.startClient(t, "play", t.TempDir(), flags)
}

// host returns once a player has made the room.
func (b build) host(t *testing.T, relay *processtest.Relay, flags ...string) client {
	t.Helper()
	host := b.enter(t, relay, flags...)
	host.AwaitLog("in room ")
	return host
}

func (b build) enter(t *testing.T, relay *processtest.Relay, flags ...string) client {
	t.Helper()
	return b.play(t, append([]string{"--relay", relay.Address, "--room", "dojo"}, flags...)...)
}

func (b build) queue(t *testing.T, relay *processtest.Relay, flags ...string) client {
	t.Helper()
	return b.play(t, append([]string{"--relay", relay.Address, "--queue"}, flags...)...)
}

// watch returns once a spectator is in the room.
func (b build) watch(t *testing.T, relay *processtest.Relay) client {
	t.Helper()
	spectator := b.startClient(t, "watch", t.TempDir(), []string{"--relay", relay.Address, "--room", "dojo"})
	spectator.AwaitLog("watching room")
	return spectator
}

// awaitMidMatch waits until a player at a relay has made a few seconds of inputs, which its journal shows.
func (c client) awaitMidMatch(t *testing.T) {
	t.Helper()
	const inputBytes = 150
	var firstSize int64
	processtest.Eventually(t, "the journal to grow", func() bool {
		require.False(t, c.Exited(), "the player has ended")
		journal, err := os.Stat(filepath.Join(c.profile, "journal"))
		if err != nil {
			return false
		}
		if firstSize == 0 {
			firstSize = journal.Size()
		}
		return journal.Size() >= firstSize+inputBytes
	})
}

// ending is what every account of one match must agree on.
type ending struct {
	Frames   int    `json:"frames"`
	Checksum string `json:"checksum"`
	Winner   int    `json:"winner"`
}

// result is what play and watch print.
type result struct {
	ending
	Outcome string   `json:"outcome"`
	MatchID string   `json:"match_id"`
	Side    int      `json:"side"`
	Desyncs int      `json:"desyncs"`
	Verdict string   `json:"verdict"`
	Rating  *float64 `json:"rating"`
	Replay  string   `json:"replay"`
}

// requireAgreement waits for two players and any spectators, in that order. All must finish one match
// alike, each with a replay that verifies.
func (v versions) requireAgreement(t *testing.T, clients ...client) (results []result) {
	t.Helper()
	for _, c := range clients {
		results = append(results, processtest.Result[result](c.Process))
	}
	require.Positive(t, results[0].Frames)
	require.NotEmpty(t, results[0].Checksum)
	assert.ElementsMatch(t, []int{1, 2}, []int{results[0].Side, results[1].Side})
	verified := map[string]bool{} // by a replay's bytes, which are mostly the same for all
	for _, r := range results {
		assert.Equal(t, "finished", r.Outcome)
		assert.Equal(t, results[0].MatchID, r.MatchID)
		assert.Equal(t, results[0].ending, r.ending)
		assert.Zero(t, r.Desyncs)
		replay, err := os.ReadFile(r.Replay)
		require.NoError(t, err)
		if !verified[string(replay)] {
			v.requireVerifies(t, r.Replay, r.ending)
			verified[string(replay)] = true
		}
	}
	return results
}

// requireVerifies has both builds simulate a replay again, checksums included.
func (v versions) requireVerifies(t *testing.T, replay string, want ending) {
	t.Helper()
	type verdict struct {
		ending
		Valid         bool `json:"valid"`
		CutShort      bool `json:"cut_short"`
		LayoutChanged bool `json:"layout_changed"`
	}
	for _, b := range []build{v.present, v.released} {
		got := processtest.Result[verdict](processtest.Start(t, b.game(), "replay", "verify", "--json", replay))
		require.Equal(t, verdict{ending: want, Valid: true}, got, "%s, verified by the %s program", replay, b.name)
	}
}

// rating says whether a match is to be rated.
type rating bool

const (
	rated   rating = true
	unrated rating = false
)

// requireValid is requireAgreement for a match at a relay, which must call it valid to both players and
// in its API, and serve a replay that verifies.
func (v versions) requireValid(t *testing.T, relay *processtest.Relay, want rating, clients ...client) result {
	t.Helper()
	results := v.requireAgreement(t, clients...)
	for _, player := range results[:2] {
		assert.Equal(t, "valid", player.Verdict)
		assert.Equal(t, want, rating(player.Rating != nil), "whether side %d was told a rating", player.Side)
	}
	v.requireStored(t, relay, want, results[0])
	return results[0]
}

func (v versions) requireStored(t *testing.T, relay *processtest.Relay, want rating, played result) {
	t.Helper()
	type match struct {
		ending
		Verdict string `json:"verdict"`
		Rated   rating `json:"rated"`
		Modded  bool   `json:"modded"`
	}
	var stored match
	path := "/api/matches/" + played.MatchID
	processtest.Eventually(t, "the relay to store the match", func() bool {
		return json.Unmarshal(relay.Get(path), &stored) == nil && stored.Verdict != "" && stored.Verdict != "live"
	})
	assert.Equal(t, match{ending: played.ending, Verdict: "valid", Rated: want}, stored)

	replay := filepath.Join(t.TempDir(), "stored.bsr")
	require.NoError(t, os.WriteFile(replay, relay.Get(path+"/replay"), 0o600))
	v.requireVerifies(t, replay, played.ending)
}
