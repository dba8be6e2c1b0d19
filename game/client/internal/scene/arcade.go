package scene

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/modes"
)

// Arcade is a run between its matches.
type Arcade struct {
	Run *modes.ArcadeRun
	// Best is the fighter's best score from before this run.
	Best int64
}

// Points writes a score with its thousands apart.
func Points(score int64) string {
	if score < 1000 {
		return strconv.FormatInt(score, 10)
	}
	return Points(score/1000) + "," + strconv.FormatInt(1000+score%1000, 10)[1:]
}

// DrawLadder draws the next match of a run, under the opponents who are beaten and still to come.
func (r *Renderer) DrawLadder(c *paint.Canvas, a *Arcade, title string, list *List) {
	run := a.Run
	r.drawFaceOff(c, run.Opponents[run.Next].Match, width/2, 900)
	drawHeader(c, title)
	pitch := min(124, 720/float64(len(run.Opponents)))
	left := width/2 - pitch*float64(len(run.Opponents))/2
	c.FillRect(c.Theme.Ink.Fade(0.85), left-12, 108, pitch*float64(len(run.Opponents))+24, pitch+40)
	for i := range run.Opponents {
		r.drawOpponent(c, run, i, paint.V(left+pitch*(float64(i)+0.5), 118+pitch/2), 0.42*pitch)
	}
	tall := ifTouch(c, FingerSize, 56) * float64(len(list.Rows))
	c.FillRect(c.Theme.Ink.Fade(0.88), 390, 446-tall, 500, tall+200)
	a.drawFigures(c, paint.V(width/2, 484-tall))
	list.draw(c, paint.V(420, 636-tall), 440, 56, 0, len(list.Rows))
}

func (r *Renderer) drawOpponent(c *paint.Canvas, run *modes.ArcadeRun, index int, at paint.Vec, radius float64) {
	opponent := run.Opponents[index]
	p := r.pair(opponent.Match)[1]
	frame := paint.Box(at.X-radius, at.Y-radius, 2*radius, 2*radius)
	energy := p.Palette["energy"]
	c.Gradient(energy.Mix(c.Theme.Ink, 0.75), energy, frame...)
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(at, -0.66*radius, -0.66*radius))
	p.DrawPortrait(c, p.Art.Poses["stand"].Face, &animator.Environment{Rim: energy})
	c.Space = outside
	level := headingStyle(c, min(16, radius/2.2), paint.Centre)
	switch {
	case index < run.Next:
		c.Fill(c.Theme.Ink.Fade(0.65), frame...)
		drawTick(c, at.Add(paint.V(radius-6, 6-radius)))
	case index == run.Next:
		c.Loop(c.Theme.Highlight, 6, frame...)
		level.Colour = c.Theme.Highlight
	}
	c.Text(level, at.Add(paint.V(0, radius+25)), strings.ToUpper(opponent.Level.String()))
}

// drawFigures draws four lines, from the middle of the first one's baseline.
func (a *Arcade) drawFigures(c *paint.Canvas, at paint.Vec) {
	best := "Best score"
	if a.Run.Score > a.Best {
		best = "New best score"
	}
	first := [2]string{"Last match", "+" + Points(a.Run.Earned)}
	if a.Run.Earned == 0 {
		first = [2]string{"Matches won", strconv.Itoa(a.Run.Next)}
	}
	for i, figure := range [...][2]string{
		first, {"Score", Points(a.Run.Score)},
		{best, Points(max(a.Best, a.Run.Score))}, {"Continues left", strconv.Itoa(a.Run.Continues)},
	} {
		y := at.Y + 38*float64(i)
		number := headingStyle(c, 26, paint.Right)
		if i == 1 {
			number.Colour = c.Theme.Highlight
		}
		c.Text(bodyStyle(c, 21, paint.Left), paint.V(at.X-200, y), figure[0])
		c.Text(number, paint.V(at.X+200, y), figure[1])
	}
}

// DrawEnding draws the card of a run that is cleared.
func (r *Renderer) DrawEnding(c *paint.Canvas, a *Arcade, list *List) {
	const left, wide, leading = 70, 560, 29
	m := a.Run.Opponents[len(a.Run.Opponents)-1].Match
	winner := r.pair(m)[0]
	r.drawStage(c, m, false)
	c.Glow(winner.Palette["energy"].Fade(0.4).Light(), paint.V(990, 380), paint.V(340, 380))
	r.drawFighter(c, winner, 1, paint.V(990, 650), 2.6, 60, r.stage.art.Rim)
	c.FillRect(c.Theme.Ink.Fade(0.92), -2, -2, 2*left+wide, height+4)
	c.FillRect(c.Theme.Accent, 2*left+wide-2, -2, 9, height+4)
	c.Text(headingStyle(c, 24, paint.Left), paint.V(left, 62), winner.Name()+" CLEARS THE ARCADE")
	title := strings.ToUpper(sanitise(cmp.Or(a.Run.Ending.Title, "Champion"), 64, false))
	style := titleStyle(c, 64, paint.Left)
	style.Size *= min(1, wide/max(c.Width(style, title), 1))
	c.Text(style, paint.V(left, 128), title)
	body := bodyStyle(c, 21, paint.Left)
	text := sanitise(cmp.Or(a.Run.Ending.Text, "Nobody is left to beat. Try another fighter, or take this one online."), 500, false)
	lines := c.Wrap(body, text, wide, 8)
	for i, line := range lines {
		c.Text(body, paint.V(left, 172+leading*float64(i)), line)
	}
	listTop := 668 - ifTouch(c, FingerSize, 56)*float64(len(list.Rows))
	c.FillRect(c.Theme.Text.Fade(0.07), left, listTop-172, wide, 160)
	a.drawFigures(c, paint.V(left+wide/2, listTop-140))
	list.draw(c, paint.V(left+60, listTop), 440, 56, 0, len(list.Rows))
}
