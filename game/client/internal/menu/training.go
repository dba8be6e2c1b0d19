package menu

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
)

const (
	toastTime = 2 * time.Second
	// readyTime is how long a replay that is taken over stands still, so that the player can get ready.
	readyTime = time.Second
)

// overlays are what is shown over a fight that is being studied.
type overlays struct{ boxes, inputs, meter bool }

func (o *overlays) draw(c *paint.Canvas, picture *scene.Fight, stats *training.Stats, side int) {
	if o.inputs {
		picture.DrawInputs(c, stats)
	}
	if o.meter {
		scene.DrawFrameMeter(c, stats, side)
	}
}

// trainingScreen is the screen on which a player practises against a dummy, or takes over a replay.
type trainingScreen struct {
	duelView
	overlays
	session *training.Session
	player  controls.Player
	// takenOver is set if the fight came from a replay.
	takenOver bool
	start     training.StartPosition
	// slowdown is how many times the speed is halved.
	slowdown int
	frozen   bool
	// ready is the time left before the fight moves, and toastLeft that for which toast is shown.
	ready, toastLeft time.Duration
	toast            string
	folder           *folderWatch // nil if there are no files to edit
	queue            *lobbyScreen // nil unless the ranked queue searches meanwhile
}

// newTraining returns nil after an alert.
func (g *Game) newTraining(m *roster.Match) *trainingScreen {
	session, err := training.New(m, uint64(g.config.Now().UnixNano()))
	if err != nil {
		g.alert(err.Error())
		return nil
	}
	return &trainingScreen{session: session, overlays: overlays{inputs: true, meter: true}}
}

// startTraining starts training as it has been set up, with the options of an earlier one if there is one.
func (g *Game) startTraining(earlier *trainingScreen) {
	t := g.newTraining(g.match())
	if t == nil {
		return
	}
	d := t.session
	t.folder = watchFolder(g.config.Assets)
	if earlier != nil {
		d.Options = earlier.session.Options
		t.overlays = earlier.overlays
		t.folder = earlier.folder
		if d.Behaviour == training.Recording {
			d.Behaviour = training.Stand
		}
		t.alertOnError(g, d.SetData(g.match()))
	}
	t.showDuel(g, [2]string{"Player 1", "Dummy"})
	g.show(1, t)
}

func (t *trainingScreen) showDuel(g *Game, names [2]string) {
	t.duelView = newDuelView(g, t.session.Duel(), names)
	t.labels.Side = t.session.Side()
	t.labels.LinkAtTop = true
	t.player.Resume()
}

func (t *trainingScreen) name() string {
	if t.takenOver {
		return "takeover"
	}
	return "training"
}

func (*trainingScreen) alertOnError(g *Game, err error) {
	if err != nil {
		g.alert(err.Error())
	}
}

// showToast tells the player, and the log, what has just been done.
func (t *trainingScreen) showToast(g *Game, news string) {
	t.toast = news
	t.toastLeft = toastTime
	g.config.Log(t.name() + ": " + news)
}

func (t *trainingScreen) update(g *Game) {
	t.toastLeft -= g.elapsed
	t.reload(g)
	if g.command.Has(controls.PauseMatch) {
		g.cue(sound.CueConfirm)
		if _, isRecording := t.session.RecordingProgress(); isRecording {
			t.record(g)
		} else {
			t.player.Resume()
			g.push(t.menu())
		}
		return
	}
	t.player.Sample(g.withTouchPad(g.hub.Devices))
	g.runShortcuts(t.shortcuts())
	elapsed := g.elapsed >> t.slowdown
	switch {
	case t.ready > 0:
		t.ready -= g.elapsed
		elapsed = 0
		t.player.Read() // what is tapped meanwhile is not kept for the fight
		if t.ready <= 0 {
			t.showToast(g, "Go!")
		}
	case t.frozen:
		elapsed = 0
	default:
		t.play(g, func() { t.session.Advance(elapsed, t.player.Read) })
	}
	t.present(g, t.session.Frames(), elapsed)
}

// play runs frames, and then handles a new best combo, a full recording or the match's end.
func (t *trainingScreen) play(g *Game, run func()) {
	before := t.session.Stats().Sides[t.session.Side()-1].Best
	run()
	if sideStats := &t.session.Stats().Sides[t.session.Side()-1]; sideStats.Best > before {
		g.config.Log(fmt.Sprintf("%s: best combo %d", t.name(), sideStats.Best))
	}
	if frames, _ := t.session.RecordingProgress(); frames == training.MaxRecordingFrames {
		t.record(g)
	}
	if t.duel.State.Phase == fight.MatchOver {
		t.load(g)
	}
}

func (t *trainingScreen) save(g *Game) {
	t.session.Save()
	t.showToast(g, "Position saved")
}

func (t *trainingScreen) load(g *Game) {
	t.alertOnError(g, t.session.Load())
	t.picture.Cut(&t.duel.State)
	t.showToast(g, "Position loaded")
	if t.takenOver {
		t.ready = readyTime
	}
}

func (t *trainingScreen) freeze(g *Game) {
	t.frozen = !t.frozen
	if t.frozen {
		t.showToast(g, "Frozen")
	}
	t.toastLeft = 0
}

func (t *trainingScreen) step(g *Game) {
	t.frozen = true
	t.ready = 0
	t.toastLeft = 0
	t.play(g, func() { t.session.Step(t.player.Read) })
	t.present(g, t.session.Frames(), rollback.DefaultPeriod)
}

// record starts a recording of the dummy, or ends the one that is being made.
func (t *trainingScreen) record(g *Game) {
	frames, isRecording := t.session.RecordingProgress()
	switch {
	case !isRecording:
		t.alertOnError(g, t.session.StartRecording())
		t.showToast(g, "Recording")
		t.frozen = false
	case frames == 0:
		t.alertOnError(g, t.session.StopRecording())
		t.showToast(g, "Nothing was recorded")
	default:
		t.alertOnError(g, t.session.StopRecording())
		t.showToast(g, "The dummy plays your recording")
	}
}

// shortcut is something that a spare key or button does at once. The menu has all of them too.
type shortcut struct {
	does string
	// key, button and numbered are for the keyboard, a standard pad and any other.
	key, button, numbered controls.Control
	do                    func(*Game)
}

func (t *trainingScreen) shortcuts() []shortcut {
	return []shortcut{
		{"Load", "digit1", "select", "button 9", t.load},
		{"Save", "digit2", "left stick", "button 11", t.save},
		{"Freeze", "digit3", "right stick", "button 12", t.freeze},
		{"Step", "digit4", "left trigger", "button 7", t.step},
		{"Record", "digit5", "", "", t.record},
	}
}

// on returns the shortcut's control on a device, unless the player has bound that to something.
func (s *shortcut) on(g *Game, d *controls.Device) controls.Control {
	control := s.numbered
	sharing := []*controls.Device{d}
	if d.Keyboard() {
		control = s.key
		sharing = g.hub.Devices[:2]
	} else if d.Standard() {
		control = s.button
	}
	for _, device := range sharing {
		for action, bound := range g.settings.Bindings.Layout(device) {
			if g.hub.Scheme.Uses(controls.Action(action)) && slices.Contains(bound, control) {
				return ""
			}
		}
	}
	return control
}

func (s *shortcut) justPressed(g *Game) bool {
	return slices.ContainsFunc(g.hub.Devices, func(d *controls.Device) bool {
		return len(d.JustPressed) > 0 && slices.Contains(d.JustPressed, s.on(g, d))
	})
}

// pauseLabel names what opens a menu on the device that was last used.
func (g *Game) pauseLabel() string {
	if g.touching() {
		return "The menu button"
	}
	device := g.lastDevice
	if device.Keyboard() {
		// Either half's key works, and one player who uses both halves would see the name change with each press.
		device = g.hub.Devices[0]
	}
	if bound := g.settings.Bindings.Layout(device)[controls.Pause]; len(bound) > 0 {
		return bound[0].Label()
	}
	return "ESC"
}

func (t *trainingScreen) caption(g *Game) string {
	frames, isRecording := t.session.RecordingProgress()
	switch {
	case isRecording && frames == 0:
		return "You have the dummy. Recording starts with your first input."
	case isRecording:
		return fmt.Sprintf("Recording: %.1f s. %s stops.", float64(frames)/fight.FramesPerSecond, g.pauseLabel())
	case t.ready > 0:
		return "Get ready: you are " + t.picture.FighterName(t.session.Side()-1)
	case t.toastLeft > 0:
		return t.toast
	case t.frozen:
		return fmt.Sprintf("Frozen on frame %d. Hold an input and step.", t.duel.State.Frame)
	case t.queue != nil:
		return t.queue.Status()
	}
	return ""
}

func (t *trainingScreen) draw(g *Game, c *paint.Canvas) {
	stats, peer, linked := t.session.Connection()
	l := &t.labels
	l.Online = linked
	l.Ping = peer.RoundTrip
	l.Delay = stats.Delay
	l.Rollback = stats.LastRollback
	l.Boxes = t.boxes
	l.Endless = t.session.Endless
	l.Caption = t.caption(g)
	t.picture.Draw(c, l)
	t.overlays.draw(c, t.picture, t.session.Stats(), t.session.Side())
	t.drawShortcuts(g, c)
	g.drawFightControls(c)
	if t.folder != nil && t.folder.mistakes != "" {
		scene.DrawMistakes(c, "NOT RELOADED: THE LAST GOOD FILES ARE STILL IN USE", t.folder.mistakes)
	}
}

func (g *Game) runShortcuts(shortcuts []shortcut) {
	for _, s := range shortcuts {
		if s.justPressed(g) {
			s.do(g)
		}
	}
}

// shortcutPrompts begin with the one that opens the menu.
func (g *Game) shortcutPrompts(shortcuts []shortcut) []scene.Prompt {
	prompts := []scene.Prompt{{Control: g.pauseLabel(), Does: "Menu", Press: g.asks(controls.PauseMatch)}}
	for _, s := range shortcuts {
		if control := s.on(g, g.lastDevice); control != "" || g.touching() {
			prompts = append(prompts, scene.Prompt{Control: control.Label(), Does: s.does, Press: func() { s.do(g) }})
		}
	}
	return prompts
}

func (t *trainingScreen) drawShortcuts(g *Game, c *paint.Canvas) {
	prompts := g.shortcutPrompts(t.shortcuts())
	if g.touching() {
		scene.DrawButtonRow(c, 176, prompts[1:])
	} else {
		scene.DrawShortcuts(c, prompts)
	}
}
