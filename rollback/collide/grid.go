package collide

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/backstep/backstep/rollback/fixed"
)

// Grid finds which of many shapes meet another, without testing them all. Each has an ID of your
// choice, such as an index or a pool.Handle. The answers and their order are those of testing every
// shape, so the cell size and capacity affect only the speed.
//
// A Grid is working memory, and no rollback restores it. Keep it outside the state, and in every
// step call Clear and Add before the first query. Queries may be nested. It is not safe for
// concurrent use, so give each game its own.
type Grid[ID any] struct {
	cellBits int
	bodies   []body[ID]
	buckets  []link // the bodies, by a hash of the cell that holds their centre
	large    link   // the bodies that reach further than a cell, which every query tests
	reach    vec    // the furthest that any other body reaches from its centre
	found    []found[ID]
}

// link is the start of a list of bodies: an index plus one, or 0 for an empty list.
type link int32

type body[ID any] struct {
	id    ID
	shape Shape
	next  link
}

// found is a result of a query that is under way. Those of a nested query follow its parent's.
type found[ID any] struct {
	id    ID
	order link
	hit   Hit
}

// NewGrid returns an empty grid that covers the whole plane. A good cell is about twice as wide as
// most shapes. The grid allocates only when it first holds more shapes than capacity, or when nested
// queries first have more results than that between them.
func NewGrid[ID any](cellSize fixed.Num, capacity int) *Grid[ID] {
	capacity = max(capacity, 1)
	return &Grid[ID]{
		cellBits: bits.Len32(uint32(max(cellSize, 1) - 1)),
		bodies:   make([]body[ID], 0, capacity),
		buckets:  make([]link, 2<<bits.Len(uint(capacity-1))),
		found:    make([]found[ID], 0, capacity),
	}
}

// Clear removes every shape.
func (g *Grid[ID]) Clear() {
	clear(g.buckets)
	g.bodies = g.bodies[:0]
	g.large = 0
	g.reach = vec{}
}

// Add adds a copy of a shape. A query that is under way does not see it.
func (g *Grid[ID]) Add(id ID, shape Shape) {
	list := &g.large
	if reach := shape.reach(); max(reach.x, reach.y) <= 1<<g.cellBits {
		list = g.bucket(g.cell(widen(shape.Center)))
		g.reach = vec{max(g.reach.x, reach.x), max(g.reach.y, reach.y)}
	}
	g.bodies = append(g.bodies, body[ID]{id, shape, *list})
	*list = link(len(g.bodies))
}

// Overlapping yields the shapes that overlap this one, in the order in which they were added. A
// shape that is in the grid finds itself too.
func (g *Grid[ID]) Overlapping(shape Shape) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		g.query(shape, fixed.Vec{}, false, func(id ID, _ Hit) bool { return yield(id) })
	}
}

// Sweep yields the shapes that this one hits in a move, as [Shape.Sweep] does. The earliest comes
// first, and those with equal times come in the order in which they were added.
func (g *Grid[ID]) Sweep(shape Shape, move fixed.Vec) iter.Seq2[ID, Hit] {
	return func(yield func(ID, Hit) bool) { g.query(shape, move, true, yield) }
}

func (g *Grid[ID]) query(shape Shape, move fixed.Vec, sweep bool, yield func(ID, Hit) bool) {
	start := len(g.found)
	g.visitNear(shape, widen(move), func(at link) {
		other := &g.bodies[at-1]
		var hit Hit
		var met bool
		if sweep {
			hit, met = shape.Sweep(move, other.shape)
		} else {
			met = shape.Overlaps(other.shape)
		}
		if met {
			g.found = append(g.found, found[ID]{other.id, at, hit})
		}
	})
	results := g.found[start:]
	slices.SortFunc(results, func(a, b found[ID]) int {
		return cmp.Or(cmp.Compare(a.hit.Time, b.hit.Time), cmp.Compare(a.order, b.order))
	})
	for _, result := range results {
		if !yield(result.id, result.hit) {
			break
		}
	}
	g.found = g.found[:start]
}

// visitNear visits, once each, at least the bodies that the shape can meet on its path.
func (g *Grid[ID]) visitNear(shape Shape, path vec, visit func(link)) {
	center, reach := widen(shape.Center), shape.reach().add(g.reach)
	low := center.sub(reach).add(vec{min(path.x, 0), min(path.y, 0)})
	high := center.add(reach).add(vec{max(path.x, 0), max(path.y, 0)})
	first, last := g.cell(low), g.cell(high)
	if columns, rows := last.x-first.x+1, last.y-first.y+1; columns > int64(len(g.bodies))/rows {
		for i := range g.bodies { // there are fewer bodies than cells to look in
			visit(link(i + 1))
		}
		return
	}
	for at := g.large; at != 0; at = g.bodies[at-1].next {
		visit(at)
	}
	for y := first.y; y <= last.y; y++ {
		for x := first.x; x <= last.x; x++ {
			g.visitCell(vec{x, y}, low, high, visit)
		}
	}
}

// visitCell visits the cell's bodies whose centres lie between low and high.
func (g *Grid[ID]) visitCell(cell, low, high vec, visit func(link)) {
	for at := *g.bucket(cell); at != 0; at = g.bodies[at-1].next {
		center := widen(g.bodies[at-1].shape.Center)
		near := (center.x-low.x)|(high.x-center.x)|(center.y-low.y)|(high.y-center.y) >= 0 // one branch for four signs
		if near && g.cell(center) == cell {                                                // several cells share a bucket
			visit(at)
		}
	}
}

func (g *Grid[ID]) cell(point vec) vec { return vec{point.x >> g.cellBits, point.y >> g.cellBits} }

func (g *Grid[ID]) bucket(cell vec) *link {
	hash := uint32(cell.x)*0x9e3779b1 + uint32(cell.y)*0x85ebca6b
	return &g.buckets[uint64(hash)*uint64(len(g.buckets))>>32]
}

// reach returns how far the shape extends from its centre along each axis.
func (s Shape) reach() vec {
	radius := int64(s.Radius.Abs())
	return widen(s.Half).abs().add(vec{radius, radius})
}
