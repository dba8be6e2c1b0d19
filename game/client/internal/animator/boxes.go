package animator

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// The colours of boxes, as 0xRRGGBB.
const (
	pushColour  = 0xd0d0d0
	hurtColour  = 0x38a0ff
	hitColour   = 0xff2030
	throwColour = 0xffe020
)

// BoxColour returns that of a "hit", "throw", "hurt" or "push" box.
func BoxColour(kind string) paint.Colour {
	return paint.RGB(map[string]uint32{"hit": hitColour, "throw": throwColour, "hurt": hurtColour, "push": pushColour}[kind])
}

// boxDrawer draws the boxes of something that stands at a place.
type boxDrawer struct {
	canvas *paint.Canvas
	place  func(roster.Box) roster.Box
}

func (d boxDrawer) draw(colour uint32, shown bool, boxes ...roster.Box) {
	if !shown {
		return
	}
	inside := 0.06
	if colour == hitColour || colour == throwColour {
		inside = 0.2
	}
	for _, box := range boxes {
		low, high := Corners(d.place(box))
		corners := paint.Box(low.X, low.Y, high.X-low.X, high.Y-low.Y)
		d.canvas.Fill(paint.RGB(colour).Fade(inside), corners...)
		d.canvas.Loop(paint.RGB(colour), 1, corners...)
	}
}

func (d boxDrawer) drawMove(move *roster.Move, frame int32, exposed bool) {
	for _, limb := range move.Limbs {
		d.draw(hurtColour, exposed && limb.On.Has(frame), limb.Box)
	}
	for i := range move.Hits {
		d.draw(hitColour, move.Hits[i].On.Has(frame), move.Hits[i].Boxes...)
	}
	if move.Throw != nil {
		d.draw(throwColour, move.Throw.On.Has(frame), move.Throw.Box)
	}
}

// DrawBoxes draws where a fighter pushes (white), can be hit (blue), hits (red) and throws (yellow),
// on a canvas that is in the stage's centimetres. A fighter whom no strike can touch has no blue.
// The reaction is the one that they are in, or nil.
func DrawBoxes(c *paint.Canvas, f *fight.Fighter, data *roster.Fighter, reaction *roster.Reaction) {
	d := boxDrawer{c, f.Place}
	d.draw(pushColour, true, f.Body(data).Push)
	exposed := exposed(f, data) && (reaction == nil || !reaction.Invincible)
	d.draw(hurtColour, exposed, f.Body(data).Hurt...)
	for i := range f.Projectiles {
		if projectile := &f.Projectiles[i]; projectile.Hits > 0 {
			boxDrawer{c, func(box roster.Box) roster.Box { return box }}.draw(hitColour, true, projectile.Box(data))
		}
	}
	if move := f.Performing(data); move != nil {
		d.drawMove(move, f.Frame, exposed)
	}
}

// DrawEntityBoxes is DrawBoxes for something that a fighter has spawned.
func DrawEntityBoxes(c *paint.Canvas, e *fight.Entity, owner *roster.Fighter) {
	d := boxDrawer{c, e.Place}
	d.draw(hurtColour, true, e.Data(owner).Hurt...)
	d.drawMove(e.Performing(owner), max(e.Frame, 1), true)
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
