package relay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
)

// offerWebRTC sends that many offers at once, and reports which of them were taken.
func (c *rawClient) offerWebRTC(count int) (taken []bool) {
	var offers []wire.Message
	for attempt := range count {
		offers = append(offers, wire.Message{WebRTCOffer: &wire.WebRTCOffer{Attempt: attempt, Fingerprint: make([]byte, 32), Host: "192.0.2.1"}})
	}
	c.heard = nil
	c.say(offers...)
	for _, message := range c.heard {
		if message.WebRTCAnswer != nil {
			taken = append(taken, !message.WebRTCAnswer.Refused())
		}
	}
	return taken
}

func TestAClientGetsOneDataChannelASecondUnlessWebRTCIsOff(t *testing.T) {
	for _, on := range []bool{true, false} {
		inBubble(t, relay.Config{NoWebRTC: !on}, func(t *testing.T, w *internet) {
			client := w.rawClient(wire.Hello{Game: "test", Features: wire.KnownFeatures()})
			require.NotNil(t, client.heard[0].Welcome)
			assert.Equal(t, on, client.heard[0].Welcome.Features.Has(wire.FeatureWebRTC))
			assert.Equal(t, []bool{on, false}, client.offerWebRTC(2))
			time.Sleep(second)
			assert.Equal(t, []bool{on}, client.offerWebRTC(1))
		})
	}
}
