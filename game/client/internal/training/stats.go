package training

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	// MeterFrames is how many frames the frame meter holds.
	MeterFrames = 80
	historyRuns = 16
	// Once both fighters have been free for restFrames, the next move clears the meter.
	restFrames = 12
	// longestForecast bounds the search for the end of moves that lead into each other.
	longestForecast = 10 * fight.FramesPerSecond
)

// FrameKind is what a fighter spends a frame on.
type FrameKind uint8

// The kinds of frame. Busy is whatever else stops a fighter from acting, such as a dash or a landing.
const (
	Free FrameKind = iota
	Busy
	Startup
	Active
	Recovery
	Stunned
)

// Cell is one frame of the frame meter.
type Cell struct {
	Kind       FrameKind
	Invincible bool
}

// Run is an input, and how long it was held.
type Run struct {
	Input  fight.Input
	Frames uint8
}

// SideStats is what has been measured of one side.
type SideStats struct {
	// History is newest first.
	History [historyRuns]Run
	// Cells are oldest first.
	Cells [MeterFrames]Cell
	// Startup is that of the last move that attacked.
	Startup int32
	// Damage is that of the side's last hit, and Hits and Combo those of its last combo.
	Damage, Hits, Combo, Best int32
}

// Stats measure a fight. They are a flat value that is rolled back with it.
type Stats struct {
	Sides [2]SideStats
	// Length is how many cells are filled, and Resting for how long both fighters have been free.
	Length, Resting int32
	// Advantage is how much sooner side 1 is free after the last contact, if HasAdvantage.
	Advantage    int32
	HasAdvantage bool
}

// record takes in the duel's last step, which began in the state before.
func (g *Stats) record(d *duel.Duel, before *fight.State, inputs [2]fight.Input) {
	m, now := d.Data, &d.State
	// Health that is lost with no attack, as to poison, must not replace the figures of the last combo.
	struck := happened(now, fight.EventHit, fight.EventCounterHit, fight.EventBlock, fight.EventAbsorb, fight.EventSlam)
	for side := range g.Sides {
		g.Sides[side].hold(inputs[side])
	}
	// Hitstop and a super's freeze are left out, as they are from frame data.
	if before.Freeze == 0 && (before.Fighters[0].Hitstop == 0 || before.Fighters[1].Hitstop == 0) {
		g.advance([2]Cell{cell(&now.Fighters[0], m.Fighters[0]), cell(&now.Fighters[1], m.Fighters[1])})
	}
	for side := range g.Sides {
		sideStats := &g.Sides[side]
		victim := &now.Fighters[1-side]
		if move := now.Fighters[side].Performing(m.Fighters[side]); move != nil && move.Active.First > 0 {
			sideStats.Startup = move.Active.First
		}
		if lost := before.Fighters[1-side].Health - victim.Health + d.Spared[1-side]; struck && lost > 0 && now.Round == before.Round {
			sideStats.Damage = lost
			sideStats.Hits = victim.Combo
			sideStats.Combo = victim.ComboDamage
			sideStats.Best = max(sideStats.Best, sideStats.Combo)
		}
	}
	if happened(now, fight.EventHit, fight.EventCounterHit, fight.EventBlock, fight.EventSlam, fight.EventTech) {
		g.Advantage, g.HasAdvantage = advantage(d, *now, inputs)
	}
}

func (g *SideStats) hold(input fight.Input) {
	if run := &g.History[0]; run.Input != input {
		copy(g.History[1:], g.History[:])
		*run = Run{Input: input}
	}
	g.History[0].Frames = min(g.History[0].Frames, math.MaxUint8-1) + 1
}

// advance adds a frame. A pause is added only once something follows it, so that the meter stands
// still to be read.
func (g *Stats) advance(cells [2]Cell) {
	if cells == ([2]Cell{}) {
		g.Resting = min(g.Resting+1, restFrames)
		return
	}
	if g.Resting == restFrames || g.Length == 0 {
		g.Length, g.Resting, g.HasAdvantage = 0, 0, false
	}
	for ; g.Resting > 0; g.Resting-- {
		g.push([2]Cell{})
	}
	g.push(cells)
}

func (g *Stats) push(cells [2]Cell) {
	for side := range g.Sides {
		row := &g.Sides[side].Cells
		if g.Length == MeterFrames {
			copy(row[:], row[1:])
		}
		row[min(g.Length, MeterFrames-1)] = cells[side]
	}
	g.Length = min(g.Length+1, MeterFrames)
}

func cell(f *fight.Fighter, data *roster.Fighter) Cell {
	switch f.Action {
	case fight.Perform:
		move := &data.Moves[f.Move]
		c := Cell{Kind: moveFrameKind(move, f.Frame)}
		for _, window := range move.Invincible {
			c.Invincible = c.Invincible || window.On.Has(f.Frame) && window.Against&^roster.Throws != 0
		}
		return c
	case fight.Throwing:
		if f.Frame == 0 {
			return Cell{Kind: Active}
		}
		return Cell{Kind: Recovery}
	case fight.Prejump, fight.Land:
		return Cell{Kind: Busy}
	case fight.Blockstun, fight.Hitstun, fight.Launched, fight.Held, fight.Teching:
		return Cell{Kind: Stunned}
	case fight.Flipping, fight.KnockedDown, fight.Rise:
		return Cell{Stunned, true}
	}
	return Cell{}
}

func moveFrameKind(move *roster.Move, frame int32) FrameKind {
	switch {
	case move.Active.First == 0:
		return Busy
	case frame < move.Active.First:
		return Startup
	case frame <= move.Active.Last:
		return Active
	}
	return Recovery
}

// advantage simulates ahead with nobody pressing anything. Measuring the real frames would give no answer
// whenever a player cancels, or acts on their first free frame.
func advantage(d *duel.Duel, s fight.State, inputs [2]fight.Input) (frames int32, known bool) {
	var held [2]fight.Input
	for side := range held {
		f := &s.Fighters[side]
		f.Buffer = (roster.Set{})
		if f.Action == fight.Blockstun {
			held[side] = inputs[side] & (fight.Down | fight.Left | fight.Right)
		}
	}
	var busyUntil [2]int32
	for frame := int32(1); frame <= longestForecast && s.Phase == fight.Fighting; frame++ {
		forecast(d, &s, held)
		for side := range busyUntil {
			if !s.Fighters[side].Free() {
				busyUntil[side] = frame
			}
		}
		if max(busyUntil[0], busyUntil[1]) < frame {
			return busyUntil[1] - busyUntil[0], true
		}
	}
	return 0, false
}

func happened(s *fight.State, kinds ...fight.EventKind) bool {
	return slices.ContainsFunc(s.Events(), func(e fight.Event) bool { return slices.Contains(kinds, e.Kind) })
}
