package fight

import (
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// actor is whoever makes a move or runs an expression: a fighter, or one of their entities.
type actor struct {
	owner *player
	// entity is nil for the fighter.
	entity *Entity
	slot   uint8
}

func (p *player) self() actor { return actor{owner: p} }

// placement is what fighters and entities have in common.
type placement struct {
	position, velocity roster.Vec
	frame, hitstop     int32
	move               roster.MoveID
	facing             int8
	outcome            roster.Outcomes
}

// placementOf returns the entity's placement, or if that is nil the fighter's.
func placementOf(f *Fighter, e *Entity) placement {
	if e != nil {
		return placement{e.Position, e.Velocity, e.Frame, e.Hitstop, e.Move, e.Facing, e.Outcome}
	}
	return placement{f.Position, f.Velocity, f.Frame, f.Hitstop, f.Move, f.Facing, f.Outcome}
}

func (a actor) position() roster.Vec {
	if a.entity != nil {
		return a.entity.Position
	}
	return a.owner.Position
}

func (a actor) facing() int8 {
	if a.entity != nil {
		return a.entity.Facing
	}
	return a.owner.Facing
}

func (a actor) frame() int32 {
	if a.entity != nil {
		return a.entity.Frame
	}
	return a.owner.Frame
}

func (a actor) eval(e *expr.Expr) int32 { return e.Eval(a.read) }

// holds reports whether a condition is true. A missing one is.
func (a actor) holds(condition *expr.Expr) bool { return condition == nil || a.eval(condition) != 0 }

// emit records an event of the actor's present move.
func (a actor) emit(e Event) {
	if a.entity != nil {
		e.Facing, e.Move = a.entity.Facing, uint8(a.entity.Move)
	}
	a.owner.emit(e, a.position())
}

// origin returns the place that a warp or a spawn is measured from. It is missing if it names an entity that is not out.
func (a actor) origin(from roster.Origin, opponent roster.Vec) (place roster.Vec, found bool) {
	switch {
	case from.Opponent:
		return roster.Vec{X: opponent.X}, true
	case from.Owner:
		return a.owner.Position, true
	case from.Entity == 0:
		return a.position(), true
	}
	if slot := a.owner.oldest(from.Entity); slot >= 0 {
		return a.owner.entities()[slot].Position, true
	}
	return roster.Vec{}, false
}

// turned returns the way that the actor faces after starting a move.
func (a actor) turned(face roster.Face) int8 {
	facing := a.facing()
	switch face {
	case roster.FaceOpponent:
		return sideOf(a.owner.opponent.Position.X-a.position().X, facing)
	case roster.FaceOwner:
		return sideOf(a.owner.Position.X-a.position().X, facing)
	case roster.FaceBack:
		return -facing
	}
	return facing
}

// pay makes the changes that starting a move makes to the fighter, whoever starts it.
func (a actor) pay(move *roster.Move) {
	p := a.owner
	p.addMeter(move.Gain - move.Cost)
	for _, cost := range move.Costs {
		p.setVariable(cost.Variable, int64(p.Variables[cost.Variable])-int64(cost.Points))
	}
	if move.EnterStance >= 0 {
		p.Stance = uint8(move.EnterStance)
	}
	a.run(move.Do)
}

// takenBranch returns the first of the move's branches that follows the frame that was last played, or nil.
func (a actor) takenBranch(move *roster.Move) *roster.Branch {
	for i := range move.Branches {
		// A move that waits to land stays on its last frame.
		if branch := &move.Branches[i]; branch.On.Has(min(a.frame(), move.Frames)) && a.holds(branch.If) {
			return branch
		}
	}
	return nil
}

// runChanges runs the move's scripts for this frame.
func (a actor) runChanges(move *roster.Move) {
	for i := range move.Changes {
		if change := &move.Changes[i]; change.On.Has(a.frame()) && a.holds(change.If) {
			a.run(change.Do)
		}
	}
}

const maxSpeed = roster.MaxSpeed * fixed.One

// steered returns a velocity after the move's motions for this frame.
func (a actor) steered(move *roster.Move, velocity roster.Vec) roster.Vec {
	for i := range move.Motions {
		motion := &move.Motions[i]
		if !motion.On.Has(a.frame()) || !a.holds(motion.If) {
			continue
		}
		x := along(a.facing(), a.quickened(a.speed(motion.Velocity.X, motion.ComputedX)))
		y := a.speed(motion.Velocity.Y, motion.ComputedY)
		if motion.Add {
			x, y = clamp(velocity.X+x, maxSpeed), clamp(velocity.Y+y, maxSpeed)
		}
		if motion.SetsX {
			velocity.X = x
		}
		if motion.SetsY {
			velocity.Y = y
		}
	}
	return velocity
}

func (a actor) speed(constant fixed.Num, computed *expr.Expr) fixed.Num {
	if computed == nil {
		return constant
	}
	return fixed.Num(min(max(a.eval(computed), -roster.MaxSpeed), roster.MaxSpeed)) * fixed.One
}

// quickened applies the modifiers to a fighter's own speed along the floor.
func (a actor) quickened(speed fixed.Num) fixed.Num {
	if a.entity != nil || len(a.owner.data.Modifiers) == 0 {
		return speed
	}
	return clamp(fixed.Num(int64(speed)*int64(a.owner.percent(roster.StatSpeed))/100), maxSpeed)
}

// warped returns the actor's place and facing after the first of the move's warps for this frame.
func (a actor) warped(move *roster.Move, opponent roster.Vec) (place roster.Vec, facing int8, warps bool) {
	for i := range move.Warps {
		warp := &move.Warps[i]
		if warp.Frame != a.frame() || !a.holds(warp.If) {
			continue
		}
		if origin, found := a.origin(warp.From, opponent); found {
			place = offset(origin, a.facing(), warp.To)
			place.Y = max(place.Y, 0)
			return place, sideOf(opponent.X-place.X, a.facing()), true
		}
	}
	return roster.Vec{}, 0, false
}

// release makes the move's projectiles, sounds and entities for this frame.
func (a actor) release(id roster.MoveID) {
	move, frame := &a.owner.data.Moves[id], a.frame()
	a.spawnProjectiles(id)
	for i := range move.Sounds {
		if sound := &move.Sounds[i]; sound.Frame == frame && a.holds(sound.If) {
			a.emit(Event{Kind: EventSound, Sound: uint8(i)})
		}
	}
	for i := range move.Spawns {
		if spawn := &move.Spawns[i]; spawn.Frame == frame && !a.spawn(spawn) {
			return
		}
	}
}

// shortcut reports whether the actor's move has the damage penalty of a shortcut.
func (a actor) shortcut() bool {
	if a.entity != nil {
		return a.entity.Shortcut
	}
	return a.owner.Shortcut
}

// defence returns the window that covers all of attacks on this frame, or nil.
func (a actor) defence(windows []roster.Defence, attacks roster.Attacks) *roster.Defence {
	for i := range windows {
		if window := &windows[i]; window.On.Has(a.frame()) && attacks&^window.Against == 0 && a.holds(window.If) {
			return window
		}
	}
	return nil
}
