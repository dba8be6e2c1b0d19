package wire

import "github.com/backstep/backstep/rollback"

// SideOf returns the number that stands for a player in messages: 1 or 2, or 0 for rollback.NoPlayer.
func SideOf(player rollback.Player) int { return int(player) + 1 }

// PlayerOf is the inverse of SideOf.
func PlayerOf(side int) rollback.Player { return rollback.Player(side - 1) }
