package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/rollback/fixed"
)

// readImpact reads the values that a strength gives defaults for. Number reads those that may be computed.
func readImpact(t *datafile.Table, e Effect, number func(key string, fallback int32, limits datafile.Range) int32) Effect {
	e.Hitstop = t.Override("hitstop", e.Hitstop, upTo(60))
	e.Hitstun = number("hitstun", e.Hitstun, between(1, maxFrames))
	e.Blockstun = number("blockstun", e.Blockstun, between(1, maxFrames))
	e.Pushback = number("pushback", e.Pushback, within(maxDistance))
	e.ChipPercent = t.Override("chip_percent", e.ChipPercent, upTo(100))
	e.MinPercent = t.Override("min_percent", e.MinPercent, upTo(100))
	e.Gain = t.Override("gain", e.Gain, upTo(maxPoints))
	e.Juggle = t.Override("juggle", e.Juggle, upTo(maxHits))
	return e
}

// readEffect reads an effect whose expressions run for the actor r.
func (r actorReader) readEffect(t *datafile.Table, strength Strength, guard Guard) Effect {
	var computed []Computed
	number := func(key string, fallback int32, limits datafile.Range) int32 {
		e := r.computed(t, key)
		if e == nil {
			return t.Override(key, fallback, limits)
		}
		which := slices.Index([]string{"damage", "hitstun", "blockstun", "pushback"}, key)
		computed = append(computed, Computed{Number: Number(which), Value: e, Min: limits.Min, Max: limits.Max})
		return r.typical(e, limits)
	}
	effect := readImpact(t, r.system.strengths[t.Choice("strength", int(strength), strengthNames())], number)
	t.Require("damage")
	effect.Damage = number("damage", maxPoints, upTo(maxPoints))
	effect.Guard = Guard(t.Choice("guard", int(guard), guardNames()))
	effect.Launch = readLaunch(t, "launch")
	if computed != nil {
		effect.Computed = &computed
	}
	if t.Since(2, "reaction", "air_reaction", "counter_reaction", "off_the_ground", "do_on_hit", "do_on_block") {
		known := len(r.reactions)
		effect.Reaction = r.reaction(t, "reaction", known)
		effect.AirReaction = r.reaction(t, "air_reaction", known)
		effect.CounterReaction = r.reaction(t, "counter_reaction", known)
		effect.OffTheGround = t.Bool("off_the_ground")
		effect.DoOnHit, effect.DoOnBlock = r.script(t, "do_on_hit"), r.script(t, "do_on_block")
	}
	return effect
}

// attackOn widens the move's active frames to cover span.
func (r *moveReader) attackOn(span Span) {
	active := &r.move.Active
	if active.First == 0 || span.First < active.First {
		active.First = span.First
	}
	active.Last = max(active.Last, span.Last)
}

func (r *moveReader) readHit(t *datafile.Table) Hit {
	t.Require("box")
	guard := High
	if r.move.Posture == Airborne {
		guard = Overhead
	}
	hit := Hit{
		On:      r.span(t, "hit", Span{}),
		Boxes:   readBoxes(t, "box", maxBoxes),
		Effect:  r.readEffect(t, r.strength, guard),
		If:      r.condition(t),
		OnHit:   r.reference(t, "on_hit"),
		OnBlock: r.reference(t, "on_block"),
	}
	if !t.Bool("continues") {
		r.hits++
	}
	hit.Bit = 1 << max(r.hits-1, 0)
	r.attackOn(hit.On)
	if r.entity != 0 {
		return hit
	}

	// The limb that strikes can be struck, which is what makes a whiff punishable.
	tip := fixed.FromInt(int(t.IntOr("disjoint", 0, upTo(maxDistance))))
	exposed := Span{hit.On.First, min(hit.On.Last+r.system.Combat.limbLinger, r.move.Frames)}
	for _, box := range hit.Boxes {
		box.Right -= tip
		if box.Right > box.Left {
			r.move.Limbs = append(r.move.Limbs, Limb{On: exposed, Box: box})
		}
	}
	return hit
}

func (r *moveReader) readProjectile(t *datafile.Table) Projectile {
	t.Require("at", "velocity", "box")
	projectile := Projectile{
		Frame:    r.singleFrame(t, "projectile"),
		At:       readVec(t, "at", maxDistance),
		Velocity: readVec(t, "velocity", maxSpeed),
		Box:      readBox(t, "box", Box{}),
		Life:     t.IntOr("life", maxFrames, between(1, maxFrames)),
		Hits:     t.IntOr("hits", 1, between(1, maxHits)),
		If:       r.condition(t),
		// A projectile may outlive the entity that released it, so its effect is the fighter's.
		Effect: r.as(0).readEffect(t, r.strength, High),
	}
	projectile.Gravity, _ = t.Num("gravity", upTo(10))
	r.attackOn(Span{projectile.Frame, projectile.Frame})
	return projectile
}

func (r *moveReader) readThrow(t *datafile.Table) *Throw {
	t.Require("box", "path", "launch", "damage")
	throw := &Throw{
		On:             r.span(t, "throw", Span{}),
		Box:            readBox(t, "box", Box{}),
		Air:            t.Choice("catches", 0, []string{"ground", "air"}) == 1,
		Techable:       t.Bool("tech"),
		Hold:           t.Int("hold", between(1, maxFrames)),
		Recovery:       t.IntOr("recovery", 20, between(1, maxFrames)),
		Path:           readVecs(t, "path", maxEntries, maxDistance),
		If:             r.condition(t),
		ComputedDamage: r.computed(t, "damage"),
		DoOnHit:        r.script(t, "do_on_hit"),
		Gain:           t.Override("gain", r.system.strengths[r.strength].Gain, upTo(maxPoints)),
		Launch:         readLaunch(t, "launch"),
	}
	if throw.ComputedDamage != nil {
		throw.Damage = r.typical(throw.ComputedDamage, upTo(maxPoints))
	} else {
		throw.Damage = t.Override("damage", maxPoints, upTo(maxPoints))
	}
	if t.Since(2, "reaction") {
		throw.Reaction = r.reaction(t, "reaction", len(r.reactions))
	}
	r.attackOn(throw.On)
	return throw
}
