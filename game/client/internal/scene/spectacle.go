package scene

import (
	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// zoomIn closes in on a fighter whose super holds the freeze, if their art asks for that.
func (s *Fight) zoomIn() {
	s.camera.zoom = 0
	if s.Accessibility.LessShake {
		return
	}
	for i := range s.fighters {
		if a := &s.fighters[i]; a.frame.Zoom() > 0 {
			chest := s.camera.world().Place(a.place.Add(paint.V(0, 0.6*a.Height())))
			// A focus on the screen leaves nothing in view that the stage does not cover.
			s.camera.focus = paint.V(paint.Clamp(2*chest.X-width/2, 0, width), paint.Clamp(chest.Y, 0, height))
			s.camera.zoom = a.frame.Zoom()
			return
		}
	}
}

// viewIsFilled reports whether a super's art takes the place of the stage. Leaving the stage out pays for that art.
func (s *Fight) viewIsFilled() bool {
	return !s.Accessibility.LessFlashing && (s.fighters[0].frame.FillsView() || s.fighters[1].frame.FillsView())
}

// drawViewEffects draws the effects that fill the view, on one side of the fighters.
func (s *Fight) drawViewEffects(c *paint.Canvas, behind bool) {
	if s.Accessibility.LessFlashing {
		return
	}
	const scale = float64(width) / widestView
	screen := c.Space
	for i := range s.fighters {
		facing := float64(s.state.Fighters[i].Facing)
		c.Space = screen.Nest(paint.Scaled(paint.V(width/2, floorLine), scale*facing, -scale))
		s.fighters[i].DrawViewEffects(c, &s.fighters[i].frame, behind)
	}
	c.Space = screen
}

// drawSuperName is drawCutIn for a super whose art fills the view. It keeps to one side of the screen, 1 for
// the right and -1 for the left, so that it hides little.
func (a announcement) drawSuperName(c *paint.Canvas, by *fighterView, side float64) {
	const middle, half, inner = 186, 40, 70
	away := 1 - paint.EaseOut(paint.Ramp(a.age, 0, 8)) + paint.Ramp(a.age, a.length-5, a.length)
	screen := c.Space
	energy := by.Palette["energy"]
	c.Space = screen.Nest(paint.Scaled(paint.V(width/2+side*width/2*away, middle), side, 1))
	band := func(edge float64) []paint.Vec {
		return []paint.Vec{{X: inner + 24 - edge, Y: -half - edge}, {X: width, Y: -half - edge}, {X: width, Y: half + edge}, {X: inner - 2*edge, Y: half + edge}}
	}
	c.Fill(c.Theme.Text, band(4)...)
	c.Gradient(energy.Times(paint.RGB(0x382040)), energy.Times(paint.RGB(0xa07888)), band(0)...)
	style := headingStyle(c, 0.8*a.size, paint.Centre)
	style.Size *= min(1, 350/c.Width(style, a.text))
	c.Text(style, paint.V(296-a.age/3, 0.36*style.Size), a.text)
	c.Space = c.Space.Nest(paint.Scaled(paint.V(566, 6), -50, -50))
	by.DrawPortrait(c, art.Shout, &animator.Environment{Rim: energy})
	c.Space = screen
}
