package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/rollback/fixed"
)

// The defaults here are part of format 2: replays leave them out, so they can never change.

func (r actorReader) readVariable(t *datafile.Table, name string) Variable {
	v := Variable{
		Name:     name,
		Min:      t.IntOr("min", 0, within(maxValue)),
		Max:      t.Int("max", within(maxValue)),
		Keep:     t.Bool("keep"),
		Gauge:    Gauge(t.Choice("gauge", int(NoGauge), gaugeNames())),
		PerFrame: r.amount(t, "per_frame", within(maxValue)),
	}
	if v.Max <= v.Min {
		t.Failf("max", "max is %d; use more than min, which is %d", v.Max, v.Min)
		v.Max = maxValue
	}
	v.Start = t.IntOr("start", min(max(0, v.Min), v.Max), between(v.Min, v.Max))
	if v.Gauge == GaugePips && v.Max-v.Min > maxPips {
		t.Failf("gauge", `pips show at most %d points; lower max, or use gauge = "bar"`, maxPips)
	}
	return v
}

func (r actorReader) readRule(t *datafile.Table) Rule {
	r = r.as(r.entityNamed(t, "entity"))
	rule := Rule{Entity: r.entity, If: r.condition(t), Do: r.script(t, "do"), Start: r.reference(t, "start")}
	for _, trigger := range t.Choices("when", triggerNames()) {
		rule.When |= 1 << trigger
	}
	if t.Has("spawn") {
		spawn := r.readSpawn(t.Table("spawn"))
		rule.Spawn = &spawn
	}
	if r.entity == 0 {
		rule.Reaction = r.reaction(t, "reaction", r.sharedReactions)
	} else {
		rule.Remove = t.Bool("remove")
	}
	if !slices.ContainsFunc([]string{"do", "start", "spawn"}, t.Has) && rule.Reaction == 0 && !rule.Remove {
		t.Warnf("", "this rule does nothing; give it do, start, spawn, reaction or remove")
	}
	return rule
}

func (r actorReader) readSpawn(t *datafile.Table) Spawn {
	t.Require("entity")
	spawn := Spawn{
		If:       r.condition(t),
		Entity:   r.entityNamed(t, "entity"),
		From:     r.origin(t),
		At:       readVec(t, "at", maxDistance),
		Velocity: readVec(t, "velocity", maxSpeed),
	}
	if spawn.Entity == 0 {
		t.Skip("move")
		t.Skip("do")
		return spawn
	}
	spawned := r.as(spawn.Entity)
	spawn.Move, spawn.Do = spawned.reference(t, "move"), spawned.script(t, "do")
	if spawn.Move == NoMove {
		spawn.Move = r.fighter.Entities[spawn.Entity-1].Start
	}
	r.spawned[spawn.Entity-1] = true
	return spawn
}

func (r actorReader) origin(t *datafile.Table) Origin {
	places := []string{"self", "opponent"}
	if t.Since(2) {
		places = append(append(places, "owner"), r.scope.Entities...)
	}
	index := t.Choice("from", 0, places)
	return Origin{Opponent: index == 1, Owner: index == 2, Entity: EntityID(max(index-2, 0))}
}

// readModifiers returns one for each stat that the table scales.
func (r actorReader) readModifiers(t *datafile.Table) []Modifier {
	var modifiers []Modifier
	condition := r.condition(t)
	for stat, key := range statKeys() {
		if percent := r.amount(t, key, upTo(maxPercent)); percent != nil {
			modifiers = append(modifiers, Modifier{Stat: Stat(stat), If: condition, Percent: percent})
		}
	}
	if len(modifiers) == 0 {
		t.Warnf("", "this modifier does nothing; give it a percentage, such as damage_percent = 120")
	}
	return modifiers
}

func (r actorReader) readBlock(t *datafile.Table) Block {
	block := Block{
		From:             r.states(t, freeStates),
		If:               r.condition(t),
		Against:          readAgainst(t, GroundStrikes|AirStrikes|Projectiles),
		Do:               r.script(t, "do"),
		Then:             r.reference(t, "then"),
		ChipPercent:      t.IntOr("chip_percent", 100, upTo(maxPercent)),
		BlockstunPercent: t.IntOr("blockstun_percent", 100, upTo(maxPercent)),
		PushbackPercent:  t.IntOr("pushback_percent", 100, upTo(maxPercent)),
	}
	for _, guard := range t.Choices("stops", guardNames()) {
		block.Stops |= 1 << guard
	}
	if block.Stops == 0 {
		block.Stops = 1<<High | 1<<Low | 1<<Overhead
	}
	return block
}

// states reads the key from.
func (r actorReader) states(t *datafile.Table, fallback States) States {
	var states States
	for _, index := range t.Choices("from", r.scope.States[:r.scope.SharedStates]) {
		states |= States(r.scope.StateSets[index])
	}
	if states&throwStates != 0 {
		t.Failf("from", "nothing can be done from within a throw; remove throwing and thrown")
	}
	if states == 0 {
		return fallback
	}
	return states
}

// readReaction reads one that may name the first known reactions.
func (r *fighterReader) readReaction(t *datafile.Table, name string, known int) Reaction {
	victim := r.asVictim()
	reaction := Reaction{
		Name:       name,
		Flying:     t.Has("launch"),
		Next:       victim.reaction(t, "next", known),
		PerCombo:   t.IntOr("per_combo", 0, upTo(maxHits)),
		Invincible: t.Bool("invincible"),
		Throwable:  t.Bool("throwable"),
		Do:         victim.script(t, "do"),
	}
	if !reaction.Flying {
		refuse(t, "is for a reaction that flies; add launch", "gravity", "on_wall", "on_floor")
		posture := t.Choice("posture", 0, []string{"stand", "crouch", "down"})
		reaction.Crouched, reaction.Down = posture == 1, posture == 2
		reaction.Frames = t.Int("frames", between(1, maxFrames))
		return reaction
	}
	refuse(t, "is for a reaction on the ground; remove it or launch", "posture")
	reaction.Launch = readVec(t, "launch", maxSpeed)
	reaction.Frames = t.IntOr("frames", 0, upTo(maxFrames))
	reaction.OnWall, reaction.OnFloor = victim.reaction(t, "on_wall", known), victim.reaction(t, "on_floor", known)
	reaction.Gravity = r.system.Combat.Gravity
	if gravity, ok := t.Num("gravity", upTo(10)); ok {
		reaction.Gravity = gravity
		if gravity < fixed.One/8 && reaction.Frames == 0 {
			t.Failf("gravity", "gravity is %v; use at least 0.125, or end the reaction with frames", gravity)
		}
	}
	if reaction.Frames == 0 {
		refuse(t, "follows a reaction that runs out; add frames, or use on_floor", "next")
	}
	return reaction
}

// refuse reports each of keys that is set.
func refuse(t *datafile.Table, why string, keys ...string) {
	for _, key := range keys {
		if t.Has(key) {
			t.Failf(key, "%s %s", key, why)
		}
	}
}

func (r actorReader) readEntity(t *datafile.Table) Entity {
	entity := Entity{
		Name:        r.scope.Entities[r.entity-1],
		Start:       r.reference(t, "start"),
		Idle:        r.reference(t, "idle"),
		OnHurt:      r.reference(t, "on_hurt"),
		Life:        t.IntOr("life", 0, upTo(maxValue)),
		Hits:        t.IntOr("hits", 0, upTo(maxHits)),
		Limit:       t.IntOr("limit", 1, between(1, MaxEntities)),
		Replace:     t.Bool("replace"),
		StaysInView: t.Bool("stays_in_view"),
		Strikes:     t.Choice("attack", 0, []string{"projectile", "strike"}) == 1,
		Hurt:        readBoxes(t, "hurt", maxBoxes),
		Variables:   r.scope.Locals[r.entity-1],
	}
	entity.Gravity, _ = t.Num("gravity", upTo(10))
	if entity.Start == NoMove {
		entity.Start = entity.Idle
	}
	if entity.Idle == NoMove && !t.IsText("idle") { // a wrong name has been reported
		t.Require("start")
	}
	return entity
}

// validIdentifier reports whether a name can stand in an expression.
func validIdentifier(t *datafile.Table, key, name string, taken []string) bool {
	switch {
	case !checkName(t, key, name):
	case slices.Contains([]byte(name), '-'):
		t.Failf(key, "%q cannot be a name here, since an expression would read its - as minus; use _", name)
	case slices.Contains(expr.Words(), name):
		t.Failf(key, "%q already has a meaning in expressions; choose another name", name)
	case slices.Contains(taken, name):
		t.Failf(key, "%q is already declared, here or in a mechanic; choose another name", name)
	default:
		return true
	}
	return false
}
