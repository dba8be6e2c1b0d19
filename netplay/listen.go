package netplay

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxHalfOpen is how many unfinished handshakes a listener remembers. The oldest gives way.
	maxHalfOpen = 64
	// maxAnswersPerSecond bounds the work and the replies that strangers can cause.
	maxAnswersPerSecond = 100
)

// Listener waits for one opponent.
type Listener struct {
	conn    *Conn
	called  atomic.Bool // Accept
	settled atomic.Bool // the port has been handed over, or closed
}

// Listen opens a UDP port, such as ":7000" for every address of this machine, IPv4 and IPv6.
func Listen(address string, options Options) (*Listener, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	c, err := newConn(1, options)
	if err != nil {
		return nil, err
	}
	socket, err := c.options.ListenPacket(strings.TrimSpace(address))
	if err != nil {
		return nil, explainListen(address, err)
	}
	c.listening = &listening{conn: c}
	c.start(socket)
	return &Listener{conn: c}, nil
}

// Host is Listen and Accept in one, the counterpart of [Dial].
func Host(ctx context.Context, address string, options Options) (*Conn, error) {
	listener, err := Listen(address, options)
	if err != nil {
		return nil, err
	}
	return listener.Accept(ctx)
}

// Addr is the address listened on.
func (l *Listener) Addr() net.Addr { return l.conn.socket.LocalAddr() }

// Accept waits for the first player to dial, and connects as side 1. It can be called once: the
// connection takes the port over, and later callers are told that it is busy. On an error the port
// is closed.
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	if l.called.Swap(true) {
		return nil, errors.New("netplay: a Listener accepts one opponent")
	}
	conn, err := l.conn.greeted(ctx)
	if err == nil && l.settled.Swap(true) {
		return nil, fmt.Errorf("netplay: %w", net.ErrClosed)
	}
	return conn, err
}

// Close frees the port and ends a waiting Accept. Once Accept has succeeded it does nothing.
func (l *Listener) Close() error {
	if l.settled.Swap(true) {
		return nil
	}
	return l.conn.Close()
}

// listening is the listener's side of the handshake.
type listening struct {
	conn     *Conn
	halfOpen []*wire.Answerer
	finished *wire.Answerer
	second   time.Duration // the one in which answers were counted
	answers  int
}

func (l *listening) receive(datagram []byte, from net.Addr) error {
	c := l.conn
	if second := c.now().Truncate(time.Second); second != l.second {
		l.second, l.answers = second, 0
	}
	if l.answers++; l.answers > maxAnswersPerSecond {
		return errOverflow
	}
	if wire.KindOf(datagram) == wire.KindInit {
		return l.answer(datagram, from)
	}
	for _, answerer := range l.halfOpen {
		switch channel, err := answerer.Complete(datagram); {
		case errors.Is(err, wire.ErrForeign):
		case err != nil:
			return err
		case answerer == l.finished:
			return wire.ErrReplayed
		default:
			l.halfOpen, l.finished = []*wire.Answerer{answerer}, answerer // to know its repeats from a second caller
			return c.connected(channel, from)
		}
	}
	return wire.ErrForeign
}

func (l *listening) answer(init []byte, from net.Addr) error {
	c := l.conn
	known := slices.IndexFunc(l.halfOpen, func(a *wire.Answerer) bool { return a.Answers(init) })
	switch {
	case known >= 0 && l.halfOpen[known] == l.finished:
		return wire.ErrReplayed
	case known >= 0:
		c.write(l.halfOpen[known].Response(), from)
		return nil
	case c.channel != nil && (c.relay == nil || !c.mailbox.playing):
		c.write(wire.Reject(init, wire.ReasonBusy), from)
		return wire.ErrForeign
	}
	answerer, err := wire.Answer(c.identity, init)
	if errors.Is(err, wire.ErrVersion) {
		c.write(wire.Reject(init, wire.ReasonVersion), from)
	}
	if err != nil {
		return err
	}
	l.halfOpen = append(l.halfOpen[max(len(l.halfOpen)-maxHalfOpen+1, 0):], answerer)
	c.write(answerer.Response(), from)
	return nil
}
