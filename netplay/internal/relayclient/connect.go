package relayclient

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A relay that is this long silent may have started anew, or died. Outside a match there is no
	// hurry, and a needless new connection would cost the room's score.
	matchSilence = time.Second
	lobbySilence = 3 * time.Second

	// oldChannelTime, and a round trip, is how long a handshake is held back outside a match: see favoursOldChannel.
	oldChannelTime = 400 * time.Millisecond

	// Each relay of a service is tried in turn for this long.
	attemptTime          = 1200 * time.Millisecond
	webSocketAttemptTime = 2500 * time.Millisecond
)

// phase says whether a handshake is under way:
//
//	searching --a handshake ends, or the old channel speaks--> connected
//	connected --silence--> searching
//	connected --a Move--> moving --a handshake ends--> connected
//
// A search or a move that takes too long fails the link.
type phase int

const (
	searching phase = iota // at first, and after a silence; any old channel is still in use
	connected
	moving // the old channel is no longer listened to
)

// search tries relays in turn until one answers. It is in use while searching or moving.
type search struct {
	order      []*relayAddr
	tried      int
	attemptAt  time.Duration
	giveUpAt   time.Duration
	answeredAt time.Duration // when a relay first answered, or 0
	move       wire.Move     // zero unless moving
}

func (s *search) target() *relayAddr { return s.order[s.tried%len(s.order)] }

// connect starts the first search.
func (m *machine) connect(first *relayAddr, timeout time.Duration, noAnswer error) {
	m.noAnswer = noAnswer
	m.relays = []*relayAddr{first}
	m.addRelays(m.config.Others)
	m.startSearch(first, timeout)
}

func (m *machine) handleMove(move *wire.Move) error {
	if carrier.CheckAddress(move.Address) != nil || len(m.relays) > 2*wire.MaxRelays {
		return fmt.Errorf("it sent us to %q", move.Address)
	}
	m.startSearch(m.addRelay(move.Address), m.config.Timeout)
	m.phase, m.search.move = moving, *move
	return nil
}

// startSearch begins with one relay, and goes on to the others from the nearest.
func (m *machine) startSearch(first *relayAddr, timeout time.Duration) {
	others := slices.DeleteFunc(slices.Clone(m.relays), func(relay *relayAddr) bool {
		// The current relay may be listed twice: as the player named it, and as it names itself.
		return relay == first || first == m.current && len(m.service) > 0 && relay.address == m.service[0]
	})
	slices.SortStableFunc(others, func(a, b *relayAddr) int {
		return cmp.Compare(cmp.Or(a.rtt, transport.Never), cmp.Or(b.rtt, transport.Never))
	})
	m.phase = searching
	m.search = search{order: append([]*relayAddr{first}, others...), giveUpAt: m.link.Now() + timeout}
	m.startAttempt()
}

func (m *machine) startAttempt() {
	s := &m.search
	s.attemptAt = m.link.Now()
	m.dialer = transport.NewDialer(m.link, transport.DialConfig{
		Name: "the relay at " + s.target().address, Timeout: s.giveUpAt - s.attemptAt, NoAnswer: m.noAnswer,
		Key: m.config.Key, IgnoreWrongKey: m.link.Established() || s.tried > 0,
	})
	m.webSocket.setURL(s.target().url)
	m.link.Wake()
}

// stayConnected starts or continues a search if one is called for, and returns when to come again.
func (m *machine) stayConnected() (next time.Duration) {
	maxSilence := lobbySilence
	if m.membership.inMatch() {
		maxSilence = matchSilence
	}
	if m.phase == connected && m.silence() > maxSilence+m.rtt {
		m.startSearch(m.current, m.config.Timeout)
	}
	if m.phase != connected {
		m.continueSearch()
	}
	return m.dialer.Tick()
}

func (m *machine) continueSearch() {
	s, now := &m.search, m.link.Now()
	needsWebSocket := m.onWebSocket() || m.udp == nil
	limit := attemptTime
	if needsWebSocket || s.tried >= len(s.order) {
		limit = webSocketAttemptTime
	}
	if len(s.order) > 1 && now-s.attemptAt > limit {
		s.tried++
		m.startAttempt()
	}
	m.dialer.SetTargets(append(slices.Clone(s.target().targets), carrier.ViaWebSocket))
	if needsWebSocket || now-s.attemptAt >= webSocketAfterDial {
		m.wantWebSocket()
	}
}

// cancelSearch is for when the old channel has spoken.
func (m *machine) cancelSearch() {
	if m.phase == searching {
		m.phase = connected
		m.dialer.Stop()
		m.webSocket.setURL(m.current.url)
	}
}

// favoursOldChannel takes note that a relay has answered a search, and reports whether to ignore that for now. If
// the silence was an outage, the old channel is back too, and a new one would cost the room's score and the chat
// that is on its way. A match loses nothing by a new channel, and cannot wait.
func (m *machine) favoursOldChannel(from net.Addr) bool {
	s, now := &m.search, m.link.Now()
	if m.phase != searching || !m.link.Established() || m.membership.inMatch() {
		return false
	}
	s.answeredAt = cmp.Or(s.answeredAt, now)
	if now-s.answeredAt > oldChannelTime+m.rtt {
		return false
	}
	if s.target() == m.current { // the carrier that is back may not be the one that our probes take
		m.link.Write(m.link.Encrypt(wire.KindProbe, wire.Probe{Sent: now}.Append(nil)), carrier.AnySource(from))
	}
	return true
}

func (m *machine) receiveHandshake(datagram []byte, from net.Addr) error {
	if m.favoursOldChannel(from) {
		return transport.ErrStale
	}
	channel, err := m.dialer.Receive(datagram, from)
	if channel == nil {
		return err
	}
	if m.phase == connected {
		return transport.ErrStale
	}
	m.phase, m.current, m.remote = connected, m.search.target(), carrier.AnySource(from)
	m.config.Key = channel.PeerKey // every later relay must have the same
	m.welcome, m.echoAt = nil, m.link.Now()
	m.dropWebRTC()
	m.membership.said.lost = true
	m.link.Establish(channel)
	m.requestAgain(m.search.move)
	return nil
}
