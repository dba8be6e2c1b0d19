package fight

import "github.com/backstep/backstep/game/roster"

// player joins one side's state to its data for the length of a step.
type player struct {
	*Fighter
	data  *roster.Fighter
	rules *roster.System
	state *State
	side  uint8
	// frozen is set if the fighter spends this step in hitstop.
	frozen bool
}

// bothPlayers is both players. Each stage of the step either treats a player without looking at the other, or
// reads both before it changes either, so that neither side gains from being handled first.
type bothPlayers struct {
	*State
	match   *roster.Match
	players [2]player
}

// Step advances the match by one frame, under the rules version m.Rules(). Inputs are side 1's,
// then side 2's.
func (s *State) Step(m *roster.Match, inputs [2]Input) {
	b := bothPlayers{State: s, match: m}
	for i := range b.players {
		b.players[i] = player{Fighter: &s.Fighters[i], data: m.Fighters[i], rules: m.System, state: s, side: uint8(i + 1)}
	}
	one, two := &b.players[0], &b.players[1]
	s.Frame++
	s.EventCount, s.EventList = 0, [maxEvents]Event{}

	one.readInput(inputs[0])
	two.readInput(inputs[1])
	if b.paused() {
		return
	}
	one.act()
	two.act()
	b.move()
	b.separate()
	b.carry()
	if s.Phase == Fighting {
		b.clashProjectiles()
		b.applyContacts([2]contacts{one.findContacts(two), two.findContacts(one)})
	}
	one.ageBuffer()
	two.ageBuffer()
	b.updateRound()
}

// paused spends the frame on a super's freeze or on the slow motion of a knockout, if one is due.
func (b *bothPlayers) paused() bool {
	b.PhaseFrame++
	if b.Freeze > 0 {
		b.Freeze--
		if b.Freeze == 0 {
			b.Fighters[0].Flashing, b.Fighters[1].Flashing = false, false
		}
		return true
	}
	return b.Phase == RoundOver && b.Ending != TimeOut && b.PhaseFrame < b.match.System.Round.SlowKO && b.PhaseFrame%2 == 1
}
