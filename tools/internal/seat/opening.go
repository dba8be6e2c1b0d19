package seat

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// ErrStopped is the error of a player or spectator that was finished before its match was.
var ErrStopped = errors.New("you left before the match's end")

// opening does all that comes before a match on a goroutine, so that a window can say what is awaited.
type opening struct {
	cancel  context.CancelFunc
	waiting atomic.Pointer[string]
	ready   chan struct{}
	err     error // set before ready is closed
}

func (o *opening) open(ctx context.Context, waiting string, prepare func(context.Context) error) {
	o.ready = make(chan struct{})
	o.waiting.Store(&waiting)
	ctx, o.cancel = context.WithCancel(ctx)
	go func() {
		defer close(o.ready)
		if o.err = prepare(ctx); errors.Is(o.err, context.Canceled) {
			o.err = ErrStopped
		}
	}()
}

func (o *opening) ended() bool {
	select {
	case <-o.ready:
		return true
	default:
		return false
	}
}

// opened reports that there is a match.
func (o *opening) opened() bool { return o.ended() && o.err == nil }

func (o *opening) openingView() client.View {
	if o.ended() && o.err != nil {
		return client.View{Message: o.err.Error(), Done: true}
	}
	return client.View{Message: *o.waiting.Load()}
}

// abandon stops the opening if it is still going on. If it did not get to a match, it returns the
// result and the reason.
func (o *opening) abandon() (Result, error) {
	o.cancel()
	<-o.ready
	if errors.Is(o.err, netplay.ErrRefused) || errors.Is(o.err, netplay.ErrFull) ||
		errors.Is(o.err, netplay.ErrNoRoom) || errors.Is(o.err, netplay.ErrKeyChanged) {
		return Result{Outcome: outcomeRefused}, o.err
	}
	return Result{Outcome: rollback.OutcomeDisconnected.String()}, o.err
}
