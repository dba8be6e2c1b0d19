package animator

import (
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// throw carries the victim and lets them go.
func (a *Animator) throw(f, victim *fight.Fighter) art.Pose {
	throw, look := a.Data.Moves[f.Move].Throw, &a.moves[f.Move]
	times := a.throwMoment(f).times
	if f.Frame < throw.Hold {
		return a.hold(look, offsetTo(f, victim).Mul(1/a.size), times[art.Hold].share())
	}
	share := paint.Ramp(float64(f.Frame-throw.Hold), 0, float64(throw.Recovery))
	if keys := look.Keys[art.Release]; len(keys) > 0 {
		return a.play(a.pose(keys[0].Pose), keys, a.pose("stand"), share)
	}
	toss := "toss"
	if throw.Launch.X < 0 {
		toss = "toss_back"
	}
	return a.between(toss, "stand", paint.Smooth(paint.Ramp(share, 0.5, 1)))
}

// hold keeps the thrower's hands on a victim whose feet are at a place, wherever the move's path takes them.
// A throw with keys of its own keeps only its limb there.
func (a *Animator) hold(look *moveLook, at paint.Vec, share float64) art.Pose {
	lifted := paint.Ramp(at.Y, 10, 90)
	pose := a.between("hold", "lift", lifted).Mix(a.pose("toss_back"), paint.Ramp(at.X, 0, -60))
	holding := [2]bool{true, true}
	if keys := look.Keys[art.Hold]; len(keys) > 0 {
		pose = a.playTo(a.pose(keys[0].Pose), keys, share)
		holding = [2]bool{look.Limb == art.NearHand || look.Limb == art.BothHands, look.Limb == art.FarHand || look.Limb == art.BothHands}
	}
	body := bodySpace(&pose)
	for side := range pose.Hands {
		if !holding[side] {
			continue
		}
		grip := at.Add(paint.V(paint.Mix(-14, 24*float64(side)-12, lifted), paint.Mix(100+14*float64(side), 30, lifted)))
		shoulder := a.shoulder(&pose, side)
		arm := body.Unturn(grip.Sub(body.Origin)).Sub(shoulder)
		pose.Hands[side] = shoulder.Step(arm.Unit(), min(arm.Len(), (upperArmLength+forearmLength)*a.Art.Build.Arms))
	}
	return pose
}

// Victim returns the pose that a thrower's art gives to whoever they hold, if it gives one.
func (a *Animator) Victim(thrower *fight.Fighter) (pose art.Pose, given bool) {
	if thrower.Action != fight.Throwing || len(a.moves[thrower.Move].Victim) == 0 {
		return pose, false
	}
	keys := a.moves[thrower.Move].Victim
	return a.playTo(a.pose(keys[0].Pose), keys, paint.Ramp(float64(thrower.Frame), 0, float64(a.Data.Moves[thrower.Move].Throw.Hold))), true
}
