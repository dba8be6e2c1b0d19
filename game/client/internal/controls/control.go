package controls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// Control is a key, a button or one end of an axis, by the name that the settings file uses.
type Control string

// Keys that cannot be bound.
const (
	Enter      Control = "enter"
	Escape     Control = "escape"
	FullScreen Control = "f11"
	Graph      Control = "f3"
)

const (
	maxButtons = 128
	maxAxes    = 32
	// stickAxes is how many of a pad's first axes are its stick.
	stickAxes = 2
	// A pad with fewer buttons than this cannot have a hat as well as six to fight with.
	buttonsWithHat = 10
)

// Reserved reports whether the control has a meaning of its own.
func (c Control) Reserved() bool { return c == Enter || c == Escape || c == FullScreen || c == Graph }

// Label is the control's name on screen.
func (c Control) Label() string {
	return strings.ToUpper(strings.TrimPrefix(strings.TrimPrefix(string(c), "arrow"), "digit"))
}

func keyControl(key ebiten.Key) Control { return Control(strings.ToLower(key.String())) }

// eitherSide reports whether Ebitengine makes the key up from a left and a right one.
func eitherSide(key ebiten.Key) bool {
	return key == ebiten.KeyShift || key == ebiten.KeyControl || key == ebiten.KeyAlt || key == ebiten.KeyMeta
}

// standardButtons are in the order of ebiten.StandardGamepadButton.
func standardButtons() []Control {
	return []Control{
		"south", "east", "west", "north", "left bumper", "right bumper", "left trigger", "right trigger", "select", "start",
		"left stick", "right stick", "d-pad up", "d-pad down", "d-pad left", "d-pad right", "home",
	}
}

func hat() []Control { return []Control{"hat up", "hat right", "hat down", "hat left"} }

// numbered names one of an unmapped pad's buttons. Ebitengine reports a hat as the last four.
func numbered(button, buttons int) Control {
	if first := buttons - len(hat()); buttons >= buttonsWithHat && button >= first {
		return hat()[button-first]
	}
	return Control(fmt.Sprintf("button %d", button+1))
}

func axisEnd(axis int, value float64) Control {
	if value < 0 {
		return Control(fmt.Sprintf("axis %d-", axis+1))
	}
	return Control(fmt.Sprintf("axis %d+", axis+1))
}

// ParseKey reads the name of a key that can be bound.
func ParseKey(name string) (Control, error) {
	var key ebiten.Key
	switch err := key.UnmarshalText([]byte(name)); {
	case err != nil:
		return "", fmt.Errorf("%.40q is not a key; keys have names such as a, 1, space and arrowup", name)
	case eitherSide(key):
		return "", fmt.Errorf("%q is two keys; write %[1]sleft or %[1]sright", name)
	case keyControl(key).Reserved():
		return "", fmt.Errorf("%q has a meaning of its own; choose another key", name)
	}
	return keyControl(key), nil
}

// Parse reads the name of one of the model's controls.
func (m Model) Parse(name string) (Control, error) {
	known := standardButtons()
	examples := `"south", "left bumper" and "d-pad up"`
	if !m.Standard() {
		known = hat()
		examples = `"button 1", "hat up" and "axis 3+"`
		for button := range maxButtons {
			known = append(known, numbered(button, maxButtons+len(hat())))
		}
		for axis := stickAxes; axis < maxAxes; axis++ {
			known = append(known, axisEnd(axis, -1), axisEnd(axis, 1))
		}
	}
	if !slices.Contains(known, Control(name)) {
		return "", fmt.Errorf("%.40q is not on this pad, whose controls have names such as %s", name, examples)
	}
	return Control(name), nil
}
