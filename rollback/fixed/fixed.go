// Package fixed is arithmetic that gives the same bits on every processor: fixed-point numbers,
// vectors, angles and a seeded random generator. Floats do not, because compilers fuse operations on some
// processors and not on others.
//
// Everything rounds toward zero, so negating an operand negates the result exactly and a game
// plays the same facing left as facing right. Nothing panics: results that do not fit saturate.
//
// A [Num] holds the square of nothing above 181, so compare distances with [Vec.Within] or
// [Vec.DistSquared], and not by adding the results of Mul.
package fixed

import (
	"math"

	"github.com/backstep/backstep/rollback/internal/intmath"
)

// Num is a signed number with 16 bits on each side of the point. Add, subtract and compare it
// with Go's operators, which wrap on overflow as they do for any int32.
type Num int32

const fractionBits = 16

const (
	// One is the number 1. Constants can be written with it: 3 * One / 2.
	One Num = 1 << fractionBits
	// Max is the largest Num, just under 32,768. Results saturate at Max and -Max.
	Max Num = math.MaxInt32
)

// FromInt returns n as a Num.
func FromInt(n int) Num {
	return saturate(min(max(int64(n), -math.MaxInt32), math.MaxInt32) << fractionBits)
}

// Ratio returns numerator/denominator.
func Ratio(numerator, denominator int32) Num {
	return Num(numerator).Div(Num(denominator))
}

// Int returns the whole part of n.
func (n Num) Int() int { return int(n / One) }

// Float returns n exactly, for drawing. The result must never find its way back into the state.
func (n Num) Float() float64 { return float64(n) / float64(One) } //detcheck:ignore exact, and only for drawing

// Abs returns n without its sign.
func (n Num) Abs() Num { return saturate(max(int64(n), -int64(n))) }

// Mul returns n×m. For a square, which seldom fits in a Num, use [Num.Squared].
func (n Num) Mul(m Num) Num { return saturate(int64(n) * int64(m) / int64(One)) }

// Div returns n/m. Dividing by zero saturates, and 0/0 is 0.
func (n Num) Div(m Num) Num {
	if m == 0 {
		return saturate(int64(n) * int64(Max))
	}
	return saturate(int64(n) << fractionBits / int64(m))
}

// Sqrt returns the square root of n, or 0 if n is negative.
func (n Num) Sqrt() Num {
	return Num(intmath.Sqrt(uint64(max(n, 0)) << fractionBits))
}

// Hypot returns the length of the vector (x, y), without overflow on the way.
func Hypot(x, y Num) Num {
	return saturate(int64(intmath.Sqrt(uint64(int64(x)*int64(x)) + uint64(int64(y)*int64(y)))))
}

// Lerp returns the number at part of the way from n to target: n itself at 0, and target at One.
// Beyond those it extrapolates. The move is what is rounded toward zero, so it is the same wherever n lies.
func (n Num) Lerp(target, part Num) Num {
	return saturate(int64(n) + (int64(target)-int64(n))*int64(part)/int64(One))
}

// MoveToward returns n moved toward target by at most step. A negative step counts as 0.
func (n Num) MoveToward(target, step Num) Num {
	limit := int64(max(step, 0))
	return Num(min(max(int64(target), int64(n)-limit), int64(n)+limit))
}

// Sin returns the sine of an angle given in turns (One is a full circle), within 1/10,000.
func Sin(turns Num) Num {
	const half, quarter = One / 2, One / 4
	angle := turns & (One - 1)
	sign := Num(1)
	if angle >= half {
		angle -= half
		sign = -1
	}
	if angle > quarter {
		angle = half - angle
	}
	// The Taylor series of sin(πx/2) to x⁹ with 30 fraction bits, for x from 0 to 1.
	const precision = 30
	x := int64(angle) << (precision - fractionBits + 2)
	squared := x * x >> precision
	sum := int64(0)
	for _, term := range [...]int64{172272, -5026995, 85569306, -693598668, 1686629713} {
		sum = term + sum*squared>>precision
	}
	return sign * Num(sum*x>>(2*precision-fractionBits))
}

// Cos returns the cosine of an angle given in turns.
func Cos(turns Num) Num { return Sin(turns + One/4) }

// String returns n in decimal, with the five places that tell any two Nums apart.
func (n Num) String() string { return Wide(n).String() }

func saturate(n int64) Num { return Num(intmath.Saturate(n)) }
