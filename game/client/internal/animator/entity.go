package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// DrawEntity draws something that the fighter has spawned, on a canvas that is in the stage's centimetres.
func (a *Animator) DrawEntity(c *paint.Canvas, e *fight.Entity, env *Environment) {
	frame := Frame{Pose: a.pose("stand"), moment: a.moveMoment(e.Move, max(e.Frame, 1))}
	defer a.usePalette(a.usePalette(frame.moment.look.palette))
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(Point(e.Position), float64(e.Facing), 1))
	a.DrawEffects(c, &frame, e.Position.Y.Float(), true)
	if look := a.Art.Entities[e.Data(a.Data).Name]; look == nil {
		a.drawPlainEntity(c, e, env.Clock)
	} else {
		if look.Body != nil {
			a.drawEntityBody(c, e, look, env)
		}
		a.Loop(c, &look.Drawing, float64(e.Age))
	}
	a.DrawEffects(c, &frame, e.Position.Y.Float(), false)
	c.Space = outside
}

// StaysBehind reports whether an entity is drawn behind the fighters. One that waits is, so that it hides nothing.
func (a *Animator) StaysBehind(e *fight.Entity) bool {
	data := e.Data(a.Data)
	look := a.Art.Entities[data.Name]
	return e.Move == data.Idle || look != nil && look.Behind
}

// drawEntityBody draws an assist or a puppet, which makes its moves as a fighter would.
func (a *Animator) drawEntityBody(c *paint.Canvas, e *fight.Entity, look *art.Entity, env *Environment) {
	body := a.bodies[look]
	if body == nil {
		// One who has their owner's body must still be told from them.
		body = New(look.Body, a.Data, a.alternate != (look.Body == a.Art))
		body.size *= look.Scale
		a.bodies[look] = body
	}
	f := fight.Fighter{Action: fight.Perform, Move: e.Move, Frame: max(e.Frame, 1), Position: e.Position, Facing: e.Facing}
	if e.Move == e.Data(a.Data).Idle {
		f.Action = fight.Stand
	}
	frame := body.Animate(&f, &f, env.Clock)
	body.Draw(c, &frame, &Environment{Clock: env.Clock, Height: e.Position.Y.Float(), Rim: env.Rim})
}

// drawPlainEntity shows one that has no art: a ball where it can be hit, and the fighter's shot where it hits.
func (a *Animator) drawPlainEntity(c *paint.Canvas, e *fight.Entity, clock float64) {
	move, energy := e.Performing(a.Data), a.Palette["energy"]
	centre, radii := paint.Vec{}, paint.V(12, 12)
	if hurt := e.Data(a.Data).Hurt; len(hurt) > 0 {
		low, high := Corners(hurt[0])
		centre, radii = low.Mix(high, 0.5), high.Sub(low).Mul(0.5)
	}
	c.Glow(energy.Fade(0.5).Light(), centre, radii.Mul(2))
	c.Oval(a.Palette["ink"], centre, radii.Add(paint.V(inkWidth, inkWidth)))
	c.Oval(energy, centre, radii)
	c.Oval(energy.Mix(paint.White(), 0.7), centre, radii.Mul(0.5+0.08*math.Sin(clock/5)))
	for i := range move.Hits {
		if hit := &move.Hits[i]; hit.On.Has(max(e.Frame, 1)) && len(hit.Boxes) > 0 {
			a.drawShot(c, hit.Boxes[len(hit.Boxes)-1], 1, clock, 1)
		}
	}
}
