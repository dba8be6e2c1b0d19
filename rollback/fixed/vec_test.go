package fixed_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/internal/exact"
)

func ExampleVec() {
	player := fixed.Vec{X: 300 * fixed.One, Y: 400 * fixed.One}
	var enemy fixed.Vec
	enemy = enemy.MoveToward(player, 5*fixed.One)
	bullet := fixed.Polar(fixed.One/4, 12*fixed.One)

	fmt.Println(enemy, enemy.Dist(player), enemy.Within(player, 100*fixed.One))
	fmt.Println(bullet, bullet.Angle(), bullet.Unit())
	// Output:
	// (3, 4) 495 false
	// (0, 12) 0.25 (0, 1)
}

func TestDistantPointsAreNotNear(t *testing.T) {
	var origin fixed.Vec
	far, radius := fixed.Vec{X: 200 * fixed.One, Y: 200 * fixed.One}, 10*fixed.One
	assert.False(t, far.Within(origin, radius))
	assert.Greater(t, far.DistSquared(origin), radius.Squared())
	assert.Equal(t, "80000", (far.X.Squared() + far.Y.Squared()).String())
	assert.Equal(t, fixed.Max, far.X.Mul(far.X), "replays depend on what Mul gives")

	corner := fixed.Vec{X: 3 * fixed.One, Y: 4 * fixed.One}
	assert.True(t, corner.Within(origin, 5*fixed.One))
	assert.False(t, corner.Within(origin, 5*fixed.One-1))
}

func TestVectorResultsAreTheExactOnesRoundedTowardZero(t *testing.T) {
	random := fixed.NewRand(1)
	for range 3000 {
		v, w, n := exact.Vec(&random), exact.Vec(&random), exact.Num(&random)
		vx, vy, wx, wy, factor := exact.Of(v.X), exact.Of(v.Y), exact.Of(w.X), exact.Of(w.Y), exact.Of(n)
		dx, dy := wx.Sub(vx), wy.Sub(vy)
		squared := exact.Dot(dx, dy, dx, dy)
		operands := fmt.Sprint(v, w, n)

		require.Equal(t, fixed.Vec{X: vx.Add(wx).Num(), Y: vy.Add(wy).Num()}, v.Add(w), operands)
		require.Equal(t, fixed.Vec{X: dx.Num(), Y: dy.Num()}, w.Sub(v), operands)
		require.Equal(t, fixed.Vec{X: vx.Mul(factor).Num(), Y: vy.Mul(factor).Num()}, v.Scale(n), operands)
		require.Equal(t, factor.Mul(factor).Wide(), n.Squared(), operands)
		require.Equal(t, exact.Dot(vx, vy, wx, wy).Wide(), v.Dot(w), operands)
		require.Equal(t, vx.Mul(wy).Sub(vy.Mul(wx)).Wide(), v.Cross(w), operands)
		require.Equal(t, exact.Dot(vx, vy, vx, vy).Sqrt().Num(), v.Len(), operands)
		require.Equal(t, squared.Wide(), v.DistSquared(w), operands)
		require.Equal(t, squared.Sqrt().Num(), v.Dist(w), operands)
		for _, distance := range []fixed.Num{n, v.Dist(w), v.Dist(w) + 1} {
			limit := exact.Of(distance)
			require.Equal(t, distance >= 0 && !limit.Mul(limit).Less(squared), v.Within(w, distance), operands)
		}
		part := func(from, way exact.Rat) fixed.Num { return from.Add(exact.Of(way.Mul(factor).Wide())).Num() }
		require.Equal(t, fixed.Vec{X: part(vx, dx), Y: part(vy, dy)}, v.Lerp(w, n), operands)
	}
}

func TestResizingKeepsTheDirectionAndNeverOvershoots(t *testing.T) {
	random := fixed.NewRand(2)
	for range 2000 {
		from, to, step := exact.Vec(&random), exact.Vec(&random), exact.Num(&random).Abs()
		if random.IntN(2) == 0 {
			from = fixed.Vec{}
		}
		dx, dy := exact.Of(to.X).Sub(exact.Of(from.X)), exact.Of(to.Y).Sub(exact.Of(from.Y))
		length := exact.Dot(dx, dy, dx, dy).Sqrt()
		if length.Sign() == 0 {
			continue
		}
		x, y := dx.Mul(exact.Of(step)).Div(length), dy.Mul(exact.Of(step)).Div(length)
		check := func(got fixed.Vec) {
			slack := float64(1 + step>>28)
			require.InDelta(t, int64(x.Wide()), int64(got.X)-int64(from.X), slack, "%v %v %v", from, to, step)
			require.InDelta(t, int64(y.Wide()), int64(got.Y)-int64(from.Y), slack, "%v %v %v", from, to, step)
			require.True(t, got.Within(from, step))
		}
		if from == (fixed.Vec{}) {
			check(to.WithLen(step))
			require.Equal(t, from.MoveToward(to, step), to.Limit(step))
		}
		if exact.Of(step).Less(length) {
			check(from.MoveToward(to, step))
		} else {
			require.Equal(t, to, from.MoveToward(to, step))
		}
	}
	assert.Zero(t, fixed.Vec{}.Unit())
	assert.Zero(t, fixed.Vec{X: 5}.Limit(-1))
	assert.Equal(t, fixed.Vec{X: -46340, Y: 46340}, fixed.Vec{X: -1, Y: 1}.Unit())
}

func TestANumberMovesTowardItsTargetAndStopsThere(t *testing.T) {
	assert.Equal(t, fixed.Num(13), fixed.Num(10).MoveToward(20, 3))
	assert.Equal(t, fixed.Num(8), fixed.Num(10).MoveToward(8, 3))
	assert.Equal(t, fixed.Num(10), fixed.Num(10).MoveToward(20, -3))
	assert.Equal(t, fixed.Num(0), fixed.Max.MoveToward(-fixed.Max, fixed.Max))
}

// Angles are irrational, so the reference is float64, whose error is 10¹¹ times below a Num's last place.
func TestAtan2IsTheNearestAngleAndMirrorsExactly(t *testing.T) {
	random := fixed.NewRand(3)
	for i := range 40_000 {
		v := exact.Vec(&random)
		if i%2 == 0 {
			v = fixed.Polar(random.Num(), v.X)
		}
		want := math.Atan2(v.Y.Float(), v.X.Float()) / (2 * math.Pi) * float64(fixed.One)
		require.InDelta(t, want, float64(v.Angle()), 0.502, "%v", v)
		if v.Y > 0 && v.X != math.MinInt32 {
			require.Equal(t, -v.Angle(), fixed.Atan2(-v.Y, v.X))
			require.Equal(t, fixed.One/2-v.Angle(), fixed.Atan2(v.Y, -v.X))
		}
	}
}

func TestRotatingAddsToTheAngle(t *testing.T) {
	random := fixed.NewRand(4)
	for range 3000 {
		angle, turn := random.Between(-3*fixed.One, 3*fixed.One), random.Between(-fixed.One/2+2, fixed.One/2-1)
		turned := fixed.Polar(angle, 1000*fixed.One).Rotate(turn)
		require.InDelta(t, int32(turn), int32(fixed.AngleBetween(angle, turned.Angle())), 1)
		require.InEpsilon(t, 1000, turned.Len().Float(), 1e-4)
	}
	assert.Equal(t, fixed.Vec{X: -7, Y: 3}, fixed.Vec{X: 3, Y: 7}.Rotate(fixed.One/4))
	assert.Equal(t, fixed.Num(1), fixed.AngleBetween(fixed.Max, math.MinInt32))
}

func TestBetweenCoversItsRangeAndNoMore(t *testing.T) {
	random, seen := fixed.NewRand(5), map[fixed.Num]bool{}
	for range 100 {
		seen[random.Between(-2, 2)] = true
	}
	assert.Equal(t, map[fixed.Num]bool{-2: true, -1: true, 0: true, 1: true}, seen)
	assert.Equal(t, fixed.Num(7), random.Between(7, 3))
}
