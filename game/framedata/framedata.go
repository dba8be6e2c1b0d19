// Package framedata measures a fighter's moves by running the simulation, so that the figures
// cannot disagree with the game.
//
// Each move is made against a target that every hit reaches on its first active frame. Hitstop
// and a super's freeze are not counted. A move made in the air is timed from the top of a jump,
// and its advantage is that of the latest moment at which it still connects.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package framedata

import (
	"slices"

	"github.com/backstep/backstep/game/roster"
)

// Move is one row of a frame data table. Times are in frames.
type Move struct {
	Name   string   `json:"name"`
	Kind   string   `json:"kind"`
	Inputs []string `json:"inputs"`
	// Entity, unless empty, makes the move in place of the fighter.
	Entity string `json:"entity,omitempty"`
	// Startup counts the first active frame. Active runs from that frame to the last that attacks,
	// and for a projectile is its release. Both are 0 if the move does not attack.
	Startup int `json:"startup"`
	Active  int `json:"active"`
	// Recovery is the rest of Total, which is the time until the fighter is free after a miss.
	Recovery int `json:"recovery"`
	Total    int `json:"total"`
	// OnHit and OnBlock are how much sooner than the opponent the attacker is free. They are nil
	// if the move cannot hit, or cannot be blocked.
	OnHit   *int `json:"on_hit"`
	OnBlock *int `json:"on_block"`
	// Knockdown means that OnHit runs until the opponent is back on their feet.
	Knockdown bool `json:"knockdown"`
	// Damage is that of all Hits, scaled as a combo. Chip is what gets through a block.
	Damage int `json:"damage"`
	Chip   int `json:"chip"`
	Hits   int `json:"hits"`
	// Guard is "high", "low", "overhead", "mixed", "unblockable" or "throw", or "" for no attack.
	Guard string `json:"guard"`
}

// Measure returns the frame data of the fighter on side 1 of a match, by kind and then by name.
func Measure(m *roster.Match) []Move {
	fighter := m.Fighters[0]
	ids := make([]roster.MoveID, len(fighter.Moves))
	for id := range ids {
		ids[id] = roster.MoveID(id)
	}
	slices.SortStableFunc(ids, func(a, b roster.MoveID) int { return int(fighter.Moves[a].Kind) - int(fighter.Moves[b].Kind) })
	probe := newMoveProbe(m)
	table := make([]Move, len(ids))
	for row, id := range ids {
		table[row] = probe.measure(id)
	}
	return table
}

// MeasureOne returns one row of Measure.
func MeasureOne(m *roster.Match, id roster.MoveID) Move { return newMoveProbe(m).measure(id) }

func (p *moveProbe) measure(id roster.MoveID) Move {
	move := &p.fighter.Moves[id]
	row := Move{Name: move.Name, Kind: move.Kind.String(), Inputs: []string{}}
	if move.Entity != 0 {
		row.Entity = p.fighter.Entities[move.Entity-1].Name
	}
	inAir := move.Posture == roster.Airborne
	for _, c := range p.fighter.Commands {
		if c.Move == id {
			row.Inputs = append(row.Inputs, c.Text)
			inAir = inAir || c.Air
		}
	}
	starts := p.standing
	if inAir {
		starts = p.falling
	}

	var last int
	row.Startup, last, row.Total = p.miss(p.begin(starts[0], id))
	row.Recovery = max(row.Total-last, 0)
	if last == 0 {
		return row
	}
	row.Active = last - row.Startup + 1
	for _, start := range slices.Backward(starts) {
		if state := p.begin(start, id); p.fill(&row, &state) {
			break
		}
	}
	return row
}
