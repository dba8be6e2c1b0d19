// Package menu is the game around the simulation, which does not import it.
package menu

import (
	"flag"
	"fmt"

	"planted/bugs"
	"planted/helper/tuning"
)

func init() { flag.BoolVar(&tuning.Options.FriendlyFire, "friendly-fire", false, "") }

func ChooseHard() {
	bugs.Difficulty = 3
	tuning.SetSpeed(4)
}

func Shop() string { return fmt.Sprint(&tuning.Prices[0], tuning.Prices) }
