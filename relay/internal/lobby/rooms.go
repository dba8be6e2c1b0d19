package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/referee"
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
	l.config.Log.Info("match ended", "match", verdict.ID, "verdict", verdict.Kind, "winner", verdict.End.Winner,
		"blame", verdict.Blame, "frames", verdict.End.Frames, "reason", verdict.Reason)

	result := l.verdicts.add(time.Now(), *verdict, event.Players)
	if match.Tentative {
		l.verdicts.send(result)
		return
	}
	l.config.Records.Ended(match, func(outcome store.Outcome) {
		result.outcome = outcome
		l.verdicts.send(result)
	})
}

// CutMatches ends every running match where it stands. Unless it was decided its players are not told, since
// those who have a direct path can play on.
func (l *Lobby) CutMatches(now time.Time) {
	var cut []*referee.Match
	for r := range l.directory.Rooms() {
		if match := r.Match(); match != nil {
			cut = append(cut, match)
			r.Cut(now)
			l.applyChanges(r)
		}
	}
	for _, match := range cut {
		if match.Verdict.Kind == wire.VerdictUnverified {
			l.verdicts.withhold(match.Terms.ID)
		}
	}
	l.verdicts.sendWhere(func(*result) bool { return true }) // there will be no later chance
}

func (l *Lobby) freeRooms() int { return max(l.config.MaxRooms-l.directory.RoomCount(), 0) }

// releaseCode frees a code in a service's database, unless it is in use here by then.
func (l *Lobby) releaseCode(code string) {
	inUse := func() bool { return l.directory.ByCode(code) != nil }
	if l.cluster.Shared() && !inUse() {
		l.cluster.ReleaseRoom(code, inUse, nil)
	}
}
