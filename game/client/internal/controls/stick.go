package controls

import (
	"math"

	"github.com/backstep/backstep/game/fight"
)

const (
	deadZone = 0.5
	// A stick within 22.5° of an axis is not a diagonal, so that all eight directions are as wide.
	diagonal = 0.3827
)

func stickInput(x, y float64) fight.Input {
	tilt := math.Hypot(x, y)
	if !(tilt >= deadZone) {
		return 0
	}
	axis := func(value float64, negative, positive fight.Input) fight.Input {
		switch {
		case value < -diagonal*tilt:
			return negative
		case value > diagonal*tilt:
			return positive
		}
		return 0
	}
	return axis(x, fight.Left, fight.Right) | axis(y, fight.Up, fight.Down)
}
