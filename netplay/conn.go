package netplay

import (
	"context"
	"fmt"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/peer"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Conn is a connection to an opponent. Exchange, Play and a Match's methods belong to one goroutine
// at a time; the other methods may be called from any.
type Conn struct {
	local  endpoint
	player rollback.Player
	clock  transport.Clock
	peer   *peer.Conn

	// These are nil in a direct match.
	relay   *Relay
	pairing *relayclient.Pairing
}

func startConn(local endpoint, config peer.Config, clock transport.Clock, over carrier.Carrier) *Conn {
	config.Config = local.transport
	return &Conn{local: local, player: config.Player, clock: clock, peer: peer.Start(config, clock, over)}
}

// awaitHello waits for the opponent's hello and checks it. On an error it closes the connection.
func (c *Conn) awaitHello(ctx context.Context) (*Conn, error) {
	theirs, err := c.peer.AwaitHello(ctx)
	if err == nil {
		if difference := c.local.transport.Hello.Difference(theirs, "the opponent's"); difference != "" {
			err = fmt.Errorf("%w: %s", ErrRefused, difference)
		}
	}
	if err != nil {
		_ = c.Close() // the first error is the one that matters
		return nil, err
	}
	return c, nil
}

// Player is the local player: 0 for side 1, which in a direct match is the listener, and 1 for side 2.
func (c *Conn) Player() rollback.Player { return c.player }

// Opponent describes the other player.
func (c *Conn) Opponent() Opponent {
	hello, key := c.peer.Opponent()
	if hello == nil { // we have rejoined by way of the referee
		return Opponent{PublicKey: c.pairing.OpponentKey, Name: c.pairing.OpponentName}
	}
	return Opponent{PublicKey: key, Name: hello.Name, Version: hello.Version, Platform: hello.Platform}
}

// Rules is the newest version of the game's rules that both players play.
func (c *Conn) Rules() int {
	newest := c.local.transport.Hello.Versions().Newest
	if theirs, _ := c.peer.Opponent(); theirs != nil {
		return min(newest, theirs.Versions().Newest)
	}
	return newest
}

// Err is why the connection has ended, or nil while it lives.
func (c *Conn) Err() error { return c.peer.Err() }

// Stats describes the connection so far. Through a relay its byte counts leave out what the relay's
// own channel adds; those of [Relay.Stats] do not.
func (c *Conn) Stats() Stats {
	known := c.peer.Stats()
	stats := newStats(known.Stats)
	stats.RoundTrip, stats.Jitter, stats.OpponentAway = known.RTT, known.Jitter, known.OpponentAway
	stats.Path = PathDirect
	if !known.Direct {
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
	choices[c.player] = choice
	choices[1-c.player], err = c.peer.ExchangeChoices(ctx, choice)
	return choices, err
}

func checkChoice(choice []byte) error {
	if len(choice) > wire.MaxChoiceBytes {
		return fmt.Errorf("netplay: a choice of %d bytes is over the limit of %d", len(choice), wire.MaxChoiceBytes)
	}
	return nil
}

// Refuse closes the connection, and gives the opponent the reason as an ErrRefused.
func (c *Conn) Refuse(reason string) error { return c.peer.Close(wire.Bye{Refusal: reason}) }

// Close tells the opponent, waiting up to two seconds for that to arrive, and frees the socket.
// Leave a running match first, so that its replay is finished.
func (c *Conn) Close() error { return c.peer.Close(wire.Bye{}) }
