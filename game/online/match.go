// Package online is what the menus and the commands share of playing over a network: reaching a
// relay, waiting for an opponent, and a match that says what is wrong with it and reports its desyncs.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package online

import (
	"bytes"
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
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

const (
	// silenceShown is longer than the gaps that a lossy link leaves, so the banner does not flicker.
	silenceShown = 500 * time.Millisecond
	repairShown  = 3 * time.Second
)

// Config sets up a match. What describes the game, and OnDesync, are filled in.
type Config struct {
	netplay.MatchConfig
	// Desyncs is the folder for reports.
	Desyncs string
	// Log must be set. It is told of the start, of interruptions and of desyncs.
	Log func(line string)
}

// Match is a duel against an opponent. Its methods belong to one goroutine at a time.
type Match struct {
	*netplay.Match
	// Duel has Effects, for the caller to flush.
	Duel *duel.Duel
	Conn *netplay.Conn

	config     Config
	replay     bytes.Buffer // to put beside a desync report
	report     string
	notice     string
	repairedAt time.Time
}

// Play starts the match that a Venue's Await gave the connection and the choices for.
func Play(ctx context.Context, conn *netplay.Conn, available *roster.Roster, choices [2][]byte, config Config) (m *Match, err error) {
	m = &Match{Conn: conn, config: config}
	if m.Duel, err = duel.Agree(conn, available, choices); err != nil {
		return nil, err
	}
	if m.Match, err = m.Duel.Play(ctx, conn, m.matchConfig()); err != nil {
		return nil, offerClassic(err, conn, m.Duel.Data)
	}
	m.started()
	return m, nil
}

// Rejoin continues the relay's Unfinished match.
func Rejoin(ctx context.Context, relay *netplay.Relay, config Config) (m *Match, err error) {
	header, ok := relay.Unfinished()
	if !ok {
		return nil, errors.New("you have no match to rejoin at this relay; it has ended")
	}
	m = &Match{config: config}
	if m.Duel, err = duel.FromHeader(header); err != nil {
		return nil, fmt.Errorf("cannot rejoin your match: %w", err)
	}
	if m.Conn, m.Match, err = relay.Rejoin(ctx, m.Duel.Game, m.matchConfig()); err != nil {
		return nil, err
	}
	m.started()
	config.Log(fmt.Sprintf("rejoined at frame %d", m.Frame()))
	return m, nil
}

func (m *Match) matchConfig() netplay.MatchConfig {
	config := m.config.MatchConfig
	config.OnDesync, config.Replay = m.writeReport, &m.replay
	if m.config.Replay != nil {
		config.Replay = io.MultiWriter(&m.replay, m.config.Replay)
	}
	return config
}

func (m *Match) started() {
	m.Duel.Effects = duel.NewEffects()
	data := m.Duel.Data
	m.config.Log(fmt.Sprintf("%s against %s on %s; round trip %v, delay %d", data.Fighters[0].Name, data.Fighters[1].Name,
		data.Stage.Name, m.Conn.Stats().RoundTrip.Round(time.Millisecond), m.Stats().Delay))
}

// Update brings the match up to now. It calls read once for each new frame.
func (m *Match) Update(read func() fight.Input) {
	for _, event := range m.Match.Update(func() rollback.Input { return duel.Input(read()) }) {
		switch event.Kind {
		case rollback.Interrupted:
			m.config.Log(fmt.Sprintf("the opponent has gone quiet; waiting up to %v", m.Conn.Stats().Patience.Round(time.Second)))
		case rollback.Resumed:
			m.config.Log("the opponent is back")
		case rollback.Desynced:
			m.repairedAt = time.Now()
		}
	}
	if notice := m.Notice(); notice != m.notice {
		if m.notice = notice; notice != "" {
			m.config.Log(notice)
		}
	}
}

// Banner says what is wrong or awaited, and in the end how the match went. Otherwise it is empty.
func (m *Match) Banner() string {
	if m.Done() {
		return m.ending()
	}
	switch notice, peer, link := m.Notice(), m.PeerStats(), m.Conn.Stats(); {
	case notice != "":
		return notice
	case link.OpponentAway && peer.Silence > silenceShown/2:
		return "Waiting: the opponent's game is paused or hidden"
	case peer.Silence > silenceShown:
		return fmt.Sprintf("Waiting for the opponent to come back: %d s left", int(link.Patience.Seconds()))
	case time.Since(m.repairedAt) < repairShown:
		return "Repaired a desync"
	case peer.Imbalanced:
		return "The two games are not keeping pace, so the rollbacks are uneven"
	}
	return ""
}

func (m *Match) ending() string {
	headline := "No winner"
	if winner := m.Result().Winner; winner == m.Conn.Player() {
		headline = "You win"
	} else if winner != rollback.NoPlayer {
		headline = "You lose"
	}
	if err := m.Trouble(); err != nil {
		return headline + ": " + strings.TrimPrefix(err.Error(), netplay.ErrDisconnected.Error()+": ")
	}
	return headline
}

// Trouble is why a match that is Done was not played to its end, if it was not.
func (m *Match) Trouble() error {
	switch verdict, _ := m.Verdict(); {
	case m.Result().Outcome == rollback.OutcomeFinished:
		return nil
	case m.Err() != nil:
		return m.Err()
	case verdict.Reason != "":
		return errors.New(verdict.Reason)
	case m.Result().Outcome == rollback.OutcomeDesync:
		return fmt.Errorf("the two sides' states differed three times; see the reports in %s", m.config.Desyncs)
	}
	return netplay.ErrDisconnected
}

func (m *Match) desyncPath(suffix string) string {
	return filepath.Join(m.config.Desyncs, fmt.Sprintf("%s-side%d%s", m.ID(), m.Conn.Player()+1, suffix))
}

// writeReport puts the replay so far beside the report, in case the process never gets to Finish.
func (m *Match) writeReport(report netplay.DesyncReport) {
	path, replayPath := m.desyncPath(fmt.Sprintf("-%d.txt", report.Number)), m.desyncPath(".bsr")
	text := fmt.Sprintf("%v\nThe match's replay is %s, beside this file.\n", report, filepath.Base(replayPath))
	err := os.MkdirAll(m.config.Desyncs, 0o700)
	if err == nil {
		err = errors.Join(os.WriteFile(path, []byte(text), 0o644), os.WriteFile(replayPath, m.replay.Bytes(), 0o644))
	}
	if err != nil {
		m.config.Log(fmt.Sprintf("cannot write the desync report: %v\n%v", err, report))
		return
	}
	m.config.Log(fmt.Sprintf("desync after frame %d; report: %s", report.Frame, path))
	if m.report == "" {
		m.report = path
	}
}

// Report is the path of the first desync's report, if there was one.
func (m *Match) Report() string { return m.report }

// Finish leaves the match if it still runs. The error says what could not be saved.
func (m *Match) Finish() (err error) {
	m.Leave()
	if m.ReplayErr() != nil {
		err = fmt.Errorf("the replay is incomplete: %w", m.ReplayErr())
	}
	if m.report != "" {
		err = errors.Join(err, os.WriteFile(m.desyncPath(".bsr"), m.replay.Bytes(), 0o644))
	}
	return err
}
