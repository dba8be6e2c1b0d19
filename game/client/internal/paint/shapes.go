package paint

import "math"

// Fill draws the inside of an outline, which need not be convex.
func (c *Canvas) Fill(colour Colour, outline ...Vec) {
	if c.load(outline, true) {
		c.fill(func(Vec) Colour { return colour })
	}
}

// Gradient is Fill with a colour that runs from first at the least Y to last at the greatest.
func (c *Canvas) Gradient(first, last Colour, outline ...Vec) {
	if !c.load(outline, true) {
		return
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range c.points {
		low, high = min(low, p.Dot(c.Space.Y)), max(high, p.Dot(c.Space.Y))
	}
	c.fill(func(p Vec) Colour { return first.Mix(last, Ramp(p.Dot(c.Space.Y), low, high)) })
}

func (c *Canvas) fill(colourAt func(Vec) Colour) {
	base := c.begin(false)
	n := len(c.points)
	for i, p := range c.points {
		c.vertex(p.Step(c.normals[i], -0.5), colourAt(p))
	}
	c.triangulate(base)
	// Two edges share the fringe's corner, unless that is so sharp that the fringe would thin out toward it.
	first, leaving := uint32(0), uint32(0)
	for i, p := range c.points {
		arriving := uint32(len(c.batch.Vertices))
		normal := c.normals[i]
		before := c.points[(i+n-1)%n].Sub(p)
		after := p.Sub(c.points[(i+1)%n])
		if before.Dot(after) >= -1e-6 {
			c.vertex(p.Step(normal, 0.5), Colour{})
		} else {
			for _, edge := range [...]Vec{before, after} {
				out := edge.Unit().Perp()
				c.vertex(p.Step(normal, 0.5).Step(out, 1-normal.Dot(out)), Colour{})
			}
		}
		if i == 0 {
			first = arriving
		} else {
			c.fringe(base+uint32(i-1), base+uint32(i), leaving, arriving)
		}
		leaving = uint32(len(c.batch.Vertices) - 1)
	}
	c.fringe(base+uint32(n-1), base, leaving, first)
}

func (c *Canvas) fringe(from, to, outerFrom, outerTo uint32) {
	c.batch.Indices = append(c.batch.Indices, from, to, outerFrom, outerFrom, to, outerTo)
}

// Box returns the outline of a rectangle.
func Box(x, y, width, height float64) []Vec {
	return []Vec{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}}
}

// FillRect fills an upright rectangle to the nearest pixels. It is sharper than Fill, and a third of the work.
func (c *Canvas) FillRect(colour Colour, x, y, width, height float64) {
	base := c.begin(false)
	for _, corner := range [...]Vec{{x, y}, {x + width, y}, {x, y + height}, {x + width, y + height}} {
		c.vertex(c.Space.Place(corner), colour)
	}
	c.triangleStrip(base, base+2, 2)
}

// Line draws an open line through points.
func (c *Canvas) Line(colour Colour, width float64, points ...Vec) {
	if c.load(points, false) {
		width *= c.Space.Scale()
		c.stroke(colour, false, width, func(int) float64 { return 1 })
	}
}

// Loop draws a closed line through points.
func (c *Canvas) Loop(colour Colour, width float64, points ...Vec) {
	if c.load(points, true) {
		width *= c.Space.Scale()
		c.stroke(colour, true, width, func(int) float64 { return 1 })
	}
}

// BrushStroke draws an open line that comes to a point at both ends, as a brush does.
func (c *Canvas) BrushStroke(colour Colour, width float64, points ...Vec) {
	if len(points) == 2 {
		points = []Vec{points[0], points[0].Mix(points[1], 0.5), points[1]}
	}
	if c.load(points, false) {
		width *= c.Space.Scale()
		last := float64(len(c.points) - 1)
		c.stroke(colour, false, width, func(i int) float64 { return math.Sin(math.Pi * float64(i) / last) })
	}
}

// stroke draws along the loaded points, with a share of its width in pixels at each. A line thinner
// than a pixel is drawn fainter instead.
func (c *Canvas) stroke(colour Colour, closed bool, pixels float64, shareAt func(point int) float64) {
	// A thin line needs no solid core between its two fringes, which saves a third of its triangles.
	const thin = 1.8
	base := c.begin(false)
	n := uint32(len(c.points))
	row := uint32(4)
	if pixels < thin {
		row = 3
	}
	for i, p := range c.points {
		width := pixels * shareAt(i)
		normal := c.normals[i]
		solid := colour.Fade(min(width, 1))
		core := max(width-1, 0) / 2
		if row == 4 {
			c.vertex(p.Step(normal, -core-1), Colour{})
			c.vertex(p.Step(normal, -core), solid)
			c.vertex(p.Step(normal, core), solid)
			c.vertex(p.Step(normal, core+1), Colour{})
		} else {
			c.vertex(p.Step(normal, -2*core-1), Colour{})
			c.vertex(p, solid)
			c.vertex(p.Step(normal, 2*core+1), Colour{})
		}
		if at := uint32(i); closed || at+1 < n {
			c.triangleStrip(base+row*at, base+row*((at+1)%n), row)
		}
	}
}

const maxSides = 64

// oval appends an ellipse with enough sides to look round at the present scale.
func (c *Canvas) oval(outline []Vec, centre, radii Vec) []Vec {
	pixels := math.Abs(max(radii.X, radii.Y)) * c.Space.Scale()
	sides := int(Clamp(4.5*math.Sqrt(pixels), 5, maxSides))
	turn := Along(Vec{}, Heading(360/float64(sides)))
	at := Vec{1, 0}
	for range sides {
		outline = append(outline, Vec{centre.X + at.X*radii.X, centre.Y + at.Y*radii.Y})
		at = turn.Turn(at)
	}
	return outline
}

// Oval fills an ellipse.
func (c *Canvas) Oval(colour Colour, centre, radii Vec) {
	c.Fill(colour, c.oval(make([]Vec, 0, maxSides), centre, radii)...)
}

// Ring draws the edge of an ellipse.
func (c *Canvas) Ring(colour Colour, width float64, centre, radii Vec) {
	c.Loop(colour, width, c.oval(make([]Vec, 0, maxSides), centre, radii)...)
}

// Glow draws an ellipse that fades to nothing at its edge.
func (c *Canvas) Glow(colour Colour, centre, radii Vec) {
	const spokes = 16
	base := c.begin(false)
	middle := c.Space.Place(centre)
	c.vertex(middle, colour)
	turn := Along(Vec{}, Heading(360.0/spokes))
	d := Vec{1, 0}
	for i := range uint32(spokes) {
		d = turn.Turn(d)
		reach := c.Space.Turn(Vec{d.X * radii.X, d.Y * radii.Y})
		c.vertex(middle.Step(reach, 0.45), colour.Fade(0.35))
		c.vertex(middle.Add(reach), Colour{})
		this := base + 1 + 2*i
		next := base + 1 + 2*((i+1)%spokes)
		c.triangle(base, this, next)
		c.triangleStrip(this, next, 2)
	}
}
