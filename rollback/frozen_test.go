package rollback_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// fleetV1 was released, and fleet is what it has become.
type fleetV1 struct {
	Turn  uint8
	Ships [2]struct {
		Hull int32 `rollback:"Health"`
		Aim  int16
	}
}

type fleet struct {
	Wind  int64
	Ships [3]struct {
		Aim    int16
		Shield bool
		Health int32
	}
	Turn uint8
}

func noStep[S any](*S, *rollback.Tick) {}

func TestAChangedStateSavesLoadsAndDiffsAsItsFrozenLayout(t *testing.T) {
	old, now := fleetV1{Turn: 7}, fleet{Turn: 7, Wind: 5}
	old.Ships[1].Hull, old.Ships[1].Aim = -900, 3
	now.Ships[1].Health, now.Ships[1].Aim = -900, 3
	first := now
	released, err := rollback.Flat(&old, noStep)
	require.NoError(t, err)
	game, err := rollback.FlatAs[fleetV1](&now, noStep)
	require.NoError(t, err)
	assert.Equal(t, rollback.Fingerprint(released), rollback.Fingerprint(game))
	assert.Equal(t, released.Save(nil), game.Save(nil))

	now.Wind, now.Ships[1].Shield, now.Ships[2].Health = 6, true, 1
	assert.Equal(t, released.Save(nil), game.Save(nil), "what the old layout lacks is not saved")
	now.Ships[0].Health = 4
	assert.Equal(t, []rollback.Difference{{Path: "Ships[0].Hull", A: "0", B: "4"}}, rollback.Diff(game, released.Save(nil), game.Save(nil)))
	game.Load(released.Save(nil))
	assert.Equal(t, first, now, "and goes back to its first value")
}

func frozenError[Frozen any]() error {
	_, err := rollback.FlatAs[Frozen](&fleet{}, noStep)
	return err
}

func TestAFrozenLayoutThatTheStateCannotFillIsRefusedByField(t *testing.T) {
	for want, err := range map[string]error{
		"fleet has no field Hull":                    frozenError[struct{ Hull int32 }](),
		"fleet.Turn is uint8, but was uint16":        frozenError[struct{ Turn uint16 }](),
		"fleet.Ships has 3 elements, but had 4":      frozenError[struct{ Ships [4]struct{} }](),
		"fleet.Ships[].Aim is int16, but was uint16": frozenError[struct{ Ships [1]struct{ Aim uint16 } }](),
		"floats round differently":                   frozenError[struct{ Wind float64 }](),
		"no field Turn for the frozen field Round": frozenError[struct {
			Turn  uint8
			Round uint8 `rollback:"Turn"`
		}](),
	} {
		assert.ErrorContains(t, err, want)
	}
}

// A game whose second rules version added a field still plays the first as it was released.
func ExampleFlatAs() {
	type tugV1 struct{ Rope int32 }
	type tug struct{ Rope, Fatigue int32 }

	released, _ := rollback.Flat(&tugV1{}, func(*tugV1, *rollback.Tick) {})
	rules1, _ := rollback.FlatAs[tugV1](&tug{}, func(*tug, *rollback.Tick) {})
	rules2, _ := rollback.Flat(&tug{}, func(*tug, *rollback.Tick) {})
	fmt.Println(rollback.Fingerprint(rules1) == rollback.Fingerprint(released), rollback.Fingerprint(rules2) == rollback.Fingerprint(released))
	// Output: true false
}
