package loopsearch

import (
	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// startingPositions has the fighters near and far, with the defender in each stance. Pressure begins only in the corner.
func startingPositions(m *roster.Match, g goal) (starts []*position) {
	corners, stances := []bool{true, false}, []stance{standing, crouching}
	if g == pressureGoal {
		corners, stances = []bool{true}, []stance{standing, blocking}
	}
	for _, corner := range corners {
		for _, how := range stances {
			for _, gap := range []fixed.Num{0, 50 * fixed.One, 150 * fixed.One} {
				starts = append(starts, &position{link: &link{corner: corner}, state: startingState(m, corner, gap), stance: how})
			}
		}
	}
	return starts
}

// startingState gives the attacker, on the left, all of the meter and of every variable that a move costs.
func startingState(m *roster.Match, corner bool, gap fixed.Num) fight.State {
	s := fight.New(m)
	for s.Phase == fight.Intro {
		s.Step(m, [2]fight.Input{})
	}
	combo.Place(&s, m, combo.Touching(&s, m)+gap, corner)
	one, data := &s.Fighters[0], m.Fighters[0]
	one.Meter = m.System.Combat.MaxMeter
	for i := range data.Moves {
		for _, cost := range data.Moves[i].Costs {
			one.Variables[cost.Variable] = data.Variables[cost.Variable].Max
		}
	}
	return s
}

// positionKind is what the search tells positions apart by. It is coarse, so that each kind gets many tries.
type positionKind struct {
	move                        roster.MoveID
	action                      fight.Action
	reaction                    roster.ReactionID
	distance, height, ownHeight int
	juggle, meter, spendable    int32
	spawned, reactionsUsed      int
	crouched, nearWall          bool
}

func kindOf(m *roster.Match, p *position) positionKind {
	const distanceStep, heightStep, wallRange, meterSteps = 25, 70, 100 * fixed.One, 2
	one, two := &p.state.Fighters[0], &p.state.Fighters[1]
	kind := positionKind{
		move: one.Move, action: two.Action, reaction: two.Reaction, juggle: two.Juggle, crouched: two.Crouched,
		distance: (two.Position.X - one.Position.X).Abs().Int() / distanceStep,
		height:   two.Position.Y.Int() / heightStep, ownHeight: one.Position.Y.Int() / heightStep,
		meter:    meterSteps * one.Meter / (m.System.Combat.MaxMeter + 1),
		nearWall: m.Stage.Width/2-two.Position.X.Abs() < m.System.Arena.Margin+wallRange,
	}
	for i := range m.Fighters[0].Moves {
		if move := &m.Fighters[0].Moves[i]; len(move.Costs) > 0 && one.Affords(move) {
			kind.spendable++
		}
	}
	for i := range p.state.Entities[0] {
		kind.spawned += int(min(p.state.Entities[0][i].Kind, 1))
	}
	for _, uses := range two.ReactionUses {
		kind.reactionsUsed += int(min(uses, 1))
	}
	return kind
}
