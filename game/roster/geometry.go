package roster

import (
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/rollback/fixed"
)

// Vec is a place in centimetres or a velocity in centimetres a frame. In a fighter's data, X
// points the way that the fighter faces. Y points up from the feet.
type Vec struct{ X, Y fixed.Num }

// Box is a rectangle, in the same space as Vec.
type Box struct{ Left, Bottom, Right, Top fixed.Num }

// At places a box of a fighter's data in the world, for a facing of 1 (right) or -1 (left).
func (b Box) At(origin Vec, facing int8) Box {
	if facing < 0 {
		b.Left, b.Right = -b.Right, -b.Left
	}
	return Box{b.Left + origin.X, b.Bottom + origin.Y, b.Right + origin.X, b.Top + origin.Y}
}

// Overlaps reports whether the boxes share more than an edge.
func (b Box) Overlaps(other Box) bool {
	return b.Left < other.Right && other.Left < b.Right && b.Bottom < other.Top && other.Bottom < b.Top
}

// Span is a run of a move's frames, ends included. A move's first frame is 1.
type Span struct{ First, Last int32 }

// Has reports whether frame is in the span.
func (s Span) Has(frame int32) bool { return s.First <= frame && frame <= s.Last }

func readBoxes(t *datafile.Table, key string, limit int) []Box {
	var boxes []Box
	for _, row := range t.Rows(key, limit, within(maxDistance), "x", "y", "width", "height") {
		if row[2] <= 0 || row[3] <= 0 {
			t.Failf(key, "%s is %v wide and %v high; both must be above 0", key, row[2], row[3])
		}
		boxes = append(boxes, Box{row[0], row[1], row[0] + row[2], row[1] + row[3]})
	}
	return boxes
}

func readBox(t *datafile.Table, key string, fallback Box) Box {
	if boxes := readBoxes(t, key, 1); len(boxes) > 0 {
		return boxes[0]
	}
	return fallback
}

func readVecs(t *datafile.Table, key string, limit int, size int32) []Vec {
	var vecs []Vec
	for _, row := range t.Rows(key, limit, within(size), "x", "y") {
		vecs = append(vecs, Vec{row[0], row[1]})
	}
	return vecs
}

func readVec(t *datafile.Table, key string, size int32) Vec {
	if vecs := readVecs(t, key, 1, size); len(vecs) > 0 {
		return vecs[0]
	}
	return Vec{}
}

// readLaunch reads a velocity that takes a fighter off the ground.
func readLaunch(t *datafile.Table, key string) Vec {
	vecs := readVecs(t, key, 1, maxSpeed)
	if len(vecs) == 0 {
		return Vec{}
	}
	if vecs[0].Y == 0 {
		t.Failf(key, "%s has a y of 0; use a positive y for up, or a negative one for down", key)
	}
	return vecs[0]
}

func readNum(t *datafile.Table, key string, r datafile.Range) fixed.Num {
	t.Require(key)
	if value, ok := t.Num(key, r); ok {
		return value
	}
	return fixed.FromInt(int(r.Max))
}
