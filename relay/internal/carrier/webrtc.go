package carrier

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxDataChannels bounds the memory of them all. Browsers beyond it play on by WebSocket.
	maxDataChannels = 1024
	// Each offer that is taken may cost a DTLS handshake, so the relay takes only so many from everyone together.
	offersPerSecond = 50
	offerBurst      = 256

	// A DTLS record starts with a byte in this range (RFC 7983), as none of our own datagrams does.
	firstDTLSByte, lastDTLSByte = 20, 63
	stunHeaderBytes             = 20
	stunMagicCookie             = 0x2112a442
)

// WebRTCConfig sets up a WebRTC.
type WebRTCConfig struct {
	// Listening is the Socket's address.
	Listening netip.AddrPort
	// DatagramsPerSecond is how many each browser may send, those of STUN and SCTP included.
	DatagramsPerSecond int
	// NewHandler is called for each data channel.
	NewHandler func() Handler
	// LookUp resolves a host name.
	LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// WebRTC carries browsers' datagrams in data channels, on the relay's one UDP socket:
//
//	UDP --+-- STUN: ICE lite, which only answers the browser's checks
//	      +-- DTLS -- SCTP -- one unordered stream with no retransmission, a datagram in each message
//
// A data channel keeps the first path by which its browser is heard, which DTLS's cookie then proves. If the
// browser's address changes, it must offer again. The methods may be called from any goroutine.
type WebRTC struct {
	ctx       context.Context
	config    WebRTCConfig
	socket    *Socket
	identity  func() (dtlsIdentity, error)
	logs      logging.LoggerFactory
	addresses *addressBook
	offers    *rate.Limiter
	running   sync.WaitGroup

	mu      sync.RWMutex // guards the maps, and each channel's path
	byUfrag map[string]*dataChannel
	byPath  map[Path]*dataChannel
}

// NewWebRTC returns a carrier whose data channels all end with ctx.
func NewWebRTC(ctx context.Context, socket *Socket, config WebRTCConfig) *WebRTC {
	w := &WebRTC{
		ctx: ctx, config: config, socket: socket, identity: sync.OnceValues(newDTLSIdentity),
		logs: &logging.DefaultLoggerFactory{Writer: io.Discard}, offers: rate.NewLimiter(offersPerSecond, offerBurst),
		byUfrag: map[string]*dataChannel{}, byPath: map[Path]*dataChannel{},
	}
	w.addresses = newAddressBook(config.Listening.Addr(), config.LookUp, func(work func(context.Context)) {
		w.running.Go(func() { work(ctx) })
	})
	return w
}

// Accept answers an offer from a client at that address, without waiting. Unless the answer is a refusal, a data
// channel then awaits the browser, and lasts until it falls idle or hangUp is called.
func (w *WebRTC) Accept(now time.Time, offer *wire.WebRTCOffer, client netip.Addr) (answer *wire.WebRTCAnswer, hangUp func()) {
	answer = &wire.WebRTCAnswer{Attempt: offer.Attempt}
	identity, err := w.identity()
	if err != nil || w.ctx.Err() != nil || !w.offers.AllowN(now, 1) {
		return answer, func() {}
	}
	channel := newDataChannel(offer.Fingerprint, w.config.DatagramsPerSecond)
	ufrag := rand.Text()[:16]
	if !w.add(ufrag, channel) {
		return answer, func() {}
	}
	ctx, hangUp := context.WithCancel(w.ctx)
	w.running.Go(func() {
		defer hangUp()
		defer w.remove(ufrag)
		channel.run(ctx, w, identity)
	})
	answer.Ufrag, answer.Password, answer.Fingerprint = ufrag, channel.password, identity.fingerprint[:]
	answer.Port = w.config.Listening.Port()
	answer.Resolved, answer.Own = w.addresses.resolved(now, offer.Host), w.addresses.ownFor(client)
	return answer, hangUp
}

// Wait returns once all goroutines have ended. Call it after the context has, and after the last Accept.
func (w *WebRTC) Wait() { w.running.Wait() }

func (w *WebRTC) add(ufrag string, channel *dataChannel) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.byUfrag) == maxDataChannels {
		return false
	}
	w.byUfrag[ufrag] = channel
	return true
}

func (w *WebRTC) remove(ufrag string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.byPath, w.byUfrag[ufrag].path)
	delete(w.byUfrag, ufrag)
}

// bind reports whether the path is the channel's, which it becomes if both are free.
func (w *WebRTC) bind(ufrag string, channel *dataChannel, path Path) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byUfrag[ufrag] == channel && channel.path == (Path{}) && w.byPath[path] == nil {
		channel.path, w.byPath[path] = path, channel
		close(channel.bound)
	}
	return channel.path == path
}

// Filter returns a Handler for one of the Socket's readers. It takes WebRTC's datagrams, and gives next all the
// rest, among them any of WebRTC's that it drops, so that they are counted.
func (w *WebRTC) Filter(next Handler) Handler {
	return &webRTCFilter{next: next, webRTC: w, outbox: w.socket.NewOutbox()}
}

type webRTCFilter struct {
	next   Handler
	webRTC *WebRTC
	outbox *Outbox
}

func (f *webRTCFilter) Receive(now time.Time, datagram []byte, from Path) (authentic bool) {
	// Every packet of a connected native client fails this one comparison.
	if len(datagram) > 0 && datagram[0] <= lastDTLSByte && f.take(now, datagram, from) {
		return false
	}
	return f.next.Receive(now, datagram, from)
}

func (f *webRTCFilter) Flush() {
	f.next.Flush()
	f.outbox.Flush()
}

func (f *webRTCFilter) take(now time.Time, datagram []byte, from Path) bool {
	w := f.webRTC
	if datagram[0] < firstDTLSByte {
		// The first byte of a STUN request is 0, but the cookie is what tells it from our handshake.
		isSTUN := datagram[0] == 0 && len(datagram) >= stunHeaderBytes && binary.BigEndian.Uint32(datagram[4:]) == stunMagicCookie
		return isSTUN && f.answerCheck(now, datagram, from)
	}
	w.mu.RLock()
	channel := w.byPath[from]
	w.mu.RUnlock()
	return channel != nil && channel.limit.AllowN(now, 1) && channel.socket.deliver(datagram)
}

// answerCheck answers an ICE check that has a channel's password and comes by its path.
func (f *webRTCFilter) answerCheck(now time.Time, datagram []byte, from Path) bool {
	w := f.webRTC
	request := &stun.Message{Raw: datagram}
	var username stun.Username
	if request.Decode() != nil || request.Type != stun.BindingRequest || username.GetFrom(request) != nil {
		return false
	}
	ufrag, _, _ := strings.Cut(username.String(), ":")
	w.mu.RLock()
	channel := w.byUfrag[ufrag]
	w.mu.RUnlock()
	if channel == nil || !channel.limit.AllowN(now, 1) {
		return false
	}
	integrity := stun.NewShortTermIntegrity(channel.password)
	if integrity.Check(request) != nil {
		return false
	}
	seenAt := &stun.XORMappedAddress{IP: net.IP(from.Remote.Addr().AsSlice()), Port: int(from.Remote.Port())}
	response, err := stun.Build(request, stun.BindingSuccess, seenAt, integrity, stun.Fingerprint)
	// The source is not proven yet, so the response must not be the larger.
	if err != nil || len(response.Raw) > len(datagram) || !w.bind(ufrag, channel, from) {
		return false
	}
	f.outbox.Send(response.Raw, from)
	return true
}
