package controls

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/fight"
)

// Bindings say what each key and button does.
type Bindings struct {
	Keys map[ebiten.Key]fight.Input
	// Standard is for pads whose layout is known, and Numbered for the rest.
	Standard map[ebiten.StandardGamepadButton]fight.Input
	Numbered map[ebiten.GamepadButton]fight.Input
}

const (
	throw = fight.Light | fight.Medium
	super = fight.Heavy | fight.Special
)

// DefaultBindings returns the bindings that docs/controls.md lists.
func DefaultBindings() Bindings {
	return Bindings{
		Keys: map[ebiten.Key]fight.Input{
			ebiten.KeyW: fight.Up, ebiten.KeyS: fight.Down, ebiten.KeyA: fight.Left, ebiten.KeyD: fight.Right,
			ebiten.KeyJ: fight.Light, ebiten.KeyK: fight.Medium, ebiten.KeyL: fight.Heavy, ebiten.KeyI: fight.Special,
			ebiten.KeyU: throw, ebiten.KeyO: super,

			ebiten.KeyArrowUp: fight.Up, ebiten.KeyArrowDown: fight.Down,
			ebiten.KeyArrowLeft: fight.Left, ebiten.KeyArrowRight: fight.Right,
			ebiten.KeyZ: fight.Light, ebiten.KeyX: fight.Medium, ebiten.KeyC: fight.Heavy, ebiten.KeyV: fight.Special,
			ebiten.KeyF: throw, ebiten.KeyG: super,

			ebiten.KeySpace: fight.Up,
		},
		Standard: map[ebiten.StandardGamepadButton]fight.Input{
			ebiten.StandardGamepadButtonLeftTop:          fight.Up,
			ebiten.StandardGamepadButtonLeftBottom:       fight.Down,
			ebiten.StandardGamepadButtonLeftLeft:         fight.Left,
			ebiten.StandardGamepadButtonLeftRight:        fight.Right,
			ebiten.StandardGamepadButtonRightLeft:        fight.Light,
			ebiten.StandardGamepadButtonRightTop:         fight.Medium,
			ebiten.StandardGamepadButtonRightRight:       fight.Heavy,
			ebiten.StandardGamepadButtonFrontTopRight:    fight.Heavy,
			ebiten.StandardGamepadButtonRightBottom:      fight.Special,
			ebiten.StandardGamepadButtonFrontTopLeft:     throw,
			ebiten.StandardGamepadButtonFrontBottomRight: super,
		},
		Numbered: map[ebiten.GamepadButton]fight.Input{
			0: fight.Light, 1: fight.Medium, 2: fight.Heavy, 3: fight.Special, 4: throw, 5: super,
		},
	}
}
