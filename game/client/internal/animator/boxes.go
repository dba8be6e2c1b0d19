package animator

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// DrawBoxes draws where a fighter pushes (white), can be hit (blue), hits (red) and throws (yellow),
// on a canvas that is in the stage's centimetres. A fighter whom no strike can touch has no blue.
func DrawBoxes(c *paint.Canvas, f *fight.Fighter, data *roster.Fighter) {
	push := paint.White().Fade(0.6)
	hurt := paint.RGB(0x38a0ff)
	hit := paint.RGB(0xff2030)
	throw := paint.RGB(0xffe020)
	outline := func(colour paint.Colour, box roster.Box) {
		low, high := Corners(box)
		corners := paint.Box(low.X, low.Y, high.X-low.X, high.Y-low.Y)
		inside := colour.Fade(0.06)
		if colour == hit || colour == throw {
			inside = colour.Fade(0.2)
		}
		c.Fill(inside, corners...)
		c.Loop(colour, 1, corners...)
	}
	draw := func(colour paint.Colour, shown bool, boxes ...roster.Box) {
		for _, box := range boxes {
			if shown {
				outline(colour, f.Place(box))
			}
		}
	}
	draw(push, true, f.Body(data).Push)
	exposed := exposed(f, data)
	draw(hurt, exposed, f.Body(data).Hurt...)
	for i := range f.Projectiles {
		if projectile := &f.Projectiles[i]; projectile.Hits > 0 {
			outline(hit, projectile.Box(data))
		}
	}
	move := f.Performing(data)
	if move == nil {
		return
	}
	for _, limb := range move.Limbs {
		draw(hurt, exposed && limb.On.Has(f.Frame), limb.Box)
	}
	for i := range move.Hits {
		draw(hit, move.Hits[i].On.Has(f.Frame), move.Hits[i].Boxes...)
	}
	if move.Throw != nil {
		draw(throw, move.Throw.On.Has(f.Frame), move.Throw.Box)
	}
}

func exposed(f *fight.Fighter, data *roster.Fighter) bool {
	switch f.Action {
	case fight.Held, fight.Teching, fight.Flipping, fight.KnockedDown, fight.Rise:
		return false
	case fight.Perform:
		const strikes = roster.GroundStrikes | roster.AirStrikes
		return !slices.ContainsFunc(data.Moves[f.Move].Invincible, func(window roster.Defence) bool {
			return window.On.Has(f.Frame) && window.Against&strikes == strikes
		})
	}
	return true
}
