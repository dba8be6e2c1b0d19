package puppet

import (
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// DrawBoxes draws where a fighter pushes (white), can be hit (blue), hits (red) and throws (yellow),
// on a canvas that is in the stage's centimetres.
func DrawBoxes(c *paint.Canvas, f *fight.Fighter, data *roster.Fighter) {
	push, hurt, hit, throw := paint.White().Fade(0.4), paint.RGB(0x2060ff).Fade(0.7), paint.RGB(0xff2030), paint.RGB(0xffe020)
	outline := func(colour paint.Colour, box roster.Box) {
		low, high := Corners(box)
		corners := paint.Box(low.X, low.Y, high.X-low.X, high.Y-low.Y)
		c.Fill(colour.Fade(0.08), corners...)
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
	draw(hurt, true, f.Body(data).Hurt...)
	for i := range f.Projectiles {
		if shot := &f.Projectiles[i]; shot.Hits > 0 {
			outline(hit, shot.Box(data))
		}
	}
	move := f.Performing(data)
	if move == nil {
		return
	}
	for _, limb := range move.Limbs {
		draw(hurt, limb.On.Has(f.Frame), limb.Box)
	}
	for i := range move.Hits {
		draw(hit, move.Hits[i].On.Has(f.Frame), move.Hits[i].Boxes...)
	}
	if move.Throw != nil {
		draw(throw, move.Throw.On.Has(f.Frame), move.Throw.Box)
	}
}
