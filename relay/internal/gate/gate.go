// Package gate is a relay's open port: it turns datagrams from anyone into messages from clients
// whose address and key are proven. It has no socket, goroutine or lock of its own.
package gate

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A cookie is good in the epoch that it was made in, and the next.
	cookieEpoch = 30 * time.Second
	// halfOpenLife is how long a handshake may take once the address is proven.
	halfOpenLife = 10 * time.Second
	maxHalfOpen  = 4096
	// maxSources bounds the addresses remembered, and sourceLife is how long an idle one is.
	maxSources = 1 << 16
	sourceLife = 5 * time.Minute
	// spareClients is how many may be connected beyond the limits, to be told that they are.
	spareClients = 256
)

// Drop is why a datagram was thrown away.
type Drop string

// The reasons, all of which Drops lists.
const (
	DropForeign  Drop = "foreign"
	DropDamaged  Drop = "damaged"
	DropReplayed Drop = "replayed"
	DropRate     Drop = "rate"
	DropFull     Drop = "full"
	DropUnpaired Drop = "unpaired"
)

// Drops lists every reason.
func Drops() []Drop {
	return []Drop{DropForeign, DropDamaged, DropReplayed, DropRate, DropFull, DropUnpaired}
}

func dropFor(err error) Drop {
	switch {
	case errors.Is(err, wire.ErrReplayed):
		return DropReplayed
	case errors.Is(err, wire.ErrDamaged):
		return DropDamaged
	}
	return DropForeign
}

// Sender sends a datagram without blocking, and does not keep it.
type Sender interface {
	Send(datagram []byte, to netip.AddrPort)
}

// Path is a way to a client.
type Path struct {
	Sender  Sender
	Address netip.AddrPort
	// Stream is set for a WebSocket, whose address TCP has proven.
	Stream bool
}

func (p Path) send(datagram []byte) { p.Sender.Send(datagram, p.Address) }

// Handler is what is behind the gate.
type Handler interface {
	// Message is first called with a client's Hello.
	Message(from *Client, message wire.Message)
	// Forward reports whether the client has an opponent to take the datagram.
	Forward(from *Client, datagram []byte) bool
	// Live reports whether the payload has inputs of the client's match.
	Live(from *Client, payload []byte) bool
	// Gone is called once for each client that said hello.
	Gone(client *Client)
}

// Limits bound what strangers can use. Rates are by the second.
type Limits struct {
	Clients, ClientsPerAddress int
	Handshakes, Entries        int // for each address
	Packets, Messages          int // for each client
}

// Gate is the open port.
type Gate struct {
	identity wire.Identity
	limits   Limits
	handler  Handler
	secret   [32]byte

	clients  map[wire.ID]*Client
	admitted int
	busy     map[*Client]struct{} // those whose streams need ticks
	halfOpen map[wire.ID]*halfOpen
	byInit   map[string]*halfOpen
	sources  map[netip.Prefix]*source
	plain    []byte
	sealed   []byte
}

type halfOpen struct {
	answerer *wire.Answerer
	init     string
	path     Path
	since    time.Time
}

// source is a proven address, or for IPv6 the /64 that one subscriber has.
type source struct {
	clients    int
	handshakes *rate.Limiter
	entries    *rate.Limiter
	usedAt     time.Time
}

// SourceOf is the part of an address that limits apply to.
func SourceOf(address netip.Addr) netip.Prefix {
	address = address.Unmap().WithZone("")
	prefix, _ := address.Prefix(min(address.BitLen(), 64)) // the length is always in range
	return prefix
}

// New returns a gate with no clients.
func New(identity wire.Identity, limits Limits, handler Handler) *Gate {
	g := &Gate{
		identity: identity, limits: limits, handler: handler, plain: make([]byte, 0, wire.MaxDatagramBytes),
		clients: map[wire.ID]*Client{}, busy: map[*Client]struct{}{}, sources: map[netip.Prefix]*source{},
		halfOpen: map[wire.ID]*halfOpen{}, byInit: map[string]*halfOpen{},
	}
	_, _ = rand.Read(g.secret[:]) // never fails
	return g
}

// Receive takes a datagram, and returns why it was dropped, or "".
func (g *Gate) Receive(now time.Time, datagram []byte, from Path) Drop {
	id, _ := wire.Addressee(datagram)
	switch kind := wire.KindOf(datagram); {
	case kind == wire.KindInit:
		return g.takeInit(now, datagram, from)
	case kind == wire.KindFinish && g.halfOpen[id] != nil:
		return g.takeFinish(now, datagram, from, g.halfOpen[id])
	case kind.IsSealed() && g.clients[id] != nil:
		return g.clients[id].receive(now, datagram, from)
	}
	return DropForeign
}

func (g *Gate) cookie(address netip.AddrPort, at time.Time) []byte {
	mac := hmac.New(sha256.New, g.secret[:])
	mac.Write(address.AppendTo(binary.LittleEndian.AppendUint64(nil, uint64(at.UnixNano()/int64(cookieEpoch)))))
	return mac.Sum(nil)[:wire.CookieBytes]
}

// takeInit keeps nothing, and answers with fewer bytes than it got, until a cookie has come back.
func (g *Gate) takeInit(now time.Time, init []byte, from Path) Drop {
	cookie, err := wire.CookieOf(init)
	if errors.Is(err, wire.ErrVersion) {
		from.send(wire.Reject(init, wire.ReasonVersion))
	}
	if err != nil {
		return dropFor(err)
	}
	if fresh := g.cookie(from.Address, now); !from.Stream && !hmac.Equal(cookie, fresh) &&
		!hmac.Equal(cookie, g.cookie(from.Address, now.Add(-cookieEpoch))) {
		from.send(wire.AskForCookie(init, fresh))
		return ""
	}
	if known := g.byInit[string(init)]; known != nil {
		known.path = from
		from.send(known.answerer.Response())
		return ""
	}

	origin := g.source(now, from)
	if origin == nil || len(g.halfOpen) >= maxHalfOpen {
		return DropFull
	}
	if !origin.handshakes.AllowN(now, 1) {
		return DropRate
	}
	answerer, err := wire.Answer(g.identity, init)
	if err != nil {
		return dropFor(err)
	}
	if g.halfOpen[answerer.ID()] != nil || g.clients[answerer.ID()] != nil {
		return DropFull // the next try draws another id
	}
	opened := &halfOpen{answerer: answerer, init: string(init), path: from, since: now}
	g.halfOpen[answerer.ID()], g.byInit[opened.init] = opened, opened
	from.send(answerer.Response())
	return ""
}

// source is nil if the address is new and there is no room for it.
func (g *Gate) source(now time.Time, path Path) *source {
	prefix := SourceOf(path.Address.Addr())
	if g.sources[prefix] == nil && len(g.sources) < maxSources {
		// The bursts let everyone at a LAN party start at the same moment.
		g.sources[prefix] = &source{
			handshakes: rate.NewLimiter(rate.Limit(g.limits.Handshakes), 2*g.limits.ClientsPerAddress+g.limits.Handshakes),
			entries:    rate.NewLimiter(rate.Limit(g.limits.Entries), g.limits.ClientsPerAddress),
		}
	}
	origin := g.sources[prefix]
	if origin != nil {
		origin.usedAt = now
	}
	return origin
}

func (g *Gate) takeFinish(now time.Time, finish []byte, from Path, opened *halfOpen) Drop {
	origin := g.source(now, opened.path)
	if origin == nil || len(g.clients) >= g.limits.Clients+spareClients {
		return DropFull
	}
	if !origin.handshakes.AllowN(now, 1) {
		return DropRate
	}
	channel, err := opened.answerer.Complete(finish)
	if err != nil {
		return dropFor(err)
	}
	g.forget(opened)
	path := opened.path
	if from.Stream {
		path = from
	}
	g.clients[opened.answerer.ID()] = newClient(g, now, opened.answerer.ID(), channel, path, origin)
	return ""
}

func (g *Gate) forget(opened *halfOpen) {
	delete(g.halfOpen, opened.answerer.ID())
	delete(g.byInit, opened.init)
}

// Tick sends what the streams have due. Call it every wire.StreamTick.
func (g *Gate) Tick() {
	for client := range g.busy {
		if client.stream.Tick(); !client.stream.Busy() {
			delete(g.busy, client)
		}
	}
}

// Sweep measures round trips, and forgets what has timed out. Call it about ten times a second.
func (g *Gate) Sweep(now time.Time) {
	for _, client := range g.clients {
		client.sweep(now)
	}
	for _, opened := range g.halfOpen {
		if now.Sub(opened.since) > halfOpenLife {
			g.forget(opened)
		}
	}
	for prefix, origin := range g.sources {
		if origin.clients == 0 && now.Sub(origin.usedAt) > sourceLife {
			delete(g.sources, prefix)
		}
	}
}

// CloseAll ends every connection, and gives the reason.
func (g *Gate) CloseAll(cause wire.Cause, text string) {
	for _, client := range g.clients {
		client.Close(cause, text)
	}
}

// Clients counts the connections, those that are being closed included.
func (g *Gate) Clients() int { return len(g.clients) }

// Handshakes counts those under way.
func (g *Gate) Handshakes() int { return len(g.halfOpen) }
