// Package gamepad packs buttons, analog sticks and triggers into a rollback.Input.
//
// The game's loop reads the device into a [State] and packs it; the step unpacks it. Whatever bits
// an opponent sends, the step sees no stick longer than One, so nobody moves faster by cheating.
package gamepad

import (
	"fmt"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	maxButtons    = 32
	maxAnalogBits = 12
	// maxTotalBits leaves out the bit of rollback.Absent.
	maxTotalBits = 63
	// fullPush is the length from which a stick is pushed all the way. It allows for the rounding in Stick and fixed.Polar.
	fullPush = fixed.One - 16
)

// State is what a player holds. The zero value is a controller at rest.
type State struct {
	// Buttons has a bit for each button, from the lowest up.
	Buttons uint32
	// Left and Right are the sticks. A stick that is pushed all the way has the length One.
	Left, Right fixed.Vec
	// LeftTrigger and RightTrigger go from 0 to One.
	LeftTrigger, RightTrigger fixed.Num
}

// Bits says how many bits each control gets; one with 0 is not sent. Fewer bits mean fewer changes,
// and so fewer rollbacks and smaller packets.
type Bits struct {
	// Buttons is at most 32.
	Buttons int
	// Left and Right count for each of the stick's two axes, and are from 2 to 12. Two bits give eight
	// directions, four are enough for walking, and seven for aiming to within a degree.
	Left, Right int
	// LeftTrigger and RightTrigger are at most 12.
	LeftTrigger, RightTrigger int
}

// Format is an arrangement of controls in an input. They lie in the order of the fields of [Bits],
// from the lowest bit up. An axis is a sign bit above a magnitude, and x is below y. Replays hold
// packed inputs, so a game that changes its format changes its rules.
type Format struct{ bits Bits }

// MustFormat returns the format with those sizes. It is meant for a package-level variable, and
// panics if a size is out of range or they add up to more than 63 bits.
func MustFormat(bits Bits) Format {
	for _, control := range []struct {
		name              string
		size, least, most int
	}{
		{"Buttons", bits.Buttons, 1, maxButtons},
		{"Left", bits.Left, 2, maxAnalogBits},
		{"Right", bits.Right, 2, maxAnalogBits},
		{"LeftTrigger", bits.LeftTrigger, 1, maxAnalogBits},
		{"RightTrigger", bits.RightTrigger, 1, maxAnalogBits},
	} {
		if control.size != 0 && (control.size < control.least || control.size > control.most) {
			panic(fmt.Sprintf("gamepad: %s has %d bits; give it 0, or %d to %d", control.name, control.size, control.least, control.most))
		}
	}
	if total := bits.total(); total > maxTotalBits {
		panic(fmt.Sprintf("gamepad: the controls take %d bits, counting both axes of each stick, but an input has %d", total, maxTotalBits))
	}
	return Format{bits}
}

func (b Bits) total() int { return b.Buttons + 2*b.Left + 2*b.Right + b.LeftTrigger + b.RightTrigger }

// Mask has the bits that the format uses, as synctest.Random wants them.
func (f Format) Mask() rollback.Input { return rollback.Input(ones(f.bits.total())) }

// ButtonMask has the bits of the buttons, as netplay.GroupConfig.Buttons wants them.
func (f Format) ButtonMask() rollback.Input { return rollback.Input(ones(f.bits.Buttons)) }

// Pack rounds each control to the nearest value that its bits can hold. A stick is first limited to
// the length One, and a trigger to its range. A stick that is pushed all the way keeps the length One
// and gets the nearest direction, so that the top speed is the same in all of them. Buttons that the format
// lacks are dropped.
func (f Format) Pack(state State) rollback.Input {
	var packed uint64
	push := func(value uint64, size int) { packed = packed<<size | value&ones(size) }
	push(quantize(state.RightTrigger, f.bits.RightTrigger), f.bits.RightTrigger)
	push(quantize(state.LeftTrigger, f.bits.LeftTrigger), f.bits.LeftTrigger)
	push(packStick(state.Right, f.bits.Right), 2*f.bits.Right)
	push(packStick(state.Left, f.bits.Left), 2*f.bits.Left)
	push(uint64(state.Buttons), f.bits.Buttons)
	return rollback.Input(packed)
}

// Unpack returns the state that an input holds. Both 0 and rollback.Absent are a controller at rest.
func (f Format) Unpack(input rollback.Input) State {
	pop := func(size int) uint64 {
		value := uint64(input) & ones(size)
		input >>= size
		return value
	}
	var state State
	state.Buttons = uint32(pop(f.bits.Buttons))
	state.Left = unpackStick(pop(2*f.bits.Left), f.bits.Left)
	state.Right = unpackStick(pop(2*f.bits.Right), f.bits.Right)
	state.LeftTrigger = expand(pop(f.bits.LeftTrigger), f.bits.LeftTrigger)
	state.RightTrigger = expand(pop(f.bits.RightTrigger), f.bits.RightTrigger)
	return state
}

func ones(size int) uint64 { return 1<<size - 1 }

// quantize maps 0 to One onto all the values of that many bits.
func quantize(value fixed.Num, size int) uint64 {
	const one = uint64(fixed.One)
	return (uint64(min(max(value, 0), fixed.One))*ones(size) + one/2) / one
}

func expand(level uint64, size int) fixed.Num { return fixed.Ratio(int32(level), int32(ones(size))) }

func packStick(stick fixed.Vec, size int) uint64 {
	if size == 0 {
		return 0
	}
	stick = stick.Limit(fixed.One)
	mirrored := fixed.Vec{X: stick.X.Abs(), Y: stick.Y.Abs()}
	x, y := quantize(mirrored.X, size-1), quantize(mirrored.Y, size-1)
	if stick.Len() >= fullPush {
		x, y = levelsOfFullPush(mirrored, size-1)
	}
	return withSign(y, stick.Y, size)<<size | withSign(x, stick.X, size)
}

// levelsOfFullPush returns, of the levels around a stick whose axes are not negative, those that are nearest in
// direction and at least One long. Unpack shortens them to One.
func levelsOfFullPush(stick fixed.Vec, size int) (bestX, bestY uint64) {
	top := ones(size)
	lowX, lowY := uint64(stick.X)*top/uint64(fixed.One), uint64(stick.Y)*top/uint64(fixed.One)
	least := fixed.Wide(fixed.Max)
	// One level above can still be too short, as the stick may be a little shorter than One.
	for x := lowX; x <= min(lowX+2, top); x++ {
		for y := lowY; y <= min(lowY+2, top); y++ {
			sine := stick.Cross(fixed.Vec{X: fixed.Num(x), Y: fixed.Num(y)}.Unit())
			if off := max(sine, -sine); x*x+y*y >= top*top && off < least {
				bestX, bestY, least = x, y, off
			}
		}
	}
	return bestX, bestY
}

func withSign(level uint64, value fixed.Num, size int) uint64 {
	if value < 0 && level != 0 { // rest must have one encoding, or a trembling stick would cause rollbacks
		level |= 1 << (size - 1)
	}
	return level
}

func unpackStick(packed uint64, size int) fixed.Vec {
	if size == 0 {
		return fixed.Vec{}
	}
	return fixed.Vec{X: unpackAxis(packed&ones(size), size), Y: unpackAxis(packed>>size, size)}.Limit(fixed.One)
}

func unpackAxis(packed uint64, size int) fixed.Num {
	value := expand(packed&ones(size-1), size-1)
	if packed>>(size-1) != 0 {
		return -value
	}
	return value
}
