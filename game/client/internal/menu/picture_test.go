package menu

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The window is not cleared between frames, so a gap would show the screen before.
func TestEveryScreenPaintsAllOfTheWindow(t *testing.T) {
	c := newCouch(t)
	c.plug(0, "abc")
	look := func(name string) {
		c.await(name)
		c.wait(mashFrames)
		bare := 0
		for pixel := range slices.Chunk(c.picture(name).Pix, 4) {
			if pixel[0]|pixel[1]|pixel[2] == 0 {
				bare++
			}
		}
		assert.Zero(t, bare, name)
	}
	for _, step := range [][2]string{
		{"", "title"}, {"s enter", "sides"}, {"escape w enter enter s", "fighter select"}, {"enter", "stage select"},
		{"d enter", "fight"}, {"escape", "pause"}, {"s enter d", "move list"}, {"escape s enter", "settings"},
		{"enter", "controls"}, {"s enter", "rebinding"}, {"escape escape escape escape", "results"},
		{"w enter s s enter", "replays"}, {"enter d d", "replay"},
	} {
		c.keys(step[0])
		look(step[1])
	}
}
