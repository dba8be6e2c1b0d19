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
	for _, set := range view.Sets {
		one, two := view.Entrant(set.Entrants[0]), view.Entrant(set.Entrants[1])
		fmt.Printf("%s: %s %d, %s %d (%s)\n", set.RoundName, one.Name, set.Score[0], two.Name, set.Score[1], set.State)
	}
	// Output: Final: Ann 1, Bo 0 (playing)
}
