package controls

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/backstep/backstep/game/fight"
)

// Player is one person's controls: the keyboard and every pad.
type Player struct {
	bindings Bindings
	latch    Latch
	pads     pads
	ids      []ebiten.GamepadID
	plugged  []padState
}

// NewPlayer returns controls with the given bindings.
func NewPlayer(bindings Bindings) *Player { return &Player{bindings: bindings} }

// Poll looks at the devices. Call it once in each of the window's updates.
func (p *Player) Poll() {
	var held, pressed fight.Input
	for key, in := range p.bindings.Keys {
		if ebiten.IsKeyPressed(key) {
			held |= in
		}
		if inpututil.IsKeyJustPressed(key) {
			pressed |= in
		}
	}
	p.ids = ebiten.AppendGamepadIDs(p.ids[:0])
	p.plugged = slices.Grow(p.plugged[:0], len(p.ids))[:len(p.ids)]
	for i, id := range p.ids {
		p.plugged[i].poll(id)
	}
	// A second key for a direction that is already held must not interrupt a charge.
	const directions = fight.Up | fight.Down | fight.Left | fight.Right
	p.latch.Sample(held|p.pads.input(&p.bindings, p.plugged), pressed&^directions)
}

// Read returns the input for the next simulation frame.
func (p *Player) Read() fight.Input { return p.latch.Read() }

func (s *padState) poll(id ebiten.GamepadID) {
	*s = padState{id: id, standard: ebiten.IsStandardGamepadLayoutAvailable(id), buttons: s.buttons[:0]}
	if !s.standard {
		s.x, s.y = ebiten.GamepadAxisValue(id, 0), ebiten.GamepadAxisValue(id, 1)
		for button := range ebiten.GamepadButton(ebiten.GamepadButtonCount(id)) {
			s.buttons = append(s.buttons, ebiten.IsGamepadButtonPressed(id, button))
		}
		return
	}
	s.x = ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal)
	s.y = ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical)
	for button := range ebiten.StandardGamepadButtonMax + 1 {
		s.buttons = append(s.buttons, ebiten.IsStandardGamepadButtonPressed(id, button))
	}
}
