package netplay

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// maxReadFailures is how many errors in a row mean a dead socket. Single ones are routine: some
// systems report an oversized datagram or an ICMP message that way.
const maxReadFailures = 1000

var (
	errStale    = errors.New("packet is of another match")
	errOverflow = errors.New("packets come faster than they are taken")
)

// Stats describe a connection since it was opened, handshake included.
type Stats struct {
	// RoundTrip and Jitter, its mean deviation, come from pings. Few are sent during a match, which
	// has figures of its own: see [Match.PeerStats].
	RoundTrip, Jitter time.Duration
	// Loss is the share of the opponent's packets that did not arrive whole.
	Loss float64
	// BytesSent and BytesReceived count UDP payload.
	BytesSent, BytesReceived     int64
	PacketsSent, PacketsReceived int
	Dropped                      Dropped
	// OpponentAway reports that the opponent's connection lives but its game loop is not running.
	OpponentAway bool
}

// Dropped counts the packets received and thrown away, by reason.
type Dropped struct {
	// Foreign ones are not addressed to this connection: garbage, reflections, other connections'.
	Foreign int
	// Damaged ones fail authentication, or make no sense after it.
	Damaged int
	// Replayed ones have been seen before.
	Replayed int
	// Stale ones belong to another match on this connection.
	Stale int
	// Overflow ones met a full queue or a rate limit.
	Overflow int
}

func (d *Dropped) count(err error) {
	switch {
	case err == nil:
	case errors.Is(err, wire.ErrForeign), errors.Is(err, wire.ErrVersion):
		d.Foreign++
	case errors.Is(err, wire.ErrReplayed):
		d.Replayed++
	case errors.Is(err, errStale):
		d.Stale++
	case errors.Is(err, errOverflow):
		d.Overflow++
	default:
		d.Damaged++
	}
}

// Stats describes the connection so far.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.RoundTrip, stats.Jitter = c.pinger.latency()
	stats.Loss = c.channel.Loss()
	stats.OpponentAway = c.now() < c.pinger.opponentAwayUntil
	return stats
}

func (c *Conn) readLoop() {
	// One byte more than is allowed shows that a datagram was too long.
	datagram, plain := make([]byte, wire.MaxDatagramBytes+1), make([]byte, 0, wire.MaxDatagramBytes)
	for failures := 0; ; {
		size, from, err := c.socket.ReadFrom(datagram)
		c.mu.Lock()
		if err == nil {
			failures = 0
			c.stats.PacketsReceived++
			c.stats.BytesReceived += int64(size)
			c.stats.Dropped.count(c.receive(datagram[:size], from, plain))
		} else if failures++; errors.Is(err, net.ErrClosed) || failures == maxReadFailures {
			c.fail(fmt.Errorf("%w: the socket failed: %w", ErrDisconnected, err))
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
	}
}

// receive returns why it dropped the datagram, if it did.
func (c *Conn) receive(datagram []byte, from net.Addr, plain []byte) error {
	kind := wire.KindOf(datagram)
	if kind >= wire.KindInit && kind <= wire.KindReject {
		return c.handshake.receive(datagram, from)
	}
	if c.channel == nil {
		return wire.ErrForeign
	}
	payload, newest, err := c.channel.Open(plain, datagram)
	if err != nil {
		return err
	}
	c.heard, c.heardAt = true, c.now()
	if newest {
		c.remote = from // a router may give the opponent a new port at any time
	}

	switch {
	case kind.IsInputs():
		return c.mailbox.takeInputs(kind, payload, c.heardAt)
	case kind == wire.KindPing || kind == wire.KindPong:
		return c.takePing(kind, payload)
	case kind == wire.KindStream:
		defer c.notify()
		if err := c.stream.Receive(payload, c.takeMessage); err != nil {
			c.fail(fmt.Errorf("%w: the opponent broke the protocol: %w", ErrDisconnected, err))
			return err
		}
	}
	return nil // a kind from a later release
}

// send posts a message from outside the lock.
func (c *Conn) send(message wire.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.post(message)
}

// post queues a message. A failure ends the connection, which is where callers see it.
func (c *Conn) post(message wire.Message) {
	if c.err != nil || c.stream == nil {
		return
	}
	data, err := message.Encode()
	if err == nil {
		err = c.stream.Send(data)
	}
	if err != nil {
		c.fail(fmt.Errorf("%w: %w", ErrDisconnected, err))
	}
	select {
	case c.wakeTimer <- struct{}{}:
	default:
	}
}

func (c *Conn) seal(kind wire.Kind, payload []byte) {
	c.sealed = c.channel.Seal(c.sealed[:0], kind, payload)
	c.write(c.sealed, c.remote)
}

// write treats a failure as a lost packet: a network that is down may come back before the timeout.
func (c *Conn) write(datagram []byte, to net.Addr) {
	if len(datagram) == 0 {
		return
	}
	if _, err := c.socket.WriteTo(datagram, to); err == nil {
		c.stats.PacketsSent++
		c.stats.BytesSent += int64(len(datagram))
	}
}

func (c *Conn) timerLoop() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-c.closed:
			return
		case <-timer.C:
		case <-c.wakeTimer:
		}
		c.mu.Lock()
		now := c.now()
		timer.Reset(c.tick(now) - now)
		c.mu.Unlock()
	}
}

// tick does what is due, and returns when to come again.
func (c *Conn) tick(now time.Duration) (next time.Duration) {
	if c.channel != nil && now-c.heardAt >= c.options.Timeout {
		c.fail(fmt.Errorf("%w: nothing has come from the opponent for %v", ErrDisconnected, c.options.Timeout))
	}
	if c.err != nil {
		return never
	}
	next = c.handshake.tick(now)
	if c.channel == nil {
		return next
	}
	if c.stream.Busy() {
		c.stream.Tick()
		next = min(next, now+wire.StreamTick)
	}
	return min(next, c.ping(now), c.heardAt+c.options.Timeout)
}
