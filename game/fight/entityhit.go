package fight

import "github.com/backstep/backstep/game/roster"

// attacking reports whether the entity's hits count on this frame.
func (a actor) attacking() bool {
	e := a.entity
	return e.Kind != 0 && !a.notes().frozen && !a.notes().used && e.Performing(a.owner.data).Active.Has(e.Frame)
}

// attack returns the way in which the actor's hits attack.
func (a actor) attack() roster.Attacks {
	at := placementOf(a.owner.Fighter, a.entity)
	switch {
	case a.entity != nil && !a.entity.Data(a.owner.data).Strikes:
		return roster.Projectiles
	case at.position.Y > 0 || at.velocity.Y > 0:
		return roster.AirStrikes
	}
	return roster.GroundStrikes
}

// live reports whether one of the hits of the actor's move can connect on this frame.
func (a actor) live(hit *roster.Hit) bool {
	spent := a.owner.Spent
	if a.entity != nil {
		spent = a.entity.Spent
	}
	return hit.On.Has(a.frame()) && spent&hit.Bit == 0 && a.holds(hit.If)
}

// liveHit returns the first of the move's hits that is live, or nil. Only that one meets projectiles and
// entities, which bounds the boxes that a step compares.
func (a actor) liveHit(move *roster.Move) *roster.Hit {
	for i := range move.Hits {
		if a.live(&move.Hits[i]) {
			return &move.Hits[i]
		}
	}
	return nil
}

func (a actor) touches(hit *roster.Hit, box roster.Box) bool {
	for _, own := range hit.Boxes {
		if own.At(a.position(), a.facing()).Overlaps(box) {
			return true
		}
	}
	return false
}

// liveHits is the liveHit of each of a side's entities, and of the fighter.
type liveHits struct {
	entities [roster.MaxEntities]*roster.Hit
	fighter  *roster.Hit
}

func (p *player) liveHits() (hits liveHits) {
	for slot := range p.slotCount {
		if a := p.entityIn(slot); a.attacking() {
			hits.entities[slot] = a.liveHit(a.entity.Performing(p.data))
		}
	}
	if move := p.move(); move != nil && !p.frozen {
		hits.fighter = p.self().liveHit(move)
	}
	return hits
}

// attacksOn returns the ways in which the side attacks a box on this frame.
func (p *player) attacksOn(box roster.Box, hits *liveHits) (attacks roster.Attacks) {
	if hits.fighter != nil && p.self().touches(hits.fighter, box) {
		attacks |= p.self().attack()
	}
	for slot, hit := range &hits.entities {
		if hit != nil && p.entityIn(slot).touches(hit, box) {
			attacks |= p.entityIn(slot).attack()
		}
	}
	for slot := range p.Projectiles {
		if projectile := &p.Projectiles[slot]; projectile.canHit() && projectile.Box(p.data).Overlaps(box) {
			attacks |= roster.Projectiles
		}
	}
	return attacks
}

// struckEntities returns a bit for each of the side's entities that the attacker hits. That uses up
// nothing of the attack, so an entity is no shield.
func (p *player) struckEntities(attacker *player) (slots uint16) {
	var hits liveHits
	looked := false
	for slot := range p.slotCount {
		a := p.entityIn(slot)
		if a.entity.Kind == 0 || a.entity.Move == a.entity.Data(p.data).OnHurt {
			continue
		}
		if !looked {
			hits, looked = attacker.liveHits(), true
		}
		var attacks roster.Attacks
		move := a.entity.Performing(p.data)
		for _, hurt := range a.entity.Data(p.data).Hurt {
			attacks |= attacker.attacksOn(a.entity.Place(hurt), &hits)
		}
		for _, limb := range move.Limbs {
			if limb.On.Has(a.entity.Frame) {
				attacks |= attacker.attacksOn(a.entity.Place(limb.Box), &hits)
			}
		}
		if attacks != 0 && a.defence(move.Invincible, attacks) == nil {
			slots |= 1 << slot
		}
	}
	return slots
}

func (p *player) hurtEntities(slots uint16) {
	for slot := 0; slots>>slot != 0; slot++ {
		if slots>>slot&1 == 0 {
			continue
		}
		a := p.entityIn(slot)
		a.emit(Event{Kind: EventEntityHurt})
		a.notes().happened |= roster.IsHit
		a.notes().used = true
		if next := a.entity.Data(p.data).OnHurt; next != roster.NoMove {
			a.startNext(next)
		}
	}
}

// useHit counts a hit or a clash of the entity's.
func (a actor) useHit(hit *roster.Hit) {
	e := a.entity
	e.Spent |= hit.Bit
	e.Hitstop = hit.Hitstop
	e.Hits++
	if most := e.Data(a.owner.data).Hits; most > 0 && e.Hits >= most {
		a.notes().used = true
	}
}
