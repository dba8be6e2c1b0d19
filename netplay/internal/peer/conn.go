// Package peer is the connection to one opponent, direct or through a relay. It makes the handshake,
// pings, agrees on when each match starts, and keeps what arrives until the game's goroutine takes it.
// It knows nothing of the game or of the rollback session.
//
// Concurrency: all state is in machine, which has no goroutine, lock, socket or clock. A [Conn] runs
// one in a transport.Loop, and its methods may be called from any goroutine. Through a relay it sends
// with its lock held, which takes the relay client's lock; the relay client never calls it.
package peer

import (
	"context"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Config sets up a connection.
type Config struct {
	transport.Config
	// Player is the local one.
	Player rollback.Player
	// Dial is nil on a side that waits to be dialled.
	Dial *transport.DialConfig
	// Relayed is nil in a direct match. With it both sides listen, so that either can rejoin.
	Relayed *Relayed
}

// Relayed is what a connection through a relay needs.
type Relayed struct {
	OpponentKey [32]byte
	Network     paths.Network
	RelayOnly   bool
}

// Conn is a running connection.
type Conn struct{ loop *transport.Loop[*machine] }

// Start takes over the carrier, and starts to dial or listen on it.
func Start(config Config, clock transport.Clock, over carrier.Carrier) *Conn {
	m := newMachine(config, over.Send)
	c := &Conn{loop: transport.NewLoop(clock, m.link, m)}
	c.loop.Start(over)
	return c
}

// AwaitHello waits for the handshake and the opponent's first message.
func (c *Conn) AwaitHello(ctx context.Context) (hello *wire.Hello, err error) {
	err = c.loop.Await(ctx, func(m *machine) bool {
		hello = m.inbox.hello
		return hello != nil
	})
	return hello, err
}

// Opponent returns the opponent's hello, which is nil until it comes, and the key that they proved.
func (c *Conn) Opponent() (hello *wire.Hello, key [32]byte) {
	c.loop.Do(func(m *machine) { hello, key = m.inbox.hello, m.opponentKey })
	return hello, key
}

// Post sends a message reliably.
func (c *Conn) Post(message wire.Message) { c.loop.Post(message) }

// ExchangeChoices sends our choice and waits for the opponent's. If ctx ends first, it closes the connection.
func (c *Conn) ExchangeChoices(ctx context.Context, ours []byte) (theirs []byte, err error) {
	c.Post(wire.Message{Choice: &wire.Choice{Data: ours}})
	err = c.awaitOrClose(ctx, func(m *machine) bool {
		if len(m.inbox.choices) == 0 {
			return false
		}
		theirs, m.inbox.choices = m.inbox.choices[0], m.inbox.choices[1:]
		return true
	})
	return theirs, err
}

// awaitOrClose waits for the opponent's part in something that we have begun. Giving up closes the
// connection: the opponent may have acted on our message, and the two would no longer be in step.
func (c *Conn) awaitOrClose(ctx context.Context, ready func(*machine) bool) error {
	err := c.loop.Await(ctx, ready)
	if err != nil && ctx.Err() != nil {
		_ = c.Close(wire.Bye{}) // the first error is the one that matters
	}
	return err
}

// OpponentLeftRoom ends a connection through a relay, unless a match is on and has a direct path.
// The relay may merely have lost the opponent.
func (c *Conn) OpponentLeftRoom() {
	c.loop.Do(func(m *machine) {
		if m.match.phase == matchNone || !m.paths.HasDirect() {
			m.link.Fail(neterr.ErrOpponentLeft)
		}
	})
}

// Stats describe a connection. netplay.Stats describes the fields.
type Stats struct {
	transport.Stats
	RTT, Jitter  time.Duration
	OpponentAway bool
	Direct       bool
}

// Stats describes the connection so far.
func (c *Conn) Stats() (stats Stats) {
	c.loop.Do(func(m *machine) {
		stats.Stats = m.link.Stats()
		stats.RTT, stats.Jitter = m.pinger.latency()
		stats.OpponentAway = m.link.Now() < m.pinger.opponentAwayUntil
		stats.Direct = !m.relayed() || m.paths.IsDirect()
	})
	return stats
}

// Err is why the connection has ended, or nil while it lives.
func (c *Conn) Err() error { return c.loop.Err() }

// Close says goodbye, waits a little for that to arrive, and closes the carrier.
func (c *Conn) Close(bye wire.Bye) error { return c.loop.Close(bye) }
