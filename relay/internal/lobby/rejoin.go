package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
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
	rejoining{c.request, back, terms, l, c}.findMatch(now)
}

func (j rejoining) findMatch(time.Time) {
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

// answerIfKnown reports whether the match is running here or has lately ended here, and if so answers.
func (j rejoining) answerIfKnown() bool {
	l, m := j.lobby, j.client.member
	r, ended := l.directory.ByMatch(j.terms.ID), l.verdicts.byMatch[j.terms.ID]
	switch {
	case r == nil && ended == nil:
		return false
	case r != nil && r.Moving:
		j.retry = j.findMatch
	case r != nil && r.Rejoin(m, *j.Return):
		l.directory.SetPlayer(m.Key, r)
		l.applyChanges(r)
	default:
		if ended != nil {
			m.Send(ended.message(j.terms.PlayerWith(m.Key)))
		}
		m.Deny(wire.CauseNoRoom, "the match is over")
	}
	return true
}

func (j rejoining) followOwner(now time.Time, owner cluster.Owner, stored *cluster.Result) {
	switch {
	case stored != nil:
		j.lobby.verdicts.addStored(now, stored)
		j.answerIfKnown()
	case owner.Kind == cluster.ThisRelay, owner.Kind == cluster.Unknown: // no match waits for the database
		j.resume(now)
	case owner.Kind == cluster.OtherRelay:
		j.lobby.move(j.client, wire.Move{Address: owner.Address})
	case !j.retryLater(now, j.findMatch):
		j.resume(now)
	}
}

func (j rejoining) resume(now time.Time) {
	l, m := j.lobby, j.client.member
	if other := l.directory.ByPlayer(m.Key); other != nil && other.Match().Arrived(other.Match().Terms.PlayerWith(m.Key)) {
		m.Deny(wire.CauseNoRoom, "you are in another match")
		return
	}
	r := l.directory.ByCode(j.terms.Code) // its spectators may have come first
	if r == nil || r.Match() != nil || r.Moving || len(r.Players()) > 0 {
		r = room.New(now, &l.roomConfig, j.terms.Code, m.Hello)
		l.directory.Add(r)
	}
	r.Resume(j.terms, j.Opening)
	l.applyChanges(r)
	j.answerIfKnown()
}
