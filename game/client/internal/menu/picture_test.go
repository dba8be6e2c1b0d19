package menu

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// look checks a screen. The window is not cleared between frames, so a gap would show the one before.
func (c *testGame) look(name, file string) {
	c.t.Helper()
	c.await(name)
	c.wait(mashFrames)
	bare := 0
	for pixel := range slices.Chunk(c.picture(file).Pix, 4) {
		if pixel[0]|pixel[1]|pixel[2] == 0 {
			bare++
		}
	}
	assert.Zero(c.t, bare, name)
}

func TestEveryScreenPaintsAllOfTheWindow(t *testing.T) {
	h := newTestGame(t).padDevice()
	for _, step := range []struct{ keys, row, screen string }{
		{"", "", "title"}, {"", "Versus", "sides"}, {"escape", "Fight a bot", "fighter select"}, {"enter s enter", "", "stage select"},
		{"d enter", "", "fight"}, {"escape", "", "pause"}, {"", "Move list", "move list"}, {"escape", "Settings", "settings"},
		{"", "Controls", "controls"}, {"s enter", "", "rebinding"}, {"escape escape escape escape", "", "results"},
		{"", "Title screen", "title"}, {"", "Replays", "replays"}, {"enter", "", "replay choice"}, {"enter d d", "", "replay"}, {"tab", "", "replay menu"},
		{"", "Frame meter", "replay menu"}, {"escape enter", "", "replay"}, {"tab", "Take over 2", "takeover"},
	} {
		if h.keys(step.keys); step.row != "" {
			h.choose(step.row)
		}
		h.look(step.screen, step.screen)
	}
}

func TestTrainingsScreensPaintAllOfTheWindow(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.train()
	h.set("Link", "Link", "wifi")
	h.set("Screen", "Boxes", "on")
	h.hold("d", 60)
	for _, key := range []string{"j", "k", "l"} {
		h.keys(key)
		h.wait(15)
	}
	h.keys("digit3")
	h.look("training", "training")
	h.pause()
	h.look("training menu", "training menu")
	for _, page := range []string{"Dummy", "Link", "Screen and rules"} {
		h.choose(page)
		h.look(strings.ToLower(strings.Replace(page, "and", "&", 1)), "training "+page)
		h.back()
	}
}
