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
	cheatRuns = flag.Uint64("faults.cheats", 25, "how many seeds TestCheatsAmongFaults plays")
	faultSeed = flag.Uint64("faults.seed", 1, "the first seed of each")
)

// TestFaults is the fault simulator: honest players, a spectator, relays and their database, in virtual
// time, through a schedule of mishaps that then heal.
//
// A seed fixes the plan, the players' buttons and each link's dice. It does not fix the order of
// goroutines that wake at the same instant, nor the relays' map order, ids and keys, and so not which
// packet meets which throw. Most failures come again at once; for the rest, raise -count.
func TestFaults(t *testing.T) { search(t, *faultRuns, newPlan) }

// TestCheatsAmongFaults adds a dishonest player, outages of the database, and a second relay to which a match may
// stray. Package adversary searches further among the messages that a cheat can send, but has one relay at a time.
func TestCheatsAmongFaults(t *testing.T) { search(t, *cheatRuns, newCheatingPlan) }

func search(t *testing.T, runs uint64, planOf func(seed uint64) plan) {
	t.Helper()
	t.Setenv("GODEBUG", "tracebacklabels=1")
	verdicts, name := map[string]int{}, t.Name()
	for seed := *faultSeed; seed < *faultSeed+runs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("again: go test ./relay -run '^%s$/^%d$' -faults.seed %d -count 20 -failfast", name, seed, seed)
				}
			}()
			// The label puts the seed in the trace of a panic on any goroutine.
			pprof.Do(t.Context(), pprof.Labels("seed", fmt.Sprint(seed)), func(context.Context) {
				verdicts[survive(t, planOf(seed)).row.Verdict]++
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
