package relayclient

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	keepaliveTime = 500 * time.Millisecond
	// Once an echo is overdue, probes go out far more often than a new handshake could end, so that
	// the old channel wins if it still lives. Nor does ordinary loss then look like a failed carrier.
	overdueSilence = keepaliveTime + 200*time.Millisecond
	overdueSpacing = 100 * time.Millisecond
)

// system does for a machine what takes a goroutine or the operating system. No method blocks.
type system interface {
	// resolve looks the relay's name up, and later calls machine.resolved.
	resolve(relay *relayAddr)
	// openWebSocket later calls machine.webSocketOpened if it succeeds, and always machine.webSocketEnded.
	openWebSocket(address string) (hangUp func())
	// openWebRTC likewise calls machine.webRTCOpened and machine.webRTCEnded.
	openWebRTC(attempt int, relay string) (hangUp func())
	// candidates lists where an opponent might reach us, given where the relay sees us.
	candidates(seenAt netip.AddrPort) []netip.AddrPort
	// signalEvents says that there are events to take.
	signalEvents()
}

// machine is a client's side of the protocol with a relay. A comment names the file that works on each group of fields.
type machine struct {
	config Config
	system system
	link   *transport.Link

	welcome         *wire.Welcome // nil until the present channel has had one
	rtt             time.Duration
	probeAt         time.Duration
	echoAt          time.Duration // when the relay last showed that it hears us on the present carrier
	probesSinceEcho int
	ownAddresses    []netip.AddrPort

	// connect.go
	phase    phase
	search   search
	dialer   *transport.Dialer
	noAnswer error

	// carriers.go
	udp       carrier.Carrier // nil if there is only the WebSocket
	webSocket webSocket
	remote    net.Addr
	trial     udpTrial

	// webrtc.go
	webRTC webRTC

	// relays.go
	origin  url.URL // what was dialled, if that was a URL
	relays  []*relayAddr
	current *relayAddr
	service []string // the current relay first

	// packs.go
	packs packs

	// moderation.go
	moderation moderation

	// tournament.go
	tournaments tournaments

	// friends.go
	social social

	// room.go, lounge.go and pairing.go
	membership membership
	pairing    *Pairing
	events     []Event
}

func newMachine(config Config, system system, udp carrier.Carrier, origin url.URL) *machine {
	config.RelayOnly = config.RelayOnly || udp == nil
	m := &machine{config: config, system: system, udp: udp, origin: origin}
	m.link = transport.NewLink(config.Config, "the relay", m, m.send)
	return m
}

func (m *machine) welcomed() bool { return m.welcome != nil }

// silence is how long nothing has come from the relay.
func (m *machine) silence() time.Duration { return m.link.Now() - m.link.HeardAt() }

// Receive implements transport.Protocol.
func (m *machine) Receive(datagram []byte, from net.Addr) error {
	kind := wire.KindOf(datagram)
	if kind == wire.KindCookie && m.receiveRTTAnswer(datagram) {
		return nil
	}
	if kind.IsHandshake() {
		return m.receiveHandshake(datagram, from)
	}
	payload, newest, err := m.link.Decrypt(datagram)
	switch {
	case errors.Is(err, wire.ErrForeign) && from != carrier.ViaWebSocket && m.pairing != nil && !m.config.RelayOnly:
		return m.pairing.push(datagram, from) // direct paths share our socket
	case err != nil:
		return err
	case m.link.Err() != nil: // an answer would make us seem present, and so to blame for our missing inputs
		return transport.ErrStale
	case m.phase == moving:
		return transport.ErrStale
	}
	m.closeSpareWebSocket(kind, from)
	m.cancelSearch()

	switch kind {
	case wire.KindLive:
		return m.membership.match.receiveLive(payload)
	case wire.KindGroup:
		return m.membership.group.Receive(payload, newest)
	case wire.KindForward:
		if m.pairing == nil {
			return transport.ErrStale
		}
		return m.pairing.push(payload, carrier.ViaRelay)
	case wire.KindStream:
		return m.link.ReceiveStream(payload)
	case wire.KindChallenge:
		m.link.Write(m.link.Encrypt(wire.KindProof, payload), carrier.AnySource(from))
	case wire.KindEcho:
		return m.receiveEcho(payload, from)
	}
	return nil
}

func (m *machine) receiveEcho(payload []byte, from net.Addr) error {
	now := m.link.Now()
	probe, err := wire.ParseProbe(payload)
	switch {
	case err != nil || probe.Sent < 0 || probe.Sent > now:
	case probe.Path == wire.TrialPath:
		m.receiveTrialEcho(probe, from)
	default:
		m.rtt, m.echoAt, m.probesSinceEcho = now-probe.Sent, now, 0
	}
	return err
}

// Handle implements transport.Protocol.
func (m *machine) Handle(message wire.Message) error {
	member := &m.membership
	switch {
	case message.Hello != nil:
		m.link.Fail(fmt.Errorf("%w: a player is listening at that address, not a relay; connect to them directly", neterr.ErrNoAnswer))
	case message.Service != nil:
		m.handleService(message.Service)
	case message.Welcome != nil:
		first := !m.welcomed() // another follows each change of address
		m.welcome = message.Welcome
		m.ownAddresses = m.system.candidates(message.Welcome.Address)
		m.link.Wake() // a browser can now offer a data channel
		if first {
			m.moderation.announcement = "" // it may have been withdrawn while we were away
			m.enterGroup()
			m.resumePacks()
			m.resumeSocial()
			m.resumeLounge()
			m.resumeTournament()
		}
	case message.WebRTCAnswer != nil:
		m.handleWebRTCAnswer(message.WebRTCAnswer)
	case message.Fetch != nil:
		m.sendChunk(message.Fetch)
	case message.Chunk != nil:
		m.takeChunk(message.Chunk)
	case message.Reported != nil:
		m.moderation.takeAnswer(message.Reported)
	case message.Announcement != nil:
		m.moderation.announcement = message.Announcement.Text
	case message.TournamentAnswer != nil:
		m.tournaments.takeAnswer(message.TournamentAnswer)
	case message.Bracket != nil:
		m.tournaments.takeBracket(m.link.Now(), message.Bracket)
	case message.Move != nil:
		return m.handleMove(message.Move)
	case message.Denied != nil:
		m.handleDenied(message.Denied)
	case message.Chat != nil && (member.room != nil || member.group != nil):
		member.chat = appendBounded(member.chat, member.withSender(*message.Chat), keptChatLines)
	case message.Friends != nil:
		m.social.friends = message.Friends
	case message.Overview != nil:
		m.social.overview = message.Overview
	case message.Lounge != nil:
		m.handleLounge(message.Lounge)
	case member.group != nil:
		return m.handleGroup(message)
	case message.Room != nil && message.Room.Request == member.request && member.request > 0:
		m.handleRoom(message.Room)
	case message.Go != nil && member.room != nil:
		member.handleGo(message.Go)
	case member.room != nil && wire.PlayerOf(member.room.Side) == rollback.NoPlayer && message.Verdict == nil:
		return member.handleFeed(message)
	default:
		m.handleMatch(message)
	}
	return nil
}

// Route implements transport.Protocol.
func (m *machine) Route(datagram []byte) { m.link.Write(datagram, m.remote) }

// Tick implements transport.Protocol.
func (m *machine) Tick() (next time.Duration) {
	next = m.stayConnected()
	next = min(next, m.measureRTTs())
	if !m.link.Established() || m.phase == moving {
		return next
	}
	m.forgetDeliveredChat()
	m.tendWebRTC()
	m.fallBackToWebSocket()
	next = min(next, m.keepAlive(), m.membership.group.Tick())
	m.tryUDP()
	return next
}

// keepAlive probes the relay, and returns when to come again.
func (m *machine) keepAlive() (next time.Duration) {
	now := m.link.Now()
	overdueAt := m.echoAt + overdueSilence + m.rtt
	probedAt := m.probeAt - keepaliveTime
	if now >= m.probeAt || now >= overdueAt && now-probedAt >= overdueSpacing {
		m.probeAt = now + keepaliveTime
		m.probesSinceEcho++
		m.link.Send(wire.KindProbe, wire.Probe{Sent: now}.Append(nil))
	}
	return min(m.probeAt, max(now+overdueSpacing, overdueAt))
}

// appendBounded drops the oldest items to stay within the limit. It overwrites none, so earlier
// copies of the slice stay valid.
func appendBounded[T any](list []T, item T, limit int) []T {
	return append(list[max(len(list)-limit+1, 0):], item)
}
