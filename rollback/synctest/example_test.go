package synctest_test

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// In a test of your own, pass the error to t.Fatal.
func Example() {
	type race struct{ Distance [2]int32 }
	game, _ := rollback.Flat(&race{}, func(state *race, tick *rollback.Tick) {
		for player, input := range tick.Inputs {
			state.Distance[player] += int32(input)
		}
	})

	report, err := synctest.Run(game, 1000, synctest.Random(1, 0b11), synctest.Config{})
	fmt.Println(report.Frames, "frames,", report.Rollbacks, "rollbacks, error:", err)
	// Output: 1000 frames, 7972 rollbacks, error: <nil>
}

func ExampleTest() {
	type arena struct{ Health int32 }
	damage := int32(0) // the bug: no rollback restores this
	game, _ := rollback.Flat(&arena{Health: 1000}, func(state *arena, tick *rollback.Tick) {
		if tick.Frame == 30 {
			damage += 20
			state.Health -= damage
		}
	})

	test, err := synctest.New(game, synctest.Config{})
	for err == nil {
		err = test.Step(0, 0) // once a frame, with what the players hold
	}
	if failure, ok := errors.AsType[*synctest.Error](err); ok {
		fmt.Println("frame", failure.Frame, failure.Differences)
	}
	// Output: frame 30 [Health: 980 != 940]
}
