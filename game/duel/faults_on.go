//go:build faults

package duel

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

const corruptionHealth = 60

// Faults are bugs planted on purpose, to try out desync reports and repair. The field's tag makes
// it a flag of the commands that embed it.
type Faults struct {
	CorruptAt []rollback.Frame `placeholder:"FRAME" help:"Change side 1's health in this process at these frames, as a memory cheat would."`
}

// inject repeats a corruption whenever a rollback goes over its frame, so it ends up in the
// confirmed state exactly once. Only a rebuild is spared.
func (f Faults) inject(state *fight.State, tick *rollback.Tick) {
	if tick.Pass == rollback.PassRebuilt || !slices.Contains(f.CorruptAt, tick.Frame) {
		return
	}
	if health := &state.Fighters[0].Health; *health > corruptionHealth {
		*health -= corruptionHealth
	} else {
		*health += corruptionHealth
	}
}
