package fight

import "github.com/backstep/backstep/game/roster"

// contact is a strike or a projectile that touches the opponent.
type contact struct {
	effect *roster.Effect
	// hit is nil for a projectile, which has a slot instead.
	hit      *roster.Hit
	at       roster.Vec
	slot     uint8
	move     uint8
	push     int8
	shortcut bool
	attack   roster.Attacks
}

// response is how a fighter takes all the contacts of one frame.
type response uint8

const (
	normalHit response = iota
	counterHit
	blocked
	absorbed
	countered
)

// contacts is everything that one side does to the other on a frame. It is found for both sides
// before any of it is applied, so that they can trade.
type contacts struct {
	list     [1 + roster.MaxProjectiles]contact
	count    int
	response response
	// counterMove is the move with which the opponent counters.
	counterMove roster.MoveID
	throws      bool
}

func (c *contacts) all() []contact { return c.list[:c.count] }

func (c *contacts) add(one contact) {
	c.list[c.count] = one
	c.count++
}

func (p *player) findContacts(victim *player) (found contacts) {
	if move := p.move(); move != nil && !p.frozen && move.Active.Has(p.Frame) {
		p.findStrike(move, victim, &found)
		found.throws = move.Throw != nil && p.throwConnects(move.Throw, victim)
		if found.count == 0 && !found.throws {
			p.whiff(move)
		}
	}
	for slot := range p.Projectiles {
		projectile := &p.Projectiles[slot]
		if !projectile.canHit() {
			continue
		}
		effect := &projectile.Data(p.data).Effect
		if at, ok := victim.touchedBy(projectile.Box(p.data)); ok && victim.exposedTo(roster.Projectiles, effect) {
			found.add(contact{
				effect: effect, at: at, slot: uint8(slot), move: projectile.Move, push: projectile.Facing,
				shortcut: projectile.Shortcut, attack: roster.Projectiles,
			})
		}
	}
	if found.count > 0 {
		found.response, found.counterMove = victim.respond(found.all())
	}
	return found
}

// findStrike adds the first of the move's hits that connects.
func (p *player) findStrike(move *roster.Move, victim *player, found *contacts) {
	attack := roster.GroundStrikes
	if p.Airborne() {
		attack = roster.AirStrikes
	}
	for i := range move.Hits {
		hit := &move.Hits[i]
		if !hit.On.Has(p.Frame) || p.Spent&hit.Bit != 0 || !victim.exposedTo(attack, &hit.Effect) {
			continue
		}
		for _, box := range hit.Boxes {
			if at, ok := victim.touchedBy(p.Place(box)); ok {
				found.add(contact{
					effect: &hit.Effect, hit: hit, at: at, move: uint8(p.Move), push: p.Toward,
					shortcut: p.Shortcut, attack: attack,
				})
				return
			}
		}
	}
}

func (p *player) whiff(move *roster.Move) {
	for i := range move.Hits {
		if hit := &move.Hits[i]; hit.On.First == p.Frame && p.Spent&hit.Bit == 0 {
			p.emit(Event{Kind: EventWhiff, Strength: hit.Strength}, p.Position)
			return
		}
	}
	if move.Throw != nil && move.Throw.On.First == p.Frame {
		p.emitAtFeet(EventWhiff)
	}
}

// touchedBy returns the middle of where a box meets the fighter's body or limbs.
func (p *player) touchedBy(box roster.Box) (at roster.Vec, ok bool) {
	meets := func(hurt roster.Box) bool {
		hurt = p.Place(hurt)
		at = roster.Vec{
			X: (max(box.Left, hurt.Left) + min(box.Right, hurt.Right)) / 2,
			Y: (max(box.Bottom, hurt.Bottom) + min(box.Top, hurt.Top)) / 2,
		}
		return box.Overlaps(hurt)
	}
	for _, hurt := range p.Body(p.data).Hurt {
		if meets(hurt) {
			return at, true
		}
	}
	if move := p.move(); move != nil {
		for _, limb := range move.Limbs {
			if limb.On.Has(p.Frame) && meets(limb.Box) {
				return at, true
			}
		}
	}
	return at, false
}

// exposedTo reports whether a strike or projectile can connect with the fighter at all.
func (p *player) exposedTo(attack roster.Attacks, effect *roster.Effect) bool {
	switch p.Action {
	case Held, Teching, Flipping, KnockedDown, Rise:
		return false
	case Launched:
		rules := &p.rules.Combat
		return p.Juggle <= min(effect.Juggle, rules.JuggleLimit) && p.Combo < rules.ComboLimit
	case Perform:
		return p.defence(p.move().Invincible, attack) == nil
	}
	return true
}

// defence returns the window that covers all of attacks on this frame, or nil.
func (p *player) defence(windows []roster.Defence, attacks roster.Attacks) *roster.Defence {
	for i := range windows {
		if windows[i].On.Has(p.Frame) && attacks&^windows[i].Against == 0 {
			return &windows[i]
		}
	}
	return nil
}

func (p *player) respond(list []contact) (response, roster.MoveID) {
	move := p.move()
	if move == nil {
		// Blocking one contact blocks them all. Otherwise an overhead and a low on one frame could not be
		// blocked.
		for i := range list {
			if p.guards(list[i].effect.Guard) {
				return blocked, roster.NoMove
			}
		}
		return normalHit, roster.NoMove
	}
	var attacks roster.Attacks
	for i := range list {
		attacks |= list[i].attack
	}
	if counter := p.defence(move.Counters, attacks); counter != nil {
		return countered, counter.Then
	}
	if armour := p.defence(move.Armour, attacks); armour != nil && p.Absorbed+int32(len(list)) <= armour.Hits {
		return absorbed, roster.NoMove
	}
	if p.Frame <= move.Active.Last {
		return counterHit, roster.NoMove
	}
	return normalHit, roster.NoMove
}

// guards reports whether the fighter is blocking a kind of hit. Back is away from where the
// opponent is now, whichever way the fighter still faces.
func (p *player) guards(guard roster.Guard) bool {
	stick := p.Pad.Runs[0].seenBy(p.Toward)
	// The short landing of a plain jump leaves time to block, and a move's long one does not.
	able := p.Free() && !p.Airborne() || p.Action == Land && p.Duration <= p.rules.Arena.Landing
	switch {
	case p.Action != Blockstun && (!able || horizontal(stick) >= 0):
		return false
	case guard == roster.Low:
		return isDown(stick)
	case guard == roster.Overhead:
		return !isDown(stick)
	}
	return guard == roster.High
}
