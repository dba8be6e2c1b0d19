package grouproom

import "slices"

// Rename gives all of the member's players that name in the room's list. The game has had their names with
// their first frames, and keeps those. A nil member, or one that has left, ignores it.
func (m *Member) Rename(name string) {
	if m.Room() != nil && len(m.seats) > 0 {
		m.names = slices.Repeat([]string{name}, len(m.names))
		m.tellClockIfReady()
		m.room.roster.note(m)
	}
}

// Seated reports that the member is not a spectator.
func (m *Member) Seated() bool { return len(m.seats) > 0 }
