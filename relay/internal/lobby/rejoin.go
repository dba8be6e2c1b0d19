package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/store"
)

// rejoining is a player's request for its seat in a match.
type rejoining struct {
	*request
	*wire.Return
	terms  referee.Terms
	lobby  *Lobby
	client *client
}

// rejoin seats a player in its match again. If the match is not here, its ticket holds all that is
// needed to resume it: the players upload their inputs again, and the referee catches up.
func (l *Lobby) rejoin(now time.Time, c *client, back *wire.Return) {
	if c.returned {
		return
	}
	l.leave(c)
	c.returned = true
	c.member.NewRequest(back.Request)
	terms, ok := l.config.Signer.ReadTicket(now, back.Ticket, back.Opening, c.session.Key)
	if !ok {
		c.member.Deny(wire.CauseNoRoom, "this relay knows of no such match")
		return
	}
	c.request = &request{since: now}
	j := &rejoining{c.request, back, terms, l, c}
	j.findMatch(now)
}

func (j *rejoining) findMatch(time.Time) {
	l := j.lobby
	switch {
	case j.answerIfKnown():
	case l.Draining():
		l.sendAway(j.client)
	default:
		l.cluster.ClaimMatch(j.terms, func(owner cluster.Owner, stored *cluster.Result) {
			if j.client.request == j.request && !j.answerIfKnown() {
				j.followOwner(time.Now(), owner, stored)
			}
		})
	}
}

// answerIfKnown reports whether the match is running here or has ended here, and if so sees to the answer.
func (j *rejoining) answerIfKnown() bool {
	l, id := j.lobby, j.terms.ID
	if r := l.directory.ByMatch(id); r != nil {
		j.takeSeat(r)
	} else if ended := l.verdicts.byMatch[id]; ended != nil {
		j.tellLatest(ended)
	} else if match, spooled := l.config.Records.Spooled(id); spooled {
		j.tell(resultOf(match, store.Outcome{}))
	} else {
		return false
	}
	return true
}

func (j *rejoining) takeSeat(r *room.Room) {
	l, m := j.lobby, j.client.member
	switch {
	case r.Moving:
		j.retry = j.findMatch
	case r.Rejoin(m, *j.Return):
		j.client.request = nil
		l.directory.SetPlayer(m.Key, r)
		l.restoreLounge(time.Now(), j.client, r)
		l.applyChanges(r)
	default: // it is too late to play, so the player waits for the verdict, and the verdict need not wait for the player
		r.Match().Resign(j.terms.PlayerWith(m.Key))
		j.retry = j.findMatch
	}
}

// tellLatest asks the database about a verdict that another relay's may have replaced since.
func (j *rejoining) tellLatest(ended *result) {
	switch {
	case j.lobby.verdicts.isUnsent(ended):
		j.retry = j.findMatch
	case !ended.stored || ended.verdict.Kind == wire.VerdictValid:
		j.tell(ended)
	default:
		j.lobby.cluster.FindResult(j.terms.ID, func(stored *cluster.Result) {
			if stored != nil {
				ended = resultOf(stored.Match, stored.Outcome)
			}
			if j.client.request == j.request {
				j.tell(ended)
			}
		})
	}
}

func (j *rejoining) tell(ended *result) {
	m := j.client.member
	m.Send(ended.message(j.terms.PlayerWith(m.Key)))
	m.Deny(wire.CauseNoRoom, "the match is over")
}

func (j *rejoining) followOwner(now time.Time, owner cluster.Owner, stored *cluster.Result) {
	switch {
	case stored != nil:
		j.tell(resultOf(stored.Match, stored.Outcome))
	case owner.Kind == cluster.ThisRelay:
		j.resume(now)
	case owner.Kind == cluster.Unknown: // no match waits for the database
		j.resumeOrSendBack(now)
	case owner.Kind == cluster.OtherRelay:
		j.lobby.move(j.client, wire.Move{Address: owner.Address})
	case !j.retryLater(now, j.findMatch):
		j.resume(now)
	}
}

func (j *rejoining) resume(now time.Time) {
	l, m := j.lobby, j.client.member
	if l.Draining() { // it began to while the database was asked
		l.sendAway(j.client)
		return
	}
	if other := l.directory.ByPlayer(m.Key); other != nil && other.Match().Arrived(other.Match().Terms.PlayerWith(m.Key)) {
		m.Deny(wire.CauseNoRoom, "you are in another match")
		return
	}
	r := l.directory.ByCode(j.terms.Code) // its spectators may have come first
	if r == nil || !r.MayResume(&j.terms) {
		r = room.New(now, &l.roomConfig, j.terms.Code, m.Hello)
		l.directory.Add(r)
	}
	j.terms.Relay = l.roomConfig.Relay // for the new tickets
	r.Resume(j.terms, j.Opening)
	l.applyChanges(r)
	j.answerIfKnown()
}
