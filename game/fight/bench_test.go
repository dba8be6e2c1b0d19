package fight_test

import (
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// recordBots returns the inputs of a whole match between two hard bots.
func recordBots(m *roster.Match) [][2]fight.Input {
	var inputs [][2]fight.Input
	one, two := bot.New(m, 1, bot.Hard, 1), bot.New(m, 2, bot.Hard, 1)
	for s := fight.New(m); s.Phase != fight.MatchOver; {
		in := [2]fight.Input{one.Input(&s), two.Input(&s)}
		inputs = append(inputs, in)
		s.Step(m, in)
	}
	return inputs
}

// BenchmarkStep replays bot matches of every pairing. It also times the least that any rollback
// frame can cost, one copy and one hash of 1 KiB, and reports a step as a multiple of that floor.
func BenchmarkStep(b *testing.B) {
	b.Run("backstep", func(b *testing.B) { benchmarkStep(b, pairings(b)) })
	b.Run("skyline", func(b *testing.B) { benchmarkStep(b, skylinePairings(b)) })
}

func benchmarkStep(b *testing.B, matches []*roster.Match) {
	b.Helper()
	fights := make([][][2]fight.Input, len(matches))
	for i, m := range matches {
		fights[i] = recordBots(m)
	}
	b.ReportAllocs()
	current, s := 0, fight.New(matches[0])
	for b.Loop() {
		if int(s.Frame) == len(fights[current]) {
			current = (current + 1) % len(matches)
			s = fight.New(matches[current])
		}
		s.Step(matches[current], fights[current][s.Frame])
	}
	step := b.Elapsed()

	from, to := make([]byte, 1024), make([]byte, 1024)
	start := time.Now()
	for range b.N {
		copy(to, from)
		from[0] = byte(xxhash.Sum64(to))
	}
	floor := time.Since(start)
	require.Positive(b, floor)
	b.ReportMetric(float64(floor.Nanoseconds())/float64(b.N), "floor-ns")
	b.ReportMetric(float64(step)/float64(floor), "floors/op")
}
