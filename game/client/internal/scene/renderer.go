package scene

import (
	"math"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// Renderer draws the menus that show fighters and stages outside a fight.
type Renderer struct {
	// Colours are those that the sides have chosen.
	Colours Colours

	library   *art.Library
	animators map[animatorKey]*animator.Animator
	stage     backdrop
	seconds   float64
}

type animatorKey struct {
	fighter   *roster.Fighter
	alternate bool
}

// NewRenderer returns a renderer that uses a library's art.
func NewRenderer(library *art.Library) *Renderer {
	return &Renderer{library: library, animators: map[animatorKey]*animator.Animator{}}
}

// Update lets time pass.
func (r *Renderer) Update(elapsed time.Duration) { r.seconds += elapsed.Seconds() }

func (r *Renderer) clock() float64 { return r.seconds * fight.FramesPerSecond }

func (r *Renderer) animator(fighter *roster.Fighter, alternate bool) *animator.Animator {
	key := animatorKey{fighter, alternate}
	if r.animators[key] == nil {
		r.animators[key] = animator.New(r.library.Fighter(fighter.Name), fighter, alternate)
	}
	return r.animators[key]
}

// pair returns a match's animators in the colours that they will fight in.
func (r *Renderer) pair(m *roster.Match) [2]*animator.Animator {
	alternate := r.Colours.In(r.library, m)
	return [2]*animator.Animator{r.animator(m.Fighters[0], alternate[0]), r.animator(m.Fighters[1], alternate[1])}
}

// drawFighter draws a side's fighter at a scale, standing or, for cheer frames by now, cheering.
func (r *Renderer) drawFighter(c *paint.Canvas, p *animator.Animator, side int, feet paint.Vec, scale, cheer float64, rim paint.Colour) {
	f := fight.Fighter{Facing: 1, Move: roster.NoMove}
	if cheer > 0 {
		f.Action = fight.Victory
		f.Frame = int32(min(cheer, math.MaxInt32))
	}
	outside := c.Space
	clock := r.clock() + 20*float64(side)
	c.Space = outside.Nest(paint.Scaled(feet, scale*float64(1-2*side), -scale))
	c.Oval(c.Theme.Ink.Fade(0.42), paint.Vec{}, paint.V(58, 7.5))
	frame := p.Animate(&f, &f, clock)
	p.DrawWithEffects(c, &frame, &animator.Environment{Clock: clock, Rim: rim})
	c.Space = outside
}

// drawStage draws the layers behind the fighters, or those in front.
func (r *Renderer) drawStage(c *paint.Canvas, m *roster.Match, front bool) {
	if stageArt := r.library.Stage(m.Stage.Name); r.stage.art != stageArt {
		r.stage = backdrop{art: stageArt}
	}
	r.stage.draw(c, &camera{view: closest * widestView, widest: widestView}, r.clock(), front)
}

// drawFaceOff draws a match's stage, with its fighters either side of middle.
func (r *Renderer) drawFaceOff(c *paint.Canvas, m *roster.Match, middle, apart float64) {
	r.drawStage(c, m, false)
	for side, p := range r.pair(m) {
		r.drawFighter(c, p, side, paint.V(middle+apart*(float64(side)-0.5), floorLine), width/(closest*widestView), 0, r.stage.art.Rim)
	}
	r.drawStage(c, m, true)
}

// drawBesidePanel is drawFaceOff in the room that a side panel leaves, which is less if the panel is upright.
func (r *Renderer) drawBesidePanel(c *paint.Canvas, m *roster.Match) {
	r.drawFaceOff(c, m, paint.Mix(970, 935, c.Theme.Lean), paint.Mix(350, 370, c.Theme.Lean))
}

// DrawTitle draws the title screen.
func (r *Renderer) DrawTitle(c *paint.Canvas, m *roster.Match, list *List) {
	r.drawBesidePanel(c, m)
	drawSidePanel(c, 520)
	theme := r.library.Theme
	drawLogo(c, theme, paint.V(paint.Mix(314, 396, theme.Lean), ifTouch(c, 124, 160)), paint.Mix(520, 620, theme.Lean), r.seconds)
	tagline := headingStyle(c, 22, paint.Left)
	c.Text(tagline, paint.V(paint.Mix(56, 98, theme.Lean), ifTouch(c, 164, 206)), c.Shorten(tagline, strings.ToUpper(theme.Tagline), 490))
	list.draw(c, paint.V(ifTouch(c, 150, 134), ifTouch(c, 186, 246)), 356, 52, -15.6, 8)
}

// DrawStageSelect draws a match as it will begin, and the last choices before it.
func (r *Renderer) DrawStageSelect(c *paint.Canvas, m *roster.Match, list *List) {
	r.DrawMatchOptions(c, m, "Choose the stage", list)
}

// DrawMatchOptions draws a match as it will begin, and up to six rows between its fighters.
func (r *Renderer) DrawMatchOptions(c *paint.Canvas, m *roster.Match, title string, list *List) {
	r.drawFaceOff(c, m, width/2, 790)
	drawHeader(c, title)
	tall := ifTouch(c, FingerSize, 56) * float64(len(list.Rows))
	if baseline := min(400, 590-tall); baseline > 230 {
		c.Text(titleStyle(c, 150, paint.Centre), paint.V(width/2, baseline), "VS")
	}
	c.Fill(c.Theme.Ink.Fade(0.85), slantedBox(c, 394, 620-tall, 492, tall+26)...)
	list.draw(c, paint.V(420+8.4*c.Theme.Lean*float64(len(list.Rows)-1), 636-tall), 440, 56, -16.8, len(list.Rows))
}

// PageRows is how many rows of a list fit on a page.
const PageRows = 13

// DrawPage draws a screen that is only a list.
func (r *Renderer) DrawPage(c *paint.Canvas, title string, list *List) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	drawHeader(c, title)
	pitch := min(64, 552/float64(min(len(list.Rows), PageRows)))
	pitch = ifTouch(c, FingerSize, pitch)
	top := ifTouch(c, 104, 116) + max(552-pitch*float64(len(list.Rows)), 0)/3
	list.draw(c, paint.V(250, top), 780, pitch, 0, PageRows)
}
