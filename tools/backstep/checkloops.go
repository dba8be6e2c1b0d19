package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/loopsearch"
	"github.com/backstep/backstep/game/roster"
)

const maxLoopTries = 100_000_000

// loopFlags are those of check that ask for the search for infinites and loops.
type loopFlags struct {
	Loops bool   `help:"Also search every pairing for an infinite combo, and for corner pressure that no guess escapes."`
	Tries int    `default:"20000" placeholder:"N" help:"With --loops: the attacks to try in each search (default 20000)."`
	Seed  uint64 `default:"1" placeholder:"N" help:"With --loops: decides what is tried (default 1)."`
}

func (f *loopFlags) validate() error {
	if f.Tries < 1 || f.Tries > maxLoopTries {
		return fmt.Errorf("--tries: %d is outside 1 to %d", f.Tries, maxLoopTries)
	}
	return nil
}

// search returns, for each attacker, the results against each defender.
func (f *loopFlags) search(ctx context.Context, content *roster.Roster) ([][]loopsearch.Result, error) {
	fighters := content.Fighters()
	results := make([][]loopsearch.Result, len(fighters))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, attacker := range fighters {
		results[i] = make([]loopsearch.Result, len(fighters))
		for j, defender := range fighters {
			group.Go(func() error {
				m, err := content.Match(attacker, defender, content.Stages()[0])
				if err != nil {
					return err
				}
				results[i][j], err = loopsearch.Search(ctx, m, f.Tries, f.Seed+uint64(j))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("stopped before the end of the search: %w", err)
	}
	return results, nil
}

// loopProblems reports one infinite and one loop at most, since an attacker's usually works on every defender.
func loopProblems(results []loopsearch.Result) (problems []roster.Problem) {
	file := "fighters/" + results[0].Fighters[0] + "/moves.toml"
	if i := slices.IndexFunc(results, func(r loopsearch.Result) bool { return r.LongestCombo.Endless }); i >= 0 {
		problems = append(problems, roster.Problem{File: file, Message: fmt.Sprintf(
			"only combo_limit ends this combo %s; give a move in it less hitstun or juggle, or more pushback",
			describeRoute(results[i], results[i].LongestCombo))})
	}
	if i := slices.IndexFunc(results, func(r loopsearch.Result) bool { return r.LongestPressure.Endless }); i >= 0 {
		problems = append(problems, roster.Problem{File: file, Message: fmt.Sprintf(
			"no guess gets out of this loop %s; leave the defender a gap, or push the attacker away",
			describeRoute(results[i], results[i].LongestPressure))})
	}
	return problems
}

// loopSummary gives an attacker's best routes against any defender.
func loopSummary(results []loopsearch.Result) string {
	best := func(measure func(loopsearch.Result) int32) loopsearch.Result {
		return slices.MaxFunc(results, func(a, b loopsearch.Result) int { return cmp.Compare(measure(a), measure(b)) })
	}
	longest := best(func(r loopsearch.Result) int32 { return r.LongestCombo.Hits })
	strongest := best(func(r loopsearch.Result) int32 { return r.StrongestCombo.Damage })
	pressure := best(func(r loopsearch.Result) int32 { return r.LongestPressure.Frames })
	return fmt.Sprintf("%s\n  longest combo, %d hits %s\n  strongest combo, %d damage %s\n  longest pressure with no way out, %.1f s %s\n",
		longest.Fighters[0], longest.LongestCombo.Hits, describeRoute(longest, longest.LongestCombo),
		strongest.StrongestCombo.Damage, describeRoute(strongest, strongest.StrongestCombo),
		float64(pressure.LongestPressure.Frames)/fight.FramesPerSecond, describeRoute(pressure, pressure.LongestPressure))
}

func describeRoute(result loopsearch.Result, route loopsearch.Route) string {
	const mostInputs = 24
	place, inputs := "", route.Inputs
	if route.Corner {
		place = " in the corner"
	}
	if len(inputs) > mostInputs {
		inputs = slices.Concat(inputs[:mostInputs], []string{"..."})
	}
	return fmt.Sprintf("against %s%s: %s", result.Fighters[1], place, cmp.Or(strings.Join(inputs, ", "), "none"))
}
