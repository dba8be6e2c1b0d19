package fight

import (
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// read gives the value of a name in one of the actor's expressions. No value tells left from right or
// side 1 from side 2, so no data can favour either. Reading changes nothing.
func (a actor) read(ref expr.Ref) int32 {
	p := a.owner
	f, data, entity, harm := p.Fighter, p.data, a.entity, &p.harm
	switch ref.Subject {
	case expr.Opponent:
		f, data, entity, harm = &p.opponent.Fighter, p.opponent.data, nil, &p.opponent.harm
	case expr.Owner:
		entity = nil
	case expr.Named:
		slot := p.oldest(roster.EntityID(ref.Entity))
		if slot < 0 {
			return 0
		}
		entity = &p.entities()[slot]
	}
	switch value := ref.Value; {
	case value == expr.Variable:
		return f.Variables[ref.Arg]
	case value < expr.StickX:
		return a.readPlacement(ref, placementOf(f, entity), data)
	case value == expr.Age:
		return entity.Age
	case value == expr.Local:
		return entity.Variables[ref.Arg]
	case value == expr.StickX || expr.Held <= value && value <= expr.StickY:
		return a.readController(ref, f, placementOf(f, entity).facing)
	case value >= expr.Count:
		return a.readMatch(ref)
	}
	return readFighter(ref, f, data, harm)
}

func centimetres(n fixed.Num) int32 { return int32(n / fixed.One) }

func (a actor) readPlacement(ref expr.Ref, of placement, data *roster.Fighter) int32 {
	switch ref.Value {
	case expr.X:
		return centimetres(along(a.facing(), of.position.X))
	case expr.Y:
		return centimetres(of.position.Y)
	case expr.Distance:
		if ref.Subject == expr.Self {
			of.position = a.owner.opponent.Position
		}
		return centimetres((of.position.X - a.position().X).Abs())
	case expr.SpeedX:
		return centimetres(along(a.facing(), of.velocity.X))
	case expr.SpeedY:
		return centimetres(of.velocity.Y)
	case expr.WallAhead:
		return centimetres(a.owner.wall() - along(of.facing, of.position.X))
	case expr.WallBehind:
		return centimetres(a.owner.wall() + along(of.facing, of.position.X))
	case expr.Airborne:
		return expr.Bool(of.position.Y > 0 || of.velocity.Y > 0)
	case expr.Frame:
		return of.frame
	case expr.Hitstop:
		return of.hitstop
	case expr.Hit:
		return expr.Bool(of.outcome == roster.Landed)
	case expr.Blocked:
		return expr.Bool(of.outcome == roster.Blocked)
	case expr.DoingMove:
		return expr.Bool(of.move == roster.MoveID(ref.Arg))
	case expr.DoingKind:
		return expr.Bool(of.move != roster.NoMove && data.Moves[of.move].Kind == roster.Kind(ref.Arg))
	}
	return expr.Bool(of.move != roster.NoMove && data.Moves[of.move].Tags&(1<<ref.Arg) != 0)
}

func readFighter(ref expr.Ref, f *Fighter, data *roster.Fighter, harm *harm) int32 {
	switch ref.Value {
	case expr.Health:
		return f.Health
	case expr.Meter:
		return f.Meter
	case expr.Stun:
		return f.stunLeft()
	case expr.Pushback:
		return f.pushbackLeft()
	case expr.MaxHealth:
		return data.Health
	case expr.Combo:
		return f.Combo
	case expr.ComboDamage:
		return f.ComboDamage
	case expr.Juggle:
		return f.Juggle
	case expr.Wins:
		return int32(f.Wins)
	case expr.Crouching:
		move := f.Performing(data)
		return expr.Bool(f.Crouched || move != nil && move.Posture == roster.Crouching)
	case expr.AirUses:
		return f.AirUses
	case expr.Incoming:
		return harm.incoming
	case expr.Lost:
		return max(harm.healthBefore-f.Health, 0)
	case expr.Is:
		return expr.Bool(f.in(roster.States(ref.Arg)))
	}
	return expr.Bool(uint64(f.Stance) == ref.Arg)
}

// readController sees an idle controller between rounds, as the fighters do.
func (a actor) readController(ref expr.Ref, f *Fighter, facing int8) int32 {
	if a.owner.state.Phase != Fighting {
		return longAgo * expr.Bool(ref.Value == expr.SincePress || ref.Value == expr.SinceTap)
	}
	pad := &f.Pad
	down := expr.Bool(pad.Runs[0].Buttons>>ref.Arg&1 != 0)
	switch ref.Value {
	case expr.Held:
		return down * int32(pad.Held[ref.Arg])
	case expr.Pressed:
		return expr.Bool(*pad.age(int(ref.Arg)) == 0)
	case expr.Released:
		return (1 - down) * int32(pad.Held[ref.Arg])
	case expr.SincePress:
		return int32(*pad.age(int(ref.Arg)))
	case expr.Holding:
		return min(pad.charge(0, roster.Direction(ref.Arg), f.Toward), longAgo)
	case expr.SinceTap:
		return pad.sinceTap(roster.Direction(ref.Arg), f.Toward)
	case expr.StickX:
		return int32(horizontal(pad.Runs[0].seenBy(facing)))
	}
	return expr.Bool(isUp(pad.Runs[0].Direction)) - expr.Bool(isDown(pad.Runs[0].Direction))
}

func (a actor) readMatch(ref expr.Ref) int32 {
	s := a.owner.state
	switch ref.Value {
	case expr.Count:
		return a.owner.count(roster.EntityID(ref.Arg + 1))
	case expr.Time:
		return s.PhaseFrame
	case expr.TimeLeft:
		return int32(s.Seconds())
	case expr.Round:
		return int32(s.Round)
	}
	// A generator in the state would depend on who draws first, so this mixes what both sides would see alike.
	seed := ref.Arg
	for _, n := range [...]int32{s.Frame, int32(a.slot), a.owner.Health, int32(a.position().X.Abs())} {
		random := fixed.NewRand(seed ^ uint64(uint32(n)))
		seed = random.Uint64()
	}
	return int32(seed >> 33)
}

// percent is what the fighter's modifiers make of a stat now.
func (p *player) percent(stat roster.Stat) int32 {
	percent := int32(100)
	for i := range p.data.Modifiers {
		if modifier := &p.data.Modifiers[i]; modifier.Stat == stat && p.self().holds(modifier.If) {
			factor := min(max(p.self().eval(modifier.Percent), 0), roster.MaxPercent)
			percent = min(percent*factor/100, roster.MaxPercent)
		}
	}
	return percent
}
