package netplay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// AutoDelay is the MatchConfig.Delay that is picked from the measured round trip and jitter.
const AutoDelay = -1

const (
	// The start is set far enough ahead for its message to be lost once and still arrive in time.
	startLeadTrips = 3
	startLeadExtra = 100 * time.Millisecond
	maxStartLead   = 1500 * time.Millisecond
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
	// Frames ends the match at the latest; if both sides give one, the lower counts.
	Frames rollback.Frame
	Period time.Duration
	// Contents, at most 64, are compared with the opponent's, and a refusal names those that differ.
	Contents []Content
	// Replay, if set, is where the match is recorded, with Setup and Data in its header.
	Replay      io.Writer
	Setup, Data []byte
	// OnDesync, if set, is called from Update once for each desync.
	OnDesync func(DesyncReport)
}

// Play waits until the opponent calls it too, checks that both will simulate the same thing, and
// agrees on a moment, a fraction of a second ahead, at which both start. The game must be in its
// first state. After an ErrRefused the connection may still be used.
func (c *Conn) Play(ctx context.Context, game rollback.Game, config MatchConfig) (*Match, error) {
	config.Period = cmp.Or(config.Period, rollback.DefaultPeriod)
	ours, err := newOffer(game, config)
	if err != nil {
		return nil, err
	}
	theirs, err := c.tradeOffers(ctx, &ours)
	if err != nil {
		return nil, err
	}
	m := &Match{conn: c, number: ours.Match, game: game, onDesync: config.OnDesync}
	if theirs.Frames > 0 && (config.Frames == 0 || rollback.Frame(theirs.Frames) < config.Frames) {
		config.Frames = rollback.Frame(theirs.Frames)
	}
	if err = compareOffers(ours, theirs); err == nil {
		err = m.prepare(ctx, config)
	}
	if err != nil {
		c.leave(m.number)
		return nil, err
	}
	return m, nil
}

func newOffer(game rollback.Game, config MatchConfig) (wire.Offer, error) {
	if game == nil || len(config.Contents) > wire.MaxContents {
		return wire.Offer{}, fmt.Errorf("netplay: Play needs a game, and at most %d contents", wire.MaxContents)
	}
	offer := wire.Offer{
		Layout: rollback.Fingerprint(game), State: rollback.Checksum(game.Save(nil)),
		Period: config.Period, Frames: int32(config.Frames),
	}
	for _, content := range config.Contents {
		offer.Contents = append(offer.Contents, wire.Content{Name: wire.CleanText(content.Name, wire.MaxLabelRunes), Hash: content.Hash[:]})
	}
	return offer, nil
}

// tradeOffers numbers our offer, sends it and returns the opponent's.
func (c *Conn) tradeOffers(ctx context.Context, ours *wire.Offer) (theirs wire.Offer, err error) {
	box := &c.mailbox
	busy := false
	if err := c.await(ctx, func() bool { busy = box.playing; return c.pinger.pongs >= neededPongs }); err != nil {
		return theirs, err
	}
	if busy {
		return theirs, errors.New("netplay: the last match is not Done")
	}
	c.mu.Lock()
	box.match++
	box.playing, box.inputs.count, box.evidence = true, 0, nil
	ours.Match = box.match
	c.post(wire.Message{Offer: ours})
	c.mu.Unlock()

	// An opponent that withdrew this offer may have made its next already. Its Leave then ends this try.
	if err = c.await(ctx, func() bool { theirs = box.offer; return theirs.Match >= ours.Match }); err != nil {
		c.leave(ours.Match)
	}
	return theirs, err
}

func compareOffers(ours, theirs wire.Offer) error {
	var differing []string
	for _, lists := range [][2][]wire.Content{{ours.Contents, theirs.Contents}, {theirs.Contents, ours.Contents}} {
		for _, content := range lists[0] {
			same := func(other wire.Content) bool {
				return other.Name == content.Name && bytes.Equal(other.Hash, content.Hash)
			}
			if !slices.ContainsFunc(lists[1], same) && !slices.Contains(differing, content.Name) {
				differing = append(differing, content.Name)
			}
		}
	}
	switch {
	case len(differing) > 0:
		return fmt.Errorf("%w: you and the opponent have different data for %s; use the same files", ErrRefused, strings.Join(differing, ", "))
	case ours.Period != theirs.Period:
		return fmt.Errorf("%w: the frame length differs (yours is %v, the opponent's %v)", ErrRefused, ours.Period, theirs.Period)
	case ours.Layout != theirs.Layout:
		return fmt.Errorf("%w: the layout of the game's state differs; use the same release", ErrRefused)
	case ours.State != theirs.State:
		return fmt.Errorf("%w: the game's first state differs", ErrRefused)
	}
	return nil
}

// prepare fixes the start, makes the session, and opens the recording.
func (m *Match) prepare(ctx context.Context, config MatchConfig) error {
	c := m.conn
	seats := []rollback.Peer{opponent, opponent}
	seats[c.Player()] = rollback.Local
	session := rollback.Config{
		Seats: seats, Delay: config.Delay, Window: config.Window, Frames: config.Frames, Period: config.Period,
		Timeout: never, // the connection and watchProgress decide
		Send:    m.sendInputs, Record: m.record,
	}
	if stats := c.Stats(); config.Delay == AutoDelay {
		session.Delay = session.SuggestDelay(stats.RoundTrip, stats.Jitter)
	}
	date, err := m.agreeOnStart(ctx)
	if err != nil {
		return err
	}
	session.Start = c.epoch.Add(m.startAt)
	if m.session, err = rollback.NewSession(m.game, session); err != nil {
		return err
	}
	id := sha256.Sum256(binary.LittleEndian.AppendUint32(c.channel.Binding[:], uint32(m.number)))
	m.id = hex.EncodeToString(id[:16])
	if config.Replay == nil {
		return nil
	}

	names := make([]string, 2)
	names[c.Player()], names[1-c.Player()] = c.options.Name, c.Opponent().Name
	m.recording, m.recordErr = replay.NewWriter(config.Replay, replay.Header{
		Game: c.options.Game, Rules: c.options.Rules, Players: names, MatchID: m.id, Started: date,
		Period: config.Period, Layout: rollback.Fingerprint(m.game), Setup: config.Setup, Data: config.Data,
	})
	return nil
}

// agreeOnStart has side 1 name a moment on side 2's clock, so that neither starts with a lead.
func (m *Match) agreeOnStart(ctx context.Context) (date time.Time, err error) {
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
		if err := c.await(ctx, func() bool { start = box.start; return start.Match == m.number || box.left >= m.number }); err != nil {
			return date, err
		}
		if start.Match != m.number {
			return date, fmt.Errorf("%w: the opponent left before the start", ErrDisconnected)
		}
		m.startAt = min(max(start.At, c.now()), c.now()+maxStartLead)
	}
	m.progressAt = m.startAt
	return time.Unix(min(max(start.Date, 0), lastDate), 0).UTC(), nil
}

// leave ends our part in a match.
func (c *Conn) leave(match int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mailbox.playing, c.mailbox.running = false, false
	c.post(wire.Message{Leave: &wire.Leave{Match: match}})
}
