package fixed

import "github.com/backstep/backstep/rollback/internal/intmath"

// Vec is a point or a movement in the plane. No method overflows on the way to its result.
type Vec struct{ X, Y Num }

// Polar returns the vector with that angle, in turns, and that length.
func Polar(turns, length Num) Vec { return Vec{Cos(turns), Sin(turns)}.Scale(length) }

// Add returns v+w.
func (v Vec) Add(w Vec) Vec { return saturateVec(int64(v.X)+int64(w.X), int64(v.Y)+int64(w.Y)) }

// Sub returns v-w.
func (v Vec) Sub(w Vec) Vec { return saturateVec(v.minus(w)) }

// Scale returns v×factor.
func (v Vec) Scale(factor Num) Vec { return Vec{v.X.Mul(factor), v.Y.Mul(factor)} }

// Dot returns the dot product, which is positive if v and w are less than a right angle apart.
func (v Vec) Dot(w Vec) Wide { return dot(int64(v.X), int64(v.Y), int64(w.X), int64(w.Y)) }

// Cross returns v.X×w.Y - v.Y×w.X, which is positive if the shortest turn from v to w is positive.
func (v Vec) Cross(w Vec) Wide { return dot(int64(v.X), -int64(v.Y), int64(w.Y), int64(w.X)) }

// Len returns the length of v.
func (v Vec) Len() Num { return Hypot(v.X, v.Y) }

// Dist returns the distance between two points.
func (v Vec) Dist(w Vec) Num { return v.Sub(w).Len() }

// DistSquared returns the square of the distance between two points. It is quicker than Dist and
// never saturates, so use it to find the nearest of several.
func (v Vec) DistSquared(w Vec) Wide {
	x, y := v.minus(w)
	return dot(x, y, x, y)
}

// Within reports, exactly, whether two points are at most that far apart.
func (v Vec) Within(w Vec, distance Num) bool {
	x, y := v.minus(w)
	return distance >= 0 && !intmath.Mul(int64(distance), int64(distance)).Less(intmath.Dot(x, y, x, y))
}

// Unit returns v normalised: WithLen(One).
func (v Vec) Unit() Vec { return v.WithLen(One) }

// WithLen returns the vector in v's direction with that length, or zero if v is zero. It is never
// longer than was asked for, and is more precise than scaling the result of Unit.
func (v Vec) WithLen(length Num) Vec {
	return saturateVec(intmath.Resize(int64(v.X), int64(v.Y), int64(length)))
}

// Limit returns v, shortened to that length if it is longer. A negative length counts as 0.
func (v Vec) Limit(length Num) Vec { return Vec{}.MoveToward(v, length) }

// MoveToward returns v moved toward target by at most step. A negative step counts as 0.
func (v Vec) MoveToward(target Vec, step Num) Vec {
	if v.Within(target, step) {
		return target
	}
	x, y := target.minus(v)
	x, y = intmath.Resize(x, y, int64(max(step, 0)))
	return Vec{v.X + Num(x), v.Y + Num(y)} // between v and target, so it fits
}

// Lerp returns the point at part of the way from v to target, as [Num.Lerp] does.
func (v Vec) Lerp(target Vec, part Num) Vec {
	return Vec{v.X.Lerp(target.X, part), v.Y.Lerp(target.Y, part)}
}

// Angle returns the direction of v in turns, as [Atan2] does.
func (v Vec) Angle() Num { return Atan2(v.Y, v.X) }

// Rotate returns v turned by an angle, from x toward y. Each call can change the length by a part in
// 10,000, so for something that keeps turning, store the angle and use [Polar].
func (v Vec) Rotate(turns Num) Vec {
	sin, cos := Sin(turns), Cos(turns)
	return Vec{v.Dot(Vec{cos, -sin}).Num(), v.Dot(Vec{sin, cos}).Num()}
}

// String returns v as "(1.5, -2)".
func (v Vec) String() string { return "(" + v.X.String() + ", " + v.Y.String() + ")" }

func (v Vec) minus(w Vec) (x, y int64) { return int64(v.X) - int64(w.X), int64(v.Y) - int64(w.Y) }

func saturateVec(x, y int64) Vec { return Vec{saturate(x), saturate(y)} }
