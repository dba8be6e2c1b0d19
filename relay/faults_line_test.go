package relay_test

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/netsim"
)

// line is one process's way onto the internet: its UDP socket, and its TCP connections.
type line struct {
	net.PacketConn // the first socket, for its deadlines
	actor          *actor
	arrivals       chan arrival
	closed         chan struct{}

	// The actor's lock guards these.
	socket  net.PacketConn
	address netip.Addr
	router  *netsim.Router
	dead    bool
}

type arrival struct {
	packet []byte
	from   net.Addr
}

// ClockDrift is how netplay learns that this machine's clock is off.
func (l *line) ClockDrift() float64 { return l.actor.drift }

// plugIn gives the line a new address. The actor's lock is held.
func (l *line) plugIn() {
	a, network := l.actor, &l.actor.run.network
	if l.socket != nil {
		_ = l.socket.Close()
	}
	a.addresses++
	l.address, l.router = netip.AddrFrom4([4]byte{198, 18, byte(a.who), a.addresses}), nil
	listen, local := network.ListenPacket, l.address.String()+":0"
	if a.nat != public {
		l.router = network.AddRouter(l.address, a.nat)
		listen, local = l.router.ListenPacket, fmt.Sprintf("10.0.%d.%d:0", a.who, a.addresses)
	}
	socket, err := listen(local)
	if err != nil {
		panic(err)
	}
	l.socket = socket
	go func() {
		buffer := make([]byte, 2048)
		for size, from, err := socket.ReadFrom(buffer); err == nil; size, from, err = socket.ReadFrom(buffer) {
			l.carry(netsim.Down, buffer[:size], from, func(packet []byte) {
				select {
				case l.arrivals <- arrival{packet, from}:
				default:
				}
			})
		}
	}()
}

// blocked reports whether a fault stops traffic with that address. The actor's lock is held.
func (l *line) blocked(direction netsim.Direction, far string) bool {
	struck, withRelay := l.actor.struck, strings.HasPrefix(far, "192.0.2.")
	_, relayIsCut := l.actor.run.cutOff.Load(far)
	return l.dead || relayIsCut || struck[cutBoth] > 0 || struck[cutRelays] > 0 && withRelay || struck[cutDirect] > 0 && !withRelay ||
		struck[cutReferee] > 0 && far == l.actor.referee || struck[cutOthers] > 0 && withRelay && far != l.actor.referee && far != mouthAddress ||
		struck[cutUp] > 0 && direction == netsim.Up || struck[cutDown] > 0 && direction == netsim.Down
}

func (l *line) carry(direction netsim.Direction, packet []byte, far net.Addr, deliver func([]byte)) {
	a := l.actor
	a.mu.Lock()
	defer a.mu.Unlock()
	if l.blocked(direction, far.String()) || a.struck[cutUDP] > 0 {
		return
	}
	pipe := a.pipes[len(a.pipes)-1][direction]
	pipe.Send(0, packet)
	for {
		packet, delay, ok := pipe.Receive(math.MaxInt64)
		if !ok {
			return
		}
		time.AfterFunc(delay, func() { deliver(packet) })
	}
}

func (l *line) current() net.PacketConn {
	l.actor.mu.Lock()
	defer l.actor.mu.Unlock()
	return l.socket
}

func (l *line) WriteTo(packet []byte, to net.Addr) (int, error) {
	socket := l.current()
	l.carry(netsim.Up, packet, to, func(packet []byte) { _, _ = socket.WriteTo(packet, to) })
	return len(packet), nil
}

func (l *line) WriteToTTL(packet []byte, to net.Addr, ttl int) error {
	return twoLinks{PacketConn: l.current()}.WriteToTTL(packet, to, ttl)
}

func (l *line) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case <-l.closed:
		return 0, nil, net.ErrClosed
	case arrived := <-l.arrivals:
		return copy(buffer, arrived.packet), arrived.from, nil
	}
}

func (l *line) LocalAddr() net.Addr { return l.current().LocalAddr() }

func (l *line) Close() error {
	l.actor.mu.Lock()
	defer l.actor.mu.Unlock()
	l.dead = true
	close(l.closed)
	return l.socket.Close()
}

// dialTCP gives a connection that a cut holds up, and that a change of address leaves silent for good.
func (l *line) dialTCP(ctx context.Context, address string) (net.Conn, error) {
	a := l.actor
	a.mu.Lock()
	from := l.address
	a.mu.Unlock()
	await := func(ctx context.Context, direction netsim.Direction) bool {
		for ; ctx.Err() == nil; time.Sleep(200 * ms) {
			a.mu.Lock()
			open := l.address == from && !l.blocked(direction, address)
			if a.mu.Unlock(); open {
				return true
			}
		}
		return false
	}
	dialing, stop := context.WithTimeout(ctx, 5*second) // net/http lets a dial outlive its request
	defer stop()
	if time.Sleep(a.link.RoundTrip); !await(dialing, netsim.Up) || !await(dialing, netsim.Down) {
		return nil, dialing.Err()
	}
	far, err := a.run.dialTCP(address, from)
	if err != nil {
		return nil, err
	}
	near, middle := net.Pipe()
	alive, hangUp := context.WithCancel(context.Background())
	go stream(middle, far, a.link.RoundTrip/2, hangUp, func() bool { return await(alive, netsim.Up) })
	go stream(far, middle, a.link.RoundTrip/2, hangUp, func() bool { return await(alive, netsim.Down) })
	return near, nil
}

// stream copies one way. Ended says that the sender has closed, and open waits for the way to be clear.
func stream(from, to net.Conn, delay time.Duration, ended func(), open func() bool) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 1024) // any more, and the connection is reset
	var writer sync.WaitGroup
	writer.Go(func() {
		for next := range chunks {
			if time.Sleep(time.Until(next.due)); open() {
				_, _ = to.Write(next.data)
			}
		}
	})
	buffer := make([]byte, 4096)
	for size, err := from.Read(buffer); err == nil && len(chunks) < cap(chunks); size, err = from.Read(buffer) {
		chunks <- chunk{slices.Clone(buffer[:size]), time.Now().Add(delay)}
	}
	close(chunks)
	time.Sleep(delay + ms)
	ended()
	_ = to.Close()
	writer.Wait()
}
