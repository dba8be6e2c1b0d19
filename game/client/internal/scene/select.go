package scene

import (
	"fmt"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Pick is one side's part of the fighter select.
type Pick struct {
	Player string
	Cursor int
	Locked bool
	// Since is the frames since the cursor moved or was locked.
	Since float64
}

// Selection is the fighter select.
type Selection struct {
	Fighters []*roster.Fighter
	Picks    [2]Pick
	// Latest is the side whose cursor moved last, which a long roster scrolls to.
	Latest int
	// First is the first row in view. Drawing corrects it, and unless Scrolled is set, keeps that cursor in view.
	First    int
	Scrolled bool
	// Single leaves out side 2, for a player who chooses only their own fighter.
	Single bool
	// Press is called for a fighter's tile.
	Press func(fighter int)
}

// DrawFighterSelect draws a selection. The match is between the fighters under its cursors.
func (r *Renderer) DrawFighterSelect(c *paint.Canvas, m *roster.Match, s *Selection) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	screen := c.Space
	for side, p := range r.pair(m) {
		if side == 0 || !s.Single {
			c.Space = screen.Nest(paint.Scaled(paint.V(width*float64(side), 0), float64(1-2*side), 1))
			r.drawPick(c, p, side, s)
		}
	}
	c.Space = screen
	drawHeader(c, "Choose your fighter")
	r.drawGrid(c, s)
}

// drawPick draws as if on side 1. The canvas is mirrored for side 2.
func (r *Renderer) drawPick(c *paint.Canvas, p *animator.Animator, side int, s *Selection) {
	pick := &s.Picks[side]
	energy := p.Palette["energy"]
	outward := float64(side)
	middle, slant := 455.0, 55*c.Theme.Lean
	if Columns(len(s.Fighters)) > 1 {
		middle, slant = 352, 12*c.Theme.Lean
	}
	edge := []paint.Vec{{X: middle - slant, Y: -2}, {X: middle + slant, Y: height}}
	edgeAt := func(y float64) float64 { return paint.Mix(edge[0].X, edge[1].X, y/height) - 6 }
	c.Gradient(energy.Mix(c.Theme.Ink, 0.88), energy.Mix(c.Theme.Ink, 0.35), paint.V(-2, -2), edge[0], edge[1], paint.V(-2, height))
	c.Glow(energy.Fade(0.45).Light(), paint.V(middle/2, 360), paint.V(0.55*middle, 300))
	c.Line(c.Theme.Ink, 14, edge...)
	c.Line(sideColour(c, side), 6, edge...)
	slide := 1 - paint.EaseOut(paint.Ramp(pick.Since, 0, 12))
	cheer := 0.0
	if pick.Locked {
		slide = 0
		cheer = pick.Since + 1
	}
	r.drawFighter(c, p, 0, paint.V(middle/2+8-140*slide, ifTouch(c, 506, 536)), 2.15, cheer, energy)

	c.Fill(sideColour(c, side), slantedBox(c, -10, 36, 210, 36)...)
	c.Text(darkStyle(c, 24, outward), paint.V(30, 63), c.Shorten(darkStyle(c, 24, outward), strings.ToUpper(sanitise(pick.Player, 64, false)), 160))
	top := ifTouch(c, 518, 548) // which keeps the traits clear of the footer's buttons
	c.Fill(c.Theme.Ink.Fade(0.9), paint.V(-2, top), paint.V(edgeAt(top), top), paint.V(edgeAt(height), height), paint.V(-2, height))
	name := titleStyle(c, 52, outward)
	name.Size *= min(1, (edgeAt(top)-56)/c.Width(name, p.Name()))
	c.Text(name, paint.V(30, top+48), p.Name())
	if pick.Locked {
		c.Fill(c.Theme.Highlight, slantedBox(c, -10, 78, 150, 28)...)
		c.Text(darkStyle(c, 19, outward), paint.V(30, 99), "READY")
	}
	for i, trait := range traits() {
		most := 0.0
		y := top + 71 + 19*float64(i)
		for _, fighter := range s.Fighters {
			most = max(most, trait.of(fighter))
		}
		c.Text(bodyStyle(c, ifTouch(c, 19, 15), outward), paint.V(32, y+5), trait.name)
		c.Fill(c.Theme.Text.Fade(0.15), slantedBox(c, 110, y-5, (edgeAt(top)-148), 10)...)
		c.Gradient(c.Theme.Text, energy, slantedBox(c, 110, y-5, (edgeAt(top)-148)*paint.Ramp(trait.of(p.Data), 0, most), 10)...)
	}
}

type trait struct {
	name string
	of   func(*roster.Fighter) float64
}

func traits() []trait {
	return []trait{
		{"Health", func(f *roster.Fighter) float64 { return float64(f.Health) }},
		{"Speed", func(f *roster.Fighter) float64 { return f.WalkForward.Float() }},
		{"Reach", reach},
	}
}

// reach is how far the longest normal strikes.
func reach(f *roster.Fighter) (far float64) {
	for i := range f.Moves {
		for _, hit := range f.Moves[i].Hits {
			for _, box := range hit.Boxes {
				if f.Moves[i].Kind == roster.Normal && f.Moves[i].Entity == 0 {
					far = max(far, box.Right.Float())
				}
			}
		}
	}
	return far
}

// DeviceSide is a device, and the side that it plays: 1, 2, or 0 for neither.
type DeviceSide struct {
	Name, Detail string
	Side         int
	// Move is called with -1 or 1 for a press on the left or right half of the device.
	Move func(step int)
}

// DrawSides draws the screen on which devices are given to the sides.
func (r *Renderer) DrawSides(c *paint.Canvas, devices []DeviceSide) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	drawHeader(c, "Choose sides")
	for side := range 2 {
		x := 60 + 790*float64(side)
		c.Gradient(sideColour(c, side).Fade(0.3), c.Theme.Ink.Fade(0.5), paint.Box(x, 170, 370, 480)...)
		c.Fill(sideColour(c, side), slantedBox(c, x, 126, 370, 48)...)
		c.Text(darkStyle(c, 32, paint.Centre), paint.V(x+185, 162), fmt.Sprintf("PLAYER %d", side+1))
	}
	pitch := min(100, 450/float64(len(devices)))
	for i, device := range devices {
		at := paint.V([...]float64{width / 2, 245, width - 245}[device.Side], 195+pitch*(float64(i)+0.5))
		card := slantedBox(c, at.X-150, at.Y-0.42*pitch, 300, 0.84*pitch)
		name := headingStyle(c, 0.25*pitch, paint.Centre)
		detail := bodyStyle(c, 0.17*pitch, paint.Centre)
		c.Fill(c.Theme.Ink, card...)
		c.Loop([...]paint.Colour{c.Theme.Text.Fade(0.5), c.Theme.Accent, c.Theme.Second}[device.Side], 3, card...)
		c.Text(name, at, c.Shorten(name, strings.ToUpper(sanitise(device.Name, 100, false)), 270))
		c.Text(detail, at.Add(paint.V(0, 0.26*pitch)), c.Shorten(detail, device.Detail, 270))
		c.AddTarget(at.X-200, at.Y-pitch/2, 200, pitch, paint.Target{Name: device.Name + " left", Press: func() { device.Move(-1) }})
		c.AddTarget(at.X, at.Y-pitch/2, 200, pitch, paint.Target{Name: device.Name + " right", Press: func() { device.Move(1) }})
		if device.Side != 1 {
			drawPointer(c, c.Theme.Highlight, at.Add(paint.V(-172, 0)), -10)
		}
		if device.Side != 2 {
			drawPointer(c, c.Theme.Highlight, at.Add(paint.V(172, 0)), 10)
		}
	}
}
