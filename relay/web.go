package relay

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/site"
)

const (
	requestTime    = 10 * time.Second
	maxHeaderBytes = 8 << 10
	// spareConnections lets a client that is over a limit connect to be told so.
	spareConnections = 16
)

func (s *Server) serveWeb(tcp net.Listener) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", s.serveHealth)
	routes.HandleFunc("GET "+wire.SocketPath, s.serveWebSocket)
	if s.config.Play != nil {
		routes.Handle("GET /play/", http.StripPrefix("/play", s.config.Play))
	}
	if s.config.Archive != nil {
		routes.Handle("/", site.New(s.config.Archive.store, site.Config{Log: s.config.Log, Playable: s.config.Play != nil}))
	}
	s.web = &http.Server{
		Handler: routes, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: requestTime, WriteTimeout: requestTime, IdleTimeout: requestTime,
		ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	s.Serve(tcp)
}

// Serve takes web pages' requests and WebSockets on one more port, such as one with TLS. Call it before
// Shutdown, which closes the listener.
func (s *Server) Serve(listener net.Listener) {
	limited := &limitedListener{Listener: listener, limits: s.config.Limits, open: map[netip.Prefix]int{}}
	s.network.Go(func() {
		if err := s.web.Serve(limited); s.ctx.Err() == nil {
			s.config.Log.Error("the TCP port failed", "error", err)
		}
	})
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	var draining, degraded bool
	s.loop.do(func() {
		draining, degraded = s.loop.lobby.Draining(), s.records.health().Err != nil || s.cluster.Err() != nil
	})
	switch {
	case draining:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case degraded: // matches go on, so a supervisor must not restart it
		fmt.Fprintln(w, "degraded: the database is away, full or slow")
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (s *Server) serveWebSocket(w http.ResponseWriter, request *http.Request) {
	serving := false
	s.loop.do(func() {
		serving = s.ctx.Err() == nil
		if serving {
			s.network.Add(1)
		}
	})
	if !serving {
		http.Error(w, "unavailable", http.StatusServiceUnavailable)
		return
	}
	defer s.network.Done()
	carrier.ServeWebSocket(s.ctx, w, request, s.newHandler())
}

// startWebRTC lets browsers move from their WebSockets to the UDP socket, which listens at that address.
func (s *Server) startWebRTC(listening net.Addr) {
	if s.config.NoWebRTC {
		return
	}
	// A client may send its limit of packets to forward and as many others, and SCTP adds acknowledgements.
	const datagramsPerPacket = 3
	address, _ := netip.ParseAddrPort(listening.String()) // without it, browsers still try the port that they dialled
	s.webRTC = carrier.NewWebRTC(s.ctx, s.socket, carrier.WebRTCConfig{
		Listening: address, DatagramsPerSecond: datagramsPerPacket * s.config.Limits.PacketsPerSecond,
		NewHandler: s.newHandler, LookUp: net.DefaultResolver.LookupNetIP,
	})
	s.loop.sessions.WebRTC = s.webRTC
}

// newSocketHandler is newHandler for a reader of the UDP socket, which WebRTC shares.
func (s *Server) newSocketHandler() carrier.Handler {
	if s.webRTC == nil {
		return s.newHandler()
	}
	return s.webRTC.Filter(s.newHandler())
}

// limitedListener closes at once the connections that are beyond the limits.
type limitedListener struct {
	net.Listener
	limits Limits

	mu    sync.Mutex
	open  map[netip.Prefix]int
	total int
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		address, _ := netip.ParseAddrPort(conn.RemoteAddr().String()) // all others count as one address
		source := gate.SourceOf(address.Addr())
		counted := &countedConn{Conn: conn, release: sync.OnceFunc(func() { l.count(source, -1) })}
		if l.count(source, 1) {
			return counted, nil
		}
		_ = counted.Close() // it was never used
	}
}

// count reports whether the numbers are within the limits afterwards.
func (l *limitedListener) count(source netip.Prefix, change int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += change
	l.open[source] += change
	if l.open[source] == 0 {
		delete(l.open, source)
	}
	return l.total <= l.limits.Clients+spareConnections && l.open[source] <= l.limits.ClientsPerAddress+spareConnections
}

type countedConn struct {
	net.Conn
	release func()
}

func (c *countedConn) Close() error {
	c.release()
	return c.Conn.Close()
}
