package controls

import (
	"math"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/game/fight"
)

func reads(l *Latch, count int) (inputs []fight.Input) {
	for range count {
		inputs = append(inputs, l.Read())
	}
	return inputs
}

func TestATapBetweenTwoFramesRegistersOnce(t *testing.T) {
	var l Latch
	l.Sample(fight.Light, 0)
	l.Sample(0, 0)
	assert.Equal(t, []fight.Input{fight.Light, 0, 0}, reads(&l, 3))
}

func TestMashingThroughAStallRegistersOnce(t *testing.T) {
	var l Latch
	for range 100 {
		l.Sample(fight.Heavy, 0)
		l.Sample(0, 0)
	}
	assert.Equal(t, []fight.Input{fight.Heavy, 0, 0}, reads(&l, 3))
}

func TestAReleaseBetweenTwoFramesIsNotLost(t *testing.T) {
	var l Latch
	l.Sample(fight.Right, 0)
	require.Equal(t, fight.Right, l.Read())
	l.Sample(0, 0)
	l.Sample(fight.Right, 0)
	assert.Equal(t, []fight.Input{0, fight.Right, fight.Right}, reads(&l, 3))
}

func TestEveryPressRegistersOnceAtAnyPairOfRates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l Latch
		var last fight.Input
		seen, presses := 0, rapid.IntRange(1, 20).Draw(t, "presses")
		read := func(least int) {
			for _, in := range reads(&l, rapid.IntRange(least, 3).Draw(t, "reads")) {
				if in&^last != 0 {
					seen++
				}
				last = in
			}
		}
		for range presses {
			l.Sample(fight.Light, fight.Light)
			read(0)
			l.Sample(0, 0)
			read(2)
		}
		require.Equal(t, presses, seen)
	})
}

func stick(id ebiten.GamepadID, x, y float64, down ...int) []padState {
	pad := padState{id: id, x: x, y: y, buttons: make([]bool, 16)}
	for _, button := range down {
		pad.buttons[button] = true
	}
	return []padState{pad}
}

func TestAStickWithNoMappingPlaysOnAfterItIsPluggedInAgain(t *testing.T) {
	var p pads
	bindings := DefaultBindings()
	assert.Equal(t, fight.Light|fight.Down, p.input(&bindings, stick(0, 0, 0, 0, 14)), "button and hat")
	assert.Equal(t, fight.Right, p.input(&bindings, stick(0, 1, 0)))
	assert.Zero(t, p.input(&bindings, nil), "nothing stays held")
	assert.Equal(t, fight.Special, p.input(&bindings, stick(5, 0, 0, 3)))
	assert.Equal(t, fight.Up|fight.Left, p.input(&bindings, stick(5, -1, -1)))
}

func TestAnyButtonCanBeBound(t *testing.T) {
	var p pads
	bindings := DefaultBindings()
	bindings.Numbered[15] = fight.Heavy
	assert.Equal(t, fight.Heavy, p.input(&bindings, stick(0, 0, 0, 15)))
}

func TestAnAxisThatRestsAtOneEndIsNotADirection(t *testing.T) {
	var p pads
	bindings := DefaultBindings()
	assert.Zero(t, p.input(&bindings, stick(0, -1, -1)))
}

func TestAStandardPadGoesByTheButtonsPlaces(t *testing.T) {
	var p pads
	bindings := DefaultBindings()
	pad := stick(0, 1, 0, int(ebiten.StandardGamepadButtonRightLeft), int(ebiten.StandardGamepadButtonLeftBottom))
	pad[0].standard = true
	assert.Equal(t, fight.Light|fight.Down|fight.Right, p.input(&bindings, pad))
}

func TestALeversEightDirectionsAreEquallyWide(t *testing.T) {
	degrees := map[fight.Input]int{}
	for angle := range 360 {
		degrees[leverInput(math.Sincos(float64(angle)*math.Pi/180))]++
	}
	assert.Len(t, degrees, 8)
	for in, width := range degrees {
		assert.Equal(t, 45, width, in)
	}
	assert.Zero(t, leverInput(0.3, 0.3))
	assert.Zero(t, leverInput(math.NaN(), 1))
}
