package paths

import (
	"fmt"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
)

const ms = time.Millisecond

var opponentAt = netip.MustParseAddrPort("198.51.100.1:5000")

// world is a Link that does not encrypt, and a Network, which note what is sent.
type world struct {
	*Chooser
	now    time.Duration
	sentTo []net.Addr
	posted []wire.Message
	primed []netip.AddrPort
}

func newWorld(relayOnly bool) *world {
	w := &world{}
	w.Chooser = New(w, w, relayOnly)
	return w
}

func (w *world) Now() time.Duration                             { return w.now }
func (w *world) Encrypt(_ wire.Kind, payload []byte) []byte     { return payload }
func (w *world) Write(_ []byte, to net.Addr)                    { w.sentTo = append(w.sentTo, to) }
func (w *world) Post(message wire.Message)                      { w.posted = append(w.posted, message) }
func (w *world) Wake()                                          {}
func (w *world) Err() error                                     { return nil }
func (w *world) MayProbe(address netip.AddrPort) bool           { return Plausible(address, false) }
func (w *world) SendWithTTL(_ []byte, to netip.AddrPort, _ int) { w.primed = append(w.primed, to) }
func (w *world) OwnAddresses() []netip.AddrPort {
	return []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:1")}
}

func (w *world) sentBy(action func()) string {
	w.sentTo = nil
	action()
	return fmt.Sprint(w.sentTo)
}

func (w *world) probed() string { return w.sentBy(func() { w.Tick() }) }

func (w *world) routed() string { return w.sentBy(func() { w.Route([]byte{byte(wire.KindPing)}) }) }

func (w *world) echo(path byte, rtt time.Duration) {
	_ = w.ReceiveEcho(wire.Probe{Path: path, Sent: w.now - rtt}.Append(nil))
}

func withDirectPath() *world {
	w := newWorld(false)
	w.HandleCandidates(&wire.Candidates{Addresses: []netip.AddrPort{opponentAt}, Primed: true})
	w.now = time.Second
	w.echo(1, 20*ms)
	return w
}

func TestNoAddressIsProbedUntilTheOpponentHasPrimedTheirNAT(t *testing.T) {
	w := newWorld(false)
	w.HandleCandidates(&wire.Candidates{Addresses: []netip.AddrPort{opponentAt, netip.MustParseAddrPort("127.0.0.1:80")}})
	assert.Equal(t, []netip.AddrPort{opponentAt}, w.primed)
	assert.Equal(t, "[relay]", w.probed())
	w.HandleCandidates(&wire.Candidates{Primed: true})
	assert.Equal(t, "[198.51.100.1:5000]", w.probed())
}

func TestRelayOnlyNeitherRevealsNorProbesAnAddress(t *testing.T) {
	w := newWorld(true)
	w.HandleCandidates(&wire.Candidates{Addresses: []netip.AddrPort{opponentAt}, Primed: true})
	w.Observe(wire.KindProbe, net.UDPAddrFromAddrPort(opponentAt), true)
	assert.Equal(t, "[relay]", w.probed())
	assert.Empty(t, w.posted)
	assert.Empty(t, w.primed)
}

func TestAnOpponentCanNameOnlySoManyAddresses(t *testing.T) {
	w := newWorld(false)
	for port := range uint16(100) {
		w.HandleCandidates(&wire.Candidates{Addresses: []netip.AddrPort{netip.AddrPortFrom(opponentAt.Addr(), port+1)}})
	}
	assert.Len(t, w.primed, maxCandidatesEver)
	assert.Len(t, w.paths, 1+maxCandidates)
}

func TestADirectPathCarriesEverythingUntilItDies(t *testing.T) {
	w := withDirectPath()
	assert.Equal(t, "[198.51.100.1:5000]", w.routed())
	w.now += deadAfter
	assert.Equal(t, "[relay]", w.routed())
}

func TestAGapInTheFlowCallsTheRelayInForAWhile(t *testing.T) {
	w := withDirectPath()
	w.SetFlow(Flow{ID: 1, Interval: 10 * ms})
	routedAfter := func(gap time.Duration) string {
		w.now += gap
		w.ObserveFlow(net.UDPAddrFromAddrPort(opponentAt))
		w.echo(1, 20*ms)
		return w.routed()
	}
	routedAfter(0)
	assert.Equal(t, "[198.51.100.1:5000]", routedAfter(30*ms))
	assert.Equal(t, "[198.51.100.1:5000 relay]", routedAfter(40*ms))
	for range lossyTime/(10*ms) - 1 {
		require.Equal(t, "[198.51.100.1:5000 relay]", routedAfter(10*ms))
	}
	assert.Equal(t, "[198.51.100.1:5000]", routedAfter(10*ms))
}

func TestOnlyARunOfLateEchoesMakesTheRelayTheQuickerPath(t *testing.T) {
	w := withDirectPath()
	staysDirect := func(rtt time.Duration) bool {
		w.now += probeSpacing
		w.echo(0, 25*ms)
		w.echo(1, rtt)
		return w.IsDirect()
	}
	const usual, late = 20 * ms, 100 * ms
	assert.True(t, staysDirect(usual))
	for range recentEchoes - 1 {
		assert.True(t, staysDirect(late))
	}
	assert.False(t, staysDirect(late))
	assert.True(t, staysDirect(usual))
}

// The carrier's address for a packet also says which of our own addresses to answer from.
func TestAPathAnswersTheWayThatPacketsCameUntilItWorks(t *testing.T) {
	w := newWorld(false)
	w.HandleCandidates(&wire.Candidates{Addresses: []netip.AddrPort{opponentAt}, Primed: true})
	first, second := net.UDPAddrFromAddrPort(opponentAt), net.UDPAddrFromAddrPort(opponentAt)
	w.Observe(wire.KindProbe, first, true)
	w.now = time.Second
	w.echo(1, 20*ms)
	w.Observe(wire.KindProbe, second, true)
	w.routed()
	assert.Same(t, first, w.sentTo[0])
}
