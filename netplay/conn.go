package netplay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// lingerTime is how long Close waits for its last messages to be acknowledged.
	lingerTime = 2 * time.Second

	never time.Duration = math.MaxInt64
)

// handshaker is a side of the handshake. Both methods are called with the connection locked.
type handshaker interface {
	receive(datagram []byte, from net.Addr) error
	tick(now time.Duration) (next time.Duration)
}

// Conn is a connection to an opponent. Exchange, Play and a Match's methods belong to one goroutine
// at a time; the other methods may be called from any.
type Conn struct {
	side     int
	options  Options
	identity wire.Identity
	epoch    time.Time // every Duration in the package counts from here
	socket   net.PacketConn

	workers   sync.WaitGroup // the reader and the timer
	wakeTimer chan struct{}
	closing   sync.Once
	closed    chan struct{}

	mu        sync.Mutex // guards everything below
	changed   chan struct{}
	err       error // why the connection ended
	handshake handshaker
	channel   *wire.Channel
	stream    *wire.Stream
	remote    net.Addr
	heard     bool // a sealed packet has come
	heardAt   time.Duration
	sealed    []byte
	pinger    pinger
	mailbox   mailbox
	stats     Stats
}

func newConn(side int, options Options) (*Conn, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	identity, err := wire.NewIdentity(options.Key)
	return &Conn{
		side: side, options: options, identity: identity, epoch: time.Now(),
		wakeTimer: make(chan struct{}, 1), closed: make(chan struct{}), changed: make(chan struct{}),
	}, err
}

func (c *Conn) now() time.Duration { return time.Since(c.epoch) }

func (c *Conn) start(socket net.PacketConn, handshake handshaker) {
	c.socket, c.handshake = socket, handshake
	c.workers.Go(c.readLoop)
	c.workers.Go(c.timerLoop)
}

// establish ends the handshake.
func (c *Conn) establish(channel *wire.Channel, remote net.Addr) {
	c.channel, c.remote, c.heardAt = channel, remote, c.now()
	c.stream = wire.NewStream(func(payload []byte) { c.seal(wire.KindStream, payload) })
	c.post(wire.Message{Hello: c.options.hello()})
}

// greeted waits for the opponent's hello and checks it. On an error it closes the connection.
func (c *Conn) greeted(ctx context.Context) (*Conn, error) {
	var theirs *wire.Hello
	err := c.await(ctx, func() bool { theirs = c.mailbox.hello; return theirs != nil })
	switch {
	case err != nil:
	case theirs.Game != c.options.Game:
		err = fmt.Errorf("%w: the game differs (yours is %q, the opponent's %q)", ErrRefused, c.options.Game, theirs.Game)
	case theirs.Rules != c.options.Rules:
		err = fmt.Errorf("%w: the rules version differs (yours is %d, the opponent's %d); the older side must update", ErrRefused, c.options.Rules, theirs.Rules)
	default:
		return c, nil
	}
	_ = c.Close() // the first error is the one that matters
	return nil, err
}

// await blocks until ready, which it calls with the connection locked. What came before the
// connection ended still counts.
func (c *Conn) await(ctx context.Context, ready func() bool) error {
	for {
		c.mu.Lock()
		isReady, err, changed := ready(), c.err, c.changed
		c.mu.Unlock()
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
func (c *Conn) notify() {
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Conn) fail(err error) {
	if c.err == nil {
		c.err = err
		c.notify()
	}
}

// Player is the local player: 0 for the listener (side 1), 1 for the dialer (side 2).
func (c *Conn) Player() rollback.Player { return rollback.Player(c.side - 1) }

// Opponent describes the other player.
func (c *Conn) Opponent() Opponent {
	c.mu.Lock()
	defer c.mu.Unlock()
	hello := c.mailbox.hello
	return Opponent{PublicKey: c.channel.PeerKey, Name: hello.Name, Version: hello.Version, Platform: hello.Platform}
}

// Err is why the connection has ended, or nil while it lives.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Exchange sends up to 4 KiB, such as a choice of fighter, and waits for the opponent's own call.
// It returns both, by player. The opponent's bytes are not to be trusted.
func (c *Conn) Exchange(ctx context.Context, choice []byte) (choices [2][]byte, err error) {
	if len(choice) > wire.MaxChoiceBytes {
		return choices, fmt.Errorf("netplay: a choice of %d bytes is over the limit of %d", len(choice), wire.MaxChoiceBytes)
	}
	c.send(wire.Message{Choice: &wire.Choice{Data: choice}})
	choices[c.Player()] = choice
	err = c.await(ctx, func() bool {
		box := &c.mailbox
		if len(box.choices) == 0 {
			return false
		}
		choices[1-c.Player()], box.choices = box.choices[0], box.choices[1:]
		return true
	})
	return choices, err
}

// Refuse closes the connection, and gives the opponent the reason as an ErrRefused.
func (c *Conn) Refuse(reason string) error { return c.close(wire.Bye{Refusal: reason}) }

// Close tells the opponent, waiting up to two seconds for that to arrive, and frees the socket.
// Leave a running match first, so that its replay is finished.
func (c *Conn) Close() error { return c.close(wire.Bye{}) }

func (c *Conn) close(bye wire.Bye) (err error) {
	c.closing.Do(func() {
		c.send(wire.Message{Bye: &bye})
		linger, cancel := context.WithTimeout(context.Background(), lingerTime)
		defer cancel()
		_ = c.await(linger, func() bool { return c.stream == nil || !c.stream.Busy() }) // closing either way

		c.mu.Lock()
		c.fail(fmt.Errorf("netplay: %w", net.ErrClosed))
		c.mu.Unlock()
		close(c.closed)
		if err = c.socket.Close(); errors.Is(err, net.ErrClosed) {
			err = nil
		}
		c.workers.Wait()
	})
	return err
}
