package menu

import (
	"cmp"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

// legendFrames is for how much of a match's start the controls are shown.
const legendFrames = 5 * fight.FramesPerSecond

// legend lists the player's own bindings, on the pad that was last used or on both halves of the keyboard.
// It is empty on a touch screen, whose buttons have their names on them.
func (g *Game) legend() (legend []scene.Binding) {
	if g.touching() {
		return nil
	}
	devices := []*controls.Device{g.lastDevice}
	if g.lastDevice.Keyboard() {
		devices = g.hub.Devices[:2]
	}
	describe := func(look art.Button, of func(*controls.Layout) string) {
		var ways []string
		for _, d := range devices {
			layout := g.settings.Bindings.Layout(d)
			ways = append(ways, of(&layout))
		}
		legend = append(legend, scene.Binding{Action: look.Name, Colour: look.Colour, Controls: strings.Join(ways, " / ")})
	}
	describe(art.Button{Name: "move", Colour: g.config.Art.Theme.Text}, movementLabel)
	for _, attack := range g.hub.Scheme {
		describe(g.attackLook(attack), func(layout *controls.Layout) string { return firstLabel(layout, attack.Action) })
	}
	return legend
}

func firstLabel(layout *controls.Layout, action controls.Action) string {
	return labels(layout[action][:min(len(layout[action]), 1)])
}

func movementLabel(layout *controls.Layout) string {
	var keys []string
	for _, action := range [...]controls.Action{controls.Up, controls.Left, controls.Down, controls.Right} {
		keys = append(keys, firstLabel(layout, action))
	}
	all := strings.Join(keys, " ")
	short := map[string]string{
		"UP LEFT DOWN RIGHT": "ARROWS", "D-PAD UP D-PAD LEFT D-PAD DOWN D-PAD RIGHT": "D-PAD", "HAT UP HAT LEFT HAT DOWN HAT RIGHT": "STICK",
	}
	return cmp.Or(short[all], all)
}

// drawLegendAtStart shows the controls while a match is new.
func (g *Game) drawLegendAtStart(c *paint.Canvas, frame rollback.Frame) {
	if frame < legendFrames && !g.touching() {
		scene.DrawLegend(c, g.legend())
	}
}
