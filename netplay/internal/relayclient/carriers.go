package relayclient

import (
	"errors"
	"net"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A WebSocket is tried when UDP has brought no handshake for the first of these times, or nothing
	// at all for the second.
	webSocketAfterDial    = time.Second
	webSocketAfterSilence = 2 * time.Second
	webSocketRetry        = 500 * time.Millisecond
	// tryUDPSpacing is how often UDP is tried again from a WebSocket.
	tryUDPSpacing = 2 * time.Second
)

var errNoWebSocket = errors.New("no WebSocket is open")

// webSocketPhase is the state of the one WebSocket that a client may have:
//
//	webSocketNone --wantWebSocket--> webSocketPending --webSocketOpened--> webSocketOpen
//
// setURL goes back to webSocketPending while the old one closes, and webSocketEnded to webSocketNone.
type webSocketPhase int

const (
	webSocketNone webSocketPhase = iota
	webSocketPending
	webSocketOpen
)

type webSocket struct {
	phase    webSocketPhase
	url      string
	hangUp   func()          // unless the phase is webSocketNone
	socket   carrier.Carrier // if it is webSocketOpen
	openedAt time.Duration
	retryAt  time.Duration
}

// setURL closes any WebSocket to another relay.
func (w *webSocket) setURL(address string) {
	if address == w.url {
		return
	}
	w.url, w.retryAt = address, 0
	if w.phase == webSocketOpen {
		w.phase = webSocketPending
	}
	w.close()
}

func (w *webSocket) close() {
	if w.phase != webSocketNone {
		w.hangUp()
	}
}

// wantWebSocket opens one, unless there is one or the last has only just failed.
func (m *machine) wantWebSocket() {
	if w := &m.webSocket; w.phase == webSocketNone && m.link.Now() >= w.retryAt {
		w.phase = webSocketPending
		w.hangUp = m.system.openWebSocket(w.url)
	}
}

func (m *machine) webSocketOpened(address string, socket carrier.Carrier) {
	if w := &m.webSocket; address == w.url {
		w.phase, w.socket, w.openedAt = webSocketOpen, socket, m.link.Now()
		m.probeAt = 0
		m.dialer.RetryNow()
	}
	m.link.Wake()
}

func (m *machine) webSocketEnded(address string, dialErr error) {
	if errors.Is(dialErr, neterr.ErrRefused) {
		m.dialer.Explain(dialErr)
	}
	w := &m.webSocket
	w.phase, w.socket = webSocketNone, nil
	if address == w.url {
		w.retryAt = m.link.Now() + webSocketRetry
	}
	m.link.Wake()
}

// send hands a datagram to the carrier that its address belongs to.
func (m *machine) send(datagram []byte, to net.Addr) error {
	switch {
	case to != carrier.ViaWebSocket:
		return m.udp.Send(datagram, to)
	case m.webSocket.phase == webSocketOpen:
		return m.webSocket.socket.Send(datagram, to)
	}
	return errNoWebSocket
}

func (m *machine) onWebSocket() bool { return m.remote == carrier.ViaWebSocket }

// fallBackToWebSocket changes carrier when UDP falls silent. The channel is the same on both.
func (m *machine) fallBackToWebSocket() {
	silent := m.silence() > webSocketAfterSilence
	if silent || m.onWebSocket() {
		m.wantWebSocket()
	}
	w := &m.webSocket
	if !silent || w.phase != webSocketOpen {
		return
	}
	if m.link.Now()-w.openedAt > 2*webSocketAfterSilence {
		w.close() // TCP may never notice that its address has changed
	}
	if !m.onWebSocket() && w.url == m.current.url {
		m.remote, m.probeAt = carrier.ViaWebSocket, m.link.Now()
	}
}

// tryUDP sends probes that the relay echoes without moving the connection.
func (m *machine) tryUDP() {
	now := m.link.Now()
	if !m.onWebSocket() || now < m.tryUDPAt {
		return
	}
	m.tryUDPAt = now + tryUDPSpacing
	for _, target := range m.current.targets {
		m.link.Write(m.link.Encrypt(wire.KindProbe, wire.Probe{Path: wire.TrialPath, Sent: now}.Append(nil)), target)
	}
}

// preferUDP goes back to UDP when an authentic packet shows that it works.
func (m *machine) preferUDP(kind wire.Kind, from net.Addr) {
	switch {
	case from == carrier.ViaWebSocket:
	case m.onWebSocket() && kind == wire.KindEcho:
		m.remote, m.probeAt = carrier.AnySource(from), 0
		m.link.Wake()
	case !m.onWebSocket() && kind != wire.KindChallenge:
		m.webSocket.close() // the relay sends by UDP too, so any WebSocket is spare
	}
}
