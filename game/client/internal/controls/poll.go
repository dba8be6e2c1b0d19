package controls

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Snapshot is every device at one moment.
type Snapshot struct {
	// Keys are held. JustPressed went down since the last snapshot, and may be up again.
	Keys, JustPressed []Control
	// Letters has the Latin letter that a key of JustPressed types, where the layout puts it elsewhere than a US one.
	Letters map[Control]Control
	// Typed is the text since then, in the keyboard's own layout.
	Typed []rune
	Pads  []Pad
	// Pointers are what the mouse and fingers did since then, in order.
	Pointers []PointerEvent
	// TouchScreen is set on a device that is mainly worked by touch, and Upright while it is higher than wide.
	TouchScreen, Upright bool
}

// Pad is a pad at one moment.
type Pad struct {
	// ID lasts only while the pad is plugged in.
	ID    int
	Model Model
	Name  string
	Held  []Control
	// X and Y are the stick.
	X, Y float64
}

// Poll looks at the real devices. Call it once in each of the window's updates.
func Poll() Snapshot {
	s := Snapshot{Keys: keyControls(inpututil.AppendPressedKeys(nil)), JustPressed: keyControls(inpututil.AppendJustPressedKeys(nil))}
	for _, key := range inpututil.AppendJustPressedKeys(nil) {
		if name := ebiten.KeyName(key); len(name) == 1 && unicode.IsLower(rune(name[0])) && Control(name) != keyControl(key) {
			if s.Letters == nil {
				s.Letters = map[Control]Control{}
			}
			s.Letters[keyControl(key)] = Control(name)
		}
	}
	s.Typed = ebiten.AppendInputChars(nil)
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		s.Pads = append(s.Pads, pollPad(id))
	}
	return s
}

// Letter returns the letter that a key stands for in a shortcut such as Ctrl+V.
func (s *Snapshot) Letter(key Control) Control { return cmp.Or(s.Letters[key], key) }

func keyControls(keys []ebiten.Key) (controls []Control) {
	for _, key := range keys {
		if !eitherSide(key) {
			controls = append(controls, keyControl(key))
		}
	}
	return controls
}

func pollPad(id ebiten.GamepadID) Pad {
	pad := Pad{ID: int(id), Name: ebiten.GamepadName(id)}
	// Some platforms give a name and no identifier.
	pad.Model = Model(cmp.Or(strings.ToLower(ebiten.GamepadSDLID(id)), fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(pad.Name)))))
	if ebiten.IsStandardGamepadLayoutAvailable(id) {
		pad.X = ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal)
		pad.Y = ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical)
		for button, control := range standardButtons() {
			if ebiten.IsStandardGamepadButtonPressed(id, ebiten.StandardGamepadButton(button)) {
				pad.Held = append(pad.Held, control)
			}
		}
		return pad
	}
	pad.Model += unmapped
	pad.X, pad.Y = ebiten.GamepadAxisValue(id, 0), ebiten.GamepadAxisValue(id, 1)
	buttons := ebiten.GamepadButtonCount(id)
	for button := range min(buttons, maxButtons) {
		if ebiten.IsGamepadButtonPressed(id, ebiten.GamepadButton(button)) {
			pad.Held = append(pad.Held, numbered(button, buttons))
		}
	}
	for axis := stickAxes; axis < min(ebiten.GamepadAxisCount(id), maxAxes); axis++ {
		if value := ebiten.GamepadAxisValue(id, axis); math.Abs(value) >= deadZone {
			pad.Held = append(pad.Held, axisEnd(axis, value))
		}
	}
	return pad
}
