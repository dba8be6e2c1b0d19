package menu

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/dojo"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

const (
	toastTime = 2 * time.Second
	// readyTime is how long a replay that is taken over stands still, for the hands to find their place.
	readyTime = time.Second
)

// overlays are what is shown over a fight that is being studied.
type overlays struct{ boxes, inputs, meter bool }

func (o *overlays) draw(c *paint.Canvas, gauges *dojo.Gauges, side int) {
	if o.inputs {
		scene.DrawInputs(c, gauges)
	}
	if o.meter {
		scene.DrawFrameMeter(c, gauges, side)
	}
}

// training is the screen on which a player practises against a dummy, or takes over a replay.
type training struct {
	spectacle
	overlays
	dojo   *dojo.Dojo
	player controls.Player
	// takenOver is set if the fight came from a replay.
	takenOver bool
	spot      dojo.Spot
	// slowdown is how many times the speed is halved.
	slowdown int
	frozen   bool
	// ready is the time left before the fight moves, and toastLeft that for which toast is shown.
	ready, toastLeft time.Duration
	toast            string
	folder           *folderWatch // nil if there are no files to edit
}

// train starts training as it has been set up, with the options of an earlier one if there is one.
func (g *Game) train(earlier *training) {
	d, err := dojo.New(g.match(), uint64(g.config.Now().UnixNano()))
	if err != nil {
		g.alert(err.Error())
		return
	}
	t := &training{dojo: d, overlays: overlays{inputs: true, meter: true}, folder: watchFolder(g.config.Assets)}
	if earlier != nil {
		d.Options, t.overlays, t.folder = earlier.dojo.Options, earlier.overlays, earlier.folder
		if d.Conduct == dojo.Recording {
			d.Conduct = dojo.Stand
		}
		t.check(g, d.Swap(g.match()))
	}
	t.enter(g, [2]string{"Player 1", "Dummy"})
	g.show(1, t)
}

func (t *training) enter(g *Game, names [2]string) {
	t.spectacle = newSpectacle(g, t.dojo.Duel(), names)
	t.labels.Side, t.labels.Crowded = t.dojo.Side(), true
	t.player.Resume()
}

func (t *training) name() string {
	if t.takenOver {
		return "takeover"
	}
	return "training"
}

func (*training) check(g *Game, err error) {
	if err != nil {
		g.alert(err.Error())
	}
}

// say tells the player, and the log, what has just been done.
func (t *training) say(g *Game, news string) {
	t.toast, t.toastLeft = news, toastTime
	g.config.Log(t.name() + ": " + news)
}

func (t *training) update(g *Game) {
	t.toastLeft -= g.elapsed
	t.reload(g)
	if g.command.Has(controls.Halt) {
		g.cue(sound.CueConfirm)
		if _, taking := t.dojo.Taking(); taking {
			t.record(g)
		} else {
			t.player.Resume()
			g.push(t.menu())
		}
		return
	}
	t.player.Sample(g.hub.Devices)
	for _, s := range t.shortcuts() {
		if s.struck(g) {
			s.do(g)
		}
	}
	elapsed := g.elapsed >> t.slowdown
	switch {
	case t.ready > 0:
		t.ready, elapsed = t.ready-g.elapsed, 0
		t.player.Read() // what is tapped meanwhile is not kept for the fight
		if t.ready <= 0 {
			t.say(g, "Go!")
		}
	case t.frozen:
		elapsed = 0
	default:
		t.play(g, func() { t.dojo.Advance(elapsed, t.player.Read) })
	}
	t.present(g, t.dojo.Frames(), elapsed)
}

// play runs frames, and sees to what they have led to.
func (t *training) play(g *Game, run func()) {
	before := t.dojo.Gauges().Sides[t.dojo.Side()-1].Best
	run()
	if gauge := &t.dojo.Gauges().Sides[t.dojo.Side()-1]; gauge.Best > before {
		g.config.Log(fmt.Sprintf("%s: best combo %d", t.name(), gauge.Best))
	}
	if frames, _ := t.dojo.Taking(); frames == dojo.MaxRecordingFrames {
		t.record(g)
	}
	if t.duel.State.Phase == fight.MatchOver {
		t.load(g)
	}
}

func (t *training) save(g *Game) {
	t.dojo.Save()
	t.say(g, "Position saved")
}

func (t *training) load(g *Game) {
	t.check(g, t.dojo.Load())
	t.picture.Cut(&t.duel.State)
	if t.say(g, "Position loaded"); t.takenOver {
		t.ready = readyTime
	}
}

func (t *training) freeze(g *Game) {
	if t.frozen = !t.frozen; t.frozen {
		t.say(g, "Frozen")
	}
	t.toastLeft = 0
}

func (t *training) step(g *Game) {
	t.frozen, t.ready, t.toastLeft = true, 0, 0
	t.play(g, func() { t.dojo.Step(t.player.Read) })
	t.present(g, t.dojo.Frames(), rollback.DefaultPeriod)
}

// record starts a recording of the dummy, or ends the one that is being made.
func (t *training) record(g *Game) {
	frames, taking := t.dojo.Taking()
	switch {
	case !taking:
		t.check(g, t.dojo.Record())
		t.say(g, "Recording")
		t.frozen = false
	case frames == 0:
		t.check(g, t.dojo.Keep())
		t.say(g, "Nothing was recorded")
	default:
		t.check(g, t.dojo.Keep())
		t.say(g, "The dummy plays your recording")
	}
}

// shortcut is something that a spare key or button does at once. The menu has all of them too.
type shortcut struct {
	does string
	// key, button and numbered are for the keyboard, a standard pad and any other.
	key, button, numbered controls.Control
	do                    func(*Game)
}

func (t *training) shortcuts() [5]shortcut {
	return [...]shortcut{
		{"Load", "digit1", "select", "button 9", t.load},
		{"Save", "digit2", "left stick", "button 11", t.save},
		{"Freeze", "digit3", "right stick", "button 12", t.freeze},
		{"Step", "digit4", "left trigger", "button 7", t.step},
		{"Record", "digit5", "", "", t.record},
	}
}

// on returns the shortcut's control on a device, unless the player has bound that to something.
func (s *shortcut) on(g *Game, d *controls.Device) controls.Control {
	control, sharing := s.numbered, []*controls.Device{d}
	if d.Keyboard() {
		control, sharing = s.key, g.hub.Devices[:2]
	} else if d.Standard() {
		control = s.button
	}
	for _, device := range sharing {
		for _, bound := range g.settings.Bindings.Layout(device) {
			if slices.Contains(bound, control) {
				return ""
			}
		}
	}
	return control
}

func (s *shortcut) struck(g *Game) bool {
	return slices.ContainsFunc(g.hub.Devices, func(d *controls.Device) bool {
		return len(d.Struck) > 0 && slices.Contains(d.Struck, s.on(g, d))
	})
}

// pauseLabel names what opens a menu on the device that was last used.
func (g *Game) pauseLabel() string {
	if bound := g.settings.Bindings.Layout(g.latest)[controls.Pause]; len(bound) > 0 {
		return bound[0].Label()
	}
	return "ESC"
}

func (t *training) caption(g *Game) string {
	frames, taking := t.dojo.Taking()
	switch {
	case taking && frames == 0:
		return "You have the dummy. Recording starts with your first input."
	case taking:
		return fmt.Sprintf("Recording: %.1f s. %s stops.", float64(frames)/fight.FramesPerSecond, g.pauseLabel())
	case t.ready > 0:
		return "Get ready: you are " + scene.Display(t.duel.Data.Fighters[t.dojo.Side()-1].Name)
	case t.toastLeft > 0:
		return t.toast
	case t.frozen:
		return fmt.Sprintf("Frozen on frame %d. Hold an input and step.", t.duel.State.Frame)
	}
	return ""
}

func (t *training) draw(g *Game, c *paint.Canvas) {
	stats, peer, linked := t.dojo.Connection()
	l := &t.labels
	l.Online, l.Ping, l.Delay, l.Rollback = linked, peer.RoundTrip, stats.Delay, stats.LastRollback
	l.Boxes, l.Endless, l.Caption = t.boxes, t.dojo.Endless, t.caption(g)
	t.picture.Draw(c, l)
	t.overlays.draw(c, t.dojo.Gauges(), t.dojo.Side())
	prompts := []scene.Prompt{{Control: g.pauseLabel(), Does: "Menu"}}
	for _, s := range t.shortcuts() {
		if control := s.on(g, g.latest); control != "" {
			prompts = append(prompts, scene.Prompt{Control: control.Label(), Does: s.does})
		}
	}
	scene.DrawShortcuts(c, prompts)
	if t.folder != nil && t.folder.mistakes != "" {
		scene.DrawMistakes(c, "NOT RELOADED: THE LAST GOOD FILES ARE STILL IN USE", t.folder.mistakes)
	}
}
