package gamepad

import (
	"math"

	"github.com/backstep/backstep/rollback/fixed"
)

// Stick converts a device's axes, each from -1 to 1, for [Format.Pack]. Within the dead zone, such as
// 0.15, the stick is at rest; from there its length rises evenly to One. It uses floats, so call it
// where the device is read, and never in a step.
func Stick(x, y, deadZone float64) fixed.Vec {
	length := math.Hypot(x, y)
	if !(length > 0) || math.IsInf(length, 0) {
		return fixed.Vec{}
	}
	scale := float64(Trigger(length, deadZone))
	return fixed.Vec{X: fixed.Num(x / length * scale), Y: fixed.Num(y / length * scale)}
}

// Trigger converts a device's trigger, from 0 to 1, as [Stick] does a stick.
func Trigger(value, deadZone float64) fixed.Num {
	deadZone = max(deadZone, 0)
	switch {
	case !(value > deadZone): // also if either is not a number
		return 0
	case value >= 1:
		return fixed.One
	}
	return fixed.Num((value - deadZone) / (1 - deadZone) * float64(fixed.One))
}
