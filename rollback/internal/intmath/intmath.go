// Package intmath is the integer arithmetic that packages fixed and collide share.
package intmath

import (
	"math"
	"math/bits"
)

// Abs returns n without its sign. It must not be math.MinInt64.
func Abs(n int64) int64 { return max(n, -n) }

// Saturate limits n to what an int32 and its negation can hold.
func Saturate(n int64) int32 { return int32(min(max(n, -math.MaxInt32), math.MaxInt32)) }

// Sqrt is the integer square root, by Newton's method from an estimate that is too high.
func Sqrt(n uint64) uint64 {
	if n == 0 {
		return 0
	}
	guess := uint64(1) << ((bits.Len64(n) + 1) / 2)
	for {
		next := (guess + n/guess) / 2
		if next >= guess {
			return guess
		}
		guess = next
	}
}

// Resize returns the vector in the direction of (x, y) with at most that length, or zero for zero.
// The length must be within ±2³². Each result is short by less than 1 + length/2²⁸.
func Resize(x, y, length int64) (int64, int64) {
	// Scaling the direction to 31 bits keeps a short vector as precise as a long one.
	switch size := bits.Len64(uint64(Abs(x) | Abs(y))); {
	case size == 0:
		return 0, 0
	case size <= 31:
		x, y = x<<(31-size), y<<(31-size)
	default:
		x, y = x/(1<<(size-31)), y/(1<<(size-31))
	}
	roundedUp := int64(Sqrt(uint64(x*x+y*y)-1)) + 1
	return x * length / roundedUp, y * length / roundedUp
}

// Int128 is a signed integer of 128 bits, which holds sums of products exactly.
type Int128 struct {
	High int64
	Low  uint64
}

// Mul returns a×b.
func Mul(a, b int64) Int128 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	// The unsigned product took each negative operand for 2⁶⁴ more than it is.
	return Int128{int64(high) - a>>63&b - b>>63&a, low}
}

// Dot returns ax×bx + ay×by.
func Dot(ax, ay, bx, by int64) Int128 {
	x, y := Mul(ax, bx), Mul(ay, by)
	low, carry := bits.Add64(x.Low, y.Low, 0)
	return Int128{x.High + y.High + int64(carry), low}
}

// Less reports whether n < m.
func (n Int128) Less(m Int128) bool { return n.High < m.High || n.High == m.High && n.Low < m.Low }

// Negative reports whether n < 0.
func (n Int128) Negative() bool { return n.High < 0 }

// Shift returns n divided by 1<<places, rounded toward zero. The result must fit, and places be from 1 to 63.
func (n Int128) Shift(places uint) int64 {
	floor := n.High<<(64-places) | int64(n.Low>>places)
	if n.Negative() && n.Low<<(64-places) != 0 {
		return floor + 1
	}
	return floor
}

// Shorter reports whether the vector (x, y) is shorter than the length, which must not be negative.
func Shorter(x, y, length int64) bool {
	if max(Abs(x), Abs(y)) >= length {
		return false
	}
	if length <= math.MaxInt32 {
		return x*x+y*y < length*length
	}
	return Dot(x, y, x, y).Less(Mul(length, length))
}
