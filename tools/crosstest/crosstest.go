// Package crosstest runs a game's sync test on this machine and as a program for another processor,
// and compares them frame by frame. That finds what one processor cannot show, such as an int that
// overflows at 32 bits.
//
// It is for Go tests, and needs the go command: [Compare] builds the test that calls it for the
// other platform, and runs that as far as the same call.
package crosstest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// Error is a game that reached another state on another platform.
type Error struct {
	Platform Platform
	// Frame is the first frame after which the states differ. It is -1 for the first state.
	Frame rollback.Frame
	// Differences has this machine's value as A, and the other platform's as B. A match that ends
	// differently has the path "Tick.End", and a group whose standings differ "Tick.Standings".
	Differences []rollback.Difference
}

func (e *Error) Error() string {
	var text strings.Builder
	when := fmt.Sprintf("after frame %d", e.Frame)
	if e.Frame < 0 {
		when = "before frame 0"
	}
	fmt.Fprintf(&text, "the state differs between platforms %s (%s != %s)", when, native, e.Platform)
	for _, difference := range e.Differences {
		fmt.Fprintf(&text, "\n  %v", difference)
	}
	text.WriteString("\nLikely causes: an int or uint that overflows at 32 bits, floats, unsafe.Sizeof, cap, " +
		"the time zone, or a first state that varies from run to run.")
	return text.String()
}

// Compare does what [synctest.Run] does, and then repeats it with the same inputs on each platform.
// With none given, it uses I386 where that runs natively, and Wasm elsewhere. A game that differs
// gives an [*Error], and one that fails the sync test here gives a *synctest.Error. A platform that
// cannot be built for or run is an error too.
//
// The code before the call runs again on each platform, and must make the game in the same way. The
// code after it does not run there. Compare adds a subtest, which a -run pattern must not leave out.
func Compare(t *testing.T, game rollback.Game, frames rollback.Frame, input synctest.Inputs, config synctest.Config, platforms ...Platform) error {
	t.Helper()
	folder, isChild := os.LookupEnv(folderVariable)
	var err error
	ran := false
	// The subtest's name is unique, so a child process can be told which of several calls to answer.
	t.Run("platforms", func(t *testing.T) {
		ran = true
		if isChild {
			err = answerParent(folder, game, config)
		} else {
			err = compare(t, game, frames, input, config, platforms)
		}
	})
	switch {
	case isChild && ran && err != nil:
		t.Fatal(err)
	case isChild && ran:
		t.SkipNow()
	case !isChild && !ran:
		return errors.New("crosstest: nothing was compared, because -run or -skip left out the subtest \"platforms\"")
	}
	return err
}

func compare(t *testing.T, game rollback.Game, frames rollback.Frame, input synctest.Inputs, config synctest.Config, platforms []Platform) error {
	if game == nil || input == nil {
		return errors.New("crosstest: Compare needs a game, and inputs such as those of synctest.Random")
	}
	first := game.Save(nil)
	ours, err := record(game, frames, input, config)
	if err != nil {
		return err
	}
	last := game.Save(nil)
	defer game.Load(last)
	game.Load(first)
	for state := range ours.simulate(game) {
		ours.States = append(ours.States, state.summary())
	}
	if len(platforms) == 0 {
		platforms = []Platform{defaultPlatform()}
	}
	for _, platform := range platforms {
		theirs, err := askChild(t, platform, ours)
		if err != nil {
			return fmt.Errorf("crosstest: %s: %w", platform, err)
		}
		if theirs != nil {
			game.Load(first)
			return &Error{platform, theirs.Frame, differences(game, ours, *theirs)}
		}
	}
	return nil
}

// differences simulates as far as the other platform's state, since only checksums were kept of ours.
func differences(game rollback.Game, run trace, theirs state) (found []rollback.Difference) {
	for ours := range run.simulate(game) {
		if ours.Frame != theirs.Frame {
			continue
		}
		found = rollback.Diff(game, ours.Snapshot, theirs.Snapshot)
		if ours.Ending != theirs.Ending {
			found = append(found, rollback.Difference{Path: "Tick.End", A: ours.Ending, B: theirs.Ending})
		}
		if ours.Standings != theirs.Standings {
			found = append(found, rollback.Difference{Path: "Tick.Standings", A: ours.Standings, B: theirs.Standings})
		}
		break
	}
	return found
}
