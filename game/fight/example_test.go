package fight_test

import (
	"fmt"
	"log"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

func Example() {
	content, err := roster.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	match, err := content.Match("ash", "wren", "harbour")
	if err != nil {
		log.Fatal(err)
	}

	state := fight.New(match)
	saved := state // a whole snapshot
	for state.Phase != fight.MatchOver {
		// Side 1 walks forward and jabs; side 2 does nothing.
		input := fight.Right
		if state.Frame%20 == 0 {
			input |= fight.Light
		}
		state.Step(match, [2]fight.Input{input, 0})
	}
	fmt.Println(state.Result())

	state = saved // a rollback
	fmt.Println(state.Result())
	// Output:
	// 1 true
	// 0 false
}
