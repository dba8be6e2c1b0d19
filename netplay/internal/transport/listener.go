package transport

import (
	"errors"
	"net"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxHalfOpen is how many unfinished handshakes a listener remembers. The oldest gives way.
	maxHalfOpen = 64
	// maxAnswersPerSecond bounds the work and the replies that strangers can cause.
	maxAnswersPerSecond = 100
)

// Listener is the side that answers handshakes.
type Listener struct {
	link     *Link
	limiter  *rate.Limiter
	halfOpen []*wire.Answerer
	finished *wire.Answerer
}

// NewListener returns a listener that answers on the link.
func NewListener(link *Link) *Listener {
	return &Listener{link: link, limiter: rate.NewLimiter(maxAnswersPerSecond, maxAnswersPerSecond)}
}

// Receive takes an Init or a Finish, and returns a channel for the Finish that ends a handshake.
// While busy, it rejects new ones.
func (l *Listener) Receive(datagram []byte, from net.Addr, busy bool) (*wire.Channel, error) {
	if !l.limiter.AllowN(time.Unix(0, 0).Add(l.link.now), 1) {
		return nil, ErrOverflow
	}
	if wire.KindOf(datagram) == wire.KindInit {
		return nil, l.answer(datagram, from, busy)
	}
	for _, answerer := range l.halfOpen {
		switch channel, err := answerer.Complete(datagram); {
		case errors.Is(err, wire.ErrForeign):
		case err != nil:
			return nil, err
		case answerer == l.finished:
			return nil, wire.ErrReplayed
		default:
			l.halfOpen, l.finished = []*wire.Answerer{answerer}, answerer // kept to tell its repeats from a second dialer
			return channel, nil
		}
	}
	return nil, wire.ErrForeign
}

func (l *Listener) answer(init []byte, from net.Addr, busy bool) error {
	known := slices.IndexFunc(l.halfOpen, func(a *wire.Answerer) bool { return a.Answers(init) })
	switch {
	case known >= 0 && l.halfOpen[known] == l.finished:
		return wire.ErrReplayed
	case known >= 0:
		l.link.Write(l.halfOpen[known].Response(), from)
		return nil
	case busy:
		l.link.Write(wire.Reject(init, wire.ReasonBusy), from)
		return wire.ErrForeign
	}
	answerer, err := wire.Answer(l.link.config.Identity, init)
	if errors.Is(err, wire.ErrVersion) {
		l.link.Write(wire.Reject(init, wire.ReasonVersion), from)
	}
	if err != nil {
		return err
	}
	l.halfOpen = append(l.halfOpen[max(len(l.halfOpen)-maxHalfOpen+1, 0):], answerer)
	l.link.Write(answerer.Response(), from)
	return nil
}
