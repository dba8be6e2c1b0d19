package relay

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/site"
	"github.com/backstep/backstep/relay/internal/webconn"
)

const (
	requestTime    = 10 * time.Second
	maxHeaderBytes = 8 << 10
	// spareConnections lets a client that is over a limit connect to be told so.
	spareConnections = 16
)

// siteHandler serves all that a private relay's password covers.
func (s *Server) siteHandler(listening net.Addr) http.Handler {
	_, port, _ := net.SplitHostPort(listening.String()) // without one, the home page gives its own address alone
	config := site.Config{Log: s.config.Log, Playable: s.config.Play != nil, Private: s.password != nil, Port: port}
	routes := http.NewServeMux()
	if s.config.Play != nil {
		routes.Handle("GET /play/", http.StripPrefix("/play", s.config.Play))
	}
	if s.config.Archive != nil {
		routes.Handle("/", site.New(s.config.Archive.store, config))
	}
	if s.password == nil {
		return routes
	}
	private := http.NewServeMux()
	private.Handle("/", site.Private(s.password, config, routes))
	if s.config.Play == nil { // a game asks without the password, to learn whether it can invite by link
		private.Handle("/play/", http.NotFoundHandler())
	}
	return private
}

func (s *Server) serveWeb(tcp net.Listener) {
	limits, proxies := s.config.Limits, webconn.Proxies(s.config.TrustedProxies)
	s.conns = webconn.New(webconn.Config{
		Total: limits.Clients + spareConnections, PerAddress: limits.ClientsPerAddress + spareConnections, Proxies: proxies, Log: s.config.Log,
	})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", s.serveHealth)
	routes.HandleFunc("GET "+wire.SocketPath, s.serveWebSocket) // the password is in the handshake that it carries
	routes.Handle("/", s.siteHandler(tcp.Addr()))
	s.web = &http.Server{
		Handler: proxies.Unproxy(routes), ConnContext: webconn.WithConn, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: requestTime, WriteTimeout: requestTime, IdleTimeout: requestTime,
		ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	s.Serve(tcp)
}

// Serve takes web pages' requests and WebSockets on one more port, such as one with TLS. Call it before
// Shutdown, which closes the listener.
func (s *Server) Serve(listener net.Listener) {
	s.network.Go(func() {
		if err := s.web.Serve(s.conns.Limit(listener)); s.ctx.Err() == nil {
			s.config.Log.Error("the TCP port failed", "error", err)
		}
	})
}

func (s *Server) serveWebSocket(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Connection", "close") // after a failure; an upgrade replaces it
	if !s.conns.AdmitSocket(request) {
		http.Error(w, "too many connections", http.StatusServiceUnavailable)
		return
	}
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
