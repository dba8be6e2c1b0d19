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
	// A WebSocket is tried when UDP has brought no handshake for the first of these times, or no
	// echo of our probes for the second.
	webSocketAfterDial   = time.Second
	webSocketAfterNoEcho = 2 * time.Second
	webSocketRetry       = 500 * time.Millisecond
	// tryUDPSpacing is how often UDP is tried again from a WebSocket.
	tryUDPSpacing = 2 * time.Second
	// trialEchoes in a row take us back to UDP. A single one may get through a link that loses nearly everything.
	trialEchoes = 3
)

var errNoCarrier = errors.New("that carrier is not open")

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
	case to == carrier.ViaWebSocket && m.webSocket.phase == webSocketOpen:
		return m.webSocket.socket.Send(datagram, to)
	case to == carrier.ViaWebRTC && m.webRTC.channel != nil:
		return m.webRTC.channel.Send(datagram, to)
	case to != carrier.ViaWebSocket && to != carrier.ViaWebRTC:
		return m.udp.Send(datagram, to)
	}
	return errNoCarrier
}

func (m *machine) onWebSocket() bool { return m.remote == carrier.ViaWebSocket }

// unheard reports that our probes have gone without an echo for too long. The relay's own packets may
// still arrive, if UDP is lost only on the way to it.
func (m *machine) unheard() bool { return m.link.Now()-m.echoAt > webSocketAfterNoEcho }

// fallBackToWebSocket changes carrier when UDP fails in either direction. The channel is the same on both.
func (m *machine) fallBackToWebSocket() {
	if m.onWebRTC() { // see keepWebSocketReady
		return
	}
	unheard := m.unheard()
	if unheard || m.onWebSocket() {
		m.wantWebSocket()
	}
	w := &m.webSocket
	if !unheard || w.phase != webSocketOpen {
		return
	}
	if m.link.Now()-w.openedAt > 2*webSocketAfterNoEcho {
		w.close() // TCP may never notice that its address has changed
	}
	if !m.onWebSocket() && w.url == m.current.url {
		m.remote, m.probeAt = carrier.ViaWebSocket, m.link.Now()
	}
}

// udpTrial is a series of probes that the relay echoes without moving the connection. Each echo sends the next.
// In a browser they go by the data channel.
type udpTrial struct {
	nextAt time.Duration // when a new series starts
	sentAt time.Duration
	echoes int
}

// tryUDP starts a trial, if one is due.
func (m *machine) tryUDP() {
	now := m.link.Now()
	if !m.onWebSocket() || now < m.trial.nextAt {
		return
	}
	m.trial.echoes = 0
	for _, target := range m.current.targets {
		m.sendTrialProbe(target)
	}
	if m.webRTC.channel != nil {
		m.sendTrialProbe(carrier.ViaWebRTC)
	}
}

func (m *machine) sendTrialProbe(to net.Addr) {
	now := m.link.Now()
	m.trial.sentAt, m.trial.nextAt = now, now+tryUDPSpacing
	m.link.Write(m.link.Encrypt(wire.KindProbe, wire.Probe{Path: wire.TrialPath, Sent: now}.Append(nil)), to)
}

// receiveTrialEcho goes back to UDP once it has carried a whole trial both ways.
func (m *machine) receiveTrialEcho(probe wire.Probe, from net.Addr) {
	if !m.onWebSocket() || from == carrier.ViaWebSocket || probe.Sent != m.trial.sentAt {
		return
	}
	m.trial.echoes++
	if m.trial.echoes < trialEchoes {
		m.sendTrialProbe(carrier.AnySource(from))
		return
	}
	m.remote, m.probeAt, m.echoAt = carrier.AnySource(from), 0, m.link.Now()
	m.probesSinceEcho = 0
	m.link.Wake()
}

// closeSpareWebSocket takes note of an authentic packet. One that comes by UDP while we are being heard
// there shows that the relay has moved to UDP too. A client without UDP always keeps its WebSocket.
func (m *machine) closeSpareWebSocket(kind wire.Kind, from net.Addr) {
	if m.udp != nil && from != carrier.ViaWebSocket && !m.onWebSocket() && kind != wire.KindChallenge && !m.unheard() {
		m.webSocket.close()
	}
}
