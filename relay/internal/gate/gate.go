// Package gate is a relay's open port. It turns anyone's datagrams into packets from clients whose address
// and key are proven, forwards those that are for an opponent, and queues the rest for the lobby.
//
// Every goroutine that receives or sends has a Worker of its own. A packet between two players takes the
// lock of each of them in turn, just to decrypt and to encrypt, and shares with other matches only a read
// lock on the table of clients. Handshakes are slow, so they have a goroutine to themselves: see Run.
package gate

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
)

const (
	// maxWaitingPackets is several seconds of a full relay's uploads. The stream sends the rest again.
	maxWaitingPackets = 8192
	// maxWaitingHandshakes is in datagrams.
	maxWaitingHandshakes = 2048
)

// drop is why a datagram was thrown away.
type drop int

const (
	kept drop = iota
	dropForeign
	dropDamaged
	dropReplayed
	dropRate
	dropFull
	dropUnpaired
	dropBacklog
	dropCount
)

var dropNames = [dropCount]string{"", "foreign", "damaged", "replayed", "rate", "full", "unpaired", "backlog"}

func dropFor(err error) drop {
	switch {
	case errors.Is(err, wire.ErrReplayed):
		return dropReplayed
	case errors.Is(err, wire.ErrDamaged):
		return dropDamaged
	}
	return dropForeign
}

// Limits bound what strangers can use. Rates are by the second.
type Limits struct {
	Clients, ClientsPerAddress int
	Handshakes, Entries        int // for each address
	Packets                    int // for each client: that many to forward, and as many others
}

// Packet is a part of a client's reliable stream. The first Packet of each client has no payload, and says
// that it has connected.
type Packet struct {
	From    *Client
	Payload []byte
}

// Gate is the open port.
type Gate struct {
	identity   wire.Identity
	limits     Limits
	clients    clientTable
	packets    chan Packet
	handshakes chan received

	forwarded, halfOpen atomic.Int64
	dropped             [dropCount]atomic.Int64
}

type received struct {
	datagram []byte
	from     carrier.Path
}

// New returns a gate with no clients.
func New(identity wire.Identity, limits Limits) *Gate {
	return &Gate{
		identity: identity, limits: limits, clients: clientTable{byID: map[wire.ID]*Client{}},
		packets: make(chan Packet, maxWaitingPackets), handshakes: make(chan received, maxWaitingHandshakes),
	}
}

// Packets is the queue for the lobby.
func (g *Gate) Packets() <-chan Packet { return g.packets }

// Remove forgets a client. Call it once for each.
func (g *Gate) Remove(client *Client) {
	g.clients.remove(client.id)
	client.source.clients.Add(-1)
}

// Stats describe a gate.
type Stats struct {
	// Handshakes counts those under way.
	Handshakes int
	Forwarded  int64
	// Dropped has every reason.
	Dropped map[string]int64
}

// Stats may be called from any goroutine.
func (g *Gate) Stats() Stats {
	stats := Stats{Handshakes: int(g.halfOpen.Load()), Forwarded: g.forwarded.Load(), Dropped: map[string]int64{}}
	for reason := kept + 1; reason < dropCount; reason++ {
		stats.Dropped[dropNames[reason]] = g.dropped[reason].Load()
	}
	return stats
}

func (g *Gate) count(reason drop) {
	if reason != kept {
		g.dropped[reason].Add(1)
	}
}

func enqueue[T Packet | received](queue chan<- T, value T) drop {
	select {
	case queue <- value:
		return kept
	default:
		return dropBacklog
	}
}

// clientTable finds a client by the id on its packets. The id of a handshake under way has a nil client.
type clientTable struct {
	mu   sync.RWMutex
	byID map[wire.ID]*Client
}

func (t *clientTable) find(id wire.ID) (client *Client, known bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	client, known = t.byID[id]
	return client, known
}

func (t *clientTable) set(id wire.ID, client *Client) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byID[id] = client
}

func (t *clientTable) remove(id wire.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byID, id)
}

func (t *clientTable) size() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.byID)
}

// Worker is one goroutine's buffers for using a gate. It is a carrier.Handler.
type Worker struct {
	gate             *Gate
	outbox           *carrier.Outbox
	plain, encrypted []byte
}

// NewWorker returns a worker that sends through the outbox.
func (g *Gate) NewWorker(outbox *carrier.Outbox) *Worker {
	return &Worker{gate: g, outbox: outbox, plain: make([]byte, 0, wire.MaxDatagramBytes)}
}

// Flush sends what the worker has been given to send.
func (w *Worker) Flush() { w.outbox.Flush() }

// Receive takes a datagram from anyone, and reports whether a connected client sent it.
func (w *Worker) Receive(now time.Time, datagram []byte, from carrier.Path) (authentic bool) {
	kind := wire.KindOf(datagram)
	id, _ := wire.Addressee(datagram)
	client, known := w.gate.clients.find(id)
	reason := dropForeign
	switch {
	case client != nil && kind.IsEncrypted():
		reason = w.receiveFrom(now, client, datagram, from)
		authentic = reason == kept
	// A client's first packets may come before its Finish has been dealt with, so they queue behind that.
	case kind == wire.KindInit, known && client == nil:
		reason = enqueue(w.gate.handshakes, received{slices.Clone(datagram), from})
	}
	w.gate.count(reason)
	return authentic
}

func (w *Worker) receiveFrom(now time.Time, client *Client, datagram []byte, from carrier.Path) drop {
	payload, reason := client.decrypt(w, now, datagram, from)
	if reason != kept {
		return reason
	}
	switch wire.KindOf(datagram) {
	case wire.KindForward:
		opponent := client.Route.Opponent()
		if opponent == nil {
			return dropUnpaired
		}
		w.Send(opponent, wire.KindForward, payload)
		w.gate.forwarded.Add(1)
	case wire.KindLive:
		opponent, newest, ok := client.Route.Live(now, payload)
		if !ok {
			return dropUnpaired
		}
		if opponent != nil {
			w.Send(opponent, wire.KindLive, newest)
		}
	case wire.KindGroup:
		if !client.Route.Group(now, payload) {
			return dropUnpaired
		}
	case wire.KindStream:
		if len(payload) > 0 {
			return enqueue(w.gate.packets, Packet{client, slices.Clone(payload)})
		}
	}
	return kept
}

// Send encrypts a packet for a client.
func (w *Worker) Send(to *Client, kind wire.Kind, payload []byte) {
	to.mu.Lock()
	w.encrypted = to.channel.Encrypt(w.encrypted[:0], kind, payload)
	path := to.path
	to.mu.Unlock()
	w.outbox.Send(w.encrypted, path)
}
