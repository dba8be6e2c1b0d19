package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/backstep/backstep/game/spar"
)

// sparResult has the wins of side 1 and side 2 over all pairings.
type sparResult struct {
	Wins     [2]int         `json:"wins"`
	Draws    int            `json:"draws"`
	Pairings []spar.Result  `json:"pairings"`
	Totals   []fighterTotal `json:"totals"`
}

// fighterTotal is how one fighter did in all their pairings, or in those on one side.
type fighterTotal struct {
	Fighter string      `json:"fighter"`
	Side    int         `json:"side,omitempty"`
	Matches int         `json:"matches"`
	Wins    int         `json:"wins"`
	Damage  spar.Damage `json:"damage"`
}

func newSparResult(pairings []spar.Result, bySide bool) sparResult {
	r := sparResult{Pairings: pairings}
	for _, p := range pairings {
		r.Draws += p.Draws
		for side, name := range p.Fighters {
			r.Wins[side] += p.Wins[side]
			key := fighterTotal{Fighter: name, Damage: spar.Damage{}}
			if bySide {
				key.Side = side + 1
			}
			i := slices.IndexFunc(r.Totals, func(t fighterTotal) bool { return t.Fighter == name && t.Side == key.Side })
			if i < 0 {
				i, r.Totals = len(r.Totals), append(r.Totals, key)
			}
			total := &r.Totals[i]
			total.Matches += p.Wins[0] + p.Wins[1] + p.Draws
			total.Wins += p.Wins[side]
			for _, source := range p.Damage[side] {
				total.Damage.Add(source)
			}
		}
	}
	return r
}

func (r sparResult) tables() (string, error) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SIDE 1\tSIDE 2\tWINS\tDRAWS\tSIDE 1 WON\tTIME-OUTS")
	for _, p := range r.Pairings {
		fmt.Fprintf(table, "%s\t%s\t%d to %d\t%d\t%.0f%%\t%d of %d rounds\n", p.Fighters[0], p.Fighters[1], p.Wins[0], p.Wins[1], p.Draws,
			100*float64(p.Wins[0])/float64(p.Wins[0]+p.Wins[1]+p.Draws), p.TimeOuts, p.Rounds)
	}
	for _, total := range r.Totals {
		name := total.Fighter
		if total.Side != 0 {
			name += fmt.Sprintf(" on side %d", total.Side)
		}
		fmt.Fprintf(table, "\n%s won %d of %d\n", name, total.Wins, total.Matches)
		writeDamage(table, total.Damage)
	}
	err := table.Flush()
	return text.String(), err
}

func writeDamage(table io.Writer, damage spar.Damage) {
	var total int64
	for _, source := range damage {
		total += source.Damage
	}
	fmt.Fprintln(table, "MOVE\tDAMAGE\tSHARE\tHITS\tBLOCKED")
	for _, s := range damage {
		fmt.Fprintf(table, "%s\t%d\t%.1f%%\t%d\t%d\n", s.Move, s.Damage, 100*float64(s.Damage)/float64(max(total, 1)), s.Hits, s.Blocked)
	}
}
