package paint

import "math"

// Knot is a point of a Path. The path goes through it, or if it is Round, only bends toward it.
type Knot struct {
	Vec
	Round bool
}

// Path is an outline of straight lines and quadratic curves.
type Path []Knot

// Flatten appends the path as points, enough of them to look smooth at scale pixels to the unit.
// An open path always passes through its two ends.
func (p Path) Flatten(points []Vec, closed bool, scale float64) []Vec {
	n := len(p)
	round := func(i int) bool { return p[i].Round && (closed || i > 0 && i < n-1) }
	for i, knot := range p {
		if !round(i) {
			points = append(points, knot.Vec)
			continue
		}
		before := (i + n - 1) % n
		after := (i + 1) % n
		from, to := p[before].Vec, p[after].Vec
		if round(before) {
			from = from.Mix(knot.Vec, 0.5)
			points = append(points, from)
		}
		if round(after) {
			to = to.Mix(knot.Vec, 0.5)
		}
		points = appendCurve(points, from, knot.Vec, to, scale)
	}
	return points
}

// appendCurve appends the points between a curve's ends.
func appendCurve(points []Vec, from, control, to Vec, scale float64) []Vec {
	tolerance := 0.5                   // pixels
	if to.Sub(from).Len()*scale > 48 { // the eye finds the corners of a long curve sooner
		tolerance = 0.2
	}
	bulge := control.Sub(from.Mix(to, 0.5)).Len() * scale / 2
	steps := int(Clamp(math.Ceil(math.Sqrt(bulge/tolerance)), 1, 16))
	for i := 1; i < steps; i++ {
		t := float64(i) / float64(steps)
		points = append(points, from.Mix(control, t).Mix(control.Mix(to, t), t))
	}
	return points
}
