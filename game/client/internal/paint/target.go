package paint

// Target is an area of the picture that answers a mouse or a finger. The code that draws a thing adds its
// target, so the two cannot drift apart. Any of the functions may be nil. They are called during a later update.
type Target struct {
	// Name is what the area says or does.
	Name string
	// Press is called for a click or a tap, and Hover when the mouse moves over the area or a finger lands on it.
	Press, Hover func()
	// Slide is called while the area is held, with the pointer's place from 0 at its left to 1 at its right.
	Slide func(share float64)
	// Scroll is called for the wheel, and for each ScrollPitch of a vertical drag. Positive steps show what is below.
	Scroll      func(steps int)
	ScrollPitch float64
	// Min and Max are the corners in pixels. AddTarget sets them.
	Min, Max Vec
}

// Contains reports whether a pixel is in the area.
func (t *Target) Contains(p Vec) bool {
	return t.Min.X <= p.X && p.X < t.Max.X && t.Min.Y <= p.Y && p.Y < t.Max.Y
}

// AddTarget makes a box a target, in front of those added before.
func (c *Canvas) AddTarget(x, y, width, height float64, t Target) {
	a, b := c.Space.Place(Vec{x, y}), c.Space.Place(Vec{x + width, y + height})
	t.Min = Vec{min(a.X, b.X), min(a.Y, b.Y)}
	t.Max = Vec{max(a.X, b.X), max(a.Y, b.Y)}
	t.ScrollPitch *= c.Space.Scale()
	c.targets = append(c.targets, t)
}

// ClearTargets drops the targets so far, for when what was drawn is covered.
func (c *Canvas) ClearTargets() { c.targets = c.targets[:0] }

// Targets returns the picture's targets, back to front. They are valid until the next Clear.
func (c *Canvas) Targets() []Target { return c.targets }
