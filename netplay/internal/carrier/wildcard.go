package carrier

import (
	"bytes"
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// cachedSenders covers the relay and a few paths to the opponent, so that their datagrams allocate nothing.
const cachedSenders = 8

// replyAddr is a sender's address together with the local address that it sent to. Whoever keeps the
// one keeps the other, so there is no table that strangers could fill or overwrite. It never changes.
type replyAddr struct {
	*net.UDPAddr
	remote   netip.AddrPort
	received []byte // the control messages that came with the datagram
	source   []byte // the control message that sets a reply's source
}

// AnySource returns an address for which the system picks the source. The side that dials uses it,
// so that its packets follow the machine from one network to the next.
func AnySource(address net.Addr) net.Addr {
	if reply, ok := address.(*replyAddr); ok {
		return reply.UDPAddr
	}
	return address
}

// wildcardSocket listens on every address of the machine. Left alone, the system sends from the
// address of its best route, and the other side's NAT or firewall drops a reply that comes from an
// address it never sent to. So each reply names its source, with IP_PKTINFO or IPV6_PKTINFO.
type wildcardSocket struct {
	conn *net.UDPConn

	// These belong to the goroutine that reads.
	control []byte
	cache   [cachedSenders]*replyAddr
	oldest  int
}

// newWildcardSocket returns nil for any other socket, and on a system without such control messages.
func newWildcardSocket(socket net.PacketConn) *wildcardSocket {
	conn, ok := socket.(*net.UDPConn)
	if !ok || !AddrPort(conn.LocalAddr()).Addr().IsUnspecified() {
		return nil
	}
	// A socket may serve either family or both.
	err4 := ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	err6 := ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	if err4 != nil && err6 != nil {
		return nil
	}
	return &wildcardSocket{conn: conn, control: append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)}
}

func (w *wildcardSocket) readFrom(buffer []byte) (int, net.Addr, error) {
	size, controlSize, _, remote, err := w.conn.ReadMsgUDPAddrPort(buffer, w.control)
	if err != nil {
		return 0, nil, err
	}
	received := w.control[:controlSize]
	for _, known := range w.cache {
		if known != nil && known.remote == remote && bytes.Equal(known.received, received) {
			return size, known, nil
		}
	}
	from := &replyAddr{UDPAddr: net.UDPAddrFromAddrPort(remote), remote: remote, received: bytes.Clone(received), source: replySource(received)}
	w.cache[w.oldest] = from
	w.oldest = (w.oldest + 1) % cachedSenders
	return size, from, nil
}

func (w *wildcardSocket) writeTo(datagram []byte, to *replyAddr) error {
	_, _, err := w.conn.WriteMsgUDPAddrPort(datagram, to.source, to.remote)
	return err
}

// replySource turns a datagram's destination into the source of its replies. It is empty if there is none.
func replySource(received []byte) []byte {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	switch {
	case v4.Parse(received) == nil && v4.Dst != nil:
		return (&ipv4.ControlMessage{Src: v4.Dst}).Marshal()
	case v6.Parse(received) != nil || v6.Dst == nil:
		return nil
	case v6.Dst.To4() != nil:
		return (&ipv4.ControlMessage{Src: v6.Dst}).Marshal()
	case v6.Dst.IsLinkLocalUnicast(): // such an address means nothing without its interface
		return (&ipv6.ControlMessage{Src: v6.Dst, IfIndex: v6.IfIndex}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: v6.Dst}).Marshal()
}
