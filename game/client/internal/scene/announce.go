package scene

import (
	"fmt"
	"math"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// announcement is a word across the screen, age frames into a showing of length frames.
type announcement struct {
	text              string
	size, age, length float64
}

// fightCall is the share of a round's intro that passes before "FIGHT!".
const fightCall = 0.68

// CallsFight reports whether an intro has gone on from the round's number to "FIGHT!".
func CallsFight(m *roster.Match, state *fight.State) bool {
	return float64(state.PhaseFrame) >= fightCall*float64(m.System.Round.Intro)
}

// announce reads what is to be announced from the state alone, so a KO that a rollback undoes
// leaves the screen at once.
func (s *Fight) announce() announcement {
	m, state, words := s.match, &s.state, s.theme.Words
	rules := &m.System.Round
	frame := float64(state.PhaseFrame)
	call, resultAt := fightCall*float64(rules.Intro), 0.5*float64(rules.Outro)
	one, two := &state.Fighters[0], &state.Fighters[1]
	switch {
	case state.Phase == fight.Intro && frame < call && int32(min(one.Wins, two.Wins)) == rules.Wins-1:
		return announcement{words["final_round"], 110, frame, call}
	case state.Phase == fight.Intro && frame < call:
		return announcement{fmt.Sprintf("%s %d", words["round"], state.Round), 110, frame, call}
	case state.Phase == fight.Intro:
		return announcement{words["fight"], 150, frame - call, float64(rules.Intro) - call}
	case state.Phase != fight.RoundOver:
		return announcement{}
	case frame < resultAt:
		keys := [...]string{fight.KO: "ko", fight.DoubleKO: "double_ko", fight.TimeOut: "time"}
		return announcement{words[keys[state.Ending]], 150, frame, resultAt}
	case one.WonRound == two.WonRound:
		return announcement{words["draw"], 84, frame - resultAt, resultAt}
	}
	winner := 0
	if two.WonRound {
		winner = 1
	}
	text := s.fighters[winner].Name() + " " + words["wins"]
	if state.Fighters[winner].Health == m.Fighters[winner].Health {
		text = words["perfect"]
	}
	return announcement{text, 84, frame - resultAt, resultAt}
}

func (s *Fight) drawAnnouncement(c *paint.Canvas, labels *Labels) {
	if labels == nil || labels.Message != "" {
		return
	}
	if a := s.announce(); a.text != "" {
		a.draw(c)
	}
	for i := range s.fighters {
		f := &s.state.Fighters[i]
		if move := f.Performing(s.fighters[i].Data); move != nil && f.Flashing {
			cut := announcement{s.fighters[i].Art.MoveName(move.Name), 76, float64(move.Freeze - s.state.Freeze), float64(move.Freeze)}
			if s.fighters[i].frame.FillsView() {
				cut.drawSuperName(c, &s.fighters[i], math.Copysign(1, s.camera.at.X-s.fighters[i].place.X))
			} else {
				cut.drawCutIn(c, &s.fighters[i], float64(f.Facing))
			}
			return
		}
	}
}

// drawCutIn sweeps a super's name across the screen, behind the face of the fighter who makes it.
func (a announcement) drawCutIn(c *paint.Canvas, by *fighterView, facing float64) {
	const middle, half = 182, 58
	in, out := paint.EaseOut(paint.Ramp(a.age, 0, 8)), paint.Ramp(a.age, a.length-6, a.length)
	screen := c.Space
	energy := by.Palette["energy"]
	tall := half * (1 - out)
	c.Space = screen.Nest(paint.Scaled(paint.V(width/2-facing*width*(1-in), middle), facing, 1))
	band := func(from, to float64) []paint.Vec { return paint.Box(-width/2-4, from, width+8, to-from) }
	c.Fill(c.Theme.Text, band(-tall*1.07, tall*1.07)...)
	c.Gradient(energy.Times(paint.RGB(0x583060)), energy.Times(paint.RGB(0xe0b0c0)), band(-tall, tall)...)
	for i := range 16 {
		_, along := math.Modf(paint.Noise(9, i) + a.age/14)
		from := paint.V(paint.Mix(width/2, -width, along), tall*(1.8*paint.Noise(10, i)-0.9))
		c.BrushStroke(energy.Mix(c.Theme.Text, 0.6).Fade(0.6), 2+5*paint.Noise(11, i), from, from.Add(paint.V(420, 0)))
	}
	drift := 1400*out*out + a.age
	style := headingStyle(c, a.size, paint.Centre)
	style.Size *= min(1, 520/c.Width(style, a.text))
	c.Text(style, paint.V(260+drift, 0.36*style.Size), a.text)
	c.Space = c.Space.Nest(paint.Scaled(paint.V(-150+drift, 4), 70, -70))
	by.DrawPortrait(c, art.Shout, &animator.Environment{Rim: energy})
	c.Space = screen
}

func (a announcement) draw(c *paint.Canvas) {
	const middle = 212
	in, out := paint.EaseOut(paint.Ramp(a.age, 0, 9)), paint.Ramp(a.age, a.length-7, a.length)
	style := titleStyle(c, a.size, paint.Centre)
	style.Size *= min(1, (width-160)/c.Width(style, a.text))
	wide, tall := (c.Width(style, a.text)+170)*in, 0.62*style.Size*(1-out)
	c.Fill(c.Theme.Ink.Fade(0.8), slantedBox(c, (width-wide)/2, middle-tall/2, wide, tall)...)
	c.Fill(c.Theme.Accent, slantedBox(c, (width-wide)/2-50, middle+tall/2, wide, tall/9)...)
	c.Fill(c.Theme.Text, slantedBox(c, (width-wide)/2+60, middle-tall/2-tall/16, wide, tall/16)...)
	style.Swell = 0.9 * (1 - in)
	style.Outline = 0.05
	c.Text(style, paint.V(width/2+1400*out*out, middle+0.36*style.Size*(1+style.Swell)), a.text)
}

// drawBanner shows a message over the scene. A short one at the end of a match is its result.
func drawBanner(c *paint.Canvas, message string, result bool) {
	message = sanitise(message, 2000, true)
	if message == "" {
		return
	}
	if result && len(message) <= 20 && !strings.Contains(message, "\n") {
		announcement{strings.ToUpper(message), 110, 60, 120}.draw(c)
		return
	}
	drawNotice(c, message, 176)
}

func drawNotice(c *paint.Canvas, message string, top float64) {
	const leading, maxLines = 34, 8
	style := bodyStyle(c, 26, paint.Centre)
	lines := c.Wrap(style, message, 1000, maxLines)
	wide := 0.0
	for _, line := range lines {
		wide = max(wide, c.Width(style, line)+80)
	}
	tall := float64(leading*len(lines) + 24)
	c.Fill(c.Theme.Ink.Fade(0.88), paint.Box((width-wide)/2, top, wide, tall)...)
	c.Fill(c.Theme.Highlight, paint.Box((width-wide)/2, top+tall, wide, 3)...)
	for i, line := range lines {
		c.Text(style, paint.V(width/2, top+38+float64(leading*i)), line)
	}
}

// drawRoundFade hides the cut from one round to the next.
func (s *Fight) drawRoundFade(c *paint.Canvas) {
	const frames = 10
	rules := &s.match.System.Round
	frame := float64(s.state.PhaseFrame)
	dark := 0.0
	last := int32(max(s.state.Fighters[0].Wins, s.state.Fighters[1].Wins)) >= rules.Wins
	switch {
	case s.state.Phase == fight.Intro && s.state.Round > 1:
		dark = paint.Ramp(frame, frames, 0)
	case s.state.Phase == fight.RoundOver && !last:
		dark = paint.Ramp(frame, float64(rules.Outro-frames), float64(rules.Outro))
	}
	if dark > 0 {
		cover(c, c.Theme.Ink.Fade(dark))
	}
}

// drawFreezeAndKORays replaces the stage with rays, during a super's freeze and the slow motion of a KO.
func (s *Fight) drawFreezeAndKORays(c *paint.Canvas) {
	for i := range s.fighters {
		f := &s.state.Fighters[i]
		a := &s.fighters[i]
		centre := s.camera.world().Place(a.place.Add(paint.V(0, 105)))
		if f.Flashing {
			s.drawRays(c, centre, c.Theme.Ink, a.Palette["energy"], paint.Ramp(float64(s.state.Freeze), 0, 5))
			return
		}
		if f.Health == 0 && s.state.Phase == fight.RoundOver {
			slow := float64(s.match.System.Round.SlowKO)
			s.drawRays(c, centre, c.Theme.Accent.Mix(c.Theme.Ink, 0.72), c.Theme.Accent, paint.Ramp(float64(s.state.PhaseFrame), slow, slow/3))
			return
		}
	}
}

func (s *Fight) drawRays(c *paint.Canvas, centre paint.Vec, dark, bright paint.Colour, strength float64) {
	if strength == 0 {
		return
	}
	if s.Accessibility.LessFlashing {
		cover(c, c.Theme.Ink.Fade(0.3*strength))
		return
	}
	cover(c, dark.Fade(0.8*strength))
	c.Glow(bright.Fade(0.75*strength).Light(), centre, paint.V(430, 430))
	const rays = 30
	for i := range rays {
		angle := 360*(float64(i)+paint.Noise(5, i))/rays + 0.25*s.clock
		spread := 0.4 + 1.6*paint.Noise(6, i)
		_, rush := math.Modf(paint.Noise(7, i) + s.clock/22)
		c.Fill(bright.Mix(c.Theme.Text, paint.Noise(8, i)/2).Fade(0.5*strength*(1-rush)), centre.Step(paint.Heading(angle), 120+260*rush),
			centre.Step(paint.Heading(angle-spread), 1400), centre.Step(paint.Heading(angle+spread), 1400))
	}
}
