package tournament_test

import (
	"fmt"

	"github.com/backstep/backstep/netplay/tournament"
)

// A game gets its view from netplay's Relay.Tournament.
func Example() {
	view := tournament.View{
		Entrants: []tournament.Entrant{{Name: "Ann"}, {Name: "Bo"}},
		Sets: []tournament.Set{{
			Number: 1, Position: tournament.Position{Section: tournament.Main, Round: 1, RoundName: "Final"},
			State: tournament.Playing, Entrants: [2]int{1, 2}, Score: [2]int{1, 0},
		}},
	}
	for _, part := range tournament.Arrange(view.Sets) {
		for _, round := range part.Rounds {
			for _, set := range round {
				one, two := view.Entrant(set.Entrants[0]), view.Entrant(set.Entrants[1])
				fmt.Printf("%s: %s %s, %s %s (%s)\n", set.RoundName, one.Name, set.ScoreText(0), two.Name, set.ScoreText(1), set.Remark())
			}
		}
	}
	// Output: Final: Ann 1, Bo 0 (Live)
}
