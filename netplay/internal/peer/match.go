package peer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/wire"
)

// The start is set far enough ahead that its message, if lost once, is at most a little late.
const (
	startLeadRTTs  = 2
	startLeadExtra = 100 * time.Millisecond
	maxStartLead   = 1500 * time.Millisecond
)

// matchPhase is how far the connection's latest match has got:
//
//	matchNone --ExchangeOffers, AdoptMatch--> matchOffered --SetRunning--> matchIdle <--> matchRunning
//
// Leave goes back to matchNone from any.
type matchPhase int

const (
	matchNone    matchPhase = iota // input packets are dropped
	matchOffered                   // they are kept for the session to come
	matchIdle                      // there is a session, before its first frame or after its last
	matchRunning                   // both sides send inputs on every frame
)

type matchState struct {
	phase  matchPhase
	number int // from 1 on each connection
	period time.Duration
}

// hasSession reports whether the match could take back an opponent who rejoins.
func (s matchState) hasSession() bool { return s.phase == matchIdle || s.phase == matchRunning }

// setPhase also tells the path chooser whether to expect a packet on every frame.
func (m *machine) setPhase(phase matchPhase, startAt time.Duration) {
	m.match.phase = phase
	switch {
	case !m.relayed():
	case phase == matchRunning:
		m.paths.SetFlow(paths.Flow{ID: m.match.number, Start: startAt, Interval: m.match.period})
	default:
		m.paths.SetFlow(paths.Flow{})
	}
}

// ExchangeOffers waits until the RTT is measured, numbers our offer, sends it and waits for the
// opponent's. If ctx ends first, it closes the connection.
func (c *Conn) ExchangeOffers(ctx context.Context, ours *wire.Offer) (theirs wire.Offer, err error) {
	var phase matchPhase
	err = c.awaitOrClose(ctx, func(m *machine) bool {
		phase = m.match.phase
		return m.pinger.pongs >= neededPongs
	})
	if err != nil {
		return theirs, err
	}
	if phase != matchNone {
		return theirs, errors.New("netplay: the last match is not Done")
	}
	c.loop.Do(func(m *machine) {
		ours.Match = m.match.number + 1
		m.match = matchState{phase: matchOffered, number: ours.Match, period: ours.Period}
		m.inbox.clearMatch()
		m.link.Post(wire.Message{Offer: ours})
	})
	err = c.awaitOrClose(ctx, func(m *machine) bool {
		theirs = m.inbox.offer
		return theirs.Match == ours.Match
	})
	return theirs, err
}

// AgreeOnStart returns the time of frame 0, and the date for the replay. Player 0 names a moment on the
// other's clock, so that neither starts with a lead.
func (c *Conn) AgreeOnStart(ctx context.Context, date int64) (startAt time.Duration, agreedDate int64, err error) {
	var left error
	err = c.loop.Await(ctx, func(m *machine) bool {
		now := m.link.Now()
		switch start := m.inbox.start; {
		case m.config.Player == 0:
			rtt, _ := m.pinger.latency()
			startAt = now + min(startLeadRTTs*rtt+startLeadExtra, maxStartLead)
			m.link.Post(wire.Message{Start: &wire.Start{Match: m.match.number, At: startAt + m.pinger.clockOffset(), Date: date}})
		case start.Match == m.match.number:
			startAt, date = min(max(start.At, now), now+maxStartLead), start.Date
		case m.inbox.leave.Match >= m.match.number:
			left = fmt.Errorf("%w: the opponent left before the start", neterr.ErrDisconnected)
		default:
			return false
		}
		return true
	})
	return startAt, date, cmp.Or(err, left)
}

// MatchID returns an id for a direct match that is the same on both sides, and unique.
func (c *Conn) MatchID(match int) string {
	var binding [32]byte
	c.loop.Do(func(m *machine) { binding = m.binding })
	id := sha256.Sum256(binary.LittleEndian.AppendUint32(binding[:], uint32(match)))
	return hex.EncodeToString(id[:16])
}

// ExchangeResumes tells the opponent that we are rejoining a match, and waits for their answer.
func (c *Conn) ExchangeResumes(ctx context.Context, ours wire.Resume) (theirs wire.Resume, err error) {
	if _, err := c.AwaitHello(ctx); err != nil {
		return theirs, err
	}
	c.Post(wire.Message{Resume: &ours})
	err = c.loop.Await(ctx, func(m *machine) bool {
		theirs = m.inbox.resume
		return theirs.Match == ours.Match
	})
	return theirs, err
}

// AdoptMatch takes the place of ExchangeOffers for a match that we rejoin.
func (c *Conn) AdoptMatch(match int, period time.Duration) {
	c.loop.Do(func(m *machine) { m.match = matchState{phase: matchOffered, number: match, period: period} })
}

// SetRunning says that the match has a session, and whether that is between its first frame, at
// startAt, and its last.
func (c *Conn) SetRunning(running bool, startAt time.Duration) {
	phase := matchIdle
	if running {
		phase = matchRunning
	}
	c.loop.Do(func(m *machine) { m.setPhase(phase, startAt) })
}

// Poll replaces the contents of received with what has come since. Pass the same one each time.
func (c *Conn) Poll(received *Received) {
	c.loop.Do(func(m *machine) {
		m.inbox.take(m.match.number, received)
		received.Ended = cmp.Or(received.Ended, m.link.Err())
	})
}

// CountDrop counts an input packet that the session would not take. Nil counts nothing.
func (c *Conn) CountDrop(reason error) {
	if reason != nil {
		c.loop.Do(func(m *machine) { m.link.CountDrop(reason) })
	}
}

// SendInputs sends one of the session's packets.
func (c *Conn) SendInputs(match int, packet []byte) {
	c.loop.Do(func(m *machine) {
		m.pinger.sentAt, m.pinger.inputsSentAt = m.link.Now(), m.link.Now()
		m.link.Send(wire.InputsKind(match), packet)
	})
}

// SendSignature sends our encoded signature on our inputs.
func (c *Conn) SendSignature(payload []byte) {
	c.loop.Do(func(m *machine) { m.link.Send(wire.KindSignature, payload) })
}

// Leave ends our part in the match. The last input packet, if any, goes with the message.
func (c *Conn) Leave(match int, lastPacket []byte) {
	c.loop.Do(func(m *machine) {
		m.setPhase(matchNone, 0)
		m.link.Post(wire.Message{Leave: &wire.Leave{Match: match, Last: lastPacket}})
	})
}
