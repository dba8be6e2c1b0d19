package paint

import "slices"

// load puts an outline in the scratch space, in pixels and with its normals. It reports whether
// anything is left to draw.
func (c *Canvas) load(outline []Vec, closed bool) bool {
	const apart = 0.05 // pixels; points that coincide have no normal
	c.points = c.points[:0]
	for _, p := range outline {
		p = c.Space.Place(p)
		if n := len(c.points); n == 0 || p.Sub(c.points[n-1]).Len() > apart {
			c.points = append(c.points, p)
		}
	}
	if n := len(c.points); closed && n > 1 && c.points[0].Sub(c.points[n-1]).Len() <= apart {
		c.points = c.points[:n-1]
	}
	if n := len(c.points); n < 2 || closed && n < 3 {
		return false
	}
	if closed && area(c.points) < 0 {
		slices.Reverse(c.points)
	}
	c.findNormals(closed)
	return true
}

func area(points []Vec) (sum float64) {
	last := points[len(points)-1]
	for _, p := range points {
		sum += last.cross(p)
		last = p
	}
	return sum / 2
}

// findNormals gives each point the offset that moves both of its edges out by one pixel, cut short
// at sharp corners.
func (c *Canvas) findNormals(closed bool) {
	points := c.points
	n := len(c.points)
	c.normals = c.normals[:0]
	before := points[0].Sub(points[1]).Unit().Perp()
	if closed {
		before = points[n-1].Sub(points[0]).Unit().Perp()
	}
	for i, p := range points {
		after := before
		if closed || i+1 < n {
			after = p.Sub(points[(i+1)%n]).Unit().Perp()
		}
		mean := before.Mix(after, 0.5)
		c.normals = append(c.normals, mean.Mul(1/max(mean.Dot(mean), 0.25)))
		before = after
	}
}

// triangulate covers the loaded outline by cutting off ears. Point i is vertex base+i. An
// outline that crosses itself is covered roughly.
func (c *Canvas) triangulate(base uint32) {
	c.corners = c.corners[:0]
	for i := range uint32(len(c.points)) {
		c.corners = append(c.corners, i)
	}
	convex := c.convex()
	for at, misses := 0, 0; len(c.corners) > 2; at++ {
		n := len(c.corners)
		at %= n
		i := c.corners[(at+n-1)%n]
		j := c.corners[at]
		k := c.corners[(at+1)%n]
		misses++
		if convex || misses > n || c.isEar(i, j, k) {
			c.triangle(base+i, base+j, base+k)
			c.corners = slices.Delete(c.corners, at, at+1)
			misses = 0
		}
	}
}

func (c *Canvas) convex() bool {
	n := len(c.points)
	a, b := c.points[n-2], c.points[n-1]
	for _, p := range c.points {
		if b.Sub(a).cross(p.Sub(b)) < 0 {
			return false
		}
		a, b = b, p
	}
	return true
}

func (c *Canvas) isEar(i, j, k uint32) bool {
	a, b, d := c.points[i], c.points[j], c.points[k]
	ab, bd, da := b.Sub(a), d.Sub(b), a.Sub(d)
	if ab.cross(bd) < 0 {
		return false
	}
	for _, corner := range c.corners {
		p := c.points[corner]
		if da.cross(p.Sub(d)) >= 0 && ab.cross(p.Sub(a)) >= 0 && bd.cross(p.Sub(b)) >= 0 && corner != i && corner != j && corner != k {
			return false
		}
	}
	return true
}
