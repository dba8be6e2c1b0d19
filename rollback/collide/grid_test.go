package collide_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/internal/exact"
)

func ExampleGrid() {
	grid := collide.NewGrid[string](32*fixed.One, 100) // once, outside the state

	grid.Clear() // in every step
	grid.Add("far", collide.Circle(at(200, 0), 8*fixed.One))
	grid.Add("near", collide.Circle(at(50, 0), 8*fixed.One))
	grid.Add("aside", collide.Circle(at(50, 40), 8*fixed.One))

	for name := range grid.Sweep(collide.Circle(at(0, 0), fixed.One), at(300, 0)) {
		fmt.Println("the beam hits", name)
	}
	for name := range grid.Overlapping(collide.Circle(at(50, 50), 20*fixed.One)) {
		fmt.Println("the blast hits", name)
	}
	// Output:
	// the beam hits near
	// the beam hits far
	// the blast hits aside
}

func scatter(random *fixed.Rand, reach fixed.Num) fixed.Vec {
	return fixed.Vec{X: random.Between(-reach, reach), Y: random.Between(-reach, reach)}
}

func crowd(random *fixed.Rand, count int) []collide.Shape {
	shapes := make([]collide.Shape, count)
	for i := range shapes {
		shapes[i] = collide.Circle(scatter(random, 500*fixed.One), random.Between(4*fixed.One, 12*fixed.One))
	}
	return shapes
}

func fill(grid *collide.Grid[int], shapes []collide.Shape) {
	grid.Clear()
	for id, shape := range shapes {
		grid.Add(id, shape)
	}
}

func TestAGridAnswersAsTestingEveryShapeWould(t *testing.T) {
	type result struct {
		id  int
		hit collide.Hit
	}
	random := fixed.NewRand(1)
	for _, cellSize := range []fixed.Num{-1, 8 * fixed.One, 50 * fixed.One, fixed.Max} {
		grid := collide.NewGrid[int](cellSize, random.IntN(40))
		for range 2 {
			shapes := crowd(&random, 300)
			for i := range 60 {
				shapes[5*i].Half = scatter(&random, 40*fixed.One)
				shapes[i/10] = collide.Shape{Center: exact.Vec(&random), Half: exact.Vec(&random), Radius: exact.Num(&random)}
			}
			fill(grid, shapes)
			for _, shape := range shapes {
				move := scatter(&random, 100*fixed.One)
				var overlapping []int
				var want, got []result
				for id, other := range shapes {
					if shape.Overlaps(other) {
						overlapping = append(overlapping, id)
					}
					if hit, ok := shape.Sweep(move, other); ok {
						want = append(want, result{id, hit})
					}
				}
				slices.SortStableFunc(want, func(a, b result) int { return cmp.Compare(a.hit.Time, b.hit.Time) })
				require.Equal(t, overlapping, slices.Collect(grid.Overlapping(shape)))
				for id, hit := range grid.Sweep(shape, move) {
					got = append(got, result{id, hit})
					for range grid.Overlapping(shapes[id]) {
						break // a nested query, even one that is cut short, must not disturb this one
					}
				}
				require.Equal(t, want, got)
			}
		}
	}
}

// collideAll does a step's work: it separates every body from its neighbours, and fires a bullet from each.
func collideAll(grid *collide.Grid[int], shapes []collide.Shape) (total fixed.Vec) {
	fill(grid, shapes)
	for id, shape := range shapes {
		for other := range grid.Overlapping(shape) {
			if other != id {
				total = total.Add(shape.PushOut(shapes[other]))
			}
		}
		for _, hit := range grid.Sweep(collide.Circle(shape.Center.Add(at(20, 0)), fixed.One), at(12, 9)) {
			total = total.Add(hit.Normal)
			break
		}
	}
	return total
}

func TestAGridDoesNotAllocate(t *testing.T) {
	random := fixed.NewRand(2)
	shapes, grid := crowd(&random, 500), collide.NewGrid[int](32*fixed.One, 500)
	assert.NotZero(t, collideAll(grid, shapes))
	assert.Zero(t, testing.AllocsPerRun(3, func() { collideAll(grid, shapes) }))
}

func BenchmarkGrid(b *testing.B) {
	random := fixed.NewRand(2)
	shapes, grid := crowd(&random, 1000), collide.NewGrid[int](32*fixed.One, 1000)
	for b.Loop() {
		collideAll(grid, shapes)
	}
}
