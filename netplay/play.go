package netplay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backstep/backstep/netplay/internal/desync"
	"github.com/backstep/backstep/netplay/internal/journal"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// AutoDelay is the MatchConfig.Delay that is picked from the measured round trip and jitter.
const AutoDelay = -1

const (
	// startTime is how long player 1 waits to be told of a start that the relay has already seen to.
	startTime = 2 * time.Second
	// minRelayPeriod is the shortest frame whose inputs a relay takes.
	minRelayPeriod = time.Second / 250
)

// MatchConfig sets up a match. See rollback.Config for the fields of the same name.
type MatchConfig struct {
	// Delay is 0 to 15 frames, or AutoDelay.
	Delay int
	// Window is 0 to 30 frames. 8 suits most links; 0 is lockstep.
	Window int
	// Frames ends the match at the latest; if both sides give one, the lower counts. Unless both
	// give the same, the match is not rated.
	Frames rollback.Frame
	// Period is at least 4 ms through a relay.
	Period time.Duration
	// Runahead and Predict affect this machine alone. Predict is told the player as Tick.Inputs numbers them.
	Runahead int
	Predict  func(player rollback.Player, last rollback.Input, age int) rollback.Input
	// PlayAlone goes on with a direct match when the opponent has gone. Through a relay it has no effect: the
	// match ends there for spectators and the referee, and so here too.
	PlayAlone bool
	// Rules is the version of the rules that this match is played under, which both sides must give
	// alike. 0 stands for [Conn.Rules].
	Rules int
	// Contents, at most 64, are compared with the opponent's, and a [ContentError] names those that differ.
	Contents []Content
	// Replay, if set, is where the match is recorded, with Setup and Data in its header. A relay gets
	// those too, for spectators, and takes up to 256 KiB of them compressed.
	Replay      io.Writer
	Setup, Data []byte
	// OnDesync, if set, is called from Update once for each desync.
	OnDesync func(DesyncReport)
}

// Play waits until the opponent calls it too, checks that both will simulate the same thing, and
// agrees on a moment, a fraction of a second ahead, at which both start. The game must be in its
// first state. After an ErrRefused the connection may still be used; if ctx ends first, it is closed.
func (c *Conn) Play(ctx context.Context, game rollback.Game, config MatchConfig) (*Match, error) {
	s, err := c.newSetup(game, config)
	if err != nil {
		return nil, err
	}
	rules := cmp.Or(config.Rules, c.Rules())
	hello, _ := c.peer.Opponent()
	if hello == nil {
		return nil, neterr.ErrOpponentSilent
	}
	ours := wire.Offer{
		Rules:    hello.Features.Rules(rules),
		Contents: toWire(config.Contents), Layout: offeredLayout(game), State: rollback.SnapshotChecksum(game, game.Save(nil)),
		Period: s.session.Period, Frames: int32(config.Frames),
	}
	theirs, err := c.peer.ExchangeOffers(ctx, &ours)
	if err != nil {
		return nil, err
	}
	s.match.number = ours.Match
	if theirs.Frames > 0 && (ours.Frames == 0 || theirs.Frames < ours.Frames) {
		s.session.Frames = rollback.Frame(theirs.Frames)
	}
	err = c.compareOffers(ours, theirs, rules, hello)
	if err == nil && c.relay != nil {
		err = s.beginAtRelay(ctx, s.header(rules), ours)
	} else if err == nil {
		err = s.beginDirectly(ctx, s.header(rules))
	}
	if err != nil {
		c.peer.Leave(ours.Match, nil)
		return nil, err
	}
	return s.match, nil
}

// setup is a match on its way from Play or Rejoin to having a session.
type setup struct {
	conn    *Conn
	match   *Match
	game    rollback.Game
	config  MatchConfig
	session rollback.Config
}

// newSetup checks the config.
func (c *Conn) newSetup(game rollback.Game, config MatchConfig) (*setup, error) {
	if game == nil || len(config.Contents) > wire.MaxContents {
		return nil, fmt.Errorf("netplay: a match needs a game, and at most %d contents", wire.MaxContents)
	}
	m := &Match{conn: c, period: cmp.Or(config.Period, rollback.DefaultPeriod), onDesync: config.OnDesync, result: rollback.Result{Winner: rollback.NoPlayer}}
	if c.relay != nil && m.period < minRelayPeriod {
		return nil, fmt.Errorf("netplay: MatchConfig.Period is %v, but a relay takes at most %d frames a second; use %v or more, or play directly",
			m.period, time.Second/minRelayPeriod, minRelayPeriod)
	}
	session := rollback.Config{
		Seats: []rollback.Peer{opponent, opponent}, Window: config.Window, Frames: config.Frames, Period: m.period,
		Runahead: config.Runahead, Predict: config.Predict, PlayAlone: config.PlayAlone && c.relay == nil,
		Timeout: transport.Never, // the connection and checkProgress decide
		Send:    m.sendInputs, Record: m.record,
	}
	session.Seats[c.player] = rollback.Local
	if config.Delay != AutoDelay {
		session.Delay = config.Delay
	}
	return &setup{conn: c, match: m, game: game, config: config, session: session}, session.Check()
}

// header describes the match for a replay, but for its id and date.
func (s *setup) header(rules int) replay.Header {
	c := s.conn
	header := replay.Header{
		Game: c.local.options.Game, Rules: rules, Players: make([]string, 2),
		Period: s.session.Period, Layout: rollback.Fingerprint(s.game), Setup: s.config.Setup, Data: s.config.Data,
	}
	header.Players[c.player], header.Players[1-c.player] = c.local.options.Name, c.Opponent().Name
	return header
}

func (s *setup) beginDirectly(ctx context.Context, header replay.Header) error {
	startAt, date, err := s.conn.peer.AgreeOnStart(ctx, time.Now().Unix())
	if err != nil {
		return s.abort(ctx, err)
	}
	header.MatchID, header.Started = s.conn.peer.MatchID(s.match.number), wire.Date(date)
	return s.open(header, startAt)
}

func (s *setup) beginAtRelay(ctx context.Context, header replay.Header, ours wire.Offer) error {
	c, m := s.conn, s.match
	opening, err := encodeOpening(header)
	if err != nil {
		return s.abort(ctx, err)
	}
	frames := int32(s.session.Frames)
	begin := wire.Begin{Match: m.number, State: ours.State, Opening: opening, Frames: frames, Limited: ours.Frames > 0 && ours.Frames == frames}
	atRelay, began, err := c.relay.client.Begin(ctx, c.pairing, begin, header.Rules)
	if err != nil {
		return s.abort(ctx, err)
	}
	m.referee = refclient.New(s.refereeConfig(atRelay, began))
	header.MatchID, header.Started = began.ID, wire.Date(began.Date)
	s.startJournal(atRelay, header, journal.Head{Began: *began, Opening: opening, Frames: frames}, nil)

	// The match has begun for the referee, so it does for us whatever the opponent says.
	waiting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	startAt, _, err := c.peer.AgreeOnStart(waiting, time.Now().Unix())
	if err != nil {
		startAt = c.clock.Now()
	}
	return s.open(header, startAt)
}

// abort closes the connection if the caller has given up, since the opponent may start without us.
func (s *setup) abort(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		_ = s.conn.Close() // the first error is the one that matters
	}
	return err
}

func (s *setup) refereeConfig(atRelay *relayclient.Match, began *wire.Began) refclient.Config {
	return refclient.Config{
		Relay: atRelay, Began: began, Game: s.game, Player: s.conn.player, Period: s.session.Period,
		Identity: s.conn.local.transport.Identity, SendSignature: s.conn.peer.SendSignature,
	}
}

// open starts the recording and makes the session, whose first frame is due at startAt.
func (s *setup) open(header replay.Header, startAt time.Duration) (err error) {
	c, m := s.conn, s.match
	m.id, m.startAt, m.progressAt = header.MatchID, startAt, startAt
	if s.config.Replay != nil {
		m.recording, m.recordErr = replay.NewWriter(s.config.Replay, header)
	}
	if s.config.Delay == AutoDelay {
		stats := c.peer.Stats()
		s.session.Delay = s.session.SuggestDelay(stats.RTT, stats.Jitter)
	}
	pastDesyncs := 0
	if s.session.Resume != nil {
		pastDesyncs = s.session.Resume.Desyncs
	}
	m.desyncs = desync.NewTracker(s.game, m.number, pastDesyncs, c.peer.Post, func() bool {
		hello, _ := c.peer.Opponent()
		return hello != nil && hello.Features.Has(wire.FeatureSnapshots)
	})
	game := s.game
	if m.referee != nil {
		game = m.referee.Game(m.recording)
		s.session.Journal = m.keepInput
	}
	c.peer.SetRunning(false, startAt)
	s.session.Start = c.clock.Time(startAt)
	m.session, err = rollback.NewSession(game, s.session)
	if err == nil && m.referee != nil {
		m.referee.Start(m.session, startAt)
	}
	return err
}

// encodeOpening returns a replay with no frames, which is how a relay is told what is played.
func encodeOpening(header replay.Header) ([]byte, error) {
	var opening bytes.Buffer
	if _, err := replay.NewWriter(&opening, header); err != nil {
		return nil, err
	}
	if opening.Len() > wire.MaxOpeningBytes {
		return nil, fmt.Errorf("netplay: the gameplay data is %d bytes compressed, and a relay takes %d", opening.Len(), wire.MaxOpeningBytes)
	}
	return opening.Bytes(), nil
}

// decodeOpening reads an opening, and adds the id and the date that the relay chose.
func decodeOpening(opening []byte, matchID string, date int64) (replay.Header, error) {
	file, err := replay.Read(bytes.NewReader(opening))
	if err != nil {
		return replay.Header{}, err
	}
	if len(file.Players) != 2 || file.Group {
		return replay.Header{}, errors.New("it does not have two players")
	}
	file.MatchID, file.Started = matchID, wire.Date(date)
	return file.Header, nil
}
