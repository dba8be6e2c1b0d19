package netplay

import (
	"fmt"

	"github.com/backstep/backstep/netplay/internal/relayclient"
)

// checkRole refuses a call that the relay would ignore, or that would wait for ever.
func (r *Relay) checkRole(call string, needed relayclient.Role) error {
	switch role := r.client.Role(); {
	case role == needed:
		return nil
	case r.Err() != nil:
		return r.Err()
	case role == relayclient.GroupRole:
		return fmt.Errorf("netplay: %s is for a 1v1 room, not a group; use the Group's methods", call)
	case needed == relayclient.SpectatorRole:
		return fmt.Errorf("netplay: %s is for a spectator; call Spectate or SpectateMatch first", call)
	case role == relayclient.SpectatorRole:
		return fmt.Errorf("netplay: %s is for a player, not a spectator; call Enter or Queue first", call)
	}
	return fmt.Errorf("netplay: %s was called while not in a room; call Enter or Queue first", call)
}
