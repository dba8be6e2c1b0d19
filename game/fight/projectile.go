package fight

import "github.com/backstep/backstep/game/roster"

// spawnProjectiles puts this frame's projectiles in free slots, while there are any.
func (p *player) spawnProjectiles(move *roster.Move) {
	for index := range move.Projectiles {
		data := &move.Projectiles[index]
		if data.Frame != p.Frame {
			continue
		}
		for slot := range p.Projectiles {
			if p.Projectiles[slot].Hits == 0 {
				p.Projectiles[slot] = Projectile{
					Position: offset(p.Position, p.Facing, data.At), Velocity: directed(p.Facing, data.Velocity),
					Hits: data.Hits, Move: uint8(p.Move), Index: uint8(index), Facing: p.Facing, Shortcut: p.Shortcut,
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

// clashProjectiles takes a hit from each projectile that touches one of the opponent's.
func (b *bothPlayers) clashProjectiles() {
	one, two := &b.players[0], &b.players[1]
	var clashed [2][roster.MaxProjectiles]bool
	for i := range one.Projectiles {
		if !one.Projectiles[i].canHit() {
			continue
		}
		for j := range two.Projectiles {
			if two.Projectiles[j].canHit() && one.Projectiles[i].Box(one.data).Overlaps(two.Projectiles[j].Box(two.data)) {
				clashed[0][i], clashed[1][j] = true, true
			}
		}
	}
	for side := range b.players {
		p := &b.players[side]
		for slot := range p.Projectiles {
			projectile := &p.Projectiles[slot]
			if clashed[side][slot] {
				data := projectile.Data(p.data)
				p.emit(Event{Kind: EventClash, Strength: data.Strength, Facing: projectile.Facing, Move: projectile.Move}, projectile.Position)
				projectile.useHit(data.Hitstop)
			}
		}
	}
}
