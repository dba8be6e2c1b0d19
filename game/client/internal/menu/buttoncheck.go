package menu

import (
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
)

// buttonCheck is the screen on which both players try their buttons, and set them, at once. Each has a cursor:
// on row 0 a press only lights up, and on the row of an attack it is bound to that. The last row leaves.
type buttonCheck struct {
	cursors [2]int
	devices [2]*controls.Device
}

func (g *Game) buttonCheckItem() item {
	return item{label: "Button check", hint: "Both players try their buttons, and set them.", choose: func() {
		s := &buttonCheck{}
		for side := range s.devices {
			own := g.devices(side + 1)
			s.devices[side] = own[max(slices.IndexFunc(own, func(d *controls.Device) bool { return g.setup.sides[d] == side+1 }), 0)]
		}
		g.push(s)
	}}
}

func (*buttonCheck) name() string { return "button check" }

func (s *buttonCheck) update(g *Game) {
	if g.globalCommand.Has(controls.Back) || g.command.Has(controls.PauseMatch) {
		g.cue(sound.CueBack)
		g.pop()
		return
	}
	doneRow := len(g.hub.Scheme) + 1
	for side := range s.devices {
		for _, d := range g.devices(side + 1) {
			if d.Command != 0 {
				s.devices[side] = d
			}
		}
		d, cursor := s.devices[side], &s.cursors[side]
		switch {
		case d.Command.Vertical() != 0:
			*cursor = wrap(*cursor+d.Command.Vertical(), doneRow+1)
			g.cue(sound.CueMove)
		case *cursor == doneRow && (d.Command | g.globalCommand).Has(controls.Confirm):
			g.cue(sound.CueConfirm)
			g.pop()
			return
		case *cursor > 0 && *cursor < doneRow && s.bind(g, side):
			// After the last attack comes the row for trying them, so that one more press leaves nothing.
			*cursor = (*cursor + 1) % doneRow
		}
	}
}

// bind gives the attack under a side's cursor whatever that side has just pressed, if they may have it.
func (s *buttonCheck) bind(g *Game, side int) bool {
	d, bindings := s.devices[side], &g.settings.Bindings
	own := bindings.Layout(d)
	taken := slices.Concat(own[controls.Up], own[controls.Down], own[controls.Left], own[controls.Right])
	// Both halves of the keyboard see every key.
	for _, other := range g.devices(2 - side) {
		if layout := bindings.Layout(other); d.Keyboard() && other.Keyboard() {
			taken = append(taken, slices.Concat(layout[:]...)...)
		}
	}
	at := slices.IndexFunc(d.JustPressed, func(c controls.Control) bool { return !c.Reserved() && !slices.Contains(taken, c) })
	if at < 0 {
		return false
	}
	bindings.Bind(d, g.hub.Scheme[s.cursors[side]-1].Action, d.JustPressed[at])
	g.save()
	g.cue(sound.CueConfirm)
	return true
}

func (s *buttonCheck) draw(g *Game, c *paint.Canvas) {
	plain := func(label string) scene.CheckedButton {
		return scene.CheckedButton{Binding: scene.Binding{Action: label, Colour: c.Theme.Text}}
	}
	var sides [2]scene.ButtonCheck
	for side, d := range s.devices {
		rows := []scene.CheckedButton{plain("Try your buttons")}
		layout := g.settings.Bindings.Layout(d)
		for _, attack := range g.hub.Scheme {
			look, bound := g.attackLook(attack), layout[attack.Action]
			rows = append(rows, scene.CheckedButton{
				Binding: scene.Binding{Action: look.Name, Colour: look.Colour, Controls: labels(bound)}, Lit: slices.ContainsFunc(bound, d.Holds),
			})
		}
		sides[side] = scene.ButtonCheck{Player: g.setup.players()[side], Device: d.Name, Rows: append(rows, plain("Done")), Cursor: s.cursors[side]}
	}
	g.renderer.DrawButtonCheck(c, &sides)
	scene.DrawFooter(c, "A button lights what it does. To set one, move down to the attack and press the new button.",
		[]scene.Prompt{{Control: g.pauseLabel(), Does: "Back", Press: g.asks(controls.Back)}})
}
