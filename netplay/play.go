package netplay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// AutoDelay is the MatchConfig.Delay that is picked from the measured round trip and jitter.
const AutoDelay = -1

const (
	// The start is set far enough ahead that its message, if lost once, is at most a little late.
	startLeadTrips = 2
	startLeadExtra = 100 * time.Millisecond
	maxStartLead   = 1500 * time.Millisecond
	// startTime is how long side 2 waits to be told of a start that the relay has already seen to.
	startTime = 2 * time.Second
	// lastDate is the end of the year 9999, past which a replay's header cannot be written.
	lastDate = 253402300799
)

// Content is one named part of the gameplay data that a match uses, such as "fighter ash".
type Content struct {
	Name string
	Hash [32]byte
}

// MatchConfig sets up a match. See rollback.Config for the first four fields.
type MatchConfig struct {
	// Delay is 0 to 15 frames, or AutoDelay.
	Delay int
	// Window is 0 to 30 frames. 8 suits most links; 0 is lockstep.
	Window int
	// Frames ends the match at the latest; if both sides give one, the lower counts. Unless both
	// give the same, the match is not rated.
	Frames rollback.Frame
	Period time.Duration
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
	m, session, err := c.newMatch(game, config)
	if err != nil {
		return nil, err
	}
	config.Rules = cmp.Or(config.Rules, c.Rules())
	hello := c.opponentHello()
	if hello == nil {
		return nil, errNoOpponent
	}
	ours := wire.Offer{
		Rules:    hello.Features.Rules(config.Rules),
		Contents: toWire(config.Contents), Layout: rollback.Fingerprint(game), State: rollback.Checksum(game.Save(nil)),
		Period: session.Period, Frames: int32(config.Frames),
	}
	theirs, err := c.tradeOffers(ctx, &ours)
	if err != nil {
		return nil, err
	}
	m.number = ours.Match
	if theirs.Frames > 0 && (ours.Frames == 0 || theirs.Frames < ours.Frames) {
		session.Frames = rollback.Frame(theirs.Frames)
	}
	if err = compareContents(ours, theirs); err == nil {
		err = c.compareRules(config.Rules, hello, theirs)
	}
	if err == nil {
		err = compareStates(ours, theirs)
	}
	if err == nil && c.relay != nil {
		err = m.beginAtRelay(ctx, config, session, ours)
	} else if err == nil {
		err = m.beginDirectly(ctx, config, session)
	}
	if err != nil {
		c.leave(wire.Leave{Match: m.number})
		return nil, err
	}
	return m, nil
}

// newMatch checks the config, and returns a match and the config of the session that it has yet to get.
func (c *Conn) newMatch(game rollback.Game, config MatchConfig) (*Match, rollback.Config, error) {
	m := &Match{conn: c, game: game, onDesync: config.OnDesync, result: rollback.Result{Winner: rollback.NoPlayer}}
	session := rollback.Config{
		Seats: []rollback.Peer{opponent, opponent}, Window: config.Window, Frames: config.Frames,
		Period:  cmp.Or(config.Period, rollback.DefaultPeriod),
		Timeout: never, // the connection and watchProgress decide
		Send:    m.sendInputs, Record: m.record,
	}
	session.Seats[c.Player()] = rollback.Local
	if config.Delay != AutoDelay {
		session.Delay = config.Delay
	}
	if game == nil || len(config.Contents) > wire.MaxContents {
		return nil, session, fmt.Errorf("netplay: a match needs a game, and at most %d contents", wire.MaxContents)
	}
	return m, session, session.Check()
}

func toWire(contents []Content) []wire.Content {
	var list []wire.Content
	for _, content := range contents {
		list = append(list, wire.Content{Name: wire.CleanText(content.Name, wire.MaxLabelRunes), Hash: content.Hash[:]})
	}
	return list
}

// tradeOffers numbers our offer, sends it and returns the opponent's.
func (c *Conn) tradeOffers(ctx context.Context, ours *wire.Offer) (theirs wire.Offer, err error) {
	box := &c.mailbox
	busy := false
	if err := c.awaitAnswer(ctx, func() bool { busy = box.playing; return c.pinger.pongs >= neededPongs }); err != nil {
		return theirs, err
	}
	if busy {
		return theirs, errors.New("netplay: the last match is not Done")
	}
	c.mu.Lock()
	box.match++
	box.playing, box.period, box.inputs.count, box.mail = true, ours.Period, 0, mail{}
	ours.Match = box.match
	c.post(wire.Message{Offer: ours})
	c.mu.Unlock()

	err = c.awaitAnswer(ctx, func() bool { theirs = box.offer; return theirs.Match == ours.Match })
	return theirs, err
}

func compareContents(ours, theirs wire.Offer) error {
	var differing []string
	for _, lists := range [][2][]wire.Content{{ours.Contents, theirs.Contents}, {theirs.Contents, ours.Contents}} {
		for _, content := range lists[0] {
			if !content.Among(lists[1]) && !slices.Contains(differing, content.Name) {
				differing = append(differing, content.Name)
			}
		}
	}
	if len(differing) == 0 {
		return nil
	}
	err := &ContentError{Differing: differing}
	for _, content := range theirs.Contents {
		converted := Content{Name: content.Name}
		copy(converted.Hash[:], content.Hash)
		err.Opponent = append(err.Opponent, converted)
	}
	return err
}

// compareRules closes the connection to an opponent who could not see the difference, and would start alone.
func (c *Conn) compareRules(ours int, hello *wire.Hello, offer wire.Offer) error {
	theirs := hello.MatchRules(offer.Rules)
	if ours == theirs {
		return nil
	}
	if !hello.Features.Has(wire.FeatureRules) {
		_ = c.Refuse(fmt.Sprintf("they chose rules version %d, and you play %d; update your game", ours, theirs)) // the refusal is the error that matters
	}
	return fmt.Errorf("%w: the rules version of this match differs (yours is %d, the opponent's %d)", ErrRefused, ours, theirs)
}

func compareStates(ours, theirs wire.Offer) error {
	switch {
	case ours.Period != theirs.Period:
		return fmt.Errorf("%w: the frame length differs (yours is %v, the opponent's %v)", ErrRefused, ours.Period, theirs.Period)
	case ours.Layout != theirs.Layout:
		return fmt.Errorf("%w: the layout of the game's state differs; use the same release", ErrRefused)
	case ours.State != theirs.State:
		return fmt.Errorf("%w: the game's first state differs", ErrRefused)
	}
	return nil
}

// header describes the match for a replay, but for its id and date.
func (m *Match) header(config MatchConfig, period time.Duration) replay.Header {
	c := m.conn
	header := replay.Header{
		Game: c.options.Game, Rules: config.Rules, Players: make([]string, 2),
		Period: period, Layout: rollback.Fingerprint(m.game), Setup: config.Setup, Data: config.Data,
	}
	header.Players[c.Player()], header.Players[1-c.Player()] = c.options.Name, c.Opponent().Name
	return header
}

func (m *Match) beginDirectly(ctx context.Context, config MatchConfig, session rollback.Config) error {
	c, header := m.conn, m.header(config, session.Period)
	date, err := m.agreeOnStart(ctx, c.awaitAnswer)
	if err != nil {
		return err
	}
	var id [sha256.Size]byte
	c.locked(func() { id = sha256.Sum256(binary.LittleEndian.AppendUint32(c.channel.Binding[:], uint32(m.number))) })
	header.MatchID, header.Started = hex.EncodeToString(id[:16]), date
	return m.open(header, config, session)
}

func (m *Match) beginAtRelay(ctx context.Context, config MatchConfig, session rollback.Config, ours wire.Offer) error {
	c, header := m.conn, m.header(config, session.Period)
	d, began, err := c.relay.begin(ctx, c, header, wire.Begin{Match: m.number, State: ours.State, Frames: int32(session.Frames), Limited: ours.Frames > 0 && ours.Frames == int32(session.Frames)})
	if err != nil {
		if ctx.Err() != nil {
			_ = c.Close() // as awaitAnswer would
		}
		return err
	}
	m.retain(d, session.Period)
	m.counsel.follow(began)
	m.counsel.journal = createJournal(c.relay.config.Journal, journalHead{Began: *began, Opening: d.opening, Frames: int32(session.Frames)})

	// The match has begun for the referee, so it does for us whatever the opponent says.
	waiting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if _, err := m.agreeOnStart(waiting, c.await); err != nil {
		m.startAt = c.now()
	}
	header.MatchID, header.Started = began.ID, dateOf(began.Date)
	return m.open(header, config, session)
}

// retain sets the match up to be played through a relay.
func (m *Match) retain(d *docket, period time.Duration) {
	m.counsel = &counsel{uplink: &uplink{relay: m.conn.relay, docket: d}, witness: newWitness(m.game, 1-m.conn.Player()), period: period}
}

// open starts the recording and makes the session.
func (m *Match) open(header replay.Header, config MatchConfig, session rollback.Config) (err error) {
	m.id, m.progressAt = header.MatchID, m.startAt
	if config.Replay != nil {
		m.recording, m.recordErr = replay.NewWriter(config.Replay, header)
	}
	if stats := m.conn.Stats(); config.Delay == AutoDelay {
		session.Delay = session.SuggestDelay(stats.RoundTrip, stats.Jitter)
	}
	game := m.game
	if c := m.counsel; c != nil {
		game, session.Journal, c.witness.recording, m.recording = c.witness, c.add, m.recording, nil
	}
	m.conn.locked(func() { m.conn.mailbox.launched = true })
	session.Start = m.conn.epoch.Add(m.startAt)
	m.session, err = rollback.NewSession(game, session)
	return err
}

func dateOf(seconds int64) time.Time { return time.Unix(min(max(seconds, 0), lastDate), 0).UTC() }

// agreeOnStart has side 1 name a moment on side 2's clock, so that neither starts with a lead.
func (m *Match) agreeOnStart(ctx context.Context, await func(context.Context, func() bool) error) (date time.Time, err error) {
	c, box := m.conn, &m.conn.mailbox
	var start wire.Start
	if c.side == 1 {
		c.mu.Lock()
		roundTrip, _ := c.pinger.latency()
		m.startAt = c.now() + min(startLeadTrips*roundTrip+startLeadExtra, maxStartLead)
		start = wire.Start{Match: m.number, At: m.startAt + c.pinger.clockOffset(), Date: time.Now().Unix()}
		c.post(wire.Message{Start: &start})
		c.mu.Unlock()
	} else {
		if err := await(ctx, func() bool { start = box.start; return start.Match == m.number || box.left.Match >= m.number }); err != nil {
			return date, err
		}
		if start.Match != m.number {
			return date, fmt.Errorf("%w: the opponent left before the start", ErrDisconnected)
		}
		m.startAt = min(max(start.At, c.now()), c.now()+maxStartLead)
	}
	return dateOf(start.Date), nil
}

// leave ends our part in a match.
func (c *Conn) leave(leave wire.Leave) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mailbox.playing, c.mailbox.launched, c.mailbox.running = false, false, false
	c.post(wire.Message{Leave: &leave})
}
