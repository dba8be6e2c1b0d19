package paint

import "math"

// Vec is a place or a direction.
type Vec struct{ X, Y float64 }

// V is short for Vec{x, y}.
func V(x, y float64) Vec { return Vec{x, y} }

// Heading returns the direction that is an angle, in degrees, from X toward Y.
func Heading(degrees float64) Vec {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return Vec{cos, sin}
}

// Add returns v+w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v-w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Mul returns v made k times as long.
func (v Vec) Mul(k float64) Vec { return Vec{v.X * k, v.Y * k} }

// Step returns the place that is k times direction away from v.
func (v Vec) Step(direction Vec, k float64) Vec { return v.Add(direction.Mul(k)) }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y }

// Len returns the length.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Perp returns v turned a quarter from X toward Y.
func (v Vec) Perp() Vec { return Vec{-v.Y, v.X} }

// Angle is the inverse of Heading.
func (v Vec) Angle() float64 { return math.Atan2(v.Y, v.X) * 180 / math.Pi }

// Mix returns the place that is t of the way to w.
func (v Vec) Mix(w Vec, t float64) Vec { return v.Step(w.Sub(v), t) }

// Unit returns v's direction. That of nothing is X.
func (v Vec) Unit() Vec {
	if length := v.Len(); length > 1e-9 {
		return v.Mul(1 / length)
	}
	return Vec{1, 0}
}

func (v Vec) cross(w Vec) float64 { return v.X*w.Y - v.Y*w.X }

// Space is a system of coordinates: where its origin and its two axes lie in the one around it.
type Space struct{ Origin, X, Y Vec }

// Scaled returns an upright space. A negative scale mirrors it.
func Scaled(origin Vec, x, y float64) Space { return Space{origin, Vec{x, 0}, Vec{0, y}} }

// Along returns a space that is turned and scaled so that x is its X axis.
func Along(origin, x Vec) Space { return Space{origin, x, x.Perp()} }

// Place returns where a point of the space lies.
func (s Space) Place(p Vec) Vec { return s.Origin.Add(s.Turn(p)) }

// Turn returns where a direction of the space points.
func (s Space) Turn(d Vec) Vec { return s.X.Mul(d.X).Step(s.Y, d.Y) }

// Unturn is the inverse of Turn.
func (s Space) Unturn(d Vec) Vec { return Vec{d.cross(s.Y), s.X.cross(d)}.Mul(1 / s.X.cross(s.Y)) }

// Nest returns inner, which is given in s, as seen from outside s.
func (s Space) Nest(inner Space) Space {
	return Space{s.Place(inner.Origin), s.Turn(inner.X), s.Turn(inner.Y)}
}

// Scale returns the size of one unit.
func (s Space) Scale() float64 { return math.Sqrt(math.Abs(s.X.cross(s.Y))) }

// Mix returns the number that is t of the way from a to b.
func Mix(a, b, t float64) float64 { return a + (b-a)*t }

// Clamp returns the number from low to high that is nearest to n.
func Clamp(n, low, high float64) float64 { return min(max(n, low), high) }

// Ramp rises from 0 at from to 1 at to, and is level outside them.
func Ramp(n, from, to float64) float64 {
	if from == to {
		if n < to {
			return 0
		}
		return 1
	}
	return Clamp((n-from)/(to-from), 0, 1)
}

// EaseOut bends a ramp so that it starts fast and settles.
func EaseOut(t float64) float64 { return 1 - (1-t)*(1-t)*(1-t) }

// Smooth bends a ramp so that it starts and ends gently.
func Smooth(t float64) float64 { return t * t * (3 - 2*t) }

// Noise returns a number from 0 to 1 that looks random but depends only on its arguments, so that
// a picture can be drawn again.
func Noise(seed, index int) float64 {
	n := uint64(seed)*0x9e3779b97f4a7c15 + uint64(index+1)*0xd1b54a32d192ed03
	n = (n ^ n>>31) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>29) * 0x94d049bb133111eb
	return float64(n>>40) / (1 << 24)
}
