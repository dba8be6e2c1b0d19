package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// throwConnects reports whether a throw takes hold of the victim on this frame.
func (p *player) throwConnects(throw *roster.Throw, victim *player) bool {
	switch {
	case !throw.On.Has(p.Frame), victim.ThrowImmunity > 0, victim.Airborne() != throw.Air, !p.self().holds(throw.If):
		return false
	case victim.Action == Perform:
		if victim.self().defence(victim.move().Invincible, roster.Throws) != nil {
			return false
		}
	case victim.Reaction != 0:
		if !victim.reaction().Throwable {
			return false
		}
	case !victim.Free() && victim.Action != Land:
		return false
	}
	return p.Place(throw.Box).Overlaps(victim.Place(victim.Body(victim.data).Push))
}

// applyThrows starts a throw. It is not called on a frame with a strike, which always wins.
func (b *bothPlayers) applyThrows(byOne, byTwo bool) {
	one, two := &b.players[0], &b.players[1]
	switch {
	case byOne && byTwo:
		b.tech()
	case byOne:
		b.startThrow(one, two)
	case byTwo:
		b.startThrow(two, one)
	}
}

func techable(move *roster.Move) bool { return move.Throw != nil && move.Throw.Techable }

func (b *bothPlayers) startThrow(thrower, victim *player) {
	move, busy := thrower.move(), victim.move()
	if move.Throw.Techable && busy != nil && techable(busy) && victim.Frame <= busy.Throw.On.Last {
		b.tech()
		return
	}
	// A move that has barely begun may be the first button of the tech. Any other is punished.
	canTech := move.Throw.Techable && victim.Reaction == 0 && (busy == nil || victim.Frame <= thrower.rules.Input.Chord)

	thrower.Action = Throwing
	thrower.Frame = 0
	thrower.Duration = move.Throw.Hold + move.Throw.Recovery
	thrower.Outcome = roster.Landed
	thrower.Velocity.X = 0
	thrower.Slide = 0
	victim.forceAction(Held, 0)
	victim.CanTech = canTech
	victim.Facing = -thrower.Facing
	victim.Velocity, victim.Slide, victim.Hitstop = roster.Vec{}, 0, 0
	thrower.emit(Event{Kind: EventThrow}, victim.Position)
}

// tech breaks a throw and pushes both fighters apart.
func (b *bothPlayers) tech() {
	rules := &b.match.System.Throw
	for i := range b.players {
		p := &b.players[i]
		p.forceAction(Teching, rules.TechRecovery)
		p.Velocity = roster.Vec{}
		p.Hitstop = 0
		p.Facing = p.Toward
		p.Slide = along(-p.Toward, rules.TechPushback)
		p.Recoils = true
		p.clearBuffer()
		p.emitAtFeet(EventTech)
	}
}

// carry plays a frame of a throw, if one is under way.
func (b *bothPlayers) carry() {
	thrower, victim := &b.players[0], &b.players[1]
	if thrower.Action == Held {
		thrower, victim = victim, thrower
	}
	if victim.Action != Held {
		return
	}
	wantsTech := func(c *roster.Command) bool { return techable(&victim.data.Moves[c.Move]) }
	if victim.CanTech && victim.Frame <= b.match.System.Throw.TechWindow && victim.buffered(wantsTech) != nil {
		b.tech()
		return
	}
	throw := thrower.data.Moves[thrower.Move].Throw
	place := offset(thrower.Position, thrower.Facing, pathAt(throw, thrower.Frame))
	if ease := easeFrames - thrower.Frame; ease > 0 {
		place.X += (victim.Position.X - place.X) / fixed.Num(ease+1) * fixed.Num(ease)
		place.Y += (victim.Position.Y - place.Y) / fixed.Num(ease+1) * fixed.Num(ease)
	}
	victim.Position = roster.Vec{X: b.confine(place.X), Y: min(max(place.Y, 0), b.match.System.Arena.Ceiling)}
	// A wall in the victim's way moves the thrower instead, who would otherwise take the corner.
	thrower.Position.X = b.confine(thrower.Position.X + victim.Position.X - place.X)
	if thrower.Frame >= throw.Hold {
		thrower.slam(throw, victim)
	}
}

// easeFrames is how long a caught fighter takes to get from where they were onto the path.
const easeFrames = 4

// pathAt returns the victim's place on a frame of the hold, between two of the path's points.
func pathAt(throw *roster.Throw, frame int32) roster.Vec {
	last := int32(len(throw.Path) - 1)
	if frame >= throw.Hold || last == 0 {
		return throw.Path[last]
	}
	leg := frame * last / throw.Hold
	part := fixed.Ratio(frame*last%throw.Hold, throw.Hold)
	from, to := throw.Path[leg], throw.Path[leg+1]
	return roster.Vec{X: from.X + (to.X - from.X).Mul(part), Y: from.Y + (to.Y - from.Y).Mul(part)}
}

func (p *player) slam(throw *roster.Throw, victim *player) {
	p.HitsLanded++
	p.addMeter(throw.Gain)
	victim.addMeter(throw.Gain / 2)
	damage := throw.Damage
	if throw.ComputedDamage != nil {
		damage = min(max(p.self().eval(throw.ComputedDamage), 0), roster.MaxPoints)
	}
	victim.harm.incoming = p.modified(damage, victim)
	victim.extendCombo(p.damage(victim.harm.incoming, p.Shortcut, victim.scaling()))
	if !victim.react(throw.Reaction, p.Facing, throw.Launch) {
		victim.launch(Launched, p.Facing, throw.Launch)
		// Nothing follows a plain throw.
		victim.Juggle = p.rules.Combat.JuggleLimit + 1
	}
	p.happened |= roster.Hits
	p.self().run(throw.DoOnHit)
	p.emit(Event{Kind: EventSlam, Strength: roster.StrengthHeavy}, victim.Position)
}

// dropIfThrowInterrupted drops a held fighter whose thrower has been interrupted.
func (p *player) dropIfThrowInterrupted(thrower *player) {
	if p.Action == Held && thrower.Action != Throwing {
		p.forceAction(Flipping, 0)
	}
}
