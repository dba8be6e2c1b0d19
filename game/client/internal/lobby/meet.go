package lobby

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
)

const (
	// acceptTime ends before the relay's own patience, which would put us back in the queue.
	acceptTime   = 20 * time.Second
	keptDeclined = 256
)

// await waits for the next match.
func (v *Visit) await() {
	if v.Phase = Waiting; v.ctx.Err() != nil {
		return
	}
	if v.Purpose == Spectate {
		v.watch()
		return
	}
	v.tell()
	venue := v.venue
	v.begin(func(ctx context.Context) func() {
		conn, choices, err := venue.Await(ctx)
		return func() {
			if err != nil {
				v.recover(err)
				return
			}
			// Whoever got ready with the link before their eyes has accepted it.
			seen := v.relay == nil || v.Ready && conn == v.conn
			v.Phase, v.Ready, v.Notice, v.conn, v.offer, v.offeredAt = Offered, false, "", conn, choices, time.Now()
			if seen {
				v.Accept()
			}
		}
	})
}

func (v *Visit) tell() {
	if v.venue != nil {
		_ = v.venue.Choose(v.Choice.Encode(), v.Ready) // two names are far within the limit
	}
}

// tend sees to what no step is waiting for.
func (v *Visit) tend() {
	switch {
	case v.relay == nil:
	case v.step == nil && v.relay.Err() != nil:
		v.end(v.relay.Err())
	case v.Purpose == Queue && v.Ready && v.placed && !v.relay.Room().Queued && !v.Opposed():
		v.Search() // the rematch is off
	}
}

// recover goes on after an opponent is lost or a match is refused, if that is all that went wrong.
func (v *Visit) recover(err error) {
	opponents := errors.Is(err, netplay.ErrDisconnected) || errors.Is(err, netplay.ErrRefused) && v.Phase != Waiting
	v.Notice, v.Ready = Sentence(err), false
	if offer, ok := errors.AsType[*online.ClassicError](err); ok {
		v.classic, v.Notice = offer.Classic, "Your opponent has the classic content. Switch to it to play them."
	}
	switch {
	case v.ctx.Err() != nil:
		v.end(err)
	case v.Purpose == Host && (v.venue == nil || v.venue.Err() != nil):
		v.listenAgain()
	case v.venue == nil || v.venue.Err() != nil || !opponents || v.Phase == Connecting:
		v.end(err)
	default:
		v.Ready = v.Purpose == Queue && errors.Is(err, netplay.ErrDisconnected)
		v.await()
	}
}

// Sentence puts an error as a player is told it.
func Sentence(err error) string {
	text := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "netplay: "), netplay.ErrDisconnected.Error()+": ")
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Choose changes the fighter or the stage, after which the player is not ready.
func (v *Visit) Choose(choice duel.Choice) {
	if v.Phase == Waiting {
		v.Choice = choice
		v.SetReady(false)
	}
}

// OffersClassic reports that the opponent has the pack classic, and that we do not.
func (v *Visit) OffersClassic() bool { return v.classic != nil && v.Phase == Waiting && v.Opposed() }

// SwitchToClassic takes that offer for the rest of the visit. The choice stays if the pack has it.
func (v *Visit) SwitchToClassic() {
	if !v.OffersClassic() {
		return
	}
	v.Roster, v.classic = v.classic, nil
	keep := func(name string, names []string) string { return names[max(slices.Index(names, name), 0)] }
	v.Choose(duel.Choice{Fighter: keep(v.Choice.Fighter, v.Roster.Fighters()), Stage: keep(v.Choice.Stage, v.Roster.Stages())})
}

// SetReady says whether the player wants a match. In the queue, with no opponent, that is whether to search.
func (v *Visit) SetReady(ready bool) {
	if v.Phase != Waiting {
		return
	}
	switch v.Notice = ""; {
	case v.Purpose != Queue || v.Opposed():
		v.Ready = ready
		v.tell()
	case ready:
		v.Search()
	default:
		v.stopSearching()
	}
}

// Search leaves any opponent, and asks the queue for another.
func (v *Visit) Search() {
	wish, err := v.Choice.Queue(v.Roster)
	if err != nil {
		v.end(err)
		return
	}
	v.Phase, v.Ready, wish.Blocked = Waiting, false, v.declined
	v.tell()
	v.Ready, v.queuedAt = true, time.Now()
	v.place(func(ctx context.Context) error { return v.relay.Queue(ctx, wish) })
}

func (v *Visit) stopSearching() {
	v.Phase, v.Ready, v.placed, v.conn = Waiting, false, false, nil
	v.begin(func(context.Context) func() {
		v.relay.Exit()
		return func() {}
	})
}

// TimeToAccept is how long an offer from the queue still stands.
func (v *Visit) TimeToAccept() (left time.Duration, limited bool) {
	return acceptTime - time.Since(v.offeredAt), v.Purpose == Queue && v.Phase == Offered
}

// Accept takes the offered match.
func (v *Visit) Accept() {
	if v.Phase != Offered {
		return
	}
	conn, choices := v.conn, v.offer
	v.Phase = Starting
	v.startMatch(func(ctx context.Context, config online.Config) (*online.Match, error) {
		return online.Play(ctx, conn, v.Roster, choices, config)
	})
}

// Decline turns down a match that is Offered or Starting. The queue does not offer that opponent again.
func (v *Visit) Decline() {
	switch conn := v.conn; {
	case v.Phase == Starting:
		v.step.cancel() // its next knows whether the match began after all
	case v.Phase != Offered:
	case v.Purpose == Queue:
		v.declined = append(v.declined[max(len(v.declined)-keptDeclined+1, 0):], conn.Opponent().PublicKey)
		v.Search()
	default:
		v.Phase, v.conn = Waiting, nil
		v.begin(func(context.Context) func() {
			_ = conn.Refuse("they declined it") // a connection that has failed tells them as much
			return v.await
		})
	}
}
