//go:build system

package releasetest

import (
	"encoding/json"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/pgtest"
	"github.com/backstep/backstep/tools/internal/processtest"
)

// validVerdicts counts the valid matches that one process of a relay has judged.
const validVerdicts = `backstep_verdicts_total{verdict="valid"}`

type standing struct {
	Key       string  `json:"key"`
	Rating    float64 `json:"rating"`
	Deviation float64 `json:"deviation"`
	Matches   int     `json:"matches"`
}

func ladder(t *testing.T, relay *processtest.Relay) []standing {
	t.Helper()
	var page struct {
		Players []standing `json:"players"`
	}
	require.NoError(t, json.Unmarshal(relay.Get("/api/ladder"), &page))
	return page.Players
}

// The players have pinned the released relay's key, so they come back only if the present one has read it.
func TestSystemARelayIsUpgradedInMidMatchAndKeepsItsData(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"opponent"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, v.released.relay())
			earlier := v.requireValid(t, relay, rated, v.released.queue(t, relay, "--frames=60"), v.released.queue(t, relay, "--frames=60"))
			before := ladder(t, relay)
			require.Len(t, before, 2)

			player, opponent := v.released.queue(t, relay, longMatch, "--relay-only"), m["opponent"].queue(t, relay, longMatch)
			player.awaitMidMatch(t)
			relay.Kill()
			relay.Restart(v.present.relay())

			v.requireValid(t, relay, rated, player, opponent)
			assert.Equal(t, 1, relay.Metric(validVerdicts), "the present relay judged the match")
			v.requireStored(t, relay, rated, earlier)
			after := ladder(t, relay)
			assert.Len(t, after, 4)
			assert.Subset(t, after, before)
		})
	})
}

func TestSystemAPresentClientRejoinsFromAReleasedClientsProfile(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"relay", "opponent"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			killed, opponent := v.released.queue(t, relay, longMatch), m["opponent"].queue(t, relay, longMatch)
			killed.awaitMidMatch(t)
			killed.Kill()

			// With neither --room nor --queue, it can only rejoin.
			successor := v.present.startClient(t, "play", killed.profile, []string{"--relay", relay.Address})
			v.requireValid(t, relay, rated, successor, opponent)
		})
	})
}

func TestSystemAReleasedRelayHandsItsMatchToAPresentOneOfItsService(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		server := pgtest.New(t)
		v.forEachMix(t, []string{"opponent"}, func(t *testing.T, m mix) {
			// The present relay starts later, so that the match is surely on the released one.
			database := server.Database(t)
			released := processtest.Serve(t, v.released.relay(), "--db", database)
			player, opponent := v.released.queue(t, released, longMatch, "--relay-only"), m["opponent"].queue(t, released, longMatch)
			player.awaitMidMatch(t)
			present := processtest.Serve(t, v.present.relay(), "--db", database)
			processtest.AwaitService(t, released, present)
			released.Signal(syscall.SIGTERM)
			assert.Zero(t, released.Wait())

			v.requireValid(t, present, rated, player, opponent)
			assert.Equal(t, 1, present.Metric(validVerdicts), "the present relay judged the match")
			standings := ladder(t, present)
			require.Len(t, standings, 2)
			assert.Equal(t, []int{1, 1}, []int{standings[0].Matches, standings[1].Matches})
		})
	})
}

// mixedService starts a relay of each build on one database, and returns the one of that build first.
func (v versions) mixedService(t *testing.T, server *pgtest.Server, first build) (*processtest.Relay, *processtest.Relay) {
	t.Helper()
	// The released relay starts first, since it refuses a database that a later one has migrated.
	database := server.Database(t)
	released := processtest.Serve(t, v.released.relay(), "--db", database)
	present := processtest.Serve(t, v.present.relay(), "--db", database)
	processtest.AwaitService(t, released, present)
	if first.name == v.present.name {
		return present, released
	}
	return released, present
}

func TestSystemPlayersWhoQueueAtRelaysOfDifferentReleasesArePaired(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		server := pgtest.New(t)
		v.forEachMix(t, []string{"at_released", "at_present"}, func(t *testing.T, m mix) {
			released, present := v.mixedService(t, server, v.released)
			first, second := m["at_released"].queue(t, released, shortMatch), m["at_present"].queue(t, present, shortMatch)
			played := v.requireValid(t, present, rated, first, second)
			v.requireStored(t, released, rated, played)
		})
	})
}

func TestSystemARoomCodeWorksAcrossRelaysOfDifferentReleases(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		server := pgtest.New(t)
		v.forEachMix(t, []string{"hosts_relay", "host"}, func(t *testing.T, m mix) {
			hostsRelay, otherRelay := v.mixedService(t, server, m["hosts_relay"])
			host := m["host"].host(t, hostsRelay, shortMatch)
			spectator := m["host"].watch(t, otherRelay)
			guest := v.other(m["host"]).enter(t, otherRelay, shortMatch)
			assert.Equal(t, 1, v.requireValid(t, otherRelay, unrated, host, guest, spectator).Side)
		})
	})
}

func TestSystemReleasedClientsOutliveSIGTERM(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		relay := processtest.Serve(t, v.present.relay(), "--drain", "0s")
		player, opponent := v.released.queue(t, relay, longMatch, "--relay-only"), v.released.queue(t, relay, longMatch)
		player.awaitMidMatch(t)
		relay.Signal(syscall.SIGTERM)
		assert.Zero(t, relay.Wait())
		relay.Restart(v.present.relay())
		v.requireValid(t, relay, rated, player, opponent)
		assert.Equal(t, 1, relay.Metric(validVerdicts))
	})
}
