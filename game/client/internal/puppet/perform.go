package puppet

import (
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// Climax returns the frames on which a move shows its strike pose.
func Climax(move *roster.Move) roster.Span {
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
func (p *Puppet) perform(f *fight.Fighter) Frame {
	move, look := &p.Data.Moves[f.Move], &p.moves[f.Move]
	rest := p.pose([...]string{"stand", "crouch", "fall"}[move.Posture])
	windup, climax := p.pose(look.Windup), Climax(move)
	frame, first, last := float64(f.Frame), float64(climax.First), float64(climax.Last)
	if frame < first && move.Freeze > 0 { // the freeze is the time to wind up in
		windup.Face = art.Shout
		return Frame{Pose: windup}
	}
	if frame < first {
		return Frame{Pose: rest.Mix(windup, paint.EaseOut(paint.Ramp(frame, 0, 0.7*first)))}
	}

	strike := p.pose(look.Strike)
	box, attacks := hitBox(move, f.Frame)
	if attacks {
		strike = p.aim(strike, look.Limb, box)
	}
	trail := smear{limb: look.Limb, from: windup, charged: move.Kind == roster.Special || move.Kind == roster.Super}
	if len(move.Hits) > 0 {
		trail.strength = paint.Ramp(frame, min(first+5, last+3), first)
		trail.aura = paint.Ramp(frame, last+4, last)
	}
	if look.Twirl != 0 && len(move.Hits) > 0 && f.Frame < move.Hits[len(move.Hits)-1].On.First {
		strike.PropAngle, strike.PropReach, strike.Grip = look.Twirl*frame, p.Art.Build.Prop/2, 0
		trail.from, trail.strength, trail.aura = strike, 1, 0
		trail.from.PropAngle -= 4 * look.Twirl
		trail.twoEnded = true
	}
	if frame <= last {
		return Frame{Pose: strike, Exact: move.Active.First > 0, smear: trail}
	}

	if f.Airborne() {
		rest = p.pose("fall")
	}
	// The limb stays out for a while, since it can still be hit, and a thrown projectile longer.
	out, t := 0.2, paint.Ramp(frame, last, float64(move.Frames))
	if len(move.Projectiles) > 0 {
		out = 0.5
	}
	back := paint.Smooth(paint.Ramp(t, out, 1))
	via := p.pose(look.Recover)
	if look.Recover == look.Windup {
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
