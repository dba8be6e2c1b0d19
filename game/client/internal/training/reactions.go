package training

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// guardAfterHitFrames is how long a dummy that blocks after the first hit stays on guard once it is free.
const guardAfterHitFrames = 30

// Frequency is when the dummy does something.
type Frequency uint8

// The frequencies. AfterFirstHit is only for blocking.
const (
	Never Frequency = iota
	Always
	AtRandom
	AfterFirstHit
)

// ReversalTrigger is when the dummy makes its reversal.
type ReversalTrigger uint8

// The triggers.
const (
	AnyStun ReversalTrigger = iota
	WakeUp
	AfterBlocking
)

// Rules are what training changes about a fight. The zero value changes nothing.
//
// The dummy's reactions are rules and not inputs: they act inside the step, so they are exact to the frame
// however late a simulated link brings the player's attack.
type Rules struct {
	// Endless stops the clock, prevents knockouts and refills health after each combo.
	Endless, FullMeter bool
	// FullGauges refills, after each exchange, the gauges that begin full or that moves spend.
	FullGauges  bool
	Block, Tech Frequency
	// Reversal names the move that the dummy makes on its first free frame.
	Reversal string
	Trigger  ReversalTrigger
	// Escape names the move that the dummy makes out of stun, as soon as it can.
	Escape string
}

// Reversals returns the names of the moves that a fighter can start from the ground.
func Reversals(f *roster.Fighter) (names []string) {
	for _, kind := range [...]roster.Kind{roster.Special, roster.Super, roster.Normal, roster.Movement} {
		for id := range f.Moves {
			if move := &f.Moves[id]; move.Kind == kind && command(f, func(m *roster.Move) bool { return m == move }) >= 0 {
				names = append(names, move.Name)
			}
		}
	}
	return names
}

// Escapes returns the names of the moves that a fighter makes only out of stun, a fall or the like.
func Escapes(f *roster.Fighter) (names []string) {
	for _, c := range f.Commands {
		if move := &f.Moves[c.Move]; move.From != 0 && !move.FollowUp && !move.StartsFreely() && !slices.Contains(names, move.Name) {
			names = append(names, move.Name)
		}
	}
	return names
}

// escapeCommand returns the index of a command that would start the dummy's escape now, or -1.
func (m *simulation) escapeCommand() int {
	data := m.Data.Fighters[m.dummy]
	return slices.IndexFunc(data.Commands, func(c roster.Command) bool {
		return data.Moves[c.Move].Name == m.rules.Escape && m.State.Allows(m.Data, m.dummy+1, &c)
	})
}

// command returns the index of a command that starts a suitable move from the ground at full damage, or
// failing that with the Special button, or -1.
func command(f *roster.Fighter, suits func(*roster.Move) bool) int {
	starts := func(c roster.Command) bool {
		move := &f.Moves[c.Move]
		return !c.Air && move.Entity == 0 && move.StartsFreely() && suits(move)
	}
	if full := slices.IndexFunc(f.Commands, func(c roster.Command) bool { return starts(c) && !c.Shortcut() }); full >= 0 {
		return full
	}
	return slices.IndexFunc(f.Commands, starts)
}

// bufferReaction puts an escape, a tech or a reversal in the dummy's buffer, where it comes out as soon as it can.
func (m *simulation) bufferReaction() bool {
	f := &m.State.Fighters[m.dummy]
	data := m.Data.Fighters[m.dummy]
	index := m.escapeCommand()
	switch {
	case index >= 0:
	case f.Action == fight.Held && (m.rules.Tech == Always || m.rules.Tech == AtRandom && m.extra.Techs):
		index = command(data, func(move *roster.Move) bool { return move.Throw != nil && move.Throw.Techable })
	case m.rules.Reversal != "" && m.rules.Trigger.covers(f, m.extra.HitInAir):
		index = command(data, func(move *roster.Move) bool { return move.Name == m.rules.Reversal })
	}
	if index >= 0 {
		f.Buffer, f.BufferAge = roster.Set{}, 0
		f.Buffer.Add(index)
	}
	return index >= 0
}

func (o ReversalTrigger) covers(f *fight.Fighter, hitInAir bool) bool {
	switch f.Action {
	case fight.Rise:
		return o != AfterBlocking
	case fight.Blockstun:
		return o != WakeUp
	case fight.Hitstun, fight.Teching:
		return o == AnyStun
	}
	return o == AnyStun && f.Action == fight.Land && hitInAir
}

// guard returns the dummy's input, changed to whichever block works if it is about to be hit. Holding
// back any sooner would walk it out of range.
func (m *simulation) guard(inputs [2]fight.Input) fight.Input {
	intended := inputs[m.dummy]
	frequency := m.rules.Block
	if frequency == Never || frequency == AtRandom && !m.extra.Blocks || frequency == AfterFirstHit && m.extra.GuardFrames == 0 {
		return intended
	}
	toward := m.State.Fighters[m.dummy].Toward
	away, crossedUp := fight.NewInput(4, 0, toward)|intended&fight.Down, fight.NewInput(6, 0, toward)|intended&fight.Down
	for _, input := range [...]fight.Input{intended, away, away ^ fight.Down, crossedUp, crossedUp ^ fight.Down} {
		probe := m.State
		inputs[m.dummy] = input
		forecast(m.Duel, &probe, inputs)
		if !wasHit(&probe, m.dummy) {
			return input
		}
	}
	// Some games have a block that needs a button held as well. A button that starts a move must not count.
	for button := range m.Data.System.Buttons {
		probe := m.State
		inputs[m.dummy] = away | fight.Light<<button
		forecast(m.Duel, &probe, inputs)
		if probe.Fighters[m.dummy].Action == fight.Blockstun {
			return inputs[m.dummy]
		}
	}
	return intended
}

func wasHit(s *fight.State, victim int) bool {
	return slices.ContainsFunc(s.Events(), func(e fight.Event) bool {
		return (e.Kind == fight.EventHit || e.Kind == fight.EventCounterHit) && int(e.Side) != victim+1
	})
}

// updateDummy keeps the dummy on guard after a hit, and makes its random choices between exchanges.
func (m *simulation) updateDummy() {
	f := &m.State.Fighters[m.dummy]
	n := &m.extra
	n.GuardFrames = max(n.GuardFrames-1, 0)
	if f.Combo > 0 || f.Action == fight.Blockstun {
		n.GuardFrames = guardAfterHitFrames
	}
	n.HitInAir = f.Action == fight.Flipping || n.HitInAir && f.Action == fight.Land
	if f.Free() {
		n.Blocks, n.Techs = n.Random.IntN(2) == 0, n.Random.IntN(2) == 0
	}
}
