package netplay

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Conn is a connection to an opponent. Exchange, Play and a Match's methods belong to one goroutine
// at a time; the other methods may be called from any.
type Conn struct {
	endpoint
	side  int
	relay *Relay // nil in a direct match

	dialing       *dialing   // nil on a side that only listens
	listening     *listening // nil on the dialer of a direct match
	router        *router    // nil in a direct match
	establishedAt time.Duration
	pinger        pinger
	mailbox       mailbox
}

func newConn(side int, options Options) (*Conn, error) {
	c := &Conn{side: side}
	return c, c.init("the opponent", options, c)
}

// connected ends a handshake. Through a relay it may be the second, of an opponent who rejoins.
func (c *Conn) connected(channel *wire.Channel, remote net.Addr) error {
	if c.relay != nil && channel.PeerKey != c.router.opponentKey {
		return wire.ErrDamaged
	}
	if c.mailbox.rejoined = c.channel != nil; c.mailbox.rejoined && !c.mailbox.launched {
		c.fail(errOpponentLeft)
		return nil
	}
	c.pinger, c.establishedAt = pinger{}, c.now()
	if c.router != nil {
		c.router.reset()
	}
	c.establish(channel, remote)
	return nil
}

func (c *Conn) receive(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	if kind.IsHandshake() {
		return c.takeHandshake(kind, datagram, from)
	}
	payload, newest, err := c.open(datagram)
	if repeat := errors.Is(err, wire.ErrReplayed); c.router != nil && (err == nil || repeat) {
		c.router.observe(kind, from, newest)
		if repeat {
			return nil // the copy that took the slower path
		}
	}
	if err != nil {
		return err
	}
	if newest && c.router == nil {
		c.remote = from // a router may give the opponent a new port at any time
	}

	switch {
	case kind.IsInputs():
		return c.mailbox.takeInputs(kind, payload, c.heardAt)
	case kind == wire.KindPing || kind == wire.KindPong:
		return c.takePing(kind, payload)
	case (kind == wire.KindProbe || kind == wire.KindEcho) && c.router != nil:
		return c.router.takeProbe(kind, payload, from)
	case kind == wire.KindSeal:
		return c.mailbox.takeSeal(payload)
	case kind == wire.KindStream:
		return c.takeStream(payload)
	}
	return nil // a kind from a later release
}

func (c *Conn) takeHandshake(kind wire.Kind, datagram []byte, from net.Addr) error {
	forListener := kind == wire.KindInit || kind == wire.KindFinish
	if c.relay != nil && from != viaRelay || forListener && c.listening == nil || !forListener && c.dialing == nil {
		return wire.ErrForeign
	}
	if !forListener {
		return c.dialing.receive(datagram, from)
	}
	// Two players who rejoin at once both dial. Side 1 gives way.
	if c.dialing != nil && c.channel == nil {
		if c.side == 2 {
			return wire.ErrForeign
		}
		c.dialing = nil
	}
	return c.listening.receive(datagram, from)
}

func (c *Conn) carry(datagram []byte) {
	if c.router != nil {
		c.router.carry(datagram)
	} else {
		c.write(datagram, c.remote)
	}
}

func (c *Conn) sendSealed(kind wire.Kind, payload []byte) {
	c.locked(func() {
		if c.channel != nil {
			c.seal(kind, payload)
		}
	})
}

func (c *Conn) tick(now time.Duration) (next time.Duration) {
	next = never
	if c.dialing != nil {
		next = c.dialing.tick(now)
	}
	if c.channel == nil {
		return next
	}
	if c.mailbox.hello == nil && now-c.establishedAt > c.options.Timeout {
		c.fail(fmt.Errorf("%w: the opponent never said hello", ErrDisconnected))
	}
	if c.router != nil {
		next = min(next, c.router.tick(now))
	}
	return min(next, c.ping(now))
}

// greeted waits for the opponent's hello and checks it. On an error it closes the connection.
func (c *Conn) greeted(ctx context.Context) (*Conn, error) {
	var theirs *wire.Hello
	err := c.await(ctx, func() bool { theirs = c.mailbox.hello; return theirs != nil })
	if err == nil {
		if difference := c.options.hello().Difference(theirs, "the opponent's"); difference != "" {
			err = fmt.Errorf("%w: %s", ErrRefused, difference)
		}
	}
	if err != nil {
		_ = c.Close() // the first error is the one that matters
		return nil, err
	}
	return c, nil
}

// awaitAnswer waits for the opponent's part in something that we have begun. Giving up closes the
// connection: the opponent may have acted on our word, and the two would no longer be in step.
func (c *Conn) awaitAnswer(ctx context.Context, ready func() bool) error {
	err := c.await(ctx, ready)
	if err != nil && ctx.Err() != nil {
		_ = c.Close() // the first error is the one that matters
	}
	return err
}

// Player is the local player: 0 for side 1, which in a direct match is the listener, and 1 for side 2.
func (c *Conn) Player() rollback.Player { return rollback.Player(c.side - 1) }

// Opponent describes the other player.
func (c *Conn) Opponent() Opponent {
	c.mu.Lock()
	defer c.mu.Unlock()
	hello := c.mailbox.hello
	if hello == nil { // we have rejoined by way of the referee
		return Opponent{PublicKey: c.router.opponentKey, Name: c.router.opponentName}
	}
	return Opponent{PublicKey: c.channel.PeerKey, Name: hello.Name, Version: hello.Version, Platform: hello.Platform}
}

// Rules is the newest version of the game's rules that both players play.
func (c *Conn) Rules() int {
	newest := c.options.hello().Versions().Newest
	if theirs := c.opponentHello(); theirs != nil {
		return min(newest, theirs.Versions().Newest)
	}
	return newest
}

// opponentHello is nil if we have rejoined by way of the referee.
func (c *Conn) opponentHello() (hello *wire.Hello) {
	c.locked(func() { hello = c.mailbox.hello })
	return hello
}

// Err is why the connection has ended, or nil while it lives.
func (c *Conn) Err() error { return c.failure() }

// Stats describes the connection so far. Through a relay its byte counts leave out what the relay's
// own channel adds; those of [Relay.Stats] do not.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.commonStats()
	stats.RoundTrip, stats.Jitter = c.pinger.latency()
	stats.OpponentAway, stats.Path = c.now() < c.pinger.opponentAwayUntil, PathDirect
	if c.router != nil && !c.router.isDirect(c.now()) {
		stats.Path = c.relay.Stats().Path
	}
	return stats
}

// Exchange sends up to 4 KiB, such as a choice of fighter, and waits for the opponent's own call.
// It returns both, by player. The opponent's bytes are not to be trusted. If ctx ends first, the
// connection is closed.
func (c *Conn) Exchange(ctx context.Context, choice []byte) (choices [2][]byte, err error) {
	if err := checkChoice(choice); err != nil {
		return choices, err
	}
	c.send(wire.Message{Choice: &wire.Choice{Data: choice}})
	choices[c.Player()] = choice
	err = c.awaitAnswer(ctx, func() bool {
		box := &c.mailbox
		if len(box.choices) == 0 {
			return false
		}
		choices[1-c.Player()], box.choices = box.choices[0], box.choices[1:]
		return true
	})
	return choices, err
}

func checkChoice(choice []byte) error {
	if len(choice) > wire.MaxChoiceBytes {
		return fmt.Errorf("netplay: a choice of %d bytes is over the limit of %d", len(choice), wire.MaxChoiceBytes)
	}
	return nil
}

// Refuse closes the connection, and gives the opponent the reason as an ErrRefused.
func (c *Conn) Refuse(reason string) error { return c.close(wire.Bye{Refusal: reason}) }

// Close tells the opponent, waiting up to two seconds for that to arrive, and frees the socket.
// Leave a running match first, so that its replay is finished.
func (c *Conn) Close() error { return c.close(wire.Bye{}) }
