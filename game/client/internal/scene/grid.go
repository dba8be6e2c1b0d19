package scene

import (
	"fmt"
	"math"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	// longestColumn is the most fighters that stand in one column of large tiles.
	longestColumn = 4
	maxColumns    = 6
	gridTop       = 104
	gridWide      = 516
)

// Columns is how many fighters stand side by side in the select screen of a roster.
func Columns(fighters int) int {
	if fighters <= longestColumn {
		return 1
	}
	return min(max(int(math.Ceil(math.Sqrt(float64(fighters)))), 3), maxColumns)
}

// drawGrid draws as many rows of tiles as fit.
func (r *Renderer) drawGrid(c *paint.Canvas, s *Selection) {
	columns := Columns(len(s.Fighters))
	rows := (len(s.Fighters) + columns - 1) / columns
	tall := ifTouch(c, height-FingerSize, footerTop-4) - gridTop
	pitch := paint.V(min(gridWide/float64(columns), 168), 0)
	pitch.Y = paint.Clamp(tall/float64(rows), ifTouch(c, FingerSize, 80), min(pitch.X, 160))
	shown := min(rows, int(tall/pitch.Y+0.01))
	if cursor := s.Picks[s.Latest].Cursor / columns; !s.Scrolled {
		s.First = min(max(s.First, cursor-shown+1), cursor)
	}
	s.First = min(max(s.First, 0), rows-shown)
	corner := paint.V(width/2-pitch.X*float64(columns)/2, gridTop+(tall-pitch.Y*float64(shown))/2)
	c.AddTarget(width/2-gridWide/2, gridTop, gridWide, tall, paint.Target{Name: "fighters", ScrollPitch: pitch.Y, Scroll: func(steps int) {
		s.First, s.Scrolled = s.First+steps, true
	}})
	first := s.First * columns
	inView := s.Fighters[first:min(first+shown*columns, len(s.Fighters))]
	middle := func(index int) paint.Vec {
		// A last row that is not full stands in the middle.
		gaps := max((index/columns+1)*columns-len(s.Fighters), 0)
		return corner.Add(paint.V(pitch.X*(float64(index%columns)+0.5+float64(gaps)/2), pitch.Y*(float64(index/columns-s.First)+0.5)))
	}
	c.TextOnTop(func() {
		for i := range inView {
			r.drawTile(c, s, first+i, middle(first+i), pitch)
		}
		for side, pick := range s.Picks {
			if pick.Cursor >= first && pick.Cursor < first+len(inView) && (side == 0 || !s.Single) {
				drawCursor(c, side, !s.Single && s.Picks[1-side].Cursor == pick.Cursor, middle(pick.Cursor), tileRadii(pitch))
			}
		}
	})
	drawScroll(c, paint.V(width/2+gridWide/2+2, corner.Y), pitch.Y*float64(shown), s.First, shown, rows)
}

func tileRadii(pitch paint.Vec) paint.Vec { return pitch.Mul(0.44) }

func (r *Renderer) drawTile(c *paint.Canvas, s *Selection, index int, at, pitch paint.Vec) {
	p, radii := r.animator(s.Fighters[index], false), tileRadii(pitch)
	c.AddTarget(at.X-pitch.X/2, at.Y-pitch.Y/2, pitch.X, pitch.Y, paint.Target{Name: p.Name(), Press: func() { s.Press(index) }})
	frame := paint.Box(at.X-radii.X, at.Y-radii.Y, 2*radii.X, 2*radii.Y)
	energy := p.Palette["energy"]
	c.Gradient(energy.Mix(c.Theme.Ink, 0.75), energy, frame...)
	c.Loop(c.Theme.Ink, radii.Y/6.5, frame...)
	c.Loop(c.Theme.Text.Fade(0.7), radii.Y/29, frame...)
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(at.Add(paint.V(0, -radii.Y/15)), 0.66*radii.Y, -0.66*radii.Y))
	p.DrawPortrait(c, p.Art.Poses["stand"].Face, &animator.Environment{Rim: energy})
	c.Space = outside
	name := headingStyle(c, max(radii.Y/3, 14), paint.Centre)
	name.Size *= paint.Clamp((2*radii.X-4)/c.Width(name, p.Name()), 0.75, 1)
	c.Text(name, at.Add(paint.V(0, 0.9*radii.Y)), c.Shorten(name, p.Name(), 2*radii.X))
}

// drawCursor marks a side's tile. One that is under both cursors is shared between them.
func drawCursor(c *paint.Canvas, side int, shared bool, at, radii paint.Vec) {
	const tagWide, tagTall = 32, 20
	out, inner := float64(2*side-1), -radii.X
	if shared {
		inner = 0
	}
	corner := func(x, y float64) paint.Vec { return at.Add(paint.V(out*x, y)) }
	c.Loop(sideColour(c, side), 7, corner(inner, -radii.Y), corner(radii.X, -radii.Y), corner(radii.X, radii.Y), corner(inner, radii.Y))
	tag := corner(radii.X-tagWide/2+6, 2-radii.Y)
	c.Fill(sideColour(c, side), paint.Box(tag.X-tagWide/2, tag.Y-tagTall/2, tagWide, tagTall)...)
	c.Text(darkStyle(c, 17, paint.Centre), tag.Add(paint.V(0, 6)), fmt.Sprintf("P%d", side+1))
}
