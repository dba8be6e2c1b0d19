// Package paint turns flat shapes and text into a list of triangles. A window hands the list to
// the graphics card in a few calls, and Render draws the same list with no display at all.
//
// Edges are smoothed by a fringe, one pixel wide, that fades to nothing. That needs no stencil or
// multisampling, which software drivers are slow at.
package paint

// Vertex is a corner of a triangle, in pixels. U and V are its place in the glyph atlas or a picture.
type Vertex struct {
	X, Y, U, V float32
	Colour
}

// Batch is a run of triangles that can be drawn in one call.
type Batch struct {
	Vertices []Vertex
	Indices  []uint32
	// Glyphs is set if the triangles are masked by the atlas.
	Glyphs bool
	// Picture, if set, is what the triangles show, multiplied by their colours.
	Picture *Picture
}

// Canvas collects one picture. After the first few it allocates nothing.
type Canvas struct {
	// Space maps the coordinates that are drawn in to pixels.
	Space Space
	// Touch is set if the picture is for a touch screen, whose targets must suit a finger.
	Touch bool
	// Theme is what menus and the HUD are drawn with. SetTheme changes it.
	Theme *Theme

	atlas   *Atlas
	batches []Batch
	batch   *Batch
	targets []Target
	// held collects the text while holding is set.
	held    Batch
	holding bool
	// Scratch for the shape in hand: its points in pixels, their outward normals, and the
	// corners that are not yet triangulated.
	points, normals []Vec
	corners         []uint32
}

// NewCanvas returns an empty canvas that takes its text from atlas.
func NewCanvas(atlas *Atlas) *Canvas {
	c := &Canvas{atlas: atlas, Theme: new(Theme)}
	c.Clear()
	return c
}

// Clear begins a new picture, in pixels.
func (c *Canvas) Clear() {
	c.batches = c.batches[:0]
	c.batch = nil
	c.ClearTargets()
	c.Space = Scaled(Vec{}, 1, 1)
}

// Batches returns the picture, back to front. It is valid until the next Clear.
func (c *Canvas) Batches() []Batch { return c.batches }

// begin makes the current batch one of the given kind, and returns the index of the next vertex.
func (c *Canvas) begin(glyphs bool) uint32 { return c.beginWith(glyphs, nil) }

func (c *Canvas) beginWith(glyphs bool, picture *Picture) uint32 {
	switch n := len(c.batches); {
	case glyphs && c.holding:
		c.batch = &c.held
	case n > 0 && c.batches[n-1].Glyphs == glyphs && c.batches[n-1].Picture == picture:
		c.batch = &c.batches[n-1]
	default:
		if n == cap(c.batches) {
			c.batches = append(c.batches, Batch{})
		}
		c.batches = c.batches[:n+1]
		c.batch = &c.batches[n]
		*c.batch = Batch{c.batch.Vertices[:0], c.batch.Indices[:0], glyphs, picture}
	}
	return uint32(len(c.batch.Vertices))
}

func (c *Canvas) vertex(p Vec, colour Colour) {
	// Field by field, since copying a whole Vertex that was just built on the stack stalls the processor's
	// store forwarding.
	c.batch.Vertices = append(c.batch.Vertices, Vertex{})
	v := &c.batch.Vertices[len(c.batch.Vertices)-1]
	v.X = float32(p.X)
	v.Y = float32(p.Y)
	v.R = colour.R
	v.G = colour.G
	v.B = colour.B
	v.A = colour.A
}

func (c *Canvas) triangle(i, j, k uint32) { c.batch.Indices = append(c.batch.Indices, i, j, k) }

// triangleStrip joins two rows of count vertices each with a band of triangles.
func (c *Canvas) triangleStrip(from, to, count uint32) {
	for i := range count - 1 {
		c.batch.Indices = append(c.batch.Indices, from+i, from+i+1, to+i, to+i, from+i+1, to+i+1)
	}
}

// DrawBatch draws shapes that another canvas has already turned into triangles, with that canvas's
// pixels as coordinates.
func (c *Canvas) DrawBatch(shapes *Batch) {
	base := c.beginWith(false, shapes.Picture)
	first := len(c.batch.Indices)
	c.batch.Vertices = append(c.batch.Vertices, shapes.Vertices...)
	c.batch.Indices = append(c.batch.Indices, shapes.Indices...)
	vertices := c.batch.Vertices[base:]
	indices := c.batch.Indices[first:]
	space := c.Space
	for i := range vertices {
		v := &vertices[i]
		x, y := float64(v.X), float64(v.Y)
		v.X, v.Y = float32(space.Origin.X+x*space.X.X+y*space.Y.X), float32(space.Origin.Y+x*space.X.Y+y*space.Y.Y)
	}
	for i := range indices {
		indices[i] += base
	}
}

// TextOnTop draws with all the text put last, so that shapes and text that take turns make two batches
// and not one each.
func (c *Canvas) TextOnTop(draw func()) {
	c.held = Batch{Vertices: c.held.Vertices[:0], Indices: c.held.Indices[:0], Glyphs: true}
	c.holding = true
	draw()
	c.holding = false
	base := c.begin(true)
	c.batch.Vertices = append(c.batch.Vertices, c.held.Vertices...)
	for _, index := range c.held.Indices {
		c.batch.Indices = append(c.batch.Indices, base+index)
	}
}
