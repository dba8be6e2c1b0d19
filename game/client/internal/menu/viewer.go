package menu

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	seekFrames         = 3 * fight.FramesPerSecond
	slowest, fastest   = 0.25, 4
	longestViewerFrame = 200 * time.Millisecond
	// buttonsShown is how long the buttons cover a playing match after the pointer was last used.
	buttonsShown = 3 * time.Second
	// maxTakeoverFrames bounds the inputs that are copied for a takeover. A match is far shorter.
	maxTakeoverFrames = 60 * 60 * fight.FramesPerSecond
)

// viewer is the screen that plays a replay.
type viewer struct {
	duelView
	overlays
	replay   *replay.Replay
	playback *replay.Playback
	stats    *training.Stats
	// measured is the side, from 0, whose figures the frame meter shows.
	measured int
	length   rollback.Frame
	paused   bool
	speed    float64
	// dueFrames is the part of a frame that is due and not yet played.
	dueFrames float64
	// closesIn, if not 0, is how long the end is shown before the viewer closes. Any press cancels that.
	closesIn    time.Duration
	pointerIdle time.Duration
}

func newViewer(g *Game, r *replay.Replay, d *duel.Duel) (*viewer, error) {
	game, stats, err := training.Observe(d)
	if err != nil {
		return nil, err
	}
	return &viewer{
		duelView: newDuelView(g, d, [2]string(r.Players)), replay: r, playback: r.Play(game), stats: stats, length: r.Result.Frames, speed: 1,
	}, nil
}

func (g *Game) watch(path string) {
	var v *viewer
	r, d, err := readReplay(path)
	if err == nil {
		v, err = newViewer(g, r, d)
	}
	if err != nil {
		g.alert(fmt.Sprintf("%s: %v", path, err))
		return
	}
	g.push(v)
}

// Watch makes a replay the game's only screen, from a frame on. The game ends when it is left, or
// soon after its end if nothing has been pressed. The playback tells how far it has got.
func (g *Game) Watch(r *replay.Replay, d *duel.Duel, from rollback.Frame) (*replay.Playback, error) {
	const linger = 3 * time.Second
	v, err := newViewer(g, r, d)
	if err != nil {
		return nil, err
	}
	v.closesIn = linger
	v.seek(from)
	g.screens = []screen{v}
	return v.playback, nil
}

// idleAtEnd reports whether a replay that nobody has touched has been over for long enough.
func (v *viewer) idleAtEnd(g *Game) bool {
	if g.command != 0 {
		v.closesIn = 0
	}
	if v.closesIn == 0 || v.playback.Frame() < v.length {
		return false
	}
	v.closesIn -= g.elapsed
	return v.closesIn <= 0
}

func clockTime(frames rollback.Frame) string {
	seconds := frames / fight.FramesPerSecond
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (*viewer) name() string { return "replay" }

func (v *viewer) update(g *Game) {
	v.pointerIdle += g.elapsed
	if len(g.input.Pointers) > 0 {
		v.pointerIdle = 0
	}
	if v.idleAtEnd(g) {
		g.pop()
		return
	}
	if g.handleBack() {
		return
	}
	if g.command.Has(controls.PauseMatch) {
		g.cue(sound.CueConfirm)
		g.push(v.menu())
		return
	}
	before := v.playback.Frame()
	v.applyCommand(g.command)
	// A step while paused shows as one frame's worth of time, for the sparks and the easing.
	shown := time.Duration(min(max(v.playback.Frame()-before, before-v.playback.Frame()), 1)) * rollback.DefaultPeriod
	if !v.paused {
		shown = time.Duration(float64(min(g.elapsed, longestViewerFrame)) * v.speed)
		for v.dueFrames += float64(shown) / float64(rollback.DefaultPeriod); v.dueFrames >= 1; v.dueFrames-- {
			v.paused = !v.playback.Step()
		}
	}
	v.present(g, v.playback.Frame(), shown)
}

func (v *viewer) applyCommand(command controls.Command) {
	frame := v.playback.Frame()
	way := rollback.Frame(command.Horizontal())
	switch {
	case command.Has(controls.Confirm):
		v.paused = !v.paused
		if !v.paused && frame == v.length {
			v.seek(0)
		}
	case command.Has(controls.GoUp):
		v.speed = min(2*v.speed, fastest)
	case command.Has(controls.GoDown):
		v.speed = max(v.speed/2, slowest)
	case v.paused && way > 0:
		v.playback.Step()
	case v.paused && way < 0:
		v.seek(frame - 1)
	case way != 0:
		v.seek(frame + way*seekFrames)
	}
}

// seek drops the picture's easing and sparks, which belong to the frame that is left.
func (v *viewer) seek(frame rollback.Frame) {
	v.playback.Seek(frame)
	v.picture.Cut(&v.duel.State)
}

func (v *viewer) menu() screen {
	return v.sideMenu("replay menu", func(g *Game) []item {
		var rows []item
		names := make([]string, 2)
		for side, fighter := range v.duel.Data.Fighters {
			names[side] = fmt.Sprintf("%d: %s", side+1, g.config.Art.FighterName(fighter.Name))
			rows = append(rows, item{
				label: "Take over " + names[side], hint: "Play on from this frame. The other side does what it did.",
				choose: func() { v.takeOver(g, side+1) },
			})
		}
		frame := v.playback.Frame()
		rows = append(rows, item{
			label: "Time", value: clockTime(frame), hint: "Left and right seek by a second.",
			adjust: func(step int) { v.seek(frame + rollback.Frame(step)*fight.FramesPerSecond) },
		})
		return append(append(rows, v.items()...),
			enumItem("Figures of", "Whose startup, advantage and damage the frame meter gives.", &v.measured, names...),
			item{label: "Leave the replay", choose: func() { g.show(len(g.screens) - 2) }},
		)
	})
}

// takeOver replaces the viewer's menu with a fight in which the player has side 1 or 2.
func (v *viewer) takeOver(g *Game, side int) {
	if v.duel.State.Phase == fight.MatchOver {
		g.alert("The match is over on this frame. Seek back, and take over from there.")
		return
	}
	from := v.playback.Frame()
	script := make([]fight.Input, min(v.length-from, maxTakeoverFrames))
	for i := range script {
		script[i] = fight.Input(v.replay.Input(from+rollback.Frame(i), rollback.Player(2-side)))
	}
	d, err := training.TakeOver(v.duel.Data, &v.duel.State, side, script, uint64(g.config.Now().UnixNano()))
	if err != nil {
		g.alert(err.Error())
		return
	}
	t := &trainingScreen{session: d, overlays: v.overlays, takenOver: true, ready: readyTime}
	t.showDuel(g, v.labels.Names)
	v.paused = true
	g.show(len(g.screens)-1, t)
	g.config.Log(fmt.Sprintf("takeover: side %d from frame %d", side, from))
}

func (v *viewer) draw(g *Game, c *paint.Canvas) {
	frame := v.playback.Frame()
	pace := fmt.Sprintf("%g×", v.speed)
	hint := "← → seek   ↑ ↓ speed"
	confirm := "pause"
	if v.paused {
		pace = fmt.Sprintf("frame %d", frame)
		hint = "← → step"
		confirm = "play"
	}
	prompts := g.prompts(confirm, "back")
	hint = fmt.Sprintf("%s   %s %s   %s take over, boxes   %s back", hint, prompts[0].Control, confirm, g.pauseLabel(), prompts[1].Control)
	v.labels.Boxes = v.boxes
	v.labels.Caption = ""
	if g.pointer.style != byButtons {
		hint = ""
	}
	if v.meter { // the frame meter covers the hint's usual place
		if v.paused {
			v.labels.Caption = hint
		}
		hint = ""
	}
	v.picture.Draw(c, &v.labels)
	v.overlays.draw(c, v.picture, v.stats, v.measured+1)
	scene.DrawSeekBar(c, paint.Ramp(float64(frame), 0, float64(v.length)), clockTime(frame)+" / "+clockTime(v.length), pace, hint)
	if g.pointer.style != byButtons && (v.paused || v.pointerIdle < buttonsShown) {
		v.drawButtons(g, c)
	}
}

// drawButtons gives a mouse or a finger all that the keys do.
func (v *viewer) drawButtons(g *Game, c *paint.Canvas) {
	labels := [...]string{"−3 s", "Pause", "+3 s"}
	if v.paused {
		labels = [...]string{"−1", "Play", "+1"}
	}
	g.drawMenuButton(c)
	scene.DrawButtonRow(c, 176, []scene.Prompt{
		{Does: "Leave", Press: g.asks(controls.Back)},
		{Does: labels[0], Press: g.asks(controls.GoLeft)},
		{Does: labels[1], Press: g.asks(controls.Confirm)},
		{Does: labels[2], Press: g.asks(controls.GoRight)},
		{Does: "Slower", Press: g.asks(controls.GoDown)},
		{Does: "Faster", Press: g.asks(controls.GoUp)},
	})
	scene.AddSeekTarget(c, func(share float64) {
		v.closesIn = 0
		v.seek(rollback.Frame(share * float64(v.length)))
	})
}
