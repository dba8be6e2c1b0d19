package scene

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// Labels are what the HUD shows beyond the fight's state. None of the text need be trusted.
type Labels struct {
	// Side is the local player's, 1 or 2, or 0 for an onlooker.
	Side             int
	Names            [2]string
	Caption, Message string

	Online          bool
	Ping            time.Duration
	Delay, Rollback int

	// Boxes shows the fighters' boxes, and Endless that the clock does not run.
	Boxes, Endless bool
	// LinkAtTop moves what describes the link to the top, to leave the foot to a frame meter.
	LinkAtTop bool
}

// The health bar, on side 1. Side 2's half of the HUD is the mirror image.
const (
	barLeft   = 128
	barRight  = 584
	barTop    = 36
	barHeight = 28
)

// hudSide draws one side's part of the HUD.
type hudSide struct {
	*paint.Canvas
	*fighterView
	fighter *fight.Fighter
	// outward aligns text to the screen's edge.
	outward float64
	clock   float64
}

func (s *Fight) drawHUD(c *paint.Canvas, labels *Labels) {
	screen := c.Space
	c.Gradient(ink().Fade(0.5), paint.Colour{}, paint.Box(-2, -2, width+4, 130)...)
	for i := range s.fighters {
		h := hudSide{c, &s.fighters[i], &s.state.Fighters[i], float64(i), s.clock}
		if s.Accessibility.LessFlashing {
			h.clock = 0 // which stops the bars from pulsing
		}
		c.Space = screen.Nest(paint.Scaled(paint.V(width*h.outward, 0), 1-2*h.outward, 1))
		h.health()
		h.portrait()
		h.rounds(int(s.match.System.Round.Wins))
		h.meter(float64(s.match.System.Combat.MaxMeter))
		h.names(labels.Names[i], labels.Side == i+1)
		h.combo.draw(c, h.outward)
	}
	c.Space = screen
	s.drawTimer(c, labels.Endless)
	linkRise, captionDrop := 0.0, 0.0
	if labels.Online && labels.LinkAtTop {
		linkRise, captionDrop = 560, 34
	}
	if labels.Online {
		c.Space = screen.Nest(paint.Scaled(paint.V(0, -linkRise), 1, 1))
		drawLink(c, labels)
	}
	c.Space = screen.Nest(paint.Scaled(paint.V(0, captionDrop), 1, 1))
	drawCaption(c, labels.Caption)
	c.Space = screen
}

// bar is the part of a slanted bar between two of its Xs.
func bar(from, to, top, height float64) []paint.Vec {
	return slantedBox(to, top+height, from-to, -height)
}

func (h *hudSide) health() {
	at := func(health float64) float64 {
		return paint.Mix(barRight, barLeft, paint.Clamp(health/float64(h.Data.Health), 0, 1))
	}
	h.Fill(ink(), bar(barLeft-30, barRight+6, barTop-5, barHeight+10)...)
	h.Gradient(paint.RGB(0x241a3c), paint.RGB(0x43305e), bar(barLeft, barRight, barTop, barHeight)...)
	health := float64(h.fighter.Health)
	edge := at(health)
	if h.trail > health {
		h.Fill(ember(), bar(at(h.trail), min(edge+2, barRight), barTop, barHeight)...)
	}
	if health > 0 {
		edge = min(edge, barRight-3)
		top, foot := paint.RGB(0xffee70), paint.RGB(0xffa21f)
		if health < float64(h.Data.Health)/4 {
			pulse := 0.5 + 0.5*math.Sin(h.clock/5)
			top, foot = paint.RGB(0xffb070).Mix(cream(), pulse), paint.RGB(0xff6a3c)
		}
		h.Gradient(top, foot, bar(edge, barRight, barTop, barHeight)...)
		h.Fill(paint.White().Fade(0.45), bar(edge+3, barRight+3, barTop+3, 4)...)
	}
	h.Loop(cream().Fade(0.9), 1.5, bar(barLeft-1, barRight+1, barTop-1, barHeight+2)...)
}

func (h *hudSide) portrait() {
	frame := bar(30, 114, 22, 76)
	energy := h.Palette["energy"]
	h.Gradient(energy.Mix(ink(), 0.7), energy, frame...)
	h.Loop(ink(), 7, frame...)
	h.Loop(cream(), 2, frame...)
	face := h.frame.Pose.Face
	if h.fighter.Health == 0 {
		face = art.Hurt
	}
	outside := h.Space
	h.Space = outside.Nest(paint.Scaled(paint.V(73, 62), 31, -31))
	h.DrawPortrait(h.Canvas, face, &animator.Environment{Rim: energy})
	h.Space = outside
}

func (h *hudSide) rounds(needed int) {
	for i := range needed {
		x, y := barRight-16-min(27, 130/float64(needed))*float64(i), 87.0
		diamond := func(r float64) []paint.Vec {
			return []paint.Vec{{X: x - r, Y: y}, {X: x, Y: y - r}, {X: x + r, Y: y}, {X: x, Y: y + r}}
		}
		h.Fill(ink(), diamond(13)...)
		if i < int(h.fighter.Wins) {
			h.Gradient(cream(), gold().Mix(ember(), 0.3), diamond(9.5)...)
		} else {
			h.Loop(cream().Fade(0.55), 1.5, diamond(8)...)
		}
	}
}

func (h *hudSide) meter(most float64) {
	const left, right, top, thick = 40, 300, 678, 16
	share := paint.Ramp(float64(h.fighter.Meter), 0, most)
	h.Fill(ink().Fade(0.92), slantedBox(left-5, top-4, right-left+10, thick+8)...)
	h.Fill(paint.RGB(0x2e2450), slantedBox(left, top, right-left, thick)...)
	high := ice()
	low := paint.RGB(0x2a6cf0)
	label := headingStyle(18, h.outward)
	if share == 1 {
		pulse := 0.5 + 0.5*math.Sin(h.clock/6)
		high, low = cream(), h.Palette["energy"].Mix(cream(), 0.4*pulse)
		h.Glow(low.Fade(0.55).Light(), paint.V((left+right)/2, top+thick/2), paint.V(200, 42))
		label = titleStyle(26, h.outward)
	}
	if share > 0 {
		h.Gradient(high, low, slantedBox(left, top, max((right-left)*share, 2), thick)...)
	}
	for quarter := 1.0; quarter < 4; quarter++ {
		h.Fill(ink().Fade(0.7), slantedBox(paint.Mix(left, right, quarter/4)-1, top, 2, thick)...)
	}
	h.Loop(cream().Fade(0.8), 1.2, slantedBox(left-1, top-1, right-left+2, thick+2)...)
	h.Text(label, paint.V(left+2, top-8), "SUPER")
}

func (h *hudSide) names(player string, local bool) {
	const baseline, end = 97, 500
	style := headingStyle(27, h.outward)
	name := h.Shorten(style, strings.ToUpper(h.Data.Name), 200)
	at := paint.V(barLeft+12, baseline)
	h.Text(style, at, name)
	at = paint.V(at.X+h.Width(style, name)+14, baseline-2)
	if local {
		h.Fill(ink(), slantedBox(at.X-2, baseline-21, 52, 24)...)
		h.Fill(ice(), slantedBox(at.X, baseline-19, 48, 20)...)
		h.Text(&paint.Style{Face: paint.Display, Size: 16, Align: paint.Centre, Colour: ink()}, paint.V(at.X+24, baseline-3), "YOU")
		at.X += 60
	}
	style = bodyStyle(19, h.outward)
	style.Outline = 0.11
	style.Ink = ink()
	h.Text(style, at, h.Shorten(style, sanitise(player, 64, false), end-at.X))
}

func (s *Fight) drawTimer(c *paint.Canvas, endless bool) {
	badge := []paint.Vec{{X: 594, Y: 20}, {X: 686, Y: 20}, {X: 676, Y: 82}, {X: 640, Y: 100}, {X: 604, Y: 82}}
	c.Gradient(paint.RGB(0x3a2a5c), ink(), badge...)
	c.Loop(ink(), 7, badge...)
	c.Loop(cream(), 2, badge...)
	if endless {
		var loop [32]paint.Vec
		for i := range loop {
			turn := paint.Heading(360 * float64(i) / float64(len(loop)))
			loop[i] = paint.V(width/2+27*turn.X, 54+23*turn.X*turn.Y)
		}
		c.Loop(cream(), 6, loop[:]...)
		return
	}
	seconds := strconv.Itoa(s.state.Seconds())
	style := headingStyle(min(52, 116/float64(len(seconds))), paint.Centre)
	if s.state.Seconds() <= 10 {
		style.Colour, style.Foot = gold(), ember()
	}
	c.Text(style, paint.V(width/2-3, 73), seconds)
}

func drawLink(c *paint.Canvas, labels *Labels) {
	c.Fill(ink().Fade(0.85), slantedBox(440, 672, 400, 28)...)
	milliseconds := labels.Ping.Round(time.Millisecond).Milliseconds()
	bars := 4
	colour := paint.RGB(0x62e68c)
	switch {
	case milliseconds > 220:
		bars = 1
		colour = ember()
	case milliseconds > 140:
		bars = 2
		colour = gold()
	case milliseconds > 70:
		bars = 3
	}
	for i := range 4 {
		if i == bars {
			colour = cream().Fade(0.2)
		}
		tall := 6 + 4*float64(i)
		c.Fill(colour, paint.Box(456+6*float64(i), 695-tall, 4, tall)...)
	}
	// Each has a place of its own, so that a changing number does not shake the others.
	style := bodyStyle(19, paint.Left)
	c.Text(style, paint.V(490, 693), fmt.Sprintf("%d ms", milliseconds))
	c.Text(style, paint.V(592, 693), fmt.Sprintf("delay %d", labels.Delay))
	c.Text(style, paint.V(708, 693), fmt.Sprintf("rollback %d", labels.Rollback))
}

func drawCaption(c *paint.Canvas, caption string) {
	caption = sanitise(caption, 200, false)
	if caption == "" {
		return
	}
	style := bodyStyle(20, paint.Centre)
	caption = c.Shorten(style, caption, width-120)
	wide := c.Width(style, caption) + 36
	c.Fill(ink().Fade(0.72), slantedBox((width-wide)/2, 112, wide, 30)...)
	c.Text(style, paint.V(width/2, 134), caption)
}

// combo is the counter of a side's hits, which stays up for a moment after the last.
type combo struct {
	hits, damage int32
	// sinceHit and sinceEnd are in frames.
	sinceHit, sinceEnd float64
}

func (k *combo) follow(victim *fight.Fighter, frames float64) {
	k.sinceHit += frames
	k.sinceEnd += frames
	if victim.Combo < 2 {
		return
	}
	if victim.Combo != k.hits {
		k.sinceHit = 0
	}
	k.hits = victim.Combo
	k.damage = victim.ComboDamage
	k.sinceEnd = 0
}

func (k *combo) draw(c *paint.Canvas, outward float64) {
	gone := paint.Ramp(k.sinceEnd, 45, 57)
	if k.hits == 0 || gone == 1 {
		return
	}
	x := 40 - 320*gone*gone
	number := titleStyle(84, paint.Centre)
	c.Fill(ink().Fade(0.75), slantedBox(x-60, 204, 270, 56)...)
	c.Fill(ember(), slantedBox(x-65, 260, 266, 4)...)
	number.Swell = 0.45 * (1 - paint.EaseOut(paint.Ramp(k.sinceHit, 0, 9)))
	// The number comes before the word on both sides.
	c.Text(number, paint.V(x+paint.Mix(36, 142, outward), 252), strconv.Itoa(int(k.hits)))
	words := x + paint.Mix(92, 88, outward)
	c.Text(headingStyle(30, paint.Left), paint.V(words, 233), "HITS")
	c.Text(bodyStyle(17, paint.Left), paint.V(words, 253), fmt.Sprintf("%d damage", k.damage))
}
