package scene

import (
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/puppet"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// Gallery draws the menus that show fighters and stages outside a fight.
type Gallery struct {
	library *art.Library
	puppets map[costume]*puppet.Puppet
	stage   backdrop
	seconds float64
}

type costume struct {
	fighter   *roster.Fighter
	alternate bool
}

// NewGallery returns a gallery of a library's art.
func NewGallery(library *art.Library) *Gallery {
	return &Gallery{library: library, puppets: map[costume]*puppet.Puppet{}}
}

// Update lets time pass.
func (g *Gallery) Update(elapsed time.Duration) { g.seconds += elapsed.Seconds() }

func (g *Gallery) clock() float64 { return g.seconds * fight.FramesPerSecond }

func (g *Gallery) puppet(fighter *roster.Fighter, alternate bool) *puppet.Puppet {
	key := costume{fighter, alternate}
	if g.puppets[key] == nil {
		g.puppets[key] = puppet.New(g.library.Fighter(fighter.Name), fighter, alternate)
	}
	return g.puppets[key]
}

// pair returns a match's puppets in the colours that they will fight in.
func (g *Gallery) pair(m *roster.Match) [2]*puppet.Puppet {
	return [2]*puppet.Puppet{g.puppet(m.Fighters[0], false), g.puppet(m.Fighters[1], mirrored(g.library, m))}
}

// drawFigure draws a side's fighter at a scale, standing or, for cheer frames by now, cheering.
func (g *Gallery) drawFigure(c *paint.Canvas, p *puppet.Puppet, side int, feet paint.Vec, scale, cheer float64, rim paint.Colour) {
	f := fight.Fighter{Facing: 1, Move: roster.NoMove}
	if cheer > 0 {
		f.Action, f.Frame = fight.Victory, int32(min(cheer, 60))
	}
	outside, clock := c.Space, g.clock()+20*float64(side)
	c.Space = outside.Nest(paint.Scaled(feet, scale*float64(1-2*side), -scale))
	c.Oval(ink().Fade(0.42), paint.Vec{}, paint.V(58, 7.5))
	frame := p.Animate(&f, &f, clock)
	p.Draw(c, &frame, &puppet.Air{Clock: clock, Rim: rim})
	c.Space = outside
}

// drawStage draws the layers behind the fighters, or those in front.
func (g *Gallery) drawStage(c *paint.Canvas, m *roster.Match, front bool) {
	if look := g.library.Stage(m.Stage.Name); g.stage.art != look {
		g.stage = backdrop{art: look}
	}
	g.stage.draw(c, &camera{view: closest * widestView, widest: widestView}, g.clock(), front)
}

// drawFaceOff draws a match's stage, with its fighters either side of middle.
func (g *Gallery) drawFaceOff(c *paint.Canvas, m *roster.Match, middle, apart float64) {
	g.drawStage(c, m, false)
	for side, p := range g.pair(m) {
		g.drawFigure(c, p, side, paint.V(middle+apart*(float64(side)-0.5), floorLine), width/(closest*widestView), 0, g.stage.art.Rim)
	}
	g.drawStage(c, m, true)
}

// DrawTitle draws the title screen.
func (g *Gallery) DrawTitle(c *paint.Canvas, m *roster.Match, list *List) {
	g.drawFaceOff(c, m, 935, 370)
	drawWing(c, 520)
	drawLogo(c, paint.V(396, 160), 124, g.seconds)
	c.Text(heading(22, paint.Left), paint.V(98, 206), "EVERY FRAME COUNTS")
	list.draw(c, paint.V(124, 280), 356, 64, -19.2, 6)
}

// DrawStageSelect draws a match as it will begin, and the last choices before it.
func (g *Gallery) DrawStageSelect(c *paint.Canvas, m *roster.Match, list *List) {
	g.drawFaceOff(c, m, width/2, 790)
	drawHeader(c, "Choose the stage")
	c.Text(blazing(150, paint.Centre), paint.V(width/2, 400), "VS")
	tall := 56 * float64(len(list.Rows))
	c.Fill(ink().Fade(0.85), slab(394, 620-tall, 492, tall+26)...)
	list.draw(c, paint.V(420+8.4*float64(len(list.Rows)-1), 636-tall), 440, 56, -16.8, len(list.Rows))
}

// PageRows is how many rows of a list fit on a page.
const PageRows = 13

// DrawPage draws a screen that is only a list.
func (g *Gallery) DrawPage(c *paint.Canvas, title string, list *List) {
	drawDusk(c, g.seconds)
	drawHeader(c, title)
	pitch := min(64, 552/float64(min(len(list.Rows), PageRows)))
	top := 116 + max(552-pitch*float64(len(list.Rows)), 0)/3
	list.draw(c, paint.V(250, top), 780, pitch, 0, PageRows)
}
