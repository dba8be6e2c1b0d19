package roster

import (
	"cmp"
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/rollback/fixed"
)

// span reads the frames of a timeline entry. If it gives none it gets fallback, and a zero
// fallback makes them required.
func (r *moveReader) span(t *datafile.Table, what string, fallback Span) Span {
	if fallback == (Span{}) {
		t.Require("on")
	}
	frames, ok := t.Span("on")
	if !ok {
		return fallback
	}
	if frames.Max > r.move.Frames {
		t.Failf("on", "%s ends on frame %d, but the move lasts %d; end it sooner or raise frames", what, frames.Max, r.move.Frames)
	}
	return Span{frames.Min, frames.Max}
}

// singleFrame reads the frame of an entry that happens once.
func (r *moveReader) singleFrame(t *datafile.Table, what string) int32 {
	span := r.span(t, what, Span{})
	if span.First != span.Last {
		t.Failf("on", "%s happens once; give one frame, such as on = %d", what, span.First)
	}
	return span.First
}

func (r *moveReader) whole() Span { return Span{1, r.move.Frames} }

func (r *moveReader) readTimeline() {
	t := r.table
	move := r.move
	move.Hits = each(t, "hit", r.readHit)
	move.Projectiles = each(t, "projectile", r.readProjectile)
	if t.Has("throw") {
		move.Throw = r.readThrow(t.Table("throw"))
	}
	limit := int32(boolToInt(len(move.Projectiles) > 0))
	move.ProjectileLimit = t.IntOr("projectile_limit", limit, upTo(MaxProjectiles))

	move.Limbs = append(move.Limbs, each(t, "hurt", r.readLimb)...)
	move.Bodies = each(t, "body", r.readBodyChange)
	move.Motions = each(t, "motion", r.readMotion)
	move.Warps = each(t, "warp", r.readWarp)
	move.Invincible = each(t, "invincible", r.readInvincible)
	move.Armour = each(t, "armour", r.readArmour)
	move.Counters = each(t, "counter", r.readCounter)
	move.Cancels = each(t, "cancel", r.readCancel)
	move.Sounds = each(t, "sound", r.readSound)
	if t.Since(2, "set", "branch", "end", "spawn") {
		move.Changes = each(t, "set", r.readChange)
		move.Branches = append(each(t, "branch", r.readBranch), each(t, "end", r.readEnd)...)
		move.Spawns = each(t, "spawn", r.readTimedSpawn)
	}
	r.warnOfProjectiles()
}

func (r *moveReader) readChange(t *datafile.Table) Change {
	t.Require("do")
	return Change{On: r.span(t, "set", r.whole()), If: r.condition(t), Do: r.script(t, "do")}
}

func (r *moveReader) readBranch(t *datafile.Table) Branch {
	t.Require("to")
	branch := r.readEnd(t)
	branch.To = r.reference(t, "to")
	return branch
}

func (r *moveReader) readEnd(t *datafile.Table) Branch {
	t.Require("if")
	return Branch{On: r.span(t, "branch", r.whole()), If: r.condition(t), To: NoMove}
}

func (r *moveReader) readTimedSpawn(t *datafile.Table) Spawn {
	spawn := r.readSpawn(t)
	spawn.Frame = r.singleFrame(t, "spawn")
	return spawn
}

func each[T any](t *datafile.Table, key string, read func(*datafile.Table) T) []T {
	var entries []T
	for _, entry := range t.Tables(key, maxEntries) {
		entries = append(entries, read(entry))
	}
	return entries
}

func (r *moveReader) readLimb(t *datafile.Table) Limb {
	t.Require("box")
	return Limb{On: r.span(t, "hurt box", r.whole()), Box: readBox(t, "box", Box{})}
}

func (r *moveReader) readBodyChange(t *datafile.Table) BodyChange {
	posture := t.Choice("posture", int(r.move.Posture), postureNames())
	change := BodyChange{On: r.span(t, "body", r.whole()), Body: readBody(t, r.fighter.Bodies[posture])}
	change.Ghost = t.Bool("ghost")
	return change
}

func (r *moveReader) readMotion(t *datafile.Table) Motion {
	motion := Motion{On: r.span(t, "motion", r.whole()), If: r.condition(t), Add: t.Since(2, "add") && t.Bool("add")}
	axis := func(key string) (speed fixed.Num, computed *expr.Expr, set bool) {
		if computed = r.computed(t, key); computed != nil {
			return fixed.FromInt(int(r.typical(computed, within(maxSpeed)))), computed, true
		}
		speed, set = t.Num(key, within(maxSpeed))
		return speed, nil, set
	}
	motion.Velocity.X, motion.ComputedX, motion.SetsX = axis("x")
	motion.Velocity.Y, motion.ComputedY, motion.SetsY = axis("y")
	if !motion.SetsX && !motion.SetsY {
		t.Failf("", "motion sets no speed; give it x, y or both")
	}
	return motion
}

func (r *moveReader) readWarp(t *datafile.Table) Warp {
	t.Require("to")
	warp := Warp{Frame: r.singleFrame(t, "warp"), If: r.condition(t), To: readVec(t, "to", maxDistance), From: r.origin(t)}
	warp.FromOpponent = warp.From.Opponent
	return warp
}

func readAgainst(t *datafile.Table, fallback Attacks, names ...string) Attacks {
	sets := [...]Attacks{GroundStrikes | AirStrikes, AirStrikes, Projectiles, Throws}
	var against Attacks
	for _, index := range t.Choices("against", append([]string{"strike", "air", "projectile"}, names...)) {
		against |= sets[index]
	}
	return cmp.Or(against, fallback)
}

func (r *moveReader) readDefence(t *datafile.Table, what string, fallback Attacks, names ...string) Defence {
	return Defence{On: r.span(t, what, Span{}), If: r.condition(t), Against: readAgainst(t, fallback, names...), Then: NoMove}
}

func (r *moveReader) readInvincible(t *datafile.Table) Defence {
	return r.readDefence(t, "invincibility", GroundStrikes|AirStrikes|Projectiles|Throws, "throw")
}

func (r *moveReader) readArmour(t *datafile.Table) Defence {
	armour := r.readDefence(t, "armour", GroundStrikes|AirStrikes|Projectiles)
	armour.Hits = t.IntOr("hits", 1, between(1, maxHits))
	return armour
}

func (r *moveReader) readCounter(t *datafile.Table) Defence {
	t.Require("then")
	counter := r.readDefence(t, "counter", GroundStrikes|AirStrikes)
	counter.Then = r.reference(t, "then")
	return counter
}

// cancelGrace is how long after its last active frame a move can be cancelled by default.
const cancelGrace = 3

func (r *moveReader) readCancel(t *datafile.Table) Cancel {
	t.Require("into")
	window := r.whole()
	if active := r.move.Active; active.First > 0 {
		window = Span{active.First, min(active.Last+cancelGrace, r.move.Frames)}
	}
	outcomes := [...]Outcomes{Landed | Blocked, Landed, Blocked, Whiffed, Landed | Blocked | Whiffed}
	when := 0
	if len(r.move.Hits) == 0 {
		when = len(outcomes) - 1
	}
	cancel := Cancel{
		On:   r.span(t, "cancel", window),
		If:   r.condition(t),
		When: outcomes[t.Choice("when", when, []string{"contact", "hit", "block", "whiff", "always"})],
	}
	if cancel.When&Whiffed == 0 && len(r.move.Hits) == 0 {
		t.Warnf("when", `this cancel never opens, since only a move's own hit counts as contact, and it has none; use when = "always"`)
	}
	groups := slices.Concat(kindNames(), r.system.tags)
	for _, index := range t.Choices("into", slices.Concat(groups, r.scope.Moves)) {
		if id := index - len(groups); id >= 0 {
			r.checkOwn(t, "into", MoveID(id))
			cancel.Into.Add(id)
			continue
		}
		for id := range r.fighter.Moves {
			if move := &r.fighter.Moves[id]; move.inGroup(index) && move.Entity == r.entity && move.StartsFreely() {
				cancel.Into.Add(id)
			}
		}
	}
	return cancel
}

// inGroup takes an index among the kinds followed by the tags.
func (m *Move) inGroup(index int) bool {
	if tag := index - len(kindNames()); tag >= 0 {
		return m.Tags&(1<<tag) != 0
	}
	return m.Kind == Kind(index)
}

func (r *moveReader) readSound(t *datafile.Table) Sound {
	t.Require("name")
	sound := Sound{Frame: r.singleFrame(t, "sound"), If: r.condition(t)}
	for _, name := range t.Words("name", 1) {
		checkName(t, "name", name)
		sound.Name = name
	}
	return sound
}
