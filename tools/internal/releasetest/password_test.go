//go:build system

package releasetest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/processtest"
)

func TestSystemAPrivateRelayTellsAReleasedClientWhyAndPresentOnesPlay(t *testing.T) {
	forEachRelease(t, func(t *testing.T, v versions) {
		const password = "--password=sesame"
		relay := processtest.Serve(t, v.present.relay(), password)
		for refused, text := range map[client]string{
			v.released.queue(t, relay): "this relay is private, and your version of the game cannot give a password",
			v.present.queue(t, relay):  "needs a password; give it with --password",
		} {
			refused.AwaitLog(text)
			assert.Equal(t, 1, refused.Wait())
		}

		host := v.present.host(t, relay, password, "--frames=60")
		spectator := v.present.startClient(t, "watch", t.TempDir(), []string{"--relay", relay.Address, "--room", "dojo", password})
		spectator.AwaitLog("watching room")
		v.requireAgreement(t, host, v.present.enter(t, relay, password), spectator)

		remembering := v.present.startClient(t, "play", host.profile, []string{"--relay", relay.Address, "--room", "again"})
		remembering.AwaitLog("in room ")
		var refusal struct{ Error string }
		require.NoError(t, json.Unmarshal(relay.Get("/api/matches"), &refusal))
		assert.Contains(t, refusal.Error, "needs a password")
	})
}
