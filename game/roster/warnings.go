package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
)

// The warnings are of data that is allowed but does nothing. What a mechanic declares may be there
// for fighters to use, so only a fighter's own is held to being used.

func (r *fighterReader) warnOfUnused(body *datafile.Table) {
	f := r.fighter
	for stance, name := range f.Stances[1:] {
		if !slices.ContainsFunc(f.Moves, func(move Move) bool { return int(move.EnterStance) == stance+1 }) {
			body.Warnf("stances", "no move enters the stance %s; give one enter_stance = %[1]q", name)
		}
	}
	for i, t := range r.variableTables {
		switch v := &f.Variables[i]; {
		case t.shared:
		case !r.changed[i] && v.PerFrame == nil:
			t.Warnf("", "nothing changes this variable; assign to it in a do")
		case !r.read[i] && v.Gauge == NoGauge:
			t.Warnf("", "nothing reads or shows this variable; use it in an if, or give it a gauge")
		}
	}
	for i, t := range r.entityTables {
		if !t.shared && !r.spawned[i] {
			t.Warnf("", "nothing spawns this entity; name it in a spawn")
		}
	}
	for i, t := range r.reactionTables {
		if !t.shared && !r.caused[i] {
			t.Warnf("", "nothing causes this reaction; name it in a hit")
		}
	}
}

// warnOfProjectiles counts those released on one frame, which cannot have made room for each other.
func (r *moveReader) warnOfProjectiles() {
	projectiles := r.move.Projectiles
	for i := range projectiles {
		together := 0
		for j := range projectiles {
			together += boolToInt(projectiles[j].Frame == projectiles[i].Frame && projectiles[j].If == nil)
		}
		if together > MaxProjectiles {
			r.table.Warnf("projectile", "%d projectiles are released on frame %d, but a fighter can have only %d in flight; use fewer, or entities",
				together, projectiles[i].Frame, MaxProjectiles)
			return
		}
	}
	if len(projectiles) > MaxProjectiles {
		r.table.Warnf("projectile", "the move has %d projectiles, but none is released while %d are in flight; use fewer, or entities",
			len(projectiles), MaxProjectiles)
	}
}
