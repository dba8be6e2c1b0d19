package editor

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
)

// trial is training against the dummy, with the data as it is in the editor.
type trial struct {
	session *training.Session
	picture *scene.Fight
	player  controls.Player
	// move is the one that was being edited, and jumping is set while the fighter rises to make it in the air.
	move    roster.MoveID
	jumping bool
	slow    bool
}

func (e *Editor) startTrial() {
	if !e.Document.Loads() {
		e.warn(errors.New("the data has a mistake; fix or undo it before trying the move"))
		return
	}
	session, err := training.New(e.Document.Match, 1)
	if e.warn(err) {
		return
	}
	t := &trial{session: session, move: e.Move}
	session.Duel().Effects = duel.NewEffects()
	t.picture = scene.NewFight(e.Document.Art, e.Document.Match, &session.Duel().State)
	t.player.Resume()
	e.Hub.Scheme = controls.NewScheme(e.Document.Match)
	e.Mixer.SetSounds(e.Document.Art.Sounds)
	e.trial = t
	e.Log("trying: " + e.moveName)
	t.demonstrate(e)
}

// demonstrate puts the dummy within the move's reach, and makes the move whatever its input and cost.
func (t *trial) demonstrate(e *Editor) {
	e.warn(t.session.Place(training.Middle))
	d := t.session.Duel()
	fighter := d.Data.Fighters[0]
	move, apart := &fighter.Moves[t.move], d.Data.Stage.Start
	if push := fighter.Bodies[roster.Standing].Push; move.Entity == 0 && (len(move.Hits) > 0 || move.Throw != nil) {
		apart = 2 * push.Right
	}
	d.State.Fighters[0].Position.X, d.State.Fighters[1].Position.X = -apart/2, apart/2
	t.picture.Cut(&d.State)
	t.perform(e)
	for slot := range d.State.Entities[0] {
		if entity := &d.State.Entities[0][slot]; entity.Kind != 0 && entity.Move == t.move && len(move.Hits) > 0 && len(move.Hits[0].Boxes) > 0 {
			box, target := move.Hits[0].Boxes[0], fighter.Bodies[roster.Standing].Push
			entity.Position = roster.Vec{X: apart/2 - (box.Left+box.Right)/2, Y: max(target.Top-box.Top, 0)}
		}
	}
}

// perform makes the move from where the fighter is, if they are free.
func (t *trial) perform(e *Editor) {
	d := t.session.Duel()
	if move := &d.Data.Fighters[0].Moves[t.move]; d.State.Fighters[0].Free() {
		if t.jumping = move.Entity == 0 && move.Posture == roster.Airborne; !t.jumping {
			d.State.Start(d.Data, 1, t.move)
		}
		e.warn(t.session.Restart())
	}
}

// read gives the player's input, or jumps, and starts the move on the way down.
func (t *trial) read() fight.Input {
	input, d := t.player.Read(), t.session.Duel()
	f := &d.State.Fighters[0]
	switch {
	case !t.jumping:
		return input
	case !f.Free() && f.Action != fight.Prejump:
		t.jumping = false
	case !f.Airborne():
		return fight.Up
	case f.Velocity.Y <= 0:
		t.jumping = false
		d.State.Start(d.Data, 1, t.move)
	}
	return 0
}

func (t *trial) update(e *Editor, keys []controls.Control, elapsed time.Duration) {
	if slices.Contains(keys, controls.Escape) {
		t.leave(e)
		return
	}
	if slices.Contains(keys, controls.Enter) {
		t.demonstrate(e)
	}
	if t.slow {
		elapsed /= 4
	}
	t.player.Sample(e.Hub.Devices)
	best := t.session.Stats().Sides[0].Best
	t.session.Advance(elapsed, t.read)
	if now := t.session.Stats().Sides[0].Best; now > best {
		e.Log(fmt.Sprintf("best combo: %d", now))
	}
	d := t.session.Duel()
	t.picture.Update(&d.State, elapsed)
	d.Effects.Flush(func(frame rollback.Frame, event fight.Event) {
		t.picture.Play(d.State.Frame-int32(t.session.Frames()-1-frame), event)
		e.Mixer.Play(d.Data, &d.State, event)
	}, func(rollback.Frame, fight.Event) {}) // with no link there is no rollback
}

func (t *trial) leave(e *Editor) {
	e.trial = nil
	e.Log("mode: " + modeNames()[e.mode])
}

func (t *trial) draw(s surface) {
	t.picture.Draw(s.c, &scene.Labels{Side: 1, Names: [2]string{"Player 1", "Dummy"}, Boxes: true, Endless: true, LinkAtTop: true})
	scene.DrawFrameMeter(s.c, t.session.Stats(), 1)
	options := &t.session.Options
	again := func() { t.demonstrate(s.Editor) }
	behave := func(label string, behaviour training.Behaviour) button {
		return button{label: label, lit: options.Behaviour == behaviour, press: func() {
			options.Behaviour = behaviour
			again()
		}}
	}
	s.fill(paint.RGB(darkColour).Fade(0.85), rect{174, 128, 932, 36})
	s.buttons(rect{178, 132, 112, 28},
		button{label: "Back (Esc)", press: func() { t.leave(s.Editor) }},
		button{label: "Again (Enter)", press: again},
		button{label: "From here", press: func() { t.perform(s.Editor) }},
		button{label: "Slow", lit: t.slow, press: func() { t.slow = !t.slow }},
		behave("Stands", training.Stand), behave("Crouches", training.Crouch), behave("Jumps", training.Jump),
		button{label: "Blocks", lit: options.Block == training.Always, press: func() {
			options.Block = training.Always - options.Block
			again()
		}})
}
