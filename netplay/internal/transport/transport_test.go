package transport

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

const timeout = 10 * time.Second

var errNoAnswer = errors.New("nobody there")

// end is the smallest Protocol: a handshake, and a list of the messages that came.
type end struct {
	link     *Link
	dialer   *Dialer
	listener *Listener
	sent     [][]byte
	messages []wire.Message
}

func newEnd(t *testing.T, secret byte) *end {
	t.Helper()
	identity, err := wire.NewIdentity([32]byte{secret})
	require.NoError(t, err)
	e := &end{}
	e.link = NewLink(Config{Identity: identity, Hello: &wire.Hello{Game: "test"}, Timeout: timeout}, "the opponent", e, func(datagram []byte, _ net.Addr) error {
		e.sent = append(e.sent, slices.Clone(datagram))
		return nil
	})
	e.listener = NewListener(e.link)
	return e
}

func newDialingEnd(t *testing.T, config DialConfig) *end {
	t.Helper()
	e := newEnd(t, 2)
	config.Name, config.Targets, config.Timeout, config.NoAnswer = "the host", []net.Addr{carrier.ViaRelay}, time.Second, errNoAnswer
	e.dialer = NewDialer(e.link, config)
	return e
}

func (e *end) Receive(datagram []byte, from net.Addr) (err error) {
	var channel *wire.Channel
	switch {
	case !wire.KindOf(datagram).IsHandshake():
		payload, _, err := e.link.Decrypt(datagram)
		if err != nil {
			return err
		}
		return e.link.ReceiveStream(payload)
	case e.dialer != nil:
		channel, err = e.dialer.Receive(datagram, from)
	default:
		channel, err = e.listener.Receive(datagram, from, e.link.Established())
	}
	if channel != nil {
		e.link.Establish(channel)
	}
	return err
}

func (e *end) Handle(message wire.Message) error {
	e.messages = append(e.messages, message)
	return nil
}

func (e *end) Route(datagram []byte) { e.link.Write(datagram, carrier.ViaRelay) }

func (e *end) Tick() time.Duration {
	if e.dialer == nil {
		return Never
	}
	return e.dialer.Tick()
}

func (e *end) tickAt(now time.Duration) {
	e.link.SetTime(now)
	e.link.Tick()
}

// sendTo delivers all that has been sent, and returns its kinds.
func (e *end) sendTo(other *end) (kinds []wire.Kind) {
	for _, datagram := range e.sent {
		kinds = append(kinds, wire.KindOf(datagram))
		other.link.Deliver(datagram, carrier.ViaRelay)
	}
	e.sent = nil
	return kinds
}

func connect(dialer, listener *end) {
	dialer.tickAt(0)
	for len(dialer.sent) > 0 {
		dialer.sendTo(listener)
		listener.sendTo(dialer)
	}
}

func TestFinishIsRepeatedUntilTheListenerIsHeard(t *testing.T) {
	dialer, listener := newDialingEnd(t, DialConfig{}), newEnd(t, 1)
	dialer.tickAt(0)
	dialer.sendTo(listener)
	listener.sendTo(dialer)
	dialer.sent = nil
	dialer.tickAt(handshakeRetry)
	assert.Contains(t, dialer.sendTo(listener), wire.KindFinish)
	listener.sendTo(dialer)
	require.Len(t, dialer.messages, 1)
	assert.Equal(t, "test", dialer.messages[0].Hello.Game)
	dialer.tickAt(2 * handshakeRetry)
	assert.NotContains(t, dialer.sendTo(listener), wire.KindFinish)
}

func TestAWrongKeyGetsNoFinish(t *testing.T) {
	for ignore, want := range map[bool]error{false: neterr.ErrKeyChanged, true: errNoAnswer} {
		dialer, listener := newDialingEnd(t, DialConfig{Key: [32]byte{9}, IgnoreWrongKey: ignore}), newEnd(t, 1)
		connect(dialer, listener)
		assert.False(t, listener.link.Established())
		dialer.tickAt(time.Second)
		assert.ErrorIs(t, dialer.link.Err(), want)
	}
}

func TestARejectionExplainsAFailureButCausesNone(t *testing.T) {
	listener, second := newEnd(t, 1), newDialingEnd(t, DialConfig{})
	connect(newDialingEnd(t, DialConfig{}), listener)
	connect(second, listener)
	require.NoError(t, second.link.Err())
	second.tickAt(time.Second)
	assert.ErrorContains(t, second.link.Err(), "the host already has an opponent")
}

func TestAListenerAnswersAHundredHandshakesASecond(t *testing.T) {
	dialer, listener := newDialingEnd(t, DialConfig{}), newEnd(t, 1)
	dialer.tickAt(0)
	answersAt := func(now time.Duration) int {
		listener.sent = nil
		listener.link.SetTime(now)
		for range 150 {
			listener.link.Deliver(dialer.sent[0], carrier.ViaRelay)
		}
		return len(listener.sent)
	}
	assert.Equal(t, 100, answersAt(0))
	assert.Equal(t, 25, answersAt(time.Second/4))
	assert.Equal(t, 100, answersAt(time.Hour))
	assert.Equal(t, Dropped{Overflow: 50 + 125 + 50}, listener.link.Stats().Dropped)
}

func TestSilenceEndsALinkAtItsTimeout(t *testing.T) {
	listener := newEnd(t, 1)
	connect(newDialingEnd(t, DialConfig{}), listener)
	listener.tickAt(timeout - 1)
	require.NoError(t, listener.link.Err())
	listener.tickAt(timeout)
	assert.EqualError(t, listener.link.Err(), "disconnected: nothing has come from the opponent for 10s")
}

func TestClosingALoopEndsItsWaitersAndWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEnd(t, 1)
		loop := NewLoop(NewClock(0), e.link, e)
		loop.Start(nil)
		stopped := false
		loop.Go(func(ctx context.Context) {
			<-ctx.Done()
			stopped = true
		})
		waited := make(chan error, 1)
		go func() { waited <- loop.Await(t.Context(), func(*end) bool { return false }) }()
		synctest.Wait()
		require.NoError(t, loop.Close(wire.Bye{}))
		assert.True(t, stopped)
		require.ErrorIs(t, <-waited, net.ErrClosed)
		assert.NoError(t, loop.Await(t.Context(), func(*end) bool { return true }), "what came before the end still counts")
	})
}
