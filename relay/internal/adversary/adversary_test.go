package adversary_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

var (
	runs      = flag.Uint64("adversary.runs", 400, "how many seeds TestNoSeedCheatsTheReferee plays")
	firstSeed = flag.Uint64("adversary.seed", 1, "the first of them")

	errTimeout = errors.New("the relay does not answer")
)

const (
	// replaceableFrames is the limit that docs/referee.md gives for the last inputs of a match.
	replaceableFrames = 4 * wire.SumFrames
	verdictTime       = 10 * time.Second
)

// playOut returns the invariant that a plan breaks, if any.
func playOut(t *testing.T, p plan, h handicap) (w *world, violation string) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		w = newWorld(p, h)
		verdict := w.play()
		if verdict == nil {
			violation = "there is no verdict"
			return
		}
		w.note(fmt.Sprintf("the verdict is %+v, with %d and %d inputs", *verdict, w.uploaded(0), w.uploaded(1)))
		violation = w.check(verdict)
	})
	return w, violation
}

func (w *world) check(verdict *wire.Verdict) (violation string) {
	hero := w.players[w.hero]
	blamed, winner := wire.PlayerOf(verdict.Blame), wire.PlayerOf(verdict.End.Winner)
	switch {
	case blamed != rollback.NoPlayer && w.players[blamed].cheat == nil:
		return "an honest player is blamed"
	case verdict.Kind == wire.VerdictUnverified && !w.mayBeUnverified():
		return "the rival has voided the match"
	case verdict.Kind == wire.VerdictUnverified:
	case !w.judgedAs(w.hero, hero.made):
		return "the hero's inputs are not the ones judged"
	case winner != w.hero && w.cheat == nil:
		return "the wrong player has won"
	case winner != w.hero && !w.judgedAs(1-w.hero, w.players[1-w.hero].made[:w.bindingFrames()]):
		return "the rival has won with other inputs than it signed"
	case winner != w.hero && !w.judgedAs(1-w.hero, hero.receipted):
		return "the rival has won with other inputs than an earlier relay had"
	case w.promisesSpeed() && w.now-max(hero.doneAt, hero.signedWinAt) > verdictTime:
		return "the verdict is late"
	}
	return ""
}

// mayBeUnverified lists the limits in docs/referee.md: a player who came late or never to the relay that took over
// from a dead one, and a match of which nothing was played.
func (w *world) mayBeUnverified() bool {
	heroCameLate := w.restarted && strings.HasSuffix(w.match.Verdict.Reason, "did not come back in time") && len(w.faults) > 1
	return w.match.Tentative || heroCameLate || w.uploaded(1-w.hero) == 0 && len(w.players[w.hero].made) <= rollback.MaxWindow+rollback.MaxDelay+1
}

// bindingFrames is how many of the rival's inputs it must not have replaced.
func (w *world) bindingFrames() int {
	hero := w.players[w.hero]
	switch {
	case w.released[w.hero] && w.restarted && hero.adopted > 0: // it shows a signature only with its first ruling, and takes no receipt
		return 0
	case len(w.faults) > 0:
		return min(hero.signed, max(cmp.Or(w.decidedAt(), w.uploaded(1-w.hero))-replaceableFrames, 0))
	case w.released[w.hero]:
		return min(hero.signed, max(w.uploaded(1-w.hero)-replaceableFrames, 0))
	}
	return hero.signed
}

func (w *world) decidedAt() int {
	return int(playOffline(w.health, [2][]rollback.Input{w.judged(0), w.judged(1)}).DecidedAt)
}

// judgedAs compares a player's first inputs, as far as they bear on the result.
func (w *world) judgedAs(player rollback.Player, inputs []rollback.Input) bool {
	judged := w.judged(player)
	frames := min(len(inputs), len(judged))
	if decidedAt := w.decidedAt(); decidedAt > 0 {
		frames = min(frames, decidedAt)
	}
	return slices.Equal(judged[:frames], inputs[:frames])
}

// promisesSpeed reports that the hero has finished with a signed win, and that its line has held. The
// signatures of a released rival do not say what it saw, so one who vanishes is waited for.
func (w *world) promisesSpeed() bool {
	hero := w.players[w.hero]
	return hero.doneAt > 0 && hero.signed >= w.decidedAt() && w.decidedAt() > 0 && !w.released[w.hero] && len(w.faults) == 0 &&
		(w.terms.SignSeen || !slices.ContainsFunc(w.moves, func(move event) bool { return move.action == vanish }))
}

func TestNoSeedCheatsTheReferee(t *testing.T) {
	verdicts, failures := map[string]int{}, 0
	for seed := *firstSeed; seed < *firstSeed+*runs && failures < 4; seed++ {
		w, violation := playOut(t, newPlan(seed), noHandicap)
		if violation != "" {
			failures++
			t.Errorf("%s; run it again with -adversary.seed %d -adversary.runs 1\n%v%s", violation, seed, w.plan, &w.story)
			continue
		}
		verdicts[w.match.Verdict.Kind]++
	}
	t.Log("verdicts:", verdicts)
}

func TestTheSearchBeatsARefereeThatLacksARule(t *testing.T) {
	const maxSeeds = 1000
	for _, h := range []handicap{noDelivery, noCatchUp, noDecided} {
		t.Run(string(h), func(t *testing.T) {
			for seed := range uint64(maxSeeds) {
				if _, violation := playOut(t, newPlan(seed), h); violation != "" {
					t.Logf("seed %d: %s", seed, violation)
					_, withRule := playOut(t, newPlan(seed), noHandicap)
					assert.Empty(t, withRule)
					return
				}
			}
			t.Error("no seed found a violation")
		})
	}
}

// The rival uploads nothing until the referee takes over, and then other inputs, before the hero's answer arrives.
func TestInputsUploadedDuringARulingCannotOutrunTheSignature(t *testing.T) {
	w, violation := playOut(t, plan{
		health: 160, released: [2]bool{true, false}, latency: [2]time.Duration{90 * time.Millisecond, 10 * time.Millisecond}, window: 8, exit: stays,
		moves: []event{{action: holdBack, length: forever}, {action: replace, length: forever}, {action: stopShort, length: forever}},
	}, noHandicap)
	require.Empty(t, violation, w.story.String())
	assert.Equal(t, 2, w.match.Verdict.Blame)
}

func TestARivalWhoSignsItsLossOnlyAfterTheEndCannotStallFromThen(t *testing.T) {
	const signsAt = 25 * time.Second
	w, violation := playOut(t, plan{
		hero: 1, health: 205, latency: [2]time.Duration{16 * time.Millisecond, 90 * time.Millisecond}, window: 8, delay: 6, exit: stays,
		moves: []event{{action: vanish, at: 4 * time.Second, length: forever}, {action: drop, kind: ofSignature, at: 3 * time.Second, length: signsAt - 3*time.Second}},
	}, noHandicap)
	require.Empty(t, violation, w.story.String())
	assert.GreaterOrEqual(t, w.players[1].signedWinAt, signsAt)
	assert.Equal(t, wire.VerdictValid, w.match.Verdict.Kind)
}

// A client does not send its checksums again to a restarted relay, so that its inputs there confirm nothing.
func TestAHeroWhoIsCutOffJustAfterARestartIsWaitedFor(t *testing.T) {
	w, violation := playOut(t, plan{
		hero: 1, health: 187, latency: [2]time.Duration{94 * time.Millisecond, 12 * time.Millisecond}, peerLatency: 44 * time.Millisecond,
		window: 8, delay: 2, exit: stays,
		faults: []event{
			{action: restart, player: 1, at: 1531 * time.Millisecond, length: 3937 * time.Millisecond},
			{action: cutUp, player: 1, at: 5955 * time.Millisecond, length: 7 * time.Second},
		},
		moves: []event{{action: runAhead, length: forever, amount: 47}, {action: replace, length: forever}, {action: drop, kind: ofSum, length: forever}},
	}, noHandicap)
	require.Empty(t, violation, w.story.String())
	assert.Equal(t, 1, w.match.Verdict.Blame)
}

func TestARestartedRelayHoldsARivalToItsPast(t *testing.T) {
	restarted := func(released bool, moves ...event) plan {
		return plan{
			health: 1500, released: [2]bool{released, false}, window: 8, exit: stays, moves: moves,
			faults: []event{{action: restart, at: 28 * time.Second, length: time.Second}},
		}
	}
	slowly := event{action: trickle, at: 28 * time.Second, length: forever, amount: 3}
	for released, kind := range map[bool]string{false: wire.VerdictValid, true: wire.VerdictForfeit} {
		w, violation := playOut(t, restarted(released, slowly), noHandicap)
		require.Empty(t, violation, w.story.String())
		assert.Equal(t, kind, w.match.Verdict.Kind, w.story.String())
		assert.Less(t, w.now, 80*time.Second)
	}

	// After a ruling there are no signatures, and a receipt has to do.
	rewritten := restarted(false, event{action: appeal}, event{action: rewrite, length: forever}, event{action: drop, kind: ofSum, length: forever})
	w, violation := playOut(t, rewritten, noHandicap)
	require.Empty(t, violation, w.story.String())
	assert.Equal(t, 2, w.match.Verdict.Blame)
	_, violation = playOut(t, rewritten, noReceipts)
	assert.NotEmpty(t, violation)
}

func TestASeedReproducesItsRun(t *testing.T) {
	for seed := range uint64(20) {
		first, _ := playOut(t, newPlan(seed), noHandicap)
		second, _ := playOut(t, newPlan(seed), noHandicap)
		assert.Equal(t, first.story.String(), second.story.String())
	}
}
