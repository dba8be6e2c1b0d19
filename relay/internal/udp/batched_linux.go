package udp

import (
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	batchSize = 32
	// napTime is how long datagrams gather once the socket is empty, since waking for each costs more
	// than forwarding it. One that finds the reader idle does not wait.
	napTime = 400 * time.Microsecond
)

// header is the kernel's struct mmsghdr.
type header struct {
	unix.Msghdr
	size uint32
}

// address has room for a struct sockaddr_in or sockaddr_in6.
type address [unix.SizeofSockaddrInet6]byte

// batch is the memory of one recvmmsg or sendmmsg.
type batch struct {
	headers   [batchSize]header
	vectors   [batchSize]unix.Iovec
	addresses [batchSize]address
	buffers   [batchSize][bufferBytes]byte
}

func (b *batch) link() {
	for i := range b.headers {
		h := &b.headers[i]
		h.Name, h.Namelen, h.Iov, h.Iovlen = &b.addresses[i][0], uint32(len(address{})), &b.vectors[i], 1
		b.vectors[i] = unix.Iovec{Base: &b.buffers[i][0], Len: bufferBytes}
	}
}

// call never blocks, so it does not tell Go's scheduler. x/net's batches do, and that wakes the
// runtime's monitor thread after every lull.
func (b *batch) call(trap, fd uintptr, from, to int) (int, syscall.Errno) {
	count, _, errno := unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&b.headers[from])), uintptr(to-from), unix.MSG_DONTWAIT, 0, 0)
	return int(count), errno
}

type batched struct {
	single
	raw     syscall.RawConn
	ipv4    bool // an IPv6 socket takes IPv4 addresses too, mapped
	in, out batch

	holding      bool
	queued, sent int
	write        func(fd uintptr) bool // made once
}

func newBatched(conn *net.UDPConn) Socket {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	var family int
	if raw.Control(func(fd uintptr) { family, err = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_DOMAIN) }) != nil || err != nil {
		return nil
	}
	s := &batched{single: single{conn}, raw: raw, ipv4: family == unix.AF_INET}
	s.in.link()
	s.out.link()
	s.write = s.writeQueued
	return s
}

func (s *batched) Serve(ctx context.Context, take func([]Datagram)) {
	var datagrams [batchSize]Datagram
	nap := unix.NsecToTimespec(int64(napTime))
	read := func(fd uintptr) (done bool) {
		count, errno := s.in.call(unix.SYS_RECVMMSG, fd, 0, batchSize)
		if errno != 0 {
			return errno != unix.EAGAIN
		}
		for i := range count {
			datagrams[i] = Datagram{s.in.buffers[i][:s.in.headers[i].size], s.in.addresses[i].parse()}
		}
		take(datagrams[:count])
		if count < batchSize {
			// Go's timers round up to a millisecond. A signal only cuts the nap short.
			_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&nap)), 0, 0)
		}
		return true
	}
	for {
		if isFinal(ctx, s.raw.Read(read)) {
			return
		}
	}
}

func (s *batched) Hold() { s.holding = true }

func (s *batched) Flush() {
	s.holding = false
	s.send()
}

func (s *batched) Send(datagram []byte, to netip.AddrPort) {
	at := s.queued
	s.out.headers[at].Namelen = s.out.addresses[at].set(to, s.ipv4)
	s.out.vectors[at].SetLen(copy(s.out.buffers[at][:], datagram))
	if s.queued++; s.queued == batchSize || !s.holding {
		s.send()
	}
}

func (s *batched) send() {
	if s.queued > 0 {
		_ = s.raw.Write(s.write) // the socket is closed
		s.queued, s.sent = 0, 0
	}
}

func (s *batched) writeQueued(fd uintptr) (done bool) {
	for s.sent < s.queued {
		switch count, errno := s.out.call(unix.SYS_SENDMMSG, fd, s.sent, s.queued); errno {
		case 0:
			s.sent += count
		case unix.EAGAIN:
			return false
		default:
			s.sent++ // the error is the first datagram's alone
		}
	}
	return true
}

// parse names a link-local address's interface by its number.
func (a *address) parse() netip.AddrPort {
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
func (a *address) set(to netip.AddrPort, ipv4 bool) uint32 {
	*a = address{}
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
