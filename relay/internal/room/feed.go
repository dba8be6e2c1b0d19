package room

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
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
		m.match, m.sent = r.match, [2]int32{}
		terms := m.match.Terms
		m.conn.Send(wire.Message{Begin: &wire.Begin{
			ID: terms.ID, Date: terms.Date, Opening: m.match.Opening, Frames: terms.Frames, Past: m.match.Log.Snapshot().Complete(),
		}})
	}
	if m.match == nil {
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
