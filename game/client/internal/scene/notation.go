package scene

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// notation writes inputs from left to right.
type notation struct {
	*paint.Canvas
	theme  *art.Theme
	system *roster.System
	at     paint.Vec
	// facesLeft mirrors the arrows.
	facesLeft bool
}

func (n *notation) command(command *roster.Command) {
	if command.Air {
		n.word("in the air")
	}
	for i, direction := range command.Motion {
		if i == 0 && command.Charge {
			n.word("hold")
		}
		if i == 1 && command.Charge {
			n.word("then")
		}
		if direction != 5 {
			n.arrow(direction)
		}
	}
	if command.Release {
		n.word("let go of")
	}
	if command.Chord {
		n.buttons(command.Buttons, "+")
	} else {
		n.buttons(command.Buttons, "/")
	}
}

func (n *notation) buttons(buttons roster.Buttons, between string) {
	joint := ""
	for i, button := range n.system.Buttons {
		if buttons&(1<<i) == 0 {
			continue
		}
		n.word(joint)
		joint = between
		style := darkStyle(n.Canvas, 18, paint.Centre)
		const radius = 14
		// A name of several letters gets a longer badge.
		extra := max(n.Width(style, button.Name)-20, 0)
		colour, left := n.theme.Button(n.system, i).Colour, n.at.Add(paint.V(radius+1, 0))
		n.Oval(colour, left, paint.V(radius, radius))
		if extra > 0 {
			n.Oval(colour, left.Add(paint.V(extra, 0)), paint.V(radius, radius))
			n.Fill(colour, paint.Box(left.X, left.Y-radius, extra, 2*radius)...)
		}
		n.Text(style, left.Add(paint.V(extra/2-n.Theme.Lean, 6.5)), button.Name)
		n.at.X += 2*radius + 3 + extra
	}
}

func (n *notation) word(text string) {
	style := bodyStyle(n.Canvas, ifTouch(n.Canvas, 20, 16), paint.Left)
	if text != "" {
		n.Text(style, n.at.Add(paint.V(2, 6)), text)
		n.at.X += n.Width(style, text) + 5
	}
}

func (n *notation) arrow(direction roster.Direction) {
	x, y := float64((direction-1)%3)-1, 1-float64((direction-1)/3)
	if n.facesLeft {
		x = -x
	}
	outside := n.Space
	n.Space = outside.Nest(paint.Along(n.at.Add(paint.V(15, 0)), paint.V(x, y).Mul(1/math.Hypot(x, y))))
	n.Fill(n.Theme.Text, paint.V(13, 0), paint.V(0, 11), paint.V(0, 4.5), paint.V(-12, 4.5), paint.V(-12, -4.5), paint.V(0, -4.5), paint.V(0, -11))
	n.Space = outside
	n.at.X += 30
}

// keys writes a controls.Guide's answer.
func (n *notation) keys(keys []string) {
	faceButtons := map[string]paint.Vec{"NORTH": {Y: -1}, "EAST": {X: 1}, "SOUTH": {Y: 1}, "WEST": {X: -1}}
	afterKey := false
	for _, key := range keys {
		if key == controls.Together || key == controls.Either || key == controls.Motion {
			n.word(key)
			afterKey = false
			continue
		}
		if afterKey {
			n.word(", ")
		}
		prompt := Prompt{Control: key, Place: faceButtons[key]}
		n.at.X += prompt.controlWidth(n.Canvas) + 2
		prompt.drawControl(n.Canvas, n.at)
		n.at.X += 3
		afterKey = true
	}
}

// measure returns how wide write is, by writing it off the screen.
func (n notation) measure(write func(*notation)) float64 {
	n.at = paint.V(0, -10*height)
	write(&n)
	return n.at.X
}

// fit writes from a place, shrunk if that is needed to stay within wide. Align is as for text.
func (n notation) fit(at paint.Vec, wide, align float64, write func(*notation)) {
	natural := n.measure(write)
	scale := min(1, wide/max(natural, 1))
	outside := n.Space
	n.Space = outside.Nest(paint.Scaled(at, scale, scale))
	n.at = paint.V(-align*natural, 0)
	write(&n)
	n.Space = outside
}
