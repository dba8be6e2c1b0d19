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
	// Press is called for a fighter's tile, and Scroll for the column of them.
	Press  func(fighter int)
	Scroll func(steps int)
}

// DrawFighterSelect draws a selection. The match is between the fighters under its cursors.
func (r *Renderer) DrawFighterSelect(c *paint.Canvas, m *roster.Match, s *Selection) {
	drawMenuBackground(c, r.seconds)
	screen := c.Space
	for side, p := range r.pair(m) {
		c.Space = screen.Nest(paint.Scaled(paint.V(width*float64(side), 0), float64(1-2*side), 1))
		r.drawPick(c, p, side, s)
	}
	c.Space = screen
	drawHeader(c, "Choose your fighter")
	const shown, pitch = 4, 134
	first := firstShown(s.Picks[s.Latest].Cursor, len(s.Fighters), shown)
	count := min(shown, len(s.Fighters))
	c.AddTarget(width/2-130, 116, 260, pitch*shown, paint.Target{Name: "fighters", Scroll: s.Scroll, ScrollPitch: pitch})
	for i := range count {
		r.drawTile(c, s, first+i, paint.V(width/2, 384+pitch*(float64(i)-float64(count-1)/2)))
	}
	drawScroll(c, paint.V(width/2+136, 130), 520, first, shown, len(s.Fighters))
}

// drawPick draws as if on side 1. The canvas is mirrored for side 2.
func (r *Renderer) drawPick(c *paint.Canvas, p *animator.Animator, side int, s *Selection) {
	pick := &s.Picks[side]
	energy := p.Palette["energy"]
	outward := float64(side)
	edge := []paint.Vec{{X: 400, Y: -2}, {X: 510, Y: height}}
	c.Gradient(energy.Mix(ink(), 0.88), energy.Mix(ink(), 0.35), paint.V(-2, -2), edge[0], edge[1], paint.V(-2, height))
	c.Glow(energy.Fade(0.45).Light(), paint.V(230, 360), paint.V(250, 300))
	c.Line(ink(), 14, edge...)
	c.Line(sideColour(side), 6, edge...)
	slide := 1 - paint.EaseOut(paint.Ramp(pick.Since, 0, 12))
	cheer := 0.0
	if pick.Locked {
		slide = 0
		cheer = pick.Since + 1
	}
	r.drawFighter(c, p, 0, paint.V(235-140*slide, ifTouch(c, 506, 536)), 2.15, cheer, energy)

	c.Fill(sideColour(side), slantedBox(-10, 36, 210, 36)...)
	c.Text(darkStyle(24, outward), paint.V(30, 63), strings.ToUpper(pick.Player))
	top := ifTouch(c, 518, 548) // which keeps the traits clear of the footer's buttons
	c.Fill(ink().Fade(0.9), paint.V(-2, top), paint.V(478+(top-548)*0.15, top), paint.V(504, height), paint.V(-2, height))
	name := titleStyle(52, outward)
	name.Size *= min(1, 420/c.Width(name, Display(p.Data.Name)))
	c.Text(name, paint.V(30, top+48), Display(p.Data.Name))
	if pick.Locked {
		c.Fill(gold(), slantedBox(-10, 78, 150, 28)...)
		c.Text(darkStyle(19, outward), paint.V(30, 99), "READY")
	}
	for i, trait := range traits() {
		most := 0.0
		y := top + 71 + 19*float64(i)
		for _, fighter := range s.Fighters {
			most = max(most, trait.of(fighter))
		}
		c.Text(bodyStyle(ifTouch(c, 19, 15), outward), paint.V(32, y+5), trait.name)
		c.Fill(cream().Fade(0.15), slantedBox(110, y-5, 330, 10)...)
		c.Gradient(cream(), energy, slantedBox(110, y-5, 330*paint.Ramp(trait.of(p.Data), 0, most), 10)...)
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
				if f.Moves[i].Kind == roster.Normal {
					far = max(far, box.Right.Float())
				}
			}
		}
	}
	return far
}

func (r *Renderer) drawTile(c *paint.Canvas, s *Selection, index int, at paint.Vec) {
	p := r.animator(s.Fighters[index], false)
	frame := paint.Box(at.X-66, at.Y-58, 132, 116)
	c.AddTarget(at.X-80, at.Y-66, 160, 132, paint.Target{Name: Display(p.Data.Name), Press: func() { s.Press(index) }})
	energy := p.Palette["energy"]
	c.Gradient(energy.Mix(ink(), 0.75), energy, frame...)
	c.Loop(ink(), 9, frame...)
	c.Loop(cream().Fade(0.7), 2, frame...)
	for side, pick := range s.Picks {
		if pick.Cursor != index {
			continue
		}
		out := float64(2*side - 1)
		inner := -66.0 // a tile under both cursors is shared between them
		if s.Picks[1-side].Cursor == index {
			inner = 0
		}
		corner := func(x, y float64) paint.Vec { return at.Add(paint.V(out*x, y)) }
		c.Loop(sideColour(side), 7, corner(inner, -58), corner(66, -58), corner(66, 58), corner(inner, 58))
		c.Fill(sideColour(side), corner(66, -20), corner(112, -20), corner(124, 0), corner(112, 20), corner(66, 20))
		c.Text(darkStyle(24, paint.Centre), corner(92, 9), fmt.Sprintf("P%d", side+1))
	}
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(at.Add(paint.V(0, -4)), 40, -40))
	p.DrawPortrait(c, p.Art.Poses["stand"].Face, &animator.Environment{Rim: energy})
	c.Space = outside
	name := headingStyle(20, paint.Centre)
	c.Text(name, at.Add(paint.V(0, 52)), c.Shorten(name, Display(p.Data.Name), 124))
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
	drawMenuBackground(c, r.seconds)
	drawHeader(c, "Choose sides")
	for side := range 2 {
		x := 60 + 790*float64(side)
		c.Gradient(sideColour(side).Fade(0.3), ink().Fade(0.5), paint.Box(x, 170, 370, 480)...)
		c.Fill(sideColour(side), slantedBox(x, 126, 370, 48)...)
		c.Text(darkStyle(32, paint.Centre), paint.V(x+185, 162), fmt.Sprintf("PLAYER %d", side+1))
	}
	pitch := min(100, 450/float64(len(devices)))
	for i, device := range devices {
		at := paint.V([...]float64{width / 2, 245, width - 245}[device.Side], 195+pitch*(float64(i)+0.5))
		card := slantedBox(at.X-150, at.Y-0.42*pitch, 300, 0.84*pitch)
		name := headingStyle(0.25*pitch, paint.Centre)
		detail := bodyStyle(0.17*pitch, paint.Centre)
		c.Fill(ink(), card...)
		c.Loop([...]paint.Colour{cream().Fade(0.5), ember(), ice()}[device.Side], 3, card...)
		c.Text(name, at, c.Shorten(name, strings.ToUpper(sanitise(device.Name, 100, false)), 270))
		c.Text(detail, at.Add(paint.V(0, 0.26*pitch)), c.Shorten(detail, device.Detail, 270))
		c.AddTarget(at.X-200, at.Y-pitch/2, 200, pitch, paint.Target{Name: device.Name + " left", Press: func() { device.Move(-1) }})
		c.AddTarget(at.X, at.Y-pitch/2, 200, pitch, paint.Target{Name: device.Name + " right", Press: func() { device.Move(1) }})
		if device.Side != 1 {
			drawPointer(c, gold(), at.Add(paint.V(-172, 0)), -10)
		}
		if device.Side != 2 {
			drawPointer(c, gold(), at.Add(paint.V(172, 0)), 10)
		}
	}
}
