package carrier

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/sctp"
	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// channelSetupTime is how long a data channel stays open before its client has used it.
	channelSetupTime = 20 * time.Second
	// handshakeResendTime is DTLS's first wait for an answer. Its default of a second makes one loss costly.
	handshakeResendTime = 300 * time.Millisecond
	// channelQueueDatagrams is how many wait in each direction. Like UDP, a channel loses the rest.
	channelQueueDatagrams = 128
	// channelBufferBytes bounds what SCTP holds in each direction. It is also the smallest congestion window, so
	// that a loss never holds back the next input. As over UDP, the relay's limits are what bounds the rate.
	channelBufferBytes = 64 << 10
	// channelBufferChunks bounds the received fragments that are held, however small they are.
	channelBufferChunks = 256
	// maxRTOMilliseconds keeps SCTP from backing off for long after an outage.
	maxRTOMilliseconds = 1000
)

var errWrongCertificate = errors.New("the DTLS certificate is not the one that was offered")

// dtlsIdentity lasts as long as the process. Browsers check only its fingerprint, which reaches them
// under the relay's own key.
type dtlsIdentity struct {
	certificate tls.Certificate
	fingerprint [sha256.Size]byte
}

func newDTLSIdentity() (dtlsIdentity, error) {
	certificate, err := selfsign.GenerateSelfSigned()
	if err != nil {
		return dtlsIdentity{}, err
	}
	return dtlsIdentity{certificate, sha256.Sum256(certificate.Certificate[0])}, nil
}

// dataChannel is one browser's. It is a Conn.
type dataChannel struct {
	password    string
	fingerprint []byte // the browser's
	limit       *rate.Limiter
	socket      *channelSocket
	outgoing    chan []byte

	// path is set once, and then bound is closed.
	path  Path
	bound chan struct{}
}

func newDataChannel(fingerprint []byte, datagramsPerSecond int) *dataChannel {
	return &dataChannel{
		password: rand.Text(), fingerprint: fingerprint, limit: rate.NewLimiter(rate.Limit(datagramsPerSecond), datagramsPerSecond),
		socket: newChannelSocket(), outgoing: make(chan []byte, channelQueueDatagrams), bound: make(chan struct{}),
	}
}

// Send only queues, so that a goroutine which forwards for everyone never waits for SCTP's lock.
func (c *dataChannel) Send(datagram []byte) bool {
	select {
	case c.outgoing <- slices.Clone(datagram):
		return true
	default:
		return false
	}
}

// run returns when the channel fails or falls idle, or ctx ends. No failure is reported: the browser notices,
// and plays on by WebSocket.
func (c *dataChannel) run(ctx context.Context, w *WebRTC, identity dtlsIdentity) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	idle := time.AfterFunc(channelSetupTime, cancel)
	defer idle.Stop()
	select {
	case <-ctx.Done():
		return
	case <-c.bound:
	}

	c.socket.connect(w.socket.NewOutbox(), c.path)
	secure, err := dtls.ServerWithOptions(c.socket, net.UDPAddrFromAddrPort(c.path.Remote),
		dtls.WithCertificates(identity.certificate), dtls.WithClientAuth(dtls.RequireAnyClientCert),
		dtls.WithVerifyPeerCertificate(c.checkCertificate), dtls.WithFlightInterval(handshakeResendTime), dtls.WithLoggerFactory(w.logs),
		// No media flows, but browsers ask for SRTP all the same, and the handshake fails without a common profile.
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM, dtls.SRTP_AES128_CM_HMAC_SHA1_80),
	)
	if err != nil {
		return
	}
	helpers.Go(func() {
		<-ctx.Done()
		_ = secure.Close() // this tells the browser, and ends whatever reads below
	})
	if secure.HandshakeContext(ctx) != nil {
		return
	}
	association, err := sctp.ClientContext(ctx, sctp.WithNetConn(&forwardTSNLimiter{Conn: secure}), sctp.WithLoggerFactory(w.logs),
		sctp.WithMaxReceiveBufferSize(channelBufferBytes), sctp.WithMaxReassemblyQueueEntries(channelBufferChunks),
		sctp.WithMinCwnd(channelBufferBytes), sctp.WithRTOMax(maxRTOMilliseconds),
	)
	if err != nil {
		return
	}
	defer association.Close() //nolint:errcheck // it is being abandoned
	stream, err := association.OpenStream(wire.WebRTCStream, sctp.PayloadTypeWebRTCBinary)
	if err != nil {
		return
	}
	stream.SetReliabilityParams(true, sctp.ReliabilityTypeRexmit, 0)
	helpers.Go(func() { c.writeTo(ctx, stream, w.socket) })
	c.readFrom(stream, w.config.NewHandler(), idle)
}

func (c *dataChannel) checkCertificate(chain [][]byte, _ [][]*x509.Certificate) error {
	if len(chain) == 0 {
		return errWrongCertificate
	}
	if got := sha256.Sum256(chain[0]); !bytes.Equal(got[:], c.fingerprint) {
		return errWrongCertificate
	}
	return nil
}

// readFrom ends at a message that is longer than a datagram, as a WebSocket does.
func (c *dataChannel) readFrom(stream *sctp.Stream, handler Handler, idle *time.Timer) {
	buffer := make([]byte, wire.MaxDatagramBytes)
	for {
		size, err := stream.Read(buffer)
		if err != nil {
			return
		}
		if handler.Receive(time.Now(), buffer[:size], Path{Remote: c.path.Remote, Conn: c}) {
			idle.Reset(wire.RejoinTime)
		}
		handler.Flush()
	}
}

func (c *dataChannel) writeTo(ctx context.Context, stream *sctp.Stream, socket *Socket) {
	for {
		select {
		case <-ctx.Done():
			return
		case datagram := <-c.outgoing:
			if stream.BufferedAmount()+uint64(len(datagram)) > channelBufferBytes {
				socket.unsent.Add(1)
				continue
			}
			// Write would use the stream's default type, which each message that arrives clears.
			if _, err := stream.WriteSCTP(datagram, sctp.PayloadTypeWebRTCBinary); err != nil {
				return
			}
		}
	}
}
