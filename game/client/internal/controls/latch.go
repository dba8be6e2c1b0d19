// Package controls turns keyboards, gamepads and sticks into a player's input.
package controls

import "github.com/backstep/backstep/game/fight"

// Latch stands between the display's frames, when devices are looked at, and the simulation's,
// which come at another rate or stall. Each press comes out as exactly one press, however short.
// Several presses of one button between two reads count as one, so that mashing through a stall
// does not play back afterwards.
type Latch struct{ held, pending, reported fight.Input }

// Sample notes what is held now, and what is known to have been pressed anew since the last sample.
func (l *Latch) Sample(held, pressed fight.Input) {
	l.pending |= pressed | held&^l.held
	l.held = held
}

// Read returns the input for the next simulation frame.
func (l *Latch) Read() fight.Input {
	// The simulation sees a press only after a release. If it missed the release, report that now and the
	// press next.
	again := l.pending & l.reported
	l.reported = (l.held | l.pending) &^ again
	l.pending = again
	return l.reported
}
