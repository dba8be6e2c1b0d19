package dojo

import (
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	// spareHealth is lent for the length of a step, so that no blow can end the round.
	spareHealth = 1 << 24
	// refillFrames is how long after a fighter is free again their health and meter come back.
	refillFrames = 40
)

// notes is what a machine keeps beside the fight's state.
type notes struct {
	Gauges Gauges
	Dice   fixed.Rand
	// Idle is the frames for which each side has been free, and Wary those for which the dummy
	// still blocks after being hit.
	Idle [2]int32
	Wary int32
	// Blocks and Techs are the dummy's luck in the present exchange.
	Blocks, Techs bool
	// Felled is set from a hit in the air until the dummy has recovered from landing.
	Felled bool
}

// machine is a duel under the rules of training, as a rollback.Game.
type machine struct {
	*duel.Duel
	notes notes
	// ledger saves and loads notes, after the fightBytes that the duel takes.
	ledger     rollback.Game
	fightBytes int

	rules  Rules
	dummy  int
	tick   rollback.Tick
	inputs [2]rollback.Input
}

func newMachine(d *duel.Duel) (m *machine, err error) {
	m = &machine{Duel: d, fightBytes: len(d.Game.Save(nil))}
	m.ledger, err = rollback.Flat(&m.notes, func(*notes, *rollback.Tick) {})
	return m, err
}

// Observe returns a game that steps the duel by its usual rules, and the gauges that it keeps.
func Observe(d *duel.Duel) (rollback.Game, *Gauges, error) {
	m, err := newMachine(d)
	return m, &m.notes.Gauges, err
}

func (m *machine) Save(buffer []byte) []byte { return m.ledger.Save(m.Game.Save(buffer)) }

func (m *machine) Load(snapshot []byte) {
	m.Game.Load(snapshot[:m.fightBytes])
	m.ledger.Load(snapshot[m.fightBytes:])
}

func (m *machine) Step(tick *rollback.Tick) {
	inputs, fighters := [2]fight.Input{fight.Input(tick.Inputs[0]), fight.Input(tick.Inputs[1])}, &m.State.Fighters
	endless, timer := m.rules.Endless && m.State.Phase == fight.Fighting, m.State.Timer
	if endless {
		fighters[0].Health, fighters[1].Health = fighters[0].Health+spareHealth, fighters[1].Health+spareHealth
		m.State.Timer++
	}
	planted := m.plant()
	inputs[m.dummy] = m.guard(inputs)
	before := m.State

	// The duel gets a copy of the tick, so that the end of its match does not end the session.
	m.tick, m.inputs = *tick, [2]rollback.Input{rollback.Input(inputs[0]), rollback.Input(inputs[1])}
	m.tick.Inputs = m.inputs[:]
	m.Game.Step(&m.tick)

	if planted {
		fighters[m.dummy].Buffer, fighters[m.dummy].BufferAge = roster.Set{}, 0
	}
	m.notes.Gauges.record(m.Data, &before, &m.State, inputs)
	if endless {
		fighters[0].Health, fighters[1].Health = max(fighters[0].Health-spareHealth, 1), max(fighters[1].Health-spareHealth, 1)
		m.State.Timer = timer
	}
	m.refill()
	m.remember()
}

func (m *machine) refill() {
	for side := range m.State.Fighters {
		f, idle := &m.State.Fighters[side], &m.notes.Idle[side]
		if *idle = min(*idle+1, refillFrames); !f.Free() {
			*idle = 0
		}
		if *idle == refillFrames && m.rules.Endless && m.State.Phase == fight.Fighting {
			f.Health = m.Data.Fighters[side].Health
		}
		if f.Free() && m.rules.FullMeter {
			f.Meter = m.Data.System.Combat.MaxMeter
		}
	}
}
