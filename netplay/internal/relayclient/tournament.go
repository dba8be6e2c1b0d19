package relayclient

import (
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

var errNoTournaments = fmt.Errorf("%w: this relay is too old to hold tournaments; its operator must update it", neterr.ErrRefused)

// tournaments is what we have asked of the relay's tournaments, and what it has said of the one that we follow.
type tournaments struct {
	// request is the latest, and answer is nil until that has come.
	request  wire.TournamentRequest
	answer   *wire.TournamentAnswer
	followed string

	// view is never changed once it is set. The next is put together in partial.
	view, partial *tournament.View
	viewAt        time.Duration
}

func (t *tournaments) takeAnswer(answer *wire.TournamentAnswer) {
	if answer.Number == t.request.Number {
		t.answer = answer
	}
}

func (t *tournaments) takeBracket(now time.Duration, b *wire.Bracket) {
	if b.Summary.ID != t.followed {
		return
	}
	if t.partial == nil {
		t.partial = &tournament.View{Entrants: make([]tournament.Entrant, b.Summary.EntrantCount), Sets: make([]tournament.Set, b.SetCount)}
		if t.view != nil {
			copy(t.partial.Entrants, t.view.Entrants)
			copy(t.partial.Sets, t.view.Sets)
		}
	}
	next := t.partial
	if len(next.Entrants) != b.Summary.EntrantCount || len(next.Sets) != b.SetCount {
		return // no relay changes these in mid-bracket
	}
	next.Summary, next.You, next.Call = b.Summary, b.You, b.Call
	for _, entrant := range b.Entrants {
		next.Entrants[entrant.Number-1] = entrant.Entrant
	}
	for _, set := range b.Sets {
		next.Sets[set.Number-1] = set
	}
	if !b.More {
		t.view, t.partial, t.viewAt = next, nil, now
	}
}

// resumeTournament follows the first welcome of each connection.
func (m *machine) resumeTournament() {
	t := &m.tournaments
	t.partial = nil
	unanswered := t.request.Number > 0 && t.answer == nil
	if t.followed != "" && (!unanswered || t.request.ID == "") {
		m.postTournamentRequest(wire.TournamentRequest{Act: wire.FollowTournament, ID: t.followed})
	}
	if unanswered {
		m.postTournamentRequest(t.request)
	}
}

func (m *machine) postTournamentRequest(request wire.TournamentRequest) {
	if m.welcomed() && m.welcome.Features.Has(wire.FeatureTournaments) {
		m.link.Post(wire.Message{Tournament: &request})
	}
}

// AskTournament sends a request, and waits for its answer. A later request takes its place.
func (c *Client) AskTournament(ctx context.Context, act wire.TournamentAct, id string) ([]tournament.Summary, error) {
	var number int
	c.loop.Do(func(m *machine) {
		t := &m.tournaments
		number = t.request.Number + 1
		t.request, t.answer = wire.TournamentRequest{Number: number, Act: act, ID: id}, nil
		if id != "" && id != t.followed {
			t.followed, t.view, t.partial = id, nil, nil
		}
		m.postTournamentRequest(t.request)
		m.link.Notify()
	})
	var list []tournament.Summary
	var refusal error
	err := c.loop.Await(ctx, func(m *machine) bool {
		switch t := &m.tournaments; {
		case m.welcomed() && !m.welcome.Features.Has(wire.FeatureTournaments):
			refusal = errNoTournaments
		case t.request.Number != number:
			refusal = fmt.Errorf("%w: a later request about tournaments has taken this one's place", neterr.ErrRefused)
		case t.answer == nil:
			return false
		case t.answer.Cause != "":
			refusal = deniedError{&wire.Denied{Cause: t.answer.Cause, Text: t.answer.Text}}
		default:
			list = t.answer.List
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return list, refusal
}

// Tournament returns the one that we follow, once the relay has sent it.
func (c *Client) Tournament() (view tournament.View, known bool) {
	c.loop.Do(func(m *machine) {
		t := &m.tournaments
		known = t.view != nil
		if known {
			view = *t.view
			view.Call.TimeLeft = max(view.Call.TimeLeft-(m.link.Now()-t.viewAt), 0)
		}
	})
	return view, known
}
