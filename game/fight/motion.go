package fight

import "github.com/backstep/backstep/game/roster"

// entered reports whether this frame's input completes a command.
func (p *Pad) entered(c *roster.Command, change padChange, rules *roster.InputRules) bool {
	pressed := change.pressed
	if c.Release {
		pressed = change.released
	}
	switch {
	case c.Buttons == 0:
		return change.moved && p.matchesTaps(c.Motion, rules.MotionStep)
	case c.Buttons&pressed == 0, c.Chord && c.Buttons&^p.pressedWithin(rules.Chord) != 0:
		return false
	case len(c.Motion) == 0:
		return true
	case len(c.Motion) == 1:
		return matchesDirection(p.Runs[0].Direction, c.Motion[0])
	}
	// When the fighters switch sides in mid-motion, the player may have turned the motion round
	// with them, begun it early for the new side, or finished it for the old one.
	now := p.Runs[0].Facing
	return p.matchesMotion(c, 0, rules) ||
		p.turnedWithin(rules.MotionStep*int32(len(c.Motion))) && p.matchesMotion(c, now, rules) ||
		p.turnedWithin(rules.MotionStep) && p.matchesMotion(c, -now, rules)
}

// matchesDirection reports whether the stick suits a command of one direction. Down and up take their
// diagonals, and 5 is anything but down, so that a normal comes out whichever way one walks.
func matchesDirection(stick, want roster.Direction) bool {
	switch want {
	case 5:
		return !isDown(stick)
	case 4, 6:
		return stick == want || stick == want+3
	}
	return leans(stick, want)
}

// leans reports whether the stick is at want or at a diagonal beside it.
func leans(stick, want roster.Direction) bool {
	switch want {
	case 2:
		return isDown(stick)
	case 8:
		return isUp(stick)
	case 4, 6:
		return horizontal(stick) == horizontal(want)
	}
	return stick == want
}

func (p *Pad) turnedWithin(frames int32) bool {
	for _, run := range &p.Runs {
		if run.Facing != p.Runs[0].Facing {
			return true
		}
		frames -= int32(run.Frames)
		if frames < 0 {
			break
		}
	}
	return false
}

// matchesTaps matches a command without buttons. With no press to mark the intent it has to be
// strict: exactly those directions, each held briefly.
func (p *Pad) matchesTaps(motion []roster.Direction, step int32) bool {
	facing := p.Runs[0].Facing
	if len(motion) == 1 {
		// Rolling from one upward direction to another is not a second press of up.
		return p.Runs[0].Direction == motion[0] && (!isUp(motion[0]) || !isUp(p.Runs[1].Direction))
	}
	for i := range motion {
		if run := p.Runs[i]; run.seenBy(facing) != motion[len(motion)-1-i] || int32(run.Frames) > step {
			return false
		}
	}
	return true
}

// longMotion is the length from which a motion's inner diagonals may be missed.
const longMotion = 5

// matchesMotion looks back through the stick's history for a motion, as seen by facing.
func (p *Pad) matchesMotion(c *roster.Command, facing int8, rules *roster.InputRules) bool {
	next := 0
	last := len(c.Motion) - 1
	for i := last; i >= 0; i-- {
		want := c.Motion[i]
		if len(c.Motion) >= longMotion && i > 0 && i < last && want%2 == 1 && want != 5 {
			continue
		}
		// Time counts back from when the stick entered the direction after this one.
		waited := int32(0)
		for ; ; next++ {
			if next == stickRuns || waited > rules.MotionStep {
				return false
			}
			stick := p.Runs[next].seenBy(facing)
			if i == 0 && c.Charge && p.charge(next, want, facing) >= rules.Charge {
				return true
			}
			if c.Charge && i > 0 && leans(stick, want) || !c.Charge && stick == want {
				break
			}
			waited += int32(p.Runs[next].Frames)
		}
		// A motion may start from a direction that has been held for any time, as from a crouch.
		if i > 0 && waited+int32(p.Runs[next].Frames) > rules.MotionStep {
			return false
		}
		next++
	}
	return true
}

// charge is how long the stick had leaned one way by the end of a run.
func (p *Pad) charge(run int, way roster.Direction, facing int8) (frames int32) {
	for ; run < stickRuns && leans(p.Runs[run].seenBy(facing), way); run++ {
		frames += int32(p.Runs[run].Frames)
	}
	return frames
}
