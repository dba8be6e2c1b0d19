package fixed

import "github.com/backstep/backstep/rollback/internal/intmath"

// Atan2 returns the angle of the vector (x, y) in turns, from -One/2 to One/2, to within 0.51 of a
// Num's smallest step. Zero points along x, and One/4 along y. Atan2(0, 0) is 0.
func Atan2(y, x Num) Num {
	across, up := intmath.Abs(int64(x)), intmath.Abs(int64(y))
	angle := firstOctant(min(across, up), max(across, up))
	if up > across {
		angle = One/4 - angle
	}
	if x < 0 {
		angle = One/2 - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// AngleBetween returns the shortest turn from one angle to another, from -One/2 to One/2.
func AngleBetween(from, to Num) Num {
	turn := Num((int64(to) - int64(from)) % int64(One))
	switch {
	case turn > One/2:
		return turn - One
	case turn < -One/2:
		return turn + One
	}
	return turn
}

// firstOctant returns the arctangent of short/long, a ratio from 0 to 1.
func firstOctant(short, long int64) Num {
	switch {
	case short == 0:
		return 0
	case 12*short > 5*long:
		// The series converges slowly near 1, so measure back from the diagonal.
		return One/8 - smallArctangent(long-short, long+short)
	}
	return smallArctangent(short, long)
}

// smallArctangent sums the Taylor series to x¹³ with 30 fraction bits, for a ratio of at most 5/12.
func smallArctangent(short, long int64) Num {
	const precision, one, turnsPerRadian = 30, 1 << 30, 170891319
	x := short << precision / long
	squared := x * x >> precision
	sum := int64(0)
	for _, term := range [...]int64{one / 13, one / 11, one / 9, one / 7, one / 5, one / 3, one} {
		sum = term - sum*squared>>precision
	}
	const dropped = 2*precision - fractionBits
	radians := sum * x >> precision
	return Num((radians*turnsPerRadian + 1<<(dropped-1)) >> dropped)
}
