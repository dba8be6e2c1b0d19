package planted

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/crosstest"

	"planted/world"
)

const frames = 600

// The test that starts these writes the maps bugSteps and idiomSteps, and reads what they print.
func TestBugs(t *testing.T) {
	for name, step := range bugSteps {
		t.Run(name, func(t *testing.T) {
			inputs := synctest.Random(1, 0xf)
			if _, err := synctest.Run(world.New(step), frames, inputs, synctest.Config{Twin: world.New(step)}); err != nil {
				fmt.Println("found", name, "synctest")
				return
			}
			if slices.Contains(strings.Fields(os.Getenv("ALREADY_FOUND")), name) {
				return // each comparison takes a build
			}
			err := crosstest.Compare(t, world.New(step), frames, inputs, synctest.Config{})
			if errors.As(err, new(*crosstest.Error)) {
				fmt.Println("found", name, "crosstest")
			} else if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestIdioms(t *testing.T) {
	var steps []world.Step
	for _, name := range slices.Sorted(maps.Keys(idiomSteps)) {
		steps = append(steps, idiomSteps[name])
	}
	config := synctest.Config{Distance: 2, Twin: world.New(steps...)}
	if err := crosstest.Compare(t, world.New(steps...), frames, synctest.Random(1, 0xf), config); err != nil {
		t.Fatal(err)
	}
}
