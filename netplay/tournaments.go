package netplay

import (
	"context"
	"errors"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

// Tournaments lists the relay's tournaments of our game: those that are open or running, and then the latest others.
//
// This and the next three methods leave our room or place in the queue as it is. Call one of them at a time. The error
// is an ErrUnavailable while the relay's database is away, an ErrNoRoom if there is no tournament with the id, and
// otherwise an ErrRefused whose text is safe to print.
func (r *Relay) Tournaments(ctx context.Context) ([]tournament.Summary, error) {
	return r.client.AskTournament(ctx, wire.ListTournaments, "")
}

// FollowTournament has the relay keep [Relay.Tournament] up to date, for this tournament in place of any other. While we
// follow one, a relay that is shut down is sought again, as one that has crashed is.
func (r *Relay) FollowTournament(ctx context.Context, id string) error {
	return r.actInTournament(ctx, wire.FollowTournament, id)
}

// EnterTournament follows a tournament and enters it, or checks in if we have entered and check-in is open. The entry
// belongs to our key, and outlasts the connection. For an entrant of one that has started, it only follows.
func (r *Relay) EnterTournament(ctx context.Context, id string) error {
	return r.actInTournament(ctx, wire.EnterTournament, id)
}

// WithdrawFromTournament follows a tournament and leaves it. After the start, that gives up every set still to come.
func (r *Relay) WithdrawFromTournament(ctx context.Context, id string) error {
	return r.actInTournament(ctx, wire.LeaveTournament, id)
}

func (r *Relay) actInTournament(ctx context.Context, act wire.TournamentAct, id string) error {
	id, err := wire.ParseTournamentID(id)
	if err == nil {
		_, err = r.client.AskTournament(ctx, act, id)
	}
	return err
}

// Tournament describes the one that we follow, if any. It is cheap enough to call for every frame drawn.
func (r *Relay) Tournament() (view tournament.View, following bool) { return r.client.Tournament() }

// AnswerCall takes our seat in the room of a tournament's call. From there on it is like any room: Choose, Await, and
// play one match. The next match has another call. If the relay refuses, or later ends our place in the room, answer
// the call again for as long as it stands.
func (r *Relay) AnswerCall(ctx context.Context, call tournament.Call) error {
	if call.Room == "" {
		return errors.New("netplay: there is no call to answer")
	}
	return r.client.Enter(ctx, wire.Enter{Code: call.Room})
}
