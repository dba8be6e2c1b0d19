package netplay

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/peer"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

// RelayConfig sets up a connection to a relay. The zero value is ready.
type RelayConfig struct {
	// Key, unless zero, is the public key that the relay must have. Keep [Relay.Key] from the first
	// connection and give it here ever after.
	Key [32]byte
	// Others are tried if the relay does not answer. Keep them from [Relay.Others], with the Key.
	Others []string
	// Password is for a private relay, which is sent a proof of it and never the password itself. A public relay ignores it.
	Password string
	// RelayOnly keeps every packet on the relay, so that opponents never learn our address.
	RelayOnly bool
	// Journal is a file in which a running match's inputs are kept, so that another process with
	// the same Options.Key can [Relay.Rejoin] it, or learn its [Relay.MissedVerdict]. Files whose names
	// begin with this one's are used too.
	Journal string
	// DialTCP, if set, opens the WebSocket's connection instead of the system.
	DialTCP func(ctx context.Context, address string) (net.Conn, error)
}

// Relay is a connection to a relay. It is in at most one room, or the queue, at a time. It keeps its
// place if the relay starts anew, and moves between the relays of a service as they ask. Its methods
// may be called from any goroutine.
type Relay struct {
	local       endpoint
	client      *relayclient.Client
	journalPath string
	unfinished  *unfinished // what the journal held at first, or nil

	workers    sync.WaitGroup // followEvents, and the closing of connections to former opponents
	stopEvents context.CancelFunc

	opponent struct {
		sync.Mutex
		conn *Conn // nil unless we are paired
	}
	// unheard is the last match, if it ended for us without a verdict. Its lock also guards the journal's file.
	unheard struct {
		sync.Mutex
		match *relayMatch
		told  bool // its verdict has come, and its journal has been deleted
	}
}

// DialRelay connects to a relay at a host and port, over UDP or, if that does not get through, a
// WebSocket. With a ws:// or wss:// address it uses the WebSocket alone. In a browser it connects by WebSocket,
// and moves to WebRTC while that works. It keeps trying for 5 s, and a little longer for each of
// RelayConfig.Others. If the journal has an unfinished match, it waits up to 33 s more to learn whether that
// still runs.
func DialRelay(ctx context.Context, address string, options Options, config RelayConfig) (*Relay, error) {
	options.Timeout = cmp.Or(options.Timeout, wire.RejoinTime)
	local, err := newEndpoint(options)
	if err != nil {
		return nil, err
	}
	toRelay := local.transport
	toRelay.Hello = local.options.hello()
	toRelay.Hello.SigningKey = toRelay.Identity.SigningKey() // only a relay is told it
	if toRelay.Password, err = wire.NewPasswordKey(config.Password); err != nil {
		return nil, err
	}
	client, err := relayclient.Dial(ctx, address, relayclient.Config{
		Config: toRelay, Key: config.Key, Others: config.Others, RelayOnly: config.RelayOnly,
		ListenPacket: local.options.ListenPacket, DialTCP: config.DialTCP, DialWebRTC: carrier.SystemWebRTC(),
	})
	if err != nil {
		return nil, err
	}
	following, stop := context.WithCancel(context.Background())
	r := &Relay{local: local, client: client, journalPath: config.Journal, unfinished: readUnfinished(config.Journal), stopEvents: stop}
	r.workers.Go(func() { r.followEvents(following) })

	if err := r.reclaim(ctx); err != nil {
		_ = r.Close() // the first error is the one that matters
		return nil, err
	}
	client.AwaitRTTs(ctx)
	return r, nil
}

// followEvents connects to each opponent as soon as the relay pairs us, whatever the game is doing.
func (r *Relay) followEvents(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.client.HasEvents():
			r.applyEvents()
		}
	}
}

// applyEvents brings the connection to the opponent up to date, and returns it, or nil.
func (r *Relay) applyEvents() *Conn {
	r.opponent.Lock()
	defer r.opponent.Unlock()
	for _, event := range r.client.TakeEvents() {
		switch conn := r.opponent.conn; event.Kind {
		case relayclient.Paired:
			r.opponent.conn = r.connect(event.Pairing)
		case relayclient.OpponentLeft:
			conn.peer.OpponentLeftRoom()
		case relayclient.Unpaired:
			r.opponent.conn = nil
			r.workers.Go(func() { _ = conn.Close() }) // nobody is left to tell of a failure
		}
	}
	return r.opponent.conn
}

// connOf returns a pairing's connection, or nil if the pairing is nil or has been replaced.
func (r *Relay) connOf(pairing *relayclient.Pairing) *Conn {
	if conn := r.applyEvents(); conn != nil && conn.pairing == pairing {
		return conn
	}
	return nil
}

func (r *Relay) connect(pairing *relayclient.Pairing) *Conn {
	forwarder := r.client.Forwarder(pairing)
	config := peer.Config{
		Player:  pairing.Player,
		Relayed: &peer.Relayed{OpponentKey: pairing.OpponentKey, Network: forwarder, RelayOnly: pairing.RelayOnly},
	}
	if pairing.Dial {
		config.Dial = &transport.DialConfig{
			Name: "the opponent", Targets: []net.Addr{carrier.ViaRelay}, Key: pairing.OpponentKey,
			Timeout: r.local.options.Timeout, NoAnswer: neterr.ErrOpponentSilent,
		}
	}
	conn := startConn(r.local, config, transport.NewClock(r.client.ClockDrift()), forwarder)
	conn.relay, conn.pairing = r, pairing
	return conn
}

// Key is the relay's public key.
func (r *Relay) Key() (key [32]byte) { return r.client.Key() }

// Others returns the addresses of the relays that work as one with this one, itself included. Keep
// them for RelayConfig.Others. A relay on its own has none.
func (r *Relay) Others() (addresses []string) { return r.client.Service() }

// Err is why the connection to the relay has ended, or nil while it lives. A match that has gone
// direct outlives it.
func (r *Relay) Err() error { return r.client.Err() }

// Stats describes the connection to the relay. Its counts include all traffic with opponents.
func (r *Relay) Stats() Stats {
	known := r.client.Stats()
	stats := newStats(known.Stats)
	stats.RoundTrip, stats.Reconnecting = known.RTT, known.Reconnecting
	switch {
	case known.OnWebSocket:
		stats.Path = PathWebSocket
	case known.OnWebRTC:
		stats.Path = PathWebRTC
	default:
		stats.Path = PathRelay
	}
	return stats
}

// Close leaves the relay, and closes the connection to any opponent.
func (r *Relay) Close() error {
	r.client.BeginClose()
	var err error
	if conn := r.applyEvents(); conn != nil {
		err = conn.Close()
	}
	err = errors.Join(err, r.client.Close())
	r.stopEvents()
	r.workers.Wait()
	return err
}
