package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// applyContacts does what each side found. What happens to attackers comes first for both, so that in a trade
// both end up in hitstun.
func (b *bothPlayers) applyContacts(found [2]contacts) {
	if found[0].count+found[1].count == 0 {
		b.applyThrows(found[0].throws, found[1].throws)
		return
	}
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

// connect is the attacker's side of the contacts.
func (p *player) connect(found *contacts) {
	landed := found.response == normalHit || found.response == counterHit
	kind := [...]EventKind{EventHit, EventCounterHit, EventBlock, EventAbsorb, EventAbsorb}[found.response]
	for _, c := range found.all() {
		p.emit(Event{Kind: kind, Strength: c.effect.Strength, Facing: c.push, Move: c.move}, c.at)
		if landed {
			p.HitsLanded++
			p.addMeter(c.effect.Gain)
		} else {
			p.addMeter(c.effect.Gain / 2)
		}
		if c.hit == nil {
			p.Projectiles[c.slot].useHit(c.effect.Hitstop)
			continue
		}
		p.Spent |= c.hit.Bit
		p.Hitstop = max(p.Hitstop, c.effect.Hitstop)
		next := c.hit.OnBlock
		p.Outcome = roster.Blocked
		if landed {
			p.Outcome = roster.Landed
			next = c.hit.OnHit
		}
		if next != roster.NoMove {
			p.branch(next)
			p.Frame = 0
		}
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
			p.block(c)
		case absorbed:
			p.Absorbed++
			p.Health = max(p.Health-p.damage(c.effect.Damage, c.shortcut, 100), 0)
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
	p.Combo++
	p.ComboDamage += min(damage, p.Health)
	p.Health = max(p.Health-damage, 0)
}

func (p *player) block(c *contact) {
	p.Health = max(p.Health-p.damage(c.effect.Damage, c.shortcut, c.effect.ChipPercent), 0)
	p.addMeter(c.effect.Gain / 4)
	p.stun(Blockstun, c.effect.Blockstun, c)
	p.Crouched = isDown(p.Pad.Runs[0].Direction)
}

func (p *player) takeHit(c *contact, counter bool) {
	rules := &p.rules.Combat
	effect := c.effect
	percent := max(p.scaling(), effect.MinPercent)
	stun := effect.Hitstun
	if counter {
		percent = percent * rules.CounterPercent / 100
		stun += rules.CounterStun
	}
	p.extendCombo(p.damage(effect.Damage, c.shortcut, percent))
	p.addMeter(effect.Gain / 2)

	switch move := p.move(); {
	case effect.Launch != roster.Vec{}:
		p.launch(Launched, c.push, effect.Launch)
	case p.Action == Launched || p.Combo >= rules.ComboLimit || p.Airborne() && effect.Juggle > 0:
		p.launch(Launched, c.push, rules.AirHit)
	case p.Airborne():
		p.launch(Flipping, c.push, rules.AirHit)
	default:
		crouched := p.Crouched || move != nil && move.Posture == roster.Crouching
		p.stun(Hitstun, stun, c)
		p.Crouched = crouched
	}
}

func (p *player) stun(action Action, frames int32, c *contact) {
	p.forceAction(action, frames)
	p.Facing = p.Toward
	p.Velocity = roster.Vec{}
	p.Slide = along(c.push, fixed.FromInt(int(c.effect.Pushback)))
	p.Recoils = c.attack == roster.GroundStrikes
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
