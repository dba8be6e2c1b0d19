package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// Entity is something that a fighter has spawned and that makes moves of its own, or a free slot if Kind is 0.
type Entity struct {
	Position, Velocity roster.Vec
	// Variables are in the order of the roster.Entity's.
	Variables [roster.MaxEntityVariables]int32
	// Age counts the frames outside hitstop, and Hits the hits and clashes made.
	Age, Hits int32
	// Frame, Hitstop and the rest are as in Fighter, but an entity is always in a move.
	Frame, Hitstop int32
	Spent          uint32
	Move           roster.MoveID
	Kind           roster.EntityID
	Facing         int8
	Outcome        roster.Outcomes
	Shortcut       bool
}

// Data returns the description of the entity's kind, from its owner's data.
func (e *Entity) Data(owner *roster.Fighter) *roster.Entity { return &owner.Entities[e.Kind-1] }

// Performing returns the move that the entity is doing.
func (e *Entity) Performing(owner *roster.Fighter) *roster.Move { return &owner.Moves[e.Move] }

// Place puts a box of the entity's data in the world.
func (e *Entity) Place(box roster.Box) roster.Box { return box.At(e.Position, e.Facing) }

// slotNotes is what one step notes about an entity.
type slotNotes struct {
	happened roster.Triggers
	frozen   bool
	// used marks one that is removed once the rules have seen what happened to it.
	used bool
}

func (p *player) entities() *[roster.MaxEntities]Entity { return &p.state.Entities[p.side-1] }

func (p *player) entityIn(slot int) actor {
	return actor{owner: p, entity: &p.entities()[slot], slot: uint8(slot)}
}

func (a actor) notes() *slotNotes { return &a.owner.slots[a.slot] }

// oldest returns the slot of the oldest entity of a kind, or -1. Kind 0 finds a free slot.
func (p *player) oldest(kind roster.EntityID) int {
	found, entities := -1, p.entities()
	for slot := range min(p.slotCount+1, len(entities)) {
		if entities[slot].Kind == kind && (found < 0 || entities[slot].Age > entities[found].Age) {
			found = slot
		}
	}
	return found
}

func (p *player) count(kind roster.EntityID) (count int32) {
	for slot := range p.slotCount {
		if p.entities()[slot].Kind == kind {
			count++
		}
	}
	return count
}

// spawn makes an entity, if there is room. It reports false if that took the place of the actor itself.
func (a actor) spawn(spawn *roster.Spawn) (remains bool) {
	p := a.owner
	kind := &p.data.Entities[spawn.Entity-1]
	slot := p.oldest(0)
	if p.count(spawn.Entity) >= kind.Limit {
		slot = -1
		if kind.Replace {
			slot = p.oldest(spawn.Entity)
		}
	}
	origin, found := a.origin(spawn.From, p.opponent.Position)
	if slot < 0 || !found || !a.holds(spawn.If) {
		return true
	}
	spawned, facing := p.entityIn(slot), a.facing()
	*spawned.entity = Entity{
		Kind: spawn.Entity, Facing: facing, Shortcut: spawn.Frame > 0 && a.shortcut(),
		Position: p.withinBounds(offset(origin, facing, spawn.At)), Velocity: directed(facing, spawn.Velocity),
	}
	*spawned.notes(), p.slotCount = slotNotes{}, max(p.slotCount, slot+1)
	spawned.startNext(spawn.Move)
	spawned.run(spawn.Do)
	return spawned.entity != a.entity
}

// outskirts is how far outside the stage an entity may go. The bound keeps its place from overflowing.
const outskirts = 1000 * fixed.One

func (p *player) withinBounds(place roster.Vec) roster.Vec {
	return roster.Vec{
		X: clamp(place.X, p.stage.Width/2+outskirts),
		Y: min(max(place.Y, -outskirts), p.rules.Arena.Ceiling+outskirts),
	}
}

func (a actor) remove() { *a.entity, *a.notes() = Entity{}, slotNotes{} }

func (p *player) removeUsedEntities() {
	for slot := range p.slotCount {
		if p.slots[slot].used {
			p.entityIn(slot).remove()
		}
	}
}

// start begins an entity's move on this frame. Starting one saves an entity that was used up.
func (a actor) start(id roster.MoveID) {
	e, move := a.entity, &a.owner.data.Moves[id]
	e.Move, e.Frame, e.Spent, e.Outcome = id, 1, 0, roster.Whiffed
	e.Facing = a.turned(move.Face)
	a.notes().happened |= roster.StartsMove
	a.notes().used = false
	a.pay(move)
}

// startNext begins an entity's move on the next frame.
func (a actor) startNext(id roster.MoveID) {
	a.start(id)
	a.entity.Frame = 0
}

// actEntities lets a frame pass for each entity. All of a kind obey one input, which is then used up.
func (p *player) actEntities() {
	var obeyed uint64
	for slot := range p.slotCount {
		a := p.entityIn(slot)
		if a.entity.Kind == 0 || !a.advance() || p.state.Phase != Fighting {
			continue
		}
		if c := p.buffered(a.obeys); c != nil {
			a.start(c.Move)
			a.entity.Shortcut = c.Shortcut()
			obeyed |= 1 << a.entity.Kind
		}
	}
	for i := 0; obeyed != 0 && i < len(p.data.Commands); i++ {
		if obeyed&(1<<p.data.Moves[p.data.Commands[i].Move].Entity) != 0 {
			p.Buffer.Remove(i)
		}
	}
}

// advance takes an entity to its next frame, and reports whether it is there to play it.
func (a actor) advance() bool {
	e := a.entity
	if e.Hitstop > 0 {
		e.Hitstop--
		a.notes().frozen = true
		return false
	}
	kind, move := e.Data(a.owner.data), e.Performing(a.owner.data)
	next, ends := move.Next, e.Frame >= move.Frames
	if branch := a.takenBranch(move); branch != nil {
		next, ends = branch.To, true
	}
	if next == roster.NoMove {
		next = kind.Idle
	}
	e.Age++
	e.Frame++
	if kind.Life > 0 && e.Age > kind.Life || ends && next == roster.NoMove {
		a.remove()
		return false
	}
	if ends {
		a.start(next)
	}
	return true
}

// obeys reports whether the entity could start a command's move on the present frame.
func (a actor) obeys(c *roster.Command) bool {
	p, e := a.owner, a.entity
	move := &p.data.Moves[c.Move]
	if move.Entity != e.Kind || !p.Affords(move) {
		return false
	}
	idle := e.Move == e.Data(p.data).Idle && !move.FollowUp
	return (idle || cancels(placementOf(nil, e), p.data, c.Move, a.holds)) && a.holds(move.If)
}

func (p *player) moveEntities() {
	for slot := range p.slotCount {
		// One on frame 0 was spawned in this stage.
		if a := p.entityIn(slot); a.entity.Frame > 0 && !a.notes().frozen {
			a.playFrame()
		}
	}
}

// playFrame plays a frame of an entity's timeline, and moves it.
func (a actor) playFrame() {
	p, e := a.owner, a.entity
	kind, move := e.Data(p.data), e.Performing(p.data)
	airborne := e.Position.Y > 0 || e.Velocity.Y > 0
	if kind.Gravity > 0 && !airborne {
		e.Velocity = roster.Vec{}
	}
	a.runChanges(move)
	e.Velocity = a.steered(move, e.Velocity)
	if place, facing, warps := a.warped(move, p.opponent.Position); warps {
		e.Position, e.Facing = p.withinBounds(place), facing
	}
	a.release(e.Move)
	if e.Frame == 0 {
		// It has spawned its own replacement.
		return
	}
	e.Position = offset(e.Position, 1, e.Velocity)
	if kind.StaysInView {
		e.Position = roster.Vec{X: p.confine(e.Position.X), Y: min(max(e.Position.Y, 0), p.rules.Arena.Ceiling)}
	}
	if kind.Gravity > 0 {
		a.fall(kind.Gravity, airborne)
	}
	if e.Position != p.withinBounds(e.Position) {
		a.remove()
	}
}

func (a actor) fall(gravity fixed.Num, wasAirborne bool) {
	e := a.entity
	if e.Position.Y > 0 {
		e.Velocity.Y = max(e.Velocity.Y-gravity, -maxSpeed)
		return
	}
	e.Position.Y, e.Velocity.Y = 0, 0
	if !wasAirborne {
		return
	}
	a.notes().happened |= roster.Lands
	if next := e.Performing(a.owner.data).OnLand; next != roster.NoMove {
		a.startNext(next)
	}
}
