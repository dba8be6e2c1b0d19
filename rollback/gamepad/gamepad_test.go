package gamepad_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
	"github.com/backstep/backstep/rollback/internal/exact"
)

func Example() {
	const dash = 1 << 0
	controls := gamepad.MustFormat(gamepad.Bits{Buttons: 2, Left: 4, Right: 7, RightTrigger: 3})

	// Where the device is read:
	input := controls.Pack(gamepad.State{
		Buttons:      dash,
		Left:         gamepad.Stick(-1, 0, 0.15),
		Right:        gamepad.Stick(0.05, 0.1, 0.15), // within the dead zone
		RightTrigger: gamepad.Trigger(1, 0.1),
	})

	// In the step:
	pad := controls.Unpack(input)
	fmt.Println(pad.Buttons&dash != 0, pad.Left, pad.Right, pad.RightTrigger)
	// Output: true (-1, 0) (0, 0) 1
}

var fullest = gamepad.MustFormat(gamepad.Bits{Buttons: 16, Left: 4, Right: 12, LeftTrigger: 3, RightTrigger: 12})

func TestTheBitsLieWhereReplaysExpectThem(t *testing.T) {
	format := gamepad.MustFormat(gamepad.Bits{Buttons: 4, Left: 4, Right: 4, LeftTrigger: 4, RightTrigger: 4})
	state := gamepad.State{
		Buttons: 0xf9, Left: fixed.Vec{X: -fixed.One}, Right: fixed.Vec{X: -1, Y: fixed.Max},
		LeftTrigger: fixed.One / 3, RightTrigger: 2 * fixed.One,
	}
	assert.Equal(t, rollback.Input(0xf_5_70_0f_9), format.Pack(state))
	assert.Equal(t, rollback.Input(0xfffffff), format.Mask())
	assert.Equal(t, rollback.Input(0xf), format.ButtonMask())
	assert.Zero(t, testing.AllocsPerRun(10, func() { format.Unpack(format.Pack(state)) }))
}

func TestRestIsZeroAndNoStateIsAbsent(t *testing.T) {
	assert.Zero(t, fullest.Pack(gamepad.State{Left: fixed.Vec{X: -9, Y: 9}, LeftTrigger: -fixed.One}))
	assert.Zero(t, fullest.Unpack(0))
	assert.Zero(t, fullest.Unpack(rollback.Absent))
	assert.Equal(t, ^rollback.Absent, fullest.Mask())
}

func TestEachControlComesBackAsTheNearestLevel(t *testing.T) {
	nearest := func(value fixed.Num, bits int) fixed.Num {
		levels := exact.Int(1<<bits - 1)
		level := exact.Of(value).Abs().Mul(levels).Add(exact.Of(fixed.One/2)).Wide() / fixed.Wide(fixed.One)
		if value < 0 {
			level = -level
		}
		return exact.Int(int64(level)).Div(levels).Num()
	}
	random := fixed.NewRand(1)
	for range 3000 {
		stickBits, triggerBits := 2+random.IntN(11), 1+random.IntN(12)
		format := gamepad.MustFormat(gamepad.Bits{Buttons: 3, Left: stickBits, Right: stickBits, RightTrigger: triggerBits})
		stick, trigger := fixed.Polar(random.Num(), random.Between(0, fixed.One-32)), random.Num()
		rounded := fixed.Vec{X: nearest(stick.X, stickBits-1), Y: nearest(stick.Y, stickBits-1)}.Limit(fixed.One)
		sent := gamepad.State{Buttons: 13, Left: stick, Right: stick.Scale(-fixed.One), LeftTrigger: trigger, RightTrigger: trigger}
		want := gamepad.State{Buttons: 5, Left: rounded, Right: rounded.Scale(-fixed.One), RightTrigger: nearest(trigger, triggerBits)}
		require.Equal(t, want, format.Unpack(format.Pack(sent)))
	}
}

func TestAFullPushHasTheLengthOneInEveryDirection(t *testing.T) {
	for bits := 2; bits <= 12; bits++ {
		format := gamepad.MustFormat(gamepad.Bits{Left: bits})
		for angle := fixed.Num(0); angle < fixed.One; angle += 61 {
			stick := format.Unpack(format.Pack(gamepad.State{Left: fixed.Polar(angle, fixed.One)})).Left
			require.InDelta(t, 1, stick.Len().Float(), 1e-4, "%d bits at %v", bits, angle)
			require.LessOrEqual(t, fixed.AngleBetween(angle, stick.Angle()).Abs(), fixed.One>>(bits+2)+2, "%d bits at %v", bits, angle)
		}
	}
}

func TestSevenBitsAimToWithinADegree(t *testing.T) {
	format := gamepad.MustFormat(gamepad.Bits{Right: 7})
	for angle := fixed.Num(0); angle < fixed.One; angle += 7 {
		aim := format.Unpack(format.Pack(gamepad.State{Right: fixed.Polar(angle, fixed.One)})).Right
		require.Less(t, fixed.AngleBetween(angle, aim.Angle()).Abs(), fixed.One/360)
	}
}

func TestNoInputGivesAControlBeyondItsRange(t *testing.T) {
	random := fixed.NewRand(2)
	for range 5000 {
		pad := fullest.Unpack(rollback.Input(random.Uint64()))
		require.True(t, pad.Left.Within(fixed.Vec{}, fixed.One) && pad.Right.Within(fixed.Vec{}, fixed.One), pad)
		require.LessOrEqual(t, max(uint32(pad.LeftTrigger), uint32(pad.RightTrigger)), uint32(fixed.One))
	}
}

func TestADeviceRisesEvenlyFromItsDeadZone(t *testing.T) {
	assert.Equal(t, fixed.Vec{Y: -fixed.One / 2}, gamepad.Stick(0, -0.625, 0.25))
	assert.Equal(t, fixed.Vec{X: 1, Y: 1}.Unit(), gamepad.Stick(1, 1, 0.25))
	assert.Equal(t, fixed.One/2, gamepad.Trigger(0.5, -1))
	for _, resting := range []float64{0, 0.25, math.NaN(), math.Inf(-1)} {
		assert.Zero(t, gamepad.Stick(resting, 0, 0.25))
		assert.Zero(t, gamepad.Trigger(resting, 0.25))
	}
}

func TestABadFormatNamesItsMistake(t *testing.T) {
	for bits, want := range map[gamepad.Bits]string{
		{Left: 1}:                        "gamepad: Left has 1 bits; give it 0, or 2 to 12",
		{Buttons: 33}:                    "gamepad: Buttons has 33 bits; give it 0, or 1 to 32",
		{RightTrigger: -1}:               "gamepad: RightTrigger has -1 bits; give it 0, or 1 to 12",
		{Buttons: 32, Left: 8, Right: 8}: "gamepad: the controls take 64 bits, counting both axes of each stick, but an input has 63",
	} {
		assert.PanicsWithValue(t, want, func() { gamepad.MustFormat(bits) })
	}
}
