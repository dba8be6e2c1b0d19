package fight

import (
	"math"

	"github.com/backstep/backstep/game/roster"
)

// Input is what a player is holding on one frame. Left and Right are as seen on screen. The
// game's buttons have the bits from Light up, in the order of roster.System.Buttons.
type Input uint16

// The directions, and the buttons of a game that names none of its own.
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
	// MoreAges continues Ages for a game with more buttons.
	MoreAges [roster.MaxButtons - 4]uint8
	// Held is how long each button has been held, and stays for the frame of its release. Rules 1 do not keep it.
	Held [roster.MaxButtons]uint16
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
	pad.MoreAges = pad.Ages
	for i := range pad.Runs {
		pad.Runs[i] = StickRun{Direction: 5, Facing: facing, Frames: longAgo}
	}
	return pad
}

// padChange is what is new on a frame.
type padChange struct {
	pressed, released roster.Buttons
	moved             bool
}

// record adds a frame. It ignores any button beyond the first count.
func (p *Pad) record(in Input, facing int8, count int) padChange {
	run := &p.Runs[0]
	direction, buttons := in.Direction(facing), in.Buttons()&roster.Buttons(uint(1)<<count-1)
	change := padChange{pressed: buttons &^ run.Buttons, released: run.Buttons &^ buttons, moved: direction != run.seenBy(facing)}
	if change.moved || facing != run.Facing {
		copy(p.Runs[1:], p.Runs[:])
		*run = StickRun{Direction: direction, Facing: facing}
	}
	run.Frames = incrementAge(run.Frames)
	run.Buttons = buttons
	for button := range count {
		age := p.age(button)
		*age = incrementAge(*age)
		if change.pressed&(1<<button) != 0 {
			*age = 0
		}
	}
	return change
}

func (p *Pad) age(button int) *uint8 {
	if button < len(p.Ages) {
		return &p.Ages[button]
	}
	return &p.MoreAges[button-len(p.Ages)]
}

func (p *Pad) countHeld(change padChange) {
	for button := range p.Held {
		switch bit := roster.Buttons(1) << button; {
		case change.pressed&bit != 0:
			p.Held[button] = 1
		case p.Runs[0].Buttons&bit != 0:
			p.Held[button] = min(p.Held[button], math.MaxUint16-1) + 1
		case change.released&bit == 0:
			p.Held[button] = 0
		}
	}
}

// sinceTap is how many frames ago the stick last entered a direction.
func (p *Pad) sinceTap(direction roster.Direction, facing int8) int32 {
	frames := int32(-1)
	for i := 0; i < stickRuns-1 && frames < longAgo; i++ {
		frames += int32(p.Runs[i].Frames)
		if p.Runs[i].seenBy(facing) == direction && p.Runs[i+1].seenBy(facing) != direction {
			return min(frames, longAgo)
		}
	}
	return longAgo
}

func incrementAge(age uint8) uint8 { return min(age, longAgo-1) + 1 }

// pressedWithin returns the buttons that were pressed no more than frames ago.
func (p *Pad) pressedWithin(frames int32) (buttons roster.Buttons) {
	for button := range roster.MaxButtons {
		if int32(*p.age(button)) <= frames {
			buttons |= 1 << button
		}
	}
	return buttons
}
