package fight

import (
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/game/roster"
)

// Allows reports whether side 1 or 2 could start a command's move on the present frame, with the
// fighter or with one of their entities.
func (s *State) Allows(m *roster.Match, side int, c *roster.Command) bool {
	b := s.withData(m)
	b.nextStage()
	p := &b.players[side-1]
	for slot := range p.slotCount {
		if a := p.entityIn(slot); a.entity.Kind != 0 && a.obeys(c) {
			return true
		}
	}
	return p.allows(c)
}

// Allows reports whether the fighter could start a command's move on the present frame, either
// freely or as a cancel. It takes every condition in the data to hold; State.Allows tests them.
func (f *Fighter) Allows(data *roster.Fighter, rules *roster.System, c *roster.Command) bool {
	return f.canStart(data, rules, c, func(*expr.Expr) bool { return true })
}

func (p *player) allows(c *roster.Command) bool {
	return p.canStart(p.data, p.rules, c, p.self().holds) && p.self().holds(p.data.Moves[c.Move].If)
}

func (f *Fighter) canStart(data *roster.Fighter, rules *roster.System, c *roster.Command, holds func(*expr.Expr) bool) bool {
	move := &data.Moves[c.Move]
	if move.Entity != 0 || c.Air != f.Airborne() || !f.Affords(move) {
		return false
	}
	switch {
	case !move.FollowUp && f.in(move.From):
		return true
	case f.Action == Perform:
		return cancels(placementOf(f, nil), data, c.Move, holds) || move.StartsFreely() && f.completesChord(data, rules, c)
	case f.Action == Prejump:
		// Motions that end upward would otherwise always come out as jumps.
		return move.StartsFreely() && (move.Kind == roster.Special || move.Kind == roster.Super)
	}
	return !move.FollowUp && move.From == 0 && f.Free()
}

// Affords reports whether the fighter has the meter, variables, stance and uses left that a move needs.
func (f *Fighter) Affords(move *roster.Move) bool {
	for _, cost := range move.Costs {
		if f.Variables[cost.Variable] < cost.Needs {
			return false
		}
	}
	return f.Meter >= move.Cost && move.Stances&(1<<f.Stance) != 0 &&
		(move.AirUses == 0 || f.AirUses < move.AirUses) &&
		(move.ProjectileLimit == 0 || f.projectilesInFlight() < move.ProjectileLimit)
}

func cancels(now placement, data *roster.Fighter, into roster.MoveID, holds func(*expr.Expr) bool) bool {
	cancels := data.Moves[now.move].Cancels
	for i := range cancels {
		if c := &cancels[i]; c.On.Has(now.frame) && c.When&now.outcome != 0 && c.Into.Has(int(into)) && holds(c.If) {
			return true
		}
	}
	return false
}

// completesChord reports whether the current move is only the first half of two buttons that
// were meant together. Fingers rarely land on the very same frame.
func (f *Fighter) completesChord(data *roster.Fighter, rules *roster.System, c *roster.Command) bool {
	begun, meant := &data.Moves[f.Move], &data.Moves[c.Move]
	return f.Presses > 0 && c.Presses() > int(f.Presses) && f.Frame <= rules.Input.Chord+1 &&
		f.Outcome == roster.Whiffed && begun.Cost == 0 && len(begun.Costs) == 0 && meant.Kind >= begun.Kind
}
