package lobby

import (
	"maps"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

const (
	// storingTime is how long a verdict waits to be stored and rated, before it is sent without a rating.
	storingTime = 1500 * time.Millisecond
	// resultLife is as long as a player's journal is good.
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

// addStored takes the result of a match that ended at another relay, or before this one started.
func (v verdicts) addStored(now time.Time, stored *cluster.Result) {
	match := stored.Match
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Winner: match.Winner, Frames: match.Frames, Checksum: match.Checksum}
	switch match.Verdict {
	case store.Valid:
		end.Outcome = rollback.OutcomeFinished
	case store.Desync:
		end.Outcome = rollback.OutcomeDesync
	}
	verdict := wire.Verdict{ID: match.ID, Kind: string(match.Verdict), End: end, Blame: match.Blame, Reason: match.Reason}
	v.byMatch[match.ID] = &result{verdict: verdict, outcome: stored.Outcome, at: now}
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
		if due(r) {
			v.send(r)
		}
	}
}

// withhold keeps a verdict from the players who are connected.
func (v verdicts) withhold(matchID string) { v.byMatch[matchID].players = nil }

func (v verdicts) sweep(now time.Time, forgetOld bool) {
	v.sendWhere(func(r *result) bool { return now.Sub(r.at) > storingTime })
	if forgetOld {
		maps.DeleteFunc(v.byMatch, func(_ string, r *result) bool { return now.Sub(r.at) > resultLife })
	}
}
