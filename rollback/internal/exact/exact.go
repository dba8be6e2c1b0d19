// Package exact gives the tests of the maths packages random numbers of every size, and arithmetic
// that neither rounds nor overflows to compare their results with.
package exact

import (
	"math"
	"math/big"

	"github.com/backstep/backstep/rollback/fixed"
)

// Num draws numbers of every magnitude about equally often, and now and then an extreme one.
func Num(random *fixed.Rand) fixed.Num {
	if random.IntN(8) == 0 {
		return [...]fixed.Num{0, 1, -1, fixed.One, fixed.Max, -fixed.Max, math.MinInt32}[random.IntN(7)]
	}
	return fixed.Num(int32(random.Uint64()) >> max(random.IntN(36)-6, 0))
}

// Vec draws a vector of two results of Num.
func Vec(random *fixed.Rand) fixed.Vec { return fixed.Vec{X: Num(random), Y: Num(random)} }

// Rat is a rational number whose methods return new values, so that formulas read as they are written.
type Rat struct{ value *big.Rat }

// Of returns the value of a fixed-point number.
func Of[N fixed.Num | fixed.Wide](n N) Rat { return Rat{big.NewRat(int64(n), int64(fixed.One))} }

// Int returns a whole number.
func Int(n int64) Rat { return Rat{big.NewRat(n, 1)} }

// Add returns r+s.
func (r Rat) Add(s Rat) Rat { return Rat{new(big.Rat).Add(r.value, s.value)} }

// Sub returns r-s.
func (r Rat) Sub(s Rat) Rat { return Rat{new(big.Rat).Sub(r.value, s.value)} }

// Mul returns r×s.
func (r Rat) Mul(s Rat) Rat { return Rat{new(big.Rat).Mul(r.value, s.value)} }

// Div returns r/s.
func (r Rat) Div(s Rat) Rat { return Rat{new(big.Rat).Quo(r.value, s.value)} }

// Abs returns r without its sign.
func (r Rat) Abs() Rat { return Rat{new(big.Rat).Abs(r.value)} }

// Less reports whether r < s.
func (r Rat) Less(s Rat) bool { return r.value.Cmp(s.value) < 0 }

// Sign returns -1, 0 or 1.
func (r Rat) Sign() int { return r.value.Sign() }

// Sqrt returns the square root, rounded down to 100 binary places.
func (r Rat) Sqrt() Rat {
	scaled := new(big.Int).Lsh(r.value.Num(), 200)
	scaled.Sqrt(scaled.Quo(scaled, r.value.Denom()))
	return Rat{new(big.Rat).SetFrac(scaled, new(big.Int).Lsh(big.NewInt(1), 100))}
}

// Wide rounds r toward zero.
func (r Rat) Wide() fixed.Wide {
	scaled := new(big.Int).Mul(r.value.Num(), big.NewInt(int64(fixed.One)))
	return fixed.Wide(scaled.Quo(scaled, r.value.Denom()).Int64())
}

// Num rounds r toward zero, and saturates it.
func (r Rat) Num() fixed.Num { return fixed.Num(min(max(r.Wide(), -math.MaxInt32), math.MaxInt32)) }

// Dot returns ax×bx + ay×by.
func Dot(ax, ay, bx, by Rat) Rat { return ax.Mul(bx).Add(ay.Mul(by)) }
