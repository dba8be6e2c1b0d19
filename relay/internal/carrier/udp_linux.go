package carrier

import (
	"errors"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	batchSize = 64
	// gatherTime is how long datagrams gather once the socket is empty, since waking for each costs more
	// than forwarding it. One that finds the reader idle does not wait.
	gatherTime = 400 * time.Microsecond
	// yieldSpacing is under the 10 ms after which Go preempts a goroutine, and then for a while wakes its
	// monitor thread every 20 µs.
	yieldSpacing = 5 * time.Millisecond
	// closeTime is the longest that a read blocks, and so goes without noticing Close.
	closeTime = 50 * time.Millisecond
)

// batchedSocket uses recvmmsg and sendmmsg. It stays out of Go's poller, which would wake a thread for each
// datagram that comes or goes, whether or not anyone waits for it.
type batchedSocket struct {
	file   *os.File
	raw    syscall.RawConn
	ipv4   bool // an IPv6 socket takes IPv4 addresses too, mapped
	closed atomic.Bool
}

// newBatchedSocket closes conn, unless it returns nil.
func newBatchedSocket(conn *net.UDPConn) systemSocket {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	fd := -1
	if raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return nil
	}
	ipv4, err := configure(fd, conn.LocalAddr().(*net.UDPAddr).IP.IsUnspecified())
	if err != nil {
		_ = unix.Close(fd) // conn still works
		return nil
	}
	_ = conn.Close() // the socket lives on
	s := &batchedSocket{file: os.NewFile(uintptr(fd), "udp"), ipv4: ipv4}
	s.raw, _ = s.file.SyscallConn() // fails only for a nil file
	return s
}

// configure makes reads block for a while and, on a wildcard address, say where each datagram was sent to.
func configure(fd int, wildcard bool) (ipv4 bool, err error) {
	family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	ipv4 = family == unix.AF_INET
	if wildcard && ipv4 {
		err = errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1))
	} else if wildcard {
		err = errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1))
	}
	timeout := unix.NsecToTimeval(int64(closeTime))
	if err = errors.Join(err, unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout)); err != nil {
		return false, err
	}
	return ipv4, unix.SetNonblock(fd, false)
}

func (s *batchedSocket) close() error {
	s.closed.Store(true)
	return s.file.Close()
}

// serve keeps one reader on the socket. The others sleep until a reader finds more than a batch waiting,
// and then read beside it until the socket is empty. So a light load wakes only one core.
func (s *batchedSocket) serve(readers int, newHandler func() Handler) {
	_ = s.raw.Control(func(fd uintptr) { // fails only if it is closed already
		backlog, stopped := make(chan struct{}, readers), make(chan struct{})
		var extras sync.WaitGroup
		for range readers - 1 {
			extras.Go(func() { newReader(fd, newHandler(), backlog).help(stopped) })
		}
		newReader(fd, newHandler(), backlog).lead(&s.closed, readers > 1)
		close(stopped)
		extras.Wait()
	})
}

// reader is the memory of one goroutine's recvmmsg.
type reader struct {
	fd      uintptr
	handler Handler
	// backlog wakes a sleeping reader.
	backlog chan struct{}
	headers [batchSize]messageHeader
	parts   [batchSize]messageParts
	buffers [batchSize][bufferBytes]byte
}

func newReader(fd uintptr, handler Handler, backlog chan struct{}) *reader {
	r := &reader{fd: fd, handler: handler, backlog: backlog}
	for i := range r.headers {
		r.headers[i].prepareReceive(&r.parts[i], r.buffers[i][:])
	}
	return r
}

// lead reads until the socket is closed. With keepProcessor it pauses without telling Go's scheduler, which
// would give its processor to the lobby or the database, and make the next datagrams wait to get one back.
func (r *reader) lead(closed *atomic.Bool, keepProcessor bool) {
	pause := unix.NsecToTimespec(int64(gatherTime))
	for yieldedAt := time.Now(); !closed.Load(); {
		count := r.readBatch(callWithoutWaiting)
		if count == 0 {
			count = r.readBatch(callAndWait)
		}
		if time.Since(yieldedAt) > yieldSpacing {
			runtime.Gosched()
			yieldedAt = time.Now()
		}
		// Go's timers round up to a millisecond. A signal only cuts the pause short.
		switch {
		case count == batchSize:
		case keepProcessor:
			_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pause)), 0, 0)
		default:
			_ = unix.Nanosleep(&pause, nil)
		}
	}
}

// help reads whenever a reader has found a full batch, which may be this one.
func (r *reader) help(stopped <-chan struct{}) {
	for {
		select {
		case <-r.backlog:
			r.readBatch(callWithoutWaiting)
		case <-stopped:
			return
		}
	}
}

// readBatch returns how many datagrams it has handled. An error is a timeout, a signal, or a fault that the
// caller's pause keeps from spinning.
func (r *reader) readBatch(call batchCall) int {
	count, errno := call(unix.SYS_RECVMMSG, r.fd, r.headers[:])
	if errno != 0 {
		return 0
	}
	if count == batchSize {
		select {
		case r.backlog <- struct{}{}:
		default:
		}
	}
	now := time.Now()
	for i := range count {
		header, parts := &r.headers[i], &r.parts[i]
		r.handler.Receive(now, r.buffers[i][:header.size], header.path(parts))
		header.prepareReceive(parts, r.buffers[i][:])
	}
	r.handler.Flush()
	return count
}

// sendScratch is the memory of one goroutine's sendmmsg.
type sendScratch struct {
	headers []messageHeader
	parts   []messageParts
}

func (s *batchedSocket) send(datagrams []outgoing, scratch *sendScratch) (unsent int) {
	count := len(datagrams)
	scratch.headers, scratch.parts = slices.Grow(scratch.headers[:0], count)[:count], slices.Grow(scratch.parts[:0], count)[:count]
	for i, next := range datagrams {
		scratch.headers[i].prepareSend(&scratch.parts[i], next.data, next.to, s.ipv4)
	}
	_ = s.raw.Control(func(fd uintptr) { unsent = sendAll(fd, scratch.headers) }) // fails only once it is closed
	return unsent
}

func sendAll(fd uintptr, headers []messageHeader) (unsent int) {
	for len(headers) > 0 {
		switch count, errno := callWithoutWaiting(unix.SYS_SENDMMSG, fd, headers); errno {
		case 0:
			headers = headers[count:]
		case unix.EINTR:
		default: // the error is the first datagram's alone, such as a full send buffer
			headers = headers[1:]
			unsent++
		}
	}
	return unsent
}

// batchCall makes a recvmmsg or a sendmmsg.
type batchCall func(trap, fd uintptr, headers []messageHeader) (int, syscall.Errno)

func callAndWait(trap, fd uintptr, headers []messageHeader) (int, syscall.Errno) {
	count, _, errno := unix.Syscall6(trap, fd, uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_WAITFORONE, 0, 0)
	return int(count), errno
}

// callWithoutWaiting cannot block, so it keeps the goroutine's processor.
func callWithoutWaiting(trap, fd uintptr, headers []messageHeader) (int, syscall.Errno) {
	count, _, errno := unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	return int(count), errno
}
