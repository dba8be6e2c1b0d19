package lobby

import (
	"maps"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

const (
	// storingTime is how long a verdict that is kept waits to be rated, before it is sent without a rating.
	storingTime = 1500 * time.Millisecond
	// resultLife is how long a verdict is kept in memory. After that a returning player gets it from the database.
	resultLife = 5 * time.Minute
)

// verdicts sends each to its players, and keeps it a while for those who return too late for their match.
type verdicts struct {
	byMatch map[string]*result
	unsent  map[*result]struct{}
}

type result struct {
	verdict wire.Verdict
	outcome store.Outcome
	at      time.Time
	// Nobody hears a verdict until it is kept, so that a crash cannot lose it. It is stored once the database has it.
	kept, stored bool
	// players are those who have yet to be sent it, by seat. Any may be nil.
	players []*room.Member
}

func newVerdicts() verdicts {
	return verdicts{byMatch: map[string]*result{}, unsent: map[*result]struct{}{}}
}

func (r *result) message(player rollback.Player) wire.Message {
	verdict := r.verdict
	verdict.Rated, verdict.Rating, verdict.Change = r.outcome.Rated, r.outcome.Rating[player], r.outcome.Change[player]
	return wire.Message{Verdict: &verdict}
}

func (v verdicts) add(now time.Time, verdict wire.Verdict, players []*room.Member) *result {
	added := &result{verdict: verdict, at: now, players: players}
	v.byMatch[verdict.ID] = added
	v.unsent[added] = struct{}{}
	return added
}

// resultOf is that of a match which ended at another relay, or before this one started.
func resultOf(match store.Match, outcome store.Outcome) *result {
	return &result{verdict: verdictOf(match), outcome: outcome, kept: true}
}

func verdictOf(match store.Match) wire.Verdict {
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Winner: match.Winner, Frames: match.Frames, Checksum: match.Checksum}
	switch match.Verdict {
	case store.Valid:
		end.Outcome = rollback.OutcomeFinished
	case store.Desync:
		end.Outcome = rollback.OutcomeDesync
	}
	return wire.Verdict{ID: match.ID, Kind: string(match.Verdict), End: end, Blame: match.Blame, Reason: match.Reason}
}

// noteStored sends a verdict with its ratings, or the other relay's verdict if that one stands.
func (v verdicts) noteStored(r *result, outcome store.Outcome) {
	r.kept, r.stored, r.outcome = true, true, outcome
	if outcome.Prevailing != nil {
		r.verdict = verdictOf(*outcome.Prevailing)
	}
	v.send(r)
}

func (v verdicts) isUnsent(r *result) bool {
	_, unsent := v.unsent[r]
	return unsent
}

func (r *result) awaitedIn(in *room.Room) bool {
	return slices.ContainsFunc(r.players, func(m *room.Member) bool { return m != nil && m.Room() == in })
}

// awaitedIn reports whether a player in the room has yet to be sent a verdict.
func (v verdicts) awaitedIn(in *room.Room) bool {
	for r := range v.unsent {
		if r.awaitedIn(in) {
			return true
		}
	}
	return false
}

func (v verdicts) send(r *result) {
	for player, m := range r.players {
		if m != nil {
			m.Send(r.message(rollback.Player(player)))
		}
	}
	r.players = nil
	delete(v.unsent, r)
}

func (v verdicts) sendWhere(due func(*result) bool) {
	for r := range v.unsent {
		if r.kept && due(r) {
			v.send(r)
		}
	}
}

func (v verdicts) sweep(now time.Time, forgetOld bool) {
	v.sendWhere(func(r *result) bool { return now.Sub(r.at) > storingTime })
	if forgetOld {
		maps.DeleteFunc(v.byMatch, func(_ string, r *result) bool { return now.Sub(r.at) > resultLife })
		maps.DeleteFunc(v.unsent, func(r *result, _ struct{}) bool { return now.Sub(r.at) > resultLife })
	}
}
