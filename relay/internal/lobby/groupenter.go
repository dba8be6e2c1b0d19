package lobby

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
)

// enteringGroup is a client's request for a group's room.
type enteringGroup struct {
	*request
	*wire.GroupEnter
	lobby  *Lobby
	client *client
	// ticket is nil unless the request has a genuine one.
	ticket *token.GroupTicket
	// name is the one that is being looked for.
	name string
}

func (l *Lobby) enterGroup(now time.Time, c *client, enter *wire.GroupEnter) {
	l.resignMatch(c)
	l.leave(c)
	c.member.NewRequest(enter.Request)
	c.rtts, c.request = enter.RTTs, &request{since: now}
	e := &enteringGroup{request: c.request, GroupEnter: enter, lobby: l, client: c}
	code, codeErr := wire.NormalCode(enter.Code)
	switch ticket, genuine := l.config.Signer.ReadGroupTicket(now, enter.Ticket, enter.Terms); {
	case genuine && !c.returned: // a client returns only on a new connection, and that is not counted as a try
		c.returned, e.ticket, e.name = true, &ticket, matchPrefix+ticket.ID
	case enter.Ticket != nil:
		e.deny(wire.CauseNoRoom, "this relay knows of no such match")
	case !c.session.MayEnter(now):
		e.deny(wire.CauseLimit, tooManyTriesText)
	case enter.Match != "":
		e.name = matchPrefix + enter.Match
	case !e.spectator() && (enter.Terms == nil || !c.session.Hello.Versions().Has(enter.Terms.Rules)):
		e.deny(wire.CauseMismatch, "a player must give terms for the room, with a rules version that it plays")
	case enter.Queue && !e.spectator():
		e.name = e.queueName(now)
	case enter.Code == "" && !e.spectator():
		e.name = codePrefix + l.newGroupCode()
	case codeErr != nil:
		e.deny(wire.CauseNoRoom, codeErr.Error())
	default:
		e.name = codePrefix + code
	}
	if e.name != "" {
		e.find(now)
	}
}

func (e *enteringGroup) spectator() bool { return len(e.Names) == 0 }

func (e *enteringGroup) current() bool { return e.client.request == e.request }

func (e *enteringGroup) deny(cause wire.Cause, text string) {
	e.client.request = nil
	e.client.member.Deny(cause, text)
}

func (l *Lobby) newGroupCode() string {
	for {
		if code := l.directory.NewCode(); l.groups.byName[codePrefix+code] == nil {
			return code
		}
	}
}

// queueName is the same for all who ask for the same game on the same terms. A player who has crashed in a match
// from the queue is led back to it instead.
func (e *enteringGroup) queueName(now time.Time) string {
	if r := e.lobby.groups.holding(now, e.client.session.Key); r != nil && r.Queued() {
		return matchPrefix + r.ID()
	}
	digest := sha256.Sum256(append(token.TermsDigest(e.Terms), e.client.session.Hello.Game...))
	return fmt.Sprintf("%s%x", queuePrefix, digest[:12])
}

// mayMake reports whether the request is one for which a missing room is made or resumed.
func (e *enteringGroup) mayMake() bool { return e.ticket != nil || !e.spectator() && e.Match == "" }

func (e *enteringGroup) find(now time.Time) {
	l := e.lobby
	switch r := l.groups.byName[e.name]; {
	case r != nil && r.Stopping() && r.Phase() != grouproom.Ended:
		e.retry = e.find
	case l.groups.queues[e.name] != nil:
		e.joinQueue(now)
	case r != nil:
		e.admit(now, r)
	case l.Draining():
		l.sendAway(e.client)
	case !l.cluster.Shared():
		e.followOwner(now, cluster.Owner{Kind: cluster.ThisRelay})
	case l.cluster.Err() != nil:
		e.followOwner(now, cluster.Owner{Kind: cluster.Unknown})
	default:
		name := e.name
		l.cluster.FindRoom(name, e.mayMake(), func(owner cluster.Owner) {
			if e.current() {
				e.followOwner(time.Now(), owner)
			}
			if !e.current() {
				l.releaseCode(name)
			}
		})
	}
}

func (e *enteringGroup) followOwner(now time.Time, owner cluster.Owner) {
	l := e.lobby
	switch {
	case l.groups.byName[e.name] != nil:
		e.find(now)
	case owner.Kind == cluster.OtherRelay:
		l.move(e.client, wire.Move{Address: owner.Address})
	case owner.Kind == cluster.Unknown && e.ticket != nil:
		e.resumeWithoutDatabase(now)
	case owner.Kind == cluster.Unknown:
		e.deny(wire.CauseUnavailable, unavailableText)
	case owner.Kind == cluster.SilentRelay && e.retryLater(now, e.find):
	case owner.Kind == cluster.SilentRelay:
		e.deny(wire.CauseUnavailable, "the relay that has that room does not answer; try again shortly")
	case e.ticket != nil:
		e.unlessFinished(e.resume)
	case e.mayMake():
		e.make(now)
	case e.Again && e.Match != "":
		e.unlessFinished(e.awaitResumption)
	case e.Match != "":
		e.deny(wire.CauseNoRoom, noMatchText)
	default:
		e.deny(wire.CauseNoRoom, fmt.Sprintf("there is no room %s on this relay; check the code", e.name[len(codePrefix):]))
	}
}

// resumeWithoutDatabase keeps a match on one relay while the database cannot say whose it is. Only the relay in
// the ticket resumes it, and any other sends the player there.
func (e *enteringGroup) resumeWithoutDatabase(now time.Time) {
	l := e.lobby
	home := l.cluster.AddressOf(e.ticket.Relay)
	switch {
	case e.ticket.Relay == l.cluster.Name():
		e.unlessFinished(e.resume)
	case now.Sub(e.since) < meetingTime && e.retryLater(now, e.find):
	case home != "":
		l.move(e.client, wire.Move{Address: home})
	default:
		e.retry = e.find
	}
}

func (e *enteringGroup) resume(now time.Time) {
	l := e.lobby
	if l.freeRooms() == 0 {
		e.deny(wire.CauseRelayFull, noSpaceText)
		return
	}
	r := grouproom.Resume(now, &l.groups.config, *e.ticket, e.GroupEnter)
	l.addGroup(r)
	e.admit(now, r)
}

// awaitResumption is for a spectator, since a match is back only once one of its players is.
func (e *enteringGroup) awaitResumption(now time.Time) {
	if !e.retryLater(now, e.find) {
		e.deny(wire.CauseNoRoom, noMatchText)
	}
}

// unlessFinished gives the stored verdict of a match that has no room, or else goes on.
func (e *enteringGroup) unlessFinished(goOn func(now time.Time)) {
	l, id := e.lobby, e.name[len(matchPrefix):]
	proceed := func(row *store.Group) {
		switch now := time.Now(); {
		case !e.current():
		case l.groups.byName[e.name] != nil || l.Draining():
			e.find(now)
		case row != nil && row.Finished:
			e.client.session.Send(wire.Message{Group: &wire.Group{Verdict: grouproom.StoredVerdict(row)}})
			e.deny(wire.CauseNoRoom, "the match is over")
		default:
			goOn(now)
		}
		l.releaseCode(e.name)
	}
	if row, spooled := l.config.Records.SpooledGroup(id); spooled && row.Finished {
		proceed(&row)
	} else {
		l.cluster.FindGroup(id, proceed)
	}
}

func (e *enteringGroup) joinQueue(now time.Time) {
	e.lobby.sortQueue(now, e.name) // or a player who is never ready could keep a seat by asking again and again
	if r := firstWithSeats(now, e.lobby.groups.queues[e.name], len(e.Names)); r != nil {
		e.admit(now, r)
	} else {
		e.make(now)
	}
}

func (e *enteringGroup) make(now time.Time) {
	l := e.lobby
	if l.freeRooms() == 0 {
		e.deny(wire.CauseRelayFull, noSpaceText)
		return
	}
	code := e.name[len(codePrefix):]
	if e.Queue {
		code = l.newGroupCode()
	}
	r := grouproom.New(now, &l.groups.config, code, e.client.session.Hello.Game, e.Terms, e.Queue)
	l.addGroup(r, e.name)
	if strings.HasPrefix(e.name, queuePrefix) {
		l.groups.addToQueue(e.name, r)
	}
	e.admit(now, r)
}

func (e *enteringGroup) admit(now time.Time, r *grouproom.Room) {
	l, c := e.lobby, e.client
	if e.ticket != nil {
		r.TakeLater(now, *e.ticket, e.GroupEnter)
	}
	if l.Draining() && !e.Again && !r.Holds(now, c.session.Key) {
		l.sendAway(c)
		return
	}
	member, denial := r.Enter(now, c.session, e.GroupEnter)
	l.applyGroupChanges(now, r)
	if denial != nil {
		e.deny(denial.Cause, "you cannot enter: "+denial.Text)
		return
	}
	c.group, c.request = member, nil
	l.resignGroup(c.session.Key, r)
	l.groups.bySeat[c.session.Key] = r
}
