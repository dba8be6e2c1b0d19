package carrier

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/sctp"
	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
)

// Real browsers are tested in tools/internal/nattest. Here pion stands in for one, in virtual time.

const testRate = 100

var rtcRelayAt = netip.MustParseAddrPort("192.0.2.1:7777")

type rtcFixture struct {
	*WebRTC
	t       *testing.T
	network netsim.Network
	browser dtlsIdentity
	// passedOn gets what the filter does not take.
	passedOn chan []byte
	// link is the one that the browser sends on, and received counts the packets that reach it.
	link     netsim.Link
	received atomic.Int64
}

type countingSocket struct {
	net.PacketConn
	received *atomic.Int64
}

// Close leaves that to the fixture: a shaped socket waits as it closes, which under DTLS's lock would stop virtual time.
func (countingSocket) Close() error { return nil }

func (s countingSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	s.received.Add(1)
	return s.PacketConn.ReadFrom(buffer)
}

type handlerFunc func(datagram []byte, from Path)

func (h handlerFunc) Receive(_ time.Time, datagram []byte, from Path) bool {
	h(datagram, from)
	return true
}
func (handlerFunc) Flush() {}

func withWebRTC(t *testing.T, test func(*testing.T, *rtcFixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &rtcFixture{t: t, passedOn: make(chan []byte, 1000)}
		var err error
		f.browser, err = newDTLSIdentity()
		require.NoError(t, err)
		socket := NewSocket(f.listen(rtcRelayAt.String()))
		ctx, stop := context.WithCancel(t.Context())
		echo := handlerFunc(func(datagram []byte, from Path) { from.Conn.Send(datagram) })
		f.WebRTC = NewWebRTC(ctx, socket, WebRTCConfig{Listening: rtcRelayAt, DatagramsPerSecond: testRate, NewHandler: func() Handler { return echo }})
		go socket.Serve(func() Handler {
			return f.Filter(handlerFunc(func(datagram []byte, _ Path) { f.passedOn <- append([]byte{}, datagram...) }))
		})
		test(t, f)
		stop()
		f.Wait()
		require.NoError(t, socket.Close())
		assert.Empty(t, f.byUfrag)
		assert.Empty(t, f.byPath)
	})
}

func (f *rtcFixture) listen(address string) net.PacketConn {
	socket, err := f.network.ListenPacket(address)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (f *rtcFixture) offer() (*wire.WebRTCAnswer, func()) {
	return f.Accept(time.Now(), &wire.WebRTCOffer{Fingerprint: f.browser.fingerprint[:]}, netip.MustParseAddr("198.51.100.1"))
}

// check reports whether an ICE check is answered.
func (f *rtcFixture) check(socket net.PacketConn, ufrag, password string) bool {
	integrity := stun.NewShortTermIntegrity(password)
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest, stun.NewUsername(ufrag+":page"), integrity, stun.Fingerprint)
	_, err := socket.WriteTo(request.Raw, net.UDPAddrFromAddrPort(rtcRelayAt))
	require.NoError(f.t, err)
	select {
	case <-f.passedOn:
		return false
	case <-time.After(time.Microsecond):
	}
	buffer := make([]byte, bufferBytes)
	size, _, err := socket.ReadFrom(buffer)
	require.NoError(f.t, err)
	response := &stun.Message{Raw: buffer[:size]}
	require.NoError(f.t, response.Decode())
	require.NoError(f.t, integrity.Check(response))
	require.Equal(f.t, request.TransactionID, response.TransactionID)
	require.LessOrEqual(f.t, size, len(request.Raw))
	return true
}

func (f *rtcFixture) open(answer *wire.WebRTCAnswer, certificate tls.Certificate) (*sctp.Stream, error) {
	socket := f.listen("198.51.100.1:0")
	require.True(f.t, f.check(socket, answer.Ufrag, answer.Password))
	shaped := netsim.Shape(socket, netsim.NewPipe(f.link, netsim.Up, 1))
	f.t.Cleanup(func() { _ = shaped.Close() })
	socket = countingSocket{shaped, &f.received}
	secure, err := dtls.ClientWithOptions(socket, net.UDPAddrFromAddrPort(rtcRelayAt), dtls.WithCertificates(certificate), dtls.WithInsecureSkipVerify(true))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = secure.Close() })
	if err := secure.HandshakeContext(f.t.Context()); err != nil {
		return nil, err
	}
	association, err := sctp.ClientWithOptions(sctp.WithNetConn(secure), sctp.WithLoggerFactory(f.logs))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = association.Close() })
	return association.OpenStream(wire.WebRTCStream, sctp.PayloadTypeWebRTCBinary)
}

func TestADataChannelCarriesOneDatagramAMessageUntilItEnds(t *testing.T) {
	for name, end := range map[string]func(stream *sctp.Stream, hangUp func()){
		"hung up":  func(_ *sctp.Stream, hangUp func()) { hangUp() },
		"idle":     func(*sctp.Stream, func()) { time.Sleep(wire.RejoinTime) },
		"too long": func(stream *sctp.Stream, _ func()) { _, _ = stream.Write(make([]byte, wire.MaxDatagramBytes+1)) },
	} {
		withWebRTC(t, func(t *testing.T, f *rtcFixture) {
			answer, hangUp := f.offer()
			stream, err := f.open(answer, f.browser.certificate)
			require.NoError(t, err)
			buffer := make([]byte, bufferBytes)
			for _, sent := range []int{1, wire.MaxDatagramBytes} {
				_, err = stream.Write(make([]byte, sent))
				require.NoError(t, err)
				size, kind, err := stream.ReadSCTP(buffer)
				require.NoError(t, err)
				assert.Equal(t, sent, size)
				assert.Equal(t, sctp.PayloadTypeWebRTCBinary, kind, "a browser drops any other")
			}
			end(stream, hangUp)
			require.NoError(t, stream.SetReadDeadline(time.Now().Add(time.Second)))
			_, err = stream.Read(buffer)
			require.Error(t, err, name)
			assert.NotErrorIs(t, err, sctp.ErrReadDeadlineExceeded, name)
		})
	}
}

func TestOnlyTheOfferedCertificateOpensADataChannel(t *testing.T) {
	withWebRTC(t, func(t *testing.T, f *rtcFixture) {
		other, err := newDTLSIdentity()
		require.NoError(t, err)
		answer, _ := f.offer()
		_, err = f.open(answer, other.certificate)
		assert.ErrorContains(t, err, "BadCertificate")
	})
}

func TestChecksAreAnsweredWithThePasswordOnOnePathAndAtALimitedRate(t *testing.T) {
	withWebRTC(t, func(t *testing.T, f *rtcFixture) {
		first, _ := f.offer()
		second, _ := f.offer()
		here, there := f.listen("198.51.100.1:1"), f.listen("198.51.100.2:1")
		assert.False(t, f.check(here, "nobody", first.Password))
		assert.False(t, f.check(here, first.Ufrag, second.Password))
		assert.True(t, f.check(here, first.Ufrag, first.Password))
		assert.False(t, f.check(there, first.Ufrag, first.Password), "a channel keeps its path")
		assert.False(t, f.check(here, second.Ufrag, second.Password), "a path has one channel")
		answered := 0
		for range 2 * testRate {
			if f.check(there, second.Ufrag, second.Password) {
				answered++
			}
		}
		assert.InDelta(t, testRate, answered, 1)
	})
}

func TestWhatIsNotWebRTCsIsPassedOn(t *testing.T) {
	withWebRTC(t, func(t *testing.T, f *rtcFixture) {
		socket := f.listen("198.51.100.1:1")
		initWithCookie := append([]byte{byte(wire.KindInit), 0, 0, 0, 0x21, 0x12, 0xa4, 0x42}, make([]byte, 100)...)
		damagedCheck := append([]byte{0, 1, 0xff, 0xff}, initWithCookie[4:]...)
		for _, datagram := range [][]byte{{0}, initWithCookie, damagedCheck, {firstDTLSByte, 1}, {byte(wire.KindForward), 1}} {
			_, err := socket.WriteTo(datagram, net.UDPAddrFromAddrPort(rtcRelayAt))
			require.NoError(t, err)
			assert.Equal(t, datagram, <-f.passedOn)
		}
	})
}

func TestOffersAreBoundedInRateAndNumberAndExpire(t *testing.T) {
	withWebRTC(t, func(t *testing.T, f *rtcFixture) {
		taken := func() (count int) {
			for answer, _ := f.offer(); !answer.Refused(); answer, _ = f.offer() {
				count++
			}
			return count
		}
		total := taken()
		assert.Equal(t, offerBurst, total)
		for range channelSetupTime/time.Second - 1 {
			time.Sleep(time.Second)
			total += taken()
		}
		assert.Equal(t, maxDataChannels, total)
		time.Sleep(channelSetupTime)
		assert.Equal(t, offerBurst, taken())
	})
}

func TestABrowserIsToldOnlyAddressesThatItMayKnowAndFewNamesAreLookedUp(t *testing.T) {
	public, private := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("10.0.0.1")
	lookups, pending := 0, func(context.Context) {}
	book := newAddressBook(private, func(context.Context, string, string) ([]netip.Addr, error) {
		lookups++
		return []netip.Addr{private, netip.IPv6Loopback(), public}, nil
	}, func(work func(context.Context)) { pending = work })
	ask := func(now time.Time, host string) []netip.Addr {
		addresses := book.resolved(now, host)
		pending(t.Context())
		pending = func(context.Context) {}
		return addresses
	}
	assert.Empty(t, book.ownFor(public))
	assert.Equal(t, []netip.Addr{private}, book.ownFor(netip.MustParseAddr("10.0.0.2")))

	now := time.Now()
	assert.Empty(t, ask(now, "relay.example"), "an offer does not wait for the lookup")
	for i := range 1000 {
		now = now.Add(lookupSpacing / 10)
		assert.Equal(t, []netip.Addr{public}, ask(now, "relay.example"))
		ask(now, fmt.Sprint("name", i, ".example"))
	}
	assert.Equal(t, 101, lookups)
	assert.Len(t, book.names, maxNames)
}

// BenchmarkFilter gives what WebRTC adds to each packet of a native client.
func BenchmarkFilter(b *testing.B) {
	var plain Handler = handlerFunc(func([]byte, Path) {})
	filtered := NewWebRTC(b.Context(), &Socket{}, WebRTCConfig{Listening: rtcRelayAt}).Filter(plain)
	datagram := []byte{byte(wire.KindForward), 1}
	for name, handler := range map[string]Handler{"without": plain, "with": filtered} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				handler.Receive(time.Time{}, datagram, Path{Remote: rtcRelayAt})
			}
		})
	}
}

func TestASteadyStreamCostsAboutTwoPacketsADatagramEachWay(t *testing.T) {
	withWebRTC(t, func(t *testing.T, f *rtcFixture) {
		f.config.DatagramsPerSecond = 100 * testRate
		f.link = netsim.Link{RoundTrip: 200 * time.Millisecond}
		answer, _ := f.offer()
		stream, err := f.open(answer, f.browser.certificate)
		require.NoError(t, err)
		const datagrams = 600
		for range datagrams {
			_, err = stream.Write([]byte("jab"))
			require.NoError(t, err)
			time.Sleep(time.Second / 60)
		}
		t.Log(f.received.Load())
		assert.Less(t, f.received.Load(), int64(datagrams*5/2))
	})
}
