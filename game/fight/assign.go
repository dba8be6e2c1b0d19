package fight

import (
	"math/bits"

	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// target is something of a fighter's that a script can assign: a variable's index, or one of these.
type target int

const (
	targetHealth target = roster.MaxVariables + iota
	targetMeter
	targetStun
	targetPushback
	targetCount
)

func targetOf(ref expr.Ref) target {
	if ref.Value == expr.Variable {
		return target(ref.Arg)
	}
	return targetHealth + target(ref.Value-expr.Health)
}

// changes are assignments that wait for the end of a stage.
type changes struct {
	// waiting has a bit for each target that changes, and replaces for those whose value is not to be added.
	waiting, replaces uint64
	values            [targetCount]int32
}

func (c *changes) note(t target, value int32, add bool) {
	c.waiting |= 1 << t
	if add {
		value = expr.Saturate(int64(c.values[t]) + int64(value))
	} else {
		c.replaces |= 1 << t
	}
	c.values[t] = value
}

func (b *bothPlayers) deliverChanges() {
	for i := range b.players {
		c := &b.players[i].opponent.changes
		if c.waiting == 0 {
			continue
		}
		for left := c.waiting; left != 0; left &= left - 1 {
			t := target(bits.TrailingZeros64(left))
			b.players[1-i].assign(t, c.values[t], c.replaces&(1<<t) == 0)
		}
		*c = changes{}
	}
}

// run makes a script's assignments. It may be nil.
func (a actor) run(script *expr.Script) {
	if script == nil {
		return
	}
	for i := range script.Assignments {
		assignment := &script.Assignments[i]
		switch to, value := assignment.Target, a.eval(assignment.Value); {
		case to.Value == expr.Local:
			a.assignLocal(to, value, assignment.Add)
		case to.Subject == expr.Opponent:
			a.owner.opponent.changes.note(targetOf(to), value, assignment.Add)
		default:
			a.owner.assign(targetOf(to), value, assignment.Add)
		}
	}
}

func (a actor) assignLocal(to expr.Ref, value int32, add bool) {
	slot := int(a.slot)
	if to.Subject == expr.Named {
		slot = a.owner.oldest(roster.EntityID(to.Entity))
	}
	if slot >= 0 {
		variable := &a.owner.entities()[slot].Variables[to.Arg]
		*variable = expr.Saturate(int64(value) + int64(expr.Bool(add)**variable))
	}
}

// assign keeps the new value within the target's bounds.
func (p *player) assign(t target, value int32, add bool) {
	after := func(old int32) int64 { return int64(value) + int64(expr.Bool(add)*old) }
	switch t {
	case targetHealth:
		// The round has been judged by it.
		if p.state.Phase < RoundOver {
			p.Health = between(after(p.Health), p.leastHealth, p.data.Health)
		}
	case targetMeter:
		p.Meter = between(after(p.Meter), 0, p.rules.Combat.MaxMeter)
	case targetStun:
		if p.stunned() {
			p.Duration = max(p.Frame+between(after(p.stunLeft()), 0, roster.MaxFrames), 1)
		}
	case targetPushback:
		distance := between(after(p.pushbackLeft()), -roster.MaxDistance, roster.MaxDistance)
		p.Slide = along(-p.Toward, fixed.Num(distance)*fixed.One)
	default:
		p.setVariable(int(t), after(p.Variables[t]))
	}
}

func (p *player) setVariable(index int, value int64) {
	variable := &p.data.Variables[index]
	p.Variables[index] = between(value, variable.Min, variable.Max)
}

func between(n int64, low, high int32) int32 { return int32(min(max(n, int64(low)), int64(high))) }

// stunned reports whether the fighter is in a stun that runs out.
func (f *Fighter) stunned() bool {
	return f.Duration > 0 && (f.Action == Blockstun || f.Action == Hitstun || f.Action == Launched || f.Action == KnockedDown)
}

func (f *Fighter) stunLeft() int32 { return expr.Bool(f.stunned()) * max(f.Duration-f.Frame, 0) }

func (f *Fighter) pushbackLeft() int32 { return centimetres(along(-f.Toward, f.Slide)) }
