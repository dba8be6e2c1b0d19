package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// applyContacts does what each side found. What happens to attackers comes first for both, so that in a trade
// both end up in hitstun.
func (b *bothPlayers) applyContacts(found *[2]contacts) {
	for i := range b.players {
		b.players[i].connect(&found[i])
	}
	for i := range b.players {
		b.players[1-i].receive(&found[i], &b.players[i])
	}
	for i := range b.players {
		b.players[i].dropIfThrowInterrupted(&b.players[1-i])
	}
}

func (c *contacts) landed() bool { return c.response == normalHit || c.response == counterHit }

// connect is the attacker's side of the contacts.
func (p *player) connect(found *contacts) {
	kind := [...]EventKind{EventHit, EventCounterHit, EventBlock, EventAbsorb, EventAbsorb}[found.response]
	for i := range found.all() {
		c := &found.list[i]
		p.emit(Event{Kind: kind, Strength: c.effect.Strength, Facing: c.push, Move: c.move}, c.at)
		attacker, outcome, trigger := p.self(), roster.Blocked, roster.IsBlocked
		if c.byEntity {
			attacker = p.entityIn(int(c.slot))
		}
		if found.landed() {
			outcome, trigger = roster.Landed, roster.Hits
			p.HitsLanded++
			p.addMeter(c.effect.Gain)
			attacker.run(c.effect.DoOnHit)
		} else {
			p.addMeter(c.effect.Gain / 2)
		}
		if found.response == blocked {
			attacker.run(c.effect.DoOnBlock)
		}
		p.happened |= trigger
		if c.hit == nil {
			p.Projectiles[c.slot].useHit(c.effect.Hitstop)
		} else {
			attacker.spend(c.hit, outcome, trigger)
		}
	}
}

// spend notes that a hit of the actor's move has connected, and follows its branch.
func (a actor) spend(hit *roster.Hit, outcome roster.Outcomes, trigger roster.Triggers) {
	next := hit.OnBlock
	if outcome == roster.Landed {
		next = hit.OnHit
	}
	if a.entity != nil {
		a.useHit(hit)
		a.entity.Outcome = outcome
		a.notes().happened |= trigger
		if next != roster.NoMove {
			a.startNext(next)
		}
		return
	}
	p := a.owner
	p.Spent |= hit.Bit
	p.Hitstop = max(p.Hitstop, hit.Hitstop)
	p.Outcome = outcome
	if next != roster.NoMove {
		p.branch(next)
		p.Frame = 0
	}
}

// receive is the victim's side of the contacts.
func (p *player) receive(found *contacts, attacker *player) {
	for i := range found.all() {
		c := &found.list[i]
		p.Hitstop = max(p.Hitstop, c.effect.Hitstop)
		switch found.response {
		case normalHit, counterHit:
			p.takeHit(c, found.response == counterHit)
		case blocked:
			p.block(c, found.block)
		case absorbed:
			p.Absorbed++
			p.loseHealth(p.damage(c.numbers[roster.NumberDamage], c.shortcut, 100))
		}
		if p.Health == 0 {
			p.knockOut(c.push)
		}
	}
	if found.count > 0 && found.response == countered {
		p.Facing = -attacker.Toward
		p.branch(found.counterMove)
		p.Frame = 0
	}
	if found.block != nil {
		p.happened |= roster.Blocks
		p.self().run(found.block.Do)
	}
}

// damage returns percent of an attack's points, less the cost of a shortcut.
func (p *player) damage(points int32, shortcut bool, percent int32) int32 {
	scaled := int64(points) * int64(percent)
	if shortcut {
		scaled = scaled * int64(p.rules.Input.ShortcutPercent) / 100
	}
	// Rounding up keeps the last hits of a long combo from doing nothing.
	return int32((scaled + 99) / 100)
}

// scaling is the percentage of its damage that the next hit of the combo does.
func (p *player) scaling() int32 {
	table := p.rules.Combat.Scaling
	return table[min(int(p.Combo), len(table)-1)]
}

func (p *player) extendCombo(damage int32) {
	p.happened |= roster.IsHit
	p.Combo++
	p.ComboDamage += p.loseHealth(damage)
}

// loseHealth returns how much of the damage counts, which includes any that the fighter is spared.
func (p *player) loseHealth(damage int32) int32 {
	taken := min(damage, p.Health-p.leastHealth)
	p.Health -= taken
	if p.leastHealth == 0 {
		return taken
	}
	p.spared += damage - taken
	p.harm.healthBefore += damage - taken
	return damage
}

// block takes a contact by one of the data's ways of blocking, or if that is nil by holding back.
func (p *player) block(c *contact, way *roster.Block) {
	chip, frames, pushback := c.effect.ChipPercent, c.numbers[roster.NumberBlockstun], c.numbers[roster.NumberPushback]
	if way != nil {
		p.endCombo()
		chip, frames = chip*way.ChipPercent/100, scaledFrames(frames, way.BlockstunPercent)
		pushback = between(int64(pushback*way.PushbackPercent/100), -roster.MaxDistance, roster.MaxDistance)
	}
	p.happened |= roster.Blocks
	p.loseHealth(p.damage(c.numbers[roster.NumberDamage], c.shortcut, chip))
	p.addMeter(c.effect.Gain / 4)
	p.forceAction(Blockstun, frames)
	p.pushBack(c, pushback)
	p.Crouched = isDown(p.Pad.Runs[0].Direction) && !p.Airborne()
}

func (p *player) takeHit(c *contact, counter bool) {
	rules := &p.rules.Combat
	effect := c.effect
	percent := max(p.scaling(), effect.MinPercent)
	stun := c.numbers[roster.NumberHitstun]
	if counter {
		percent = percent * rules.CounterPercent / 100
		stun += rules.CounterStun
	}
	p.extendCombo(p.damage(c.numbers[roster.NumberDamage], c.shortcut, percent))
	p.addMeter(effect.Gain / 2)

	switch move := p.move(); {
	case p.reactTo(c, counter):
	case effect.Launch != roster.Vec{}:
		p.launch(Launched, c.push, effect.Launch)
	case p.Action == Launched || p.Action == KnockedDown || p.Combo >= rules.ComboLimit || p.Airborne() && effect.Juggle > 0:
		p.launch(Launched, c.push, rules.AirHit)
	case p.Airborne():
		p.launch(Flipping, c.push, rules.AirHit)
	default:
		crouched := p.Crouched || move != nil && move.Posture == roster.Crouching
		p.forceAction(Hitstun, stun)
		p.pushBack(c, c.numbers[roster.NumberPushback])
		p.Crouched = crouched
	}
}

// reactTo begins the first of the effect's reactions that suits, and reports whether one did.
func (p *player) reactTo(c *contact, counter bool) bool {
	effect := c.effect
	reacts := counter && p.react(effect.CounterReaction, c.push, effect.Launch) ||
		p.Airborne() && p.react(effect.AirReaction, c.push, effect.Launch) ||
		p.react(effect.Reaction, c.push, effect.Launch)
	if reacts && p.Action != Launched {
		p.pushBack(c, c.numbers[roster.NumberPushback])
	}
	return reacts
}

func (p *player) pushBack(c *contact, distance int32) {
	p.Facing = p.Toward
	p.Velocity = roster.Vec{}
	p.Slide = along(c.push, fixed.FromInt(int(distance)))
	p.Recoils = c.attack == roster.GroundStrikes && !c.byEntity
}

// launch sends the fighter flying the way of push.
func (p *player) launch(action Action, push int8, velocity roster.Vec) {
	p.forceAction(action, 0)
	p.Juggle++
	p.Velocity = directed(push, velocity)
	p.Slide = 0
	p.Facing = sideOf(-p.Velocity.X, -push)
}

func (p *player) knockOut(push int8) { p.launch(Launched, push, p.rules.Combat.KO) }
