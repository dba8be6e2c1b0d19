package lobby

import (
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
)

// cursor is how far a member has been sent a match's inputs. Nothing is queued for it beyond what it
// can take, so a spectator who stops reading costs the same as one who is not there.
type cursor struct {
	match *referee.Case // a spectator's
	sent  [2]int32
}

// pump sends what the member has not yet had.
func (m *member) pump() {
	if m.side == spectating {
		m.broadcast()
	} else if match := m.playing; match != nil && match.Supplied(m.side) {
		m.pumpSide(match, 1-m.side, match.Tape.Frames(1-m.side))
	}
}

// checkSpectator sends away one who has seen the last match to its end, and cannot simulate the running one.
func (l *Lobby) checkSpectator(m *member) {
	if m.side != spectating || m.room == nil || !m.room.running() || m.feed.match != nil {
		return
	}
	if rules, theirs := m.room.match.Terms.Rules, m.client.Hello.Versions(); !theirs.Has(rules) {
		l.exit(m)
		m.deny(wire.CauseMismatch, fmt.Sprintf("you cannot watch this match: its rules version is %d, and yours is %v; the older side must update", rules, theirs))
	}
}

func (m *member) broadcast() {
	feed := &m.feed
	if r := m.room; feed.match == nil && r != nil && r.running() && !m.stale && m.client.Hello.Versions().Has(r.match.Terms.Rules) {
		*feed = cursor{match: r.match}
		terms := r.match.Terms
		m.client.Send(wire.Message{Begin: &wire.Begin{ID: terms.ID, Date: terms.Date, Opening: r.match.Opening, Frames: terms.Frames, Past: r.match.Tape.Complete()}})
	}
	match := feed.match
	if match == nil {
		return
	}
	// A frame goes out only with both inputs, so a spectator can tell a player nothing new.
	complete := match.Tape.Complete()
	if match.Verdict != nil {
		complete = match.Verdict.End.Frames
	}
	m.pumpSide(match, 0, complete)
	m.pumpSide(match, 1, complete)
	if match.Verdict != nil && min(feed.sent[0], feed.sent[1]) >= complete {
		m.client.Send(wire.Message{End: &match.Verdict.End})
		*feed = cursor{}
	}
}

func (m *member) pumpSide(match *referee.Case, side int, upTo int32) {
	for sent := &m.feed.sent[side]; *sent < upTo && !m.client.Congested() && !m.client.Closing(); {
		var inputs *wire.Inputs
		inputs, *sent = match.Tape.Slice(side, *sent, upTo)
		m.client.Send(wire.Message{Inputs: inputs})
	}
}
