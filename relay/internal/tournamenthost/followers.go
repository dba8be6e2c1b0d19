package tournamenthost

import (
	"context"
	"errors"
	"reflect"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	requestsPerSecond = 1
	requestBurst      = 10
	// deadlineDrift is how far a call's deadline moves before the player is told.
	deadlineDrift = 3 * time.Second
)

// Client is the way to a player.
type Client interface {
	Send(message wire.Message)
	// Congested reports that whatever can wait, should.
	Congested() bool
	// MayEnter takes one of the tries that the client's address has.
	MayEnter(now time.Time) bool
}

// follower is a client that has asked about tournaments.
type follower struct {
	key      bracket.Key
	requests *rate.Limiter
	id       string
	// The client may have come from a relay that knew more. So it is sent nothing that was read before since.
	since time.Time
	// sent is nil until the client has had that tournament. The call that it was last told of has the deadline.
	sent     *snapshot
	deadline time.Time
	// answer waits for the brackets that go before it.
	answer *wire.TournamentAnswer
}

// Request takes a client's.
func (h *Host) Request(now time.Time, from Client, key bracket.Key, hello *wire.Hello, request *wire.TournamentRequest) {
	f := h.followers[from]
	if f == nil {
		f = &follower{key: key, requests: rate.NewLimiter(requestsPerSecond, requestBurst)}
		h.followers[from] = f
	}
	if request.Act != wire.ListTournaments && request.ID != f.id {
		f.id, f.since, f.sent = request.ID, now, nil
	}
	answer := func(list []tournament.Summary, cause wire.Cause, text string) {
		f.answer = &wire.TournamentAnswer{Number: request.Number, List: list, Cause: cause, Text: text}
		h.updateFollowers(time.Now())
	}
	done := func(err error) {
		if err == nil && f.id == request.ID {
			f.since = time.Time{}
		}
		cause, text := explain(err, request.ID)
		answer(nil, cause, text)
	}
	switch {
	case h.config.Store == nil:
		from.Send(wire.Message{TournamentAnswer: &wire.TournamentAnswer{
			Number: request.Number, Cause: wire.CauseUnsupported, Text: "this relay has no database, so it holds no tournaments",
		}})
	case !f.requests.AllowN(now, 1) || !from.MayEnter(now):
		f.answer = &wire.TournamentAnswer{Number: request.Number, Cause: wire.CauseUnavailable, Text: "too many requests about tournaments; wait a few seconds"}
	case request.Act == wire.ListTournaments:
		h.poll(func(err error) {
			cause, text := explain(err, "")
			answer(h.list(hello.Game), cause, text)
		})
	case request.Act == wire.FollowTournament:
		h.load(func(ctx context.Context) (store.Tournament, error) { return h.config.Store.Tournament(ctx, request.ID) }, done)
	case request.Act == wire.EnterTournament:
		h.change(request.ID, h.entry(key, *hello), done)
	case request.Act == wire.LeaveTournament:
		h.change(request.ID, func(t *bracket.Tournament) error { return t.Withdraw(key) }, done)
	default:
		answer(nil, wire.CauseUnsupported, "this relay does not know that request; its operator must update it")
	}
}

// entry returns the change that enters a player.
func (h *Host) entry(key bracket.Key, hello wire.Hello) func(*bracket.Tournament) error {
	return func(t *bracket.Tournament) error {
		if err := checkGame(t.Settings, &hello); err != nil {
			return err
		}
		if !h.lobby.Referees(t.Game, t.Rules) {
			return bracket.Refuse("this relay does not referee the tournament's game, so no match could count; tell its operator")
		}
		return t.Enter(key, hello.Name)
	}
}

func explain(err error, id string) (wire.Cause, string) {
	refusal, refused := errors.AsType[*bracket.RefusalError](err)
	switch {
	case err == nil:
		return "", ""
	case refused:
		return wire.CauseLimit, refusal.Error()
	case errors.Is(err, store.ErrNotFound):
		return wire.CauseNoRoom, "there is no tournament " + wire.CleanText(id, wire.MaxNameRunes) + " on this relay; check the id"
	case errors.Is(err, store.ErrUnreadable):
		return wire.CauseUnsupported, "the relay cannot read that tournament; tell its operator"
	}
	return wire.CauseUnavailable, "the relay's database is away; try again in a minute"
}

func (h *Host) list(game string) (list []tournament.Summary) {
	for _, line := range h.listed {
		if line.Game == game {
			list = append(list, line.Summary)
		}
	}
	return list
}

// Gone forgets a client. Its entries stay.
func (h *Host) Gone(client Client) { delete(h.followers, client) }

// updateFollowers sends the latest state rather than each change, so that a slow client costs no memory.
func (h *Host) updateFollowers(now time.Time) {
	changes := map[[2]*snapshot][]wire.Bracket{} // most followers need the same
	for client, f := range h.followers {
		if client.Congested() {
			continue
		}
		if s := h.current[f.id]; s != nil && !f.since.After(h.readAt) {
			h.sendChanges(now, client, f, s, changes)
		}
		if f.answer != nil {
			client.Send(wire.Message{TournamentAnswer: f.answer})
			f.answer = nil
		}
	}
}

func (h *Host) sendChanges(now time.Time, client Client, f *follower, s *snapshot, changes map[[2]*snapshot][]wire.Bracket) {
	var call tournament.Call
	var deadline time.Time
	if room, called := s.calls[f.key]; called {
		deadline = h.deadline(now, s, room)
		call = tournament.Call{Set: room.Set, Room: room.Code(), TimeLeft: max(deadline.Sub(now), 0)}
	}
	if f.sent == s && deadline.Sub(f.deadline).Abs() < deadlineDrift {
		return
	}
	between := [2]*snapshot{f.sent, s}
	if changes[between] == nil {
		changes[between] = describeChanges(f.sent, s)
	}
	for _, part := range changes[between] {
		part.You, part.Call = s.numbers[f.key], call
		client.Send(wire.Message{Bracket: &part})
	}
	f.sent, f.deadline = s, deadline
}

// describeChanges returns at least one message. Last may be nil.
func describeChanges(last, next *snapshot) (parts []wire.Bracket) {
	var known tournament.View
	if last != nil {
		known = last.view
	}
	var entrants []wire.NumberedEntrant
	for i, entrant := range next.view.Entrants {
		if entrant != known.Entrant(i+1) {
			entrants = append(entrants, wire.NumberedEntrant{Number: i + 1, Entrant: entrant})
		}
	}
	var sets []tournament.Set
	for _, set := range next.view.Sets {
		if !reflect.DeepEqual(set, known.Set(set.Number)) {
			sets = append(sets, set)
		}
	}
	for more := true; more; {
		part := wire.Bracket{Summary: next.view.Summary, SetCount: len(next.Sets)}
		part.Entrants, entrants = cut(entrants, wire.BracketEntrants)
		part.Sets, sets = cut(sets, wire.BracketSets)
		more = len(entrants)+len(sets) > 0
		part.More = more
		parts = append(parts, part)
	}
	return parts
}

func cut[T wire.NumberedEntrant | tournament.Set](items []T, count int) (first, rest []T) {
	count = min(count, len(items))
	return items[:count], items[count:]
}
