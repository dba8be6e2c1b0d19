//go:build !faults

package duel

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

// Faults is empty, except in a build with the faults tag.
type Faults struct{}

func (Faults) inject(*fight.State, *rollback.Tick) {}
