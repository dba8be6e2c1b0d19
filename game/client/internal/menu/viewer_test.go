package menu

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/rollback"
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

func TestAReplayAndABotMatchKeepTheirSpeedOnASlowDisplayAndWaitInAHiddenWindow(t *testing.T) {
	for name, start := range map[string]func(*testGame) func() rollback.Frame{
		"replay": func(c *testGame) func() rollback.Frame {
			c.store(c.recording("", finished(0)))
			c.keyboardDevice().choose("Replays", "2 Jan", "Watch")
			return c.top().(*viewer).playback.Frame
		},
		"bot match": func(c *testGame) func() rollback.Frame {
			c.keys("enter")
			c.fightOn()
			return c.localMatch.session.Frame
		},
	} {
		c := newTestGame(t)
		frame := start(c)
		before := frame()
		for range 15 {
			c.UpdateUndrawn(60*time.Millisecond, false)
			c.Update(controls.Snapshot{}, time.Second/15-60*time.Millisecond)
		}
		assert.InDelta(t, 60, int(frame()-before), 2, name)

		before = frame()
		c.UpdateUndrawn(400*time.Millisecond, false)
		c.UpdateUndrawn(time.Minute, true)
		c.wait(1)
		assert.InDelta(t, 1, int(frame()-before), 1, name)
	}
}
