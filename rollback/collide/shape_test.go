package collide_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/internal/exact"
)

func at(x, y int) fixed.Vec { return fixed.Vec{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }

func Example() {
	wall := collide.Box(at(51, 0), at(1, 100))
	bullet := collide.Circle(at(0, 0), 2*fixed.One)
	hit, ok := bullet.Sweep(at(96, 0), wall) // neither end of the move overlaps the wall
	fmt.Println(ok, hit.Time, hit.Normal)

	player := collide.Circle(at(45, 0), 8*fixed.One)
	fmt.Println(player.Overlaps(wall), player.PushOut(wall))
	// Output:
	// true 0.5 (-1, 0)
	// true (-3, 0)
}

// drawCase gives every kind of shape. A third of the cases have extreme numbers, and a third lie on
// a small lattice, where shapes often just touch.
func drawCase(random *fixed.Rand) (a, b collide.Shape, move fixed.Vec) {
	kind, shift := random.IntN(3), random.IntN(27)
	number := func(spread fixed.Num) fixed.Num {
		switch kind {
		case 0:
			return exact.Num(random)
		case 1:
			return random.Between(-spread, spread+1) << shift
		}
		return random.Between(-spread<<shift, spread<<shift)
	}
	vector := func(spread fixed.Num) fixed.Vec { return fixed.Vec{X: number(spread), Y: number(spread)} }
	shape := func() collide.Shape {
		s := collide.Shape{Center: vector(6)}
		if random.IntN(2) == 0 {
			s.Half = vector(3)
		}
		if random.IntN(2) == 0 {
			s.Radius = number(3)
		}
		return s
	}
	a, b = shape(), shape()
	if random.IntN(2) == 0 {
		return a, b, b.Center.Sub(a.Center).Add(vector(6))
	}
	return a, b, vector(12)
}

// model is two shapes in exact arithmetic, of which the first moves.
type model struct {
	from, move, half [2]exact.Rat
	radius           exact.Rat
}

func modelOf(a, b collide.Shape, move fixed.Vec) model {
	return model{
		from:   [2]exact.Rat{exact.Of(a.Center.X).Sub(exact.Of(b.Center.X)), exact.Of(a.Center.Y).Sub(exact.Of(b.Center.Y))},
		move:   [2]exact.Rat{exact.Of(move.X), exact.Of(move.Y)},
		half:   [2]exact.Rat{exact.Of(a.Half.X).Abs().Add(exact.Of(b.Half.X).Abs()), exact.Of(a.Half.Y).Abs().Add(exact.Of(b.Half.Y).Abs())},
		radius: exact.Of(a.Radius.Abs()).Add(exact.Of(b.Radius.Abs())),
	}
}

// gaps returns how far apart the boxes are along each axis, which is negative where they overlap.
func (m model) gaps(time exact.Rat) (x, y exact.Rat) {
	gap := func(axis int) exact.Rat { return m.from[axis].Add(m.move[axis].Mul(time)).Abs().Sub(m.half[axis]) }
	return gap(0), gap(1)
}

func positivePart(r exact.Rat) exact.Rat { return r.Add(r.Abs()).Div(exact.Int(2)) }

func (m model) overlapsAt(time exact.Rat) bool {
	x, y := m.gaps(time)
	if x.Sign() < 0 && y.Sign() < 0 {
		return true
	}
	x, y = positivePart(x), positivePart(y)
	return exact.Dot(x, y, x, y).Less(m.radius.Mul(m.radius))
}

// overlapsBy reports an overlap at any time up to the end. It tries every time at which the shapes
// can be nearest or deepest: at the ends, on passing a corner, where a gap is least, and where the
// two gaps are equal.
func (m model) overlapsBy(end exact.Rat) bool {
	try := func(numerator, denominator exact.Rat) bool {
		if denominator.Sign() == 0 {
			return false
		}
		time := exact.Int(0).Sub(numerator).Div(denominator)
		return time.Sign() > 0 && time.Less(end) && m.overlapsAt(time)
	}
	mx, my := m.move[0], m.move[1]
	found := m.overlapsAt(exact.Int(0)) || m.overlapsAt(end) || try(m.from[0], mx) || try(m.from[1], my)
	for _, side := range [][2]int64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		sx, sy := exact.Int(side[0]), exact.Int(side[1])
		x, y := m.from[0].Sub(m.half[0].Mul(sx)), m.from[1].Sub(m.half[1].Mul(sy))
		found = found || try(exact.Dot(x, y, mx, my), exact.Dot(mx, my, mx, my)) ||
			try(x.Mul(sx).Sub(y.Mul(sy)), mx.Mul(sx).Sub(my.Mul(sy)))
	}
	return found
}

func TestOverlapsAndSweepsAgreeWithExactArithmetic(t *testing.T) {
	random, laterHits := fixed.NewRand(1), 0
	for range 4000 {
		a, b, move := drawCase(&random)
		m, operands := modelOf(a, b, move), fmt.Sprintf("%#v %#v %#v", a, b, move)
		require.Equal(t, m.overlapsAt(exact.Int(0)), a.Overlaps(b), operands)
		hit, ok := a.Sweep(move, b)
		require.Equal(t, m.overlapsBy(exact.Int(1)), ok, operands)
		if !ok || a.Overlaps(b) {
			require.Zero(t, hit.Time, operands)
			continue
		}
		laterHits++
		require.False(t, m.overlapsBy(exact.Of(hit.Time)), operands)
		require.True(t, m.overlapsBy(exact.Of(hit.Time+1)), operands)
		require.InDelta(t, 1, hit.Normal.Len().Float(), 1e-4, operands)
		require.LessOrEqual(t, hit.Normal.Dot(move), fixed.Wide(move.Len()>>14), operands)
	}
	assert.Greater(t, laterHits, 500)
}

func TestPushOutIsTheShortestMoveThatSeparates(t *testing.T) {
	random, pushed := fixed.NewRand(2), 0
	for range 4000 {
		a, b, _ := drawCase(&random)
		push, operands := a.PushOut(b), fmt.Sprintf("%#v %#v", a, b)
		if !a.Overlaps(b) {
			require.Zero(t, push, operands)
			continue
		}
		m := modelOf(a, b, push)
		x, y := m.gaps(exact.Int(0))
		distance := x.Add(positivePart(y.Sub(x))) // the greater gap
		if x.Sign() > 0 && y.Sign() > 0 {
			distance = exact.Dot(x, y, x, y).Sqrt()
		}
		depth := m.radius.Sub(distance).Num()
		require.InDelta(t, int32(depth), int32(push.Len()), 3, operands)
		if depth < fixed.Max {
			pushed++
			require.False(t, m.overlapsAt(exact.Int(1)), operands)
		}
	}
	assert.Greater(t, pushed, 500)
}

func TestTheNormalPointsOutOfWhatWasHit(t *testing.T) {
	box := collide.Box(at(0, 0), at(10, 10))
	for _, c := range []struct {
		name         string
		mover        collide.Shape
		move, normal fixed.Vec
	}{
		{"a box on the top", collide.Box(at(0, 30), at(1, 1)), at(5, -40), at(0, 1)},
		{"a point on the left", collide.Circle(at(-30, 0), 0), at(40, 5), at(-1, 0)},
		{"a circle on a corner", collide.Circle(at(33, 14), 5*fixed.One), at(-40, 0), at(3, 4).Unit()},
		{"a circle that starts inside", collide.Circle(at(0, -9), fixed.One), at(0, -40), at(0, -1)},
	} {
		hit, ok := c.mover.Sweep(c.move, box)
		assert.True(t, ok, c.name)
		assert.Equal(t, c.normal, hit.Normal, c.name)
	}
	_, ok := collide.Box(at(0, 11), at(1, 1)).Sweep(at(50, 0), box)
	assert.False(t, ok, "sliding along a side is no hit")
}

func TestARayOfTheSmallestRadiusHitsASeamAndAWallWithNoThickness(t *testing.T) {
	const one = fixed.One
	for _, wall := range []collide.Shape{
		collide.Box(fixed.Vec{X: 5 * one, Y: one}, fixed.Vec{X: one, Y: one}), // its edge lies along the ray
		collide.Box(fixed.Vec{X: 5 * one}, fixed.Vec{Y: one}),
	} {
		_, point := collide.Circle(fixed.Vec{}, 0).Sweep(fixed.Vec{X: 10 * one}, wall)
		_, ray := collide.Circle(fixed.Vec{}, 1).Sweep(fixed.Vec{X: 10 * one}, wall)
		assert.False(t, point)
		assert.True(t, ray)
	}
}
