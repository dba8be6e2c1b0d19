package roster

import (
	"github.com/backstep/backstep/game/roster/internal/datafile"
	"github.com/backstep/backstep/rollback/fixed"
)

// readImpact reads the values that a strength gives defaults for.
func readImpact(t *datafile.Table, e Effect) Effect {
	e.Hitstop = t.Override("hitstop", e.Hitstop, upTo(60))
	e.Hitstun = t.Override("hitstun", e.Hitstun, between(1, maxFrames))
	e.Blockstun = t.Override("blockstun", e.Blockstun, between(1, maxFrames))
	e.Pushback = t.Override("pushback", e.Pushback, within(maxDistance))
	e.ChipPercent = t.Override("chip_percent", e.ChipPercent, upTo(100))
	e.MinPercent = t.Override("min_percent", e.MinPercent, upTo(100))
	e.Gain = t.Override("gain", e.Gain, upTo(maxPoints))
	e.Juggle = t.Override("juggle", e.Juggle, upTo(maxHits))
	return e
}

func (r *moveReader) readEffect(t *datafile.Table, guard Guard) Effect {
	effect := readImpact(t, r.system.strengths[t.Choice("strength", int(r.strength), strengthNames())])
	effect.Damage = t.Int("damage", upTo(maxPoints))
	effect.Guard = Guard(t.Choice("guard", int(guard), guardNames()))
	effect.Launch = readLaunch(t, "launch")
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
		Effect:  r.readEffect(t, guard),
		OnHit:   r.reference(t, "on_hit"),
		OnBlock: r.reference(t, "on_block"),
	}
	if !t.Bool("continues") {
		r.hits++
	}
	hit.Bit = 1 << max(r.hits-1, 0)
	r.attackOn(hit.On)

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
		Effect:   r.readEffect(t, High),
	}
	projectile.Gravity, _ = t.Num("gravity", upTo(10))
	r.attackOn(Span{projectile.Frame, projectile.Frame})
	return projectile
}

func (r *moveReader) readThrow(t *datafile.Table) *Throw {
	t.Require("box", "path", "launch")
	throw := &Throw{
		On:       r.span(t, "throw", Span{}),
		Box:      readBox(t, "box", Box{}),
		Air:      t.Choice("catches", 0, []string{"ground", "air"}) == 1,
		Techable: t.Bool("tech"),
		Hold:     t.Int("hold", between(1, maxFrames)),
		Recovery: t.IntOr("recovery", 20, between(1, maxFrames)),
		Path:     readVecs(t, "path", maxEntries, maxDistance),
		Damage:   t.Int("damage", upTo(maxPoints)),
		Gain:     t.Override("gain", r.system.strengths[r.strength].Gain, upTo(maxPoints)),
		Launch:   readLaunch(t, "launch"),
	}
	r.attackOn(throw.On)
	return throw
}
