package relayclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// beginTime outlasts the time for which a relay keeps one player's Begin.
const beginTime = 15 * time.Second

// matchPhase is how far a match has got at the relay:
//
//	matchProposed --Began--> matchRunning --a Verdict or a denial, or we give it up--> matchClosed
//	matchProposed --Began with a refusal--> matchRefused
//
// The match of an earlier process starts as matchRunning.
type matchPhase int

const (
	matchProposed matchPhase = iota
	matchRefused
	matchRunning
	matchClosed
)

// MatchStatus is what the relay has said about a match.
type MatchStatus = refclient.Status

// matchState is what has passed between us and the relay about one match. A nil one is no match.
type matchState struct {
	phase   matchPhase
	number  int
	opening []byte
	status  MatchStatus
	// awaitsBegan is set from a Return until its Began. Meanwhile the relay may not have the match.
	awaitsBegan bool

	// For the next Return.
	lacksInputs   bool // this process has not played it yet
	adoptedRuling int
}

func (s *matchState) running() bool { return s != nil && s.phase == matchRunning }

func (s *matchState) returning() bool { return s != nil && s.awaitsBegan }

func (s *matchState) hasID(id string) bool {
	return s != nil && s.status.Began != nil && s.status.Began.ID == id
}

func (s *matchState) close() {
	if s != nil {
		s.phase = matchClosed
	}
}

// postReturn shows our ticket, to get our seat in the running match back.
func (m *machine) postReturn() {
	s := m.membership.match
	s.awaitsBegan = true
	m.link.Post(wire.Message{Return: &wire.Return{
		Request: m.membership.request, Ticket: s.status.Began.Ticket, Opening: s.opening,
		Fresh: s.lacksInputs, Agreed: int32(s.status.Agreed), Ruling: s.adoptedRuling, Receipt: s.status.Receipt,
	}})
}

func (m *machine) handleMatch(message wire.Message) {
	switch s := m.membership.match; {
	case message.Began != nil:
		m.handleBegan(message.Began)
	case s.running():
		s.status.Take(message)
		if s.status.Verdict != nil {
			s.close()
		}
	case message.Verdict != nil && s.hasID(message.Verdict.ID): // of a match that we have left
		s.status.Verdict = message.Verdict
	}
}

func (m *machine) handleBegan(began *wire.Began) {
	s, refused := m.membership.match, began.Refusal != ""
	switch {
	case s == nil || s.phase == matchClosed || s.number != began.Match:
		if !refused {
			m.link.Post(wire.Message{End: &wire.End{Outcome: rollback.OutcomeDisconnected}}) // we have given up on it
		}
	case refused && s.running():
		m.link.Fail(fmt.Errorf("%w: the relay refused a match that had begun: %s", neterr.ErrDisconnected, began.Refusal))
	case refused:
		s.phase, s.status.Began = matchRefused, began
	default:
		s.phase, s.awaitsBegan = matchRunning, false
		s.status.Begin(began)
	}
}

func (s *matchState) receiveLive(payload []byte) error {
	if !s.running() {
		return transport.ErrStale
	}
	inputs, err := wire.ParseLive(payload, s.status.Began.ID)
	if err == nil {
		s.status.Take(wire.Message{Inputs: inputs})
	}
	return err
}

// Match is a player's handle on one match at the relay.
type Match struct {
	loop  *transport.Loop[*machine]
	state *matchState // only touched within the loop
}

// Begin tells the relay what we are about to play, and waits until the opponent has told it the same.
// Were play to start first, a player could later disown a match that they were losing.
func (c *Client) Begin(ctx context.Context, pairing *Pairing, begin wire.Begin, rules int) (*Match, *wire.Began, error) {
	s := &matchState{number: begin.Match, opening: begin.Opening}
	waiting, cancel := context.WithTimeout(ctx, beginTime)
	defer cancel()
	_ = c.loop.Await(waiting, (*machine).welcomed) // for a new connection's features; the next wait reports any failure
	c.loop.Do(func(m *machine) {
		m.membership.match.close()
		m.membership.match = s
		if m.welcomed() {
			begin.Rules = m.welcome.Features.Rules(rules)
		}
		m.link.Post(wire.Message{Begin: &begin})
	})

	err := c.awaitMember(waiting, func(m *machine) bool { return s.status.Began != nil || m.seatedPairing() != pairing })
	var began *wire.Began
	c.loop.Do(func(m *machine) {
		began = s.status.Began
		if (began == nil || began.Refusal != "") && m.membership.match == s {
			m.membership.match = nil
		}
	})
	switch {
	case began == nil && err == nil:
		return nil, nil, neterr.ErrOpponentLeft
	case began == nil:
		return nil, nil, explainTimeout(ctx, err, neterr.ErrOpponentSilent)
	case began.Refusal != "":
		return nil, nil, fmt.Errorf("%w: %s", neterr.ErrRefused, began.Refusal)
	}
	return &Match{c.loop, s}, began, nil
}

// Reclaim asks for our seat in a match that an earlier process dropped out of, having made that many
// inputs. With no answer it fails the connection, since a player who was told that there is no such
// match would go on to forfeit it. If the match has ended, the status of the result has any verdict.
func (c *Client) Reclaim(ctx context.Context, began *wire.Began, opening []byte, inputs int) (*Match, error) {
	s := &matchState{phase: matchRunning, number: began.Match, opening: opening, status: MatchStatus{Began: began}, lacksInputs: true}
	waiting, cancel := context.WithTimeout(ctx, wire.RejoinTime)
	defer cancel()
	switch err := c.request(waiting, membership{match: s, mustDial: true}); {
	case err == nil:
		c.loop.Do(func(m *machine) { m.membership.unfinished = int(s.status.Began.Uploaded) <= inputs })
	case !errors.Is(err, neterr.ErrNoRoom):
		err = explainTimeout(ctx, err, fmt.Errorf("%w from the relay that has your unfinished match; try again", neterr.ErrNoAnswer))
		c.loop.Fail(err) // so that Close says no goodbye, which would give the match up
		return nil, err
	}
	return &Match{c.loop, s}, nil
}

// HasUnfinished reports whether the match of Reclaim is waiting for us.
func (c *Client) HasUnfinished() (waiting bool) {
	c.loop.Do(func(m *machine) { waiting = m.membership.unfinished && m.membership.match.running() })
	return waiting
}

// TakeUnfinished returns the match of Reclaim, once, or nil. The pairing is nil if there is no opponent.
func (c *Client) TakeUnfinished() (match *Match, pairing *Pairing) {
	c.loop.Do(func(m *machine) {
		if m.membership.unfinished && m.membership.match != nil {
			match, pairing = &Match{c.loop, m.membership.match}, m.pairing
		}
		m.membership.unfinished = false
	})
	return match, pairing
}

// Status returns what the relay has said so far.
func (h *Match) Status() (status MatchStatus) {
	h.loop.Do(func(m *machine) {
		status = h.state.status
		status.Closed, status.Reconnecting, status.Err = h.state.phase == matchClosed, m.phase != connected, m.link.Err()
		status.TakesEvidence = m.welcomed() && m.welcome.Features.Has(wire.FeatureEvidence)
	})
	return status
}

// Post sends a message about the match, and reports whether the relay could take one. It cannot
// while we are returning, or if it has taken the match up anew since that Began.
func (h *Match) Post(since *wire.Began, message wire.Message) (posted bool) {
	h.loop.Do(func(m *machine) {
		posted = m.membership.match == h.state && !h.state.awaitsBegan && h.state.status.Began == since
		if posted {
			m.link.Post(message)
		}
	})
	return posted
}

// SendLive sends the payload of a Live packet.
func (h *Match) SendLive(payload []byte) {
	h.loop.Do(func(m *machine) {
		if m.link.Err() == nil {
			m.link.Send(wire.KindLive, payload)
		}
	})
}

// SetAdopted records the last ruling that we adopted, for any relay that takes the match up later.
func (h *Match) SetAdopted(ruling int) { h.loop.Do(func(*machine) { h.state.adoptedRuling = ruling }) }

// SetResumed records that we have the opponent's past inputs again.
func (h *Match) SetResumed() { h.loop.Do(func(*machine) { h.state.lacksInputs = false }) }

// AwaitInputs waits until the relay has sent that many of the opponent's inputs, or a ruling.
func (h *Match) AwaitInputs(ctx context.Context, count int) error {
	return h.loop.Await(ctx, func(*machine) bool {
		return len(h.state.status.OpponentInputs) >= count || h.state.status.Ruling != nil
	})
}

// AwaitClosed waits until the match, the connection or ctx has ended.
func (h *Match) AwaitClosed(ctx context.Context) {
	_ = h.loop.Await(ctx, func(*machine) bool { return h.state.phase == matchClosed }) // any of the three will do
}

// Close stops listening for the match, and asking for it on new connections.
func (h *Match) Close() { h.loop.Do(func(*machine) { h.state.close() }) }
