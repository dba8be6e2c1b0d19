package crosstest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
	"github.com/backstep/backstep/rollback/pool"
	"github.com/backstep/backstep/rollback/synctest"
)

const mathsFrames = 3000

var controls = gamepad.MustFormat(gamepad.Bits{Buttons: 16, Left: 4, Right: 12, LeftTrigger: 3, RightTrigger: 12})

// maths is a game whose state is the result of every function of the maths packages, on numbers of every size.
type maths struct {
	Random  fixed.Rand
	Nums    [11]fixed.Num
	Wides   [4]fixed.Wide
	Vecs    [11]fixed.Vec
	Within  bool
	Pad     gamepad.State
	Packed  rollback.Input
	Shapes  pool.Pool[collide.Shape, [16]pool.Slot[collide.Shape]]
	Hit     collide.Hit
	History uint64 // depends on every earlier frame, and on the order of the grid's results
}

func (m *maths) num() fixed.Num { return fixed.Num(int32(m.Random.Uint64()) >> m.Random.IntN(24)) }
func (m *maths) vec() fixed.Vec { return fixed.Vec{X: m.num(), Y: m.num()} }

func (m *maths) calculate() {
	a, b, c, v, w := m.num(), m.num(), m.num(), m.vec(), m.vec()
	m.Nums = [...]fixed.Num{
		a.Mul(b), a.Div(b), a.Sqrt(), a.Lerp(b, c), a.MoveToward(b, c), fixed.AngleBetween(a, b),
		v.Angle(), v.Len(), v.Dist(w), v.Dot(w).Num(), m.Random.Between(a, b),
	}
	m.Wides = [...]fixed.Wide{a.Squared(), v.Dot(w), v.Cross(w), v.DistSquared(w)}
	m.Vecs = [...]fixed.Vec{
		fixed.Polar(a, b), v.Add(w), v.Sub(w), v.Scale(a), v.Unit(), v.WithLen(a), v.Limit(a), v.MoveToward(w, a),
		v.Lerp(w, a), v.Rotate(a), collide.Circle(v, a).PushOut(collide.Box(w, m.vec())),
	}
	m.Within = v.Within(w, a)
}

func (m *maths) collide(grid *collide.Grid[pool.Handle[collide.Shape]]) {
	grid.Clear()
	for handle, shape := range m.Shapes.All() {
		grid.Add(handle, *shape)
	}
	mover := collide.Circle(m.vec(), m.num())
	for handle, hit := range grid.Sweep(mover, m.vec()) {
		m.Hit = hit
		m.History = 31*m.History + uint64(handle.Index) + uint64(hit.Time)
	}
	for handle := range grid.Overlapping(mover) {
		m.Shapes.Remove(handle)
		break
	}
	m.Shapes.Add(collide.Shape{Center: m.vec(), Half: m.vec().Limit(m.num()), Radius: max(m.num(), 0)})
}

func newMaths(t *testing.T) rollback.Game {
	t.Helper()
	grid := collide.NewGrid[pool.Handle[collide.Shape]](64*fixed.One, 16)
	var game rollback.Game
	game, err := rollback.Flat(&maths{}, func(m *maths, tick *rollback.Tick) {
		m.History = rollback.Checksum(game.Save(nil))
		m.calculate()
		m.collide(grid)
		m.Pad = controls.Unpack(tick.Inputs[0])
		m.Packed = controls.Pack(gamepad.State{Left: m.vec(), Right: m.vec(), RightTrigger: m.num()})
	})
	require.NoError(t, err)
	return game
}

// Games' replays depend on these results, and on the layout of the types. Never change the checksum.
func TestTheMathsGivesTheSameResultsInEveryRelease(t *testing.T) {
	report, err := synctest.Run(newMaths(t), mathsFrames, synctest.Random(1, controls.Mask()), synctest.Config{Distance: 1})
	require.NoError(t, err)
	assert.Equal(t, uint64(0xf35621425b0d58f5), report.Checksum)
}
