package gate

import (
	"crypto/rand"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/forward"
)

const (
	measureSpacing   = 2 * time.Second
	challengeSpacing = 100 * time.Millisecond
	challengeBytes   = 8
	// challengePacketBytes is the size of a whole challenge. A shorter packet gets none, so that a forged
	// source address amplifies nothing.
	challengePacketBytes = wire.MaxDatagramBytes - wire.MaxPayloadBytes + challengeBytes
	// packetBurstSeconds covers what piles up at a client while its link is down for wire.RejoinTime.
	packetBurstSeconds = 4
)

// Client is one encrypted connection. Its methods may be called from any goroutine.
type Client struct {
	// Key is the public key that the client proved.
	Key    [32]byte
	id     wire.ID
	source *source
	// Route is for the lobby to set.
	Route forward.Port[Client]

	// These are held by value and side by side, because a cache miss costs as much as decrypting a packet.
	mu        sync.Mutex // guards the fields below
	path      carrier.Path
	heardAt   time.Time
	forwards  rate.Limiter
	channel   wire.Channel
	rtt       time.Duration
	challenge challenge
	// others limits all but Forward packets. Those have a limit of their own, because the opponent can make
	// a client send any number of them, and must not be able to crowd out its uploads.
	others rate.Limiter
}

// challenge proves that the client receives on a path, and times the round trip.
type challenge struct {
	random  [challengeBytes]byte
	path    carrier.Path
	sentAt  time.Time
	pending bool
	resent  bool
}

// reply is a packet that was encrypted under a client's lock, to be sent once that is released.
type reply struct {
	datagram []byte
	to       carrier.Path
}

func (r reply) send(w *Worker) {
	if r.datagram != nil {
		w.outbox.Send(r.datagram, r.to)
	}
}

func (c *Client) newReply(w *Worker, kind wire.Kind, payload []byte, to carrier.Path) reply {
	w.encrypted = c.channel.Encrypt(w.encrypted[:0], kind, payload)
	return reply{w.encrypted, to}
}

// decrypt returns a packet's payload, and answers whatever concerns only the connection itself.
func (c *Client) decrypt(w *Worker, now time.Time, datagram []byte, from carrier.Path) (payload []byte, reason drop) {
	var answer reply
	defer func() { answer.send(w) }()
	c.mu.Lock()
	defer c.mu.Unlock()
	payload, newest, err := c.channel.Decrypt(w.plain, datagram)
	if err != nil {
		return nil, dropFor(err)
	}
	kind, limiter := wire.KindOf(datagram), &c.others
	if kind == wire.KindForward {
		limiter = &c.forwards
	}
	if !limiter.AllowN(now, 1) {
		return nil, dropRate
	}
	c.heardAt = now
	wantsToMove := newest && from != c.path
	switch kind {
	case wire.KindProof:
		c.takeProof(now, payload, from)
		return payload, kept
	case wire.KindProbe:
		probe, err := wire.ParseProbe(payload)
		if err != nil {
			return nil, dropDamaged
		}
		// From a path that is yet to be proven a packet gets one reply: the challenge or the echo.
		wantsToMove = wantsToMove && probe.Path != wire.TrialPath
		if !wantsToMove || from.Proven() {
			answer = c.newReply(w, wire.KindEcho, payload, from)
		}
	}

	// A client with the keys could forge its source address to aim our traffic at someone else.
	switch {
	case !wantsToMove:
	case from.Proven():
		c.path = from
	case len(datagram) < challengePacketBytes:
	case c.challenge.path != from || now.Sub(c.challenge.sentAt) >= challengeSpacing:
		answer = c.newChallenge(w, now, from)
	}
	return payload, kept
}

func (c *Client) newChallenge(w *Worker, now time.Time, path carrier.Path) reply {
	ch := &c.challenge
	ch.resent = ch.pending && ch.path == path && path != c.path
	if !ch.resent {
		_, _ = rand.Read(ch.random[:]) // never fails
	}
	ch.path, ch.sentAt, ch.pending = path, now, true
	return c.newReply(w, wire.KindChallenge, ch.random[:], path)
}

func (c *Client) takeProof(now time.Time, proof []byte, from carrier.Path) {
	ch := &c.challenge
	if !ch.pending || from != ch.path || string(proof) != string(ch.random[:]) {
		return
	}
	ch.pending = false
	c.path = from
	switch sample := max(now.Sub(ch.sentAt), 1); {
	case ch.resent: // there is no telling which copy was answered
	case c.rtt == 0:
		c.rtt = sample
	default:
		c.rtt += (sample - c.rtt) / 4
	}
}

// MeasureRTT times the round trip to a client, if that has not been done lately.
func (w *Worker) MeasureRTT(now time.Time, c *Client) {
	var question reply
	c.mu.Lock()
	if now.Sub(c.challenge.sentAt) > measureSpacing {
		question = c.newChallenge(w, now, c.path)
	}
	c.mu.Unlock()
	question.send(w)
}

// RTT is the round trip to the client, or 0 until that has been measured.
func (c *Client) RTT() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rtt
}

// Silence is the time since the client's last packet.
func (c *Client) Silence(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return now.Sub(c.heardAt)
}

// Path is the way that packets go to the client now.
func (c *Client) Path() carrier.Path {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.path
}

// Binding is the same at both ends of this connection, and differs from any other's.
func (c *Client) Binding() [32]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.channel.Binding
}

// Address is where the client is heard from, by any carrier.
func (c *Client) Address() netip.Addr { return c.Path().Remote.Addr() }

// ClientsAtAddress counts the connections from the address that this one came from, itself included.
func (c *Client) ClientsAtAddress() int { return int(c.source.clients.Load()) }

// MayEnter takes one try at a room from the allowance of the client's address.
func (c *Client) MayEnter(now time.Time) bool { return c.source.entries.AllowN(now, 1) }
