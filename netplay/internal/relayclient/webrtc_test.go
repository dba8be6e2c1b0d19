package relayclient

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// inBrowser connects again with only a WebSocket, to a relay that has those features.
func (f *fixture) inBrowser(features ...wire.Feature) {
	config := f.config
	config.DialWebRTC = func(context.Context, string, carrier.Signal) (carrier.Carrier, error) {
		panic("the fixture opens them")
	}
	f.machine = newMachine(config, f, nil, url.URL{})
	f.link.SetTime(f.clock.Now())
	f.connect(&relayAddr{address: relayAt.String(), url: "ws://first"}, 5*time.Second, neterr.ErrNoAnswer)
	f.run(10 * ms)
	f.webSocketOpened("ws://first", &f.overTCP)
	f.run(100 * ms)
	f.handle(wire.Message{Welcome: &wire.Welcome{Features: features}})
	f.run(100 * ms)
}

func (f *fixture) openDataChannel() {
	f.webRTCOpened(f.webRTC.attempt, &f.overWebRTC)
	f.run(100 * ms)
}

func TestARelayWithoutTheFeatureIsOfferedNoDataChannel(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.inBrowser(wire.FeatureEvidence)
		f.run(10 * time.Second)
		assert.Zero(t, f.offers)
		assert.True(t, f.onWebSocket())
	})
}

func TestTheWebSocketTakesOverFromSilentWebRTCBeforeAMatchLooksForItsRelay(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.inBrowser(wire.FeatureWebRTC)
		f.beginMatch()
		f.openDataChannel()
		f.run(time.Minute)
		require.True(t, f.onWebRTC())

		f.webRTCDown = true
		for range 200 {
			f.run(10 * ms)
			require.Equal(t, connected, f.phase)
		}
		assert.True(t, f.onWebSocket())
		f.webRTCDown = false
		f.run(tryUDPSpacing)
		assert.True(t, f.onWebRTC())
		assert.Equal(t, 1, f.offers)
		assert.Zero(t, f.hangUps, "the WebSocket stays open throughout")
	})
}

func TestWebRTCIsKeptThroughLostProbesUnlessTheRelayStopsHearingUs(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.inBrowser(wire.FeatureWebRTC)
		f.beginMatch()
		f.openDataChannel()
		f.webRTCDown = true
		runHearing := func(span time.Duration) {
			for range span / (100 * ms) {
				f.link.Deliver(f.channel.Encrypt(nil, wire.KindForward, []byte("jab")), carrier.ViaWebRTC)
				f.run(100 * ms)
			}
		}
		runHearing(1500 * ms)
		assert.True(t, f.onWebRTC())
		runHearing(time.Second)
		assert.True(t, f.onWebSocket())
		assert.Zero(t, f.hangUps)
	})
}

func TestADataChannelThatEndsOrCarriesNothingIsReplacedLessAndLessOften(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.inBrowser(wire.FeatureWebRTC)
		f.openDataChannel()
		f.webRTCEnded(f.webRTC.attempt)
		assert.True(t, f.onWebSocket(), "at once")

		f.webRTCDown = true
		for i, seconds := range []int{2, 4, 8, 16, 32, 60, 60} {
			f.run(time.Duration(seconds)*time.Second - 100*ms)
			require.Equal(t, i+1, f.offers)
			f.run(200 * ms)
			require.Equal(t, i+2, f.offers)
			f.channelHangUps = 0
			f.openDataChannel()
			f.run(webRTCUnusedTime)
			require.NotZero(t, f.channelHangUps)
			f.webRTCEnded(f.webRTC.attempt)
		}
	})
}

func TestANewConnectionDropsTheDataChannelOfTheOld(t *testing.T) {
	withRelay(t, func(f *fixture) {
		f.inBrowser(wire.FeatureWebRTC)
		f.beginMatch()
		old := f.webRTC.attempt
		f.restartRelay()
		f.run(2 * time.Second)
		assert.Equal(t, 1, f.channelHangUps)
		f.webRTCOpened(old, &f.overWebRTC)
		f.run(tryUDPSpacing)
		assert.True(t, f.onWebSocket())
	})
}
