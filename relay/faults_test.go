package relay_test

import (
	"context"
	"flag"
	"fmt"
	"runtime/pprof"
	"strings"
	"testing"
)

var (
	faultRuns = flag.Uint64("faults.runs", 100, "how many seeds TestFaults plays")
	faultSeed = flag.Uint64("faults.seed", 1, "the first of them")
)

// TestFaults is the fault simulator: honest players, a spectator, relays and their database, in virtual
// time, through a schedule of mishaps that then heal.
//
// A seed fixes the plan, the players' buttons and each link's dice. It does not fix the order of
// goroutines that wake at the same instant, nor the relays' map order, ids and keys, and so not which
// packet meets which throw. Most failures come again at once; for the rest, raise -count.
func TestFaults(t *testing.T) {
	t.Setenv("GODEBUG", "tracebacklabels=1")
	verdicts := map[string]int{}
	for seed := *faultSeed; seed < *faultSeed+*faultRuns; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("again: go test ./relay -run 'TestFaults$' -faults.seed %d -faults.runs 1 -count 20 -failfast", seed)
				}
			}()
			// The label puts the seed in the trace of a panic on any goroutine.
			pprof.Do(t.Context(), pprof.Labels("seed", fmt.Sprint(seed)), func(context.Context) {
				verdicts[survive(t, newPlan(seed)).row.Verdict]++
			})
		})
	}
	t.Log("verdicts:", verdicts)
}

// survive fails the test unless the plan ends as it should.
func survive(t *testing.T, p plan) *run {
	t.Helper()
	r := simulate(t, p, nil)
	if len(r.complaints) > 0 {
		t.Errorf("WRONG: %s\n%v%s", strings.Join(r.complaints, "; "), p, &r.story)
	}
	return r
}
