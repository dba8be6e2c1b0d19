package scene

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Outcome is how a match ended.
type Outcome struct {
	Headline, Winner string
	// Side is the winner's, or 0 for a draw.
	Side       int
	Statistics []Statistic
}

// Statistic is something that was counted for both sides.
type Statistic struct{ Name, One, Two string }

// DrawResults draws an outcome and the menu that follows it.
func (r *Renderer) DrawResults(c *paint.Canvas, m *roster.Match, outcome *Outcome, list *List) {
	if outcome.Side == 0 {
		r.drawBesidePanel(c, m)
	} else {
		winner := r.pair(m)[outcome.Side-1]
		r.drawStage(c, m, false)
		c.Glow(winner.Palette["energy"].Fade(0.4).Light(), paint.V(930, 380), paint.V(340, 380))
		r.drawFighter(c, winner, 1, paint.V(930, 650), 2.6, 60, r.stage.art.Rim)
	}
	drawSidePanel(c, 560)
	winner := headingStyle(c, 26, paint.Left)
	c.Text(winner, paint.V(96, 80), c.Shorten(winner, strings.ToUpper(sanitise(outcome.Winner, 100, false)), 520))
	style := titleStyle(c, 84, paint.Left)
	style.Size *= min(1, 500/c.Width(style, outcome.Headline))
	c.Text(style, paint.V(80, 160), outcome.Headline)
	for i, statistic := range outcome.Statistics {
		x, y := 310-13*c.Theme.Lean*float64(i), 226+44*float64(i)
		c.Fill(c.Theme.Text.Fade(0.07), slantedBox(c, x-220, y-28, 440, 38)...)
		c.Text(bodyStyle(c, 20, paint.Centre), paint.V(x, y-2), statistic.Name)
		for side, text := range [...]string{statistic.One, statistic.Two} {
			number := headingStyle(c, 26, paint.Centre)
			number.Colour = sideColour(c, side)
			c.Text(number, paint.V(x-150+300*float64(side), y), c.Shorten(number, text, 130))
		}
	}
	pitch := min(58, 250/float64(len(list.Rows)))
	list.draw(c, paint.V(76, 420), 400, pitch, -0.3*pitch, len(list.Rows))
}
