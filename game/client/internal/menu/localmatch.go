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
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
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

	// These are set by the mode that the match is part of. observe, unless nil, sees every frame, and caption is shown
	// before each round. exits are the pause menu's ways out, and after returns the screen for a match that is played out.
	observe func(*fight.State)
	caption string
	exits   func() []item
	after   func() screen
}

// startLocalMatch begins a match as it has been set up, against a bot or as the next of a set.
func (g *Game) startLocalMatch() {
	var s *localMatchScreen
	if g.setup.againstBot() {
		s = g.playLocalMatch(g.match(), g.setup.players(), &g.setup.level)
	} else {
		s = g.playVersus()
	}
	if s != nil {
		s.exits = func() []item { return s.exitItems(g, "Restart", "") }
		s.after = func() screen { return newResults(g, s) }
	}
}

func (g *Game) playVersus() *localMatchScreen {
	meeting := &g.setup.meeting
	rounds, seconds := meeting.rules(g.config.Roster.System())
	data, err := modes.WithRounds(g.match(), rounds, seconds)
	if err != nil {
		g.alert(err.Error())
		return nil
	}
	if meeting.set.Winner() != 0 {
		meeting.startSet()
	}
	s := g.playLocalMatch(data, meeting.players(), nil)
	if s != nil {
		s.picture.SetColours(g.config.Art, meeting.colours)
		s.caption = meeting.score()
	}
	return s
}

// playLocalMatch begins a match straight above the title screen, with a bot on side 2 unless level is nil. It returns
// nil after an alert.
func (g *Game) playLocalMatch(data *roster.Match, names [2]string, level *bot.Level) *localMatchScreen {
	d, err := duel.New(data, duel.Setup{})
	if err != nil {
		g.alert(err.Error())
		return nil
	}
	s := &localMatchScreen{duelView: newDuelView(g, d, names), clock: g.config.Now()}
	if level != nil {
		s.bot = bot.New(d.Data, 2, *level, uint64(s.clock.UnixNano()))
		s.labels.Side = 1
	}
	s.session, err = rollback.NewSession(d.Game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}, Record: s.record})
	if err != nil {
		g.alert(err.Error())
		return nil
	}
	header := d.Header(s.labels.Names)
	header.Started = s.clock
	if err := s.startRecording(g.config.Profile, header); err != nil {
		g.alert(fmt.Sprintf("This match cannot be saved as a replay.\n%v", err))
	}
	s.resume()
	g.localMatch = s
	g.show(1, s)
	return s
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
	if player == 0 && s.observe != nil {
		s.observe(&s.duel.State)
	}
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
		g.show(1, s.after())
	}
}

func (s *localMatchScreen) draw(g *Game, c *paint.Canvas) {
	s.labels.Caption = ""
	if s.duel.State.Phase == fight.Intro {
		s.labels.Caption = s.caption
	}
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
