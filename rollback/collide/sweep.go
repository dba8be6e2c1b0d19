package collide

import (
	"math/bits"
	"sort"

	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/internal/intmath"
)

const (
	// whole is the time at which a move ends.
	whole = int64(fixed.One)
	// never is the time of a contact that does not happen.
	never = whole + 1
)

// Hit is where a moving shape first meets another.
type Hit struct {
	// Time is the part of the move that comes before the contact, rounded down: at least 0, and less
	// than One. The shape gets as far as move.Scale(Time).
	Time fixed.Num
	// Normal is the unit vector that points out of the other shape at the contact.
	Normal fixed.Vec
}

// Sweep reports whether s overlaps the other shape at any point of a move, however fast the move
// and thin the shapes. Shapes that overlap from the start hit at Time 0, whichever way s moves. If
// both move, pass the move of s less that of the other.
//
// Touching is no hit, so a point passes between two boxes that share an edge, and through a box with no
// thickness. To cast a ray, sweep a circle of the smallest radius: Circle(from, 1).
func (s Shape) Sweep(move fixed.Vec, other Shape) (Hit, bool) {
	p, path := pairOf(s, other), widen(move)
	if p.overlaps() {
		return hitAt(0, p.outward()), true
	}
	bounds := p.half.add(vec{p.radius, p.radius})
	time, face := enterBox(p.point, path, bounds)
	if time != never && p.radius > 0 {
		time = p.enterRounded(path)
	}
	if time == never {
		return Hit{}, false
	}
	if p.radius == 0 {
		return hitAt(time, face), true
	}
	contact := p.point.times(whole).add(path.times(time))
	return hitAt(time, contact.beyond(p.half.times(whole))), true
}

func hitAt(time int64, outward vec) Hit {
	return Hit{Time: fixed.Num(time), Normal: outward.resize(whole).saturate()}
}

// enterRounded takes a rounded box for the union of a wide box, a tall box and a circle at each corner.
func (p pair) enterRounded(path vec) int64 {
	if p.half == (vec{}) {
		return enterCircle(p.point, path, p.radius)
	}
	wide, _ := enterBox(p.point, path, p.half.add(vec{x: p.radius}))
	tall, _ := enterBox(p.point, path, p.half.add(vec{y: p.radius}))
	time := min(wide, tall)
	for _, corner := range [...]vec{p.half, {-p.half.x, p.half.y}, {p.half.x, -p.half.y}, {-p.half.x, -p.half.y}} {
		time = min(time, enterCircle(p.point.sub(corner), path, p.radius))
	}
	return time
}

// fraction is an exact time, as a part of the move. Its denominator is positive.
type fraction struct{ numerator, denominator int64 }

func (f fraction) less(g fraction) bool {
	return intmath.Mul(f.numerator, g.denominator).Less(intmath.Mul(g.numerator, f.denominator))
}

// between returns the times between which a coordinate is within ±half. If it never is, enter is
// not less than leave.
func between(from, path, half int64) (enter, leave fraction) {
	switch {
	case path != 0:
		ahead, speed := -from*sign(path), intmath.Abs(path)
		return fraction{ahead - half, speed}, fraction{ahead + half, speed}
	case intmath.Abs(from) < half:
		return fraction{-1, 1}, fraction{1, 1}
	}
	return fraction{1, 1}, fraction{-1, 1}
}

// enterBox returns when a moving point is first inside the box that reaches half from the origin,
// and the normal of the side that it came through.
func enterBox(from, path, half vec) (time int64, face vec) {
	enter, leave := between(from.x, path.x, half.x)
	enterY, leaveY := between(from.y, path.y, half.y)
	face = vec{x: -sign(path.x)}
	if enter.less(enterY) {
		enter, face = enterY, vec{y: -sign(path.y)}
	}
	if leaveY.less(leave) {
		leave = leaveY
	}
	if !enter.less(leave) || enter.numerator >= enter.denominator || leave.numerator <= 0 {
		return never, vec{}
	}
	return max(enter.numerator, 0) * whole / enter.denominator, face
}

// enterCircle returns when a moving point, which starts outside the circle at the origin, enters it.
func enterCircle(from, path vec, radius int64) int64 {
	approaching := func(at vec) bool { return at.dot(path).Negative() }
	end := from.add(path)
	passesThrough := approaching(from) && !approaching(end) && lineCuts(from, path, radius)
	if !passesThrough && !end.shorter(radius) {
		return never
	}
	// A search for the first time past the contact is exact, where the quadratic formula would round twice.
	return int64(sort.Search(int(whole), func(before int) bool {
		at := from.times(whole).add(path.times(int64(before) + 1))
		return at.shorter(radius*whole) || !approaching(at)
	}))
}

// lineCuts reports whether the endless line through a point comes nearer to the origin than the
// radius, that is, whether (from × path)² < radius² × path².
func lineCuts(from, path vec, radius int64) bool {
	cross := from.dot(vec{path.y, -path.x})
	if cross.Negative() {
		cross = from.dot(vec{-path.y, path.x})
	}
	if cross.High != 0 {
		return false // radius × |path| is always below 2⁶⁴
	}
	leftHigh, leftLow := bits.Mul64(cross.Low, cross.Low)
	rightHigh, rightLow := bits.Mul64(uint64(radius)*uint64(radius), path.dot(path).Low)
	return leftHigh < rightHigh || leftHigh == rightHigh && leftLow < rightLow
}
