// Package webconn limits a relay's TCP connections, and finds the client's address behind a trusted proxy.
//
// Players' WebSockets and all other connections have separate limits, so that pages and downloads keep no player
// out. A connection is one of the others until it becomes a WebSocket. When those are at their limit, a new one is
// let in all the same, and the one that has been still for longest is closed.
//
// A Table may be used from any goroutine.
package webconn

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/relay/internal/gate"
)

// writeBytes is how much of a long write shows that its reader is still there.
const writeBytes = 32 << 10

// Config sets up a table.
type Config struct {
	// Total and PerAddress bound the WebSockets, and as many other connections. A proxy's connections are
	// not held to PerAddress, but each WebSocket through it counts for its client.
	Total, PerAddress int
	Proxies           Proxies
	Log               *slog.Logger
}

// Table has the connections of all of a relay's TCP ports.
type Table struct {
	config Config
	// events numbers reads and writes, which orders them without a clock.
	events, closed atomic.Int64
	complaints     rate.Sometimes

	mu             sync.Mutex
	pages, sockets connSet
}

// New returns an empty table.
func New(config Config) *Table {
	return &Table{config: config, complaints: rate.Sometimes{Interval: time.Minute}, pages: newConnSet(), sockets: newConnSet()}
}

// Closed counts the connections that were closed or refused because of a limit.
func (t *Table) Closed() int64 { return t.closed.Load() }

func (t *Table) countClosed(message string) {
	total := t.closed.Add(1)
	t.complaints.Do(func() {
		t.config.Log.Warn(message+"; if a proxy is in front of this relay, name it as a trusted proxy", "closed", total)
	})
}

// Limit returns a listener whose connections are in the table.
func (t *Table) Limit(inner net.Listener) net.Listener { return listener{inner, t} }

type listener struct {
	net.Listener
	table *Table
}

func (l listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	address, _ := netip.ParseAddrPort(inner.RemoteAddr().String()) // all others count as one address
	c := &conn{Conn: inner, table: l.table, source: gate.SourceOf(address.Addr())}
	_, c.secure = inner.(*tls.Conn)
	c.touch()
	if stillest := l.table.add(c, l.table.config.Proxies.has(address.Addr())); stillest != nil {
		stillest.abort()
		l.table.countClosed("too many connections for pages and downloads, so the stillest were closed")
	}
	return c, nil
}

// add returns the connection that must make room, if any must.
func (t *Table) add(c *conn, fromProxy bool) (stillest *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch same := t.pages.bySource[c.source]; {
	case !fromProxy && len(same) >= t.config.PerAddress:
		stillest = stillestOf(same)
	case t.pages.total >= t.config.Total:
		stillest = stillestOf(t.pages.largest())
	}
	if stillest != nil {
		t.pages.remove(stillest)
	}
	t.pages.add(c)
	return stillest
}

type connKey struct{}

// WithConn is for http.Server.ConnContext.
func WithConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

func connOf(r *http.Request) *conn {
	c, _ := r.Context().Value(connKey{}).(*conn)
	return c
}

// AdmitSocket counts a request's connection as its client's WebSocket, if there is room for one.
func (t *Table) AdmitSocket(r *http.Request) bool {
	admitted := t.moveToSockets(connOf(r), gate.SourceOf(Address(r)))
	if !admitted {
		t.countClosed("too many WebSockets, so some were refused")
	}
	return admitted
}

func (t *Table) moveToSockets(c *conn, client netip.Prefix) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sockets.total >= t.config.Total || len(t.sockets.bySource[client]) >= t.config.PerAddress || !t.pages.remove(c) {
		return false
	}
	c.source = client
	t.sockets.add(c)
	return true
}

type conn struct {
	net.Conn
	table  *Table
	secure bool
	// source is guarded by the table's lock.
	source    netip.Prefix
	lastEvent atomic.Int64
}

func (c *conn) touch() { c.lastEvent.Store(c.table.events.Add(1)) }

func (c *conn) Read(buffer []byte) (int, error) {
	defer c.touch()
	return c.Conn.Read(buffer)
}

func (c *conn) Write(data []byte) (written int, err error) {
	for part := range slices.Chunk(data, writeBytes) {
		size, err := c.Conn.Write(part)
		written += size
		if err != nil {
			return written, err
		}
		c.touch()
	}
	return written, nil
}

func (c *conn) Close() error {
	c.table.mu.Lock()
	c.table.pages.remove(c)
	c.table.sockets.remove(c)
	c.table.mu.Unlock()
	return c.Conn.Close()
}

// abort closes without the goodbye of TLS, which would wait for a reader who has stopped.
func (c *conn) abort() {
	inner := c.Conn
	if secure, ok := inner.(*tls.Conn); ok {
		inner = secure.NetConn()
	}
	_ = inner.Close() // the goroutine that serves it sees the failure
}
