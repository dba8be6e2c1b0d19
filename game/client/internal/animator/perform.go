package animator

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// StrikeFrames returns the frames on which a move shows its strike pose.
func StrikeFrames(move *roster.Move) roster.Span {
	switch {
	case move.Active.First > 0:
		return move.Active
	case len(move.Spawns) > 0:
		spawning := roster.Span{First: move.Frames}
		for i := range move.Spawns {
			spawning = roster.Span{First: min(spawning.First, move.Spawns[i].Frame), Last: max(spawning.Last, move.Spawns[i].Frame)}
		}
		return spawning
	case len(move.Counters) > 0:
		return move.Counters[0].On
	}
	return roster.Span{First: min(3, move.Frames), Last: max(move.Frames/2, min(3, move.Frames))}
}

// performer is all of a fighter's state that the pose of a move depends on.
type performer struct {
	move     roster.MoveID
	frame    int32
	airborne bool
}

// perform winds up, snaps to the strike on the first active frame, and recovers. The move's frame
// stands still in hitstop, so the strike is held through it.
func (a *Animator) perform(p performer) Frame {
	move, look := &a.Data.Moves[p.move], &a.moves[p.move]
	after := a.restIn(move.Posture)
	if p.airborne {
		after = a.pose("fall")
	}
	frame := float64(p.frame)
	if keys := look.Keys[art.WholeMove]; len(keys) > 0 {
		pose := a.play(a.restBefore(move), keys, after, frame/float64(move.Frames+1))
		if look.Frames > 0 {
			pose = a.loop(keys, frame/look.Frames)
		}
		if !p.airborne && pose.Spin != 0 {
			pose = aboveFloor(a.headAboveFloor(pose))
		}
		return Frame{Pose: pose}
	}
	span := StrikeFrames(move)
	if p.frame < span.First {
		return Frame{Pose: a.windUp(move, look, frame/float64(span.First))}
	}
	strike := a.strike(move, look, p.frame)
	if p.frame <= span.Last {
		strike.Exact = move.Active.First > 0
		return strike
	}
	strike.Pose = a.recovery(move, look, strike.Pose, after, paint.Ramp(frame, float64(span.Last), float64(move.Frames)))
	return strike
}

// headAboveFloor lifts a body whose spin would put its head through the floor.
func (a *Animator) headAboveFloor(pose art.Pose) art.Pose {
	const headRadius = 14
	head := bodySpace(&pose).Place(a.solve(&pose).head.Origin)
	lift := paint.V(0, max(headRadius*a.Art.Build.Head-head.Y-pose.Sink, 0))
	for side := range pose.Feet {
		pose.Feet[side] = pose.Feet[side].Add(lift)
	}
	return shifted(pose, lift)
}

func (a *Animator) restIn(posture roster.Posture) art.Pose {
	return a.pose([...]string{"stand", "crouch", "fall"}[posture])
}

// restBefore is the pose that a move starts from.
func (a *Animator) restBefore(move *roster.Move) art.Pose {
	switch {
	case onlyFrom(move, fight.KnockedDown):
		return a.pose("down")
	case onlyFrom(move, fight.Blockstun):
		return a.pose("block")
	}
	return a.restIn(move.Posture)
}

// windUp plays the startup's keys, and after the last begins to move into the strike.
func (a *Animator) windUp(move *roster.Move, look *moveLook, share float64) art.Pose {
	// The strike still has most of its way to go on its first frame, so that it is seen to snap.
	const lead = 0.55
	keys, from := look.Keys[art.Startup], a.restBefore(move)
	if frozen := look.Keys[art.Freeze]; len(frozen) > 0 && move.Freeze > 0 {
		from = a.pose(frozen[len(frozen)-1].Pose)
	} else if move.Freeze > 0 { // the freeze was the time to wind up in
		from = a.pose(look.Windup)
		from.Face = art.Shout
		return from
	}
	pose := a.playTo(from, keys, share)
	wound := 0.0
	if len(keys) > 0 {
		wound = keys[len(keys)-1].At
	}
	if share <= wound {
		return pose
	}
	return a.mix(pose, a.strike(move, look, StrikeFrames(move).First).Pose, lead*paint.Ramp(share, wound, 1))
}

// strike returns an active frame. After the last it returns that one, with its smear fading.
func (a *Animator) strike(move *roster.Move, look *moveLook, now int32) Frame {
	span := StrikeFrames(move)
	shown := min(now, span.Last)
	trail := smear{limb: look.Limb, from: a.pose(look.Windup), charged: move.Kind == roster.Special || move.Kind == roster.Super}
	var pose art.Pose
	if len(look.Hits) > 0 {
		pose, span = a.hitPose(move, look, shown, &trail)
	} else {
		pose = a.aimAt(a.activePose(look, span, shown), look.Limb, move, shown)
	}
	if len(move.Hits) == 0 {
		return Frame{Pose: pose, smear: trail}
	}
	frame, first, last := float64(now), float64(span.First), float64(span.Last)
	trail.strength = paint.Ramp(frame, min(first+5, last+3), first)
	if look.Flame {
		trail.aura = paint.Ramp(frame, last+4, last)
	}
	if look.Twirl != 0 && now < move.Hits[len(move.Hits)-1].On.First {
		pose.PropAngle = look.Twirl * frame
		pose.PropReach = a.Art.Build.Prop / 2
		pose.Grip = 0
		trail = smear{limb: trail.limb, from: pose, strength: 1, charged: trail.charged, twoEnded: true}
		trail.from.PropAngle -= 4 * look.Twirl
	}
	return Frame{Pose: pose, smear: trail}
}

func (a *Animator) activePose(look *moveLook, span roster.Span, frame int32) art.Pose {
	keys, age := look.Keys[art.Active], float64(frame-span.First)
	share := paint.Ramp(age, 0, float64(max(span.Last-span.First, 1)))
	if look.Frames > 0 {
		_, share = math.Modf(age / look.Frames)
	}
	return a.playTo(a.pose(keys[0].Pose), keys, share)
}

func (a *Animator) aimAt(pose art.Pose, limb art.Limb, move *roster.Move, frame int32) art.Pose {
	if box, attacks := hitBox(move, frame); attacks {
		return a.aim(pose, limb, box)
	}
	return pose
}

// hitPose gives each hit its own key, and moves toward the next between hits. It also returns the frames
// of the latest hit, and makes the trail that hit's.
func (a *Animator) hitPose(move *roster.Move, look *moveLook, frame int32, trail *smear) (art.Pose, roster.Span) {
	if len(move.Hits) == 0 {
		return a.pose(look.Hits[0].Pose), StrikeFrames(move)
	}
	latest := 0
	for i := range move.Hits {
		if move.Hits[i].On.First <= frame {
			latest = i
		}
	}
	aimed := func(hit int) art.Pose {
		key := look.hitKey(hit, len(move.Hits))
		return a.aimAt(a.pose(key.Pose), key.Limb, move, move.Hits[hit].On.First)
	}
	pose, on := aimed(latest), move.Hits[latest].On
	trail.limb = look.hitKey(latest, len(move.Hits)).Limb
	if latest > 0 {
		trail.from = a.pose(look.hitKey(latest-1, len(move.Hits)).Pose)
	}
	if next := latest + 1; next < len(move.Hits) && frame > on.Last {
		pose = pose.Mix(aimed(next), 0.8*paint.Ramp(float64(frame), float64(on.Last), float64(move.Hits[next].On.First)))
	}
	return pose, on
}

// playFromStrike is play, but a first key that names the strike's pose holds the strike as it was aimed.
func (a *Animator) playFromStrike(strike art.Pose, keys []art.Key, name string, rest art.Pose, share float64) art.Pose {
	held := keys[0]
	switch {
	case held.Pose != name:
		return a.play(strike, keys, rest, share)
	case share <= held.At:
		return strike
	case len(keys) == 1:
		return a.mix(strike, rest.Near(strike), paint.Smooth(paint.Ramp(share, held.At, 1)))
	case share < keys[1].At:
		return a.mix(strike, a.pose(keys[1].Pose), eased(keys[1].Ease, paint.Ramp(share, held.At, keys[1].At)))
	}
	return a.play(strike, keys, rest, share)
}

// recovery goes from the strike to rest, by the recovery's keys or else by way of the windup.
func (a *Animator) recovery(move *roster.Move, look *moveLook, strike, rest art.Pose, share float64) art.Pose {
	// The limb stays out for a while, since it can still be hit, and one that has thrown a projectile longer.
	out := 0.2
	if len(move.Projectiles)+len(move.Spawns) > 0 {
		out = 0.5
	}
	if keys := look.Keys[art.Recovery]; len(keys) > 0 {
		return a.playFromStrike(strike, keys, look.lastStrike(), rest, share)
	}
	rest = rest.Near(strike)
	via := a.pose(look.Windup).Near(strike).Mix(strike.Mix(rest, 0.5), 0.5)
	back := paint.Smooth(paint.Ramp(share, out, 1))
	return strike.Mix(via, paint.Ramp(back, 0, 0.5)).Mix(rest, paint.Ramp(back, 0.5, 1))
}
