package online

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// tournamentRetryTime spaces out the tries at a call, a request and a lost relay.
	tournamentRetryTime = 2 * time.Second
	listRefreshTime     = 5 * time.Second
	// redialTime is how long a lost relay is sought, since its operator may be restarting the machine.
	redialTime = 10 * time.Minute
)

// Entry is a flow's part in the relay's tournaments, in the mode Tournament.
type Entry struct {
	// List has the relay's tournaments once Listed. It is kept fresh while no tournament is followed.
	List   []tournament.Summary
	Listed bool
	// View is the followed tournament once it has an ID.
	View tournament.View
	// PlayedSet is the number of the set that the flow's Match is of.
	PlayedSet int

	// wanted is the request that is to be made at askAt, or nil. Answer is nil unless one is under way.
	wanted func(context.Context, *netplay.Relay) (then func(), err error)
	askAt  time.Time
	answer chan func()

	// room is that of the call which we have answered, or is empty. Left is one that we may enter again at returnAt.
	room, left string
	returnAt   time.Time
	// stayReady is set if a match failed to start through no choice of ours.
	stayReady bool
	// refusal is why the match of the present call last failed to start, or is empty.
	refusal string
	// admitted is set once the relay has taken our entry.
	admitted bool
}

// InTournament reports that the followed tournament may yet call us.
func (f *Flow) InTournament() bool {
	view := &f.Entry.View
	us := view.Entrant(view.You)
	return view.You > 0 && us.Place == 0 && !us.Status.Left() && !view.State.Over()
}

// describeSetRoom gives a call's room the score of the whole set. Its code is of no use to a player.
func (f *Flow) describeSetRoom(room *netplay.Room) {
	view := &f.Entry.View
	room.Code, room.Notice = "", ""
	for side, wins := range view.Set(view.Call.Set).Score {
		room.Seats[side].Wins = wins
	}
}

// FollowTournament shows the tournament with that id in Entry.View. With none, it goes back to the list.
func (f *Flow) FollowTournament(id string) {
	f.TournamentID, f.Entry.View = id, tournament.View{}
	f.Notice = ""
	f.askAgain()
}

// askAgain makes the request that a new connection needs.
func (f *Flow) askAgain() {
	switch {
	case f.TournamentID == "":
		f.ask(f.list)
	case f.Unattended && !f.Entry.admitted:
		f.EnterTournament()
	default:
		f.askAboutFollowed((*netplay.Relay).FollowTournament, func() {})
	}
}

// EnterTournament enters the followed tournament, or checks in.
func (f *Flow) EnterTournament() {
	f.askAboutFollowed((*netplay.Relay).EnterTournament, func() { f.Entry.admitted = true })
}

// Withdraw leaves the followed tournament.
func (f *Flow) Withdraw() { f.askAboutFollowed((*netplay.Relay).WithdrawFromTournament, func() {}) }

func (f *Flow) askAboutFollowed(request func(*netplay.Relay, context.Context, string) error, then func()) {
	id := f.TournamentID
	f.ask(func(ctx context.Context, relay *netplay.Relay) (func(), error) { return then, request(relay, ctx, id) })
}

func (f *Flow) ask(request func(context.Context, *netplay.Relay) (func(), error)) {
	f.Entry.wanted, f.Entry.askAt = request, time.Time{}
}

func (f *Flow) list(ctx context.Context, relay *netplay.Relay) (func(), error) {
	list, err := relay.Tournaments(ctx)
	return func() {
		e := &f.Entry
		e.List, e.Listed = list, true
		if e.wanted == nil {
			e.wanted, e.askAt = f.list, time.Now().Add(listRefreshTime)
		}
	}, err
}

// updateRequest runs requests beside the tasks, one at a time. One that may yet succeed is made again.
func (f *Flow) updateRequest() {
	e := &f.Entry
	select {
	case then := <-e.answer:
		e.answer = nil
		then()
	default:
	}
	if e.answer != nil || e.wanted == nil || time.Now().Before(e.askAt) {
		return
	}
	request, relay, answer := e.wanted, f.relay, make(chan func(), 1)
	e.wanted, e.answer = nil, answer
	f.goroutines.Go(func() {
		then, err := request(f.ctx, relay)
		again := errors.Is(err, netplay.ErrUnavailable) || err != nil && relay.Err() != nil
		answer <- func() {
			f.Notice = ""
			switch {
			case err == nil:
				then()
				return
			case again && e.wanted == nil:
				e.wanted, e.askAt = request, time.Now().Add(tournamentRetryTime)
			case !again && (f.Unattended || !e.Listed && e.View.ID == ""):
				f.end(err)
			}
			f.Notice = Sentence(err)
		}
	})
}

// resumeTournament follows each connection to the relay.
func (f *Flow) resumeTournament() {
	f.Ready = false
	if f.Entry.wanted == nil {
		f.askAgain()
	}
	if header, unfinished := f.relay.Unfinished(); unfinished {
		relay := f.relay
		f.Phase = Connecting
		f.startMatch(func(ctx context.Context, m *Match) error { return m.rejoin(ctx, relay, header) })
	} else {
		f.Phase = Waiting
	}
}

// noteTournamentMatch follows the start of any match. One that a player has rejoined may turn out to be a tournament's.
func (f *Flow) noteTournamentMatch() {
	if f.relay == nil {
		return
	}
	code := f.relay.Room().Code
	room, called := wire.ParseSetRoom(code)
	if called && f.Mode == Rejoin && !f.Unattended {
		f.Mode = Tournament
		f.FollowTournament(room.Tournament)
	}
	if f.Mode == Tournament {
		f.Entry.room, f.Entry.stayReady, f.Entry.PlayedSet = code, false, room.Set
	}
}

func (f *Flow) updateTournament() {
	if f.Mode != Tournament || f.relay == nil || f.Phase == Ended {
		return
	}
	e := &f.Entry
	f.updateRequest()
	if view, following := f.relay.Tournament(); following && view.ID == f.TournamentID {
		e.View = view
	}
	switch call := e.View.Call; {
	case f.Phase != Waiting:
	case f.relay.Err() != nil:
		f.redial(f.relay.Err())
	case f.Unattended && e.admitted && f.endIfOut():
	case call.Room == "" && (e.room != "" || e.left != ""):
		e.room, e.left, e.stayReady = "", "", false
		f.stopSearching()
	case call.Room != e.room && (call.Room != e.left || time.Now().After(e.returnAt)):
		f.answerCall(call)
	}
}

// endIfOut ends the flow once our place is certain, or if we will have none.
func (f *Flow) endIfOut() bool {
	switch view := &f.Entry.View; {
	case view.ID == "":
		return false
	case view.State == tournament.Cancelled:
		f.end(errors.New("the tournament was cancelled"))
	case view.You == 0:
		f.end(errors.New("you are no longer in the tournament; ask its organiser why"))
	case view.Entrant(view.You).Place > 0:
		f.end(nil)
	case view.State == tournament.Open && view.CheckIn && view.Entrant(view.You).Status == tournament.Entered:
		if e := &f.Entry; e.wanted == nil && e.answer == nil {
			f.EnterTournament()
		}
	}
	return f.Phase == Ended
}

func (f *Flow) answerCall(call tournament.Call) {
	e, relay := &f.Entry, f.relay
	if call.Room != e.left {
		e.stayReady, e.refusal, f.Notice = false, "", ""
		f.Log(f.describeCall())
	}
	e.room, e.left = call.Room, ""
	f.entered, f.Conn = false, nil
	f.Ready = f.Ready || f.Unattended || e.stayReady
	f.startTask(func(ctx context.Context) func() {
		if err := relay.AnswerCall(ctx, call); err != nil {
			return func() { f.awaitCall(nil) } // it is answered again, or has been replaced
		}
		return func() {
			f.entered = true
			f.awaitMatch()
		}
	})
}

// awaitCall follows a match, or with an error one that did not start. A call that still stands is soon answered again.
func (f *Flow) awaitCall(err error) {
	e := &f.Entry
	e.stayReady = e.stayReady || errors.Is(err, netplay.ErrDisconnected)
	if errors.Is(err, netplay.ErrRefused) && err.Error() != e.refusal {
		e.refusal = err.Error()
		f.Log("the match did not start: " + e.refusal)
	}
	if e.room != "" {
		e.room, e.left, e.returnAt = "", e.room, time.Now().Add(tournamentRetryTime)
	}
	f.Phase, f.Ready, f.entered = Waiting, false, false
}

// redial seeks a relay that was lost, unless it has turned us away.
func (f *Flow) redial(cause error) {
	if errors.Is(cause, netplay.ErrRefused) {
		f.end(cause)
		return
	}
	lost, giveUpAt := f.relay, time.Now().Add(redialTime)
	f.awaitCall(nil)
	f.relay, f.lobby, f.Conn = nil, nil, nil
	f.startTask(func(ctx context.Context) func() {
		_ = lost.Close() // it has failed already
		for {
			relay, err := f.dialRelay(ctx)
			if err == nil || ctx.Err() != nil || errors.Is(err, netplay.ErrKeyChanged) || time.Now().After(giveUpAt) {
				return func() { f.connectedToRelay(relay, err) }
			}
			select {
			case <-ctx.Done():
			case <-time.After(tournamentRetryTime):
			}
		}
	})
}
