package training

import (
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

// refillFrames is how long after a fighter is free again their health and meter come back.
const refillFrames = 40

// extraState is what a simulation keeps beside the fight's state, and rolls back with it.
type extraState struct {
	Stats  Stats
	Random fixed.Rand
	// Idle is the frames for which each side has been free, and GuardFrames those for which the dummy still
	// blocks after being hit.
	Idle        [2]int32
	GuardFrames int32
	// Blocks and Techs are the dummy's random choices for the present exchange.
	Blocks, Techs bool
	// HitInAir is set from a hit in the air until the dummy has recovered from landing.
	HitInAir bool
}

// simulation is a duel under the rules of training, as a rollback.Game.
type simulation struct {
	*duel.Duel
	extra extraState
	// extraGame saves and loads extra, after the fightBytes that the duel takes.
	extraGame  rollback.Game
	fightBytes int

	rules  Rules
	dummy  int
	tick   rollback.Tick
	inputs [2]rollback.Input
}

func newSimulation(d *duel.Duel) (m *simulation, err error) {
	m = &simulation{Duel: d, fightBytes: len(d.Game.Save(nil))}
	m.extraGame, err = rollback.Flat(&m.extra, func(*extraState, *rollback.Tick) {})
	return m, err
}

// Observe returns a game that steps the duel by its usual rules, and the stats that it keeps.
func Observe(d *duel.Duel) (rollback.Game, *Stats, error) {
	m, err := newSimulation(d)
	return m, &m.extra.Stats, err
}

func (m *simulation) Save(buffer []byte) []byte { return m.extraGame.Save(m.Game.Save(buffer)) }

func (m *simulation) Load(snapshot []byte) {
	m.Game.Load(snapshot[:m.fightBytes])
	m.extraGame.Load(snapshot[m.fightBytes:])
}

func (m *simulation) Step(tick *rollback.Tick) {
	inputs := [2]fight.Input{fight.Input(tick.Inputs[0]), fight.Input(tick.Inputs[1])}
	fighters := &m.State.Fighters
	endless := m.rules.Endless && m.State.Phase == fight.Fighting
	timer := m.State.Timer
	m.NoKnockouts = endless
	if endless {
		m.State.Timer++
	}
	buffered := m.bufferReaction()
	inputs[m.dummy] = m.guard(inputs)
	before := m.State

	// The duel gets a copy of the tick, so that the end of its match does not end the session.
	m.tick = *tick
	m.inputs = [2]rollback.Input{rollback.Input(inputs[0]), rollback.Input(inputs[1])}
	m.tick.Inputs = m.inputs[:]
	m.Game.Step(&m.tick)

	if buffered {
		fighters[m.dummy].Buffer, fighters[m.dummy].BufferAge = roster.Set{}, 0
	}
	m.extra.Stats.record(m.Duel, &before, inputs)
	if endless {
		m.State.Timer = timer
	}
	m.refill()
	m.updateDummy()
}

// forecast steps a copy of a duel's state as the duel would.
func forecast(d *duel.Duel, s *fight.State, inputs [2]fight.Input) {
	if d.NoKnockouts {
		s.StepWithoutKnockouts(d.Data, inputs)
	} else {
		s.Step(d.Data, inputs)
	}
}

func (m *simulation) refill() {
	for side := range m.State.Fighters {
		f := &m.State.Fighters[side]
		idle := &m.extra.Idle[side]
		*idle = min(*idle+1, refillFrames)
		if !f.Free() {
			*idle = 0
		}
		if *idle == refillFrames && m.rules.Endless && m.State.Phase == fight.Fighting {
			f.Health = m.Data.Fighters[side].Health
		}
		if *idle == refillFrames && m.rules.FullGauges {
			refillGauges(f, m.Data.Fighters[side])
		}
		if f.Free() && m.rules.FullMeter {
			f.Meter = m.Data.System.Combat.MaxMeter
		}
	}
}

// refillGauges leaves the others alone, since a full one may be poison, and timers must run down.
func refillGauges(f *fight.Fighter, data *roster.Fighter) {
	refill := func(index int) {
		if variable := &data.Variables[index]; variable.Gauge != roster.NoGauge && variable.Gauge != roster.GaugeTimer {
			f.Variables[index] = variable.Max
		}
	}
	for i := range data.Variables {
		if data.Variables[i].Start == data.Variables[i].Max {
			refill(i)
		}
	}
	for i := range data.Moves {
		for _, cost := range data.Moves[i].Costs {
			refill(cost.Variable)
		}
	}
}
