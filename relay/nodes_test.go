package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// internet is relays and a network, all in memory and in virtual time.
type internet struct {
	t        *testing.T
	network  netsim.Network
	config   relay.Config
	database string        // a SQLite file, if the relays have one
	server   *relay.Server // the first to start
	players  []*player
	stopping sync.WaitGroup
	// recordTime is how long Config.Record takes. wrapSocket, if set, changes each new relay's socket.
	recordTime atomic.Int64
	wrapSocket func(net.PacketConn) net.PacketConn
	// changeConfig, if set, changes each new relay's config.
	changeConfig func(*relay.Config)

	mu         sync.Mutex
	nodes      map[string]*node
	recordings map[string][]byte
}

// node is one relay's process.
type node struct {
	server  *relay.Server
	archive *relay.Archive
	udp     net.PacketConn
	tcp     *pipeListener
	// spoolLink is its own way to its spool, so that it can be kept from writing once it is killed.
	spoolLink string
}

func relayAt(index int) string { return fmt.Sprintf("192.0.2.%d:7777", index+1) }

func testGames() []relay.Game {
	return []relay.Game{{Name: "test", Rules: 1, Open: func(header replay.Header) (relay.Simulation, error) {
		last, err := strconv.Atoi(string(header.Setup))
		return relay.Simulation{Game: newGame(nil, rollback.Frame(last))}, err
	}}, {Name: "brawl", Rules: 1, Open: openBrawl}, {Name: "crowd", Rules: 1, Open: openCrowd}}
}

// emptyDatabase spares each test the migrations.
var emptyDatabase = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "relay")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is temporary
	path := filepath.Join(folder, "relay.db")
	archive, err := relay.OpenArchive(context.Background(), path)
	if err == nil {
		err = archive.Close()
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// inBubble runs a test in virtual time, with one relay that keeps nothing. It referees the tests' games
// unless the config has a list. A goroutine left behind, the relay's or a client's, fails the test.
func inBubble(t *testing.T, config relay.Config, test func(*testing.T, *internet)) {
	t.Helper()
	withRelays(t, config, 0, test)
}

// withRelays is inBubble with that many relays on one database. More than one are a service.
func withRelays(t *testing.T, config relay.Config, count int, test func(*testing.T, *internet)) {
	t.Helper()
	empty, err := emptyDatabase()
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		w := &internet{t: t, config: config, nodes: map[string]*node{}, recordings: map[string][]byte{}}
		if w.config.Key = (netplay.Key{1}); config.Games == nil {
			w.config.Games = testGames()
		}
		if count > 0 {
			w.database = filepath.Join(t.TempDir(), "relay.db")
			require.NoError(t, os.WriteFile(w.database, empty, 0o600))
		}
		if count > 1 {
			w.config.Region = "test"
		}
		defer w.close()
		for index := range max(count, 1) {
			w.start(relayAt(index))
		}
		if w.server = w.node(relayAddress).server; count > 1 {
			time.Sleep(second) // for each to see the others
		}
		test(t, w)
	})
}

func (w *internet) close() {
	each(w.players, (*player).close)
	for address := range w.nodes {
		w.drain(address, time.Minute)
	}
	w.stopping.Wait()
}

func (w *internet) node(address string) *node {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.nodes[address]
}

func (w *internet) start(address string) {
	n, config := &node{tcp: &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}}, w.config
	var err error
	if w.database != "" {
		n.archive, err = relay.OpenArchive(context.Background(), w.database)
		require.NoError(w.t, err)
	}
	if config.Archive = n.archive; config.Region != "" {
		config.Address = address
	}
	if n.archive != nil {
		n.spoolLink = filepath.Join(w.t.TempDir(), "spool")
		require.NoError(w.t, os.MkdirAll(w.spool(address), 0o700))
		require.NoError(w.t, os.Symlink(w.spool(address), n.spoolLink))
		config.Spool = n.spoolLink
	}
	config.Record = func(id string, file []byte) {
		time.Sleep(time.Duration(w.recordTime.Load()))
		w.mu.Lock()
		defer w.mu.Unlock()
		if !n.tcp.killed.Load() {
			w.recordings[id] = file
		}
	}
	n.udp, err = w.network.ListenPacket(address)
	require.NoError(w.t, err)
	if w.wrapSocket != nil {
		n.udp = w.wrapSocket(n.udp)
	}
	if w.changeConfig != nil {
		w.changeConfig(&config)
	}
	n.server, err = relay.Start(config, n.udp, n.tcp)
	require.NoError(w.t, err)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.nodes[address] = n
}

// spool is the folder that each process at the address uses.
func (w *internet) spool(address string) string {
	return filepath.Join(filepath.Dir(w.database), strings.ReplaceAll(address, ":", "-"))
}

func (w *internet) remove(address string) *node {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := w.nodes[address]
	delete(w.nodes, address)
	return n
}

// kill takes a relay's sockets, database and spool away before it can say a word.
func (w *internet) kill(address string) {
	n := w.remove(address)
	n.tcp.kill()
	_ = n.udp.Close()
	if n.archive != nil {
		_ = n.archive.Close()
		require.NoError(w.t, os.Remove(n.spoolLink))
	}
	over, cancel := context.WithCancel(context.Background())
	cancel()
	w.stopping.Go(func() { _ = n.server.Shutdown(over) })
}

// drain is SIGTERM. The channel gives Shutdown's error.
func (w *internet) drain(address string, deadline time.Duration) <-chan error {
	n, stopped := w.node(address), make(chan error, 1)
	w.stopping.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), deadline)
		defer cancel()
		err := n.server.Shutdown(ctx)
		if n.archive != nil {
			_ = n.archive.Close()
		}
		stopped <- err
	})
	return stopped
}

// recording waits a moment for the relay's replay of a match.
func (w *internet) recording(id string) []byte {
	time.Sleep(2 * second)
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.recordings[id]
}

func (w *internet) dialTCP(address string, from netip.Addr) (net.Conn, error) {
	if n := w.node(address); n != nil {
		return n.tcp.dial(from)
	}
	return nil, net.ErrClosed
}

func (w *internet) get(address, path string) []byte {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return w.dialTCP(address, netip.MustParseAddr("203.0.113.9"))
	}}}
	response, err := client.Get("http://" + address + path)
	require.NoError(w.t, err)
	defer response.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return body
}

// storedMatch is what the API says.
type storedMatch struct {
	ID, Verdict, Checksum, Reason string
	Winner, Blame, Frames         int
	Rated, Modded                 bool
	Players                       [2]struct{ Key, Name string }
}

func (w *internet) stored(address string) []storedMatch {
	var list struct{ Matches []storedMatch }
	require.NoError(w.t, json.Unmarshal(w.get(address, "/api/matches?limit=200"), &list))
	return list.Matches
}
