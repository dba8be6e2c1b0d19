package controls

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/fight"
)

const (
	deadZone = 0.5
	// A lever within 22.5° of an axis is not a diagonal, so that all eight directions are as wide.
	diagonal = 0.3827
	// A pad with fewer buttons than this cannot have a hat as well as six to fight with.
	buttonsWithHat = 10
)

// padState is a pad at one moment.
type padState struct {
	id       ebiten.GamepadID
	standard bool
	// buttons are by standard name if the pad is standard, and otherwise by number.
	buttons []bool
	x, y    float64
}

// pads merges all the pads that are plugged in, so that one which returns under a new id plays on.
type pads struct {
	// centred holds the pads whose lever has been seen at rest. On an unknown device the first
	// axes may be pedals or triggers, which rest at one end.
	centred map[ebiten.GamepadID]bool
}

func (p *pads) input(bindings *Bindings, plugged []padState) (in fight.Input) {
	if len(p.centred) > len(plugged) || p.centred == nil {
		p.centred = map[ebiten.GamepadID]bool{}
	}
	for _, pad := range plugged {
		lever := leverInput(pad.x, pad.y)
		if p.centred[pad.id] = p.centred[pad.id] || pad.standard || lever == 0; p.centred[pad.id] {
			in |= lever
		}
		for button, down := range pad.buttons {
			if down {
				in |= bindings.button(pad, button)
			}
		}
	}
	return in
}

func (b *Bindings) button(pad padState, button int) fight.Input {
	if pad.standard {
		return b.Standard[ebiten.StandardGamepadButton(button)]
	}
	if in, bound := b.Numbered[ebiten.GamepadButton(button)]; bound {
		return in
	}
	// Ebitengine reports a hat as four more buttons after the real ones.
	hat := [...]fight.Input{fight.Up, fight.Right, fight.Down, fight.Left}
	if first := len(pad.buttons) - len(hat); len(pad.buttons) >= buttonsWithHat && button >= first {
		return hat[button-first]
	}
	return 0
}

func leverInput(x, y float64) fight.Input {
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
