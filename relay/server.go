package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/lobby"
	"github.com/backstep/backstep/relay/internal/logqueue"
	"github.com/backstep/backstep/relay/internal/modsync"
	"github.com/backstep/backstep/relay/internal/password"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/selfcheck"
	"github.com/backstep/backstep/relay/internal/session"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/relay/internal/tournamenthost"
	"github.com/backstep/backstep/relay/internal/webconn"
)

const (
	// lastVerdictsTime is how long the verdicts that are given at the deadline get to be kept and rated.
	lastVerdictsTime = 2 * time.Second
	// closingTime is how long clients get to hear that the relay is closing.
	closingTime = time.Second
	// flushTime is how long results get to reach the database after that.
	flushTime         = 5 * time.Second
	socketBufferBytes = 4 << 20
)

// Server is a running relay.
type Server struct {
	config  Config
	key     [32]byte
	log     *logqueue.Queue
	socket  *carrier.Socket
	web     *http.Server
	webRTC  *carrier.WebRTC // nil with Config.NoWebRTC
	gate    *gate.Gate
	loop    *lobbyLoop
	cluster *cluster.Cluster
	records *records
	conns   *webconn.Table
	monitor *selfcheck.Monitor
	// process tells this relay from any other, even one with the same key.
	process  string
	password *password.Checker // nil for a public relay
	// moderation is nil without an archive.
	moderation *modsync.Sync

	// ctx ends when the goroutines that read from the network must, and network waits for them.
	ctx      context.Context
	stop     context.CancelFunc
	network  sync.WaitGroup
	stopping sync.Once
}

// Listen opens one port number, such as ":7777", for both UDP and TCP. Port 0 picks a free one.
func Listen(address string) (net.PacketConn, net.Listener, error) {
	if err := netplay.CheckAddress(address); err != nil {
		return nil, nil, err
	}
	_, port, _ := net.SplitHostPort(address)
	const tries = 20 // a port that is free for one protocol may be taken for the other
	for try := 1; ; try++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, nil, err
		}
		conn, err := net.ListenPacket("udp", tcp.Addr().String())
		if err == nil {
			if socket, ok := conn.(*net.UDPConn); ok {
				_ = socket.SetReadBuffer(socketBufferBytes) // the system's default only makes bursts lossier
			}
			return conn, tcp, nil
		}
		err = errors.Join(err, tcp.Close())
		if port != "0" || try == tries {
			return nil, nil, err
		}
	}
}

// Start runs a relay on the sockets until Shutdown. Unless it fails they are the relay's, to use and to close.
func Start(config Config, conn net.PacketConn, tcp net.Listener) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	identity, identityErr := wire.NewIdentity(config.Key)
	signer, signerErr := token.NewSigner(config.Key)
	checker, passwordErr := password.New(config.Password, config.Key)
	if err := errors.Join(identityErr, signerErr, passwordErr); err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}
	s := &Server{config: config, key: identity.PublicKey(), process: rand.Text(), password: checker}
	s.config.Log, s.log = logqueue.New(config.Log)
	s.assemble(identity, signer)

	// Until its goroutine starts, the lobby is this one's.
	if err := s.records.openSpool(); err != nil {
		s.log.Close()
		return nil, fmt.Errorf("relay: cannot open the spool: %w", err)
	}
	if err := s.cluster.Join(s.loop.lobby); err != nil {
		s.log.Close()
		return nil, fmt.Errorf("relay: cannot join the service: %w", err)
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	listening := conn.LocalAddr()
	s.socket = carrier.NewSocket(conn)
	limits := session.Limits{
		Clients: config.Limits.Clients, ClientsPerAddress: config.Limits.ClientsPerAddress, Messages: config.Limits.MessagesPerSecond,
		PackBytes: config.Limits.PackBytes,
	}
	s.loop.sessions = session.NewTable(s.gate, s.socket.NewOutbox(), limits, s.loop.lobby)
	s.loop.sessions.Password = s.password
	s.startWebRTC(listening)
	s.records.start(func() (ids []string) {
		s.loop.do(func() { ids = s.loop.lobby.MatchIDs() })
		return ids
	})
	s.moderation.Start(s.records.spool, s.loop.lobby.Connections)
	go s.loop.run()
	s.cluster.Start()
	s.loop.lobby.Tournaments().Start()

	s.serveWeb(tcp)
	s.network.Go(func() { s.monitor.Run(s.ctx) })
	s.network.Go(func() { s.socket.Serve(s.newSocketHandler) })
	s.network.Go(func() { s.gate.Run(s.ctx, s.socket.NewOutbox()) })
	return s, nil
}

// assemble makes the parts that need no socket.
func (s *Server) assemble(identity wire.Identity, signer *token.Signer) {
	config, limits := &s.config, s.config.Limits
	s.gate = gate.New(identity, gate.Limits{
		Clients: limits.Clients, ClientsPerAddress: limits.ClientsPerAddress,
		Handshakes: limits.HandshakesPerSecond, Entries: limits.EntriesPerSecond, Packets: limits.PacketsPerSecond,
	})
	s.loop = newLobbyLoop(s.gate.Packets())
	s.records = newRecords(config, s.loop.do)
	self := store.Relay{Name: config.name(), Address: config.Address, Region: config.Region, PasswordID: s.password.ID()}
	service := cluster.Config{Self: self, OnLobby: s.loop.do, Log: config.Log}
	if config.Archive != nil {
		service.Store, service.JoinLater = config.Archive.store, config.Spool != ""
		s.moderation = modsync.New(modsync.Config{Store: service.Store, Relay: config.name(), Log: config.Log, OnLobby: s.loop.do})
	}
	s.cluster = cluster.New(service)
	s.monitor = s.newMonitor(identity)
	s.loop.lobby = lobby.New(lobby.Config{
		MaxRooms: limits.Rooms, MaxSpectators: limits.Spectators, PackBytes: limits.PackBytes, Signer: signer, Opener: config.opener,
		NewWorker: func() *gate.Worker { return s.gate.NewWorker(s.socket.NewOutbox()) },
		Records:   s.records, Cluster: s.cluster, Log: config.Log, Moderation: s.moderation,

		Tournaments:    tournamenthost.Config{Store: service.Store, OnLobby: s.loop.do, Log: config.Log},
		ArchiveFailing: func() bool { return s.records.health().Err != nil },
	})
}

// newHandler returns what one goroutine gives the datagrams that it reads to.
func (s *Server) newHandler() carrier.Handler { return s.gate.NewWorker(s.socket.NewOutbox()) }

// Key is the public key that players pin.
func (s *Server) Key() [32]byte { return s.key }

// Log is Config.Log behind the relay's queue, for lines that must not wait either. Lines written after
// Shutdown are lost. It is exported only for relaycmd, and may change.
func (s *Server) Log() *slog.Logger { return s.config.Log }

// Stats describes the relay now.
func (s *Server) Stats() Stats {
	port, database := s.gate.Stats(), s.records.health()
	port.Dropped["unsent"] = s.socket.Unsent()
	stats := Stats{
		Handshakes: port.Handshakes, Forwarded: port.Forwarded, Dropped: port.Dropped,
		RecordingsLost: database.Lost, ResultsLost: database.ResultsLost, LogLinesDropped: s.log.Dropped(),
		ArchiveWaiting: database.Waiting, ArchiveFailures: database.Failures,
		Faults: s.monitor.Faults(), WrongPasswords: s.password.Wrong(), WebConnectionsClosed: s.conns.Closed(),
	}
	s.loop.do(func() {
		counts := s.loop.lobby.Counts()
		stats.Clients, stats.Rooms, stats.Matches, stats.Queued = s.loop.sessions.Len(), counts.Rooms, counts.Matches, counts.Queued
		stats.Verdicts = maps.Clone(s.records.verdicts)
		stats.ArchiveErr = cmp.Or(database.Err, s.cluster.Err())
	})
	return stats
}

// Shutdown starts no more matches, and waits until ctx or the running ones end; in a service it hands
// them to other relays instead. Any match left is stored if its result is known. Otherwise its players
// resume it at the next relay with this key that they reach, such as this one after a restart.
//
// Shutdown then tells the other clients, which takes up to three seconds, closes the sockets, and gives the
// database five seconds more. It returns ctx's error if that cut matches short, and an error if it leaves
// results that are in neither the Archive nor the spool. It does not close the Archive.
func (s *Server) Shutdown(ctx context.Context) (err error) {
	s.stopping.Do(func() {
		cutShort := s.drain(ctx)
		err = errors.Join(cutShort, s.closeNetwork())
		s.loop.stop()
		s.loop.do(s.loop.lobby.Close)
		err = errors.Join(err, s.records.close(flushTime))
		s.loop.lobby.Tournaments().Stop()
		s.moderation.Close()
		s.cluster.Stop()
		s.config.Log.Info("stopped", "matches_cut_short", cutShort != nil)
		s.log.Close()
	})
	return err
}

// drain ends or suspends every match, and ends every session.
func (s *Server) drain(ctx context.Context) error {
	lobby, sessions := s.loop.lobby, s.loop.sessions
	s.loop.do(func() { lobby.Drain(time.Now()) })
	err := s.waitUntil(ctx, func() bool {
		counts := lobby.Counts()
		return counts.Matches+counts.Unfinished == 0
	})
	s.loop.do(func() { lobby.CutMatches(time.Now()) })
	s.waitAtMost(lastVerdictsTime, func() bool { return lobby.Counts().Unsent == 0 })
	s.loop.do(func() {
		lobby.SendLastVerdicts()
		sessions.CloseAll(wire.CauseDraining, "the relay has shut down")
	})
	s.waitAtMost(closingTime, func() bool { return sessions.Len() == 0 }) // the rest will time out
	return err
}

func (s *Server) waitAtMost(limit time.Duration, done func() bool) {
	ctx, cancel := context.WithTimeout(s.ctx, limit)
	defer cancel()
	_ = s.waitUntil(ctx, done) // the caller goes on either way
}

func (s *Server) closeNetwork() error {
	s.loop.do(s.stop) // there, so that no WebSocket or data channel starts afterwards
	err := errors.Join(s.socket.Close(), s.web.Close())
	s.network.Wait()
	if s.webRTC != nil {
		s.webRTC.Wait()
	}
	return err
}

// waitUntil calls done on the lobby's goroutine.
func (s *Server) waitUntil(ctx context.Context, done func() bool) error {
	for {
		isDone := false
		s.loop.do(func() { isDone = done() })
		if isDone {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(referee.SweepSpacing):
		}
	}
}
