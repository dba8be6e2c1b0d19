package carrier

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// webSocketQueueDatagrams is how many wait for a slow WebSocket. Like UDP, it loses the rest.
	webSocketQueueDatagrams = 256
	// webSocketHandshakeTime is how long a WebSocket stays open before a client has connected on it.
	webSocketHandshakeTime = 10 * time.Second
)

// webSocketConn is the queue of the goroutine that writes to a WebSocket.
type webSocketConn chan []byte

func (c webSocketConn) Send(datagram []byte) bool {
	select {
	case c <- slices.Clone(datagram):
		return true
	default:
		return false
	}
}

// ServeWebSocket carries datagrams over the request's connection, one in each binary message. It returns when
// the connection or ctx ends.
func ServeWebSocket(ctx context.Context, w http.ResponseWriter, request *http.Request, handler Handler) {
	remote, err := netip.ParseAddrPort(request.RemoteAddr)
	if err != nil {
		http.Error(w, "unavailable", http.StatusServiceUnavailable)
		return
	}
	// Any page may connect: there is no cookie to borrow, and the handshake inside proves who it is.
	socket, err := websocket.Accept(w, request, &websocket.AcceptOptions{OriginPatterns: []string{"*"}})
	if err != nil {
		return // Accept has answered
	}
	defer socket.CloseNow() //nolint:errcheck // it is being abandoned
	socket.SetReadLimit(wire.MaxDatagramBytes)

	var writer sync.WaitGroup
	defer writer.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := make(webSocketConn, webSocketQueueDatagrams)
	writer.Go(func() {
		defer cancel()
		conn.writeTo(ctx, socket)
	})

	// Only a connected client's own packets keep the socket open.
	idle := time.AfterFunc(webSocketHandshakeTime, cancel)
	defer idle.Stop()
	for {
		_, datagram, err := socket.Read(ctx)
		if err != nil {
			return
		}
		if handler.Receive(time.Now(), datagram, Path{Remote: remote, Conn: conn}) {
			idle.Reset(wire.RejoinTime)
		}
		handler.Flush()
	}
}

func (c webSocketConn) writeTo(ctx context.Context, socket *websocket.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case datagram := <-c:
			if socket.Write(ctx, websocket.MessageBinary, datagram) != nil {
				return
			}
		}
	}
}
