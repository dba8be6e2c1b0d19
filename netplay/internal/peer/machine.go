package peer

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/paths"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

// redialTime is how long the last message of a handshake through a relay may go unanswered.
const redialTime = 3 * time.Second

// machine is the protocol between two players. It has no goroutine, lock, socket or clock.
type machine struct {
	config   Config
	link     *transport.Link
	dialer   *transport.Dialer   // nil on a side that only listens, and through a relay once the opponent is heard
	listener *transport.Listener // nil on the dialer of a direct match
	paths    *paths.Chooser      // nil in a direct match
	redialAt time.Duration
	remote   net.Addr // where packets go in a direct match

	sendToCarrier func(datagram []byte, to net.Addr) error
	allowance     relayAllowance

	// These are of the latest handshake.
	establishedAt time.Duration
	opponentKey   [32]byte
	binding       [32]byte
	pinger        pinger

	match matchState
	inbox inbox
}

func newMachine(config Config, send func([]byte, net.Addr) error) *machine {
	m := &machine{config: config, sendToCarrier: send, allowance: newRelayAllowance()}
	m.link = transport.NewLink(config.Config, "the opponent", m, m.send)
	if config.Dial != nil {
		m.dialer = transport.NewDialer(m.link, *config.Dial)
	}
	if config.Dial == nil || config.Relayed != nil {
		m.listener = transport.NewListener(m.link)
	}
	if relayed := config.Relayed; relayed != nil {
		m.paths = paths.New(m.link, relayed.Network, relayed.RelayOnly)
	}
	return m
}

func (m *machine) relayed() bool { return m.config.Relayed != nil }

// Receive implements transport.Protocol.
func (m *machine) Receive(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	if kind.IsHandshake() {
		return m.receiveHandshake(datagram, from)
	}
	payload, newest, err := m.link.Decrypt(datagram)
	if m.relayed() && errors.Is(err, wire.ErrReplayed) {
		m.observe(kind, from, false)
		return nil // the copy that took the slower path
	}
	if err != nil {
		return err
	}
	m.observe(kind, from, newest)
	if m.relayed() {
		m.dialer = nil // its work is done
	}

	switch {
	case kind.IsInputs():
		return m.receiveInputs(kind, payload)
	case kind == wire.KindPing:
		return m.receivePing(payload)
	case kind == wire.KindPong:
		return m.receivePong(payload)
	case kind == wire.KindProbe && m.relayed():
		return m.paths.ReceiveProbe(payload, from)
	case kind == wire.KindEcho && m.relayed():
		return m.paths.ReceiveEcho(payload)
	case kind == wire.KindSignature:
		return m.receiveSignature(payload)
	case kind == wire.KindStream:
		return m.link.ReceiveStream(payload)
	}
	return nil // a kind from a later release
}

// observe learns from an authentic packet where the opponent is. A NAT may give them a new port at any time.
func (m *machine) observe(kind wire.Kind, from net.Addr, newest bool) {
	switch {
	case m.relayed():
		if kind.IsInputs() {
			m.paths.ObserveFlow(from)
		}
		m.paths.Observe(kind, from, newest)
	case newest:
		m.setRemote(from)
	}
}

// setRemote has a listener reply from the address that was dialled, and a dialer from any.
func (m *machine) setRemote(from net.Addr) {
	m.remote = from
	if m.listener == nil {
		m.remote = carrier.AnySource(from)
	}
}

func (m *machine) receiveHandshake(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	forListener := kind == wire.KindInit || kind == wire.KindFinish
	var channel *wire.Channel
	err := wire.ErrForeign
	switch {
	case m.relayed() && from != carrier.ViaRelay:
	case forListener && m.listener != nil:
		channel, err = m.listen(datagram, from)
	case !forListener && m.dialer != nil:
		channel, err = m.dialer.Receive(datagram, from)
	}
	if channel == nil {
		return err
	}
	return m.establish(channel, from)
}

func (m *machine) listen(datagram []byte, from net.Addr) (*wire.Channel, error) {
	// Two players who rejoin at once both dial. Player 0 gives way.
	if m.dialer != nil && !m.link.Established() {
		if m.config.Player != 0 {
			return nil, wire.ErrForeign
		}
		m.dialer = nil
	}
	mayRejoin := m.relayed() && m.match.phase != matchNone
	return m.listener.Receive(datagram, from, m.link.Established() && !mayRejoin)
}

// establish ends a handshake. Through a relay it may be the second, of an opponent who rejoins.
func (m *machine) establish(channel *wire.Channel, from net.Addr) error {
	if m.relayed() && channel.PeerKey != m.config.Relayed.OpponentKey {
		return wire.ErrDamaged
	}
	m.inbox.rejoined = m.link.Established() && m.dialer == nil
	if m.inbox.rejoined && !m.match.hasSession() {
		m.link.Fail(neterr.ErrOpponentLeft)
		return nil
	}
	m.establishedAt, m.pinger = m.link.Now(), pinger{}
	m.redialAt = m.establishedAt + redialTime
	m.opponentKey, m.binding = channel.PeerKey, channel.Binding
	m.setRemote(from)
	if m.relayed() {
		m.paths.Reset()
	}
	m.link.Establish(channel)
	return nil
}

// Route implements transport.Protocol.
func (m *machine) Route(datagram []byte) {
	if m.relayed() {
		m.paths.Route(datagram)
	} else {
		m.link.Write(datagram, m.remote)
	}
}

// redialIfUnanswered starts the handshake again. Our Init may have reached the opponent before the relay's word
// of a new pairing did, and so have been answered by a connection that they then closed.
func (m *machine) redialIfUnanswered() {
	if m.relayed() && m.link.Established() && m.link.Now() >= m.redialAt {
		m.dialer, m.redialAt = transport.NewDialer(m.link, *m.config.Dial), transport.Never
	}
}

// Tick implements transport.Protocol.
func (m *machine) Tick() (next time.Duration) {
	next = transport.Never
	if m.dialer != nil {
		m.redialIfUnanswered()
		next = m.dialer.Tick()
	}
	if !m.link.Established() {
		return next
	}
	if m.inbox.hello == nil && m.link.Now()-m.establishedAt > m.config.Timeout {
		m.link.Fail(fmt.Errorf("%w: the opponent never said hello", neterr.ErrDisconnected))
	}
	if m.relayed() {
		next = min(next, m.paths.Tick())
	}
	return min(next, m.ping())
}
