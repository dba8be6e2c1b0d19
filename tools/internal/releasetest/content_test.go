//go:build system

package releasetest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/tools/internal/processtest"
)

// withOwnContent is the present build as a player starts it: with its built-in content, which no release has.
func (v versions) withOwnContent() build {
	own := v.present
	own.contentFlags = nil
	return own
}

func TestSystemAPresentRelayRatesItsOwnContentBesideAReleases(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		relay, own := processtest.Serve(t, v.present.relay()), v.withOwnContent()
		// They join in turn, so that a queue that ignored content would pair them wrongly.
		zinc, released := own.queue(t, relay, shortMatch, "--fighter=zinc"), v.released.queue(t, relay, shortMatch)
		yarrow, classic := own.queue(t, relay, shortMatch, "--fighter=yarrow"), v.present.queue(t, relay, shortMatch)
		v.requireValid(t, relay, rated, released, classic)
		// A release cannot verify a replay of later rules.
		versions{present: own, released: own}.requireValid(t, relay, rated, zinc, yarrow)
	})
}

func TestSystemAPresentClientThatMeetsAReleasedOneIsOfferedItsPack(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		v.forEachMix(t, []string{"relay"}, func(t *testing.T, m mix) {
			relay := processtest.Serve(t, m["relay"].relay())
			host := v.withOwnContent().host(t, relay, shortMatch, "--fighter=zinc")
			guest := v.released.enter(t, relay, shortMatch)
			host.AwaitLog("add --pack classic to play them")
			assert.Equal(t, [2]int{1, 1}, [2]int{host.Wait(), guest.Wait()})
		})
	})
}

func TestSystemThePresentContentCanBePlayedInARoomOfAReleasedRelay(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		relay, own := processtest.Serve(t, v.released.relay()), v.withOwnContent()
		host := own.host(t, relay, shortMatch, "--fighter=zinc")
		versions{present: own, released: own}.requireAgreement(t, host, own.enter(t, relay, shortMatch, "--fighter=yarrow"))
	})
}
