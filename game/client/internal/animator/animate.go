package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

const (
	// BreathFrames is the length of the loop of a fighter who stands still.
	BreathFrames = 54
	stride       = 104
)

// Height is that of the fighter's standing hurt box, in centimetres.
func (a *Animator) Height() float64 { return a.size * art.ReferenceHeight }

// Stride is the ground that one loop of the walk covers, in centimetres.
func (a *Animator) Stride() float64 { return a.size * stride }

// Animate returns how a fighter looks. It depends on nothing but its arguments. The clock is the
// time in frames, for what moves by itself, such as breathing.
func (a *Animator) Animate(f, opponent *fight.Fighter, clock float64) Frame {
	if frame, own := a.reactionFrame(f); own {
		return frame
	}
	if a.Art.Sprites != nil {
		return Frame{Pose: art.Pose{Face: face(f)}, Exact: true, sprite: a.sprite(f, clock)}
	}
	switch f.Action {
	case fight.Perform:
		return a.perform(f)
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
		return a.between("stand", "crouch", 0.6)
	case fight.Land:
		return a.between("crouch", "stand", 0.2+0.6*progress(f)*progress(f))
	case fight.Crouch:
		return breathe(a.pose("crouch"), clock, 0.5)
	case fight.Victory:
		return breathe(a.between("stand", "victory", paint.Smooth(paint.Ramp(float64(f.Frame), 0, 16))), clock, 0.3)
	}
	return breathe(a.pose("stand"), clock, 1)
}

// breathe bobs the body, with the hands a beat behind.
func breathe(pose art.Pose, clock, depth float64) art.Pose {
	beat := clock * 2 * math.Pi / BreathFrames
	pose.Hip.Y += 1.8 * depth * math.Sin(beat)
	pose.Bend -= 3 * depth * math.Sin(beat-0.5)
	for side := range pose.Hands {
		pose.Hands[side].Y += 2.6 * depth * math.Sin(beat-0.7-0.4*float64(side))
	}
	return pose
}

// walk steps by the ground covered and not by time, so that the feet do not slide.
func (a *Animator) walk(f *fight.Fighter) art.Pose {
	pose := a.pose("stand")
	steps := f.Position.X.Float() * float64(f.Facing) / a.size / stride
	for side := range pose.Feet {
		foot := &pose.Feet[side]
		_, phase := math.Modf(steps + 0.5*float64(side) + 1000)
		swing := paint.Ramp(phase, 0.5, 1)
		foot.X = 0.45*foot.X + stride*(0.25-min(phase, 0.5)+0.5*paint.Smooth(swing))
		foot.Y = 9 * math.Sin(math.Pi*swing)
	}
	pose.Hip.Y += 1 - 1.6*math.Cos(4*math.Pi*steps)
	pose.Lean += 4
	if f.Action == fight.WalkBack {
		pose.Lean -= 10
	}
	return pose
}

func (a *Animator) jump(f *fight.Fighter) art.Pose {
	rising := f.Velocity.Y.Float() / a.Data.JumpUp.Float()
	pose := a.between("jump", "tuck", paint.Ramp(rising, 0.85, 0.4)).Mix(a.pose("fall"), paint.Ramp(rising, -0.3, -0.8))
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
	return a.between(stunned, rest, 0.9*paint.Smooth(paint.Ramp(progress(f), 0.45, 1)))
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
		return a.between("hit", "launched", paint.Ramp(frame, -3, 4)).
			Mix(a.pose("falling"), paint.Ramp(frame, 0, 6)*paint.Ramp(f.Velocity.Y.Float(), 6, -7))
	case fight.Flipping:
		pose := a.between("launched", "tuck", paint.Ramp(frame, 3, 9)).Mix(a.pose("fall"), paint.Ramp(frame, 18, 26))
		pose.Spin += 360 * paint.Smooth(paint.Ramp(frame, 3, 24))
		return pose
	case fight.KnockedDown:
		return a.between("down", "falling", 0.55*math.Sin(math.Pi*paint.Ramp(frame, 2, 13)))
	}
	return aboveFloor(a.between("down", "rise", paint.Smooth(paint.Ramp(progress(f), 0, 0.5)))).
		Mix(a.pose("stand"), paint.Smooth(paint.Ramp(progress(f), 0.55, 1)))
}

// aboveFloor lifts the hands and feet that a pose's spin would put through the floor.
func aboveFloor(pose art.Pose) art.Pose {
	const clearance = 6
	up := paint.Heading(90 - pose.Spin)
	for _, end := range [...]*paint.Vec{&pose.Feet[art.Near], &pose.Feet[art.Far], &pose.Hands[art.Near], &pose.Hands[art.Far]} {
		*end = end.Step(up, max(clearance*paint.Ramp(pose.Spin, 0, 30)-pose.Hip.Y-end.Sub(pose.Hip).Dot(up), 0))
	}
	return pose
}

// throw keeps the thrower's hands on the victim, wherever the move's path takes them.
func (a *Animator) throw(f, victim *fight.Fighter) art.Pose {
	throw := a.Data.Moves[f.Move].Throw
	if f.Frame >= throw.Hold {
		toss := "toss"
		if throw.Launch.X < 0 {
			toss = "toss_back"
		}
		return a.between(toss, "stand", paint.Smooth(paint.Ramp(float64(f.Frame-throw.Hold), float64(throw.Recovery)/2, float64(throw.Recovery))))
	}
	at := Point(victim.Position).Sub(Point(f.Position)).Mul(1 / a.size)
	at.X *= float64(f.Facing)
	lifted := paint.Ramp(at.Y, 10, 90)
	pose := a.between("hold", "lift", lifted).Mix(a.pose("toss_back"), paint.Ramp(at.X, 0, -60))
	for side := range pose.Hands {
		grip := at.Add(paint.V(paint.Mix(-14, 24*float64(side)-12, lifted), paint.Mix(100+14*float64(side), 30, lifted)))
		shoulder := a.shoulder(&pose, side)
		arm := min(grip.Sub(shoulder).Len(), (upperArmLength+forearmLength)*a.Art.Build.Arms)
		pose.Hands[side] = shoulder.Step(grip.Sub(shoulder).Unit(), arm)
	}
	return pose
}
