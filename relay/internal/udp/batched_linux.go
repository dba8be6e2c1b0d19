package udp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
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
	// yieldSpacing is under the 10 ms after which Go preempts a goroutine, and then for a while wakes its
	// monitor thread every 20 µs.
	yieldSpacing = 5 * time.Millisecond
	// closeTime is the longest that a read blocks, and so goes without noticing Close.
	closeTime = 50 * time.Millisecond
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

func (b *batch) call(trap, fd uintptr, from, to int, flags uintptr) (int, syscall.Errno) {
	count, _, errno := unix.Syscall6(trap, fd, uintptr(unsafe.Pointer(&b.headers[from])), uintptr(to-from), flags, 0, 0)
	return int(count), errno
}

// batched keeps its socket out of Go's poller, which would wake a thread for each datagram that comes
// or goes, whether or not anyone waits for it.
type batched struct {
	file    *os.File
	raw     syscall.RawConn
	closed  atomic.Bool
	ipv4    bool // an IPv6 socket takes IPv4 addresses too, mapped
	in, out batch

	holding bool
	queued  int
	write   func(fd uintptr) // made once
}

// newBatched closes conn, unless it returns nil.
func newBatched(conn *net.UDPConn) Socket {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	fd := -1
	if raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return nil
	}
	family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	timeout := unix.NsecToTimeval(int64(closeTime))
	if err != nil || unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout) != nil || unix.SetNonblock(fd, false) != nil {
		_ = unix.Close(fd) // conn still works
		return nil
	}
	_ = conn.Close() // the socket lives on
	s := &batched{file: os.NewFile(uintptr(fd), "udp"), ipv4: family == unix.AF_INET}
	s.raw, _ = s.file.SyscallConn() // fails only for a nil file
	s.in.link()
	s.out.link()
	s.write = s.writeQueued
	return s
}

func (s *batched) Close() error {
	s.closed.Store(true)
	return s.file.Close()
}

func (s *batched) Serve(take func([]Datagram)) {
	var datagrams [batchSize]Datagram
	nap := unix.NsecToTimespec(int64(napTime))
	_ = s.raw.Control(func(fd uintptr) { // fails only if it is closed already
		for yieldedAt := time.Now(); !s.closed.Load(); {
			count, errno := s.in.call(unix.SYS_RECVMMSG, fd, 0, batchSize, unix.MSG_WAITFORONE)
			if errno != 0 { // a timeout, a signal, or a fault that the nap keeps from spinning
				count = 0
			}
			for i := range count {
				datagrams[i] = Datagram{s.in.buffers[i][:s.in.headers[i].size], s.in.addresses[i].parse()}
			}
			if count > 0 {
				take(datagrams[:count])
			}
			if time.Since(yieldedAt) > yieldSpacing {
				runtime.Gosched()
				yieldedAt = time.Now()
			}
			if count < batchSize {
				_ = unix.Nanosleep(&nap, nil) // Go's timers round up to a millisecond; a signal only cuts this short
			}
		}
	})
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
		_ = s.raw.Control(s.write) // the socket is closed
		s.queued = 0
	}
}

func (s *batched) writeQueued(fd uintptr) {
	for sent := 0; sent < s.queued; {
		switch count, errno := s.out.call(unix.SYS_SENDMMSG, fd, sent, s.queued, 0); errno {
		case 0:
			sent += count
		case unix.EINTR:
		default:
			sent++ // the error is the first datagram's alone
		}
	}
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
