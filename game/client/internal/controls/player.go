package controls

import "github.com/backstep/backstep/game/fight"

// Player is one person's input, from however many devices.
type Player struct {
	latch Latch
	// ignored are buttons that have been held since a menu was left.
	ignored fight.Input
}

// Sample looks at the player's devices. Call it once after each update of their hub.
func (p *Player) Sample(devices []*Device) {
	var held, pressed fight.Input
	for _, d := range devices {
		held, pressed = held|d.held, pressed|d.pressed
	}
	p.ignored &= held &^ pressed
	// A second key for a direction that is already held must not interrupt a charge.
	p.latch.Sample(held&^p.ignored, pressed&^(directions&p.latch.held))
}

// Resume ignores the buttons that are held until they are released, so that the press which closes
// a menu is not also an attack.
func (p *Player) Resume() { *p = Player{ignored: ^directions} }

// Read returns the input for the next simulation frame.
func (p *Player) Read() fight.Input { return p.latch.Read() }
