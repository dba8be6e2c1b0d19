package fight

import "github.com/backstep/backstep/game/roster"

// player joins one side's state to its data for the length of a step.
type player struct {
	*Fighter
	data  *roster.Fighter
	rules *roster.System
	stage *roster.Stage
	state *State
	side  uint8
	// frozen is set if the fighter spends this step in hitstop.
	frozen bool
	// leastHealth is 1 in a step without knockouts, and spared the damage that has been left undone for that.
	leastHealth, spared int32

	// version is that of the rules. The fields below matter from version 2.
	version    int
	eventCount int
	happened   roster.Triggers
	harm       harm
	slots      [roster.MaxEntities]slotNotes
	// slotCount is one more than the last slot that may hold an entity, so that a step need not look at all of them.
	slotCount int
	opponent  opponent
}

// harm is what a step has brought on a fighter.
type harm struct {
	// incoming is the damage of the attacks that touch them, before any scaling.
	incoming     int32
	healthBefore int32
}

// opponent is the other side as expressions see it: as it was before the present stage of the step.
type opponent struct {
	Fighter
	data *roster.Fighter
	harm harm
	// changes are made to the real one when the stage ends.
	changes changes
}

// bothPlayers is both players. Each stage of the step either treats a player without looking at the other, or
// reads both before it changes either, so that neither side gains from being handled first.
type bothPlayers struct {
	*State
	match   *roster.Match
	players [2]player
}

// withData returns the state joined to its data.
func (s *State) withData(m *roster.Match) (b bothPlayers) {
	b.State, b.match = s, m
	version := m.Rules()
	for i := range b.players {
		b.players[i].Fighter, b.players[i].state = &s.Fighters[i], s
		b.players[i].data, b.players[i].opponent.data = m.Fighters[i], m.Fighters[1-i]
		b.players[i].rules, b.players[i].stage = m.System, m.Stage
		b.players[i].side, b.players[i].version = uint8(i+1), version
		b.players[i].harm.healthBefore = s.Fighters[i].Health
		for slot := 0; len(m.Fighters[i].Entities) > 0 && slot < roster.MaxEntities; slot++ {
			if s.Entities[i][slot].Kind != 0 {
				b.players[i].slotCount = slot + 1
			}
		}
	}
	return b
}

// Step advances the match by one frame, under the rules version m.Rules(). Inputs are side 1's,
// then side 2's.
func (s *State) Step(m *roster.Match, inputs [2]Input) {
	b := s.withData(m)
	b.step(inputs)
}

// StepWithoutKnockouts is Step for practice and measuring: nothing takes a fighter's last point of health. It
// returns the damage that each side was spared by that.
func (s *State) StepWithoutKnockouts(m *roster.Match, inputs [2]Input) (spared [2]int32) {
	b := s.withData(m)
	b.players[0].leastHealth, b.players[1].leastHealth = 1, 1
	b.step(inputs)
	return [2]int32{b.players[0].spared, b.players[1].spared}
}

func (b *bothPlayers) step(inputs [2]Input) {
	one, two := &b.players[0], &b.players[1]
	b.Frame++
	b.EventCount, b.EventList = 0, [maxEvents]Event{}

	one.readInput(inputs[0])
	two.readInput(inputs[1])
	if b.paused() {
		return
	}
	b.nextStage()
	one.act()
	two.act()
	b.nextStage()
	b.move()
	b.bounceOffWalls()
	b.separate()
	b.carry()
	b.nextStage()
	if b.Phase == Fighting {
		b.clashProjectiles()
		b.resolveContacts()
		b.runRules()
	}
	one.ageBuffer()
	two.ageBuffer()
	b.updateRound()
}

// nextStage makes the changes that each side's scripts asked of the other, and then shows each the other anew.
func (b *bothPlayers) nextStage() {
	if b.players[0].version < 2 {
		return
	}
	b.deliverChanges()
	for i := range b.players {
		seen := &b.players[i].opponent
		seen.Fighter, seen.harm = b.Fighters[1-i], b.players[1-i].harm
	}
}

// paused spends the frame on a super's freeze or on the slow motion of a knockout, if one is due.
func (b *bothPlayers) paused() bool {
	b.PhaseFrame++
	if b.Freeze > 0 {
		b.Freeze--
		// A rule can start one freeze after another, so an overlong round's clock runs through them.
		if b.players[0].version >= 2 && b.PhaseFrame > 2*b.match.System.Round.Seconds*FramesPerSecond {
			b.Timer = max(b.Timer-1, 1)
		}
		if b.Freeze == 0 {
			b.Fighters[0].Flashing, b.Fighters[1].Flashing = false, false
		}
		return true
	}
	return b.Phase == RoundOver && b.Ending != TimeOut && b.PhaseFrame < b.match.System.Round.SlowKO && b.PhaseFrame%2 == 1
}
