package gate

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	helloTime = 10 * time.Second
	// lingerTime is how long a closed client gets to acknowledge the reason.
	lingerTime = 2 * time.Second

	measureSpacing   = 2 * time.Second
	challengeSpacing = 100 * time.Millisecond
	tokenBytes       = 8
	// challengeBytes is the size of a whole challenge. A shorter packet earns none.
	challengeBytes = wire.MaxDatagramBytes - wire.MaxPayloadBytes + tokenBytes

	// congestedPackets of backlog mean that whatever can wait, should. Past maxBacklogPackets the
	// client is dropped.
	congestedPackets  = 32
	maxBacklogPackets = 1024
	// The bursts cover what piles up at a client while its link is down for wire.RejoinTime.
	packetBurstSeconds  = 4
	messageBurstSeconds = 15
)

// Client is one connection.
type Client struct {
	// Key is the public key that the client proved, and Hello its own word. Hello is set before the
	// handler hears of the client.
	Key   [32]byte
	Hello *wire.Hello
	// RoundTrip is 0 until it has been measured.
	RoundTrip time.Duration

	gate    *Gate
	id      wire.ID
	channel *wire.Channel
	stream  *wire.Stream
	origin  *source
	path    Path

	since, heardAt   time.Time
	closing, saidBye bool
	closingSince     time.Time // set by the sweep that first sees it
	packets          *rate.Limiter
	messages         *rate.Limiter
	challenge        challenge
}

// challenge proves that the client receives on a path, and times the round trip.
type challenge struct {
	token   [tokenBytes]byte
	path    Path
	sentAt  time.Time
	pending bool
	resent  bool
}

func newClient(g *Gate, now time.Time, id wire.ID, channel *wire.Channel, path Path, origin *source) *Client {
	c := &Client{
		Key: channel.PeerKey, gate: g, id: id, channel: channel, origin: origin, path: path, since: now, heardAt: now,
		packets:  rate.NewLimiter(rate.Limit(g.limits.Packets), packetBurstSeconds*g.limits.Packets),
		messages: rate.NewLimiter(rate.Limit(g.limits.Messages), messageBurstSeconds*g.limits.Messages),
	}
	c.stream = wire.NewStream(wire.MaxRelayMessageBytes, func(payload []byte) { c.seal(wire.KindStream, payload, c.path) })
	origin.clients++
	c.ask(now, path)
	return c
}

func (c *Client) seal(kind wire.Kind, payload []byte, path Path) {
	c.gate.sealed = c.channel.Seal(c.gate.sealed[:0], kind, payload)
	path.send(c.gate.sealed)
}

func (c *Client) receive(now time.Time, datagram []byte, from Path) Drop {
	payload, newest, err := c.channel.Open(c.gate.plain, datagram)
	if err != nil {
		return dropFor(err)
	}
	if !c.packets.AllowN(now, 1) {
		return DropRate
	}
	c.heardAt = now
	mayMove := newest && from != c.path
	switch wire.KindOf(datagram) {
	case wire.KindForward:
		if c.closing || c.Hello == nil || !c.gate.handler.Forward(c, payload) {
			return DropUnpaired
		}
	case wire.KindLive:
		if c.closing || c.Hello == nil || !c.gate.handler.Live(c, payload) {
			return DropUnpaired
		}
	case wire.KindProbe:
		probe, err := wire.ParseProbe(payload)
		if err != nil {
			return DropDamaged
		}
		// From a path that is yet to be proven a packet earns one reply: the challenge or the echo.
		if mayMove = mayMove && probe.Path != wire.ScoutPath; !mayMove || from.Stream {
			c.seal(wire.KindEcho, payload, from)
		}
	case wire.KindProof:
		c.takeProof(now, payload, from)
		return ""
	case wire.KindStream:
		if err := c.stream.Receive(payload, func(data []byte) { c.takeMessage(now, data) }); err != nil {
			c.Close(wire.CauseProtocol, err.Error())
			return DropDamaged
		}
	}

	// A client with the keys could forge its source address to aim our traffic at someone else.
	if mayMove && from.Stream {
		c.moveTo(from)
	} else if mayMove && len(datagram) >= challengeBytes && (c.challenge.path != from || now.Sub(c.challenge.sentAt) >= challengeSpacing) {
		c.ask(now, from)
	}
	return ""
}

func (c *Client) ask(now time.Time, path Path) {
	question := &c.challenge
	if question.resent = question.pending && question.path == path && path != c.path; !question.resent {
		_, _ = rand.Read(question.token[:]) // never fails
	}
	question.path, question.sentAt, question.pending = path, now, true
	c.seal(wire.KindChallenge, question.token[:], path)
}

func (c *Client) takeProof(now time.Time, token []byte, from Path) {
	question := &c.challenge
	if !question.pending || from != question.path || string(token) != string(question.token[:]) {
		return
	}
	question.pending = false
	if sample := max(now.Sub(question.sentAt), 1); c.RoundTrip == 0 && !question.resent {
		c.RoundTrip = sample
	} else if !question.resent {
		c.RoundTrip += (sample - c.RoundTrip) / 4
	}
	if from != c.path {
		c.moveTo(from)
	}
}

func (c *Client) moveTo(path Path) {
	c.path = path
	if c.Hello != nil {
		c.Welcome()
	}
}

// Welcome tells the client where it is seen from, and what this relay can do.
func (c *Client) Welcome() {
	welcome := &wire.Welcome{Address: c.Address()}
	if len(c.Hello.Features) > 0 {
		welcome.Features = wire.KnownFeatures()
	}
	c.Send(wire.Message{Welcome: welcome})
}

func (c *Client) takeMessage(now time.Time, data []byte) {
	g := c.gate
	message, err := wire.ParseMessage(data)
	switch {
	case c.closing:
	case err != nil:
		c.Close(wire.CauseProtocol, "the relay could not read a message")
	case !c.messages.AllowN(now, 1):
		c.Close(wire.CauseLimit, fmt.Sprintf("the relay takes %d messages a second", g.limits.Messages))
	case message.Bye != nil:
		c.closing, c.saidBye = true, true
	case c.Hello != nil && message == wire.Message{}:
		if answer, ok := wire.AnswerUnknown(data, c.Hello.Features); ok {
			c.Send(answer)
		}
	case c.Hello != nil:
		if message.Hello == nil {
			g.handler.Message(c, message)
		}
	case message.Hello == nil:
		c.Close(wire.CauseProtocol, "the first message must be a hello")
	default:
		c.Hello = message.Hello
		g.admitted++
		g.handler.Message(c, message)
	}
}

// Excess says which limit on connections this client is beyond, if any.
func (c *Client) Excess() string {
	switch limits := c.gate.limits; {
	case c.gate.admitted > limits.Clients:
		return "the relay is full; try again later, or use another"
	case c.origin.clients > limits.ClientsPerAddress:
		return fmt.Sprintf("the relay is full for your address: it takes %d connections from each", limits.ClientsPerAddress)
	}
	return ""
}

func (c *Client) sweep(now time.Time) {
	if c.closing && c.closingSince.IsZero() {
		c.closingSince = now
	}
	switch {
	case c.closing && (!c.stream.Busy() || now.Sub(c.closingSince) > lingerTime),
		c.Silence(now) > wire.RejoinTime,
		c.Hello == nil && now.Sub(c.since) > helloTime:
		c.remove()
	case now.Sub(c.challenge.sentAt) > measureSpacing:
		c.ask(now, c.path)
	}
}

func (c *Client) remove() {
	g := c.gate
	c.closing = true
	c.origin.clients--
	delete(g.clients, c.id)
	delete(g.busy, c)
	if c.Hello != nil {
		g.admitted--
		g.handler.Gone(c)
	}
}

// Address is where the client's UDP socket is seen. It is invalid over WebSocket.
func (c *Client) Address() netip.AddrPort {
	if c.path.Stream {
		return netip.AddrPort{}
	}
	return c.path.Address
}

// Source is the address that the client is heard from, by either way.
func (c *Client) Source() netip.Addr { return c.path.Address.Addr() }

// SaidBye reports that the client meant to go.
func (c *Client) SaidBye() bool { return c.saidBye }

// Silence is the time since the client's last packet.
func (c *Client) Silence(now time.Time) time.Duration { return now.Sub(c.heardAt) }

// Closing reports that the client has said goodbye or been closed, and will soon be Gone.
func (c *Client) Closing() bool { return c.closing }

// MayEnter takes one try at a room from the allowance of the client's address.
func (c *Client) MayEnter(now time.Time) bool { return c.origin.entries.AllowN(now, 1) }

// Congested reports that the client is slow to take what it is sent.
func (c *Client) Congested() bool { return c.stream.Backlog() >= congestedPackets }

// Forward passes on a datagram from the opponent.
func (c *Client) Forward(datagram []byte) { c.seal(wire.KindForward, datagram, c.path) }

// Live sends the opponent's newest inputs.
func (c *Client) Live(payload []byte) { c.seal(wire.KindLive, payload, c.path) }

// Move ends the connection, and says where to make another.
func (c *Client) Move(move wire.Move) {
	c.Send(wire.Message{Move: &move})
	c.closing = true
}

// Send queues a message. A client that lets too many pile up is closed.
func (c *Client) Send(message wire.Message) {
	if c.closing {
		return
	}
	data, err := message.Encode()
	if err != nil || c.stream.Backlog() > maxBacklogPackets || c.stream.Send(data) != nil {
		c.closing = true
		return
	}
	c.gate.busy[c] = struct{}{}
}

// Close tells the client why its connection ends. The handler hears of it in a later Sweep.
func (c *Client) Close(cause wire.Cause, text string) {
	c.Send(wire.Message{Denied: &wire.Denied{Cause: cause, Text: text}})
	c.closing = true
}
