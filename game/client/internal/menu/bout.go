package menu

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// spectacle is a duel as it is seen and heard.
type spectacle struct {
	duel    *duel.Duel
	picture *scene.Fight
	labels  scene.Labels
}

func newSpectacle(g *Game, d *duel.Duel, names [2]string) spectacle {
	d.Effects = duel.NewEffects()
	return spectacle{d, scene.NewFight(g.config.Art, d.Data, &d.State), scene.Labels{Names: names}}
}

// present shows the duel's state after that many frames, some time after the last.
func (s *spectacle) present(g *Game, frames rollback.Frame, elapsed time.Duration) {
	state := &s.duel.State
	s.picture.Comfort = g.comfort()
	s.picture.Update(state, elapsed)
	s.duel.Effects.Flush(func(frame rollback.Frame, event fight.Event) {
		s.picture.Play(state.Frame-int32(frames-1-frame), event)
		g.config.Mixer.Play(s.duel.Data, state, event)
	}, func(frame rollback.Frame, event fight.Event) {
		s.picture.Withdraw(state.Frame-int32(frames-1-frame), event)
		g.config.Mixer.Withdraw(event)
	})
	g.config.Mixer.Announce(state, scene.CallsFight(s.duel.Data, state))
}

// bout is the screen of a local match.
type bout struct {
	spectacle
	session *rollback.Session
	players [2]controls.Player
	bot     *bot.Bot // nil between two people
	// clock is the session's time, which stands still under a menu.
	clock time.Time
	// seated are the devices that were in use on the last update, and missing one that has gone.
	seated  []*controls.Device
	missing *controls.Device

	replayFile *profile.ReplayFile
	recording  *replay.Writer // nil once it is finished, or if it could not be made
	saved      string
	bestCombo  [2]int32
}

// start begins a match as it has been set up, straight above the title screen.
func (g *Game) start() {
	d, err := duel.New(g.match(), duel.Setup{})
	if err != nil {
		g.alert(err.Error())
		return
	}
	b := &bout{spectacle: newSpectacle(g, d, g.setup.players()), clock: g.config.Now()}
	if g.setup.againstBot() {
		b.bot, b.labels.Side = bot.New(d.Data, 2, g.setup.level, uint64(b.clock.UnixNano())), 1
	}
	b.session, err = rollback.NewSession(d.Game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}, Record: b.record})
	if err != nil {
		g.alert(err.Error())
		return
	}
	header := d.Header(b.labels.Names)
	header.Started = b.clock
	if err := b.startRecording(g.config.Profile, header); err != nil {
		g.alert(fmt.Sprintf("This match cannot be saved as a replay.\n%v", err))
	}
	b.resume()
	g.bout = b
	g.show(1, b)
}

func (b *bout) startRecording(dir profile.Dir, header replay.Header) (err error) {
	if b.replayFile, err = profile.NewReplayFile(dir, header.Started); err != nil {
		return err
	}
	if b.recording, err = replay.NewWriter(b.replayFile, header); err != nil {
		_, _ = b.replayFile.Close() // the writer's error is the one that matters
	}
	return err
}

func (*bout) name() string { return "fight" }

func (b *bout) resume() {
	for side := range b.players {
		b.players[side].Resume()
	}
}

func (b *bout) record(frame rollback.Frame, inputs []rollback.Input, checksum uint64) {
	if b.recording != nil {
		b.recording.Record(frame, inputs, checksum)
	}
}

func (b *bout) read(player rollback.Player) rollback.Input {
	b.bestCombo[player] = max(b.bestCombo[player], b.duel.State.Fighters[1-player].Combo)
	if player == 1 && b.bot != nil {
		return duel.Input(b.bot.Input(&b.duel.State))
	}
	return duel.Input(b.players[player].Read())
}

// unplugged reports whether a device that was playing has just gone.
func (b *bout) unplugged(g *Game) bool {
	b.missing = nil
	if at := slices.IndexFunc(b.seated, func(d *controls.Device) bool { return !d.Plugged }); at >= 0 {
		b.missing = b.seated[at]
	}
	b.seated = slices.DeleteFunc(slices.Concat(g.devices(1), g.devices(2)), func(d *controls.Device) bool { return !d.Plugged })
	return b.missing != nil
}

func (b *bout) update(g *Game) {
	if b.unplugged(g) || g.command.Has(controls.Halt) {
		b.resume()
		g.cue(sound.CueConfirm)
		g.push(newPause(b))
		return
	}
	for side := range b.players {
		b.players[side].Sample(g.devices(side + 1))
	}
	b.clock = b.clock.Add(g.elapsed)
	b.session.Update(b.clock, b.read)
	b.present(g, b.session.Frame(), g.elapsed)
	if b.session.Done() {
		b.leave(g)
		g.show(1, newResults(b))
	}
}

func (b *bout) draw(_ *Game, c *paint.Canvas) { b.picture.Draw(c, &b.labels) }

// finish ends the match if it still runs, and completes its replay.
func (b *bout) finish(g *Game) error {
	if !b.session.Done() {
		b.session.Disconnect(rollback.Local)
		b.session.Update(b.clock, b.read)
	}
	if b.recording == nil {
		return nil
	}
	writeErr := b.recording.Finish(b.session.Result())
	b.recording = nil
	path, closeErr := b.replayFile.Close()
	if err := errors.Join(writeErr, closeErr); err != nil {
		return fmt.Errorf("the replay is incomplete: %w", err)
	}
	b.saved = path
	g.config.Log("replay: " + b.saved)
	return nil
}

func (b *bout) leave(g *Game) {
	if err := b.finish(g); err != nil {
		g.alert(err.Error())
	}
}
