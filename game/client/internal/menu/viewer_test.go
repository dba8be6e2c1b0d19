package menu

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReplaysAreWatchedAndDeletedByMouseOrTouchAlone(t *testing.T) {
	for _, touch := range []bool{false, true} {
		c := newTestGame(t)
		c.store(c.recording("", finished(0)))
		p := c.pointerDevice(touch)
		const row = "2 Jan 2030, 03:04"
		p.tap("Replays", row, "Watch")
		c.wait(240)
		_, shown := p.lookFor("Pause")
		assert.False(t, shown, "the buttons make way for the match")
		p.tapAt(p.inPixels(640, 400))
		p.tap("Faster", "Faster", "Slower", "Pause")
		v := c.top().(*viewer)
		assert.InDelta(t, 2, v.speed, 0)
		p.tap("Seek")
		assert.InDelta(t, 300, int(v.playback.Frame()), 1)
		before := v.playback.Frame()
		p.tap("+1", "+1", "−1")
		assert.Equal(t, before+1, v.playback.Frame())
		p.tap("Menu")
		c.at("replay menu")
		p.tap("Back", "Leave", row, "Delete", "Delete it")
		assert.Zero(t, c.replayCount())
	}
}
