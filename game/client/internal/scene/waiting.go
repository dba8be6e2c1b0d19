package scene

import (
	"math"
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Waiting is the screen before there is a match to show.
type Waiting struct{ clock float64 }

// Update lets time pass.
func (w *Waiting) Update(elapsed time.Duration) { w.clock += elapsed.Seconds() }

// Draw draws the game's name and the labels' message and caption.
func (w *Waiting) Draw(c *paint.Canvas, labels *Labels) {
	drawMenuBackground(c, w.clock)
	c.Glow(ember().Fade(0.4).Light(), paint.V(width/2, 260), paint.V(620, 240))
	drawLogo(c, paint.V(width/2, 310), 150, w.clock)
	for i := range 3 {
		x := width/2 + 30 - 40*float64(i)
		lit := 0.6 + 0.4*math.Sin(5*w.clock-float64(i))
		c.Line(gold().Fade(lit), 7, paint.V(x+16, 348), paint.V(x, 364), paint.V(x+16, 380))
	}
	if message := sanitise(labels.Message, 2000, true); message != "" {
		drawNotice(c, message, 410)
	}
	drawCaption(c, labels.Caption)
}

// drawMenuBackground is the background of screens that have no stage.
func drawMenuBackground(c *paint.Canvas, seconds float64) {
	c.Gradient(paint.RGB(0x1c1238), paint.RGB(0x6a2652), paint.Box(-2, -2, width+4, height+4)...)
	for i := range 16 {
		_, along := math.Modf(paint.Noise(9, i) + seconds*(0.05+0.1*paint.Noise(10, i)))
		c.Fill(cream().Fade(0.05), slantedBox(width-along*(width+560), float64(i)*46, 160+360*paint.Noise(11, i), 6+14*paint.Noise(12, i))...)
	}
}

// drawLogo draws the name, which leaves echoes behind it as a frame does that is played again.
func drawLogo(c *paint.Canvas, at paint.Vec, size, seconds float64) {
	for echo := 3.0; echo > 0; echo-- {
		style := titleStyle(size, paint.Centre)
		style.Colour = ember().Fade(0.5 / echo)
		style.Foot = paint.Colour{}
		style.Outline = 0
		c.Text(style, at.Add(paint.V(echo*size/30*(3+math.Sin(2*seconds)), 0)), "BACKSTEP")
	}
	c.Text(titleStyle(size, paint.Centre), at, "BACKSTEP")
}
