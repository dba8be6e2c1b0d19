package fight

import "github.com/backstep/backstep/game/roster"

// contact is a strike or a projectile that touches the opponent.
type contact struct {
	effect *roster.Effect
	// hit is nil for a projectile.
	hit *roster.Hit
	// numbers are the effect's, by roster.Number, after its expressions and both sides' modifiers.
	numbers [4]int32
	at      roster.Vec
	// slot is that of the projectile, or with byEntity that of the entity.
	slot     uint8
	byEntity bool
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
	list     [1 + roster.MaxProjectiles + roster.MaxEntities]contact
	count    int
	response response
	// counterMove is the move with which the opponent counters.
	counterMove roster.MoveID
	// block, unless nil, is the data's own way in which the opponent blocks or counters.
	block  *roster.Block
	throws bool
	// struck has a bit for each of the opponent's entities that is hit.
	struck uint16
}

func (c *contacts) all() []contact { return c.list[:c.count] }

// add completes a contact of the attacker's with its numbers.
func (c *contacts) add(one contact, attacker actor, victim *player) {
	effect := one.effect
	one.numbers = [...]int32{effect.Damage, effect.Hitstun, effect.Blockstun, effect.Pushback}
	if effect.Computed != nil {
		for _, computed := range *effect.Computed {
			one.numbers[computed.Number] = min(max(attacker.eval(computed.Value), computed.Min), computed.Max)
		}
	}
	one.numbers[roster.NumberDamage] = attacker.owner.modified(one.numbers[roster.NumberDamage], victim)
	one.numbers[roster.NumberHitstun] = scaledFrames(one.numbers[roster.NumberHitstun], attacker.owner.percent(roster.StatHitstun))
	c.list[c.count] = one
	c.count++
}

// modified applies both sides' modifiers to the damage of one of p's attacks.
func (p *player) modified(damage int32, victim *player) int32 {
	return damage * p.percent(roster.StatDamage) / 100 * victim.percent(roster.StatDamageTaken) / 100
}

func scaledFrames(frames, percent int32) int32 {
	return min(max(frames*percent/100, 1), roster.MaxFrames)
}

// resolveContacts finds what each side does to the other, then how each takes it, and only then applies it.
func (b *bothPlayers) resolveContacts() {
	var found [2]contacts
	for i := range b.players {
		b.players[i].findContacts(&b.players[1-i], &found[i])
	}
	for i := range b.players {
		for _, c := range found[1-i].all() {
			b.players[i].harm.incoming += c.numbers[roster.NumberDamage]
		}
	}
	for i := range b.players {
		if found[i].count > 0 {
			b.players[1-i].respond(&found[i])
		}
	}
	switch {
	case found[0].count+found[1].count > 0:
		b.applyContacts(&found)
	case found[0].throws || found[1].throws:
		b.applyThrows(found[0].throws, found[1].throws)
	case found[0].struck|found[1].struck == 0:
		return
	}
	b.players[0].hurtEntities(found[1].struck)
	b.players[1].hurtEntities(found[0].struck)
	b.nextStage()
}

func (p *player) findContacts(victim *player, found *contacts) {
	if move := p.move(); move != nil && !p.frozen && move.Active.Has(p.Frame) {
		p.self().findStrike(p.Move, victim, found)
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
			}, p.self(), victim)
		}
	}
	for slot := range p.slotCount {
		if a := p.entityIn(slot); a.attacking() {
			a.findStrike(a.entity.Move, victim, found)
		}
	}
	found.struck = victim.struckEntities(p)
}

// findStrike adds the first of the move's hits that connects.
func (a actor) findStrike(id roster.MoveID, victim *player, found *contacts) {
	move, attack, push := &a.owner.data.Moves[id], a.attack(), a.owner.Toward
	if attack == roster.Projectiles {
		push = a.facing()
	} else if a.entity != nil {
		push = sideOf(victim.Position.X-a.position().X, a.facing())
	}
	for i := range move.Hits {
		hit := &move.Hits[i]
		if !a.live(hit) || !victim.exposedTo(attack, &hit.Effect) {
			continue
		}
		for _, box := range hit.Boxes {
			if at, ok := victim.touchedBy(box.At(a.position(), a.facing())); ok {
				found.add(contact{
					effect: &hit.Effect, hit: hit, at: at, move: uint8(id), push: push,
					shortcut: a.shortcut(), attack: attack, slot: a.slot, byEntity: a.entity != nil,
				}, a, victim)
				return
			}
		}
	}
}

func (p *player) whiff(move *roster.Move) {
	for i := range move.Hits {
		if hit := &move.Hits[i]; hit.On.First == p.Frame && p.self().live(hit) {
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
	body := p.Body(p.data)
	if p.Action == KnockedDown {
		body = &p.data.Bodies[roster.Crouching]
	}
	for _, hurt := range body.Hurt {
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
	if reaction := p.reaction(); reaction != nil && reaction.Invincible {
		return false
	}
	rules := &p.rules.Combat
	switch p.Action {
	case Held, Teching, Flipping, Rise:
		return false
	case KnockedDown:
		return effect.OffTheGround && p.Juggle <= rules.JuggleLimit && p.Combo < rules.ComboLimit
	case Launched:
		return p.Juggle <= min(effect.Juggle, rules.JuggleLimit) && p.Combo < rules.ComboLimit
	case Perform:
		return p.self().defence(p.move().Invincible, attack) == nil
	}
	return true
}

// respond decides how the fighter takes the contacts.
func (p *player) respond(found *contacts) {
	list := found.all()
	switch found.block = p.ownBlock(list); {
	case found.block != nil && found.block.Then != roster.NoMove:
		found.response, found.counterMove = countered, found.block.Then
	case found.block != nil:
		found.response = blocked
	case p.Action == Perform:
		found.response, found.counterMove = p.respondInMove(list)
	default:
		// Blocking one contact blocks them all. Otherwise an overhead and a low on one frame could not be
		// blocked.
		for i := range list {
			if p.guards(list[i].effect.Guard) {
				found.response = blocked
			}
		}
	}
}

// ownBlock returns the first of the data's ways of blocking that stops one of the contacts, or nil.
func (p *player) ownBlock(list []contact) *roster.Block {
	for i := range p.data.Blocks {
		block, stops := &p.data.Blocks[i], false
		for j := range list {
			stops = stops || block.Stops&(1<<list[j].effect.Guard) != 0 && block.Against&list[j].attack != 0
		}
		if stops && p.in(block.From) && p.self().holds(block.If) {
			return block
		}
	}
	return nil
}

func (p *player) respondInMove(list []contact) (response, roster.MoveID) {
	move := p.move()
	var attacks roster.Attacks
	for i := range list {
		attacks |= list[i].attack
	}
	if counter := p.self().defence(move.Counters, attacks); counter != nil {
		return countered, counter.Then
	}
	if armour := p.self().defence(move.Armour, attacks); armour != nil && p.Absorbed+int32(len(list)) <= armour.Hits {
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
	able := p.Free() || p.Action == Land && p.Duration <= p.rules.Arena.Landing
	switch {
	case p.Airborne(), p.Action != Blockstun && (!able || horizontal(stick) >= 0):
		return false
	case guard == roster.Low:
		return isDown(stick)
	case guard == roster.Overhead:
		return !isDown(stick)
	}
	return guard == roster.High
}
