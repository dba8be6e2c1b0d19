package sim

import (
	"cmp"
	"math"
	"time"
)

type metres float32 // want `uses floating point: results differ.*fixed.Num`

type body struct {
	X     metres     // want `floating point`
	Trail [4]float64 // want `floating point`
	Phase complex64  // want `floating point`
	Mass  int32
}

const gravity = 0.5

func floats(b *body, d time.Duration) int32 {
	b.X += b.X*2 + 1      // want `floating point`
	_ = int(math.Sqrt(4)) // want `floating point`
	_ = int(d.Seconds())  // want `floating point`
	fall := gravity       // want `floating point`
	b.Mass = int32(fall)  // want `floating point`
	return int32(gravity*65536) + 1e3 + math.MaxInt8
}

func larger[T cmp.Ordered](a, b T) T { return max(a, b) }
