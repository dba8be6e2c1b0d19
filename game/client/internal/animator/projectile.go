package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// DrawProjectile draws one of the fighter's projectiles, on a canvas that is in the stage's centimetres.
func (a *Animator) DrawProjectile(c *paint.Canvas, projectile *fight.Projectile, clock float64) {
	box := projectile.Box(a.Data)
	low, high := Corners(box)
	look := &a.moves[projectile.Move]
	defer a.usePalette(a.usePalette(look.palette))
	c.Glow(a.Palette["energy"].Fade(0.4).Light(), paint.V((low.X+high.X)/2, 0), paint.V(1.5*(high.X-low.X), 12))
	if drawing := look.projectile; drawing != nil {
		outside := c.Space
		c.Space = outside.Nest(paint.Scaled(low.Mix(high, 0.5), float64(projectile.Facing), 1))
		a.Loop(c, drawing, float64(projectile.Age))
		c.Space = outside
		return
	}
	flown := float64(projectile.Age) * projectile.Velocity.X.Abs().Float()
	a.drawShot(c, box, float64(projectile.Facing), clock, paint.Mix(0.3, 1, paint.Ramp(flown, 0, 1.25*(high.X-low.X))))
}

// drawShot fills a box with the fighter's style of projectile. A flame has a share of its tail.
func (a *Animator) drawShot(c *paint.Canvas, box roster.Box, facing, clock, tail float64) {
	low, high := Corners(box)
	radii := high.Sub(low).Mul(0.5)
	energy := a.Palette["energy"]
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(low.Mix(high, 0.5), radii.X*facing, radii.Y*1.15))
	switch a.Art.ProjectileStyle {
	case art.Flame:
		drawComet(c, energy, clock, tail)
	case art.Whirl:
		drawWhirl(c, energy, clock)
	case art.Rubble:
		drawRubble(c, energy, a.Palette["ink"], clock)
	}
	c.Space = outside
}

// drawComet draws a ball of flame of radius 1 that flies along X, with a share of its tail. One that has
// just been thrown has little, which would hide the thrower.
func drawComet(c *paint.Canvas, energy paint.Colour, clock, tail float64) {
	c.Glow(energy.Fade(0.65).Light(), paint.V(-0.4, 0), paint.V(3.2, 2.6))
	deep := energy.Times(energy).Mix(energy, 0.25)
	for layer, colour := range [...]paint.Colour{deep, energy, energy.Mix(paint.White(), 0.55), paint.White()} {
		size := 1.1 - 0.22*float64(layer)
		lick := func(i int) float64 { return 0.4 * math.Sin(clock*0.55+float64(i)*2.1+float64(layer)) }
		knot := func(x, y float64, round bool) paint.Knot {
			if x < -0.8 {
				x = paint.Mix(-0.8, x, tail)
			}
			return paint.Knot{Vec: paint.V(x*size+0.06*float64(layer), y*size), Round: round}
		}
		flame := paint.Path{
			knot(0.95, 0.45, true), knot(0.25, 1.05, true), knot(-0.7, 0.9, true), knot(-1.55+lick(0)/2, 1.05+lick(1)/3, false),
			knot(-1.3, 0.72, true), knot(-0.95, 0.6, false), knot(-1.7, 0.4, true), knot(-2.3+lick(1), 0.62+lick(2)/3, false),
			knot(-1.85, 0.2, true), knot(-1.45, 0.16, false), knot(-2, -0.05, true), knot(-2.5+lick(2), lick(3)/4-0.05, false),
			knot(-1.9, -0.42, true), knot(-1.3, -0.32, false), knot(-1.7, -0.55, true), knot(-2.2+lick(4), -0.68+lick(5)/3, false),
			knot(-1.5, -0.85, true), knot(-0.9, -0.66, false), knot(-1.3+lick(5)/2, -1.02, false),
			knot(-0.6, -0.95, true), knot(0.25, -1.05, true), knot(0.95, -0.45, true),
		}
		outline := flame.Flatten(make([]paint.Vec, 0, 160), true, c.Space.Scale())
		if layer == 0 {
			c.Loop(deep.Times(paint.RGB(0x902848)), 0.09, outline...)
		}
		c.Fill(colour, outline...)
	}
	for i := range 6 {
		_, age := math.Modf(clock/16 + paint.Noise(2, i))
		c.Oval(energy.Mix(paint.White(), 0.4), paint.V(tail*(-1.5-3*age), 2.4*paint.Noise(3, i)-1.2), paint.V(0.16, 0.05).Mul(1-age))
	}
}

func drawWhirl(c *paint.Canvas, energy paint.Colour, clock float64) {
	c.Glow(energy.Fade(0.6).Light(), paint.Vec{}, paint.V(2.2, 2.2))
	c.Oval(energy.Fade(0.45), paint.Vec{}, paint.V(0.95, 0.95))
	for blade := range 6 {
		var curl [9]paint.Vec
		for i := range curl {
			curl[i] = paint.Heading(-24*clock + 60*float64(blade) + 22*float64(i)).Mul(0.25 + 0.13*float64(i))
		}
		c.BrushStroke(energy.Mix(paint.White(), float64(blade%2)), 0.24, curl[:]...)
	}
	for i := range 4 {
		_, age := math.Modf(clock/14 + paint.Noise(4, i))
		from := paint.V(-0.6-1.4*age, 0.5*float64(i)-0.75)
		c.BrushStroke(energy.Fade(1-age), 0.12, from, from.Add(paint.V(-1.6, 0)))
	}
}

func drawRubble(c *paint.Canvas, energy, ink paint.Colour, clock float64) {
	c.Glow(energy.Fade(0.7).Light(), paint.V(0, -0.6), paint.V(2.4, 2.2))
	cel := paint.Cel{
		Lit: paint.RGB(0xb59a86), Shade: paint.RGB(0x66505a), Rim: energy, Ink: ink,
		Light: paint.V(1, 0.5), Depth: 0.3, RimWidth: 0.1, InkWidth: 0.06,
	}
	for i := range 5 {
		x := 0.55*float64(i) - 1.6
		height := (0.6 + 0.42*float64(i)) * (0.85 + 0.15*math.Sin(clock*0.9+2*float64(i)))
		c.Cel(&cel, []paint.Vec{{X: x - 0.45, Y: -0.9}, {X: x + 0.4, Y: -0.9}, {X: x + 0.45, Y: height/2 - 0.9}, {X: x + 0.3, Y: height - 0.9}, {X: x - 0.15, Y: 0.6*height - 0.9}})
	}
}
