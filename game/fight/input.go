package fight

import "github.com/backstep/backstep/game/roster"

// Input is what a player is holding on one frame. Left and Right are as seen on screen.
type Input uint8

// The directions and buttons.
const (
	Up Input = 1 << iota
	Down
	Left
	Right
	Light
	Medium
	Heavy
	Special
)

const buttonShift = 4

// NewInput returns the input for a direction and buttons of a fighter with the given facing.
func NewInput(direction roster.Direction, buttons roster.Buttons, facing int8) Input {
	in := Input(buttons) << buttonShift
	switch {
	case direction <= 3:
		in |= Down
	case direction >= 7:
		in |= Up
	}
	switch horizontal(direction) * facing {
	case 1:
		in |= Right
	case -1:
		in |= Left
	}
	return in
}

// Direction returns the stick's position for a fighter with the given facing. Opposite directions
// held together give neutral.
func (in Input) Direction(facing int8) roster.Direction {
	held := func(bit Input) int8 { return int8(min(in&bit, 1)) }
	return roster.Direction(5 + (held(Right)-held(Left))*facing + 3*(held(Up)-held(Down)))
}

// Buttons returns the buttons that are held.
func (in Input) Buttons() roster.Buttons { return roster.Buttons(in >> buttonShift) }

// Mirrored returns the input with Left and Right exchanged.
func (in Input) Mirrored() Input { return in&^(Left|Right) | in&Left<<1 | in&Right>>1 }

// horizontal is 1 for the forward directions, -1 for the back ones and otherwise 0.
func horizontal(d roster.Direction) int8 { return int8(d+2)%3 - 1 }

func isUp(d roster.Direction) bool   { return d >= 7 }
func isDown(d roster.Direction) bool { return d <= 3 }

// stickRuns is enough for the longest motion with a stray direction between each two of its own.
const stickRuns = 2 * roster.MaxMotion

const longAgo = 255

// Pad is a player's recent input. It is in the state so that a rollback rewinds it.
type Pad struct {
	// Runs are the stick's last positions, newest first.
	Runs [stickRuns]StickRun
	// Ages are the frames since each button was pressed.
	Ages [4]uint8
}

// StickRun is a time for which neither the stick nor the fighter's facing changed.
type StickRun struct {
	// Direction is for the Facing of that time.
	Direction roster.Direction
	Facing    int8
	Frames    uint8
	// Buttons are those held on the run's last frame.
	Buttons roster.Buttons
}

// seenBy returns the run's direction for a facing, or for its own if facing is 0.
func (r StickRun) seenBy(facing int8) roster.Direction {
	if facing == 0 || facing == r.Facing {
		return r.Direction
	}
	return roster.Direction(int8(r.Direction) - 2*horizontal(r.Direction))
}

func newPad(facing int8) Pad {
	pad := Pad{Ages: [...]uint8{longAgo, longAgo, longAgo, longAgo}}
	for i := range pad.Runs {
		pad.Runs[i] = StickRun{Direction: 5, Facing: facing, Frames: longAgo}
	}
	return pad
}

// record adds a frame, and returns the buttons newly pressed and whether the stick moved.
func (p *Pad) record(in Input, facing int8) (pressed roster.Buttons, moved bool) {
	run := &p.Runs[0]
	direction := in.Direction(facing)
	pressed = in.Buttons() &^ run.Buttons
	moved = direction != run.seenBy(facing)
	if moved || facing != run.Facing {
		copy(p.Runs[1:], p.Runs[:])
		*run = StickRun{Direction: direction, Facing: facing}
	}
	run.Frames = incrementAge(run.Frames)
	run.Buttons = in.Buttons()
	for button := range p.Ages {
		p.Ages[button] = incrementAge(p.Ages[button])
		if pressed&(1<<button) != 0 {
			p.Ages[button] = 0
		}
	}
	return pressed, moved
}

func incrementAge(age uint8) uint8 { return min(age, longAgo-1) + 1 }

// pressedWithin returns the buttons that were pressed no more than frames ago.
func (p *Pad) pressedWithin(frames int32) (buttons roster.Buttons) {
	for button, age := range p.Ages {
		if int32(age) <= frames {
			buttons |= 1 << button
		}
	}
	return buttons
}
