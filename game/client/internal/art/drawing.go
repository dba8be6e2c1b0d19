package art

import (
	"cmp"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

const (
	// maxDrawingKnots bounds the work of one drawing, with every copy counted. Dozens can be on screen.
	maxDrawingKnots = 1200
	// MaxSparkFrames is the longest that a spark lasts.
	MaxSparkFrames = 40
)

// Drawing is marks that move over a number of frames: a spark, a projectile, an entity or a part of a screen.
type Drawing struct {
	Frames float64
	Parts  []Part
}

// Part is a mark and how it changes. Each pair is a value at the start of its time, and one at the end.
type Part struct {
	Mark
	// On is its time, as shares of the drawing's.
	On, Grow, Fade [2]float64
	// Centre is the point that the mark is measured from, and Angle how many degrees it is turned about that.
	Centre paint.Vec
	Angle  float64
	// Fly is how far it moves, and Turn how many degrees more it turns.
	Fly  paint.Vec
	Turn float64
	// Around is how many copies stand in a circle about Centre. Vary, up to 1, is how much they differ.
	Around int
	Vary   float64
	// Outline is the width of an edge of ink.
	Outline float64
	// Ease makes it change fast at first, and slowly at the end.
	Ease bool
	// Stagger starts each copy at a different point of its changes. Taper gives a line pointed ends.
	Stagger, Taper bool
}

// Anchor is the place that an effect is drawn about.
type Anchor uint8

// The anchors. AtFloor is under the fighter, and AtLimb the end of the striking limb, with X along it.
// AtView is on the floor in the middle of the view.
const (
	AtFeet Anchor = iota
	AtFloor
	AtChest
	AtLimb
	AtNearHand
	AtFarHand
	AtProp
	AtOpponent
	AtView
)

func anchorNames() []string {
	return []string{"feet", "floor", "chest", "limb", "near_hand", "far_hand", "prop", "opponent", "view"}
}

// GlowEffect names the effect that every move with a glow has.
const GlowEffect = "any_glow"

// Effect is a drawing that goes with a move.
type Effect struct {
	Drawing
	During Phase
	At     Anchor
	Behind bool
}

// Entity is how something that a fighter spawns looks.
type Entity struct {
	Drawing
	// Fighter, unless empty, names the fighter whose body it has, at Scale times its owner's height. Body is their art.
	Fighter string
	Body    *Fighter
	Scale   float64
	// Behind keeps it behind the fighters while it attacks, as it is while it waits.
	Behind bool
}

type drawingFile struct {
	Frames *float64
	Draw   []partFile
}

type partFile struct {
	markFile
	On, Grow, Fade, Fly, Centre []float64
	Around, Cells               *float64
	Angle, Turn, Vary, Outline  float64
	Ease, Stagger, Taper        bool
}

type effectFile struct {
	drawingFile
	During, At string
	Behind     bool
}

type entityFile struct {
	drawingFile
	Fighter string
	Scale   *float64
	Behind  bool
}

// drawing reads one that lasts frames unless it says otherwise.
func (f *file) drawing(key string, in *drawingFile, frames float64) Drawing {
	override(&frames, in.Frames)
	d := Drawing{Frames: f.within(key+".frames", frames, 0, maxNumber)}
	knots := 0
	for i := range in.Draw {
		part := f.part(nth(key+".draw", i), &in.Draw[i], i)
		knots += max(len(part.Path), 4) * len(part.Offsets) * part.Around
		if knots > maxDrawingKnots {
			f.fail(nth(key+".draw", i), "with every copy counted, the drawing has more than %d points; repeat less", maxDrawingKnots)
		}
		if len(f.mistakes) == maxMistakes || knots > maxDrawingKnots {
			break
		}
		d.Parts = append(d.Parts, part)
	}
	return d
}

// screenDrawing reads one whose Y runs down, so that a mark's top is where its numbers are lowest.
func (f *file) screenDrawing(key string, in *drawingFile) *Drawing {
	d := f.drawing(key, in, fight.FramesPerSecond)
	for i := range d.Parts {
		part := &d.Parts[i]
		part.Colour, part.Top = part.Top, part.Colour
		if part.Kind == Pictured {
			part.Path[0].Y, part.Path[1].Y = part.Path[1].Y, part.Path[0].Y
		}
	}
	return &d
}

func (f *file) part(key string, in *partFile, seed int) Part {
	p := Part{
		Mark: f.mark(key, &in.markFile, seed), On: [2]float64{0, 1}, Grow: [2]float64{1, 1}, Fade: [2]float64{1, 1},
		Angle: in.Angle, Turn: in.Turn, Vary: f.within(key+".vary", in.Vary, 0, 1), Outline: f.within(key+".outline", in.Outline, 0, 50), Ease: in.Ease,
		Stagger: in.Stagger, Taper: in.Taper,
	}
	pair := func(name string, list []float64, into *[2]float64, most float64) {
		f.numbers(key+"."+name, list, "start, end", &into[0], &into[1])
		*into = [2]float64{f.within(key+"."+name, into[0], 0, most), f.within(key+"."+name, into[1], 0, most)}
	}
	pair("on", in.On, &p.On, 1)
	pair("grow", in.Grow, &p.Grow, 20)
	pair("fade", in.Fade, &p.Fade, 1)
	if p.On[0] >= p.On[1] {
		f.fail(key+".on", "the start must be less than the end")
	}
	f.vec(key+".centre", in.Centre, &p.Centre)
	f.vec(key+".fly", in.Fly, &p.Fly)
	around, cells := 1.0, 1.0
	override(&around, in.Around)
	override(&cells, in.Cells)
	p.Around = int(f.within(key+".around", around, 1, 64))
	p.Cells = int(f.within(key+".cells", cells, 1, 256))
	if p.Picture != nil && p.Picture.Rect.Dx()%p.Cells != 0 {
		f.fail(key+".cells", "the picture is %d pixels wide, which does not divide into %d cells", p.Picture.Rect.Dx(), p.Cells)
	}
	return p
}

// readDrawings lays a file's projectiles, entities and effects over the shared ones.
func (a *Fighter) readDrawings(f *file, in *fighterFile, shared *Fighter) {
	a.Projectiles, a.Entities, a.Effects = cloned(shared.Projectiles), cloned(shared.Entities), cloned(shared.Effects)
	const loopFrames = 30
	for name, projectile := range sorted(in.Projectile) {
		a.Projectiles[name] = new(f.drawing("projectile."+name, &projectile, loopFrames))
	}
	for name, entity := range sorted(in.Entity) {
		key, scale := "entity."+name, 1.0
		override(&scale, entity.Scale)
		a.Entities[name] = &Entity{
			Drawing: f.drawing(key, &entity.drawingFile, loopFrames), Fighter: strings.TrimSpace(entity.Fighter), Scale: f.within(key+".scale", scale, 0.1, 4),
			Behind: entity.Behind,
		}
	}
	for name, effect := range sorted(in.Effect) {
		key := "effect." + name
		during := f.choice(key+".during", cmp.Or(effect.During, "move"), phaseNames())
		at := f.choice(key+".at", cmp.Or(effect.At, "feet"), anchorNames())
		a.Effects[name] = &Effect{f.drawing(key, &effect.drawingFile, 0), Phase(during), Anchor(at), effect.Behind}
	}
}
