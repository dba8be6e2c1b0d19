package scene

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	maxSparks = 64
	// sparkLife is the longest that any spark lasts, in frames.
	sparkLife = art.MaxSparkFrames
)

// spark is an event being shown.
type spark struct {
	fight.Event
	frame int32
	age   float64
}

// Play starts an event's spark. One that a rollback turned up starts as far in as it is late.
func (s *Fight) Play(frame int32, event fight.Event) {
	if len(s.sparks) < maxSparks && (event.Side == 1 || event.Side == 2) {
		s.sparks = append(s.sparks, spark{event, frame, max(float64(s.state.Frame-frame), 0)})
	}
}

// Withdraw takes away the spark of an event that did not happen after all.
func (s *Fight) Withdraw(frame int32, event fight.Event) {
	// Rollbacks may have moved the event by some frames since it was played.
	distance := func(k spark) int32 {
		if k.Event != event {
			return sparkLife
		}
		return max(k.frame-frame, frame-k.frame)
	}
	if len(s.sparks) == 0 {
		return
	}
	nearest := slices.MinFunc(s.sparks, func(a, b spark) int { return int(distance(a) - distance(b)) })
	at := slices.Index(s.sparks, nearest)
	if distance(nearest) < sparkLife {
		s.sparks = slices.Delete(s.sparks, at, at+1)
	}
}

// ageSparks lets time pass, and shakes the camera by what is left of the hardest blow.
func (s *Fight) ageSparks(frames float64) {
	force := 0.0
	for i := range s.sparks {
		k := &s.sparks[i]
		k.age += frames
		force = max(force, k.force()*paint.Ramp(k.age, 12, 0))
	}
	s.sparks = slices.DeleteFunc(s.sparks, func(k spark) bool { return k.age >= sparkLife })
	if s.Accessibility.LessShake {
		force = 0
	}
	s.camera.shake = paint.V(math.Sin(2.3*s.clock), math.Cos(2.9*s.clock)).Mul(force)
}

func (k *spark) force() float64 {
	switch k.Kind {
	case fight.EventKO, fight.EventSlam:
		return 9
	case fight.EventWallBounce, fight.EventFloorBounce:
		return 6
	case fight.EventKnockdown:
		return 3
	case fight.EventHit, fight.EventCounterHit:
		return 2 * float64(min(k.Strength, roster.StrengthHeavy))
	}
	return 0
}

// drawSpark draws the theme's spark for an event, or else the built-in one, and any word that goes with it.
func (s *Fight) drawSpark(c *paint.Canvas, k *spark) {
	outside := c.Space
	at := paint.V(float64(k.X), float64(k.Y))
	size := 0.65 + 0.15*float64(min(k.Strength, roster.StrengthSpecial))
	c.Space = outside.Nest(paint.Scaled(at, size*float64(k.Facing), size))
	if drawing, own := sound.ForEvent(s.theme.Sparks, k.Event); own {
		s.fighters[k.Side-1].Painter.Draw(c, drawing, k.age/drawing.Frames, int(k.frame))
	} else {
		s.drawBuiltinSpark(c, k)
	}
	switch {
	case k.Kind == fight.EventCounterHit:
		drawCallout(c, s.theme.Words["counter"], c.Theme.Accent, paint.V(0, 70), k.age)
	case k.Kind == fight.EventTech && k.Side == 1:
		drawCallout(c, s.theme.Words["tech"], c.Theme.Second, paint.V(36, 220), k.age)
	}
	c.Space = outside
}

func (s *Fight) drawBuiltinSpark(c *paint.Canvas, k *spark) {
	seed := int(k.frame)
	colour := paint.RGB(0xffa526)
	if k.Strength >= roster.StrengthSpecial || k.Kind == fight.EventSuper {
		colour = s.fighters[k.Side-1].Palette["energy"]
	}
	switch k.Kind {
	case fight.EventHit, fight.EventClash, fight.EventEntityHurt:
		if k.Strength >= roster.StrengthHeavy {
			drawSlash(c, colour, k.age/14, seed)
		}
		drawBurst(c, colour, k.age/16, seed)
	case fight.EventCounterHit:
		drawSlash(c, paint.RGB(0xff3560), k.age/16, seed)
		drawBurst(c, paint.RGB(0xff3560), k.age/20, seed)
	case fight.EventBlock:
		drawShield(c, c.Theme.Second, k.age/15, seed)
	case fight.EventAbsorb:
		drawShield(c, c.Theme.Highlight, k.age/15, seed)
	case fight.EventSlam:
		drawShockwave(c, c.Theme.Text, k.age/22)
		c.Space = c.Space.Nest(paint.Scaled(paint.V(0, 22), 1, 1))
		drawBurst(c, colour, k.age/18, seed)
	case fight.EventTech:
		drawRing(c, c.Theme.Second, paint.V(36, 130), 70, k.age/16)
	case fight.EventFloorBounce:
		drawShockwave(c, c.Theme.Text, k.age/22)
	case fight.EventWallBounce:
		c.Space = c.Space.Nest(paint.Along(paint.V(0, 100), paint.V(0, 1)))
		drawShockwave(c, c.Theme.Text, k.age/22)
	case fight.EventThrow:
		drawRing(c, c.Theme.Text, paint.V(-20, 130), 55, k.age/12)
	case fight.EventSuper:
		drawRing(c, colour, paint.V(0, 130), 330, k.age/24)
		drawRing(c, c.Theme.Text, paint.V(0, 130), 200, k.age/18)
	}
}

// drawBurst draws a blow landing along X. In these functions t runs from 0 to 1 over the spark's life.
func drawBurst(c *paint.Canvas, colour paint.Colour, t float64, seed int) {
	if t >= 1 {
		return
	}
	c.Glow(colour.Fade(0.45*(1-t)).Light(), paint.Vec{}, paint.V(70, 70))
	drawRing(c, c.Theme.Text, paint.Vec{}, 42, t*1.3)
	if core := paint.Ramp(t, 0.7, 0.15); core > 0 {
		var star [18]paint.Vec
		// The dark edge keeps the star readable against a bright sky or a pale fighter.
		for layer, fill := range [...]paint.Colour{colour.Times(paint.RGB(0xc8385c)), colour, paint.White()} {
			size := [...]float64{1.2, 1, 0.62}[layer]
			for i := range star {
				reach := 13 * core
				if i%2 == 0 {
					reach = (20 + 25*paint.Noise(seed, i)) * (0.85 + 0.7*t) * math.Sqrt(core)
				}
				star[i] = paint.Heading(20 * (float64(i) + paint.Noise(seed, 99))).Mul(reach * size)
			}
			c.Fill(fill, star[:]...)
		}
	}
	drawShards(c, colour, 0, t, seed)
}

// drawSlash draws the long streak that marks a heavy blow.
func drawSlash(c *paint.Canvas, colour paint.Colour, t float64, seed int) {
	if t < 1 {
		reach := paint.Heading(38 + 30*paint.Noise(seed, 98)).Mul(70 + 70*paint.EaseOut(t))
		c.BrushStroke(colour, 11*(1-t), reach.Mul(-1), reach)
		c.BrushStroke(paint.White(), 5*(1-t), reach.Mul(-0.9), reach.Mul(0.9))
	}
}

// drawShockwave draws a ring that spreads along the floor.
func drawShockwave(c *paint.Canvas, colour paint.Colour, t float64) {
	if t < 1 {
		c.Ring(colour.Fade(1-t), 6*(1-t), paint.Vec{}, paint.V(150, 20).Mul(0.3+0.7*paint.EaseOut(t)))
	}
}

func drawShards(c *paint.Canvas, colour paint.Colour, toward, t float64, seed int) {
	for i := range 9 {
		direction := paint.Heading(toward + 210*(paint.Noise(seed, 20+i)-0.5))
		far := (45 + 55*paint.Noise(seed, 40+i)) * (0.3 + 0.7*paint.EaseOut(t))
		c.BrushStroke(colour.Mix(paint.White(), float64(i%2)), 3.6*(1-t), direction.Mul(far), direction.Mul(far*(0.45+0.5*t)))
	}
}

func drawShield(c *paint.Canvas, colour paint.Colour, t float64, seed int) {
	if t >= 1 {
		return
	}
	c.Glow(colour.Fade(0.6*(1-t)).Light(), paint.Vec{}, paint.V(44, 62))
	for layer, fill := range [...]paint.Colour{colour, paint.White()} {
		var arc [9]paint.Vec
		for i := range arc {
			arc[i] = paint.V(30, 0).Step(paint.Heading(120+15*float64(i)), 36+(16-8*float64(layer))*paint.EaseOut(t))
		}
		c.BrushStroke(fill, (11-6*float64(layer))*(1-t), arc[:]...)
	}
	drawShards(c, colour.Fade(0.7), 180, 0.3+0.7*t, seed)
}

func drawRing(c *paint.Canvas, colour paint.Colour, at paint.Vec, radius, t float64) {
	if t < 1 {
		c.Ring(colour, radius/12*(1-t)*(1-t), at, paint.V(radius, radius).Mul(0.3+0.7*paint.EaseOut(t)))
	}
}

// drawDust draws what an event raises from the floor, if anything.
func (k *spark) drawDust(c *paint.Canvas) {
	size := 0.8
	t := k.age / 20
	seed := int(k.frame)
	switch {
	case k.Kind == fight.EventKnockdown:
		size = 1.7
		t = k.age / 30
	case k.Y != 0, k.Kind != fight.EventJump && k.Kind != fight.EventLand && k.Kind != fight.EventSound:
		return
	}
	for i := 0; i < 10 && t < 1; i++ {
		side := float64(i%2*2 - 1)
		chance := paint.Noise(seed, i)
		radius := size * (5 + 7*paint.Noise(seed, 20+i)) * math.Sqrt(1-t) * paint.Ramp(t, -0.2, 0.2)
		at := paint.V(float64(k.X)+side*size*(14+62*chance*paint.EaseOut(t)), 0.6*radius+16*size*t*(1-chance))
		c.Oval(paint.RGB(0xf0dcd4).Fade(0.55*(1-t)), at, paint.V(1.3*radius, radius))
	}
}

func drawCallout(c *paint.Canvas, text string, colour paint.Colour, at paint.Vec, age float64) {
	// Sized in pixels, since glyphs would otherwise be drawn anew for each step of the camera's zoom.
	outside := c.Space
	style := headingStyle(c, 4*math.Ceil(outside.Scale()*3.6), paint.Centre)
	style.Foot = colour
	style.Swell = 0.4*paint.Ramp(age, 5, 0) - paint.Ramp(age, sparkLife-6, sparkLife)
	c.Space = paint.Scaled(outside.Place(at.Add(paint.V(0, 0.3*age))), 1, 1)
	c.Text(style, paint.Vec{}, text)
	c.Space = outside
}
