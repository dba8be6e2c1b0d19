package menu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
)

// devices returns those that play side 1 or 2.
func (g *Game) devices(side int) []*controls.Device {
	sides := g.setup.sides
	halves := g.hub.Devices[:2]
	if sides == nil {
		return g.hub.Devices
	}
	return slices.DeleteFunc(slices.Clone(g.hub.Devices), func(d *controls.Device) bool {
		if d.Keyboard() && sides[d] == 0 { // someone who is alone at the keyboard has all of it
			return sides[halves[0]] != side && sides[halves[1]] != side
		}
		return sides[d] != side
	})
}

// fightDevices also gives side 1 the on-screen stick and buttons.
func (g *Game) fightDevices(side int) []*controls.Device {
	if side == 1 {
		return g.withTouchPad(g.devices(side))
	}
	return g.devices(side)
}

// sidesScreen is the screen on which each device moves itself to a side.
type sidesScreen struct{}

// chooseSides seats pads before the keyboard.
func (g *Game) chooseSides() {
	plugged := g.hub.Plugged()
	order := slices.Concat(plugged[2:], plugged[:2])
	g.setup.sides = map[*controls.Device]int{order[0]: 1, order[1]: 2}
	g.setup.meeting.active = true
	g.setup.meeting.startSet()
	g.push(sidesScreen{})
}

func (sidesScreen) name() string { return "sides" }

func (sidesScreen) ready(g *Game) bool {
	plugged := func(d *controls.Device) bool { return d.Plugged }
	return slices.ContainsFunc(g.devices(1), plugged) && slices.ContainsFunc(g.devices(2), plugged)
}

func (sidesScreen) move(g *Game, d *controls.Device, step int) {
	columns := []int{1, 0, 2}
	if to := slices.Index(columns, g.setup.sides[d]) + step; step != 0 && to >= 0 && to < len(columns) {
		g.setup.sides[d] = columns[to]
		g.cue(sound.CueMove)
	}
}

func (s sidesScreen) update(g *Game) {
	for _, d := range g.hub.Devices {
		s.move(g, d, d.Command.Horizontal())
	}
	if !g.handleBack() && g.command.Has(controls.Confirm) && s.ready(g) {
		g.cue(sound.CueConfirm)
		g.push(newFighterSelect(g))
	}
}

func (s sidesScreen) draw(g *Game, c *paint.Canvas) {
	var seats []scene.DeviceSide
	for _, d := range g.hub.Plugged() {
		seat := scene.DeviceSide{Name: d.Name, Side: g.setup.sides[d], Detail: "Pad", Move: func(step int) { s.move(g, d, step) }}
		if d.Keyboard() {
			var keys []string
			layout := g.settings.Bindings.Layout(d)
			for _, attack := range g.hub.Scheme[:len(g.system.Buttons)] {
				keys = append(keys, firstLabel(&layout, attack.Action))
			}
			seat.Detail = firstLabel(&layout, controls.Left) + " / " + firstLabel(&layout, controls.Right) + " and " + strings.Join(keys, " ")
		}
		for side := 1; side <= 2; side++ {
			if seat.Side == 0 && slices.Contains(g.devices(side), d) {
				seat.Detail = fmt.Sprintf("Also plays for player %d", side)
			}
		}
		seats = append(seats, seat)
	}
	g.renderer.DrawSides(c, seats)
	if s.ready(g) {
		scene.DrawFooter(c, "Press left or right on a device to move it.", g.prompts("Continue", "Back"))
	} else {
		scene.DrawFooter(c, "Each side needs a device. Press left or right on one to move it.", g.prompts("", "Back"))
	}
}
