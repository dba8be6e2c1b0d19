package menu

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/client/internal/sound"
)

const (
	volumeStep = 10
	// captureTime lets someone with only a pad, whose every button would bind, back out.
	captureTime = 5 * time.Second
)

func newSettings() screen {
	return &list{title: "settings", leave: controls.Back, items: func(g *Game) []item {
		s := &g.settings
		rows := []item{
			{label: "Controls", hint: "Change the keys, or the buttons of any pad or stick.", choose: func() { g.push(newControls(g)) }},
			g.volumeItem("Volume", "", &s.Volume),
		}
		if g.config.Art.HasMusic() {
			rows = append(rows, g.volumeItem("Music", "How loud the music is beside the other sounds.", &s.MusicVolume))
		}
		return append(rows,
			g.settingItem("Full screen", "F11 switches it on any screen.", &s.FullScreen),
			g.settingItem("Vsync", "Off shows a press sooner, but the picture may tear.", &s.Vsync),
			g.settingItem("Less shake", "Blows shake neither the camera nor the fighters.", &s.LessShake),
			g.settingItem("Less flashing", "No hit flashes, pulsing bars, or rays behind supers and knockouts.", &s.LessFlashing),
			g.packsItem(),
		)
	}}
}

func (g *Game) volumeItem(label, hint string, percent *int) item {
	return item{label: label, hint: hint, value: fmt.Sprintf("%d%%", *percent), adjust: func(step int) {
		*percent = min(max(*percent+volumeStep*step, 0), settings.MaxVolume)
		g.save()
	}}
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (g *Game) settingItem(label, hint string, on *bool) item {
	return item{label: label, value: onOrOff(*on), hint: hint, adjust: func(int) { *on = !*on; g.save() }}
}

func labels(bound []controls.Control) string {
	var names []string
	for _, control := range bound {
		names = append(names, control.Label())
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func deviceHint(d *controls.Device) string {
	if d.Player != "" {
		return "These buttons belong to " + d.Player + ", and go with them to another pad."
	}
	return "Someone who is alone at the keyboard can use both halves."
}

// newControls opens at the device that asked for it.
func newControls(g *Game) screen {
	device := g.lastDevice
	bindings := &g.settings.Bindings
	page := &list{title: "controls", leave: controls.Back}
	page.items = func(g *Game) []item {
		items := []item{{label: "Device", value: device.Name, hint: deviceHint(device), adjust: func(step int) {
			plugged := g.hub.Plugged()
			device = plugged[wrap(slices.Index(plugged, device)+step, len(plugged))]
		}}}
		layout := bindings.Layout(device)
		actions := []controls.Action{controls.Up, controls.Down, controls.Left, controls.Right}
		for _, attack := range g.hub.Scheme {
			actions = append(actions, attack.Action)
		}
		for _, action := range append(actions, controls.Pause) {
			items = append(items, item{
				label: g.actionName(action), value: labels(layout[action]), hint: "Choose it, then press the new key or button.",
				choose: func() { g.push(&rebindScreen{page, device, action, captureTime}) },
			})
		}
		return append(items, item{label: "Reset to defaults", hint: "On the keyboard this resets both halves.", choose: func() {
			bindings.Reset(device)
			g.save()
		}})
	}
	return page
}

// rebindScreen waits for the control that an action is to be bound to.
type rebindScreen struct {
	under  screen
	device *controls.Device
	action controls.Action
	left   time.Duration
}

func (*rebindScreen) name() string { return "rebinding" }

func (s *rebindScreen) update(g *Game) {
	free := slices.IndexFunc(s.device.JustPressed, func(c controls.Control) bool { return !c.Reserved() })
	s.left -= g.elapsed
	switch {
	case free >= 0:
		g.settings.Bindings.Bind(s.device, s.action, s.device.JustPressed[free])
		g.save()
		g.cue(sound.CueConfirm)
		g.pop()
	case s.left <= 0 || g.globalCommand.Has(controls.Back):
		g.cue(sound.CueBack)
		g.pop()
	}
}

func (s *rebindScreen) draw(g *Game, c *paint.Canvas) {
	s.under.draw(g, c)
	scene.DrawAlert(c, fmt.Sprintf("%s\nPress the key or button for %s.", s.device.Name, strings.ToUpper(g.actionName(s.action))))
	scene.DrawFooter(c, fmt.Sprintf("Wait %.0f s to leave it as it is.", math.Ceil(s.left.Seconds())), []scene.Prompt{{Control: "ESC", Does: "Cancel", Press: g.asks(controls.Back)}})
}
