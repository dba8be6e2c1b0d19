package carrier

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// messageHeader is the kernel's struct mmsghdr.
type messageHeader struct {
	unix.Msghdr
	size uint32
}

// messageParts is the memory that a messageHeader points to, besides the datagram.
type messageParts struct {
	vector  unix.Iovec
	address socketAddress
	control packetInfo
}

// packetInfo is a control message that holds a struct in_pktinfo or in6_pktinfo: the datagram's local address.
type packetInfo struct {
	unix.Cmsghdr
	data [24]byte
}

func (h *messageHeader) prepareReceive(parts *messageParts, buffer []byte) {
	parts.vector.Base = unsafe.SliceData(buffer)
	parts.vector.SetLen(len(buffer))
	h.Name, h.Namelen = &parts.address[0], uint32(len(parts.address))
	h.Iov, h.Iovlen = &parts.vector, 1
	h.Control = (*byte)(unsafe.Pointer(&parts.control))
	h.SetControllen(int(unsafe.Sizeof(parts.control)))
}

// path is the way that a received datagram came.
func (h *messageHeader) path(parts *messageParts) Path {
	path := Path{Remote: parts.address.parse()}
	switch info := &parts.control; {
	case h.Controllen == 0:
	case info.Level == unix.IPPROTO_IP && info.Type == unix.IP_PKTINFO:
		path.Local = netip.AddrFrom4([4]byte(info.data[4:]))
	case info.Level == unix.IPPROTO_IPV6 && info.Type == unix.IPV6_PKTINFO:
		path.Local = netip.AddrFrom16([16]byte(info.data[:]))
	}
	return path
}

func (h *messageHeader) prepareSend(parts *messageParts, datagram []byte, to Path, ipv4 bool) {
	h.prepareReceive(parts, datagram)
	h.Namelen = parts.address.set(to.Remote, ipv4)
	if !to.Local.IsValid() {
		h.SetControllen(0)
		return
	}
	info, size := &parts.control, unix.SizeofInet6Pktinfo
	*info = packetInfo{}
	if ipv4 {
		info.Level, info.Type, size = unix.IPPROTO_IP, unix.IP_PKTINFO, unix.SizeofInet4Pktinfo
		*(*[4]byte)(info.data[4:]) = to.Local.As4()
	} else {
		info.Level, info.Type = unix.IPPROTO_IPV6, unix.IPV6_PKTINFO
		*(*[16]byte)(info.data[:]) = to.Local.As16()
	}
	info.SetLen(unix.CmsgLen(size))
	h.SetControllen(unix.CmsgSpace(size))
}

// socketAddress has room for a struct sockaddr_in or sockaddr_in6.
type socketAddress [unix.SizeofSockaddrInet6]byte

// parse names a link-local address's interface by its number.
func (a *socketAddress) parse() netip.AddrPort {
	port := binary.BigEndian.Uint16(a[2:])
	if binary.NativeEndian.Uint16(a[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), port)
	}
	ip := netip.AddrFrom16([16]byte(a[8:])).Unmap()
	if scope := binary.NativeEndian.Uint32(a[24:]); scope != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(scope), 10))
	}
	return netip.AddrPortFrom(ip, port)
}

// set is the inverse of parse, and returns the size.
func (a *socketAddress) set(to netip.AddrPort, ipv4 bool) uint32 {
	*a = socketAddress{}
	binary.BigEndian.PutUint16(a[2:], to.Port())
	if ipv4 && to.Addr().Is4() {
		binary.NativeEndian.PutUint16(a[:], unix.AF_INET)
		*(*[4]byte)(a[4:]) = to.Addr().As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(a[:], unix.AF_INET6)
	*(*[16]byte)(a[8:]) = to.Addr().As16()
	if zone := to.Addr().Zone(); zone != "" {
		scope, _ := strconv.ParseUint(zone, 10, 32)
		binary.NativeEndian.PutUint32(a[24:], uint32(scope))
	}
	return unix.SizeofSockaddrInet6
}
