package online

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// silenceBeforeBanner is longer than the gaps that a lossy link leaves, so the banner does not flicker.
	silenceBeforeBanner = 500 * time.Millisecond
	repairBannerTime    = 3 * time.Second
)

// Match is a duel against an opponent. It says what is wrong with it, and reports its desyncs.
type Match struct {
	*netplay.Match
	// Duel has Effects, for the caller to flush.
	Duel  *duel.Duel
	Conn  *netplay.Conn
	Names [2]string
	// Link is the connection as it last was while the match ran.
	Link netplay.Stats
	// DesyncReport is the path of the first desync's report, if there was one.
	DesyncReport string
	// Replay is the path of the replay in the profile, and SaveErr what went wrong with a replay or a
	// report. Both are known once the flow has left Playing.
	Replay  string
	SaveErr error

	config     netplay.MatchConfig
	desyncDir  string
	log        func(line string)
	replayFile *profile.ReplayFile // nil unless the flow made one
	replayCopy bytes.Buffer        // to put beside a desync report
	notice     string
	repairedAt time.Time
	// slowFrames counts the frames that were played while this machine was slow, and while the opponent's was.
	slowFrames struct{ ours, theirs rollback.Frame }
	finished   bool
	// lateVerdict came after the match was Done.
	lateVerdict *netplay.Verdict
}

func (m *Match) play(ctx context.Context, conn *netplay.Conn, available *roster.Roster, choices [2][]byte) (err error) {
	m.Conn = conn
	if m.Duel, err = duel.Agree(conn, available, choices); err != nil {
		return err
	}
	if m.Match, err = m.Duel.Play(ctx, conn, m.matchConfig()); err != nil {
		return offerClassic(err, conn, m.Duel.Data)
	}
	m.started()
	return nil
}

func (m *Match) rejoin(ctx context.Context, relay *netplay.Relay, header replay.Header) (err error) {
	if m.Duel, err = duel.FromHeader(header); err != nil {
		return fmt.Errorf("cannot rejoin your match: %w", err)
	}
	if m.Conn, m.Match, err = relay.Rejoin(ctx, m.Duel.Game, m.matchConfig()); err != nil {
		return err
	}
	m.started()
	m.log(fmt.Sprintf("rejoined at frame %d", m.Frame()))
	return nil
}

func (m *Match) matchConfig() netplay.MatchConfig {
	config := m.config
	config.OnDesync = m.writeReport
	config.Replay = &m.replayCopy
	if m.config.Replay != nil {
		config.Replay = io.MultiWriter(&m.replayCopy, m.config.Replay)
	}
	return config
}

func (m *Match) started() {
	m.Duel.Effects = duel.NewEffects()
	m.Link = m.Conn.Stats()
	data := m.Duel.Data
	m.log(fmt.Sprintf("%s against %s on %s; round trip %v, delay %d", data.Fighters[0].Name, data.Fighters[1].Name,
		data.Stage.Name, m.Link.RoundTrip.Round(time.Millisecond), m.Stats().Delay))
}

// Update brings the match up to now. It calls read once for each new frame.
func (m *Match) Update(read func() fight.Input) {
	before := m.Frame()
	for _, event := range m.Match.Update(func() rollback.Input { return duel.Input(read()) }) {
		switch event.Kind {
		case rollback.Interrupted:
			m.log(fmt.Sprintf("the opponent has gone quiet; waiting up to %v", m.Conn.Stats().Patience.Round(time.Second)))
		case rollback.Resumed:
			m.log("the opponent is back")
		case rollback.Desynced:
			m.repairedAt = time.Now()
		}
	}
	m.countSlowFrames(max(m.Frame()-before, 0))
	if notice := m.Notice(); notice != m.notice {
		m.notice = notice
		if notice != "" {
			m.log(notice)
		}
	}
}

func (m *Match) countSlowFrames(played rollback.Frame) {
	if played > 0 && m.Stats().Slow {
		if m.slowFrames.ours == 0 {
			m.log("this computer cannot keep up, so the match runs slower")
		}
		m.slowFrames.ours += played
	}
	if played > 0 && m.PeerStats().Slow {
		if m.slowFrames.theirs == 0 {
			m.log("the opponent's computer cannot keep up, so the match runs slower")
		}
		m.slowFrames.theirs += played
	}
}

// SlowShares returns the shares of the match's frames for which this machine was slow, and the opponent's.
func (m *Match) SlowShares() (ours, theirs float64) {
	frames := float64(max(m.Frame(), m.slowFrames.ours, m.slowFrames.theirs, 1))
	return float64(m.slowFrames.ours) / frames, float64(m.slowFrames.theirs) / frames
}

// Banner says what is wrong or awaited, and in the end how the match went. Otherwise it is empty.
func (m *Match) Banner() string {
	if m.Done() {
		return m.endBanner()
	}
	notice := m.Notice()
	peer := m.PeerStats()
	link := m.Conn.Stats()
	switch {
	case notice != "":
		return notice
	case link.OpponentAway && peer.Silence > silenceBeforeBanner/2:
		return "Waiting: the opponent's game is paused or hidden"
	case peer.Silence > silenceBeforeBanner:
		return fmt.Sprintf("Waiting for the opponent to come back: %d s left", int(link.Patience.Seconds()))
	case time.Since(m.repairedAt) < repairBannerTime:
		return "Repaired a desync"
	case m.Stats().Slow:
		return "Your computer cannot keep up, so the match runs slower"
	case peer.Slow:
		return "The opponent's computer cannot keep up, so the match runs slower"
	case peer.Imbalanced:
		return "The two games are not keeping pace, so the rollbacks are uneven"
	}
	return ""
}

func (m *Match) endBanner() string {
	err := cmp.Or(m.ResultOpen(), m.EndErr())
	if cut := DescribeCut(m.Duel, m.Result()); err == nil && cut != "" {
		return m.Headline() + ". " + cut
	}
	if err == nil {
		return m.Headline()
	}
	reason := strings.TrimPrefix(err.Error(), netplay.ErrDisconnected.Error()+": ")
	return m.Headline() + ": " + NamePlayers(reason, m.Names)
}

// EndErr is why a match that is Done stopped early. It is nil if the match was played to its end.
func (m *Match) EndErr() error {
	switch verdict, _ := m.Verdict(); {
	case m.Result().Outcome == rollback.OutcomeFinished:
		return nil
	case m.Err() != nil && verdict.Reason != "": // the relay knows more than we saw
		return fmt.Errorf("%w: %s", netplay.ErrDisconnected, verdict.Reason)
	case m.Err() != nil:
		return m.Err()
	case verdict.Reason != "":
		return errors.New(verdict.Reason)
	case m.Result().Outcome == rollback.OutcomeDesync:
		return fmt.Errorf("the two sides' states differed three times; see the reports in %s", m.desyncDir)
	}
	return netplay.ErrDisconnected
}

func (m *Match) desyncPath(suffix string) string {
	return filepath.Join(m.desyncDir, fmt.Sprintf("%s-side%d%s", m.ID(), m.Conn.Player()+1, suffix))
}

// writeReport puts the replay so far beside the report, in case the process never gets to finish.
func (m *Match) writeReport(report netplay.DesyncReport) {
	path := m.desyncPath(fmt.Sprintf("-%d.txt", report.Number))
	replayPath := m.desyncPath(profile.ReplayExtension)
	text := fmt.Sprintf("%v\nThe match's replay is %s, beside this file.\n", report, filepath.Base(replayPath))
	err := os.MkdirAll(m.desyncDir, 0o700)
	if err == nil {
		err = errors.Join(os.WriteFile(path, []byte(text), 0o644), os.WriteFile(replayPath, m.replayCopy.Bytes(), 0o644))
	}
	if err != nil {
		m.log(fmt.Sprintf("cannot write the desync report: %v\n%v", err, report))
		return
	}
	m.log(fmt.Sprintf("desync after frame %d; report: %s", report.Frame, path))
	if m.DesyncReport == "" {
		m.DesyncReport = path
	}
}

// finish leaves the match if it still runs, and completes its files.
func (m *Match) finish() {
	if m.finished {
		return
	}
	m.finished = true
	m.Leave()
	if m.ReplayErr() != nil {
		m.SaveErr = fmt.Errorf("the replay is incomplete: %w", m.ReplayErr())
	}
	if m.DesyncReport != "" {
		m.SaveErr = errors.Join(m.SaveErr, os.WriteFile(m.desyncPath(profile.ReplayExtension), m.replayCopy.Bytes(), 0o644))
	}
	path, err := m.replayFile.Close()
	m.SaveErr = errors.Join(m.SaveErr, err)
	if path != "" {
		m.Replay = path
		m.log("replay: " + path)
	}
}
