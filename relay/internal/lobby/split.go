package lobby

import (
	"maps"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
)

// This file keeps a match on one relay while a service's database is away, and so cannot say whose it is.
//
// The relay in a player's ticket may well be alive, and have the opponent. So no other resumes the match unless
// both players have come to it. One who comes alone is sent back. If it comes again it goes to the meeting
// relay, which is the same for both players, waits there a while for the opponent, and is then sent back again.

const (
	// meetingTime is longer than a client takes to try a dead relay and come back, so that two players' waits overlap.
	meetingTime = 4 * time.Second
	// A player who has not come again within visitLife has found its match.
	visitLife = 7 * time.Second
	// After meetingRelayTime the meeting relay may be dead too, and a player waits wherever it is.
	meetingRelayTime = 20 * time.Second
	// searchSweeps spaces out searchForOpponent. It is longer than visitLife, so that the player is not kept waiting.
	searchSweeps = 3 * slowSweeps
	// ownerCheckTime is long enough for checkOwner to have asked the database since it came back.
	ownerCheckTime = 5 * time.Second
)

type visitor struct {
	matchID string
	key     [32]byte
}

// visit is one player's returns to a match that may be running at another relay.
type visit struct {
	first, last time.Time
	// request is the latest. It is waiting here if it is still its client's.
	request *request
}

// resumeOrSendBack is for a match of which the database says nothing.
func (j *rejoining) resumeOrSendBack(now time.Time) {
	l := j.lobby
	home, meeting := l.cluster.AddressOf(j.terms.Relay), l.cluster.MeetingRelay(j.terms.Relay)
	if home == "" || home == l.cluster.Address() || j.opponentSearches(now) {
		j.resume(now)
		return
	}
	who := visitor{j.terms.ID, j.client.session.Key}
	v := l.visits[who]
	again := v != nil && now.Sub(v.last) < visitLife
	if !again {
		v = &visit{first: now}
		l.visits[who] = v
	}
	v.last, v.request = now, j.request
	switch searched := now.Sub(v.first); {
	case searched > wire.RejoinTime: // each move starts the client's timeout afresh, so the search must end here
		j.resume(now)
	case !again || now.Sub(j.since) >= meetingTime:
		l.move(j.client, wire.Move{Address: home})
	case meeting != "" && meeting != l.cluster.Address() && searched < meetingRelayTime:
		l.move(j.client, wire.Move{Address: meeting})
	default:
		j.retryLater(now, j.findMatch)
	}
}

// opponentSearches reports that the opponent is waiting here, or has waited and is likely to be back shortly.
func (j *rejoining) opponentSearches(now time.Time) bool {
	key := [32]byte(j.terms.Players[1-j.terms.PlayerWith(j.client.session.Key)].Key)
	v, opponent := j.lobby.visits[visitor{j.terms.ID, key}], j.lobby.clients[key]
	if v == nil {
		return false
	}
	return opponent != nil && opponent.request == v.request || v.last.Sub(v.first) >= meetingTime && now.Sub(v.last) < meetingTime
}

func (l *Lobby) forgetOldVisits(now time.Time) {
	maps.DeleteFunc(l.visits, func(_ visitor, v *visit) bool { return now.Sub(v.last) > visitLife })
}

// searchForOpponent sends a player whose opponent is silent to the meeting relay. The opponent may be waiting
// there, or that relay may be able to ask the database. If neither, the player is sent back to its seat here.
func (l *Lobby) searchForOpponent(now time.Time, r *room.Room) {
	match, meeting := r.Match(), l.cluster.MeetingRelay(l.cluster.Name())
	if meeting == "" || match.Closing() {
		return
	}
	for _, m := range r.Players() {
		if !l.silent(now, m.Key, ownerSilence) && l.silent(now, [32]byte(match.Terms.Players[1-m.Seat()].Key), 2*ownerSilence) {
			l.move(l.clients[m.Key], wire.Move{Address: meeting})
			return
		}
	}
}

func (l *Lobby) silent(now time.Time, key [32]byte, silence time.Duration) bool {
	c := l.clients[key]
	return c == nil || c.session.Silence(now) > silence
}

// mayHaveMoved reports that a verdict rests on the silence of a player who may be at another relay, since this
// one has been without its lease.
func (l *Lobby) mayHaveMoved(now time.Time, match *referee.Match) bool {
	silent := func(player referee.Identity) bool { return l.silent(now, [32]byte(player.Key), ownerSilence) }
	players := match.Terms.Players
	if match.TimedOut {
		return silent(players[wire.PlayerOf(match.Verdict.Blame)]) && l.cluster.LeaseLapsed(now, ownerCheckTime)
	}
	bothLost := match.Verdict.Kind == wire.VerdictUnverified && !match.Closing() && silent(players[0]) && silent(players[1])
	return bothLost && l.cluster.LeaseLapsed(now, 2*wire.RejoinTime) // they may have met at another relay during the lapse
}
