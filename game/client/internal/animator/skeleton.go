package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// The bones' lengths, which pieces are drawn to.
const (
	spineLength    = 50
	shoulderHeight = 43
	upperArmLength = 29
	forearmLength  = 27
	handLength     = 12
	thighLength    = 43
	shinLength     = 42
	ankleHeight    = 8
	footLength     = 19
	kneeRadius     = 9
	// A limb stretches by up to this much to get where it is sent, as in a cartoon.
	maxStretch = 1.3
)

// limb is the spaces of an arm's or leg's three bones. Each has X along the bone.
type limb struct{ upper, lower, end paint.Space }

// skeleton is a solved pose, before its spin.
type skeleton struct {
	arms, legs [2]limb
	head, prop paint.Space
}

// onSpine returns where a point of the torso lies once the spine has leant and curled.
func onSpine(pose *art.Pose, p paint.Vec) paint.Vec {
	along := paint.Clamp(p.Y/spineLength, 0, 1)
	chord := paint.Heading(90 - pose.Lean - pose.Bend*(along-1)/2)
	across := paint.Heading(-pose.Lean - pose.Bend*(along-0.5))
	return pose.Hip.Step(chord, p.Y).Step(across, p.X)
}

// sideways is -1 for a joint that is behind the spine and 1 for one in front.
func sideways(side int, twist float64) float64 { return float64(2*side-1) * (1 - 2*twist) }

func (a *Animator) shoulder(pose *art.Pose, side int) paint.Vec {
	return onSpine(pose, paint.V(a.Art.Build.Shoulders*sideways(side, pose.Twist), shoulderHeight))
}

func (a *Animator) hipJoint(pose *art.Pose, side int) paint.Vec {
	return pose.Hip.Add(paint.V(a.Art.Build.Hips*sideways(side, pose.Twist/2), 0))
}

func (a *Animator) solve(pose *art.Pose) (s skeleton) {
	build := &a.Art.Build
	neck := paint.Heading(90 - 0.7*pose.Lean - pose.Bend/2 - pose.Nod/2)
	// Fighters keep their eyes on each other, so the head takes little of the body's lean.
	s.head = paint.Along(onSpine(pose, paint.V(2, spineLength)).Step(neck, build.Neck),
		paint.Heading(-0.2*pose.Lean-pose.Nod).Mul(build.Head))

	s.arms[art.Near] = a.arm(pose, art.Near, pose.Hands[art.Near])
	farHand := pose.Hands[art.Far]
	if build.Prop > 0 {
		held := s.arms[art.Near].end.Origin
		direction := paint.Heading(pose.PropAngle)
		s.prop = paint.Along(held.Step(direction, pose.PropReach-build.Prop), direction)
		farHand = farHand.Mix(held.Step(direction, pose.GripAt), pose.Grip)
	}
	s.arms[art.Far] = a.arm(pose, art.Far, farHand)
	s.legs = [2]limb{a.leg(pose, art.Near), a.leg(pose, art.Far)}
	return s
}

func (a *Animator) arm(pose *art.Pose, side int, wrist paint.Vec) limb {
	build := &a.Art.Build
	arm := a.reach(a.shoulder(pose, side), wrist, upperArmLength, forearmLength, build.Arms, 2*pose.Elbows[side]-1)
	arm.end = paint.Along(arm.end.Origin, arm.lower.X.Unit().Mul(build.Hands))
	return arm
}

func (a *Animator) leg(pose *art.Pose, side int) limb {
	foot := pose.Feet[side]
	leg := a.reach(a.hipJoint(pose, side), foot.Add(paint.V(0, ankleHeight)), thighLength, shinLength, 1, 1)
	// A foot lies flat on the floor, and points once it has left it.
	tumbling := paint.Ramp(math.Abs(math.Remainder(pose.Spin, 360)), 0, 30)
	pitch := math.Remainder(leg.lower.X.Angle()+42, 360) * max(paint.Ramp(foot.Y, 0, 16), tumbling)
	if foot.Y < footLength {
		pitch = paint.Mix(max(pitch, -3*foot.Y), pitch, tumbling)
	}
	// A knee that would sink into the floor turns toward the viewer instead, and so looks shorter.
	if knee := leg.lower.Origin; tumbling < 1 && knee.Y < kneeRadius {
		knee.Y = kneeRadius
		leg.upper = a.bone(leg.upper.Origin, knee, thighLength)
		leg.lower = a.bone(knee, leg.end.Origin, shinLength)
	}
	leg.end = paint.Along(leg.end.Origin, paint.Heading(pitch).Mul(a.Art.Build.Feet))
	return leg
}

// reach bends two bones from root toward target, with the joint on the given side of the line.
func (a *Animator) reach(root, target paint.Vec, upper, lower, scale, bend float64) limb {
	direction := target.Sub(root).Unit()
	distance := target.Sub(root).Len()
	scale *= paint.Clamp(distance/((upper+lower)*scale), 1, maxStretch)
	near, far := upper*scale, lower*scale
	distance = paint.Clamp(distance, (near+far)/8, near+far)
	along := (near*near - far*far + distance*distance) / (2 * distance)
	joint := root.Step(direction, along).Step(direction.Perp(), bend*math.Sqrt(max(near*near-along*along, 0)))
	end := root.Step(direction, distance)
	return limb{a.bone(root, joint, upper), a.bone(joint, end, lower), paint.Space{Origin: end}}
}

// bone returns the space in which pieces drawn to a length span two joints.
func (a *Animator) bone(from, to paint.Vec, length float64) paint.Space {
	along := to.Sub(from)
	return paint.Space{Origin: from, X: along.Mul(1 / length), Y: along.Unit().Perp().Mul(a.Art.Build.Girth)}
}

// tip returns the joint that a striking limb swings from, and its far end.
func (a *Animator) tip(pose *art.Pose, which art.Limb) (root, tip paint.Vec) {
	s := a.solve(pose)
	switch which {
	case art.NearFoot, art.FarFoot:
		leg := &s.legs[which-art.NearFoot]
		return leg.upper.Origin, leg.end.Place(paint.V(footLength, -ankleHeight/2))
	case art.PropTip:
		return s.arms[art.Near].end.Origin, s.prop.Place(paint.V(a.Art.Build.Prop, 0))
	case art.FarHand:
		return s.arms[art.Far].upper.Origin, s.arms[art.Far].end.Place(paint.V(handLength, 0))
	}
	return s.arms[art.Near].upper.Origin, s.arms[art.Near].end.Place(paint.V(handLength, 0))
}
