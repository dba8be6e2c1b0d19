package menu

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	seekFrames         = 3 * fight.FramesPerSecond
	slowest, fastest   = 0.25, 4
	longestViewerFrame = 200 * time.Millisecond
)

// viewer is the screen that plays a replay.
type viewer struct {
	spectacle
	playback *replay.Playback
	length   rollback.Frame
	paused   bool
	speed    float64
	// owed is the part of a frame that is due and not yet played.
	owed float64
}

func (g *Game) watch(path string) {
	r, d, err := readReplay(path)
	if err != nil {
		g.alert(fmt.Sprintf("%s: %v", path, err))
		return
	}
	g.push(&viewer{spectacle: newSpectacle(g, d, [2]string(r.Players)), playback: r.Play(d.Game), length: r.Result.Frames, speed: 1})
}

func clockTime(frames rollback.Frame) string {
	seconds := frames / fight.FramesPerSecond
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (*viewer) name() string { return "replay" }

func (v *viewer) update(g *Game) {
	if g.backed() {
		return
	}
	before := v.playback.Frame()
	v.obey(g.command)
	// A step while paused shows as one frame's worth of time, for the sparks and the easing.
	shown := time.Duration(min(max(v.playback.Frame()-before, before-v.playback.Frame()), 1)) * rollback.DefaultPeriod
	if !v.paused {
		shown = time.Duration(float64(min(g.elapsed, longestViewerFrame)) * v.speed)
		for v.owed += float64(shown) / float64(rollback.DefaultPeriod); v.owed >= 1; v.owed-- {
			v.paused = !v.playback.Step()
		}
	}
	v.present(g, v.playback.Frame(), shown)
}

func (v *viewer) obey(command controls.Command) {
	switch frame, way := v.playback.Frame(), rollback.Frame(command.Across()); {
	case command.Has(controls.Confirm | controls.Halt):
		if v.paused = !v.paused; !v.paused && frame == v.length {
			v.playback.Seek(0)
		}
	case command.Has(controls.GoUp):
		v.speed = min(2*v.speed, fastest)
	case command.Has(controls.GoDown):
		v.speed = max(v.speed/2, slowest)
	case v.paused && way > 0:
		v.playback.Step()
	case v.paused && way < 0:
		v.playback.Seek(frame - 1)
	case way != 0:
		v.playback.Seek(frame + way*seekFrames)
	}
}

func (v *viewer) draw(g *Game, c *paint.Canvas) {
	frame := v.playback.Frame()
	pace, hint, confirm := fmt.Sprintf("%g×", v.speed), "Left and right seek. Up and down change the speed.", "Pause"
	if v.paused {
		pace, hint, confirm = fmt.Sprintf("frame %d", frame), "Left and right step by a frame.", "Play"
	}
	v.picture.Draw(c, &v.labels)
	prompts := g.prompts(confirm, "Back")
	hint = fmt.Sprintf("%s  %s: %s. %s: back.", hint, prompts[0].Control, confirm, prompts[1].Control)
	scene.DrawSeekBar(c, paint.Ramp(float64(frame), 0, float64(v.length)), clockTime(frame)+" / "+clockTime(v.length), pace, hint)
}
