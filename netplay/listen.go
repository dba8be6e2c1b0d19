package netplay

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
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
	conn     *Conn
	accepted bool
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
	c.start(socket, &listening{conn: c})
	return &Listener{conn: c}, nil
}

// Addr is the address listened on.
func (l *Listener) Addr() net.Addr { return l.conn.socket.LocalAddr() }

// Accept waits for the first player to dial, and connects as side 1. It can be called once: the
// connection takes the port over, and later callers are told that it is busy. On an error the port
// is closed.
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	if l.accepted {
		return nil, errors.New("netplay: a Listener accepts one opponent")
	}
	l.accepted = true
	return l.conn.greeted(ctx)
}

// Close frees the port of a listener on which Accept was never called. To stop an Accept, end its
// context.
func (l *Listener) Close() error {
	if l.accepted {
		return nil
	}
	l.accepted = true
	return l.conn.Close()
}

// listening is the listener's side of the handshake.
type listening struct {
	conn     *Conn
	halfOpen []*wire.Answerer
	second   time.Duration // the one in which answers were counted
	answers  int
}

func (l *listening) tick(time.Duration) time.Duration { return never }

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
		case c.channel != nil:
			return wire.ErrReplayed
		default:
			l.halfOpen = []*wire.Answerer{answerer} // to know its repeats from a second caller
			c.establish(channel, from)
			return nil
		}
	}
	return wire.ErrForeign
}

func (l *listening) answer(init []byte, from net.Addr) error {
	c := l.conn
	known := slices.IndexFunc(l.halfOpen, func(a *wire.Answerer) bool { return a.Answers(init) })
	switch {
	case known >= 0 && c.channel != nil:
		return wire.ErrReplayed
	case known >= 0:
		c.write(l.halfOpen[known].Response(), from)
		return nil
	case c.channel != nil:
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
