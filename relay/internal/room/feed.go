package room

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

// sendInputs sends a spectator the match, and a player the opponent's inputs if the referee supplies them.
// Nothing is queued beyond what the client can take, so one who stops reading costs no more than one who has gone.
func (m *Member) sendInputs() {
	switch {
	case !m.Seated():
		m.sendBroadcast()
	case m.match != nil && m.match.Supplied(m.seat):
		opponent := opponentOf(m.seat)
		m.sendInputsOf(opponent, m.match.Log.Snapshot()[opponent].Frames())
	}
}

func (m *Member) sendBroadcast() {
	if r := m.room; m.match == nil && r != nil && r.match != nil && !m.outdated && m.Hello.Versions().Has(r.match.Terms.Rules) {
		m.beginBroadcast(r.match)
	}
	if m.match == nil || m.conn.SendingPieces() {
		return
	}
	// A frame goes out only with both inputs, so a spectator can tell a player nothing new.
	complete, verdict := m.match.Log.Snapshot().Complete(), m.match.Verdict
	if verdict != nil {
		complete = verdict.End.Frames
	}
	for player := range m.sent {
		m.sendInputsOf(rollback.Player(player), complete)
	}
	if verdict != nil && slices.Min(m.sent[:]) >= complete {
		m.conn.Send(wire.Message{End: &verdict.End})
		m.match = nil
	}
}

// beginBroadcast does nothing if a snapshot has to be made first.
func (m *Member) beginBroadcast(match *referee.Match) {
	var snapshot *referee.Snapshot
	if m.Hello.Features.Has(wire.FeatureSnapshots) {
		var ready bool
		if snapshot, ready = match.Snapshot(); !ready {
			return
		}
	}
	terms := &match.Terms
	begin := &wire.Begin{ID: terms.ID, Date: terms.Date, Opening: match.NamedOpening(), Frames: terms.Frames, Past: match.Log.Snapshot().Complete()}
	m.match, m.sent = match, [2]int32{}
	if snapshot != nil {
		begin.Snapshot = &wire.Snapshot{Frames: snapshot.Frames, Checksum: snapshot.Checksum, DeltaBytes: len(snapshot.Delta)}
		m.sent = [2]int32{snapshot.Frames, snapshot.Frames}
		m.conn.SendPieces(snapshot.Delta)
	}
	m.conn.Send(wire.Message{Begin: begin})
}

// sendFromReferee sends a large ruling's delta in pieces, so that it holds no other message up.
func (m *Member) sendFromReferee(message wire.Message) {
	if ruling := message.Ruling; ruling != nil && m.Hello.Features.Has(wire.FeatureSnapshots) {
		var pieces []byte
		if len(ruling.Delta) > wire.PieceBytes {
			pieces, ruling.Delta, ruling.DeltaBytes = ruling.Delta, nil, len(ruling.Delta)
		}
		m.conn.SendPieces(pieces)
	}
	m.conn.Send(message)
}

func (m *Member) sendInputsOf(player rollback.Player, upTo int32) {
	for m.sent[player] < upTo && !m.conn.Congested() && !m.conn.Closing() {
		message, reached := m.match.Log.Snapshot()[player].Message(m.sent[player], upTo)
		message.Side, m.sent[player] = wire.SideOf(player), reached
		m.conn.Send(wire.Message{Inputs: message})
	}
}

// expelOutdatedSpectators sends away those who cannot simulate the running match, once they have had the
// whole of the last one.
func (r *Room) expelOutdatedSpectators() {
	if r.match == nil {
		return
	}
	rules := r.match.Terms.Rules
	for _, m := range slices.Clone(r.spectators) {
		if theirs := m.Hello.Versions(); m.match == nil && !theirs.Has(rules) {
			r.expel(m, wire.CauseMismatch,
				fmt.Sprintf("you cannot watch this match: its rules version is %d, and yours is %v; the older side must update", rules, theirs))
		}
	}
}
