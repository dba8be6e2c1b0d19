package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// lingerTime is how long Close waits for its last messages to be acknowledged.
const lingerTime = 2 * time.Second

// Loop runs a Link and its protocol in real time. It has one goroutine that reads the carrier and
// one that calls Tick. Its methods may be called from any goroutine, but not from within Do or Await.
type Loop[P Protocol] struct {
	clock   Clock
	carrier carrier.Carrier
	workers sync.WaitGroup
	wake    chan struct{}
	closing atomic.Bool
	ctx     context.Context // ends with Close
	cancel  context.CancelFunc

	guarded struct {
		sync.Mutex
		link     *Link
		protocol P
		changed  chan struct{} // closed and replaced to wake every Await
	}
}

// NewLoop takes over a link and its protocol. From here on, only Do and Await may touch them.
func NewLoop[P Protocol](clock Clock, link *Link, protocol P) *Loop[P] {
	l := &Loop[P]{clock: clock, wake: make(chan struct{}, 1)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.guarded.link, l.guarded.protocol, l.guarded.changed = link, protocol, make(chan struct{})
	return l
}

// Start takes over the carrier, whose failure ends the connection, and starts the goroutines. The
// carrier is nil if every datagram comes by Deliver.
func (l *Loop[P]) Start(from carrier.Carrier) {
	l.carrier = from
	if from != nil {
		l.workers.Go(func() {
			err := from.Receive(l.Deliver)
			l.Fail(fmt.Errorf("%w: the socket failed: %w", neterr.ErrDisconnected, err))
		})
	}
	l.workers.Go(l.runTimer)
}

// Go runs work on another goroutine, which Close cancels and waits for. It may be called from within Do.
func (l *Loop[P]) Go(work func(ctx context.Context)) { l.workers.Go(func() { work(l.ctx) }) }

func (l *Loop[P]) lock() *Link {
	l.guarded.Lock()
	l.guarded.link.SetTime(l.clock.Now())
	return l.guarded.link
}

// unlock first does what the link has asked for.
func (l *Loop[P]) unlock() {
	g := &l.guarded
	if g.link.changed {
		close(g.changed)
		g.changed = make(chan struct{})
	}
	if g.link.wantsTick {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	g.link.changed, g.link.wantsTick = false, false
	g.Unlock()
}

// Do calls action with the lock held and the link's time set. The action must not block.
func (l *Loop[P]) Do(action func(P)) {
	l.lock()
	defer l.unlock()
	action(l.guarded.protocol)
}

// Await blocks until ready, which it calls as Do would, or until the connection or ctx ends. What
// came before the connection ended still counts.
func (l *Loop[P]) Await(ctx context.Context, ready func(P) bool) error {
	for {
		link := l.lock()
		isReady := ready(l.guarded.protocol)
		err, changed := link.err, l.guarded.changed
		l.unlock()
		if isReady {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Deliver is Link.Deliver.
func (l *Loop[P]) Deliver(datagram []byte, from net.Addr) {
	link := l.lock()
	defer l.unlock()
	link.Deliver(datagram, from)
}

// Post is Link.Post.
func (l *Loop[P]) Post(message wire.Message) {
	link := l.lock()
	defer l.unlock()
	link.Post(message)
}

// Fail is Link.Fail.
func (l *Loop[P]) Fail(err error) {
	link := l.lock()
	defer l.unlock()
	link.Fail(err)
}

// Err is Link.Err.
func (l *Loop[P]) Err() error {
	link := l.lock()
	defer l.unlock()
	return link.err
}

func (l *Loop[P]) runTimer() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-timer.C:
		case <-l.wake:
		}
		link := l.lock()
		next := link.Tick()
		timer.Reset(l.clock.systemSpan(next - link.now))
		l.unlock()
	}
}

// Close says goodbye, waits a little for that to arrive, closes the carrier and stops the goroutines.
func (l *Loop[P]) Close(bye wire.Bye) error {
	defer l.workers.Wait()
	if l.closing.Swap(true) {
		<-l.ctx.Done() // waiting in a sync.Once instead would stop the clock under testing/synctest
		return nil
	}
	l.Post(wire.Message{Bye: &bye})
	linger, cancel := context.WithTimeout(context.Background(), lingerTime)
	defer cancel()
	_ = l.Await(linger, func(P) bool { return l.guarded.link.Delivered() }) // closing either way

	l.Fail(fmt.Errorf("netplay: %w", net.ErrClosed))
	l.cancel()
	if l.carrier == nil {
		return nil
	}
	if err := l.carrier.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
