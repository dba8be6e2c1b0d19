package lobby

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/store"
)

// applyChanges follows anything that is done to a room, which may be nil. It acts on the room's events,
// brings the players' routes up to date, and removes the room if it is of no more use.
func (l *Lobby) applyChanges(r *room.Room) {
	if r == nil {
		return
	}
	for _, event := range r.TakeEvents() {
		switch event := event.(type) {
		case room.MatchBegan:
			l.matchBegan(r, event)
		case room.MatchOpened:
			l.config.Records.Began(event.Match)
		case room.MatchEnded:
			l.matchEnded(r, event)
		case room.Unpaired:
			l.requeue(l.clients[event.Member.Key], event.Avoid)
		case room.Reseated:
			l.clients[event.Member.Key].session.Route.Set(route{})
		case room.Expelled:
			l.leave(l.clients[event.Member.Key])
		}
	}
	for _, m := range r.Players() {
		l.updateRoute(r, m)
	}
	if r.Unused() && l.directory.Remove(r) {
		l.releaseCode(r.Code)
	}
}

type route = forward.Route[gate.Client]

func (l *Lobby) updateRoute(r *room.Room, m *room.Member) {
	var next route
	if opponent := r.Opponent(m); opponent != nil {
		next.Opponent = l.clients[opponent.Key].session.Client
	}
	if match := r.Match(); match != nil {
		next.Log, next.MatchID, next.Player = match.Log, match.Terms.ID, m.Seat()
	}
	l.clients[m.Key].session.Route.Set(next)
}

func (l *Lobby) matchBegan(r *room.Room, event room.MatchBegan) {
	terms := &event.Match.Terms
	l.directory.AddMatch(r, terms)
	for _, m := range r.Players() {
		l.directory.SetPlayer(m.Key, r)
	}
	if event.Resumed {
		l.config.Log.Info("match taken up", "match", terms.ID, "game", terms.Game)
	} else {
		l.config.Log.Info("match began", "match", terms.ID, "game", terms.Game, "ranked", terms.Ranked)
	}
}

func (l *Lobby) matchEnded(r *room.Room, event room.MatchEnded) {
	match, verdict := event.Match, event.Match.Verdict
	l.directory.RemoveMatch(r, &match.Terms)
	if match.Failure != nil {
		l.config.Log.Error("the referee was dismissed", "match", verdict.ID, "error", match.Failure)
	}
	now := time.Now()
	if match.Tentative || l.mayHaveMoved(now, match) {
		l.leaveOpen(event)
		return
	}
	l.config.Log.Info("match ended", "match", verdict.ID, "verdict", verdict.Kind, "winner", verdict.End.Winner,
		"blame", verdict.Blame, "frames", verdict.End.Frames, "reason", match.ReasonWithoutNames())

	l.noteSetVerdict(match.Terms.Code)
	result := l.verdicts.add(now, *verdict, event.Players)
	l.config.Records.Ended(match, func() { result.kept = true }, func(outcome store.Outcome) { l.verdicts.noteStored(result, outcome) })
}

// leaveOpen is for a match that may have gone on or ended at another relay. Its players are told that, in
// place of a verdict that the database might contradict.
func (l *Lobby) leaveOpen(event room.MatchEnded) {
	terms := &event.Match.Terms
	l.config.Log.Info("match left open", "match", terms.ID, "reason", event.Match.ReasonWithoutNames())
	for player, m := range event.Players {
		if m != nil {
			l.leave(l.clients[m.Key])
			m.Deny(wire.CauseUnavailable, fmt.Sprintf(wire.ResultOpenText+"%q did not come back to this relay, and the match may have ended at another",
				terms.Players[1-player].Name))
		}
	}
}

// CutMatches ends the running matches whose results are known, and suspends the rest.
func (l *Lobby) CutMatches(now time.Time) {
	l.cutGroups(now)
	for r := range l.directory.Rooms() {
		match := r.Match()
		if match == nil {
			continue
		}
		match.Cut()
		if match.Verdict.Kind == wire.VerdictUnverified {
			l.suspend(r)
		} else {
			r.Cut(now)
		}
		l.applyChanges(r)
	}
}

// suspend drops a room's members without a word, as a crash would. A client ends its match at any denial,
// but after silence it takes its ticket to the next relay.
func (l *Lobby) suspend(r *room.Room) {
	match := r.Match()
	l.config.Log.Info("match suspended", "match", match.Terms.ID, "frames", match.Verdict.End.Frames)
	l.directory.RemoveMatch(r, &match.Terms)
	for m := range r.Evacuate() {
		c := l.clients[m.Key]
		c.session.Drop()
		l.remove(c)
	}
	if !match.Tentative {
		l.config.Records.Suspended(match)
	}
}

// SendLastVerdicts sends those that are kept, with or without their ratings. The players of any other are
// dropped, so that they ask the next relay.
func (l *Lobby) SendLastVerdicts() {
	l.verdicts.sendWhere(func(*result) bool { return true })
	for _, c := range l.clients {
		if r := c.member.Room(); r != nil && l.verdicts.awaitedIn(r) {
			c.session.Drop()
		}
	}
}

func (l *Lobby) freeRooms() int {
	return max(l.config.MaxRooms-l.directory.RoomCount()-len(l.groups.names), 0)
}

// claimCode tells a service's database of a code that is in use here.
func (l *Lobby) claimCode(code string) {
	if l.cluster.Shared() {
		l.cluster.FindRoom(code, true, func(cluster.Owner) { l.releaseCode(code) })
	}
}

// releaseCode frees a code in a service's database, unless it is in use here by then.
func (l *Lobby) releaseCode(code string) {
	inUse := func() bool { return l.directory.ByCode(code) != nil || l.groups.byName[code] != nil }
	if l.cluster.Shared() && !inUse() {
		l.cluster.ReleaseRoom(code, inUse, nil)
	}
}
