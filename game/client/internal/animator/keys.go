package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

func eased(ease art.Ease, t float64) float64 {
	switch ease {
	case art.Linear:
		return t
	case art.EaseIn:
		return t * t
	case art.EaseOut:
		return paint.EaseOut(t)
	case art.Snap:
		return math.Floor(t)
	}
	return paint.Smooth(t)
}

// mix is Pose.Mix, but an arm that is stretched out in both poses swings round its shoulder. In a straight line
// it would fold up on the way.
func (a *Animator) mix(from, to art.Pose, t float64) art.Pose {
	const folded, stretchedOut = 30, 48
	pose := from.Mix(to, t)
	for side := range pose.Hands {
		start, end := from.Hands[side].Sub(a.shoulder(&from, side)), to.Hands[side].Sub(a.shoulder(&to, side))
		direction := paint.Heading(start.Angle() + t*math.Remainder(end.Angle()-start.Angle(), 360))
		swung := a.shoulder(&pose, side).Step(direction, paint.Mix(start.Len(), end.Len(), t))
		pose.Hands[side] = pose.Hands[side].Mix(swung, paint.Ramp(min(start.Len(), end.Len()), folded, stretchedOut))
	}
	return pose
}

// playTo goes from a pose through keys, and stays in the last.
func (a *Animator) playTo(from art.Pose, keys []art.Key, share float64) art.Pose {
	reached := 0.0
	for i, key := range keys {
		if share < key.At || i == len(keys)-1 {
			if i > 0 {
				from = a.pose(keys[i-1].Pose)
			}
			return a.mix(from, a.pose(key.Pose), eased(key.Ease, paint.Ramp(share, reached, key.At)))
		}
		reached = key.At
	}
	return from
}

// play is playTo, but goes on from the last key to end in a pose. There is at least one key.
func (a *Animator) play(from art.Pose, keys []art.Key, end art.Pose, share float64) art.Pose {
	pose := a.playTo(from, keys, share)
	if last := keys[len(keys)-1].At; share > last {
		return a.mix(pose, end.Near(pose), paint.Smooth(paint.Ramp(share, last, 1)))
	}
	return pose
}

// loop plays keys over and over, at even steps unless they have shares. The last leads back to the first.
func (a *Animator) loop(keys []art.Key, laps float64) art.Pose {
	first, last := keys[0], keys[len(keys)-1]
	// Even steps leave one free at each end, which a loop needs only once.
	length := 1 - first.At
	share := first.At + (laps-math.Floor(laps))*length
	if share <= last.At {
		return a.playTo(a.pose(first.Pose), keys, share)
	}
	from := a.pose(last.Pose)
	return from.Mix(a.pose(first.Pose).Near(from), eased(first.Ease, paint.Ramp(share, last.At, 1)))
}

// NearestKey names the pose that a frame of a move looks most like.
func (a *Animator) NearestKey(id roster.MoveID, frame int32) string {
	look, times := &a.moves[id], a.moveMoment(id, frame).times
	for _, phase := range [...]art.Phase{art.WholeMove, art.Startup, art.Active, art.Recovery} {
		keys, share := look.Keys[phase], times[phase].share()
		if len(keys) == 0 || times[phase].frames == 0 {
			continue
		}
		nearest := keys[0]
		for _, key := range keys {
			if math.Abs(key.At-share) < math.Abs(nearest.At-share) {
				nearest = key
			}
		}
		return nearest.Pose
	}
	if times[art.Active].frames > 0 {
		return look.Strike
	}
	return look.Windup
}
