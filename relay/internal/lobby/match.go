package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/tape"
	"github.com/backstep/backstep/rollback"
)

// cursor is how far a member has been sent a tape. Nothing is queued for it beyond what it can take,
// so a spectator who stops reading costs the same as one who is not there.
type cursor struct {
	tape *tape.Tape
	sent [2]int32
	// wanted is how many of the opponent's inputs a player who rejoins has asked for.
	wanted int32
}

// record takes a seated player's word about its own side of the match.
func (l *Lobby) record(now time.Time, m *member, message wire.Message) {
	r := m.room
	if message.Begin != nil {
		if r.starting {
			l.closeMatch(r)
			r.tape, r.starting, r.started = &tape.Tape{Begin: *message.Begin, Since: now}, false, true
			l.config.Log.Info("match began", "match", message.Begin.ID, "game", r.hello.Game)
		}
		m.recording = r.tape
		return
	}
	if !r.running() || m.recording != r.tape {
		return
	}
	switch {
	case message.Inputs != nil:
		if err := r.tape.Append(now, m.side, message.Inputs); err != nil {
			m.client.Close(wire.CauseProtocol, err.Error())
		}
	case message.Sum != nil:
		r.tape.Sum(m.side, message.Sum)
	case message.End != nil:
		r.tape.Claim(m.side, message.End)
		if r.claimedAt.IsZero() {
			r.claimedAt = now
		}
		if other := r.seats[1-m.side]; r.tape.Claimed(1-m.side) || other == nil || other.recording != r.tape {
			l.closeMatch(r)
		}
	}
}

func (l *Lobby) closeMatch(r *room) {
	if !r.running() {
		return
	}
	r.tape.Close()
	end := r.tape.End
	if r.claimedAt = (time.Time{}); end.Outcome == rollback.OutcomeFinished && end.Winner > 0 && r.started {
		r.wins[end.Winner-1]++
	}
	l.config.Log.Info("match ended", "match", r.tape.Begin.ID, "outcome", end.Outcome.String(), "winner", end.Winner, "frames", end.Frames)
	l.config.Closed(r.tape)
	r.changed()
}

// fetch serves a player who rejoins.
func (l *Lobby) fetch(m *member, fetch *wire.Fetch) {
	m.request = fetch.Request
	if m.room == nil || m.side == spectating || !m.room.rejoinable() {
		m.deny(wire.CauseNoRoom, "the match is over")
		return
	}
	m.recording, m.feed.tape, m.feed.wanted = m.room.tape, m.room.tape, fetch.Inputs
	m.report()
	m.pump()
}

// pump sends what the member has not yet had of its tape.
func (m *member) pump() {
	feed := &m.feed
	if m.side != spectating {
		if feed.tape != nil && feed.tape.End == nil && !feed.tape.Claimed(1-m.side) {
			m.pumpSide(1-m.side, feed.wanted)
		} else if feed.tape != nil {
			m.client.Send(wire.Message{End: &wire.End{Outcome: rollback.OutcomeDisconnected}}) // in case it is still rejoining
			*feed = cursor{}
		}
		return
	}
	if r := m.room; feed.tape == nil && r != nil && r.running() && !m.stale {
		*feed = cursor{tape: r.tape}
		begin := r.tape.Begin
		begin.Past = r.tape.Complete()
		m.client.Send(wire.Message{Begin: &begin})
	}
	if feed.tape == nil {
		return
	}
	// A frame goes out only with both inputs, so a spectator can tell a player nothing new.
	complete := feed.tape.Complete()
	m.pumpSide(0, complete)
	m.pumpSide(1, complete)
	if feed.tape.End != nil && min(feed.sent[0], feed.sent[1]) >= complete {
		m.client.Send(wire.Message{End: feed.tape.End})
		*feed = cursor{}
	}
}

func (m *member) pumpSide(side int, upTo int32) {
	feed := &m.feed
	for feed.sent[side] < min(upTo, feed.tape.Frames(side)) && !m.client.Congested() && !m.client.Closing() {
		var inputs *wire.Inputs
		inputs, feed.sent[side] = feed.tape.Slice(side, feed.sent[side], upTo)
		m.client.Send(wire.Message{Inputs: inputs})
	}
}

// CloseMatches ends every running match where it stands.
func (l *Lobby) CloseMatches() {
	for r := range l.rooms {
		l.closeMatch(r)
	}
}
