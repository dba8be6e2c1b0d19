package scene

import (
	"math"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// Waiting is the screen before there is a match to show.
type Waiting struct{ clock float64 }

// Update lets time pass.
func (w *Waiting) Update(elapsed time.Duration) { w.clock += elapsed.Seconds() }

// Draw draws the game's name and the labels' message and caption.
func (w *Waiting) Draw(c *paint.Canvas, theme *art.Theme, labels *Labels) {
	c.SetTheme(&theme.Theme)
	drawMenuBackground(c, theme, w.clock)
	c.Glow(c.Theme.Accent.Fade(0.4).Light(), paint.V(width/2, 260), paint.V(620, 240))
	drawLogo(c, theme, paint.V(width/2, 310), 760, w.clock)
	for i := range 3 {
		x := width/2 + 30 - 40*float64(i)
		lit := 0.6 + 0.4*math.Sin(5*w.clock-float64(i))
		c.Line(c.Theme.Highlight.Fade(lit), 7, paint.V(x+16, 348), paint.V(x, 364), paint.V(x+16, 380))
	}
	if message := sanitise(labels.Message, 2000, true); message != "" {
		drawNotice(c, message, 410)
	}
	drawCaption(c, labels.Caption)
}

// drawMenuBackground is the background of screens that have no stage.
func drawMenuBackground(c *paint.Canvas, theme *art.Theme, seconds float64) {
	c.Gradient(c.Theme.Background[0], c.Theme.Background[1], paint.Box(-2, -2, width+4, height+4)...)
	if theme.Background != nil {
		new(animator.Painter).Loop(c, theme.Background, seconds*fight.FramesPerSecond)
		return
	}
	for i := range 16 {
		_, along := math.Modf(paint.Noise(9, i) + seconds*(0.05+0.1*paint.Noise(10, i)))
		c.Fill(c.Theme.Text.Fade(0.05), slantedBox(c, width-along*(width+560), float64(i)*46, 160+360*paint.Noise(11, i), 6+14*paint.Noise(12, i))...)
	}
}

// logoWide is the width that a theme's logo is drawn for.
const logoWide = 600

// drawLogo draws the game's name, up to wide, with the middle of its baseline at a place. Unless the theme has a
// logo, it leaves echoes behind it as a frame does that is played again.
func drawLogo(c *paint.Canvas, theme *art.Theme, at paint.Vec, wide, seconds float64) {
	if theme.Logo != nil {
		screen := c.Space
		c.Space = screen.Nest(paint.Scaled(at, wide/logoWide, wide/logoWide))
		new(animator.Painter).Loop(c, theme.Logo, seconds*fight.FramesPerSecond)
		c.Space = screen
	}
	if theme.Logo != nil && !theme.LogoHasTitle {
		return
	}
	title := strings.ToUpper(theme.Title)
	size := wide / max(c.Width(titleStyle(c, 1, paint.Centre), title), 5)
	for echo := 3.0; echo > 0 && theme.Logo == nil; echo-- {
		style := titleStyle(c, size, paint.Centre)
		style.Colour = c.Theme.Accent.Fade(0.5 / echo)
		style.Foot = paint.Colour{}
		style.Outline = 0
		c.Text(style, at.Add(paint.V(echo*size/30*(3+math.Sin(2*seconds)), 0)), title)
	}
	c.Text(titleStyle(c, size, paint.Centre), at, title)
}
