package netplay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// lingerTime is how long closing waits for its last messages to be acknowledged.
	lingerTime = 2 * time.Second
	// maxReadFailures is how many errors in a row mean a dead socket. Single ones are routine: some
	// systems report an oversized datagram or an ICMP message that way.
	maxReadFailures = 1000

	never time.Duration = math.MaxInt64
)

// role is what tells a connection to an opponent from one to a relay. Its methods are called with
// the endpoint locked.
type role interface {
	// receive returns why it dropped the datagram, if it did.
	receive(datagram []byte, from net.Addr) error
	// takeMessage ends the connection if it returns an error.
	takeMessage(message wire.Message) error
	// carry sends a sealed datagram on its way.
	carry(datagram []byte)
	// tick does what is due, and returns when to come again.
	tick(now time.Duration) (next time.Duration)
}

// endpoint is our end of a secure channel and its stream: a socket, a goroutine that reads it, and
// one that keeps time.
type endpoint struct {
	far        string // "the opponent" or "the relay"
	options    Options
	identity   wire.Identity
	signingKey []byte    // only a relay is told it
	epoch      time.Time // every Duration in the package counts from its endpoint's
	drift      float64   // the share by which a simulated machine's clock runs fast; otherwise 0
	socket     net.PacketConn
	role       role

	workers   sync.WaitGroup
	wakeTimer chan struct{}
	closing   atomic.Bool
	closed    chan struct{}

	mu      sync.Mutex // guards everything below, and the role's own state
	changed chan struct{}
	err     error // why the connection ended
	channel *wire.Channel
	stream  *wire.Stream
	remote  net.Addr
	heard   bool // a sealed packet has come on this channel
	heardAt time.Duration
	sealed  []byte
	plain   []byte
	stats   Stats
}

func (e *endpoint) init(far string, options Options, role role) (err error) {
	e.far, e.role, e.epoch = far, role, time.Now()
	e.wakeTimer, e.closed, e.changed = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	e.plain = make([]byte, 0, wire.MaxDatagramBytes)
	if e.options, err = options.complete(); err != nil {
		return err
	}
	e.identity, err = wire.NewIdentity(e.options.Key)
	return err
}

func (e *endpoint) now() time.Duration {
	elapsed := time.Since(e.epoch)
	return elapsed + time.Duration(float64(elapsed)*e.drift)
}

// systemSpan is how long the system's clock takes over a span of ours.
func (e *endpoint) systemSpan(span time.Duration) time.Duration {
	if e.drift == 0 {
		return span
	}
	return time.Duration(float64(min(max(span, 0), never/2))/(1+e.drift)) + 2 // never a hair early
}

func (e *endpoint) start(socket net.PacketConn) {
	e.socket = socket
	e.workers.Go(e.readLoop)
	e.workers.Go(e.timerLoop)
}

// establish ends a handshake.
func (e *endpoint) establish(channel *wire.Channel, remote net.Addr) {
	e.channel, e.remote, e.heard, e.heardAt = channel, remote, false, e.now()
	e.stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { e.seal(wire.KindStream, payload) })
	hello := e.options.hello()
	hello.SigningKey = e.signingKey
	e.post(wire.Message{Hello: hello})
}

func (e *endpoint) readLoop() {
	datagram := make([]byte, wire.MaxDatagramBytes+1) // one byte more shows that it was too long
	for failures := 0; ; {
		size, from, err := e.socket.ReadFrom(datagram)
		if err == nil {
			failures = 0
			e.deliver(datagram[:size], from)
		} else if failures++; errors.Is(err, net.ErrClosed) || failures == maxReadFailures {
			e.locked(func() { e.fail(fmt.Errorf("%w: the socket failed: %w", ErrDisconnected, err)) })
			return
		}
	}
}

func (e *endpoint) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

func (e *endpoint) deliver(datagram []byte, from net.Addr) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stats.PacketsReceived++
	e.stats.BytesReceived += int64(len(datagram))
	e.stats.Dropped.count(e.role.receive(datagram, from))
}

// open returns a sealed datagram's payload, which is valid until the endpoint is unlocked.
func (e *endpoint) open(datagram []byte) (payload []byte, newest bool, err error) {
	if e.channel == nil {
		return nil, false, wire.ErrForeign
	}
	if payload, newest, err = e.channel.Open(e.plain, datagram); err == nil {
		e.heard, e.heardAt = true, e.now()
	}
	return payload, newest, err
}

func (e *endpoint) takeStream(payload []byte) error {
	defer e.notify()
	broken := func(err error) {
		if err != nil {
			e.fail(fmt.Errorf("%w: %s broke the protocol: %w", ErrDisconnected, e.far, err))
		}
	}
	err := e.stream.Receive(payload, func(data []byte) {
		message, err := wire.ParseMessage(data)
		if err == nil && e.err == nil {
			err = e.role.takeMessage(message)
		}
		broken(err)
	})
	broken(err)
	return err
}

// send posts a message from outside the lock.
func (e *endpoint) send(message wire.Message) { e.locked(func() { e.post(message) }) }

// post queues a message. A failure ends the connection, which is where callers see it.
func (e *endpoint) post(message wire.Message) {
	if e.err != nil || e.stream == nil {
		return
	}
	data, err := message.Encode()
	if err == nil {
		err = e.stream.Send(data)
	}
	if err != nil {
		e.fail(fmt.Errorf("%w: %w", ErrDisconnected, err))
	}
	e.wake()
}

// wake has the timer tick at once.
func (e *endpoint) wake() {
	select {
	case e.wakeTimer <- struct{}{}:
	default:
	}
}

// sealFor returns a datagram that is valid until the next is sealed.
func (e *endpoint) sealFor(kind wire.Kind, payload []byte) []byte {
	e.sealed = e.channel.Seal(e.sealed[:0], kind, payload)
	return e.sealed
}

func (e *endpoint) seal(kind wire.Kind, payload []byte) { e.role.carry(e.sealFor(kind, payload)) }

// write treats a failure as a lost packet: a network that is down may come back before the timeout.
func (e *endpoint) write(datagram []byte, to net.Addr) {
	if len(datagram) == 0 {
		return
	}
	if _, err := e.socket.WriteTo(datagram, to); err == nil {
		e.stats.PacketsSent++
		e.stats.BytesSent += int64(len(datagram))
	}
}

func (e *endpoint) timerLoop() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-e.closed:
			return
		case <-timer.C:
		case <-e.wakeTimer:
		}
		e.mu.Lock()
		now := e.now()
		timer.Reset(e.systemSpan(e.keepTime(now) - now))
		e.mu.Unlock()
	}
}

func (e *endpoint) keepTime(now time.Duration) (next time.Duration) {
	if e.channel != nil && now-e.heardAt >= e.options.Timeout {
		e.fail(fmt.Errorf("%w: nothing has come from %s for %v", ErrDisconnected, e.far, e.options.Timeout))
	}
	if e.err != nil {
		return never
	}
	next = e.role.tick(now)
	if e.channel == nil {
		return next
	}
	if e.stream.Busy() {
		e.stream.Tick()
		next = min(next, now+wire.StreamTick)
	}
	return min(next, e.heardAt+e.options.Timeout)
}

// await blocks until ready, which it calls with the endpoint locked. What came before the
// connection ended still counts.
func (e *endpoint) await(ctx context.Context, ready func() bool) error {
	for {
		e.mu.Lock()
		isReady := ready()
		err, changed := e.err, e.changed
		e.mu.Unlock()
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

// notify wakes every await.
func (e *endpoint) notify() {
	close(e.changed)
	e.changed = make(chan struct{})
}

func (e *endpoint) fail(err error) {
	if e.err == nil {
		e.err = err
		e.notify()
	}
}

func (e *endpoint) failure() (err error) {
	e.locked(func() { err = e.err })
	return err
}

// close says goodbye, waits a little for that to arrive, and stops the goroutines. A second caller waits
// on a channel rather than in a sync.Once, which would stop the clock under testing/synctest.
func (e *endpoint) close(bye wire.Bye) error {
	defer e.workers.Wait()
	if e.closing.Swap(true) {
		<-e.closed
		return nil
	}
	e.send(wire.Message{Bye: &bye})
	linger, cancel := context.WithTimeout(context.Background(), lingerTime)
	defer cancel()
	_ = e.await(linger, func() bool { return e.stream == nil || !e.stream.Busy() }) // closing either way

	e.locked(func() { e.fail(fmt.Errorf("netplay: %w", net.ErrClosed)) })
	close(e.closed)
	if err := e.socket.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
