package bot_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/game/spar"
	"github.com/backstep/backstep/rollback/fixed"
)

var (
	loopCount = flag.Int("loops", 1, "how many blind input loops to try against the Hard bot in each pairing")
	loopSeed  = flag.Uint64("loops.seed", 1, "the seed of the search for loops")
)

func skyline(tb testing.TB) *roster.Roster {
	tb.Helper()
	content, err := roster.Load(assets.Pack("skyline"))
	require.NoError(tb, err)
	return content
}

// challenge plays a series with a bot as side 2.
func challenge(tb testing.TB, content *roster.Roster, pair [2]string, player spar.Player, level bot.Level, matches int, seed uint64) spar.Result {
	tb.Helper()
	result, err := spar.Series{Fighters: pair, Players: [2]spar.Player{player, spar.Bot(level)}, Matches: matches, Seed: seed}.Play(tb.Context(), content)
	require.NoError(tb, err)
	return result
}

// randomStep is a direction with no button, one or two, for a tap or for up to a second.
func randomStep(random *fixed.Rand, system *roster.System) pad.Run {
	var buttons roster.Buttons
	for range [...]int{0, 0, 1, 1, 1, 2}[random.IntN(6)] {
		buttons |= 1 << random.IntN(len(system.Buttons))
	}
	longest := [...]int{2, 6, 20, 60}[random.IntN(4)]
	return pad.Run{Frames: 1 + random.IntN(longest), Input: fight.NewInput(roster.Direction(1+random.IntN(9)), buttons, 1)}
}

// randomLoop has one to four steps. One in four is a direction that is held while a button is tapped.
func randomLoop(random *fixed.Rand, system *roster.System) (loop pad.Script) {
	if random.IntN(4) == 0 {
		stick := fight.NewInput(roster.Direction(1+random.IntN(9)), 0, 1)
		return pad.Script{{Frames: 1 + random.IntN(3), Input: stick | fight.Light<<random.IntN(len(system.Buttons))}, {Frames: 1 + random.IntN(12), Input: stick}}
	}
	for range [...]int{1, 2, 2, 2, 3, 3, 3, 4, 4, 4}[random.IntN(10)] {
		loop = append(loop, randomStep(random, system))
	}
	return loop
}

// candidate is a loop, with what it did in some matches against the Hard bot.
type candidate struct {
	loop                  pad.Script
	matches, wins, damage int
}

func (c *candidate) play(t *testing.T, content *roster.Roster, pair [2]string, matches int, seed uint64) {
	t.Helper()
	result := challenge(t, content, pair, spar.Loop(c.loop), bot.Hard, matches, seed)
	c.matches, c.wins = c.matches+matches, c.wins+result.Wins[0]
	for _, source := range result.Damage[0] {
		c.damage += int(source.Damage)
	}
}

// score counts damage too, so that the search has something to climb before any loop wins.
func (c *candidate) score() int { return (2000*c.wins + c.damage) / max(c.matches, 1) }

// searchLoops returns the loop that did best. A loop plays on for as long as it leads, and the last third of the
// search varies one step of the best so far.
func searchLoops(t *testing.T, content *roster.Roster, pair [2]string, random *fixed.Rand) (best candidate) {
	t.Helper()
	for i := range *loopCount {
		c := candidate{loop: randomLoop(random, content.System())}
		if best.loop != nil && i > *loopCount*2/3 {
			c.loop = slices.Clone(best.loop)
			step := random.IntN(min(len(c.loop)+1, 4))
			c.loop = slices.Replace(c.loop, step, min(step+1, len(c.loop)), randomStep(random, content.System()))
		}
		c.play(t, content, pair, 1, random.Uint64())
		for best.loop != nil && c.matches < 16 && c.score() > best.score() {
			if best.matches <= c.matches {
				best.play(t, content, pair, best.matches, random.Uint64())
			}
			c.play(t, content, pair, c.matches, random.Uint64())
		}
		if best.loop == nil || c.score() > best.score() {
			best = c
		}
	}
	return best
}

func TestNoBlindLoopBeatsTheHardBot(t *testing.T) {
	for _, content := range []*roster.Roster{builtin(t), skyline(t)} {
		for i, pair := range pairs(content) {
			t.Run(pair[0]+"-"+pair[1], func(t *testing.T) {
				t.Parallel()
				random := fixed.NewRand(*loopSeed<<16 + uint64(i))
				best := searchLoops(t, content, pair, &random)
				if best.wins == 0 && *loopCount == 1 {
					return
				}
				// The best of many owes some of its wins to luck, so it is judged on new seeds.
				percent := challenge(t, content, pair, spar.Loop(best.loop), bot.Hard, 100, random.Uint64()).Wins[0]
				text := strings.ReplaceAll(best.loop.Text(content.System()), "\n", "; ")
				t.Logf("%v: %d%% for %s", pair, percent, text)
				assert.LessOrEqual(t, percent, 20, text)
			})
		}
	}
}

// masher holds a random direction, mostly forward, and presses random buttons about seven times a second.
func masher(m *roster.Match, side int, seed uint64) spar.Controller {
	random, direction, buttons, left := fixed.NewRand(seed), roster.Direction(5), roster.Buttons(0), 0
	return func(s *fight.State) fight.Input {
		if left--; left <= 0 {
			left, buttons = 6+random.IntN(7), 1<<random.IntN(len(m.System.Buttons))
			direction = [...]roster.Direction{1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 8, 9}[random.IntN(12)]
		} else if left < 4 {
			buttons = 0
		}
		return fight.NewInput(direction, buttons, s.Fighters[side-1].Facing)
	}
}

func TestMashingBeatsEasyAboutHalfTheTime(t *testing.T) {
	matches := max(*matchCount/4, 1)
	content, won := builtin(t), 0
	for i, pair := range pairs(content) {
		won += challenge(t, content, pair, masher, bot.Easy, matches, uint64(i)).Wins[0]
	}
	percent := 100 * won / (matches * len(pairs(content)))
	t.Logf("mashing wins %d%%", percent)
	assert.InDelta(t, 50, percent, 15)
}
