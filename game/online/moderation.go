package online

import (
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Announcement is what the relay's operator has to say to all players, or is empty.
func (f *Flow) Announcement() string {
	if f.relay == nil {
		return ""
	}
	return f.relay.Announcement()
}

// nameAtRelay prefers the relay's name for a seated player to the one that they give, since a moderator may have renamed them.
func (f *Flow) nameAtRelay(player rollback.Player, own string) string {
	if f.relay == nil {
		return own
	}
	if seat := f.relay.Room().Seats[player]; seat.Taken {
		return seat.Name
	}
	return own
}

// Opponent has the name that the match shows.
func (m *Match) Opponent() netplay.Opponent {
	opponent := m.Conn.Opponent()
	opponent.Name = m.Names[1-m.Conn.Player()]
	return opponent
}
