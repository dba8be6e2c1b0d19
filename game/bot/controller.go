package bot

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

const settleFrames = 4

// heldInput is one frame on the controller, with forward toward the opponent.
type heldInput struct {
	direction roster.Direction
	buttons   roster.Buttons
}

// controller turns decisions into frames of input. A script is played to its end, while a held direction can
// be replaced at any time.
type controller struct {
	script     []heldInput
	played     int
	holding    roster.Direction
	holdFrames int
	last       heldInput
	// settling counts down from the end of a script. Online the input lands late, and until it
	// does the fighter looks idle.
	settling int
	// charges is how long the stick has leaned down and back.
	charges struct{ down, back int32 }
}

func (h *controller) inScript() bool { return h.played < len(h.script) }
func (h *controller) idle() bool     { return !h.inScript() && h.holdFrames == 0 }

func (h *controller) drop() {
	h.script, h.played = h.script[:0], 0
	h.hold(numpad.Neutral, 0)
}

func (h *controller) hold(direction roster.Direction, frames int) {
	h.holding = direction
	h.holdFrames = frames
}

// wait adds frames of one direction to the script.
func (h *controller) wait(direction roster.Direction, frames int32) {
	if !h.inScript() {
		h.script, h.played = h.script[:0], 0
	}
	for range frames {
		h.script = append(h.script, heldInput{direction: direction})
	}
}

// enter adds a command to the script.
func (h *controller) enter(c *roster.Command, rules *roster.InputRules) {
	h.wait(numpad.Neutral, 0)
	motion := c.Motion
	if len(motion) == 0 {
		motion = []roster.Direction{numpad.Neutral}
	}
	if c.Charge {
		h.wait(motion[0], h.chargeLeft(c, rules))
		motion = motion[1:]
	} else if c.Buttons == 0 || len(motion) == 1 && h.last.buttons != 0 {
		h.wait(numpad.Neutral, 1)
	}
	for _, direction := range motion {
		h.wait(direction, 1)
	}
	buttons := c.Buttons
	if !c.Chord {
		buttons &= -buttons
	}
	h.script[len(h.script)-1].buttons = buttons
	if c.Release {
		h.wait(motion[len(motion)-1], 1)
	}
}

// keepPressed holds the end of the script for some more frames.
func (h *controller) keepPressed(frames int) {
	h.script = append(h.script, slices.Repeat(h.script[len(h.script)-1:], frames)...)
}

// chargeLeft is how much longer a command has to be charged.
func (h *controller) chargeLeft(c *roster.Command, rules *roster.InputRules) int32 {
	held := int32(0)
	switch c.Motion[0] {
	case numpad.Back:
		held = h.charges.back
	case numpad.Down:
		held = h.charges.down
	}
	return max(rules.Charge-held, 0)
}

// entryFrames is the frames before the one on which a command's move would start.
func (h *controller) entryFrames(c *roster.Command, rules *roster.InputRules) int32 {
	if c.Charge {
		return h.chargeLeft(c, rules) + int32(len(c.Motion)) - 2
	}
	return max(int32(len(c.Motion))-1, 0)
}

func (h *controller) next(toward int8) fight.Input {
	h.last = heldInput{direction: h.holding}
	if h.inScript() {
		h.last = h.script[h.played]
		h.played++
		h.settling = settleFrames
	} else {
		h.holdFrames, h.settling = max(h.holdFrames-1, 0), max(h.settling-1, 0)
	}
	in := fight.NewInput(h.last.direction, h.last.buttons, 1)
	h.charges.down = extendCharge(h.charges.down, in&fight.Down != 0)
	h.charges.back = extendCharge(h.charges.back, in&fight.Left != 0)
	return fight.NewInput(h.last.direction, h.last.buttons, toward)
}

func extendCharge(frames int32, leaning bool) int32 {
	if leaning {
		return frames + 1
	}
	return 0
}
