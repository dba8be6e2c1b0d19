// Package collide tells when circles and boxes meet, with the same answer on every processor.
//
// Whether two shapes overlap, or a moving one hits another, is decided exactly, for any positions
// and sizes. Shapes that only touch do not overlap. A [Grid] finds the shapes near one among many.
package collide

import (
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/internal/intmath"
)

// Shape is an upright box that is grown by a radius on every side. So it is a circle if Half is
// zero, a box if Radius is zero, a point if both are, and otherwise a capsule or a rounded box. The
// signs of Half and Radius are ignored. A Shape may be kept in a flat state.
type Shape struct {
	Center fixed.Vec
	// Half is half of the box's width and height.
	Half   fixed.Vec
	Radius fixed.Num
}

// Circle returns a circle.
func Circle(center fixed.Vec, radius fixed.Num) Shape { return Shape{Center: center, Radius: radius} }

// Box returns the box that reaches half.X to each side of its centre, and half.Y above and below.
func Box(center, half fixed.Vec) Shape { return Shape{Center: center, Half: half} }

// Overlaps reports whether the shapes overlap.
func (s Shape) Overlaps(other Shape) bool { return pairOf(s, other).overlaps() }

// PushOut returns the shortest move after which s no longer overlaps the other shape, or zero if it
// does not now. Where moves are equally short, as for equal centres, x goes before y and + before -.
func (s Shape) PushOut(other Shape) fixed.Vec {
	p := pairOf(s, other)
	if !p.overlaps() {
		return fixed.Vec{}
	}
	return p.pushOut().saturate()
}

// vec has the units of a fixed.Vec, and room for sums of them.
type vec struct{ x, y int64 }

func widen(v fixed.Vec) vec { return vec{int64(v.X), int64(v.Y)} }

func (v vec) add(w vec) vec            { return vec{v.x + w.x, v.y + w.y} }
func (v vec) sub(w vec) vec            { return vec{v.x - w.x, v.y - w.y} }
func (v vec) times(n int64) vec        { return vec{v.x * n, v.y * n} }
func (v vec) abs() vec                 { return vec{intmath.Abs(v.x), intmath.Abs(v.y)} }
func (v vec) signs() vec               { return vec{sign(v.x), sign(v.y)} }
func (v vec) dot(w vec) intmath.Int128 { return intmath.Dot(v.x, v.y, w.x, w.y) }
func (v vec) shorter(than int64) bool  { return intmath.Shorter(v.x, v.y, than) }

// beyond returns the way to v from the nearest point of the box that reaches half from the origin.
func (v vec) beyond(half vec) vec {
	return v.sub(vec{min(max(v.x, -half.x), half.x), min(max(v.y, -half.y), half.y)})
}

func (v vec) resize(length int64) vec {
	x, y := intmath.Resize(v.x, v.y, length)
	return vec{x, y}
}

func (v vec) saturate() fixed.Vec {
	return fixed.Vec{X: fixed.Num(intmath.Saturate(v.x)), Y: fixed.Num(intmath.Saturate(v.y))}
}

func sign(n int64) int64 { return min(max(n, -1), 1) }

// pair reduces two shapes to a point, and one shape at the origin with the sizes of both added up
// (their Minkowski sum). The two overlap just when the point is inside that shape.
type pair struct {
	point, half vec
	radius      int64
}

func pairOf(a, b Shape) pair {
	return pair{
		point:  widen(a.Center).sub(widen(b.Center)),
		half:   widen(a.Half).abs().add(widen(b.Half).abs()),
		radius: int64(a.Radius.Abs()) + int64(b.Radius.Abs()),
	}
}

func (p pair) overlaps() bool {
	gap := p.point.abs().sub(p.half)
	return gap.x < 0 && gap.y < 0 || vec{max(gap.x, 0), max(gap.y, 0)}.shorter(p.radius)
}

// outward returns the direction of the shortest way out, at any length.
func (p pair) outward() vec {
	if gap := p.point.beyond(p.half); gap != (vec{}) {
		return gap
	}
	if depth := p.half.sub(p.point.abs()); depth.x <= depth.y {
		return vec{x: sign(p.point.x) | 1}
	}
	return vec{y: sign(p.point.y) | 1}
}

func (p pair) pushOut() vec {
	direction := p.outward()
	if p.point.beyond(p.half) == (vec{}) {
		depth := p.half.sub(p.point.abs())
		return direction.times(min(depth.x, depth.y) + p.radius)
	}
	// Resizing rounds down, which would leave the shapes overlapping by a few units.
	gap := direction.resize(p.radius)
	for gap.shorter(p.radius) {
		gap = gap.add(direction.signs())
	}
	return gap.sub(direction)
}
