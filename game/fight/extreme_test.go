package fight_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// exercise runs everything that trusts checked data: the fight, a bot and the frame data.
func exercise(t *testing.T, m *roster.Match, seed uint64) {
	t.Helper()
	framedata.Measure(m)
	s, players, computer := fight.New(m), newMashers(m, seed), bot.New(m, 2, bot.Hard, seed)
	for range 2500 {
		inputs := mash(&players, &s)
		if seed%2 == 0 {
			inputs[1] = computer.Input(&s)
		}
		if seed%8 == 0 {
			// A habit makes the bot play the fight forward from states that it has guessed.
			inputs[0] = fight.Input(s.Frame%2) * fight.Light << (seed / 8 % 4)
		}
		s.Step(m, inputs)
		if fault := outOfRange(&s, m); fault != "" {
			t.Fatalf("seed %d, frame %d: %s\n%+v\n%s", seed, s.Frame, fault, s, m.Encode())
		}
	}
}

// Each round sets more of the data's numbers to the ends of their ranges, keeping the changes
// that the loader accepts.
func TestNoValidDataCrashesTheSimulation(t *testing.T) {
	extremes := []string{"0", "1", "-1", "2", "0.125", "10", "60", "100", "-100", "400", "600", "2000", "-2000", "10000", "100000"}
	number := regexp.MustCompile(`[=\[,](-?[0-9.]+)`)
	random, changes := fixed.NewRand(1), 0
	for range 4 {
		m := kitMatch(t)
		for round := range uint64(12) {
			for range 25 {
				data := string(m.Encode())
				places := number.FindAllStringSubmatchIndex(data, -1)
				place := places[random.IntN(len(places))]
				data = data[:place[2]] + extremes[random.IntN(len(extremes))] + data[place[3]:]
				if changed, err := roster.DecodeMatch([]byte(data)); err == nil {
					m = changed
					changes++
				}
			}
			exercise(t, m, round)
		}
	}
	assert.Greater(t, changes, 500)
}

// FuzzAnyValidData plays whatever the loader accepts.
func FuzzAnyValidData(f *testing.F) {
	f.Add(kitMatch(f).Encode(), uint64(1))
	f.Add(randomMatch(f, 1).Encode(), uint64(2))
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		if m, err := roster.DecodeMatch(data); err == nil {
			exercise(t, m, seed)
		}
	})
}
