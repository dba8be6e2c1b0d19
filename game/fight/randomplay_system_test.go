//go:build system

package fight_test

import (
	"testing"

	"github.com/backstep/backstep/game/fight"
)

func TestAMillionFramesOfRandomDataStayInRangeAndEnd(t *testing.T) {
	seed := *randomGames
	for frames := 0; frames < 1_000_000; seed++ {
		m := randomMatch(t, seed)
		for match := range uint64(4) {
			s, players := fight.New(m), newMashers(m, 4*seed+match)
			for ; s.Phase != fight.MatchOver; frames++ {
				s.Step(m, mash(&players, &s))
				requireInRange(t, &s, m, seed)
			}
		}
	}
}
