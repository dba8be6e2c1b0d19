package scene

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// fighterView is a fighter as they are shown, which trails the state by a few frames where it jumps.
type fighterView struct {
	*animator.Animator
	frame animator.Frame
	// place is where they are drawn: the state's position, plus correctionLeft, which eases out a rollback's
	// jump.
	place, correctionLeft paint.Vec
	motion                paint.Vec
	// trail is the health that the bar still shows as recently lost.
	trail float64
	combo combo
}

// approach is the part of a distance that is covered in some frames, at a share of it each frame.
func approach(share, frames float64) float64 { return 1 - math.Pow(1-share, frames) }

// cut shows a fighter as they are, with nothing left over from before.
func (a *fighterView) cut(f *fight.Fighter, frame animator.Frame) {
	*a = fighterView{Animator: a.Animator, frame: frame, place: animator.Point(f.Position), trail: float64(f.Health)}
}

// follow takes in a new state, steps frames of the simulation after was, and frames on the wall clock.
func (a *fighterView) follow(f, was, opponent *fight.Fighter, frame animator.Frame, steps, frames float64) {
	position := animator.Point(f.Position)
	a.correctionLeft = a.correctionLeft.Sub(correction(f, was, steps)).Mul(1 - approach(0.35, frames))
	before := a.place
	a.place = position.Add(a.correctionLeft)
	a.place.Y = max(a.place.Y, 0)
	if frames > 0 {
		a.motion = a.motion.Mix(a.place.Sub(before).Mul(1/frames), approach(0.16, frames))
	}
	a.frame = frame.After(a.frame, approach(0.55, frames))
	if f.Combo == 0 || f.Health == 0 {
		a.trail -= float64(a.Data.Health) * 0.008 * frames
	}
	a.trail = max(a.trail, float64(f.Health))
	a.combo.follow(opponent, frames)
}

// correction is the part of a change of position that the fighter's speed does not account for.
func correction(f, was *fight.Fighter, steps float64) paint.Vec {
	const (
		shove    = 4   // what pushing and gravity can add in a frame
		teleport = 160 // a longer jump is meant, and would look wrong as a slide
	)
	moved := animator.Point(f.Position).Sub(animator.Point(was.Position))
	speed := max(animator.Point(f.Velocity).Len(), animator.Point(was.Velocity).Len()) + max(f.Slide.Abs(), was.Slide.Abs()).Float()/4
	excess := moved.Len() - (speed+shove)*steps
	if excess <= 0 || excess > teleport || f.Action == fight.Held {
		return paint.Vec{}
	}
	return moved.Unit().Mul(excess)
}

func (a *fighterView) drawShadow(c *paint.Canvas, f *fight.Fighter, eye float64) {
	size := 1 - 0.5*paint.Ramp(a.place.Y, 0, 250)
	centre := paint.V(a.place.X, 0)
	radius := 1.9 * a.Data.Bodies[0].Push.Right.Float()
	if f.Action == fight.KnockedDown {
		radius *= 1.7
	}
	c.Oval(c.Theme.Ink.Fade(0.3*size), centre, paint.V(radius, 7.5).Mul(size))
	if a.Art.Sprites != nil {
		return
	}
	// The sky is behind the fighters, so each leg that is down throws a shadow toward the viewer.
	pose := &a.frame.Pose
	for _, foot := range pose.Feet {
		if down := paint.Ramp(a.place.Y+foot.Y+pose.Sink, 30, 4) * paint.Ramp(math.Abs(math.Remainder(pose.Spin, 360)), 20, 0); down > 0 {
			x := a.place.X + a.PoseSpace(pose).Place(foot.Add(paint.V(6, 0))).X*float64(f.Facing)
			far := paint.Mix(x, a.place.X, 0.55) + 0.35*(a.place.X-eye)
			c.Gradient(paint.Colour{}, c.Theme.Ink.Fade(0.42*down), paint.V(x-12, 0), paint.V(x+12, 0), paint.V(far+26, -44), paint.V(far-26, -44))
		}
	}
}

func (a *fighterView) draw(c *paint.Canvas, f *fight.Fighter, env animator.Environment, accessibility Accessibility) {
	place := a.place
	facing := float64(f.Facing)
	env.Height = place.Y
	env.Motion = paint.V(a.motion.X*facing, a.motion.Y)
	struck := f.Action == fight.Hitstun || f.Action == fight.Launched || f.Action == fight.Flipping
	if f.Hitstop > 0 && (struck || f.Action == fight.Blockstun) && !accessibility.LessShake {
		place.X += float64(f.Hitstop%2*2-1) * min(float64(f.Hitstop), 8) * 0.35
	}
	switch move := f.Performing(a.Data); {
	case struck && f.Hitstop > 0 && !accessibility.LessFlashing:
		env.Flash = paint.RGB(0xffa860).Fade(0.36 * paint.Ramp(float64(f.Hitstop), 6, 13)).Light()
	case move != nil && len(move.Armour) > 0 && move.Armour[0].On.Has(f.Frame), f.Flashing:
		env.Flash = a.Palette["energy"].Fade(0.22).Light()
	}
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(place, facing, 1))
	a.Draw(c, &a.frame, &env)
	c.Space = outside
}

// drawEffects draws those that go behind both fighters, or in front of both.
func (a *fighterView) drawEffects(c *paint.Canvas, f *fight.Fighter, behind bool) {
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(a.place, float64(f.Facing), 1))
	a.DrawEffects(c, &a.frame, a.place.Y, behind)
	c.Space = outside
}
