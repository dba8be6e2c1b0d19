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

// duelView draws a duel and plays its sounds.
type duelView struct {
	duel    *duel.Duel
	picture *scene.Fight
	labels  scene.Labels
}

func newDuelView(g *Game, d *duel.Duel, names [2]string) duelView {
	d.Effects = duel.NewEffects()
	return duelView{d, scene.NewFight(g.config.Art, d.Data, &d.State), scene.Labels{Names: names}}
}

// present shows the duel's state after that many frames, some time after the last.
func (s *duelView) present(g *Game, frames rollback.Frame, elapsed time.Duration) {
	state := &s.duel.State
	s.picture.Accessibility = g.accessibility()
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

// localMatchScreen is the screen of a local match.
type localMatchScreen struct {
	duelView
	session *rollback.Session
	players [2]controls.Player
	bot     *bot.Bot // nil between two people
	// clock is the session's time, which stands still under a menu.
	clock time.Time
	// inUse are the devices that were in use on the last update, and missing one that has gone.
	inUse   []*controls.Device
	missing *controls.Device

	replayFile *profile.ReplayFile
	recording  *replay.Writer // nil once it is finished, or if it could not be made
	saved      string
	bestCombo  [2]int32
}

// startLocalMatch begins a match as it has been set up, straight above the title screen.
func (g *Game) startLocalMatch() {
	d, err := duel.New(g.match(), duel.Setup{})
	if err != nil {
		g.alert(err.Error())
		return
	}
	s := &localMatchScreen{duelView: newDuelView(g, d, g.setup.players()), clock: g.config.Now()}
	if g.setup.againstBot() {
		s.bot = bot.New(d.Data, 2, g.setup.level, uint64(s.clock.UnixNano()))
		s.labels.Side = 1
	}
	s.session, err = rollback.NewSession(d.Game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}, Record: s.record})
	if err != nil {
		g.alert(err.Error())
		return
	}
	header := d.Header(s.labels.Names)
	header.Started = s.clock
	if err := s.startRecording(g.config.Profile, header); err != nil {
		g.alert(fmt.Sprintf("This match cannot be saved as a replay.\n%v", err))
	}
	s.resume()
	g.localMatch = s
	g.show(1, s)
}

func (s *localMatchScreen) startRecording(dir profile.Dir, header replay.Header) (err error) {
	if s.replayFile, err = profile.NewReplayFile(dir, header.Started); err != nil {
		return err
	}
	if s.recording, err = replay.NewWriter(s.replayFile, header); err != nil {
		_, _ = s.replayFile.Close() // the writer's error is the one that matters
	}
	return err
}

func (*localMatchScreen) name() string { return "fight" }

func (s *localMatchScreen) resume() {
	for side := range s.players {
		s.players[side].Resume()
	}
}

func (s *localMatchScreen) record(frame rollback.Frame, inputs []rollback.Input, checksum uint64) {
	if s.recording != nil {
		s.recording.Record(frame, inputs, checksum)
	}
}

func (s *localMatchScreen) read(player rollback.Player) rollback.Input {
	s.bestCombo[player] = max(s.bestCombo[player], s.duel.State.Fighters[1-player].Combo)
	if player == 1 && s.bot != nil {
		return duel.Input(s.bot.Input(&s.duel.State))
	}
	return duel.Input(s.players[player].Read())
}

// unplugged reports whether a device that was playing has just gone.
func (s *localMatchScreen) unplugged(g *Game) bool {
	s.missing = nil
	if at := slices.IndexFunc(s.inUse, func(d *controls.Device) bool { return !d.Plugged }); at >= 0 {
		s.missing = s.inUse[at]
	}
	s.inUse = slices.DeleteFunc(slices.Concat(g.devices(1), g.devices(2)), func(d *controls.Device) bool { return !d.Plugged })
	return s.missing != nil
}

func (s *localMatchScreen) update(g *Game) {
	if s.unplugged(g) || g.command.Has(controls.PauseMatch) {
		s.resume()
		g.cue(sound.CueConfirm)
		g.push(newPause(s))
		return
	}
	for side := range s.players {
		s.players[side].Sample(g.fightDevices(side + 1))
	}
	s.clock = s.clock.Add(g.elapsed)
	s.session.Update(s.clock, s.read)
	s.present(g, s.session.Frame(), g.elapsed)
	if s.session.Done() {
		s.leave(g)
		g.show(1, newResults(s))
	}
}

func (s *localMatchScreen) draw(g *Game, c *paint.Canvas) {
	s.picture.Draw(c, &s.labels)
	g.drawFightControls(c)
	if s.bot != nil {
		g.drawLegendAtStart(c, s.session.Frame())
	}
}

// finish ends the match if it still runs, and completes its replay.
func (s *localMatchScreen) finish(g *Game) error {
	if !s.session.Done() {
		s.session.Disconnect(rollback.Local)
		s.session.Update(s.clock, s.read)
	}
	if s.recording == nil {
		return nil
	}
	writeErr := s.recording.Finish(s.session.Result())
	s.recording = nil
	path, closeErr := s.replayFile.Close()
	if err := errors.Join(writeErr, closeErr); err != nil {
		return fmt.Errorf("the replay is incomplete: %w", err)
	}
	s.saved = path
	g.config.Log("replay: " + s.saved)
	return nil
}

func (s *localMatchScreen) leave(g *Game) {
	if err := s.finish(g); err != nil {
		g.alert(err.Error())
	}
}
