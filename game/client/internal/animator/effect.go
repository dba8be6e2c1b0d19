package animator

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// moment is how far a move or an action has got, which its effects are drawn by.
type moment struct {
	// look is nil if the fighter is doing nothing that has art.
	look  *moveLook
	times [art.PhaseCount]timing
	// performer has a frame of 0 outside a move.
	performer performer
	// opponent is the place of their feet, from the fighter's.
	opponent paint.Vec
}

// timing is the frames that have passed of a phase, and its length. That is 0 outside the phase.
type timing struct{ age, frames float64 }

func (t timing) share() float64 { return paint.Ramp(t.age, 0, t.frames) }

func within(frame, first, last int32) timing {
	if frame < first || frame > last {
		return timing{}
	}
	return timing{float64(frame - first), float64(last + 1 - first)}
}

func (a *Animator) moveMoment(id roster.MoveID, frame int32) moment {
	move := &a.Data.Moves[id]
	strike := StrikeFrames(move)
	return moment{look: &a.moves[id], times: [art.PhaseCount]timing{
		art.WholeMove:  within(frame, 1, move.Frames),
		art.Startup:    within(frame, 1, strike.First-1),
		art.Active:     within(frame, strike.First, strike.Last),
		art.Recovery:   within(frame, strike.Last+1, move.Frames),
		art.FromActive: within(frame, strike.First, move.Frames),
	}}
}

func (a *Animator) throwMoment(f *fight.Fighter) moment {
	throw := a.Data.Moves[f.Move].Throw
	return moment{look: &a.moves[f.Move], times: [art.PhaseCount]timing{
		art.Hold:    within(f.Frame, 0, throw.Hold-1),
		art.Release: within(f.Frame, throw.Hold, throw.Hold+throw.Recovery),
	}}
}

func (a *Animator) actionMoment(name string, age, frames float64) moment {
	return moment{look: a.actions[name], times: [art.PhaseCount]timing{art.WholeMove: {age, frames}}}
}

// shows reports whether an effect is to be drawn now.
func (m *moment) shows(effect *art.Effect) bool { return m.times[effect.During].frames > 0 }

func (m *moment) effects() []*art.Effect {
	if m.look == nil {
		return nil
	}
	return m.look.effects
}

// FillsView reports whether the frame is of a super's freeze, with an effect that fills the view behind the fighters.
func (f *Frame) FillsView() bool {
	return slices.ContainsFunc(f.moment.effects(), func(effect *art.Effect) bool {
		return effect.At == art.AtView && effect.Behind && effect.During == art.Freeze && f.moment.shows(effect)
	})
}

// Zoom is the share by which the picture is to be enlarged about the fighter.
func (f *Frame) Zoom() float64 {
	freeze := f.moment.times[art.Freeze]
	if freeze.frames == 0 || f.moment.look.Zoom == 0 {
		return 0
	}
	closing, opening := paint.EaseOut(paint.Ramp(freeze.share(), 0, 0.35)), paint.Smooth(paint.Ramp(freeze.share(), 1, 0.78))
	return (f.moment.look.Zoom - 1) * closing * opening
}

// DrawWithEffects is Draw, with the effects behind the body and in front of it.
func (a *Animator) DrawWithEffects(c *paint.Canvas, frame *Frame, env *Environment) {
	a.DrawEffects(c, frame, env.Height, true)
	a.Draw(c, frame, env)
	a.DrawEffects(c, frame, env.Height, false)
}

// DrawEffects draws those on one side of a body that is at a height above the floor.
func (a *Animator) DrawEffects(c *paint.Canvas, frame *Frame, height float64, behind bool) {
	outside := c.Space
	for _, effect := range frame.moment.effects() {
		if effect.At != art.AtView && effect.Behind == behind && frame.moment.shows(effect) {
			c.Space = outside.Nest(a.anchor(frame, effect.At, height))
			a.drawEffect(c, &frame.moment, effect)
		}
	}
	c.Space = outside
}

// DrawViewEffects draws the effects that fill the view, on a canvas that is in their space.
func (a *Animator) DrawViewEffects(c *paint.Canvas, frame *Frame, behind bool) {
	for _, effect := range frame.moment.effects() {
		if effect.At == art.AtView && effect.Behind == behind && frame.moment.shows(effect) {
			a.drawEffect(c, &frame.moment, effect)
		}
	}
}

func (a *Animator) drawEffect(c *paint.Canvas, m *moment, effect *art.Effect) {
	defer a.usePalette(a.usePalette(m.look.palette))
	if time := m.times[effect.During]; effect.Frames > 0 {
		a.Loop(c, &effect.Drawing, time.age)
	} else {
		const lastMoment = 0.999 // at 1 every mark has ended, but a victory outlasts its frames
		a.Painter.Draw(c, &effect.Drawing, min(time.share(), lastMoment), 0)
	}
}

// anchor returns the space of an effect, in centimetres from the fighter's feet.
func (a *Animator) anchor(frame *Frame, at art.Anchor, height float64) paint.Space {
	upright := func(origin paint.Vec) paint.Space { return paint.Scaled(origin, 1, 1) }
	pose := frame.Pose
	if frame.sprite != nil { // which has no joints
		pose = a.pose("stand")
	}
	body := a.PoseSpace(&pose)
	end := func(limb art.Limb) paint.Vec {
		_, tip := a.tip(&pose, limb)
		return body.Place(tip)
	}
	switch at {
	case art.AtFeet:
		return upright(paint.Vec{})
	case art.AtFloor:
		return upright(paint.V(0, -height))
	case art.AtOpponent:
		return upright(frame.moment.opponent)
	case art.AtNearHand:
		return upright(end(art.NearHand))
	case art.AtFarHand:
		return upright(end(art.FarHand))
	case art.AtProp:
		return upright(end(art.PropTip))
	case art.AtLimb:
		if limb := frame.strikingLimb(); limb != art.Body {
			root, tip := a.tip(&pose, limb)
			return paint.Along(body.Place(tip), body.Turn(tip.Sub(root)).Unit())
		}
	}
	return upright(body.Place(onSpine(&pose, paint.V(0, 32))))
}

func (f *Frame) strikingLimb() art.Limb {
	if f.smear.limb != art.Body {
		return f.smear.limb
	}
	return f.moment.look.Limb
}
