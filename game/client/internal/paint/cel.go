package paint

// Cel is how a shape is inked and lit, as in a cartoon: one lit tone, one shaded tone, an outline.
// Lengths and places are in the canvas's Space.
type Cel struct {
	Lit, Shade, Rim, Ink Colour
	// Light is the direction toward the light.
	Light Vec
	// Depth is how far the shade reaches in from the edge that faces away from the light.
	Depth, RimWidth, InkWidth float64
	// The outline is left open within Gap of Joint, where the shape grows out of another.
	Joint Vec
	Gap   float64
}

// Cel draws a shape in two tones, with a rim of light and an outline.
func (c *Canvas) Cel(cel *Cel, outline []Vec) {
	if !c.load(outline, true) {
		return
	}
	// The outline hides the edge, so the inside needs no fringe.
	base := c.begin(false)
	for _, p := range c.points {
		c.vertex(p, cel.Lit)
	}
	c.triangulate(base)

	scale := c.Space.Scale()
	light := c.Space.Turn(cel.Light).Unit()
	joint := c.Space.Place(cel.Joint)
	gap := cel.Gap * scale
	shown := func(i int) float64 {
		if gap == 0 {
			return 1
		}
		return Ramp(c.points[i].Sub(joint).Len(), gap, gap*1.35)
	}
	c.shadeEdge(cel.Shade, light, cel.Depth*scale, shown)
	c.shadeEdge(cel.Rim, light.Mul(-1), cel.RimWidth*scale, shown)
	c.stroke(cel.Ink, true, cel.InkWidth*scale, func(i int) float64 {
		// A pen presses harder on the side away from the light.
		return shown(i) * (1 - 0.25*c.normals[i].Unit().Dot(light))
	})
}

// shadeEdge covers the loaded shape from the edges that face away from toward, up to depth pixels in.
func (c *Canvas) shadeEdge(colour Colour, toward Vec, depth float64, shown func(int) float64) {
	if depth < 0.5 {
		return
	}
	n := len(c.points)
	reachAt := func(i int) float64 {
		// A sharp corner has a long normal, and little room behind it.
		facing := -c.normals[i].Dot(toward) / max(c.normals[i].Dot(c.normals[i]), 1)
		return depth * Clamp(1.5*facing, 0, 1) * shown(i)
	}
	row := func(i int, reach float64) {
		p := c.points[i]
		inward := toward.Sub(c.normals[i].Unit()).Unit()
		c.vertex(p, colour)
		c.vertex(p.Step(inward, reach), colour)
		c.vertex(p.Step(inward, reach+min(reach, 1)), Colour{})
	}
	reach := reachAt(0)
	joined := false
	for i := range n {
		next := reachAt((i + 1) % n)
		lies := reach > 0 || next > 0
		if lies {
			if !joined {
				row(i, reach)
			}
			base := c.begin(false)
			row((i+1)%n, next)
			c.triangleStrip(base-3, base, 3)
		}
		reach = next
		joined = lies
	}
}
