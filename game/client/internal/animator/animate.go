package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

const (
	breathFrames = 54
	stride       = 104
)

// Height is that of the fighter's standing hurt box, in centimetres.
func (a *Animator) Height() float64 { return a.size * art.ReferenceHeight }

// Stride is the ground that one loop of the walk covers, in centimetres.
func (a *Animator) Stride() float64 { return a.size * stride }

// Animate returns how a fighter looks. It depends on nothing but its arguments. The clock is the
// time in frames, for what moves by itself, such as breathing.
func (a *Animator) Animate(f, opponent *fight.Fighter, clock float64) Frame {
	frame := a.body(f, opponent, clock)
	switch f.Action {
	case fight.Perform:
		frame.moment = a.moveMoment(f.Move, f.Frame)
		frame.moment.performer = performer{f.Move, f.Frame, f.Airborne()}
	case fight.Throwing:
		frame.moment = a.throwMoment(f)
	case fight.Victory:
		frame.moment = a.actionMoment(art.VictoryAction, float64(f.Frame), a.VictoryFrames())
	case fight.Rise:
		frame.moment = a.actionMoment(art.RiseAction, float64(f.Frame), float64(f.Duration))
	}
	frame.moment.opponent = offsetTo(f, opponent)
	return frame
}

// offsetTo is the place of another's feet, in centimetres from a fighter's own and with X forward.
func offsetTo(f, other *fight.Fighter) paint.Vec {
	at := Point(other.Position).Sub(Point(f.Position))
	return paint.V(at.X*float64(f.Facing), at.Y)
}

func (a *Animator) body(f, opponent *fight.Fighter, clock float64) Frame {
	if frame, own := a.reactionFrame(f); own {
		return frame
	}
	if a.Art.Sprites != nil {
		return Frame{Pose: art.Pose{Face: face(f)}, Exact: true, sprite: a.sprite(f, clock)}
	}
	switch f.Action {
	case fight.Perform:
		return a.perform(performer{f.Move, f.Frame, f.Airborne()})
	case fight.Throwing:
		return Frame{Pose: a.throw(f, opponent)}
	case fight.Hitstun, fight.Blockstun, fight.Teching:
		return Frame{Pose: a.stunPose(f), Exact: true}
	case fight.Held, fight.Launched, fight.Flipping, fight.KnockedDown, fight.Rise:
		return Frame{Pose: a.knockdownPose(f, opponent), Exact: f.Hitstop > 0}
	}
	return Frame{Pose: a.freePose(f, clock)}
}

// reactionFrame shows the art for the reaction that the fighter is in, if there is any.
func (a *Animator) reactionFrame(f *fight.Fighter) (frame Frame, found bool) {
	if f.Reaction == 0 || a.Opponent == nil {
		return frame, false
	}
	name := art.ReactionPrefix + f.Reacting(a.Opponent).Name
	if a.Art.Sprites == nil {
		pose, found := a.Art.Poses[name]
		if f.Action == fight.Launched {
			pose = flail(pose, float64(f.Frame))
		}
		return Frame{Pose: pose, Exact: f.Hitstop > 0}, found
	}
	if clip := a.Art.Sprites.Clips[name]; clip != nil {
		sprite := clip.At(float64(f.Frame-1) * 1000 / fight.FramesPerSecond / clip.Milliseconds())
		return Frame{Pose: art.Pose{Face: art.Hurt}, Exact: true, sprite: sprite}, true
	}
	return frame, false
}

func (a *Animator) pose(name string) art.Pose { return a.Art.Poses[name] }

func (a *Animator) between(from, to string, t float64) art.Pose {
	return a.pose(from).Mix(a.pose(to), t)
}

// progress is how much of an action with a set length has passed.
func progress(f *fight.Fighter) float64 {
	return paint.Ramp(float64(f.Frame), 0, float64(f.Duration))
}

func (a *Animator) freePose(f *fight.Fighter, clock float64) art.Pose {
	switch f.Action {
	case fight.WalkForward, fight.WalkBack:
		return a.walk(f)
	case fight.Jump:
		return a.jump(f)
	case fight.Prejump:
		return stretched(a.between("stand", "crouch", 0.6), -0.05)
	case fight.Land:
		return stretched(a.between("crouch", "stand", 0.2+0.6*progress(f)*progress(f)), -0.08*paint.Ramp(float64(f.Frame), 6, 0))
	case fight.Crouch:
		return breathe(a.pose("crouch"), clock, 0.5)
	case fight.Victory:
		return breathe(a.victory(float64(f.Frame)), clock, 0.3)
	}
	if idle := a.actions[art.StandAction]; idle != nil {
		return a.loop(idle.Keys[art.WholeMove], clock/a.StandFrames())
	}
	return breathe(a.pose("stand"), clock, 1)
}

func stretched(pose art.Pose, by float64) art.Pose {
	pose.Stretch += by
	return pose
}

// breathe bobs the body, with the hands a beat behind.
func breathe(pose art.Pose, clock, depth float64) art.Pose {
	beat := clock * 2 * math.Pi / breathFrames
	pose.Hip.Y += 1.8 * depth * math.Sin(beat)
	pose.Bend -= 3 * depth * math.Sin(beat-0.5)
	for side := range pose.Hands {
		pose.Hands[side].Y += 2.6 * depth * math.Sin(beat-0.7-0.4*float64(side))
	}
	return pose
}

// walk steps by the ground covered and not by time, so that the feet do not slide.
func (a *Animator) walk(f *fight.Fighter) art.Pose {
	steps := f.Position.X.Float() * float64(f.Facing) / a.size / stride
	pose := a.walkingBody(f.Action, steps)
	for side := range pose.Feet {
		foot := &pose.Feet[side]
		_, phase := math.Modf(steps + 0.5*float64(side) + 1000)
		swing := paint.Ramp(phase, 0.5, 1)
		foot.X = 0.45*foot.X + stride*(0.25-min(phase, 0.5)+0.5*paint.Smooth(swing))
		foot.Y = 9 * math.Sin(math.Pi*swing)
	}
	pose.Hip.Y += 1 - 1.6*math.Cos(4*math.Pi*steps)
	return pose
}

// walkingBody is the walk from the hips up. With no keys for it, the shoulders swing against the legs.
func (a *Animator) walkingBody(action fight.Action, steps float64) art.Pose {
	name, lean := art.WalkAction, 4.0
	if action == fight.WalkBack {
		name, lean = art.WalkBackAction, -6
	}
	if own := a.actions[name]; own != nil {
		return a.loop(own.Keys[art.WholeMove], steps)
	}
	pose := a.pose("stand")
	swing := math.Cos(2 * math.Pi * steps)
	pose.Lean += lean
	pose.Twist += 0.1 * (1 - swing)
	pose.PropAngle += 3 * swing
	for side := range pose.Hands {
		pose.Hands[side] = pose.Hands[side].Add(paint.V(lean/2+4*swing*float64(2*side-1), -2*math.Cos(4*math.Pi*steps-1)))
	}
	return pose
}

func (a *Animator) jump(f *fight.Fighter) art.Pose {
	rising := f.Velocity.Y.Float() / a.Data.JumpUp.Float()
	pose := a.between("jump", "tuck", paint.Ramp(rising, 0.85, 0.4)).Mix(a.pose("fall"), paint.Ramp(rising, -0.3, -0.8))
	pose.Stretch += 0.08 * paint.Ramp(rising, 0.6, 1)
	if a.Art.Build.Somersaults {
		pose.Spin -= 360 * float64(f.JumpDirection) * paint.Smooth(paint.Ramp(rising, 0.75, -0.7))
	}
	return pose
}

func (a *Animator) stunPose(f *fight.Fighter) art.Pose {
	rest, stunned := "stand", "hit"
	switch {
	case f.Action == fight.Blockstun && f.Airborne():
		guard := a.pose("block")
		guard.Feet = a.pose("fall").Feet
		return guard
	case f.Action != fight.Hitstun && f.Crouched:
		rest, stunned = "crouch", "block_low"
	case f.Action != fight.Hitstun:
		stunned = "block"
	case f.Crouched:
		rest, stunned = "crouch", "hit_low"
	case f.Combo%2 == 0: // so that each hit of a combo shows
		stunned = "hit_gut"
	}
	back := 0.9 * paint.Smooth(paint.Ramp(progress(f), 0.45, 1))
	recoil := math.Sin(math.Pi * paint.Ramp(progress(f), 0, 0.5))
	if f.Action != fight.Hitstun {
		return shifted(a.between(stunned, rest, back), paint.V(-6*recoil, -3*recoil))
	}
	// The blow carries the body past the pose once hitstop ends, and the head swings after the spine.
	pose := a.between(stunned, rest, back-0.2*recoil)
	pose.Nod += 14 * math.Sin(math.Pi*paint.Ramp(progress(f), 0.4, 1))
	return shifted(pose, paint.V(-5*recoil, 0))
}

// shifted moves the body, and leaves the feet where they are.
func shifted(pose art.Pose, by paint.Vec) art.Pose {
	pose.Hip = pose.Hip.Add(by)
	for side := range pose.Hands {
		pose.Hands[side] = pose.Hands[side].Add(by)
	}
	return pose
}

func (a *Animator) knockdownPose(f, opponent *fight.Fighter) art.Pose {
	frame := float64(f.Frame)
	switch f.Action {
	case fight.Held:
		return a.between("hit_gut", "carried", paint.Ramp(f.Position.Y.Float(), 10, 90))
	case fight.Launched:
		if opponent.Action == fight.Throwing { // a thrown fighter was already off their feet
			return a.between("carried", "falling", paint.Ramp(frame, 0, 12))
		}
		return flail(a.between("hit", "launched", paint.Ramp(frame, -3, 4)).
			Mix(a.pose("falling"), paint.Ramp(frame, 0, 6)*paint.Ramp(f.Velocity.Y.Float(), 6, -7)), frame)
	case fight.Flipping:
		pose := a.between("launched", "tuck", paint.Ramp(frame, 3, 9)).Mix(a.pose("fall"), paint.Ramp(frame, 18, 26))
		pose.Spin += 360 * paint.Smooth(paint.Ramp(frame, 3, 24))
		return pose
	case fight.KnockedDown:
		bounces := 0.55*math.Sin(math.Pi*paint.Ramp(frame, 2, 13)) + 0.14*math.Sin(math.Pi*paint.Ramp(frame, 13, 20))
		return stretched(a.between("down", "falling", bounces), -0.2*paint.Ramp(frame, 4, 1))
	}
	if own := a.actions[art.RiseAction]; own != nil {
		return aboveFloor(a.play(a.pose("down"), own.Keys[art.WholeMove], a.pose("stand"), progress(f)))
	}
	return aboveFloor(a.between("down", "rise", paint.Smooth(paint.Ramp(progress(f), 0, 0.5)))).
		Mix(a.pose("stand"), paint.Smooth(paint.Ramp(progress(f), 0.55, 1)))
}

// flail swings the limbs of a fighter who has been in the air for some frames.
func flail(pose art.Pose, frames float64) art.Pose {
	reach := 8 * paint.Ramp(frames, 0, 8)
	for side := range pose.Hands {
		swing := paint.Heading(16*frames + 150*float64(side))
		pose.Hands[side] = pose.Hands[side].Step(swing, reach)
		pose.Feet[side] = pose.Feet[side].Step(swing.Perp(), reach)
	}
	return pose
}

// aboveFloor lifts the hands and feet that a pose's spin would put through the floor.
func aboveFloor(pose art.Pose) art.Pose {
	const clearance = 6
	up := paint.Heading(90 - pose.Spin)
	for _, end := range [...]*paint.Vec{&pose.Feet[art.Near], &pose.Feet[art.Far], &pose.Hands[art.Near], &pose.Hands[art.Far]} {
		*end = end.Step(up, max(clearance*paint.Ramp(math.Abs(math.Remainder(pose.Spin, 360)), 0, 30)-pose.Hip.Y-end.Sub(pose.Hip).Dot(up), 0))
	}
	return pose
}
