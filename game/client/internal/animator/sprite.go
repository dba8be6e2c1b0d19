package animator

import (
	"image"
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// PortraitTag has a fighter's face: calm, shouting and hurt.
const PortraitTag = "portrait"

// LaunchSpeed is the speed upward at which the launched tag begins, and downward at which it ends.
const LaunchSpeed = 12

// The tags of a move's parts are its name followed by these.
const (
	Startup  = ".startup"
	Active   = ".active"
	Recovery = ".recovery"
	Hold     = ".hold"
	Release  = ".release"
)

// fallbackTag is the tag that is shown for one that a sheet lacks.
func fallbackTag(tag string) string {
	switch tag {
	case "walk_back":
		return "walk"
	case "jump_forward", "jump_back":
		return "jump"
	case "prejump", "land", "block_low", "hit_low", "rise":
		return "crouch"
	case "held", "launched":
		return "hit"
	case "flip", "down":
		return "launched"
	}
	return art.StandTag
}

func (a *Animator) clip(tag string) art.Clip {
	for a.Art.Sprites.Clips[tag] == nil {
		tag = fallbackTag(tag)
	}
	return a.Art.Sprites.Clips[tag]
}

// MissingTags names the actions and moves that a fighter's sheet, if they have one, has nothing for.
func (a *Animator) MissingTags() (missing []string) {
	if a.Art.Sprites == nil {
		return nil
	}
	clips := a.Art.Sprites.Clips
	for _, tag := range [...]string{"walk", "crouch", "jump", "block", "block_low", "hit", "hit_low", "launched", "down", "rise", "victory"} {
		if clips[tag] == nil {
			missing = append(missing, tag)
		}
	}
	for i := range a.Data.Moves {
		if name := a.Data.Moves[i].Name; a.Data.Moves[i].Entity == 0 && clips[name] == nil && clips[name+Active] == nil {
			missing = append(missing, name)
		}
	}
	return missing
}

// sprite picks a drawing. Only what has no length in the fight's data goes at the artist's pace.
func (a *Animator) sprite(f *fight.Fighter, clock float64) *art.Sprite {
	paced := func(tag string, frames float64, loops bool) *art.Sprite {
		clip := a.clip(tag)
		share := frames * 1000 / fight.FramesPerSecond / clip.Milliseconds()
		if loops {
			share -= math.Floor(share)
		}
		return clip.At(share)
	}
	timed := func(tag, low string) *art.Sprite {
		if f.Crouched {
			tag = low
		}
		return a.clip(tag).At(share(f.Frame, 1, f.Duration))
	}
	switch frames := float64(f.Frame - 1); f.Action {
	case fight.Perform, fight.Throwing:
		return a.moveSprite(f)
	case fight.WalkForward:
		return paced("walk", frames, true)
	case fight.WalkBack:
		return paced("walk_back", frames, true)
	case fight.Crouch:
		return paced("crouch", clock, true)
	case fight.Jump:
		tag := [...]string{"jump_back", "jump", "jump_forward"}[f.JumpDirection+1]
		return a.clip(tag).At(paint.Ramp(f.Velocity.Y.Float(), a.Data.JumpUp.Float(), -a.Data.JumpUp.Float()))
	case fight.Launched:
		return a.clip("launched").At(paint.Ramp(f.Velocity.Y.Float(), LaunchSpeed, -LaunchSpeed))
	case fight.Prejump:
		return timed("prejump", "prejump")
	case fight.Land:
		return timed("land", "land")
	case fight.Rise:
		return timed("rise", "rise")
	case fight.Hitstun:
		return timed("hit", "hit_low")
	case fight.Blockstun, fight.Teching:
		return timed("block", "block_low")
	case fight.Held:
		return paced("held", frames, false)
	case fight.Flipping:
		return paced("flip", frames, false)
	case fight.KnockedDown:
		return paced("down", frames, false)
	case fight.Victory:
		return paced("victory", frames, false)
	}
	return paced(art.StandTag, clock, true)
}

// share is how much of the frames from first to last has passed when one of them begins.
func share(frame, first, last int32) float64 {
	return paint.Ramp(float64(frame), float64(first), float64(last+1))
}

// moveSprite fits each of a move's tags to its part of the move, so a balance patch needs no new art.
func (a *Animator) moveSprite(f *fight.Fighter) *art.Sprite {
	move := &a.Data.Moves[f.Move]
	clips := a.Art.Sprites.Clips
	strikeFrames := StrikeFrames(move)
	part := Active
	span := strikeFrames
	switch {
	case f.Action == fight.Throwing && f.Frame < move.Throw.Hold:
		part = Hold
		span = roster.Span{Last: move.Throw.Hold - 1}
	case f.Action == fight.Throwing:
		part = Release
		span = roster.Span{First: move.Throw.Hold, Last: f.Duration}
	case f.Frame < strikeFrames.First:
		part = Startup
		span = roster.Span{First: 1, Last: strikeFrames.First - 1}
	case f.Frame > strikeFrames.Last:
		part = Recovery
		span = roster.Span{First: strikeFrames.Last + 1, Last: move.Frames}
	}
	whole := clips[move.Name]
	strike := clips[move.Name+Active]
	switch clip := clips[move.Name+part]; {
	case clip != nil:
		return clip.At(share(f.Frame, span.First, span.Last))
	case whole != nil && f.Action == fight.Perform:
		return whole.At(share(f.Frame, 1, move.Frames))
	case strike != nil && part != Startup:
		return strike.At(1)
	}
	return a.clip([...]string{art.StandTag, "crouch", "jump"}[move.Posture]).At(0)
}

func face(f *fight.Fighter) art.Variant {
	switch f.Action {
	case fight.Perform, fight.Throwing, fight.Victory:
		return art.Shout
	case fight.Hitstun, fight.Held, fight.Launched, fight.Flipping, fight.KnockedDown:
		return art.Hurt
	}
	return art.Calm
}

// drawScaledSprite draws a sprite at a size of pixel, with its pivot on the origin and Y up.
func (a *Animator) drawScaledSprite(c *paint.Canvas, sprite *art.Sprite, pixel float64, tint paint.Colour) {
	outside := c.Space
	picture := a.Art.Sprites.Pictures[0]
	if own := a.Art.Sprites.Pictures[1]; a.alternate && own != nil {
		picture = own
	} else if a.alternate {
		tint = tint.Times(paint.RGB(0x8ca8ff))
	}
	c.Space = outside.Nest(paint.Scaled(paint.Vec{}, pixel, -pixel)).Nest(paint.Scaled(sprite.Corner, 1, 1))
	c.Sprite(picture, sprite.Part, tint)
	c.Space = outside
}

func (a *Animator) drawSprite(c *paint.Canvas, sprite *art.Sprite, env *Environment) {
	const gain = 2 // a picture can be brightened but not covered
	tint := paint.Colour{R: 1 + gain*env.Flash.R, G: 1 + gain*env.Flash.G, B: 1 + gain*env.Flash.B, A: 1}
	a.drawScaledSprite(c, sprite, a.Height()/a.Art.Sprites.Height, tint)
}

func (a *Animator) drawSpritePortrait(c *paint.Canvas, face art.Variant) {
	sprites := a.Art.Sprites
	if faces := sprites.Clips[PortraitTag]; faces != nil {
		// A portrait is centred by itself, since few would move the body's pivot for it.
		sprite := *faces[min(int(max(face, art.Calm)-art.Calm), len(faces)-1)]
		size := paint.V(float64(sprite.Part.Dx()), float64(sprite.Part.Dy()))
		sprite.Corner = size.Mul(-0.5)
		a.drawScaledSprite(c, &sprite, 2.6/max(size.X, size.Y, 1), paint.White())
		return
	}
	// With no portrait, the top of the standing fighter is cut out.
	stand := sprites.Clips[art.StandTag][0]
	side := max(sprites.Height/4, 1)
	corner := stand.Part.Min.Add(image.Pt(int(-stand.Corner.X-0.35*side), 0))
	part := image.Rect(0, 0, int(side), int(side)).Add(corner).Intersect(stand.Part)
	a.drawScaledSprite(c, &art.Sprite{Part: part, Corner: paint.V(-float64(part.Dx()), -side).Mul(0.5)}, 2.3/side, paint.White())
}
