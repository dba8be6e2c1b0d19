package controls

import (
	"time"

	"github.com/backstep/backstep/game/fight"
)

// Command is a set of things that are asked of a menu.
type Command uint8

// The commands. The directions have the bits that they have in fight.Input.
const (
	GoUp Command = 1 << iota
	GoDown
	GoLeft
	GoRight
	Confirm
	Back
	// PauseMatch pauses a match.
	PauseMatch
)

const (
	directions = fight.Up | fight.Down | fight.Left | fight.Right

	firstRepeat = 400 * time.Millisecond
	nextRepeat  = 90 * time.Millisecond
)

// Has reports whether any of other is asked for.
func (c Command) Has(other Command) bool { return c&other != 0 }

// Horizontal is -1 for left, 1 for right and otherwise 0.
func (c Command) Horizontal() int { return int(c&GoRight/GoRight) - int(c&GoLeft/GoLeft) }

// Vertical is -1 for up, 1 for down and otherwise 0.
func (c Command) Vertical() int { return int(c&GoDown/GoDown) - int(c&GoUp/GoUp) }

// directionCommand returns the directions that are new, or that have been held for long enough to repeat.
func (d *Device) directionCommand(fresh fight.Input, elapsed time.Duration) Command {
	if fresh&directions != 0 || d.held&directions == 0 {
		d.repeatIn = firstRepeat
		return Command(fresh & directions)
	}
	// One slow frame must not make a tap into two.
	d.repeatIn -= min(elapsed, nextRepeat)
	if d.repeatIn > 0 {
		return 0
	}
	d.repeatIn = nextRepeat
	return Command(d.held & directions)
}

func (d *Device) command(layout *Layout, control Control) (c Command) {
	action, bound := layout.action(control)
	if bound && action == Pause {
		c = PauseMatch
	}
	switch {
	case control == "south":
		return c | Confirm
	case control == "east":
		return c | Back
	case !bound || d.Standard():
		return c
	case action == Light:
		return Confirm
	case action == Medium:
		return Back
	}
	return c
}

// Command returns what the keys that belong to neither half of the keyboard ask for.
func (s *Snapshot) Command() (c Command) {
	for _, key := range s.JustPressed {
		switch key {
		case Enter:
			c |= Confirm
		case Escape:
			c |= Back | PauseMatch
		}
	}
	return c
}
