package relay_test

import (
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

const mouthAddress = "192.0.2.200:7777"

// mouth stands between a real client and the relay, with the keys of both, and changes what the client
// says. Together they are a dishonest client.
type mouth struct {
	// message returns what to send instead. packet reports whether to pass an encrypted packet on.
	message func(wire.Message) []wire.Message
	packet  func(wire.Kind) bool
	// forwarded sees each datagram that comes from the opponent.
	forwarded func([]byte)

	mu     sync.Mutex
	socket net.PacketConn
	// Each of these has the client's side first.
	far      [2]net.Addr
	channels [2]*wire.Channel
	streams  [2]*wire.Stream
	answerer *wire.Answerer
	dialer   *wire.Dialer
}

func (p *player) speakThrough(m *mouth) {
	p.home = mouthAddress
	m.open(p.w, p.options.Key)
}

// open connects to the relay as the player with that key, and waits at mouthAddress for the real client.
func (m *mouth) open(w *internet, key netplay.Key) {
	t := w.t
	own, err := wire.NewIdentity(key)
	require.NoError(t, err)
	relays, err := wire.NewIdentity(w.config.Key)
	require.NoError(t, err)
	m.dialer, err = wire.NewDialer(own)
	require.NoError(t, err)
	m.socket, err = w.network.ListenPacket(mouthAddress)
	require.NoError(t, err)
	t.Cleanup(func() { _ = m.socket.Close() })
	m.far[1] = net.UDPAddrFromAddrPort(netip.MustParseAddrPort(relayAddress))
	_, _ = m.socket.WriteTo(m.dialer.Init(), m.far[1])
	go func() {
		buffer := make([]byte, wire.MaxDatagramBytes)
		for size, from, err := m.socket.ReadFrom(buffer); err == nil; size, from, err = m.socket.ReadFrom(buffer) {
			m.mu.Lock()
			m.receive(buffer[:size], from, relays)
			m.mu.Unlock()
		}
	}()
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(wire.StreamTick) {
			m.mu.Lock()
			for _, stream := range m.streams {
				if stream != nil {
					stream.Tick()
				}
			}
			m.mu.Unlock()
		}
	}()
	t.Cleanup(func() { time.Sleep(second) })
}

func (m *mouth) send(side int, kind wire.Kind, payload []byte) {
	if m.channels[side] != nil {
		_, _ = m.socket.WriteTo(m.channels[side].Encrypt(nil, kind, payload), m.far[side])
	}
}

func (m *mouth) establish(side int, channel *wire.Channel) {
	if channel != nil && m.channels[side] == nil {
		m.channels[side] = channel
		m.streams[side] = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { m.send(side, wire.KindStream, payload) })
	}
}

func (m *mouth) receive(datagram []byte, from net.Addr, relays wire.Identity) {
	side := 0
	if from.String() == relayAddress {
		side = 1
	}
	switch kind := wire.KindOf(datagram); kind {
	case wire.KindCookie:
		m.dialer.TakeCookie(datagram)
		_, _ = m.socket.WriteTo(m.dialer.Init(), from)
	case wire.KindResponse:
		channel, finish, _ := m.dialer.Complete(datagram)
		m.establish(1, channel)
		_, _ = m.socket.WriteTo(finish, from)
	case wire.KindInit:
		if m.answerer == nil {
			m.answerer, _ = wire.Answer(relays, datagram)
			m.far[0] = from // and no later sender: the opponent probes this address too
		}
		_, _ = m.socket.WriteTo(m.answerer.Response(), from)
	case wire.KindFinish:
		channel, _ := m.answerer.Complete(datagram)
		m.establish(0, channel)
	default:
		if m.channels[side] == nil {
			return
		}
		switch payload, _, err := m.channels[side].Decrypt(nil, datagram); {
		case err != nil:
		case kind == wire.KindStream:
			_ = m.streams[side].Receive(payload, func(data []byte) { m.pass(side, data) })
		case side == 1 || m.packet == nil || m.packet(kind):
			if m.send(1-side, kind, payload); side == 1 && kind == wire.KindForward && m.forwarded != nil {
				m.forwarded(payload)
			}
		}
	}
}

func (m *mouth) pass(side int, data []byte) {
	message, _ := wire.ParseMessage(data)
	said := []wire.Message{message}
	if side == 0 && m.message != nil {
		said = m.message(message)
	}
	for _, message := range said {
		data, _ := message.Encode()
		_ = m.streams[1-side].Send(data)
	}
}

// say tells the relay something of the mouth's own.
func (m *mouth) say(message wire.Message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, _ := message.Encode()
	_ = m.streams[1].Send(data)
}
