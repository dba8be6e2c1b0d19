package relay

import (
	"cmp"
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/clerk"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/lobby"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/service"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/udp"
)

const (
	sweepTicks = int(referee.SweepSpacing / wire.StreamTick)
	// farewellTime is how long clients get to hear that the relay is closing.
	farewellTime = time.Second
	// flushTime is how long results get to reach the database after that.
	flushTime         = 5 * time.Second
	socketBufferBytes = 4 << 20
)

// Server is a running relay.
type Server struct {
	config Config
	key    [32]byte
	socket udp.Socket
	web    *http.Server

	ctx        context.Context // ends when the goroutines must
	stop       context.CancelFunc
	workers    sync.WaitGroup
	recordings chan recording
	clerk      *clerk.Clerk // nil with no archive
	recorder   sync.WaitGroup
	stopping   sync.Once

	mu       sync.Mutex // guards everything below
	gate     *gate.Gate
	lobby    *lobby.Lobby
	service  *service.Service // nil with no archive
	draining bool
	stats    Stats
	dropped  map[gate.Drop]int64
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
		if err = errors.Join(err, tcp.Close()); port != "0" || try == tries {
			return nil, nil, err
		}
	}
}

// Start runs a relay on the sockets until Shutdown. Unless it fails they are the relay's, to use and to close.
func Start(config Config, conn net.PacketConn, tcp net.Listener) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	identity, err := wire.NewIdentity(config.Key)
	if err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}
	secret, err := hkdf.Key(sha256.New, config.Key[:], nil, "backstep relay tickets", sha256.Size)
	if err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}

	s := &Server{config: config, key: identity.PublicKey(), recordings: make(chan recording, maxWaitingRecordings), dropped: map[gate.Drop]int64{}}
	s.stats.Verdicts = map[string]int64{wire.VerdictValid: 0, wire.VerdictForfeit: 0, wire.VerdictDesync: 0, wire.VerdictUnverified: 0}
	if config.Archive != nil {
		s.service = service.New(service.Config{
			Store: config.Archive.store, Lock: &s.mu, Log: config.Log,
			Self: store.Relay{Name: config.name(), Address: config.Address, Region: config.Region},
		})
	}
	limits := config.Limits
	s.lobby = lobby.New(lobby.Config{
		Rooms: limits.Rooms, Spectators: limits.Spectators, Secret: [32]byte(secret),
		Opener: s.opener, Books: books{s}, Service: s.service, Log: config.Log,
	})
	s.gate = gate.New(identity, gate.Limits{
		Clients: limits.Clients, ClientsPerAddress: limits.ClientsPerAddress,
		Handshakes: limits.HandshakesPerSecond, Entries: limits.EntriesPerSecond,
		Packets: limits.PacketsPerSecond, Messages: limits.MessagesPerSecond,
	}, s.lobby)
	if err := s.openArchive(); err != nil {
		return nil, fmt.Errorf("relay: cannot join the service: %w", err)
	}

	s.socket = udp.New(conn)
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.serveWeb(tcp)
	s.workers.Go(s.readLoop)
	s.workers.Go(s.tickLoop)
	s.recorder.Go(s.recordLoop)
	return s, nil
}

// name is the relay's in the archive. Pages show it, so it does not give the address away.
func (c *Config) name() string {
	if c.Address == "" {
		return c.Region
	}
	digest := sha256.Sum256(append(c.Key[:], c.Address...))
	return fmt.Sprintf("%s-%x", cmp.Or(c.Region, "relay"), digest[:4])
}

func (s *Server) openArchive() error {
	if s.service == nil {
		return nil
	}
	if err := s.service.Start(s.lobby); err != nil {
		return err
	}
	s.clerk = clerk.New(s.config.Archive.store, clerk.Config{
		Relay: s.config.name(), Retention: s.config.Retention, Log: s.config.Log,
		Serving: func() (ids []string) {
			s.locked(func() { ids = s.lobby.Serving() })
			return ids
		},
	})
	return nil
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// burst holds the lock, and sends together whatever is sent meanwhile.
func (s *Server) burst(do func(now time.Time)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.socket.Hold()
	do(time.Now())
	s.socket.Flush()
}

func (s *Server) readLoop() {
	s.socket.Serve(func(batch []udp.Datagram) {
		s.burst(func(now time.Time) {
			for _, datagram := range batch {
				s.receive(now, datagram.Data, gate.Path{Sender: s.socket, Address: datagram.From})
			}
		})
	})
}

// receive needs the lock, and reports whether the datagram was a client's.
func (s *Server) receive(now time.Time, datagram []byte, from gate.Path) bool {
	drop, kind := s.gate.Receive(now, datagram, from), wire.KindOf(datagram)
	if drop != "" {
		s.dropped[drop]++
	} else if kind == wire.KindForward {
		s.stats.Forwarded++
	}
	return drop == "" && kind.IsSealed()
}

func (s *Server) tickLoop() {
	ticker := time.NewTicker(wire.StreamTick)
	defer ticker.Stop()
	for tick := 1; ; tick++ {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		s.burst(func(now time.Time) {
			if tick%sweepTicks == 0 {
				s.gate.Sweep(now)
				s.lobby.Sweep(now)
			}
			s.gate.Tick()
		})
	}
}

// Key is the public key that players pin.
func (s *Server) Key() [32]byte { return s.key }

// Stats describes the relay now.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats, counts := s.stats, s.lobby.Counts()
	stats.Clients, stats.Handshakes = s.gate.Clients(), s.gate.Handshakes()
	stats.Rooms, stats.Matches, stats.Queued = counts.Rooms, counts.Matches, counts.Queued
	stats.Dropped = map[string]int64{}
	for _, reason := range gate.Drops() {
		stats.Dropped[string(reason)] = s.dropped[reason]
	}
	stats.Verdicts = maps.Clone(stats.Verdicts)
	if s.clerk != nil {
		health := s.clerk.Health()
		stats.ArchiveErr, stats.ArchiveWaiting, stats.ArchiveFailures = cmp.Or(health.Err, s.service.Err()), health.Waiting, health.Failures
		stats.RecordingsLost += health.Lost
	}
	return stats
}

// Shutdown starts no more matches, and waits until ctx or the running ones end; in a service it hands
// them to other relays instead. It then tells the clients, which takes up to a second, closes the
// sockets, and gives what there is of any match left five seconds to be stored. It returns ctx's error
// if that cut matches short. It does not close the Archive.
func (s *Server) Shutdown(ctx context.Context) (err error) {
	s.stopping.Do(func() {
		s.mu.Lock()
		s.draining = true
		s.lobby.Drain()
		s.mu.Unlock()
		err = s.waitUntil(ctx, func() bool { counts := s.lobby.Counts(); return counts.Matches+counts.Untold == 0 })

		s.mu.Lock()
		s.lobby.CloseMatches()
		s.gate.CloseAll(wire.CauseDraining, "the relay has shut down")
		s.mu.Unlock()
		farewell, cancel := context.WithTimeout(s.ctx, farewellTime)
		defer cancel()
		_ = s.waitUntil(farewell, func() bool { return s.gate.Clients() == 0 }) // the rest will time out

		s.mu.Lock()
		s.stop() // under the lock, so that no WebSocket joins the workers afterwards
		s.mu.Unlock()
		err = errors.Join(err, s.socket.Close(), s.web.Close())
		s.workers.Wait()
		close(s.recordings)
		s.recorder.Wait()
		if s.clerk != nil {
			flush, cancel := context.WithTimeout(context.Background(), flushTime)
			defer cancel()
			err = errors.Join(err, s.clerk.Close(flush))
			s.service.Stop()
		}
	})
	return err
}

// waitUntil calls done with the lock held.
func (s *Server) waitUntil(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		isDone := done()
		s.mu.Unlock()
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
