package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// The hips follow a limb that cannot reach on its own, and give way to one that would stay bent.
const (
	maxLunge   = 26
	maxRetreat = 16
)

// hitBox returns the box that a move attacks with on a frame, or did last, or will first. Of
// several at once it is the last, which is where a designer puts the limb's end.
func hitBox(move *roster.Move, frame int32) (box roster.Box, found bool) {
	for i := range move.Hits {
		if hit := &move.Hits[i]; len(hit.Boxes) > 0 && (!found || hit.On.First <= frame) {
			box = hit.Boxes[len(hit.Boxes)-1]
			found = true
		}
	}
	if !found && move.Throw != nil {
		return move.Throw.Box, true
	}
	return box, found
}

// aim changes a pose so that a limb ends at the far edge of a box. What the players see is then
// what hits, whatever a balance patch does to the box.
func (a *Animator) aim(pose art.Pose, which art.Limb, box roster.Box) art.Pose {
	if which == art.Body {
		return pose
	}
	// The box is upright, and the pose may be spun or turned.
	body := bodySpace(&pose)
	inPose := func(p paint.Vec) paint.Vec { return body.Unturn(p.Sub(body.Origin)) }
	root, tip := a.tip(&pose, which)
	target := inPose(a.edge(box, body.Place(tip), body.Turn(tip.Sub(root))))
	if which == art.PropTip {
		return a.aimProp(pose, target)
	}
	length := (upperArmLength+forearmLength)*a.Art.Build.Arms + handLength*a.Art.Build.Hands
	if which >= art.NearFoot {
		length = thighLength + shinLength + footLength
	}
	if target.Sub(root).Len() < 0.6*length { // no room to strike that way, so strike forward
		target = inPose(a.edge(box, body.Place(tip), paint.V(1, 0)))
	}
	if body.X.X > 0.9 { // a lunge moves the hip, which a body spins and turns about
		lunge(&pose, target.Sub(root).Unit().X*paint.Clamp(target.Sub(root).Len()-length, -maxRetreat, maxLunge))
	}
	// A hand or foot turns as its limb moves, so its end takes a few iterations to reach the target.
	for range 4 {
		_, tip = a.tip(&pose, which)
		switch miss := target.Sub(tip); which {
		case art.NearFoot, art.FarFoot:
			foot := &pose.Feet[which-art.NearFoot]
			*foot = paint.V(foot.X+miss.X, max(foot.Y+miss.Y/2, 0))
		case art.BothHands:
			pose.Hands = [2]paint.Vec{pose.Hands[0].Add(miss), pose.Hands[1].Add(miss)}
		default:
			pose.Hands[which-art.NearHand] = pose.Hands[which-art.NearHand].Add(miss)
		}
	}
	return pose
}

// edge returns the point just inside a box, nearest to tip, on the side that direction points at.
func (a *Animator) edge(box roster.Box, tip, direction paint.Vec) paint.Vec {
	low, high := Corners(box)
	low, high = low.Mul(1/a.size), high.Mul(1/a.size)
	inside := func(n, low, high, margin float64) float64 {
		margin = min(margin, (high-low)/2)
		return paint.Clamp(n, low+margin, high-margin)
	}
	if math.Abs(direction.X) > 0.5*math.Abs(direction.Y) {
		return paint.V(inside(math.Copysign(math.Inf(1), direction.X), low.X, high.X, 1.5), inside(tip.Y, low.Y, high.Y, 7))
	}
	return paint.V(inside(tip.X, low.X, high.X, 7), inside(math.Copysign(math.Inf(1), direction.Y), low.Y, high.Y, 5))
}

func (a *Animator) aimProp(pose art.Pose, target paint.Vec) art.Pose {
	const butt = 8
	lunge(&pose, paint.Clamp(target.Sub(pose.Hands[art.Near]).Len()-(a.Art.Build.Prop-butt), 0, maxLunge))
	hand, _ := a.tip(&pose, art.PropTip)
	pose.PropAngle += math.Remainder(target.Sub(hand).Angle()-pose.PropAngle, 360)
	pose.PropReach = min(target.Sub(hand).Len(), a.Art.Build.Prop)
	return pose
}

// lunge carries the body forward, and the feet a part of the way.
func lunge(pose *art.Pose, distance float64) {
	pose.Hip.X += distance
	for side := range pose.Hands {
		pose.Hands[side].X += distance
		pose.Feet[side].X += distance * 0.6
	}
}

// fallbackMove names the shared move that best suits a move with no art of its own.
func (a *Animator) fallbackMove(move *roster.Move) string {
	box, strikes := hitBox(move, 0)
	height := (box.Bottom + box.Top).Float() / 2 / a.size
	switch {
	case move.Throw != nil && height > 140:
		return "any_air_grab"
	case move.Throw != nil:
		return "any_grab"
	case strikes && onlyFrom(move, fight.Blockstun):
		return "any_shove"
	case !strikes:
		return fallbackMoveWithoutHit(move)
	case move.Posture == roster.Airborne:
		return "any_air_kick"
	case height < 40:
		return "any_low_kick"
	case height > 150:
		return "any_uppercut"
	case move.Posture == roster.Crouching:
		return "any_low_punch"
	case height < 90 || box.Right.Float()/a.size > 108:
		return "any_kick"
	}
	return "any_punch"
}

func fallbackMoveWithoutHit(move *roster.Move) string {
	switch {
	case len(move.Projectiles) > 0 || len(move.Spawns) > 0:
		return "any_cast"
	case onlyFrom(move, fight.KnockedDown) && len(move.Motions) == 0:
		return "any_quick_rise"
	case onlyFrom(move, fight.KnockedDown):
		return "any_roll"
	case len(move.Motions) == 0:
		return "any_guard"
	case move.Motions[0].Velocity.X < 0:
		return "any_backdash"
	}
	return "any_dash"
}

// onlyFrom reports whether a move's input works in one action and no other.
func onlyFrom(move *roster.Move, action fight.Action) bool { return move.From == 1<<action }
