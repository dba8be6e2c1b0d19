package scene

import (
	"fmt"
	"strconv"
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

// hudSide draws one side's part of the HUD, as if on side 1. The canvas is mirrored for side 2.
type hudSide struct {
	*paint.Canvas
	*fighterView
	fighter *fight.Fighter
	theme   *art.Theme
	// outward aligns text to the screen's edge.
	outward float64
	clock   float64
}

func (s *Fight) drawHUD(c *paint.Canvas, labels *Labels) {
	screen := c.Space
	mirror := func(side int) paint.Space {
		return screen.Nest(paint.Scaled(paint.V(width*float64(side), 0), float64(1-2*side), 1))
	}
	for i := range s.fighters {
		c.Space = mirror(i)
		s.fighters[i].Loop(c, s.theme.HUD.Drawing, s.clock)
	}
	for i := range s.fighters {
		h := hudSide{c, &s.fighters[i], &s.state.Fighters[i], s.theme, float64(i), s.clock}
		if s.Accessibility.LessFlashing {
			h.clock = 0 // which stops the bars from pulsing
		}
		c.Space = mirror(i)
		h.health()
		h.portrait()
		h.rounds(int(s.match.System.Round.Wins))
		h.meter(s.match.System.Combat.MaxMeter)
		h.variables()
		h.names(labels.Names[i], labels.Side == i+1)
		if !s.state.Fighters[0].Flashing && !s.state.Fighters[1].Flashing { // it would cover the super's name
			h.combo.draw(c, h.outward, s.theme.Words["hits"])
		}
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

func (h *hudSide) portrait() {
	hud := &h.theme.HUD
	if hud.PortraitSize == 0 {
		return
	}
	energy := h.Palette["energy"]
	face := h.frame.Pose.Face
	if h.fighter.Health == 0 {
		face = art.Hurt
	}
	outside := h.Space
	h.Space = outside.Nest(paint.Scaled(hud.Portrait, hud.PortraitSize/2, -hud.PortraitSize/2))
	h.DrawPortrait(h.Canvas, face, &animator.Environment{Rim: energy})
	h.Space = outside
}

func (h *hudSide) rounds(needed int) {
	for i := range needed {
		x, y := h.theme.HUD.Rounds.X-min(27, 130/float64(needed))*float64(i), h.theme.HUD.Rounds.Y
		diamond := func(r float64) []paint.Vec {
			return []paint.Vec{{X: x - r, Y: y}, {X: x, Y: y - r}, {X: x + r, Y: y}, {X: x, Y: y + r}}
		}
		h.Fill(h.Theme.Ink, diamond(13)...)
		if i < int(h.fighter.Wins) {
			h.Gradient(h.Theme.Text, h.Theme.Highlight.Mix(h.Theme.Accent, 0.3), diamond(9.5)...)
		} else {
			h.Loop(h.Theme.Text.Fade(0.55), 1.5, diamond(8)...)
		}
	}
}

func (h *hudSide) names(player string, local bool) {
	at := h.theme.HUD.Name
	baseline, end := at.Y, at.X+h.theme.HUD.NameWidth
	style := headingStyle(h.Canvas, 27, h.outward)
	const widest = 200
	style.Size *= paint.Clamp((widest-1)/max(h.Width(style, h.Name()), 1), 0.65, 1)
	name := h.Shorten(style, h.Name(), widest)
	h.Text(style, at, name)
	at = paint.V(at.X+h.Width(style, name)+14, baseline-2)
	if local {
		h.Fill(h.Theme.Ink, slantedBox(h.Canvas, at.X-2, baseline-21, 52, 24)...)
		h.Fill(h.Theme.Second, slantedBox(h.Canvas, at.X, baseline-19, 48, 20)...)
		h.Text(&paint.Style{Face: paint.Display, Size: 16, Align: paint.Centre, Colour: h.Theme.Ink}, paint.V(at.X+24, baseline-3), "YOU")
		at.X += 60
	}
	style = bodyStyle(h.Canvas, 19, h.outward)
	style.Outline = 0.11
	style.Ink = h.Theme.Ink
	h.Text(style, at, h.Shorten(style, sanitise(player, 64, false), end-at.X))
}

func (s *Fight) drawTimer(c *paint.Canvas, endless bool) {
	baseline := s.theme.HUD.Timer
	if endless {
		var loop [32]paint.Vec
		for i := range loop {
			turn := paint.Heading(360 * float64(i) / float64(len(loop)))
			loop[i] = paint.V(width/2+27*turn.X, baseline-19+23*turn.X*turn.Y)
		}
		c.Loop(c.Theme.Text, 6, loop[:]...)
		return
	}
	seconds := strconv.Itoa(s.state.Seconds())
	style := headingStyle(c, min(52, 116/float64(len(seconds))), paint.Centre)
	if s.state.Seconds() <= 10 {
		style.Colour, style.Foot = c.Theme.Highlight, c.Theme.Accent
	}
	c.Text(style, paint.V(width/2-3*c.Theme.Lean, baseline), seconds)
}

func drawLink(c *paint.Canvas, labels *Labels) {
	c.Fill(c.Theme.Ink.Fade(0.85), slantedBox(c, 440, 672, 400, 28)...)
	milliseconds := labels.Ping.Round(time.Millisecond).Milliseconds()
	bars := 4
	colour := paint.RGB(0x62e68c)
	switch {
	case milliseconds > 220:
		bars = 1
		colour = c.Theme.Accent
	case milliseconds > 140:
		bars = 2
		colour = c.Theme.Highlight
	case milliseconds > 70:
		bars = 3
	}
	for i := range 4 {
		if i == bars {
			colour = c.Theme.Text.Fade(0.2)
		}
		tall := 6 + 4*float64(i)
		c.Fill(colour, paint.Box(456+6*float64(i), 695-tall, 4, tall)...)
	}
	// Each has a place of its own, so that a changing number does not shake the others.
	style := bodyStyle(c, 19, paint.Left)
	c.Text(style, paint.V(490, 693), fmt.Sprintf("%d ms", milliseconds))
	c.Text(style, paint.V(592, 693), fmt.Sprintf("delay %d", labels.Delay))
	c.Text(style, paint.V(708, 693), fmt.Sprintf("rollback %d", labels.Rollback))
}

func drawCaption(c *paint.Canvas, caption string) {
	caption = sanitise(caption, 200, false)
	if caption == "" {
		return
	}
	style := bodyStyle(c, 20, paint.Centre)
	caption = c.Shorten(style, caption, width-120)
	wide := c.Width(style, caption) + 36
	c.Fill(c.Theme.Ink.Fade(0.72), slantedBox(c, (width-wide)/2, 112, wide, 30)...)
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

func (k *combo) draw(c *paint.Canvas, outward float64, hits string) {
	gone := paint.Ramp(k.sinceEnd, 45, 57)
	if k.hits == 0 || gone == 1 {
		return
	}
	x := 40 - 320*gone*gone
	number := titleStyle(c, 84, paint.Centre)
	c.Fill(c.Theme.Ink.Fade(0.75), slantedBox(c, x-60, 204, 270, 56)...)
	c.Fill(c.Theme.Accent, slantedBox(c, x-65, 260, 266, 4)...)
	number.Swell = 0.45 * (1 - paint.EaseOut(paint.Ramp(k.sinceHit, 0, 9)))
	// The number comes before the word on both sides.
	c.Text(number, paint.V(x+paint.Mix(36, 142, outward), 252), strconv.Itoa(int(k.hits)))
	words := x + paint.Mix(92, 88, outward)
	c.Text(headingStyle(c, 30, paint.Left), paint.V(words, 233), hits)
	c.Text(bodyStyle(c, 17, paint.Left), paint.V(words, 253), fmt.Sprintf("%d damage", k.damage))
}
