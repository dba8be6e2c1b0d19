package relayclient

import (
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// pairingQueuePackets bounds the datagrams that wait for the connection to the opponent to read them.
const pairingQueuePackets = 512

// Pairing is one meeting with one opponent, and so one connection to them. Its fields never change.
type Pairing struct {
	// Player is our seat.
	Player       rollback.Player
	OpponentKey  [32]byte
	OpponentName string
	// Dial says that we start the handshake.
	Dial      bool
	RelayOnly bool

	number int
	// queue takes datagrams to the opponent's connection, whose lock must not be taken under ours.
	queue chan queuedDatagram
}

type queuedDatagram struct {
	data []byte
	from net.Addr
}

func (p *Pairing) push(datagram []byte, from net.Addr) error {
	select {
	case p.queue <- queuedDatagram{slices.Clone(datagram), from}:
		return nil
	default:
		return transport.ErrOverflow
	}
}

// EventKind is what has happened to a pairing. Each has one Paired, any number of OpponentLeft, and
// one Unpaired before the next is Paired.
type EventKind int

const (
	// Paired comes before anyone is ready, so that a direct path is often there for the first frame.
	Paired EventKind = iota
	// OpponentLeft says that the relay no longer has both of us in the room.
	OpponentLeft
	// Unpaired says that nothing more is forwarded for the pairing.
	Unpaired
)

// Event tells the client's owner to open, check or close the connection to an opponent.
type Event struct {
	Kind    EventKind
	Pairing *Pairing
}

// emit does nothing if there is no pairing.
func (m *machine) emit(kind EventKind) {
	if m.pairing != nil {
		m.events = append(m.events, Event{kind, m.pairing})
		m.system.signalEvents()
	}
}

// pair follows a change in the room's pairing.
func (m *machine) pair(room *wire.Room) {
	player := wire.PlayerOf(room.Side)
	if room.Pairing == 0 || player == rollback.NoPlayer {
		m.emit(OpponentLeft) // the pairing stays, since a match that has gone direct plays on
		return
	}
	m.unpair()
	opponent := room.Seats[1-player]
	m.pairing = &Pairing{
		Player: player, OpponentName: opponent.Name, Dial: player == 1 || m.membership.mustDial, RelayOnly: m.config.RelayOnly,
		number: room.Pairing, queue: make(chan queuedDatagram, pairingQueuePackets),
	}
	copy(m.pairing.OpponentKey[:], opponent.Key)
	m.membership.mustDial = false
	m.emit(Paired)
}

func (m *machine) unpair() {
	m.emit(Unpaired)
	m.pairing = nil
}

// seatedPairing is nil unless the opponent is in the room.
func (m *machine) seatedPairing() *Pairing {
	if room := m.membership.room; room == nil || room.Pairing == 0 {
		return nil
	}
	return m.pairing
}

// HasEvents gives a value when there may be events to take.
func (c *Client) HasEvents() <-chan struct{} { return c.hasEvents }

// TakeEvents returns the events since the last call, oldest first.
func (c *Client) TakeEvents() (events []Event) {
	c.loop.Do(func(m *machine) { events, m.events = m.events, nil })
	return events
}

// Pairing returns the one with the opponent who is in our room, or nil.
func (c *Client) Pairing() (pairing *Pairing) {
	c.loop.Do(func(m *machine) { pairing = m.seatedPairing() })
	return pairing
}

// Reset asks for a new pairing with the same opponent, because the connection of this one has failed.
func (c *Client) Reset(pairing *Pairing) {
	c.loop.Post(wire.Message{Reset: &wire.Reset{Pairing: pairing.number}})
}

// Forwarder is the carrier.Carrier and the paths.Network of a pairing's connection. What is sent to
// carrier.ViaRelay goes through the relay, and anything else straight out of the client's UDP socket.
type Forwarder struct {
	client  *Client
	pairing *Pairing
	closed  chan struct{}
	closing sync.Once
}

// Forwarder returns the pairing's forwarder. Call it once for each.
func (c *Client) Forwarder(pairing *Pairing) *Forwarder {
	return &Forwarder{client: c, pairing: pairing, closed: make(chan struct{})}
}

// Send implements carrier.Carrier.
func (f *Forwarder) Send(datagram []byte, to net.Addr) error {
	f.client.loop.Do(func(m *machine) {
		switch {
		case to != carrier.ViaRelay:
			m.link.Write(datagram, to)
		case m.link.Err() == nil && m.pairing == f.pairing:
			m.link.Send(wire.KindForward, datagram)
		}
	})
	return nil
}

// Receive implements carrier.Carrier.
func (f *Forwarder) Receive(deliver func(datagram []byte, from net.Addr)) error {
	for {
		select {
		case <-f.closed:
			return net.ErrClosed
		case queued := <-f.pairing.queue:
			deliver(queued.data, queued.from)
		}
	}
}

// Close implements carrier.Carrier.
func (f *Forwarder) Close() error {
	f.closing.Do(func() { close(f.closed) })
	return nil
}

// OwnAddresses implements paths.Network.
func (f *Forwarder) OwnAddresses() (addresses []netip.AddrPort) {
	f.client.loop.Do(func(m *machine) { addresses = m.ownAddresses })
	return addresses
}

// MayProbe implements paths.Network.
func (f *Forwarder) MayProbe(address netip.AddrPort) bool {
	return paths.Plausible(address, f.client.onLoopback)
}

// SendWithTTL implements paths.Network.
func (f *Forwarder) SendWithTTL(datagram []byte, to netip.AddrPort, ttl int) {
	_ = f.client.udp.SendWithTTL(datagram, to, ttl) // without it, the probes that follow still get through most NATs
}
