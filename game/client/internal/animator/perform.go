package animator

import (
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
	case len(move.Counters) > 0:
		return move.Counters[0].On
	}
	return roster.Span{First: min(3, move.Frames), Last: max(move.Frames/2, min(3, move.Frames))}
}

// perform winds up, snaps to the strike on the first active frame, and recovers. The move's frame
// stands still in hitstop, so the strike is held through it.
func (a *Animator) perform(f *fight.Fighter) Frame {
	move := &a.Data.Moves[f.Move]
	moveArt := &a.moves[f.Move]
	rest := a.pose([...]string{"stand", "crouch", "fall"}[move.Posture])
	windup := a.pose(moveArt.Windup)
	strikeFrames := StrikeFrames(move)
	frame, first, last := float64(f.Frame), float64(strikeFrames.First), float64(strikeFrames.Last)
	if frame < first && move.Freeze > 0 { // the freeze is the time to wind up in
		windup.Face = art.Shout
		return Frame{Pose: windup}
	}
	if frame < first {
		return Frame{Pose: rest.Mix(windup, paint.EaseOut(paint.Ramp(frame, 0, 0.7*first)))}
	}

	strike := a.pose(moveArt.Strike)
	box, attacks := hitBox(move, f.Frame)
	if attacks {
		strike = a.aim(strike, moveArt.Limb, box)
	}
	trail := smear{limb: moveArt.Limb, from: windup, charged: move.Kind == roster.Special || move.Kind == roster.Super}
	if len(move.Hits) > 0 {
		trail.strength = paint.Ramp(frame, min(first+5, last+3), first)
	}
	if len(move.Hits) > 0 && a.Art.Effects[move.Name] == nil {
		trail.aura = paint.Ramp(frame, last+4, last)
	}
	if moveArt.Twirl != 0 && len(move.Hits) > 0 && f.Frame < move.Hits[len(move.Hits)-1].On.First {
		strike.PropAngle = moveArt.Twirl * frame
		strike.PropReach = a.Art.Build.Prop / 2
		strike.Grip = 0
		trail.from = strike
		trail.strength = 1
		trail.aura = 0
		trail.from.PropAngle -= 4 * moveArt.Twirl
		trail.twoEnded = true
	}
	if frame <= last {
		return Frame{Pose: strike, Exact: move.Active.First > 0, smear: trail}
	}

	if f.Airborne() {
		rest = a.pose("fall")
	}
	// The limb stays out for a while, since it can still be hit, and a thrown projectile longer.
	out := 0.2
	t := paint.Ramp(frame, last, float64(move.Frames))
	if len(move.Projectiles) > 0 {
		out = 0.5
	}
	back := paint.Smooth(paint.Ramp(t, out, 1))
	via := a.pose(moveArt.Recover)
	if moveArt.Recover == moveArt.Windup {
		via = via.Mix(strike.Mix(rest, 0.5), 0.5)
	}
	return Frame{Pose: strike.Mix(via, paint.Ramp(back, 0, 0.5)).Mix(rest, paint.Ramp(back, 0.5, 1)), smear: trail}
}

// smear is the trail of a strike.
type smear struct {
	limb art.Limb
	from art.Pose
	// strength fades the trail, and aura the energy around a special move's limb.
	strength, aura    float64
	charged, twoEnded bool
}
