//go:build !js

package carrier

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/coder/websocket"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// WebSocket is a Carrier to a relay, for where UDP does not get through. Each binary message is one
// datagram. TCP can block, so Send only queues, and Receive runs a goroutine that writes.
type WebSocket struct {
	conn   *websocket.Conn
	queue  chan []byte
	ctx    context.Context
	cancel context.CancelFunc
}

// DialWebSocket connects to a ws:// or wss:// URL. The connection ends when ctx does. A certificate
// that is not trusted gives an ErrRefused.
func DialWebSocket(ctx context.Context, address string, dial DialTCP) (Carrier, error) {
	dialing, stop := context.WithTimeout(ctx, DialTimeout)
	defer stop()
	conn, _, err := websocket.Dial(dialing, address, dialOptions(dial)) //nolint:bodyclose // Dial sees to the body
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fmt.Errorf("%w: the certificate of %s is not trusted: %w", neterr.ErrRefused, address, untrusted.Err)
	}
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(wire.MaxDatagramBytes)
	w := &WebSocket{conn: conn, queue: make(chan []byte, webSocketQueuePackets)}
	w.ctx, w.cancel = context.WithCancel(ctx)
	return w, nil
}

// dialOptions uses no proxy and follows no redirect, so only the relay's own address is contacted.
func dialOptions(dial DialTCP) *websocket.DialOptions {
	direct := &http.Transport{DisableKeepAlives: true}
	if dial != nil {
		direct.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) }
	}
	return &websocket.DialOptions{HTTPClient: &http.Client{
		Transport:     direct,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Send implements Carrier.
func (w *WebSocket) Send(datagram []byte, _ net.Addr) error {
	select {
	case w.queue <- slices.Clone(datagram):
		return nil
	default:
		return errQueueFull
	}
}

// Receive implements Carrier.
func (w *WebSocket) Receive(deliver func(datagram []byte, from net.Addr)) error {
	var writer sync.WaitGroup
	writer.Go(w.writeQueued)
	defer writer.Wait()
	defer w.cancel()
	for {
		_, datagram, err := w.conn.Read(w.ctx)
		if err != nil {
			return err
		}
		deliver(datagram, ViaWebSocket)
	}
}

func (w *WebSocket) writeQueued() {
	defer w.cancel()
	for {
		select {
		case <-w.ctx.Done():
			return
		case datagram := <-w.queue:
			if w.conn.Write(w.ctx, websocket.MessageBinary, datagram) != nil {
				return
			}
		}
	}
}

// Close implements Carrier. It does not wait for the other end.
func (w *WebSocket) Close() error {
	w.cancel()
	return w.conn.CloseNow()
}
