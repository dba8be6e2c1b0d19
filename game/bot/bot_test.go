package bot_test

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/game/spar"
	"github.com/backstep/backstep/rollback/fixed"
)

var matchCount = flag.Int("matches", 12, "how many matches to play in each pairing of the round robin")

func Example() {
	content, err := roster.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	match, err := content.Match("ash", "brick", "rooftop")
	if err != nil {
		log.Fatal(err)
	}
	easy, hard := bot.New(match, 1, bot.Easy, 7), bot.New(match, 2, bot.Hard, 7)
	state := fight.New(match)
	for state.Phase != fight.MatchOver {
		state.Step(match, [2]fight.Input{easy.Input(&state), hard.Input(&state)})
	}
	fmt.Println(state.Result())
	// Output: 2 true
}

// series is a run of bot matches between two fighters, on each stage in turn.
type series struct {
	fighters [2]string
	levels   [2]bot.Level
	matches  int
	// delay is how many frames late the inputs land.
	delay int
	// watch, if set, sees every step.
	watch func(m *roster.Match, before, after *fight.State)
}

func builtin(tb testing.TB) *roster.Roster {
	tb.Helper()
	content, err := roster.Builtin()
	require.NoError(tb, err)
	return content
}

// play returns the percentage of matches that side 1 won. A draw is half a win.
func (c series) play(t *testing.T, content *roster.Roster) float64 {
	t.Helper()
	points := 0.0
	for seed := range c.matches {
		m, err := content.Match(c.fighters[0], c.fighters[1], content.Stages()[seed%len(content.Stages())])
		require.NoError(t, err)
		one, two := bot.New(m, 1, c.levels[0], uint64(seed)), bot.New(m, 2, c.levels[1], uint64(seed))
		s, queue := fight.New(m), make([][2]fight.Input, c.delay+1)
		var before fight.State
		for s.Phase != fight.MatchOver {
			before = s
			queue[(int(s.Frame)+c.delay)%len(queue)] = [2]fight.Input{one.Input(&s), two.Input(&s)}
			s.Step(m, queue[int(s.Frame)%len(queue)])
			if c.watch != nil {
				c.watch(m, &before, &s)
			}
		}
		winner, _ := s.Result()
		points += [...]float64{0.5, 1, 0}[winner]
	}
	return 100 * points / float64(c.matches)
}

func pairs(content *roster.Roster) (all [][2]string) {
	for _, one := range content.Fighters() {
		for _, two := range content.Fighters() {
			all = append(all, [2]string{one, two})
		}
	}
	return all
}

// In a few matches only a fighter's overall share means anything. make soak plays enough to judge each pairing.
func TestNoFighterDominatesTheRoundRobin(t *testing.T) {
	const enoughForAPairing = 1000
	content, overall := builtin(t), map[string]float64{}
	for i, pair := range pairs(content) {
		if pair[0] >= pair[1] {
			continue
		}
		result := challenge(t, content, pair, spar.Bot(bot.Hard), bot.Hard, *matchCount, uint64(i))
		won := 100 * (float64(result.Wins[0]) + float64(result.Draws)/2) / float64(*matchCount)
		t.Logf("%s wins %.1f%% against %s", pair[0], won, pair[1])
		if *matchCount >= enoughForAPairing {
			assert.InDelta(t, 50, won, 10, pair)
		}
		overall[pair[0]] += won
		overall[pair[1]] += 100 - won
	}
	for fighter, sum := range overall {
		assert.InDelta(t, 50, sum/float64(len(overall)-1), 22, fighter)
	}
}

func TestHarderBotsWin(t *testing.T) {
	content := builtin(t)
	for _, c := range []struct {
		levels         [2]bot.Level
		delay, percent int
	}{
		{[2]bot.Level{bot.Hard, bot.Easy}, 0, 85},
		{[2]bot.Level{bot.Hard, bot.Easy}, 3, 85},
		{[2]bot.Level{bot.Hard, bot.Normal}, 0, 65},
		{[2]bot.Level{bot.Normal, bot.Easy}, 0, 65},
	} {
		mean := 0.0
		for _, pair := range pairs(content) {
			mean += series{fighters: pair, levels: c.levels, matches: 1, delay: c.delay}.play(t, content) / float64(len(pairs(content)))
		}
		t.Logf("%v beats %v in %.1f%% with delay %d", c.levels[0], c.levels[1], mean, c.delay)
		assert.GreaterOrEqual(t, mean, float64(c.percent), c)
	}
}

// tally counts, for side 1, the moves that did their job and the skills that were shown.
type tally map[string]int

func (n tally) watch(m *roster.Match, before, after *fight.State) {
	me, them, moves := &after.Fighters[0], &before.Fighters[1], m.Fighters[0].Moves
	if move := me.Performing(m.Fighters[0]); move != nil && move.Active.First == 0 {
		n[move.Name]++
	}
	for _, e := range after.Events() {
		switch hit := e.Kind == fight.EventHit || e.Kind == fight.EventCounterHit || e.Kind == fight.EventSlam; {
		case e.Side == 1 && hit:
			n[moves[e.Move].Name]++
			if them.Airborne() && them.Action != fight.Launched && them.Action != fight.Held && before.Fighters[0].Position.Y == 0 {
				n["(anti-air)"]++
			}
			if them.Action == fight.Hitstun && moves[e.Move].Kind == roster.Special {
				n["(combo)"]++
			}
			if them.Action == fight.Launched && moves[e.Move].Kind != roster.Super {
				n["(juggle)"]++
			}
		case e.Side == 1 && e.Kind == fight.EventTech && before.Fighters[0].Action == fight.Held:
			n["(tech)"]++
		case e.Side == 2 && e.Kind == fight.EventBlock:
			n["(block)"]++
		}
	}
}

func TestBotsUseTheirFightersMovesAndShowEverySkill(t *testing.T) {
	signatures := map[string][]string{
		"ash": {"comet_finish", "inferno", "(juggle)"}, "brick": {"piledriver", "landslide"}, "wren": {"reed_riposte", "tempest"},
		"yarrow": {"bramble_snap", "creeper", "thicket_grow"}, "zinc": {"chase", "(juggle)", "surge", "air_dash", "live_wire_storm"},
	}
	content := builtin(t)
	for _, fighter := range content.Fighters() {
		seen := tally{}
		for _, opponent := range content.Fighters() {
			series{fighters: [2]string{fighter, opponent}, levels: [2]bot.Level{bot.Hard, bot.Hard}, matches: 4, watch: seen.watch}.play(t, content)
		}
		m, err := content.Match(fighter, fighter, content.Stages()[0])
		require.NoError(t, err)
		unused := slices.DeleteFunc(slices.Clone(m.Fighters[0].Moves), func(move roster.Move) bool { return seen[move.Name] > 0 || move.Entity != 0 })
		t.Log(fighter, seen)
		assert.Less(t, len(unused), len(m.Fighters[0].Moves)/5, "%s uses only %v", fighter, seen)
		for _, skill := range append(signatures[fighter], "(block)", "(anti-air)", "(tech)", "(combo)", "quick_rise", "roll", "repel") {
			assert.Positive(t, seen[skill], "%s %s", fighter, skill)
		}
	}
}

// Two bots with one seed see the same fight until the opponent of one of them does something else.
func TestABotTakesAHumansTimeToReact(t *testing.T) {
	m, err := builtin(t).Match("ash", "ash", "harbour")
	require.NoError(t, err)
	for level, want := range map[bot.Level]int32{bot.Easy: 28, bot.Normal: 20, bot.Hard: 15} {
		fastest := int32(1000)
		for seed := range uint64(100) {
			calm, startled := bot.New(m, 1, level, seed), bot.New(m, 1, level, seed)
			s := fight.New(m)
			for s.Phase != fight.Fighting {
				s.Step(m, [2]fight.Input{calm.Input(&s) | startled.Input(&s)})
			}
			seen := s
			seen.Fighters[1].Position = roster.Vec{X: s.Fighters[0].Position.X + 100*fixed.One, Y: 170 * fixed.One}
			seen.Fighters[1].Velocity.Y, seen.Fighters[1].Action = 12*fixed.One, fight.Jump
			frames := int32(0)
			for frames < fastest && calm.Input(&s) == startled.Input(&seen) {
				frames++
			}
			fastest = frames
		}
		assert.Equal(t, want, fastest, level)
	}
}

func TestASeedGivesTheSameFight(t *testing.T) {
	content := builtin(t)
	var ends [2][]fight.State
	for run := range ends {
		series{fighters: [2]string{"wren", "brick"}, matches: 3, watch: func(_ *roster.Match, _, s *fight.State) {
			if s.Phase == fight.MatchOver {
				ends[run] = append(ends[run], *s)
			}
		}}.play(t, content)
	}
	assert.Equal(t, ends[0], ends[1])
	assert.NotEqual(t, ends[0][0], ends[0][2])
}
