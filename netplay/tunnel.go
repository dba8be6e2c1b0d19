package netplay

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	tunnelQueuePackets = 256
	tunnelRetry        = 500 * time.Millisecond
)

var errNoTunnel = errors.New("no WebSocket is open")

// tunnel carries a Relay's datagrams over a WebSocket, where UDP does not get through. The Relay's
// lock guards its fields.
type tunnel struct {
	relay    *Relay
	url      string
	ctx      context.Context
	stop     context.CancelFunc // for good
	hangUp   context.CancelFunc // the present attempt; nil if there is none
	queue    chan []byte        // nil unless it is open
	openedAt time.Duration
	retryAt  time.Duration
}

func (t *tunnel) push(payload []byte) error {
	if t.queue == nil {
		return errNoTunnel
	}
	select {
	case t.queue <- slices.Clone(payload):
		return nil
	default:
		return errOverflow
	}
}

// want starts an attempt, unless there is one or the last has only just failed.
func (t *tunnel) want(now time.Duration) {
	if t.hangUp != nil || now < t.retryAt {
		return
	}
	var ctx context.Context
	ctx, t.hangUp = context.WithCancel(t.ctx)
	url := t.url
	t.relay.workers.Go(func() {
		t.run(ctx, url)
		t.relay.locked(func() {
			t.hangUp()
			if t.hangUp, t.queue = nil, nil; url == t.url {
				t.retryAt = t.relay.now() + tunnelRetry
			}
		})
		t.relay.wake()
	})
}

// aim drops any WebSocket to another relay.
func (t *tunnel) aim(url string) {
	if url != t.url {
		t.url, t.retryAt, t.queue = url, 0, nil
		t.drop()
	}
}

func (t *tunnel) drop() {
	if t.hangUp != nil {
		t.hangUp()
	}
}

// run ends on any error. The Relay's timeout is what reports a lasting one.
func (t *tunnel) run(ctx context.Context, url string) {
	r := t.relay
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dialing, stopDialing := context.WithTimeout(ctx, dialTime)
	defer stopDialing()
	socket, _, err := websocket.Dial(dialing, url, dialOptions(r.config)) //nolint:bodyclose // Dial sees to the body
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		r.locked(func() {
			r.dialing.silence = fmt.Errorf("%w: the certificate of %s is not trusted: %w", ErrRefused, url, untrusted.Err)
		})
	}
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // it is being abandoned
	socket.SetReadLimit(wire.MaxDatagramBytes)

	queue := make(chan []byte, tunnelQueuePackets)
	r.locked(func() {
		if url == t.url {
			t.queue, t.openedAt, r.probeAt, r.dialing.nextAt = queue, r.now(), 0, 0
		}
	})
	r.wake()
	r.workers.Go(func() {
		defer cancel()
		for {
			_, payload, err := socket.Read(ctx)
			if err != nil {
				return
			}
			r.deliver(payload, viaTunnel)
		}
	})
	for {
		select {
		case <-ctx.Done():
			return
		case payload := <-queue:
			if socket.Write(ctx, websocket.MessageBinary, payload) != nil {
				return
			}
		}
	}
}
