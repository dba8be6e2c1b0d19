//go:build system

package crosstest_test

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/crosstest"
)

func TestSystemTheMathsAgreesOnEveryProcessor(t *testing.T) {
	inputs := synctest.Random(1, controls.Mask())
	require.NoError(t, crosstest.Compare(t, newMaths(t), mathsFrames, inputs, synctest.Config{Distance: 1},
		crosstest.I386, crosstest.ARM64, crosstest.Wasm))
}

// The calls share a test, so each child process must also find the right one.
func TestSystemADifferenceNamesItsFirstFrameAndField(t *testing.T) {
	overflows := compare(t, newBank(t, bank{}, func(b *bank, _ *rollback.Tick) {
		b.Gold += 1000
		b.Interest = int64(int(b.Gold) * int(b.Gold))
	}), crosstest.I386)
	startsOtherwise := compare(t, newBank(t, bank{Gold: bits.UintSize}, func(*bank, *rollback.Tick) {}), crosstest.I386)
	endsOtherwise := compare(t, newBank(t, bank{}, func(_ *bank, tick *rollback.Tick) {
		if tick.Frame == bits.UintSize {
			tick.End(1)
		}
	}), crosstest.I386)
	panics := compare(t, newBank(t, bank{}, func(b *bank, _ *rollback.Tick) {
		b.Gold = make([]int32, bits.UintSize)[40]
	}), crosstest.I386)

	want := func(frame rollback.Frame, path, here, there string) error {
		return &crosstest.Error{Platform: crosstest.I386, Frame: frame, Differences: []rollback.Difference{{Path: path, A: here, B: there}}}
	}
	assert.Equal(t, want(46, "Interest", "2209000000", "-2085967296"), overflows)
	assert.Equal(t, want(-1, "Gold", "64", "32"), startsOtherwise)
	assert.Equal(t, want(32, "Tick.End", "not called", "End(1)"), endsOtherwise)
	require.ErrorContains(t, overflows, "after frame 46 (amd64 != 386)\n  Interest: 2209000000 != -2085967296\n")
	require.ErrorContains(t, panics, "index out of range")
}

func TestSystemEveryWayToHoldAStateCanBeCompared(t *testing.T) {
	t.Chdir(t.TempDir()) // which must not keep the test from being built again
	step := func(b *bank, tick *rollback.Tick) { rollback.Mark(tick, b).Interest += int64(tick.Inputs[0]) }
	tracked, err := rollback.Tracked(&bank{}, step)
	require.NoError(t, err)
	reflected, err := rollback.Reflected(&bank{}, step)
	require.NoError(t, err)
	sparse, err := rollback.Sparse(newBank(t, bank{}, step), 4)
	require.NoError(t, err)
	for _, game := range []rollback.Game{tracked, reflected, sparse} {
		require.NoError(t, compare(t, game))
	}
}

func TestSystemAGroupsCommandsReachTheOtherPlatform(t *testing.T) {
	config := synctest.Config{Distance: 2, Group: synctest.RandomGroup(synctest.GroupOptions{Seed: 1})}
	game := newBank(t, bank{}, func(b *bank, tick *rollback.Tick) {
		b.Gold += int32(len(tick.Joins())) + int32(tick.Inputs[15])
		if tick.Frame > 100 && len(tick.Commands()) > 0 {
			score := int(b.Gold) + 1
			tick.SetStanding(0, rollback.Standing{Score: int64(score << 32)})
		}
	})
	var failure *crosstest.Error
	require.ErrorAs(t, crosstest.Compare(t, game, 300, synctest.Random(1, 3), config, crosstest.I386), &failure)
	assert.Greater(t, failure.Frame, rollback.Frame(100))
	require.Len(t, failure.Differences, 1)
	assert.Equal(t, "Tick.Standings", failure.Differences[0].Path)
}
