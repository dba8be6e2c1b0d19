package artexport

import (
	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// clip is one tag of a baked sheet: count drawings that last so many frames between them.
type clip struct {
	tag           string
	count, frames int32
	// draw draws the moment that is a share of the way through, in centimetres from the feet.
	draw func(c *paint.Canvas, p *animator.Animator, share float64)
}

// poseInput is what a fighter's picture depends on.
type poseInput struct {
	self, victim fight.Fighter
	clock        float64
}

func number(n float64) fixed.Num { return fixed.Num(n * float64(fixed.One)) }

// drawer draws a frame, with its effects or without.
type drawer func(*animator.Animator, *paint.Canvas, *animator.Frame, *animator.Environment)

// clip returns a take of an action from frame 1 on. Change may be nil.
func (draw drawer) clip(tag string, count, frames int32, action fight.Action, change func(s *poseInput, share float64)) clip {
	return clip{tag, max(min(count, frames), 1), max(frames, 1), func(c *paint.Canvas, p *animator.Animator, share float64) {
		s := poseInput{self: fight.Fighter{Action: action, Frame: 1 + int32(share*float64(frames)), Duration: frames, Facing: 1, Combo: 1}}
		if change != nil {
			change(&s, share)
		}
		frame := p.Animate(&s.self, &s.victim, s.clock)
		draw(p, c, &frame, &animator.Environment{Clock: s.clock, Height: s.self.Position.Y.Float(), Rim: paint.White()})
	}}
}

func actionClips(p *animator.Animator, draw drawer) []clip {
	standFrames := int32(p.StandFrames())
	const aloft = 100 * fixed.One
	breathing := func(s *poseInput, share float64) { s.clock = share * p.StandFrames() }
	low := func(s *poseInput, _ float64) { s.self.Crouched = true }
	walk := func(tag string, action fight.Action, speed float64) clip {
		frames := int32(min(p.Stride()/max(speed, -speed, 0.1), 120))
		return draw.clip(tag, 6, frames, action, func(s *poseInput, share float64) { s.self.Position.X = number(share * float64(frames) * speed) })
	}
	flight := func(tag string, count int32, action fight.Action, speed float64, direction int8) clip {
		return draw.clip(tag, count, 36, action, func(s *poseInput, share float64) {
			s.self.Position.Y = aloft
			s.self.Velocity.Y = number(speed * (1 - 2*share - 1/float64(count)))
			s.self.JumpDirection = direction
		})
	}
	up := p.Data.JumpUp.Float()
	return []clip{
		draw.clip(art.StandTag, 6, standFrames, fight.Stand, breathing), draw.clip("crouch", 3, standFrames, fight.Crouch, breathing),
		walk("walk", fight.WalkForward, p.Data.WalkForward.Float()), walk("walk_back", fight.WalkBack, -p.Data.WalkBack.Float()),
		draw.clip("prejump", 1, 4, fight.Prejump, nil), draw.clip("land", 1, 4, fight.Land, nil),
		flight("jump", 4, fight.Jump, up, 0), flight("jump_forward", 8, fight.Jump, up, 1), flight("jump_back", 8, fight.Jump, up, -1),
		draw.clip("block", 1, 16, fight.Blockstun, nil), draw.clip("block_low", 1, 16, fight.Blockstun, low),
		draw.clip("hit", 4, 20, fight.Hitstun, nil), draw.clip("hit_low", 4, 20, fight.Hitstun, low), draw.clip("held", 1, 20, fight.Held, nil),
		flight("launched", 4, fight.Launched, animator.LaunchSpeed, 0), flight("flip", 8, fight.Flipping, 0, 0),
		draw.clip("down", 3, 21, fight.KnockedDown, nil), draw.clip("rise", 4, 20, fight.Rise, nil), draw.clip("victory", int32(min(p.VictoryFrames()/8, 8)), int32(p.VictoryFrames()), fight.Victory, nil),
		{animator.PortraitTag, 3, 18, func(c *paint.Canvas, p *animator.Animator, share float64) {
			c.Space = c.Space.Nest(paint.Scaled(paint.V(0, 100), 30, 30))
			p.DrawPortrait(c, art.Calm+art.Variant(3*share+0.5), &animator.Environment{Rim: paint.White()})
		}},
	}
}

func moveClips(data *roster.Fighter, draw drawer) (clips []clip) {
	for id := range data.Moves {
		move := &data.Moves[id]
		if move.Entity != 0 {
			continue
		}
		part := func(suffix string, count int32, action fight.Action, first, last int32) {
			frames := last - first + 1
			if frames < 1 {
				return
			}
			clips = append(clips, draw.clip(move.Name+suffix, count, frames, action, func(s *poseInput, share float64) {
				s.self.Move = roster.MoveID(id)
				s.self.Frame = first + int32(share*float64(frames))
				if suffix == animator.Startup { // each drawing is held until its end, and the last must be wound up
					s.self.Frame = min(s.self.Frame+frames/count, last)
				}
				if move.Posture == roster.Airborne {
					s.self.Position.Y = 100 * fixed.One
				}
				if action == fight.Throwing {
					s.victim.Position = move.Throw.Path[int(share*float64(len(move.Throw.Path)))]
				}
			}))
		}
		strikeFrames := animator.StrikeFrames(move)
		part(animator.Startup, 1+min(strikeFrames.First/8, 1), fight.Perform, 1, strikeFrames.First-1)
		part(animator.Active, 1+min((strikeFrames.Last-strikeFrames.First)/4, 5), fight.Perform, strikeFrames.First, strikeFrames.Last)
		part(animator.Recovery, 3, fight.Perform, strikeFrames.Last+1, move.Frames)
		if throw := move.Throw; throw != nil {
			part(animator.Hold, int32(min(len(throw.Path), 4)), fight.Throwing, 0, throw.Hold-1)
			part(animator.Release, 1, fight.Throwing, throw.Hold, throw.Hold+throw.Recovery)
		}
	}
	return clips
}
