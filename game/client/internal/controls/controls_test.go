package controls

import (
	"math"
	"testing"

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

func TestASticksEightDirectionsAreEquallyWide(t *testing.T) {
	degrees := map[fight.Input]int{}
	for angle := range 360 {
		degrees[stickInput(math.Sincos(float64(angle)*math.Pi/180))]++
	}
	assert.Len(t, degrees, 8)
	for in, width := range degrees {
		assert.Equal(t, 45, width, in)
	}
	assert.Zero(t, stickInput(0.3, 0.3))
	assert.Zero(t, stickInput(math.NaN(), 1))
}
