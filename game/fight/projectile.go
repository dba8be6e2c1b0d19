package fight

import "github.com/backstep/backstep/game/roster"

// spawnProjectiles puts this frame's projectiles in free slots, while there are any.
func (a actor) spawnProjectiles(id roster.MoveID) {
	p := a.owner
	move := &p.data.Moves[id]
	for index := range move.Projectiles {
		data := &move.Projectiles[index]
		if data.Frame != a.frame() || !a.holds(data.If) {
			continue
		}
		for slot := range p.Projectiles {
			if facing := a.facing(); p.Projectiles[slot].Hits == 0 {
				p.Projectiles[slot] = Projectile{
					Position: offset(a.position(), facing, data.At), Velocity: directed(facing, data.Velocity),
					Hits: data.Hits, Move: uint8(id), Index: uint8(index), Facing: facing, Shortcut: a.shortcut(),
				}
				break
			}
		}
	}
}

func (p *player) flyProjectiles() {
	for slot := range p.Projectiles {
		projectile := &p.Projectiles[slot]
		if projectile.Hits == 0 {
			continue
		}
		if projectile.Hitstop > 0 {
			projectile.Hitstop--
			continue
		}
		data := projectile.Data(p.data)
		arena := &p.rules.Arena
		projectile.Age++
		projectile.Position = offset(projectile.Position, 1, projectile.Velocity)
		projectile.Velocity.Y -= data.Gravity
		view := roster.Box{Left: -arena.View / 2, Right: arena.View / 2, Top: 2 * arena.Ceiling}
		if projectile.Age > data.Life || !projectile.Box(p.data).Overlaps(view.At(roster.Vec{X: p.state.Camera}, 1)) {
			*projectile = Projectile{}
		}
	}
}

func (p *Projectile) canHit() bool { return p.Hits > 0 && p.Hitstop == 0 }

// useHit uses up one of the projectile's hits.
func (p *Projectile) useHit(hitstop int32) {
	p.Hitstop = hitstop
	p.Hits--
	if p.Hits == 0 {
		*p = Projectile{}
	}
}

// shots is a side's live hits that count as projectiles, which are those of entities that do not strike.
func (p *player) shots() liveHits {
	var hits liveHits
	for slot := range p.slotCount {
		if a := p.entityIn(slot); a.attacking() && a.attack() == roster.Projectiles {
			hits.entities[slot] = a.liveHit(a.entity.Performing(p.data))
		}
	}
	return hits
}

// clashes has a bit for each of a side's projectiles and entities that meets one of the opponent's.
type clashes struct{ projectiles, entities uint16 }

func (p *player) findClashes(own *liveHits, other *player, theirs *liveHits) (found clashes) {
	for slot := range p.Projectiles {
		if projectile := &p.Projectiles[slot]; projectile.canHit() && other.attacksOn(projectile.Box(p.data), theirs) != 0 {
			found.projectiles |= 1 << slot
		}
	}
	for slot, hit := range &own.entities {
		for i := 0; hit != nil && i < len(hit.Boxes); i++ {
			if other.attacksOn(p.entities()[slot].Place(hit.Boxes[i]), theirs) != 0 {
				found.entities |= 1 << slot
			}
		}
	}
	return found
}

func (p *player) mayShoot() bool { return p.slotCount > 0 || p.projectilesInFlight() > 0 }

func (f *Fighter) projectilesInFlight() (count int32) {
	for i := range f.Projectiles {
		count += min(f.Projectiles[i].Hits, 1)
	}
	return count
}

// clashProjectiles takes a hit from each projectile that touches one of the opponent's.
func (b *bothPlayers) clashProjectiles() {
	one, two := &b.players[0], &b.players[1]
	if !one.mayShoot() || !two.mayShoot() {
		return
	}
	shots := [2]liveHits{one.shots(), two.shots()}
	found := one.findClashes(&shots[0], two, &shots[1])
	if found == (clashes{}) {
		return
	}
	theirs := two.findClashes(&shots[1], one, &shots[0])
	one.clash(found, &shots[0])
	two.clash(theirs, &shots[1])
}

func (p *player) clash(found clashes, shots *liveHits) {
	for slot := range p.Projectiles {
		if projectile := &p.Projectiles[slot]; found.projectiles&(1<<slot) != 0 {
			data := projectile.Data(p.data)
			p.emit(Event{Kind: EventClash, Strength: data.Strength, Facing: projectile.Facing, Move: projectile.Move}, projectile.Position)
			projectile.useHit(data.Hitstop)
		}
	}
	for slot, hit := range &shots.entities {
		if found.entities&(1<<slot) != 0 {
			p.entityIn(slot).emit(Event{Kind: EventClash, Strength: hit.Strength})
			p.entityIn(slot).useHit(hit)
		}
	}
}
