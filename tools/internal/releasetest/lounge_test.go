//go:build system

package releasetest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/tools/internal/processtest"
)

func TestSystemAReleasedClientWatchesALoungeAndIsToldWhyItCannotPlay(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		relay := processtest.Serve(t, v.present.relay())
		oneMatch := []string{"--lounge", "--matches=1", "--frames=60"}
		host := v.present.enter(t, relay, oneMatch...)
		host.AwaitLog("room: DOJO")
		refused := v.released.enter(t, relay)
		refused.AwaitLog("is a lounge, which your game is too old to play in")
		assert.Equal(t, 1, refused.Wait())
		spectator := v.released.watch(t, relay)
		v.requireValid(t, relay, unrated, host, v.present.enter(t, relay, oneMatch...), spectator)

		tooOld := v.present.enter(t, processtest.Serve(t, v.released.relay()), oneMatch...)
		tooOld.AwaitLog("this relay is too old to have lounges")
		assert.Equal(t, 1, tooOld.Wait())
	})
}
