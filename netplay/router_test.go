package netplay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyARunOfLateEchoesMakesTheRelayTheQuickerPath(t *testing.T) {
	relay, direct := &path{}, &path{}
	r := router{paths: []*path{relay, direct}}
	var now time.Duration
	staysDirect := func(roundTrip time.Duration) bool {
		now += probeSpacing
		r.takeEcho(relay, now, 25*time.Millisecond)
		r.takeEcho(direct, now, roundTrip)
		return r.isDirect(now)
	}
	const usual, late = 20 * time.Millisecond, 100 * time.Millisecond
	assert.True(t, staysDirect(usual))
	for range recentEchoes - 1 {
		assert.True(t, staysDirect(late))
	}
	assert.False(t, staysDirect(late))
	assert.True(t, staysDirect(usual))
}
