package fixed_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback/fixed"
)

func Example() {
	speed := 3 * fixed.One / 2
	x, y := speed.Mul(fixed.FromInt(2)), fixed.FromInt(-4)
	fmt.Println(speed, x, y, fixed.Hypot(x, y))
	// Output: 1.5 3 -4 5
}

func TestResultsAreTheExactOnesRoundedTowardZero(t *testing.T) {
	exact := func(value float64) fixed.Num {
		return fixed.Num(min(max(math.Trunc(value*65536), -math.MaxInt32), math.MaxInt32))
	}
	random := fixed.NewRand(1)
	for range 20000 {
		a := fixed.Num(int32(random.Uint64()) >> (6 + random.IntN(24)))
		b := fixed.Num(int32(random.Uint64())>>(6+random.IntN(24))) | 1
		require.Equal(t, exact(a.Float()*b.Float()), a.Mul(b), "%v × %v", a, b)
		require.Equal(t, exact(a.Float()/b.Float()), a.Div(b), "%v / %v", a, b)
		require.Equal(t, exact(math.Sqrt(a.Abs().Float())), a.Abs().Sqrt(), "√%v", a)
		require.InDelta(t, math.Hypot(a.Float(), b.Float()), fixed.Hypot(a, b).Float(), 1.0/65536)
		require.Equal(t, -a.Int(), (-a).Int())
	}
}

func TestWhatDoesNotFitSaturates(t *testing.T) {
	assert.Equal(t, fixed.Max, fixed.FromInt(40000))
	assert.Equal(t, -fixed.Max, fixed.FromInt(math.MinInt))
	assert.Equal(t, -fixed.Max, fixed.Max.Mul(-2*fixed.One))
	assert.Equal(t, -fixed.Max, (-fixed.One).Div(0))
	assert.Equal(t, fixed.Num(0), fixed.Ratio(0, 0))
	assert.Equal(t, fixed.Max, fixed.Num(math.MinInt32).Abs())
	assert.Equal(t, fixed.Max, fixed.Hypot(math.MinInt32, math.MinInt32))
	assert.Equal(t, fixed.Num(0), (-fixed.One).Sqrt())
}

func TestSineIsAccurateAndOdd(t *testing.T) {
	for turns := -fixed.One; turns <= fixed.One; turns += 3 {
		radians := turns.Float() * 2 * math.Pi
		require.InDelta(t, math.Sin(radians), fixed.Sin(turns).Float(), 1e-4)
		require.InDelta(t, math.Cos(radians), fixed.Cos(turns).Float(), 1e-4)
		require.Equal(t, -fixed.Sin(turns), fixed.Sin(-turns))
	}
	assert.Equal(t, fixed.One, fixed.Cos(0))
}

func TestRandFollowsTheSplitMix64Sequence(t *testing.T) {
	var random fixed.Rand
	assert.Equal(t, uint64(0xe220a8397b1dcdaf), random.Uint64())
	assert.Equal(t, uint64(0x6e789e6aa1b965f4), random.Uint64())
}

func TestRandCoversItsRangeEvenly(t *testing.T) {
	random := fixed.NewRand(7)
	var dice, quarters [6]int
	for range 60000 {
		dice[random.IntN(6)]++
		quarters[(random.Num()*4).Int()]++
	}
	assert.InDeltaSlice(t, []int{10000, 10000, 10000, 10000, 10000, 10000}, dice[:], 400)
	assert.InDeltaSlice(t, []int{15000, 15000, 15000, 15000, 0, 0}, quarters[:], 400)
	assert.Zero(t, random.IntN(-3))
}
